//! What to train.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::fit::{Epoch, Fit, Standings};
use super::monitor::Monitor;
use super::order::{Order, Subject};
use super::table::Table;
use super::{compare, search, training};
use crate::run::scenario;
use crate::run::store;
use crate::text::layers;

/// Data and options. Whatever is not set is chosen from the data, and mistakes are reported when
/// it is trained.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scenario {
    order: Order,
    monitor: Monitor,
}

impl Scenario {
    /// Predicts the table's last column from the others, until told otherwise.
    pub fn new(table: Table) -> Self {
        let options = table.options.clone();
        Self { order: Order::new(Subject::Table(table), options), monitor: Monitor::default() }
    }

    /// Whatever `nntop train` takes: a data file, a preset's name, a `.ron` scenario, or the folder
    /// of a run to train again.
    pub fn named(source: impl Into<PathBuf>) -> Self {
        Self::of(Subject::Named(source.into().into()))
    }

    /// Reads a `.ron` scenario, which can say all that the command line can.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::of(Subject::Parsed(Box::new(scenario::Scenario::load(path.as_ref())?))))
    }

    /// The same from text, whose paths are relative to the working directory.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        Ok(Self::of(Subject::Parsed(Box::new(scenario::Scenario::parse(text, "the scenario")?))))
    }

    fn of(subject: Subject) -> Self {
        Self { order: Order::new(subject, Default::default()), monitor: Monitor::default() }
    }

    /// Any flag of `nntop train`, `auto` or `compare` about the data, the network or the training,
    /// such as `("group", "patient")`, `("folds", 5)` or `("simulate", true)`. For a list, give
    /// each value in a call of its own.
    pub fn option(mut self, name: &str, value: impl ToString) -> Self {
        self.order.options.push(name, value);
        self
    }

    /// The columns to predict.
    pub fn targets(mut self, names: &[&str]) -> Self {
        self.order.options.remove("target");
        names.iter().fold(self, |scenario, name| scenario.option("target", name))
    }

    /// The units in each hidden layer; none gives a linear model.
    pub fn hidden(self, sizes: &[usize]) -> Self {
        self.option("hidden", layers(sizes))
    }

    /// An algorithm by its name, such as `lm`, `br` or `adam`.
    pub fn algorithm(self, name: &str) -> Self {
        self.option("algorithm", name)
    }

    /// A setting of the algorithm, such as `lr`, or a stop rule, such as `epochs` or `goal`.
    pub fn set(self, name: &str, value: f64) -> Self {
        self.option("set", format!("{name}={value}"))
    }

    /// Decides the split and the starting weights.
    pub fn seed(self, seed: u64) -> Self {
        self.option("seed", seed)
    }

    /// Keeps the training in a new folder, as an ordinary run: `nntop attach` watches and steers
    /// it. If the same training was cut short there, it goes on.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { order: self.order.with_out(Some(folder.into())), ..self }
    }

    /// Lets another thread follow the training, and interrupt it.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }

    /// Trains until a stop rule holds, on the threads of the present rayon pool.
    pub fn train(&self) -> Result<Fit, Error> {
        self.train_watched(|_| ControlFlow::Continue(()))
    }

    /// The same, showing `observe` each epoch. If it breaks, the best model so far is the result.
    pub fn train_watched(
        &self,
        mut observe: impl FnMut(Epoch) -> ControlFlow<()>,
    ) -> Result<Fit, Error> {
        let Self { order, monitor } = self;
        if let Some(order) = order.continued_search() {
            return Self { order, monitor: monitor.clone() }.auto();
        }
        let mut history: Vec<Epoch> = Vec::new();
        let observe = |epoch: Epoch| {
            // A rewind, or the next fold, leaves the later epochs behind.
            history.truncate(history.partition_point(|earlier| earlier.number < epoch.number));
            history.push(epoch);
            observe(epoch)
        };
        let mut fit = monitor.unless_interrupted(|token| match order.out() {
            Some(_) => training::in_folder(order.create_run(token)?, monitor, observe),
            None => training::in_memory(order.session(token)?.1, monitor, observe),
        })?;
        fit.history = history;
        Ok(fit)
    }

    /// Searches for the best model unaided, as `nntop auto` does.
    pub fn auto(&self) -> Result<Fit, Error> {
        self.in_folder(search::perform, Fit::without_folder)
    }

    /// Races settings against each other, as `nntop compare` does. They are given as options, such
    /// as `("vary", "hidden=2..8")`, `("restarts", 10)` and `("grow", true)`.
    pub fn compare(&self) -> Result<Standings, Error> {
        self.in_folder(compare::perform, |standings| Ok(standings.without_folder()))
    }

    /// A study keeps its trials in files, so one that is not to be kept gets a folder for a while.
    fn in_folder<T>(
        &self,
        perform: fn(&Order, &Monitor) -> Result<T, Error>,
        forget_folder: fn(T) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let perform = |order| self.monitor.unless_interrupted(|_| perform(order, &self.monitor));
        if self.order.out().is_some() {
            return perform(&self.order);
        }
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path().canonicalize()?.join("auto");
        let order = self.order.clone().with_out(Some(folder.clone()));
        let outcome = perform(&order).and_then(forget_folder);
        store::unregister(&folder);
        outcome
    }
}
