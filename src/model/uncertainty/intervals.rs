//! Conformal prediction intervals, which widen where the data are noisy and where they are sparse.
//!
//! On the net's own scale an interval is prediction ± q · spread, with
//!
//! ```text
//! spread = exp(noise) · √(1 + novelty² / 2)
//!        + reach · ln(1 + radius · max(novelty − 1, 0))
//!        + steepness · overshoot²
//! ```
//!
//! `noise` is a ridge fit of the errors' log size to the features, the predictions and their
//! squares. `novelty` and `radius` are those of `familiarity`, and `reach` is a share of the
//! target's deviation. `overshoot` is how far the prediction lies beyond every target that was
//! trained on, and `steepness` makes an overshoot of one deviation add twice the usual spread, so
//! that a close fit is trusted further than a loose one.
//!
//! q is the quantile of |error| / spread on rows that did not fit the weights. Each unit counts once
//! in it, and its rank allows for their number, so the level holds for a new row of a new unit
//! however poor the model of the spread is.

use std::collections::{HashMap, HashSet};

use faer::{ColRef, Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{CalibrationRows, IntervalError, Level, MOST_ROWS};
use crate::data::stage::Real;
use crate::data::{Codec, Dataset, Part, Quantity};
use crate::learn::fit_linear;
use crate::math::net::{CellRules, Known, Link, Net};
use crate::math::stats::{evenly, mean, quantile, range, sorted, standard_deviation};
use crate::model::{Model, Predictions};

/// With more features than this, the noise is a function of the predictions alone.
const MOST_FEATURES: usize = 48;
/// Of more targets than this, an even sample speaks for all in the model of the noise.
const MOST_PREDICTIONS: usize = 16;
/// The most quantiles of a target's scores that a model stores, and the most if it has more targets.
const MOST_SCORES: [usize; 2] = [1000, 200];
/// The spread that is added for each factor of e beyond the data, in the target's deviations.
const REACH: f64 = 0.3;
/// A prediction one deviation beyond the targets' range gains this many usual spreads.
const OVERSHOOT: f64 = 2.0;
/// Keeps a square finite however far out a prediction lies.
const FURTHEST: f64 = 1e50;
/// Keeps the log of an error of 0 finite, as a share of the mean error.
const LEAST_ERROR: f64 = 0.05;
/// Keeps one gross error from bending the whole model of the noise.
const FURTHEST_STEP: f64 = 4.0;

/// What the widths of intervals are worked out from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// From the terms of [`noise_terms`] to each target's log spread.
    pub noise: Net,
    /// Whether the features are among those terms.
    pub uses_features: bool,
    pub targets: Vec<TargetCalibration>,
    /// The radius of the model's familiarity.
    pub radius: f64,
    /// How many rows or groups it was calibrated on, for the target that had fewest.
    pub units: usize,
    pub has_groups: bool,
}

/// The constants of one target's spread, and the quantiles that multiply it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetCalibration {
    /// The log spread is held within what the training rows had.
    pub noise_range: (f64, f64),
    pub reach: f64,
    /// The least and the greatest training target.
    range: (f64, f64),
    steepness: f64,
    /// |error| / spread at evenly spaced shares of the units, the last being the greatest.
    scores: Vec<f64>,
}

/// The features if they are used, then the `centres`, then the squares of all those. A centre is a
/// prediction on the net's own scale.
fn noise_terms(inputs: MatRef<f64>, centres: &Mat<f64>, uses_features: bool) -> Mat<f64> {
    let features = if uses_features { inputs.ncols() } else { 0 };
    let targets = Calibration::telling_targets(centres.ncols());
    let plain = features + targets.len();
    Mat::from_fn(inputs.nrows(), 2 * plain, |row, term| {
        let at = term % plain;
        let value =
            if at < features { inputs[(row, at)] } else { centres[(row, targets[at - features])] };
        if term < plain { value } else { value * value }
    })
}

