//! Draws in the values of an input that lie far out, and leaves the others exactly as they are.
//!
//! A value at a distance d beyond `low` or `high` comes to lie width · ln(1 + d / width) beyond it.
//! The slope is continuous and the order is kept, so nothing that the column tells is lost.

use serde::{Deserialize, Serialize};

use super::{Real, Transform};
use crate::math::stats::quantile;

/// A tail is long if it reaches this many widths of the bulk beyond the bulk.
const LONG_TAIL: f64 = 1.5;

/// The range that is left as it is, and the scale of the bend beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoftClip {
    pub low: f64,
    pub high: f64,
    pub width: f64,
}

impl SoftClip {
    /// Begins a whole range beyond either end of the values.
    pub fn beyond(min: f64, max: f64) -> Self {
        let range = max - min;
        Self { low: min - range, high: max + range, width: range / 2.0 }
    }

    /// Begins at the edge of the bulk, the middle 80% of the values, on a side with a long tail.
    pub fn of_tails(sorted: &[f64]) -> Option<Self> {
        let [min, low, high, max] = [0.0, 0.1, 0.9, 1.0].map(|share| quantile(sorted, share));
        let bulk = high - low;
        let is_long_below = low - min > LONG_TAIL * bulk;
        let is_long_above = max - high > LONG_TAIL * bulk;
        let outer = Self::beyond(min, max);
        (bulk > 0.0 && (is_long_below || is_long_above)).then_some(Self {
            low: if is_long_below { low } else { outer.low },
            high: if is_long_above { high } else { outer.high },
            width: bulk / 2.0,
        })
    }

    /// `bend` maps a distance outside, in widths, to the distance that it becomes.
    fn bent<T: Real>(&self, value: T, bend: impl Fn(T) -> T) -> T {
        let [low, high] = [self.low, self.high].map(T::from);
        let bent =
            |distance: T| bend(distance.at_least(0.0) / self.width.into()) * self.width.into();
        let above = || high.clone() + bent(value.clone() - high.clone());
        let below = || low.clone() - bent(low.clone() - value.clone());
        let not_above = || value.clone().if_below(low.clone(), below, || value.clone());
        high.clone().if_below(value.clone(), above, not_above)
    }
}

impl Transform for SoftClip {
    #[inline]
    fn apply<T: Real>(&self, value: T) -> T {
        self.bent(value, |distance| (distance + 1.0.into()).ln())
    }

    fn invert<T: Real>(&self, value: T) -> T {
        self.bent(value, |distance| distance.exp() - 1.0.into())
    }

    fn is_sound(&self) -> bool {
        self.low <= self.high && self.width > 0.0 && (self.high - self.low + self.width).is_finite()
    }

    fn is_identity_between(&self, min: f64, max: f64) -> bool {
        self.low <= min && max <= self.high
    }
}
