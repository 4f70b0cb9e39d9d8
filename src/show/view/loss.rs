//! How a loss is charted: in which units, over what range and stretch of the history, and with
//! which marks of live changes.

use std::convert::identity;
use std::ops::RangeInclusive;

use super::extent;
use crate::run::protocol::{Bucket, ChangeMark, Curve, LossKind, RunInfo, Span, Track};
use crate::text::bracketed_unit;

/// The epochs that matter keep at least one part in this many of a chart's height.
const HEIGHT_SHARE: f64 = 3.0;
/// A loss that is twice the untrained one, and this many times the least, has blown up.
const BLOW_UP: f64 = 10.0;
const LONGEST_UNIT: usize = 10;

/// A squared error is shown by its root, which has the target's units.
pub struct LossScale {
    pub title: String,
    pub takes_root: bool,
}

impl LossScale {
    /// With `keeps_square`, a squared error is shown as it is.
    pub fn new(run_info: &RunInfo, keeps_square: bool) -> Self {
        let takes_root = run_info.loss_kind == LossKind::Mse && !keeps_square;
        let title = if takes_root { root_title(run_info) } else { run_info.loss.clone() };
        Self { title, takes_root }
    }

    /// A loss as it is charted.
    pub fn of(&self, loss: f64) -> f64 {
        if self.takes_root { loss.sqrt() } else { loss }
    }

    /// A bucket's losses as they are charted.
    pub fn of_span(&self, Span { low, high, last }: Span) -> Span {
        Span { low: self.of(low), high: self.of(high), last: self.of(last) }
    }
}

/// With the target's unit, if the loss is the plain MSE of a single number.
fn root_title(run_info: &RunInfo) -> String {
    match &run_info.targets[..] {
        [target] if run_info.labels.is_empty() && run_info.loss == run_info.loss_kind.label() => {
            unit(target).map_or("RMSE".into(), |unit| format!("RMSE, {unit}"))
        }
        _ => run_info.loss.replace("MSE", "RMSE"),
    }
}

/// What stands first in the brackets that end a name, as in `strength (MPa, megapascals)`.
fn unit(name: &str) -> Option<&str> {
    let inside = bracketed_unit(name.trim_end())?;
    inside.split(',').next().map(str::trim).filter(|unit| (1..=LONGEST_UNIT).contains(&unit.len()))
}

/// What decides the range of a loss chart.
pub struct LossFocus<'a> {
    /// Those on show.
    pub buckets: &'a [&'a Bucket],
    /// The steep fall before this epoch may lie above the range.
    pub settled_from: u64,
    /// The epochs from this one on, around the last live change, must not be squeezed flat.
    pub changed_from: u64,
    /// Making room for them hides no epoch from this one on.
    pub kept_from: u64,
    pub untrained: f64,
    pub is_log: bool,
}

impl LossFocus<'_> {
    /// The least and the greatest loss to chart. Each of the `references`, such as a goal, is taken
    /// in if that leaves the epochs that matter their share. A blow-up never is.
    pub fn range(&self, references: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
        let (least, _) = extent(self.losses_from(0))?;
        let is_blown = |loss| least > 0.0 && loss > f64::max(BLOW_UP * least, 2.0 * self.untrained);
        let highest_from = |epoch| {
            extent(self.losses_from(epoch).filter(|&loss| !is_blown(loss))).map(|(_, high)| high)
        };
        let settled = highest_from(self.settled_from).or(highest_from(0))?;
        let recent = highest_from(self.changed_from).filter(|&high| least < high && high < settled);

        let [height, loss_at]: [fn(f64) -> f64; 2] =
            if self.is_log { [f64::ln, f64::exp] } else { [identity, identity] };
        let room = HEIGHT_SHARE * (height(recent.unwrap_or(settled)) - height(least));
        let kept = highest_from(self.kept_from).unwrap_or(least);
        let mut range = (least, settled.min(loss_at(height(least) + room).max(kept)));
        for reference in references.into_iter().filter(|&loss| self.is_chartable(loss)) {
            let wider = (range.0.min(reference), range.1.max(reference));
            if room == 0.0 || height(wider.1) - height(wider.0) <= room {
                range = wider;
            }
        }
        Some(range)
    }

    /// The epoch and the value of the greatest loss among the epochs that matter.
    pub fn peak(&self) -> Option<(u64, f64)> {
        let later = self.buckets.iter().filter(|bucket| bucket.last >= self.changed_from);
        let peaks = later.filter_map(|bucket| Some((bucket.last, extent(losses_in(bucket))?.1)));
        peaks.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn losses_from(&self, epoch: u64) -> impl Iterator<Item = f64> {
        let later = self.buckets.iter().filter(move |bucket| bucket.last >= epoch);
        later.flat_map(|bucket| losses_in(bucket)).filter(|&loss| self.is_chartable(loss))
    }

    fn is_chartable(&self, loss: f64) -> bool {
        !self.is_log || loss > 0.0
    }
}

