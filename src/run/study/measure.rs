//! The figure by which a study's entries are ranked.

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Part};
use crate::math::stats::{mean, standard_deviation, with_mean_one};
use crate::model::{Predictions, Truth};

/// It depends on the data alone, so that entries with different losses or scalings can be ranked
/// together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Criterion {
    Rmse,
    /// The root of [`Self::RelativeMse`]: 1 is no better than the mean.
    RelativeRmse,
    LogLoss,
    /// Without targets, the learner's own loss.
    Loss,
    /// These three rank only the studies of format 1.
    Mse,
    /// Each target's MSE over its variance in training, averaged.
    RelativeMse,
    ErrorRate,
}

impl Criterion {
    pub fn of(data: &Dataset) -> Self {
        match data.train.actual.ncols() {
            _ if data.codec.labels().is_some() => Self::LogLoss,
            0 => Self::Loss,
            1 => Self::Rmse,
            _ => Self::RelativeRmse,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rmse => "RMSE",
            Self::RelativeRmse => "relative RMSE",
            Self::LogLoss => "log loss",
            Self::Loss => "loss",
            Self::Mse => "MSE",
            Self::RelativeMse => "relative MSE",
            Self::ErrorRate => "error rate",
        }
    }

    /// The error on some rows, and its standard error.
    pub fn score(self, predicted: &Predictions, part: &Part, data: &Dataset) -> (f64, f64) {
        let truth = Truth::of(&data.codec, part);
        let is_relative = matches!(self, Self::RelativeRmse | Self::RelativeMse);
        let unit = |target: usize| {
            let values = data.train.actual.col_as_slice(target).iter().copied();
            let values = values.filter(|value| !value.is_nan());
            let centre = mean(values.clone());
            let variance = mean(values.map(|value| (value - centre).powi(2)));
            // The rows that have this target stand for all.
            let share =
                mean(part.actual.col(target).iter().map(|value| f64::from(!value.is_nan())));
            share * if is_relative && variance > 0.0 { variance } else { 1.0 }
        };
        let units: Vec<f64> = (0..part.actual.ncols()).map(unit).collect();
        let weights = part.score_weights.as_ref().or(part.weights.as_ref());
        let weights =
            with_mean_one((0..part.rows()).map(|row| weights.map_or(1.0, |all| all[row])));
        let row_error = |row: usize| {
            let of_target = |(target, unit): (usize, &f64)| match self {
                _ if part.actual[(row, target)].is_nan() => 0.0,
                Self::LogLoss => truth.row_loss(predicted, row, target),
                _ => truth.row_error(predicted, row, target) / unit,
            };
            mean(units.iter().enumerate().map(of_target)) * weights[row]
        };
        let errors: Vec<f64> = (0..part.rows()).map(row_error).collect();
        let mut standard_error = standard_deviation(&errors) / (errors.len() as f64).sqrt();
        let mut error = mean(errors);
        if matches!(self, Self::Rmse | Self::RelativeRmse) {
            error = error.sqrt();
            standard_error /= 2.0 * error;
        }
        (error, if standard_error.is_nan() { 0.0 } else { standard_error })
    }
}
