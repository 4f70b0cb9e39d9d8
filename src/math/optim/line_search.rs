//! Finds a length a at which φ(a) = cost(w + a·d) meets the strong Wolfe conditions:
//!
//! ```text
//! φ(a) ≤ φ(0) + alpha·a·φ′(0)        |φ′(a)| ≤ beta·|φ′(0)|
//! ```
//!
//! It lengthens the step until a minimum is bracketed, then narrows the bracket. Each attempt is
//! the minimum of the cubic through two earlier ones, where that is safe.
//! Nocedal and Wright, *Numerical Optimization*, section 3.5.

use super::algorithm::{CostedPoint, EpochContext};
use crate::cancel::Cancelled;
use crate::math::vector::dot;
use crate::setting::{Setting, Step};

/// The constant of the first Wolfe condition.
pub const ALPHA: Setting = Setting::new(
    "alpha",
    0.001,
    [1e-9, 0.4],
    Step::Ladder,
    "The share of the promised fall that a step must deliver",
);

/// The setting `beta` of the second Wolfe condition, with an algorithm's own default.
pub const fn flatness(default: f64) -> Setting {
    let help = "The share of the slope that may remain after a step";
    Setting::new("beta", default, [0.001, 0.99], Step::Plus(0.1), help)
}

/// Tight, as conjugate directions need nearly exact searches.
pub const BETA: Setting = flatness(0.1);

const MOST_TRIALS: usize = 30;
const MOST_GROWTH: f64 = 10.0;
/// An attempt keeps this share of the bracket between itself and either end.
const MARGIN: f64 = 1e-4;

/// a, φ(a) and φ′(a).
#[derive(Clone, Copy)]
struct LinePoint {
    length: f64,
    cost: f64,
    slope: f64,
}

/// Searches along a downhill `direction`, starting at `length`, and gives the length taken and
/// the place reached. If the slope never flattens, as at a kink, that is the lowest attempt that fell
/// far enough.
///
/// With `polish`, a length that passes by luck is interpolated once more. That makes the search
/// exact on a quadratic, which conjugate directions rely on.
pub fn search(
    from: &CostedPoint,
    direction: &[f64],
    mut length: f64,
    polish: bool,
    epoch: &mut EpochContext,
) -> Result<Option<(f64, CostedPoint)>, Cancelled> {
    let [alpha, beta] = epoch.values([&ALPHA, &BETA]);
    let start = LinePoint { length: 0.0, cost: from.cost, slope: dot(from.gradient(), direction) };
    let is_flat = |point: LinePoint| point.slope.abs() <= beta * start.slope.abs();
    // `low` is the best attempt yet. A minimum lies between it and `far`, once there is one.
    let mut low = start;
    let mut far: Option<LinePoint> = None;
    let mut best = None;
    let mut interpolated = false;
    let mut widths = [f64::INFINITY; 2];
    for _ in 0..MOST_TRIALS {
        let evaluation = epoch.evaluate_along(from, length, direction)?;
        let attempt = LinePoint {
            length,
            cost: evaluation.cost,
            slope: dot(evaluation.gradient(), direction),
        };
        let before = low;
        if attempt.cost < low.cost && attempt.cost <= start.cost + alpha * length * start.slope {
            if attempt.slope * far.map_or(1.0, |far| far.length - low.length) >= 0.0 {
                far = Some(low);
            }
            low = attempt;
            best = Some((length, evaluation));
        } else {
            far = Some(attempt);
        }
        if is_flat(low) && (!polish || interpolated || is_flat(before)) {
            break;
        }
        let minimum = cubic_minimum(low, far.unwrap_or(before));
        length = match far {
            None if minimum > low.length => minimum.min(MOST_GROWTH * low.length),
            None => MOST_GROWTH * low.length,
            Some(far) => {
                let width = (far.length - low.length).abs();
                let is_slow = width > 0.66 * widths[0];
                widths = [widths[1], width];
                if is_slow { low.length.midpoint(far.length) } else { inside(minimum, low, far) }
            }
        };
        interpolated = length == minimum;
    }
    Ok(best)
}

/// `length` if it is well inside the bracket, or else a length that is.
fn inside(length: f64, low: LinePoint, far: LinePoint) -> f64 {
    let span = far.length - low.length;
    match (length - low.length) / span {
        share if (MARGIN..=1.0 - MARGIN).contains(&share) => length,
        share if share.is_finite() => low.length + share.clamp(MARGIN, 1.0 - MARGIN) * span,
        // The far end overflowed, so the minimum is much nearer.
        _ => low.length + 0.1 * span,
    }
}

/// Where the cubic with these values and slopes has its minimum; NaN if it has none.
fn cubic_minimum(a: LinePoint, b: LinePoint) -> f64 {
    let span = b.length - a.length;
    let bend = a.slope + b.slope - 3.0 * (b.cost - a.cost) / span;
    let root = (bend * bend - a.slope * b.slope).sqrt().copysign(span);
    b.length - span * (b.slope + root - bend) / (b.slope - a.slope + 2.0 * root)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cubic_through_two_points_of_a_cubic_has_its_minimum() {
        // φ(a) = a³ − 3a is least at 1.
        let at =
            |a: f64| LinePoint { length: a, cost: a * a * a - 3.0 * a, slope: 3.0 * a * a - 3.0 };
        assert_eq!(cubic_minimum(at(0.0), at(2.0)), 1.0);
        assert_eq!(cubic_minimum(at(2.0), at(0.0)), 1.0);
    }
}
