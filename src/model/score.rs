//! How far predictions lie from the truth. Every score in nntop comes from [`Metrics::of`].

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::detection::Cases;
use super::{Confusion, Detection, Predictions};
use crate::data::Codec;
use crate::math::loss::log_loss;
use crate::math::stats::{mean, quantile, sorted};

/// The error on one numeric target, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub rows: usize,
    pub mse: f64,
    pub rmse: f64,
    pub mae: f64,
    /// None where the target does not vary.
    pub r2: Option<f64>,
    /// The median of |error| / actual, for a target that is fitted by its log.
    pub relative_error: Option<f64>,
}

/// The errors on a target of classes.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassScore {
    pub confusion: Confusion,
    pub log_loss: f64,
    /// Only for two classes, and only from [`Metrics::in_full`].
    pub detection: Option<Detection>,
}

/// The scores of one prediction, for all its targets.
#[derive(Clone, Debug, PartialEq)]
pub enum Metrics {
    /// A score for each target.
    Numbers(Vec<Score>),
    Classes(ClassScore),
}

impl Score {
    /// Takes (actual, predicted) pairs, and passes over those without an actual value.
    pub fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let pairs = pairs.filter(|(actual, _)| !actual.is_nan());
        let errors = pairs.clone().map(|(actual, predicted)| actual - predicted);
        let centre = mean(pairs.clone().map(|(actual, _)| actual));
        let variance = mean(pairs.clone().map(|(actual, _)| (actual - centre).powi(2)));
        let mse = mean(errors.clone().map(|error| error * error));
        let varies = variance > (centre * 1e-14).powi(2);
        Self {
            rows: pairs.count(),
            mse,
            rmse: mse.sqrt(),
            mae: mean(errors.map(f64::abs)),
            r2: varies.then(|| 1.0 - mse / variance),
            relative_error: None,
        }
    }
}

impl Predictions {
    /// The squared error of one row, or for classes 1 if it is wrong. NaN without an actual value.
    pub fn row_error(&self, actual: MatRef<f64>, row: usize, target: usize) -> f64 {
        let square = (self.values[(row, target)] - actual[(row, target)]).powi(2);
        if self.probabilities.is_some() && square > 0.0 { 1.0 } else { square }
    }

    /// As [`Self::row_error`], but for classes the log loss, which sees a skill that the likeliest
    /// class hides.
    pub fn row_loss(&self, actual: MatRef<f64>, row: usize, target: usize) -> f64 {
        let class = actual[(row, target)];
        match &self.probabilities {
            Some(shares) if !class.is_nan() => {
                let is_known = (class as usize) < shares.ncols();
                log_loss(if is_known { shares[(row, class as usize)] } else { 0.0 })
            }
            _ => self.row_error(actual, row, target),
        }
    }
}

impl Metrics {
    /// Scores a prediction against the `actual` targets, passing over those that are NaN.
    pub fn of(codec: &Codec, actual: MatRef<f64>, predicted: &Predictions) -> Self {
        let rows = 0..actual.nrows();
        let pairs = |column| {
            rows.clone().map(move |row| (actual[(row, column)], predicted.values[(row, column)]))
        };
        if let Some(labels) = codec.labels() {
            let losses = rows.clone().map(|row| predicted.row_loss(actual, row, 0));
            return Self::Classes(ClassScore {
                confusion: Confusion::of(labels.len(), pairs(0)),
                log_loss: mean(losses.filter(|loss| !loss.is_nan())),
                detection: None,
            });
        }
        let score = |column: usize| {
            let shares = pairs(column).map(|(actual, predicted)| (predicted / actual - 1.0).abs());
            let is_logged = codec.quantities().get(column).is_some_and(|target| target.is_logged());
            let relative_error = is_logged.then(|| quantile(&sorted(shares), 0.5));
            Score { relative_error, ..Score::of(pairs(column)) }
        };
        Self::Numbers((0..actual.ncols()).map(score).collect())
    }

    /// As [`Self::of`], with the slower figures of detection too. `units` has each row's unit.
    pub fn in_full(
        codec: &Codec,
        actual: MatRef<f64>,
        predicted: &Predictions,
        units: &[u32],
    ) -> Self {
        let mut metrics = Self::of(codec, actual, predicted);
        if let Self::Classes(score) = &mut metrics {
            let cases = Cases::of(codec, actual, predicted, units);
            score.detection = cases.map(|cases| Detection::of(&cases, &score.confusion));
        }
        metrics
    }

    /// What predictors are compared by: the RMSE of a target, or the log loss.
    pub fn loss(&self, target: usize) -> f64 {
        match self {
            Self::Numbers(scores) => scores[target].rmse,
            Self::Classes(score) => score.log_loss,
        }
    }

    /// The number of rows that were scored.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(scores) => scores.iter().map(|score| score.rows).max().unwrap_or(0),
            Self::Classes(score) => score.confusion.rows(),
        }
    }

    /// The RMSE of a target, or the share of rows in the wrong class.
    pub fn error(&self, target: usize) -> f64 {
        match self {
            Self::Numbers(scores) => scores[target].rmse,
            Self::Classes(score) => 1.0 - score.confusion.accuracy(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_sum_by_hand() {
        let score = Score::of([(1.0, 2.0), (3.0, 3.0), (f64::NAN, 9.0), (5.0, 3.0)].into_iter());
        assert_eq!((score.rows, score.mse, score.mae), (3, 5.0 / 3.0, 1.0));
        assert!((score.r2.unwrap() - 0.375).abs() < 1e-15);
        assert_eq!(Score::of([(0.1, 0.0); 3].into_iter()).r2, None);
    }

    #[test]
    fn a_class_costs_the_log_of_its_probability_and_an_unknown_one_a_finite_amount() {
        let prediction = Predictions {
            values: faer::mat![[1.0], [1.0]],
            probabilities: Some(faer::mat![[0.25, 0.75], [0.25, 0.75]]),
        };
        let actual = faer::mat![[0.0], [2.0]];
        let losses = [0, 1].map(|row| prediction.row_loss(actual.as_ref(), row, 0));
        assert!((losses[0] - 4f64.ln()).abs() < 1e-15 && (losses[1] - 34.5388).abs() < 1e-4);
        assert_eq!(prediction.row_error(actual.as_ref(), 0, 0), 1.0);
    }
}
