//! What a member makes of the features before its net sees them: a [`FeatureMap`], or a few in turn.
//!
//! The kinds that are fitted to the rows have a file each.

mod curves;
mod radial_units;
mod warp;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use self::curves::{PiecewiseLine, position};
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