/// The values that are not NaN.
fn measured(values: ColRef<f64>) -> Vec<f64> {
    values.iter().copied().filter(|value| !value.is_nan()).collect()
}

/// Each |error| on the scale of the `centres`, or NaN where the target has no value.
fn error_sizes(
    codec: &Codec,
    part: &Part,
    predicted: &Predictions,
    centres: &Mat<f64>,
) -> Mat<f64> {
    Mat::from_fn(part.rows(), centres.ncols(), |row, at| {
        let target = &codec.quantities()[at];
        let actual = target.nearest(part.actual[(row, at)], predicted.values[(row, at)]);
        (target.encode(actual) - centres[(row, at)]).abs()
    })
}

/// Fits the errors' `sizes` by a gamma regression with a log link: a fit to the logs, then a step
/// of Fisher scoring.
fn fit_noise(terms: Mat<f64>, sizes: &Mat<f64>, like: &Part, data: &Dataset) -> Net {
    let least: Vec<f64> =
        sizes.col_iter().map(|sizes| LEAST_ERROR * mean(measured(sizes)) + 1e-15).collect();
    let size = |row: usize, target: usize| sizes[(row, target)] + least[target];
    let known = |row, target| if size(row, target).is_nan() { Known::Not } else { Known::Exactly };
    let cells = CellRules::new(vec![Link::Identity; sizes.ncols()], sizes.nrows(), known);
    let logs = Mat::from_fn(sizes.nrows(), sizes.ncols(), |row, target| {
        size(row, target).max(least[target]).ln()
    });
    // Rows that count for little in the fit are no less likely to be asked about.
    let mut rows = Part { inputs: terms, targets: logs, weights: None, cells, ..like.clone() };
    let fit = |rows: &Part| fit_linear(rows, data).expect("the terms and the targets are few");
    let fitted = fit(&rows).predict(rows.inputs.as_ref());
    rows.targets = Mat::from_fn(sizes.nrows(), sizes.ncols(), |row, target| {
        let log = fitted[(row, target)];
        log + (size(row, target) / log.exp() - 1.0).min(FURTHEST_STEP)
    });
    fit(&rows)
}

impl TargetCalibration {
    /// All but the scores. `log_noise` and `centres` are those of the rows in `part`.
    fn fit(target: usize, log_noise: &[f64], centres: &[f64], part: &Part, data: &Dataset) -> Self {
        let scaled = |part: &Part| {
            let values = measured(part.actual.col(target)).into_iter();
            Vec::from_iter(values.map(|value| data.codec.quantities()[target].encode(value)))
        };
        let log_noise = sorted(log_noise.iter().copied());
        let deviation = standard_deviation(&scaled(part)).max(0.0);
        let mut trained_on = scaled(&data.train);
        if data.codec.quantities()[target].measurable.is_some() {
            // It was trained to answer beyond the limits.
            trained_on.extend(centres);
        }
        let steepness = OVERSHOOT * quantile(&log_noise, 0.5).exp() / deviation.powi(2);
        Self {
            noise_range: (quantile(&log_noise, 0.02), quantile(&log_noise, 0.995)),
            reach: REACH * deviation,
            range: range(trained_on),
            steepness: if steepness.is_finite() { steepness } else { 0.0 },
            scores: Vec::new(),
        }
    }

    fn is_sound(&self) -> bool {
        let (low, high) = self.noise_range;
        let numbers = [low, high, self.reach, self.range.0, self.range.1, self.steepness];
        low <= high
            && !self.scores.is_empty()
            && numbers.iter().chain(&self.scores).all(|number| number.is_finite())
    }

    /// The spread that a prediction gains by lying beyond every training target.
    pub fn overshoot_spread<T: Real>(&self, centre: T) -> T {
        let overshoot = centre.clone() - centre.at_least(self.range.0).at_most(self.range.1);
        let overshoot = overshoot.at_least(-FURTHEST).at_most(FURTHEST);
        overshoot.clone() * overshoot * self.steepness.into()
    }
}

