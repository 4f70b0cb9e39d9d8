//! One run of one entry, and the figures that are kept of it.

use std::ops::ControlFlow;
use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::manifest::{Job, Manifest};
use super::measure::Criterion;
use crate::cancel::{CancelToken, Cancelled};
use crate::data::PerSplit;
use crate::learn::Network;
use crate::model::Predictions;
use crate::run::protocol::{Basis, LossCurve, Row, Stop};
use crate::run::scenario::Plan;
use crate::run::train::{Session, TrainError};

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
    /// For classes, on the rows that rank it.
    #[serde(default)]
    pub error_rate: Option<f64>,
    /// The name of the loss that the curve follows.
    pub loss: String,
    pub curve: Arc<LossCurve>,
    /// Why it could not begin.
    pub failure: Option<String>,
}

impl Trial {
    /// One that has no figures yet.
    pub fn unbegun(entry: usize, job: &Job, seed: u64) -> Self {
        Self {
            entry,
            restart: job.restart,
            fold: job.fold,
            seed,
            stop: Stop::Diverged,
            epochs: 0,
            seconds: 0.0,
            weights: 0,
            errors: PerSplit::default(),
            sampling_error: 0.0,
            error_rate: None,
            loss: String::new(),
            curve: Arc::default(),
            failure: None,
        }
    }

    /// Trains a plan to its end, and shows `observe` the curve as it grows. A plan that cannot be
    /// trained makes it a failed trial, gives no network, and spoils nothing else.
    pub fn run(
        &mut self,
        plan: Plan,
        manifest: &Manifest,
        token: &CancelToken,
        mut observe: impl FnMut(&LossCurve),
    ) -> Result<Option<Network>, Cancelled> {
        let mut curve = LossCurve::default();
        let mut follow = |row: &Row| {
            curve.push(row.epoch, row.charted()[manifest.basis.split()].unwrap_or(f64::NAN));
            observe(&curve);
            ControlFlow::Continue(())
        };
        let train = || -> Result<_, TrainError> {
            let mut session = Session::new(Arc::new(plan), token)?;
            _ = follow(&session.progress().row);
            Ok((session.run_to_end(token, follow)?, session))
        };
        match train() {
            Ok((stop, session)) => {
                self.stop = stop;
                self.curve = Arc::new(curve);
                Ok(Some(self.score(&session, manifest.measure)))
            }
            Err(error) => {
                token.check()?;
                self.failure = Some(error.to_string());
                Ok(None)
            }
        }
    }

    fn score(&mut self, session: &Session, measure: Criterion) -> Network {
        let model = session.model();
        let data = &session.plan().data;
        let progress = session.progress();
        self.epochs = progress.row.epoch;
        self.seconds = progress.row.seconds;
        self.weights = weight_count(&model.network);
        self.loss = progress.loss_title();
        if measure == Criterion::Loss {
            self.errors = progress.best_epoch().losses;
            return model.network;
        }
        // Under folds, entries are ranked on rows that did not even stop their training.
        let parts = [&data.train, &data.validation, &data.fold, &data.test];
        let [train, validation, fold, test] =
            Predictions::of_parts(&model.network, &model.codec, parts);
        let ranked = if data.fold.is_empty() {
            (&data.validation, &validation)
        } else {
            (&data.fold, &fold)
        };
        let answers = PerSplit::new((&data.train, &train), ranked, (&data.test, &test));
        let scores = answers.map(|(part, predicted)| {
            Some(measure.score(predicted, part, data)).filter(|(mean, _)| mean.is_finite())
        });
        self.errors = scores.map(|score| score.map(|(mean, _)| mean));
        if data.codec.labels().is_some() {
            let (part, predicted) = if ranked.0.is_empty() { answers.train } else { ranked };
            self.error_rate = Some(Criterion::ErrorRate.score(predicted, part, data).0);
        }
        self.sampling_error = scores.validation.map_or(0.0, |(_, error)| error);
        model.network
    }

    /// The error that ranks it, which is infinite if it has none.
    pub fn error(&self, basis: Basis) -> f64 {
        self.errors[basis.split()].unwrap_or(f64::INFINITY)
    }
}

fn weight_count(network: &Network) -> usize {
    let tables = network.tables(Mat::zeros(0, network.sizes()[0]).as_ref());
    tables.iter().flat_map(|table| table.weights.iter().chain([&table.biases])).map(Vec::len).sum()
}