/// The low and the high of each split.
fn losses_in(bucket: &Bucket) -> impl Iterator<Item = f64> {
    let spans = Track::LOSSES.each_ref().map(|&track| bucket.span(track));
    spans.into_iter().flatten().flat_map(|span| [span.low, span.high])
}

/// The epochs on show, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub first: u64,
    pub last: u64,
}

impl Window {
    const NARROWEST: u64 = 8;

    /// From the first epoch to the last.
    pub fn span(self) -> u64 {
        self.last - self.first
    }

    /// Whether the epoch is on show.
    pub fn contains(self, epoch: u64) -> bool {
        (self.first..=self.last).contains(&epoch)
    }

    /// A window of `span` around `centre` within the epochs up to `end`; none if that is all of
    /// them.
    pub fn around(centre: u64, span: u64, end: u64) -> Option<Self> {
        let span = span.max(Self::NARROWEST);
        if span >= end {
            return None;
        }
        let first = centre.saturating_sub(span / 2).min(end - span);
        Some(Self { first, last: first + span })
    }

    /// The epochs here that `curve` holds too coarsely for a chart of `dots` across.
    pub fn too_coarse(self, curve: &Curve, dots: u64) -> Option<RangeInclusive<u64>> {
        let is_coarse = |bucket: &&Bucket| bucket.last - bucket.first > self.span() / dots;
        let coarse: Vec<_> = overlapping(curve, self).filter(is_coarse).collect();
        let first = coarse.first()?.first.max(self.first);
        let last = coarse.last()?.last.min(self.last);
        Some(first..=last)
    }
}

fn overlapping(curve: &Curve, window: Window) -> impl Iterator<Item = &Bucket> + Clone {
    curve.buckets().iter().filter(move |b| b.last >= window.first && b.first <= window.last)
}

/// The buckets in a window, from `detail` where it has them.
pub fn visible<'a>(curve: &'a Curve, detail: &'a Curve, window: Window) -> Vec<&'a Bucket> {
    let coarse = overlapping(curve, window);
    let fine: Vec<&Bucket> = overlapping(detail, window).collect();
    let Some((&first, &last)) = fine.first().zip(fine.last()) else { return coarse.collect() };
    let before = coarse.clone().filter(|bucket| bucket.last < first.first);
    let after = coarse.filter(|bucket| bucket.first > last.last);
    before.chain(fine).chain(after).collect()
}

/// A track's value at each bucket's last epoch. A gap breaks the line.
pub fn trace<'a>(
    buckets: &'a [&Bucket],
    track: Track,
) -> impl Iterator<Item = Option<(u64, Span)>> + Clone + 'a {
    buckets.iter().map(move |bucket| Some((bucket.last, bucket.span(track)?)))
}

/// Marks that follow one another within `gap` epochs become one, with each setting's last value.
pub fn merged_marks(marks: &[ChangeMark], gap: u64) -> Vec<ChangeMark> {
    marks.chunk_by(|a, b| a.epoch.abs_diff(b.epoch) <= gap).map(merge).collect()
}

fn merge(marks: &[ChangeMark]) -> ChangeMark {
    let mut labels: Vec<&str> = Vec::new();
    for label in marks.iter().flat_map(|mark| mark.label.split(", ")) {
        labels.retain(|earlier| first_word(earlier) != first_word(label));
        labels.push(label);
    }
    ChangeMark { epoch: marks[marks.len() - 1].epoch, label: labels.join(", ") }
}

