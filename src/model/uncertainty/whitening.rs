//! A linear map after which the features are uncorrelated, and each has a variance of about 1.
//!
//! With C the covariance of the standardised features, it is Lᵀ from the Cholesky factors L Lᵀ =
//! C⁻¹. A plain distance after it is the Mahalanobis distance before it.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::math::linalg::{Cholesky, Lu, centred, contiguous, gram};
use crate::math::stats::standard_deviation;
use crate::math::vector::add;

/// More features than this are only scaled.
const MOST_WHITENED: usize = 48;
/// Added to each feature's variance of 1. An indicator gets more, or a rare category would be
/// strange.
const NUMBER_SLACK: f64 = 1e-3;
const INDICATOR_SLACK: f64 = 0.25;

/// The map, as a model stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Whitening {
    /// A row of weights for each whitened feature.
    Full(Vec<Vec<f64>>),
    /// Too many features for that: just a factor for each.
    Diagonal(Vec<f64>),
}

impl Whitening {
    /// Fits it to some rows. `is_indicator` marks the features of categories.
    pub(super) fn fit(inputs: &Mat<f64>, is_indicator: &[bool]) -> Self {
        let deviation = |feature: usize| {
            let column = inputs.col(feature);
            let deviation = if is_indicator[feature] {
                (column.max().unwrap_or(0.0) - column.min().unwrap_or(0.0)) / 2.0
            } else {
                standard_deviation(inputs.col_as_slice(feature))
            };
            if deviation > 0.0 { deviation } else { 1.0 }
        };
        let deviations: Vec<f64> = (0..inputs.ncols()).map(deviation).collect();
        Self::fit_full(inputs, &deviations, is_indicator)
            .unwrap_or_else(|| Self::Diagonal(deviations.into_iter().map(f64::recip).collect()))
    }

    /// None if the features are too many, or their covariance cannot be factored.
    fn fit_full(inputs: &Mat<f64>, deviations: &[f64], is_indicator: &[bool]) -> Option<Self> {
        let (rows, width) = inputs.shape();
        if width > MOST_WHITENED {
            return None;
        }
        let (centred, _) = centred(inputs);
        let standard = Mat::from_fn(rows, width, |row, at| centred[(row, at)] / deviations[at]);
        let mut covariance = gram(&standard) / rows as f64;
        // With few rows for the features, some directions are thin by chance.
        let by_chance = (width as f64 / rows as f64).powi(2);
        for (feature, &is_indicator) in is_indicator.iter().enumerate() {
            let slack = if is_indicator { INDICATOR_SLACK } else { NUMBER_SLACK };
            covariance[(feature, feature)] += by_chance + slack;
        }
        let precision = Cholesky::of(covariance)?.inverse();
        let root = Cholesky::of(precision)?;
        let weights = |whitened: usize| {
            (0..width).map(|at| root.lower()[(at, whitened)] / deviations[at]).collect()
        };
        Some(Self::Full((0..width).map(weights).collect()))
    }

    /// A column for each whitened feature. No row's values depend on the rows beside it.
    pub(super) fn apply(&self, inputs: MatRef<f64>) -> Vec<Vec<f64>> {
        let scaled =
            |(at, factor): (usize, &f64)| inputs.col(at).iter().map(|x| x * factor).collect();
        let weighted_sum = |weights: &Vec<f64>| {
            let mut sums = vec![0.0; inputs.nrows()];
            for (at, &weight) in weights.iter().enumerate() {
                if weight != 0.0 {
                    add(&mut sums, weight, &contiguous(inputs.col(at)));
                }
            }
            sums
        };
        match self {
            Self::Diagonal(factors) => factors.iter().enumerate().map(scaled).collect(),
            Self::Full(rows) => rows.iter().map(weighted_sum).collect(),
        }
    }

    /// The features of some whitened points, one in each row.
    pub(super) fn undo(&self, points: &[Vec<f64>]) -> Mat<f64> {
        match self {
            Self::Diagonal(factors) => {
                Mat::from_fn(points.len(), factors.len(), |row, at| points[row][at] / factors[at])
            }
            Self::Full(rows) => {
                let width = rows.len();
                let weights = Mat::from_fn(width, width, |row, at| rows[row][at]);
                let whitened = Mat::from_fn(width, points.len(), |at, point| points[point][at]);
                Lu::of(weights).solve(whitened).transpose().to_owned()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::stats::correlation;

    #[test]
    fn whitened_features_are_uncorrelated_and_can_be_undone() {
        let inputs = Mat::from_fn(500, 2, |row, at| (row % 7 + 3 * at * (row % 5)) as f64);
        let whitening = Whitening::fit(&inputs, &[false; 2]);
        let columns = whitening.apply(inputs.as_ref());
        assert!(correlation(columns[0].iter().copied().zip(columns[1].clone())).abs() < 0.01);
        assert!(columns.iter().all(|column| (standard_deviation(column) - 1.0).abs() < 0.01));
        let features = whitening.undo(&[vec![columns[0][9], columns[1][9]]]);
        assert!((features - inputs.subrows(9, 1)).norm_max() < 1e-12);
    }
}
