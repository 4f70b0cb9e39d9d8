//! What to train, and what came of it.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::{Error, Model, Table};
use crate::cancel::CancelToken;
use crate::data::DataSpec;
use crate::learn::Algorithm;
use crate::protocol::{Row, Stop};
use crate::scenario::{self, Override, Plan};
use crate::train::{Conclusion, Session};

/// Data and settings. Whatever is not set is chosen from the data, and mistakes are reported by
/// [`Scenario::train`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Scenario {
    base: scenario::Scenario,
    table: Option<Table>,
    algorithm: Option<String>,
    settings: Vec<(String, f64)>,
}

/// How training stands after an epoch. Losses are in the targets' own units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Counts from 1.
    pub number: u64,
    /// The loss on the training rows.
    pub train: f64,
    /// The loss on the validation rows, if there are any.
    pub validation: Option<f64>,
}

/// The result of training: the best model, and how good it is.
#[derive(Clone, Debug)]
pub struct Fit {
    model: Model,
    verdict: String,
    summary: serde_json::Value,
}

impl Scenario {
    /// Predicts the table's last column from the others, until told otherwise.
    pub fn new(table: Table) -> Self {
        let base = scenario::Scenario::new(DataSpec::new(table.source()));
        Self { table: Some(table), ..Self::of(base) }
    }

    /// Reads a `.ron` scenario, which can say all that the command line can.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        scenario::Scenario::load(path.as_ref()).map(Self::of).map_err(Error::new)
    }

    /// The same from text, whose paths are relative to the working directory.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        scenario::Scenario::parse(text, "the scenario").map(Self::of).map_err(Error::new)
    }

    fn of(base: scenario::Scenario) -> Self {
        Self { base, table: None, algorithm: None, settings: Vec::new() }
    }

    /// The columns to predict.
    pub fn targets(mut self, names: &[&str]) -> Self {
        self.base.data.target = names.iter().map(|&name| name.into()).collect();
        self
    }

    /// The units in each hidden layer; none gives a linear model.
    pub fn hidden(mut self, sizes: &[usize]) -> Self {
        self.base.network.hidden = Some(sizes.into());
        self
    }

    /// An algorithm by its name, such as `lm`, `br` or `adam`.
    pub fn algorithm(mut self, name: &str) -> Self {
        self.algorithm = Some(name.into());
        self
    }

    /// A setting of the algorithm, such as `lr`, or a stop rule, such as `epochs` or `goal`.
    pub fn set(mut self, name: &str, value: f64) -> Self {
        self.settings.push((name.into(), value));
        self
    }

    /// Decides the split and the starting weights.
    pub fn seed(mut self, seed: u64) -> Self {
        self.base.training.seed = Some(seed);
        self
    }

    /// Trains until a stop rule holds, on the threads of the present rayon pool.
    ///
    /// This turns off faer's global parallelism, which would let the thread count change results.
    pub fn train(&self) -> Result<Fit, Error> {
        self.train_watched(|_| ControlFlow::Continue(()))
    }

    /// The same, showing `observe` each epoch. If it breaks, the best model so far is the result.
    pub fn train_watched(
        &self,
        mut observe: impl FnMut(Epoch) -> ControlFlow<()>,
    ) -> Result<Fit, Error> {
        crate::net::keep_bits_repeatable();
        let token = CancelToken::default();
        let mut session = Session::new(Arc::new(self.plan(&token)?), &token).map_err(Error::new)?;
        let ended = session.run_to_end(&token, |&Row { epoch, losses, .. }| {
            let [train, validation, _] = losses;
            let epoch = Epoch { number: epoch, train: train.unwrap_or(f64::NAN), validation };
            if observe(epoch).is_break() {
                token.cancel();
            }
        });
        let stop = ended.or_else(|error| token.check().map_or(Ok(Stop::User), |()| Err(error)));
        let end = Conclusion::of(&session, stop.map_err(Error::new)?);
        let lines = [&end.reason].into_iter().chain(&end.verdict).map(|line| line.text.as_str());
        Ok(Fit {
            verdict: lines.collect::<Vec<_>>().join("\n"),
            summary: serde_json::json!(end.summary("", &session)),
            model: Model(end.saved_model(&session).clone()),
        })
    }

    fn plan(&self, token: &CancelToken) -> Result<Plan, Error> {
        let mut base = self.base.clone();
        if let Some(name) = &self.algorithm {
            base.training.choose(Algorithm::named(name).map_err(Error::new)?);
        }
        let overrides =
            self.settings.iter().map(|(name, value)| Override::set(name, value.to_string()));
        let table = self.table.as_ref().map(|table| table.read(&base.data.read)).transpose()?;
        let data = base.dataset(table.map(Arc::new), token).map_err(Error::new)?;
        Plan::new(&base, Arc::new(data), &overrides.collect::<Vec<_>>()).map_err(Error::new)
    }
}

impl Fit {
    /// The best weights of the run, even of one that diverged.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Why training stopped, and the error on unseen rows beside that of simpler models.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// What `nntop train --json` prints, such as `["metrics"]["test"]["rmse"]`, `["stop"]` and
    /// the `["notes"]` on the data.
    pub fn summary(&self) -> &serde_json::Value {
        &self.summary
    }
}
