//! How far predictions lie from the truth. Every score in nntop comes from [`Metrics::of`].

use std::cmp::max_by;

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::detection::Cases;
use super::{Confusion, Detection, Predictions};
use crate::data::{Codec, Part};
use crate::math::loss::log_loss;
use crate::math::stats::{quantile, sorted, weighted_mean};
use crate::math::vector::add;

/// The targets of some rows, as predictions are held against them.
#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub codec: &'a Codec,
    /// In the targets' own units, or one column of class indices. NaN where there is no value.
    pub actual: MatRef<'a, f64>,
    /// How much each row counts.
    pub weights: Option<&'a [f64]>,
}

/// The error on one numeric target, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub rows: usize,
    pub mse: f64,
    pub rmse: f64,
    pub mae: f64,
    /// The mean of |error / actual|, as a share. None where an actual value is 0.
    pub mape: Option<f64>,
    /// The largest |error|.
    pub max_error: f64,
    /// None where the target does not vary.
    pub r2: Option<f64>,
    /// The median of |error| / actual, for a target that is fitted by its log.
    pub relative_error: Option<f64>,
}

/// The errors on a target of classes.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassScore {
    pub confusion: Confusion,
    /// With each row counted by its weight, where the confusion counts rows.
    pub accuracy: f64,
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
    /// Of (actual, predicted) pairs that all count alike.
    #[cfg(test)]
    pub fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        Self::weighted(pairs.map(|(actual, predicted)| (actual, predicted, 1.0)))
    }

    /// Takes (actual, predicted, weight), and passes over the rows without an actual value.
    fn weighted(rows: impl Iterator<Item = (f64, f64, f64)> + Clone) -> Self {
        let rows = rows.filter(|&(actual, _, weight)| !actual.is_nan() && weight > 0.0);
        let centre = weighted_mean(rows.clone().map(|(actual, _, weight)| (actual, weight)));
        let mut count = 0;
        let mut total = 0.0;
        let mut sums = [0.0; 4];
        let mut max_error = f64::NAN;
        for (actual, predicted, weight) in rows {
            let error = (actual - predicted).abs();
            let share = (predicted / actual - 1.0).abs();
            add(&mut sums, weight, &[(actual - centre).powi(2), error * error, error, share]);
            count += 1;
            total += weight;
            max_error = if count == 1 { error } else { max_by(max_error, error, f64::total_cmp) };
        }
        let [variance, mse, mae, mape] = sums.map(|sum| sum / total);
        let varies = variance > (centre * 1e-14).powi(2);
        Self {
            rows: count,
            mse,
            rmse: mse.sqrt(),
            mae,
            mape: mape.is_finite().then_some(mape),
            max_error,
            r2: varies.then(|| 1.0 - mse / variance),
            relative_error: None,
        }
    }
}

impl<'a> Truth<'a> {
    /// Of the rows of a part.
    pub fn of(codec: &'a Codec, part: &'a Part) -> Self {
        Self { codec, actual: part.actual.as_ref(), weights: part.score_weights.as_deref() }
    }

    /// With every row counting alike.
    pub fn unweighted(codec: &'a Codec, actual: MatRef<'a, f64>) -> Self {
        Self { codec, actual, weights: None }
    }

    /// How much a row counts.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |all| all[row])
    }

    /// The mean of a figure over the rows that have this target.
    pub fn mean(&self, target: usize, figure: impl Fn(usize) -> f64) -> f64 {
        let rows = (0..self.actual.nrows()).filter(|&row| !self.actual[(row, target)].is_nan());
        weighted_mean(rows.map(|row| (figure(row), self.weight(row))))
    }

    /// A target's mean, which for an angle is its mean direction.
    pub fn centre(&self, target: usize) -> f64 {
        let value = |row: usize| self.actual[(row, target)];
        match self.codec.quantities().get(target).filter(|quantity| quantity.turn().is_some()) {
            Some(angle) => {
                let mean =
                    |of: fn(f64) -> f64| self.mean(target, |row| of(angle.encode(value(row))));
                angle.answer(mean(f64::cos), mean(f64::sin))
            }
            None => self.mean(target, value),
        }
    }

    /// Actual less predicted, for an angle the short way round.
    pub fn error(&self, predicted: &Predictions, row: usize, target: usize) -> f64 {
        let (actual, predicted) = (self.actual[(row, target)], predicted.values[(row, target)]);
        let quantity = self.codec.quantities().get(target);
        quantity.map_or(actual - predicted, |quantity| quantity.error(actual, predicted))
    }

    /// The squared error of one row, or for classes 1 if it is wrong. NaN without an actual value.
    pub fn row_error(&self, predicted: &Predictions, row: usize, target: usize) -> f64 {
        let square = self.error(predicted, row, target).powi(2);
        if predicted.probabilities.is_some() && square > 0.0 { 1.0 } else { square }
    }

    /// As [`Self::row_error`], but for classes the log loss, which sees a skill that the likeliest
    /// class hides.
    pub fn row_loss(&self, predicted: &Predictions, row: usize, target: usize) -> f64 {
        let class = self.actual[(row, target)];
        match &predicted.probabilities {
            Some(shares) if !class.is_nan() => {
                let is_known = (class as usize) < shares.ncols();
                log_loss(if is_known { shares[(row, class as usize)] } else { 0.0 })
            }
            _ => self.row_error(predicted, row, target),
        }
    }
}