impl Calibration {
    /// `novelty` is that of each `unmet` row, and `radius` its unit.
    pub(super) fn fit(
        model: &Model,
        data: &Dataset,
        unmet: &CalibrationRows,
        novelty: &[f64],
        radius: f64,
    ) -> Self {
        let codec = &model.codec;
        // Validation rows give the quantile, and so must have no say in the shape.
        let mut calibration = if unmet.are_out_of_fold {
            Self::fit_spread(codec, data, &unmet.part, &unmet.predicted, radius)
        } else {
            let part = data.train.sample(MOST_ROWS);
            Self::fit_spread(codec, data, &part, &model.predict(part.inputs.as_ref()), radius)
        };
        calibration.fit_scores(codec, unmet, novelty);
        calibration
    }

    /// Fits how the spread varies from row to row, by the errors in `part`.
    fn fit_spread(
        codec: &Codec,
        data: &Dataset,
        part: &Part,
        predicted: &Predictions,
        radius: f64,
    ) -> Self {
        let uses_features = codec.feature_count() <= MOST_FEATURES;
        let centres = codec.encode_targets(predicted.values.as_ref());
        let terms = noise_terms(part.inputs.as_ref(), &centres, uses_features);
        let sizes = error_sizes(codec, part, predicted, &centres);
        let noise = fit_noise(terms.clone(), &sizes, part, data);
        let log_noise = noise.predict(terms.as_ref());
        let target = |at: usize| {
            TargetCalibration::fit(
                at,
                log_noise.col_as_slice(at),
                centres.col_as_slice(at),
                part,
                data,
            )
        };
        let targets = (0..centres.ncols()).map(target).collect();
        Self { noise, uses_features, targets, radius, units: 0, has_groups: false }
    }

    /// Finds the quantiles of |error| / spread, in which each unit counts once.
    fn fit_scores(&mut self, codec: &Codec, unmet: &CalibrationRows, novelty: &[f64]) {
        let part = &unmet.part;
        self.has_groups = HashSet::<&u32>::from_iter(&part.units).len() < unmet.rows();
        let centres = codec.encode_targets(unmet.predicted.values.as_ref());
        let spreads = self.spreads(part.inputs.as_ref(), &centres, novelty);
        let sizes = error_sizes(codec, part, &unmet.predicted, &centres);
        let most = MOST_SCORES[usize::from(self.targets.len() > MOST_PREDICTIONS)];
        self.units = usize::MAX;
        for (at, target) in self.targets.iter_mut().enumerate() {
            let rows = (0..part.rows()).filter(|&row| !part.actual[(row, at)].is_nan());
            let mut unit_sizes = HashMap::<u32, f64>::new();
            for row in rows.clone() {
                *unit_sizes.entry(part.units[row]).or_default() += 1.0;
            }
            self.units = self.units.min(unit_sizes.len());
            let score_and_weight = |row: usize| {
                let score = (sizes[(row, at)] / spreads[(row, at)]).min(f64::MAX);
                (score, unit_sizes[&part.units[row]].recip())
            };
            target.scores = at_even_shares(rows.map(score_and_weight).collect(), most);
        }
    }

    /// Of this many targets, those whose predictions the model of the noise reads.
    pub fn telling_targets(count: usize) -> Vec<usize> {
        evenly(count, MOST_PREDICTIONS).collect()
    }

    /// The log of the factor by which the noise grows away from the data.
    pub fn log_widening<T: Real>(squared_novelty: T) -> T {
        (squared_novelty * 0.5.into() + 1.0.into()).ln() * 0.5.into()
    }

    /// What each target's `reach` multiplies.
    pub fn beyond<T: Real>(&self, squared_novelty: T) -> T {
        let novelty = (squared_novelty.at_least(1.0).ln() * 0.5.into()).exp();
        ((novelty - 1.0.into()) * self.radius.into() + 1.0.into()).ln()
    }

