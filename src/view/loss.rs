//! How a loss is charted: in which units, and over what range.

use super::extent;
use crate::protocol::{Bucket, Intro, LossKind, Span, Track};

/// The linear fit may raise the chart's ceiling by this factor, and no more.
const LINEAR_REACH: f64 = 30.0;
const LONGEST_UNIT: usize = 10;

/// A squared error is shown by its root, which has the target's units.
pub struct LossScale {
    pub title: String,
    pub takes_root: bool,
}

impl LossScale {
    pub fn new(intro: &Intro, keeps_square: bool) -> Self {
        let takes_root = intro.loss_kind == LossKind::Mse && !keeps_square;
        let title = match &intro.targets[..] {
            _ if !takes_root => intro.loss.clone(),
            [target] if intro.labels.is_empty() && intro.loss == intro.loss_kind.label() => {
                unit(target).map_or("RMSE".into(), |unit| format!("RMSE, {unit}"))
            }
            _ => intro.loss.replace("MSE", "RMSE"),
        };
        Self { title, takes_root }
    }

    pub fn of(&self, loss: f64) -> f64 {
        if self.takes_root { loss.sqrt() } else { loss }
    }

    pub fn of_span(&self, Span { low, high, last }: Span) -> Span {
        Span { low: self.of(low), high: self.of(high), last: self.of(last) }
    }
}

/// What stands first in the brackets that end a name, as in `strength (MPa, megapascals)`.
fn unit(name: &str) -> Option<&str> {
    let (_, inside) = name.trim_end().strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    inside.split(',').next().map(str::trim).filter(|unit| (1..=LONGEST_UNIT).contains(&unit.len()))
}

/// The least and the greatest loss to chart. The epochs before `plunge` may lie above that.
pub fn loss_range(
    buckets: &[&Bucket],
    plunge: u64,
    linear: Option<f64>,
    is_log: bool,
) -> Option<(f64, f64)> {
    let from = |epoch: u64| {
        let later = buckets.iter().filter(|bucket| bucket.last >= epoch);
        let spans =
            later.flat_map(|bucket| Track::LOSSES.map(|track| bucket.span(track))).flatten();
        extent(spans.flat_map(|span| [span.low, span.high]).filter(|&loss| !is_log || loss > 0.0))
    };
    let (low, highest) = from(0)?;
    let settled = from(plunge).map_or(highest, |(_, high)| high);
    let is_near = |linear: &f64| (low / LINEAR_REACH..settled * LINEAR_REACH).contains(linear);
    Some(
        linear
            .filter(is_near)
            .map_or((low, settled), |linear| (low.min(linear), settled.max(linear))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{Curve, Row};

    #[test]
    fn the_first_plunge_is_clipped_and_a_linear_fit_nearby_is_in_range() {
        let mut curve = Curve::default();
        for (epoch, loss) in (0..).zip([9000.0, 300.0, 20.0, 12.0, 10.0]) {
            curve.push(&Row { epoch, losses: [Some(loss), None, None], ..Row::default() });
        }
        let buckets: Vec<_> = curve.buckets().iter().collect();
        assert_eq!(loss_range(&buckets, 0, None, true), Some((10.0, 9000.0)));
        assert_eq!(loss_range(&buckets, 2, Some(90.0), true), Some((10.0, 90.0)));
        assert_eq!(loss_range(&buckets, 2, Some(5000.0), true), Some((10.0, 20.0)));
        assert_eq!(unit("strength(MPa, megapascals) "), Some("MPa"));
    }
}