impl Metrics {
    /// Scores a prediction, passing over the targets that have no value.
    pub fn of(truth: Truth, predicted: &Predictions) -> Self {
        let Truth { codec, actual, .. } = truth;
        let pairs = |column| {
            let pair = move |row| (actual[(row, column)], predicted.values[(row, column)]);
            (0..actual.nrows()).map(pair)
        };
        if let Some(labels) = codec.labels() {
            return Self::Classes(ClassScore {
                confusion: Confusion::of(labels.len(), pairs(0)),
                accuracy: truth.mean(0, |row| 1.0 - truth.row_error(predicted, row, 0)),
                log_loss: truth.mean(0, |row| truth.row_loss(predicted, row, 0)),
                detection: None,
            });
        }
        let score = |column: usize| {
            let shares = pairs(column).map(|(actual, predicted)| (predicted / actual - 1.0).abs());
            let target = &codec.quantities()[column];
            let relative_error = target.is_logged().then(|| quantile(&sorted(shares), 0.5));
            let centre = target.turn().map_or(f64::NAN, |_| truth.centre(column));
            let rows = pairs(column).enumerate().map(|(row, (actual, predicted))| {
                let actual = target.nearest(actual, centre);
                (actual, target.as_scored(predicted, actual), truth.weight(row))
            });
            Score { relative_error, ..Score::weighted(rows) }
        };
        Self::Numbers((0..actual.ncols()).map(score).collect())
    }

    /// As [`Self::of`], with the slower figures of detection too. `units` has each row's unit.
    pub fn in_full(truth: Truth, predicted: &Predictions, units: &[u32]) -> Self {
        let mut metrics = Self::of(truth, predicted);
        if let Self::Classes(score) = &mut metrics {
            let cases = Cases::of(truth.codec, truth.actual, predicted, units);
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

    /// The number of those that have this target.
    pub fn rows_of(&self, target: usize) -> usize {
        match self {
            Self::Numbers(scores) => scores[target].rows,
            Self::Classes(score) => score.confusion.rows(),
        }
    }

    /// The RMSE of a target, or the share of rows in the wrong class.
    pub fn error(&self, target: usize) -> f64 {
        match self {
            Self::Numbers(scores) => scores[target].rmse,
            Self::Classes(score) => 1.0 - score.accuracy,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::dataset;

    #[test]
    fn a_weight_counts_as_so_many_copies() {
        let weighted =
            Score::weighted([(1.0, 2.0, 2.0), (5.0, 3.0, 1.0), (9.0, 0.0, 0.0)].into_iter());
        let copied = Score::of([(1.0, 2.0), (1.0, 2.0), (5.0, 3.0)].into_iter());
        assert_eq!((weighted.mse, weighted.mae, weighted.rows), (copied.mse, copied.mae, 2));
        assert!((weighted.r2.unwrap() - copied.r2.unwrap()).abs() < 1e-15);
    }

    #[test]
    fn scores_match_a_sum_by_hand() {
        let score = Score::of([(1.0, 2.0), (3.0, 3.0), (f64::NAN, 9.0), (5.0, 3.0)].into_iter());
        assert_eq!((score.rows, score.mse, score.mae), (3, 5.0 / 3.0, 1.0));
        assert!((score.r2.unwrap() - 0.375).abs() < 1e-15);
        assert!((score.mape.unwrap() - 1.4 / 3.0).abs() < 1e-15);
        assert_eq!(score.max_error, 2.0);
        assert_eq!(Score::of([(0.0, 1.0), (1.0, 1.0)].into_iter()).mape, None);
        assert_eq!(Score::of([(0.1, 0.0); 3].into_iter()).r2, None);
    }

    #[test]
    fn a_class_costs_the_log_of_its_probability_and_an_unknown_one_a_finite_amount() {
        let prediction = Predictions {
            values: faer::mat![[1.0], [1.0]],
            probabilities: Some(faer::mat![[0.25, 0.75], [0.25, 0.75]]),
        };
        let actual = faer::mat![[0.0], [2.0]];
        let codec = dataset("x,y\n0,a\n1,b\n2,a\n3,b").codec;
        let truth = Truth::unweighted(&codec, actual.as_ref());
        let losses = [0, 1].map(|row| truth.row_loss(&prediction, row, 0));
        assert!((losses[0] - 4f64.ln()).abs() < 1e-15 && (losses[1] - 34.5388).abs() < 1e-4);
        assert_eq!(truth.row_error(&prediction, 0, 0), 1.0);
    }
}
