//! Conformal prediction intervals, which widen where the data are noisy and where they are sparse.
//!
//! On the net's own scale an interval is prediction ± q · spread, with
//!
//! ```text
//! spread = exp(noise) · √(1 + novelty² / 2) + reach · ln(1 + radius · max(novelty − 1, 0)) + steepness · overshoot²
//! ```
//!
//! `noise` is a ridge fit of the errors' log size to the features, the predictions and their squares.
//! `overshoot` is how far the prediction lies beyond every target that was trained on.
//! q is the quantile of |error| / spread on rows that did not fit the weights. Each unit counts once
//! in it, and its rank allows for their number, so the level holds for a new row of a new unit
//! however poor the model of the spread is.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{Unmet, sample};
use crate::data::stage::Real;
use crate::data::{Codec, Dataset, Part, Quantity};
use crate::learn::fit_linear;
use crate::model::{Model, Prediction};
use crate::net::Net;
use crate::stats::{mean, quantile, sorted, standard_deviation};
use crate::text::{brief, counted};

/// With more features than this, the noise is a function of the predictions alone.
const MOST_FEATURES: usize = 48;
const MOST_SCORES: usize = 1000;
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

/// The share of rows that an interval is to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(f64);

#[derive(Debug, thiserror::Error)]
pub enum IntervalError {
    #[error(
        "this model holds no calibration, as it is from nntop 0.1, is still training or is of a kind \
         that has none; stop its run, or train its scenario.ron again"
    )]
    Uncalibrated,
    #[error(
        "this model's errors grow with the rows that it looks ahead; `nntop forecast --interval` gives its intervals"
    )]
    Sequential,
    #[error(
        "no rows were held out to calibrate this model on; train it with validation rows, --folds or --members"
    )]
    NothingHeldOut,
    #[error("intervals are for at most {0} targets; train with fewer")]
    TooManyTargets(usize),
    #[error(
        "a {level} interval needs {} to be calibrated on, and this model had {has}; ask for at most \
         {highest}, or train with --folds 5 or --members 5, which calibrate on every row",
        counted(*.needs, .unit)
    )]
    TooFewRows { level: Level, needs: usize, has: usize, unit: &'static str, highest: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// From the terms of [`noise_terms`] to each target's log spread.
    pub noise: Net,
    pub uses_features: bool,
    pub targets: Vec<TargetCalibration>,
    /// Of the familiarity.
    pub radius: f64,
    /// How many rows or groups it was calibrated on.
    pub units: usize,
    pub has_groups: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetCalibration {
    /// The log spread is held within what the training rows had.
    pub noise_range: (f64, f64),
    pub reach: f64,
    /// Of the training targets.
    range: (f64, f64),
    steepness: f64,
    /// |error| / spread at evenly spaced shares of the units, the last being the greatest.
    scores: Vec<f64>,
}

impl Level {
    /// The one that verdicts and figures use.
    pub const USUAL: Self = Self(0.9);

    pub fn share(self) -> f64 {
        self.0
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        share
            .ok()
            .filter(|&share| share > 0.0 && share < 1.0)
            .map(Self)
            .ok_or("give a share between 0 and 1, such as 0.9")
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", brief(100.0 * self.0))
    }
}

/// Each prediction on the net's own scale, after any bounds.
fn centres(codec: &Codec, predicted: &Prediction) -> Mat<f64> {
    let values = &predicted.values;
    Mat::from_fn(values.nrows(), values.ncols(), |row, at| {
        codec.quantities()[at].encode(values[(row, at)])
    })
}

/// The features if they are used, then the centres, then the squares of all those.
fn noise_terms(inputs: MatRef<f64>, centres: &Mat<f64>, uses_features: bool) -> Mat<f64> {
    let features = if uses_features { inputs.ncols() } else { 0 };
    let plain = features + centres.ncols();
    Mat::from_fn(inputs.nrows(), 2 * plain, |row, term| {
        let at = term % plain;
        let value = if at < features { inputs[(row, at)] } else { centres[(row, at - features)] };
        if term < plain { value } else { value * value }
    })
}

/// A gamma regression with a log link: a fit to the logs, then a step of Fisher scoring.
fn fit_noise(terms: Mat<f64>, sizes: &Mat<f64>, like: &Part, data: &Dataset) -> Net {
    let least: Vec<f64> =
        sizes.col_iter().map(|own| LEAST_ERROR * mean(own.iter().copied()) + 1e-15).collect();
    let size = |row: usize, target: usize| sizes[(row, target)] + least[target];
    let logs = Mat::from_fn(sizes.nrows(), sizes.ncols(), |row, target| size(row, target).ln());
    let mut rows = Part { inputs: terms, targets: logs, ..like.clone() };
    let fit = |rows: &Part| fit_linear(rows, data).expect("the terms and the targets are few");
    let fitted = fit(&rows).predict(rows.inputs.as_ref());
    rows.targets = Mat::from_fn(sizes.nrows(), sizes.ncols(), |row, target| {
        let log = fitted[(row, target)];
        log + (size(row, target) / log.exp() - 1.0).min(FURTHEST_STEP)
    });
    fit(&rows)
}

impl TargetCalibration {
    pub fn overshoot_spread<T: Real>(&self, centre: T) -> T {
        let overshoot = centre.clone() - centre.at_least(self.range.0).at_most(self.range.1);
        let overshoot = overshoot.at_least(-FURTHEST).at_most(FURTHEST);
        overshoot.clone() * overshoot * self.steepness.into()
    }
}

impl Calibration {
    pub(super) fn fit(
        model: &Model,
        data: &Dataset,
        unmet: &Unmet,
        novelty: &[f64],
        radius: f64,
    ) -> Self {
        let codec = &model.columns;
        // Validation rows give the quantile, and so must have no say in the shape.
        let training = (!unmet.are_out_of_fold).then(|| {
            let part = sample(&data.train);
            (model.predict(part.inputs.as_ref()), part)
        });
        let (predicted, part) =
            training.as_ref().map_or((&unmet.predicted, &unmet.part), |(a, b)| (a, b));
        let uses_features = codec.feature_count() <= MOST_FEATURES;
        let own_centres = centres(codec, predicted);
        let terms = noise_terms(part.inputs.as_ref(), &own_centres, uses_features);
        let sizes = Mat::from_fn(part.rows(), own_centres.ncols(), |row, at| {
            (part.targets[(row, at)] - own_centres[(row, at)]).abs()
        });
        let noise = fit_noise(terms.clone(), &sizes, part, data);

        let logs = noise.predict(terms.as_ref());
        let target = |at: usize| {
            let logs = sorted(logs.col(at).iter().copied());
            let deviation = standard_deviation(part.targets.col_as_slice(at)).max(0.0);
            let targets = data.train.targets.col(at);
            let steepness = OVERSHOOT * quantile(&logs, 0.5).exp() / deviation.powi(2);
            TargetCalibration {
                noise_range: (quantile(&logs, 0.02), quantile(&logs, 0.995)),
                reach: REACH * deviation,
                range: (targets.min().unwrap_or(0.0), targets.max().unwrap_or(0.0)),
                steepness: if steepness.is_finite() { steepness } else { 0.0 },
                scores: Vec::new(),
            }
        };
        let mut unit_sizes = HashMap::<u32, f64>::new();
        unmet.part.units.iter().for_each(|&unit| *unit_sizes.entry(unit).or_default() += 1.0);

        let mut calibration = Self {
            noise,
            uses_features,
            targets: (0..own_centres.ncols()).map(target).collect(),
            radius,
            has_groups: unit_sizes.len() < unmet.rows(),
            units: unit_sizes.len(),
        };

        let held_centres = centres(codec, &unmet.predicted);
        let spreads = calibration.spreads(unmet.part.inputs.as_ref(), &held_centres, novelty);
        for (at, target) in calibration.targets.iter_mut().enumerate() {
            let weighted = |(row, unit): (usize, &u32)| {
                let error = unmet.part.targets[(row, at)] - held_centres[(row, at)];
                ((error.abs() / spreads[(row, at)]).min(f64::MAX), unit_sizes[unit].recip())
            };
            target.scores =
                at_even_shares(unmet.part.units.iter().enumerate().map(weighted).collect());
        }
        calibration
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

    /// Undoing a log must not overflow.
    pub fn decode_end<T: Real>(target: &Quantity, end: T) -> T {
        target.decode(if target.is_logged() { end.at_most(target.encode(1e100)) } else { end })
    }

    pub(super) fn check(&self, level: Level) -> Result<(), IntervalError> {
        let needs = (level.0 / (1.0 - level.0) - 1e-9).ceil() as usize;
        if self.units >= needs {
            return Ok(());
        }
        let highest = (1000 * self.units / (self.units + 1)) as f64 / 1000.0;
        let unit = if self.has_groups { "group" } else { "row" };
        Err(IntervalError::TooFewRows {
            level,
            needs,
            has: self.units,
            unit,
            highest: highest.to_string(),
        })
    }

    /// How many spreads an interval reaches to either side.
    pub fn multiplier(&self, target: usize, level: Level) -> f64 {
        let scores = &self.targets[target].scores;
        let share = level.0 * (self.units + 1) as f64 / self.units as f64;
        let rank = (share * scores.len() as f64 - 1e-9).ceil() as usize;
        scores[rank.clamp(1, scores.len()) - 1]
    }

    /// The low and the high ends, in the targets' own units.
    pub(super) fn ends(
        &self,
        codec: &Codec,
        inputs: MatRef<f64>,
        predicted: &Prediction,
        novelty: &[f64],
        level: Level,
    ) -> [Mat<f64>; 2] {
        let centres = centres(codec, predicted);
        let spreads = self.spreads(inputs, &centres, novelty);
        [-1.0, 1.0].map(|side| {
            Mat::from_fn(centres.nrows(), centres.ncols(), |row, at| {
                let end =
                    centres[(row, at)] + side * self.multiplier(at, level) * spreads[(row, at)];
                Self::decode_end(&codec.quantities()[at], end)
            })
        })
    }

    pub(super) fn is_sound(&self, codec: &Codec) -> bool {
        let targets = codec.quantities().len();
        let features = if self.uses_features { codec.feature_count() } else { 0 };
        let is_sound = |target: &TargetCalibration| {
            let (low, high) = target.noise_range;
            let numbers = [
                low,
                high,
                target.reach,
                target.range.0,
                target.range.1,
                target.steepness,
                self.radius,
            ];
            low <= high
                && !target.scores.is_empty()
                && numbers.iter().chain(&target.scores).all(|x| x.is_finite())
        };
        self.noise.shape.sizes() == [2 * (features + targets), targets]
            && self.noise.is_finite()
            && (1..u32::MAX as usize).contains(&self.units)
            && self.targets.len() == targets
            && self.targets.iter().all(is_sound)
    }
}

/// Of (score, weight) pairs, the least scores that hold 1/n, 2/n and so on of all the weight.
fn at_even_shares(mut weighted: Vec<(f64, f64)>) -> Vec<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
    let count = weighted.len().min(MOST_SCORES);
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
        let scores = at_even_shares(vec![(2.0, third), (9.0, 1.0), (1.0, third), (3.0, third)]);
        assert_eq!(scores, [2.0, 3.0, 9.0, 9.0]);
    }
}
