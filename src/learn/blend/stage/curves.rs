//! A learned encoding of one number: straight lines between knots, and level beyond the last.
//!
//! Gorishniy, Rubachev and Babenko, "On embeddings for numerical features in tabular deep
//! learning", 2022.

use serde::{Deserialize, Serialize};

/// A piecewise-linear function of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PiecewiseLine {
    pub column: usize,
    /// Two or more, and rising.
    pub knots: Vec<f64>,
    /// One for each knot.
    pub values: Vec<f64>,
}

impl PiecewiseLine {
    /// The curve's value at `x`.
    pub fn at(&self, x: f64) -> f64 {
        let (bin, share) = position(&self.knots, x);
        self.values[bin] + share * (self.values[bin + 1] - self.values[bin])
    }

    /// Whether it is whole and finite, and its column is within this width.
    pub(super) fn takes(&self, width: usize) -> bool {
        self.column < width
            && self.knots.len() >= 2
            && self.knots.len() == self.values.len()
            && self.knots.is_sorted_by(|a, b| a < b)
            && self.knots.iter().chain(&self.values).all(|number| number.is_finite())
    }
}

/// The bin between two knots that `x` falls in or is nearest to, and the share of it below `x`.
pub fn position(knots: &[f64], x: f64) -> (usize, f64) {
    let bin = knots.partition_point(|&knot| knot <= x).clamp(1, knots.len() - 1) - 1;
    (bin, ((x - knots[bin]) / (knots[bin + 1] - knots[bin])).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_joins_its_knots_and_is_level_beyond_them() {
        let curve =
            PiecewiseLine { column: 0, knots: vec![0.0, 1.0, 3.0], values: vec![2.0, 4.0, 0.0] };
        let found = [-9.0, 0.0, 0.5, 1.0, 2.5, 3.0, 9.0].map(|x| curve.at(x));
        assert_eq!(found, [2.0, 2.0, 3.0, 4.0, 1.0, 0.0, 0.0]);
    }
}
