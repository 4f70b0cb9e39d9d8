//! What a member of a blend makes of the features before its net sees them: a [`FeatureMap`], or a
//! few in turn.

mod radial_units;
mod warp;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use self::radial_units::{Profile, RadialUnits, squared_distances};
pub use self::warp::Warp;
use crate::math::stats::{evenly, sorted};

/// A fitted map from one row of numbers to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FeatureMap {
    /// Evens out skewed columns.
    Warp(Warp),
    /// The columns, and then the value of each curve.
    Curves(Vec<PiecewiseLine>),
    /// The columns, and then the product of each of these pairs of them.
    Products(Vec<(usize, usize)>),
    /// The response of each radial unit.
    RadialUnits(RadialUnits),
}

impl FeatureMap {
    /// Maps each row.
    pub fn apply(&self, rows: MatRef<f64>) -> Mat<f64> {
        match self {
            Self::Warp(warp) => warp.apply(rows),
            Self::Curves(curves) => {
                extended(rows, curves, |curve, row| curve.at(rows[(row, curve.column)]))
            }
            Self::Products(pairs) => {
                extended(rows, pairs, |&(a, b), row| rows[(row, a)] * rows[(row, b)])
            }
            Self::RadialUnits(radial_units) => radial_units.apply(rows),
        }
    }

    /// How many columns it makes of `width`; none if it is damaged or takes another number.
    pub fn width_after(&self, width: usize) -> Option<usize> {
        match self {
            Self::Warp(warp) => warp.takes(width).then_some(width),
            Self::Curves(curves) => {
                curves.iter().all(|curve| curve.takes(width)).then_some(width + curves.len())
            }
            Self::Products(pairs) => {
                pairs.iter().all(|&(a, b)| a.max(b) < width).then_some(width + pairs.len())
            }
            Self::RadialUnits(radial_units) => {
                radial_units.takes(width).then_some(radial_units.centres.len())
            }
        }
    }

    /// The fitted numbers that it holds.
    pub fn number_count(&self) -> usize {
        match self {
            Self::Warp(warp) => warp.columns.iter().map(|stages| 2 * stages.len()).sum(),
            Self::Curves(curves) => curves.iter().map(|curve| 2 * curve.knots.len()).sum(),
            Self::Products(_) => 0,
            Self::RadialUnits(radial_units) => {
                (radial_units.centres.len() + 1) * radial_units.gains.len()
            }
        }
    }
}

/// The rows with one more column for each of `sources`.
fn extended<T>(rows: MatRef<f64>, sources: &[T], value: impl Fn(&T, usize) -> f64) -> Mat<f64> {
    Mat::from_fn(rows.nrows(), rows.ncols() + sources.len(), |row, column| {
        match column.checked_sub(rows.ncols()) {
            Some(added) => value(&sources[added], row),
            None => rows[(row, column)],
        }
    })
}

/// At most a few thousand of a column's values, taken at even steps and sorted.
pub fn sorted_sample(rows: MatRef<f64>, column: usize) -> Vec<f64> {
    const MOST: usize = 4096;
    sorted(evenly(rows.nrows(), MOST).map(|row| rows[(row, column)]))
}

/// Whether sorted values are more than the two levels of an indicator.
pub fn is_graded(sorted: &[f64]) -> bool {
    sorted.chunk_by(|a, b| a == b).nth(2).is_some()
}

/// A learned encoding of one column: straight lines between knots, and level beyond the last
/// (Gorishniy, Rubachev and Babenko, "On embeddings for numerical features in tabular deep
/// learning", 2022).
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