fn first_word(label: &str) -> Option<&str> {
    label.split(' ').next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::protocol::{Curve, Row};

    /// Of a loss for each epoch, the first of which is a steep fall.
    fn range(losses: &[f64], changed_from: u64, references: &[f64]) -> (f64, f64) {
        let mut curve = Curve::default();
        for (epoch, &loss) in (0..).zip(losses) {
            curve.push(&Row { epoch, losses: [Some(loss), None, None].into(), ..Row::default() });
        }
        let buckets = &Vec::from_iter(curve.buckets());
        let untrained = losses[0];
        let kept_from = losses.len() as u64 / 2;
        let focus = LossFocus {
            buckets,
            settled_from: 1,
            changed_from,
            kept_from,
            untrained,
            is_log: true,
        };
        focus.range(references.iter().copied()).unwrap()
    }

    #[test]
    fn the_first_fall_is_clipped_and_only_a_reference_nearby_is_in_range() {
        let losses = [9000.0, 20.0, 12.0, 10.0];
        assert_eq!(range(&losses, 1, &[]), (10.0, 20.0));
        assert_eq!(range(&losses, 1, &[90.0, 8.0, 0.1, 30.0]), (8.0, 30.0));
        assert_eq!(range(&[5.0, 5.0], 1, &[2.0]), (2.0, 5.0));
    }

    #[test]
    fn what_a_change_did_has_a_third_of_the_height() {
        let (low, high) = range(&[9.0, 4.0, 1.0, 0.5, 0.6, 0.5], 3, &[2.7]);
        assert!(low == 0.5 && (high - 0.5 * 1.2f64.powi(3)).abs() < 1e-12, "{low} to {high}");
        assert_eq!(range(&[9.0, 4.0, 2.0, 1.0, 0.5], 2, &[]), (0.5, 4.0));
        assert_eq!(range(&[9.0, 4.0, 3.0, 2.0, 0.6, 0.5], 4, &[]), (0.5, 2.0));
    }

    #[test]
    fn a_blow_up_is_off_the_scale_and_a_mere_rise_is_not() {
        assert_eq!(range(&[9.0, 2.0, 1.0, 1e3, 1e9], 1, &[]), (1.0, 2.0));
        assert_eq!(range(&[3.0, 2.0, 1.0, 5.0], 1, &[]), (1.0, 5.0));
    }

    #[test]
    fn a_unit_is_read_from_the_brackets() {
        assert_eq!(unit("strength(MPa, megapascals) "), Some("MPa"));
    }

    fn curve(epochs: RangeInclusive<u64>) -> Curve {
        let mut curve = Curve::default();
        for epoch in epochs {
            curve.push(&Row { epoch, ..Row::default() });
        }
        curve
    }

    #[test]
    fn a_window_stays_within_the_run() {
        assert_eq!(Window::around(2, 20, 100), Some(Window { first: 0, last: 20 }));
        assert_eq!(Window::around(99, 20, 100), Some(Window { first: 80, last: 100 }));
        assert_eq!(Window::around(50, 100, 100), None);
    }

    #[test]
    fn detail_takes_the_place_of_coarse_buckets() {
        let in_fours = curve(0..=4095);
        let window = Window { first: 100, last: 115 };
        assert_eq!(window.too_coarse(&in_fours, 240), Some(100..=115));
        let detail = curve(104..=107);
        let firsts: Vec<u64> =
            visible(&in_fours, &detail, window).iter().map(|bucket| bucket.first).collect();
        assert_eq!(firsts, [100, 104, 105, 106, 107, 108, 112]);
    }

    #[test]
    fn marks_that_come_together_merge_and_keep_the_last_values() {
        let mark = |(epoch, label): (u64, &str)| ChangeMark { epoch, label: label.into() };
        let marks = [(10, "lr 0.1"), (11, "momentum 0.9"), (13, "lr 0.2"), (50, "lm")].map(mark);
        assert_eq!(merged_marks(&marks, 3), [(13, "momentum 0.9, lr 0.2"), (50, "lm")].map(mark));
    }
}
