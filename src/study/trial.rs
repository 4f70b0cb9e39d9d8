//! One run of one entry, and the figures that are kept of it.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, Part};
use crate::learn::{Network, PerSplit};
use crate::model::Prediction;
use crate::protocol::{Basis, LossCurve, Row, Stop};
use crate::scenario::Plan;
use crate::stats::{mean, standard_deviation};
use crate::train::{Session, TrainError};

/// How errors are scored. It depends on the data alone, so that entries with different losses or
/// scalings can be ranked together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Measure {
    Mse,
    /// Each target's MSE over its variance in training, averaged: 1 is no better than the mean.
    RelativeMse,
    ErrorRate,
    /// Without targets, the learner's own loss.
    Loss,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Trial {
    /// These three count from 0.
    pub entry: usize,
    pub restart: usize,
    pub fold: usize,
    /// Of the starting weights.
    pub seed: u64,
    pub stop: Stop,
    pub epochs: u64,
    pub seconds: f64,
    pub weights: usize,
    /// Of the best weights, on the training, validation and test rows.
    pub errors: PerSplit,
    /// The standard error of the validation error, which is a mean over rows.
    pub sampling_error: f64,
    /// The name of the loss that the curve follows.
    pub loss: String,
    pub curve: Arc<LossCurve>,
    /// Why it could not begin.
    pub failure: Option<String>,
}

/// Which trial of a study is meant.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub entry: usize,
    pub restart: usize,
    pub fold: usize,
}

impl Measure {
    pub fn of(data: &Dataset) -> Self {
        match data.train.actual.ncols() {
            _ if data.codec.labels().is_some() => Self::ErrorRate,
            0 => Self::Loss,
            1 => Self::Mse,
            _ => Self::RelativeMse,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mse => "MSE",
            Self::RelativeMse => "relative MSE",
            Self::ErrorRate => "error rate",
            Self::Loss => "loss",
        }
    }

    /// The error on some rows, and its standard error.
    fn score(self, predicted: &Prediction, part: &Part, train: &Part) -> (f64, f64) {
        let unit = |target: usize| {
            let values = train.actual.col_as_slice(target);
            let centre = mean(values.iter().copied());
            let variance = mean(values.iter().map(|value| (value - centre).powi(2)));
            if self == Self::RelativeMse && variance > 0.0 { variance } else { 1.0 }
        };
        let units: Vec<f64> = (0..train.actual.ncols()).map(unit).collect();
        let row_error = |row: usize| {
            let each = units.iter().enumerate().map(|(target, unit)| {
                predicted.row_error(part.actual.as_ref(), row, target) / unit
            });
            mean(each) * part.weights.as_ref().map_or(1.0, |weights| weights[row])
        };
        let errors: Vec<f64> = (0..part.rows()).map(row_error).collect();
        let standard_error = standard_deviation(&errors) / (errors.len() as f64).sqrt();
        (mean(errors), if standard_error.is_nan() { 0.0 } else { standard_error })
    }
}

impl Trial {
    /// Trains a plan to its end, and shows `observe` the curve as it grows. A plan that cannot be
    /// trained gives a failed trial and no network, and spoils nothing else.
    pub fn run(
        plan: Plan,
        slot: Slot,
        basis: Basis,
        token: &CancelToken,
        mut observe: impl FnMut(&LossCurve),
    ) -> Result<(Self, Option<Network>), Cancelled> {
        let mut trial = Self {
            entry: slot.entry,
            restart: slot.restart,
            fold: slot.fold,
            seed: plan.seed,
            stop: Stop::Diverged,
            epochs: 0,
            seconds: 0.0,
            weights: 0,
            errors: [None; 3],
            sampling_error: 0.0,
            loss: String::new(),
            curve: Arc::default(),
            failure: None,
        };
        let mut curve = LossCurve::default();
        let mut follow = |row: &Row| {
            curve.push(row.epoch, row.charted()[basis as usize].unwrap_or(f64::NAN));
            observe(&curve);
        };
        let train = || -> Result<_, TrainError> {
            let mut session = Session::new(Arc::new(plan), token)?;
            follow(&session.progress().row);
            Ok((session.run_to_end(token, follow)?, session))
        };
        let network = match train() {
            Ok((stop, session)) => {
                (trial.stop, trial.curve) = (stop, Arc::new(curve));
                Some(trial.score(&session))
            }
            Err(error) => {
                token.check()?;
                trial.failure = Some(error.to_string());
                None
            }
        };
        Ok((trial, network))
    }

    fn score(&mut self, session: &Session) -> Network {
        let (model, data, progress) = (session.model(), &session.plan().data, session.progress());
        (self.epochs, self.seconds) = (progress.row.epoch, progress.row.seconds);
        (self.weights, self.loss) = (weight_count(&model.network), progress.loss_title());
        let measure = Measure::of(data);
        if measure == Measure::Loss {
            self.errors = progress.milestone().losses;
            return model.network;
        }
        // Under folds, entries are ranked on rows that did not even stop their training.
        let parts = [&data.train, &data.validation, &data.fold, &data.test];
        let predicted = Prediction::of_parts(&model.network, &model.columns, parts);
        let ranked = if data.fold.is_empty() { 1 } else { 2 };
        let scores = [0, ranked, 3].map(|at| {
            let score = measure.score(&predicted[at], parts[at], &data.train);
            Some(score).filter(|(mean, _)| mean.is_finite())
        });
        self.errors = scores.map(|score| score.map(|(mean, _)| mean));
        self.sampling_error = scores[1].map_or(0.0, |(_, error)| error);
        model.network
    }

    /// The error that ranks it, which is infinite if it has none.
    pub fn error(&self, basis: Basis) -> f64 {
        self.errors[basis as usize].unwrap_or(f64::INFINITY)
    }
}

pub(super) fn weight_count(network: &Network) -> usize {
    let tables = network.tables(Mat::zeros(0, network.sizes()[0]).as_ref());
    tables.iter().flat_map(|table| table.weights.iter().chain([&table.biases])).map(Vec::len).sum()
}