    /// The formula at the top of this file, for each row and target.
    fn spreads(&self, inputs: MatRef<f64>, centres: &Mat<f64>, novelty: &[f64]) -> Mat<f64> {
        let logs = self.noise.predict(noise_terms(inputs, centres, self.uses_features).as_ref());
        Mat::from_fn(inputs.nrows(), self.targets.len(), |row, at| {
            let TargetCalibration { noise_range: (low, high), reach, .. } = self.targets[at];
            let squared = novelty[row].powi(2);
            (logs[(row, at)].clamp(low, high) + Self::log_widening(squared)).exp()
                + reach * self.beyond(squared)
                + self.targets[at].overshoot_spread(centres[(row, at)])
        })
    }

    /// An end of an interval in the target's own units.
    pub fn decode_end<T: Real>(target: &Quantity, mut end: T) -> T {
        if target.is_logged() {
            // Undoing a log must not overflow.
            end = end.at_most(target.encode(1e100));
        }
        // An end is a quantile, and no mean.
        target.decode(end) / target.mean_factor().into()
    }

    /// Refuses a level that so few units cannot vouch for.
    pub(super) fn check(&self, level: Level) -> Result<(), IntervalError> {
        let needs = super::units_needed(level.share());
        if self.units >= needs {
            return Ok(());
        }
        let unit = if self.has_groups { "group" } else { "row" };
        Err(IntervalError::TooFewRows {
            level,
            needs,
            has: self.units,
            unit,
            highest: super::highest_share(self.units).to_string(),
        })
    }

    /// How many spreads an interval reaches to either side.
    pub fn multiplier(&self, target: usize, level: Level) -> f64 {
        let scores = &self.targets[target].scores;
        let share = level.share() * (self.units + 1) as f64 / self.units as f64;
        let rank = (share * scores.len() as f64 - 1e-9).ceil() as usize;
        scores[rank.clamp(1, scores.len()) - 1]
    }

    /// The low and the high ends, in the targets' own units.
    pub(super) fn ends(
        &self,
        codec: &Codec,
        inputs: MatRef<f64>,
        predicted: &Predictions,
        novelty: &[f64],
        level: Level,
    ) -> [Mat<f64>; 2] {
        let centres = codec.encode_targets(predicted.values.as_ref());
        let spreads = self.spreads(inputs, &centres, novelty);
        [-1.0, 1.0].map(|side| {
            Mat::from_fn(centres.nrows(), centres.ncols(), |row, at| {
                let end =
                    centres[(row, at)] + side * self.multiplier(at, level) * spreads[(row, at)];
                Self::decode_end(&codec.quantities()[at], end)
            })
        })
    }

    /// Whether one that was loaded fits the codec, and has finite numbers.
    pub(super) fn is_sound(&self, codec: &Codec) -> bool {
        let targets = codec.quantities().len();
        let features = if self.uses_features { codec.feature_count() } else { 0 };
        self.noise.shape.sizes() == [2 * (features + targets.min(MOST_PREDICTIONS)), targets]
            && self.noise.is_finite()
            && (1..u32::MAX as usize).contains(&self.units)
            && self.targets.len() == targets
            && self.radius.is_finite()
            && self.targets.iter().all(TargetCalibration::is_sound)
    }
}

/// Of (score, weight) pairs, the least scores that hold 1/n, 2/n and so on of all the weight.
fn at_even_shares(mut weighted: Vec<(f64, f64)>, most: usize) -> Vec<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
    let count = weighted.len().min(most);
    let mut scores = Vec::new();
    let mut held = 0.0;
    for (score, weight) in weighted {
        held += weight;
        let reached = (held / total * count as f64 + 1e-6) as usize;
        scores.resize(reached.clamp(scores.len(), count), score);
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_group_counts_for_no_more_than_a_small_one() {
        let third = 1.0 / 3.0;
        let scores = at_even_shares(vec![(2.0, third), (9.0, 1.0), (1.0, third), (3.0, third)], 9);
        assert_eq!(scores, [2.0, 3.0, 9.0, 9.0]);
    }
}
