//! The natural logarithm, for a positive column that spans decades.

use serde::{Deserialize, Serialize};

use super::{Real, Transform};
use crate::data::limits::LARGEST;
use crate::math::stats::{quantile, skewness};

const FEWEST_VALUES: usize = 12;

/// ln max(value, least)
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// Stands in for anything smaller, such as a 0 in a new row.
    pub least: f64,
}

impl Log {
    /// The least ratio of the 98th percentile to the 2nd, in values that suit it.
    pub const SPAN: f64 = 100.0;

    /// For values of which `min` is the least.
    pub fn fit(min: f64) -> Self {
        Self { least: (min / 1e3).max(f64::MIN_POSITIVE) }
    }

    /// Whether some positive values, in rising order, are better fitted by their log.
    ///
    /// A square or a product spans decades too, just by coming near 0. Its log is then more skewed
    /// than it is itself, which tells it from a quantity that varies by factors.
    pub fn suits(sorted: &[f64]) -> bool {
        if sorted.len() < FEWEST_VALUES {
            return false;
        }
        let logs: Vec<f64> = sorted.iter().map(|value| value.ln()).collect();
        let spans_decades = quantile(sorted, 0.98) >= Self::SPAN * quantile(sorted, 0.02);
        spans_decades && 2.0 * skewness(&logs).abs() < skewness(sorted)
    }
}

impl Transform for Log {
    fn apply<T: Real>(&self, value: T) -> T {
        value.at_least(self.least).ln()
    }

    fn invert<T: Real>(&self, log: T) -> T {
        log.at_least(-700.0).at_most(LARGEST.ln()).exp()
    }

    fn is_sound(&self) -> bool {
        self.least > 0.0 && self.least.is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_by_factors_suits_a_log_but_a_square_does_not() {
        let values = |of: fn(f64) -> f64| Vec::from_iter((1..=100).map(f64::from).map(of));
        assert!(Log::suits(&values(|x| 1.1f64.powf(x))));
        assert!(!Log::suits(&values(|x| x * x)));
    }
}
