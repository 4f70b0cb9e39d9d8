//! How a loss is charted: in which units, and over what range.

use super::extent;
use crate::run::protocol::{Bucket, LossKind, RunInfo, Span, Track};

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
}
