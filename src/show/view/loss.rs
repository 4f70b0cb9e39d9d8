//! How a loss is charted: in which units, over what range and stretch of the history, and with
//! which marks of live changes.

use std::ops::RangeInclusive;

use super::extent;
use crate::run::protocol::{Bucket, ChangeMark, Curve, LossKind, RunInfo, Span, Track};

/// The linear fit may raise the chart's ceiling by this factor, and no more.
const LINEAR_REACH: f64 = 30.0;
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
    let (_, inside) = name.trim_end().strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    inside.split(',').next().map(str::trim).filter(|unit| (1..=LONGEST_UNIT).contains(&unit.len()))
}

/// The least and the greatest loss to chart, which take in a `linear` fit's if it is near. The
/// steep fall before the epoch `settled_from` may lie above the range.
pub fn loss_range(
    buckets: &[&Bucket],
    settled_from: u64,
    linear: Option<f64>,
    is_log: bool,
) -> Option<(f64, f64)> {
    let range_from = |epoch: u64| {
        let later = buckets.iter().filter(|bucket| bucket.last >= epoch);
        let spans =
            later.flat_map(|bucket| Track::LOSSES.each_ref().map(|&track| bucket.span(track)));
        let losses = spans.flatten().flat_map(|span| [span.low, span.high]);
        extent(losses.filter(|&loss| !is_log || loss > 0.0))
    };
    let (low, highest) = range_from(0)?;
    let high = range_from(settled_from).map_or(highest, |(_, high)| high);
    let nearby = low / LINEAR_REACH..high * LINEAR_REACH;
    match linear {
        Some(linear) if nearby.contains(&linear) => Some((low.min(linear), high.max(linear))),
        _ => Some((low, high)),
    }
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

    #[test]
    fn the_first_steep_fall_is_clipped_and_a_linear_fit_nearby_is_in_range() {
        let mut curve = Curve::default();
        for (epoch, loss) in (0..).zip([9000.0, 300.0, 20.0, 12.0, 10.0]) {
            curve.push(&Row { epoch, losses: [Some(loss), None, None].into(), ..Row::default() });
        }
        let buckets: Vec<_> = curve.buckets().iter().collect();
        assert_eq!(loss_range(&buckets, 0, None, true), Some((10.0, 9000.0)));
        assert_eq!(loss_range(&buckets, 2, Some(90.0), true), Some((10.0, 90.0)));
        assert_eq!(loss_range(&buckets, 2, Some(5000.0), true), Some((10.0, 20.0)));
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
