//! What to train.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::Error;
use super::fit::Fit;
use super::monitor::Monitor;
use super::options::{Draft, FOR_AUTO, FOR_INSPECT, FOR_TRAIN, OptionGroup, Options};
use super::origin::{self, Origin};
use super::search::NewSearch;
use super::table::Table;
use super::training::{self, Epoch};
use crate::cancel::CancelToken;
use crate::data::Dataset;
use crate::run::scenario::{self, Plan};
use crate::run::store::{self, Run};
use crate::run::study::Study;
use crate::run::train::Session;

/// Data and options. Whatever is not set is chosen from the data, and mistakes are reported when
/// it is trained.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scenario {
    source: Source,
    options: Options,
    out: Option<PathBuf>,
    monitor: Monitor,
}

#[derive(Clone, Debug)]
enum Source {
    Table(Table),
    Named(PathBuf),
    Parsed(Box<scenario::Scenario>),
}

impl Scenario {
    /// Predicts the table's last column from the others, until told otherwise.
    pub fn new(table: Table) -> Self {
        Self { options: table.options.clone(), ..Self::of(Source::Table(table)) }
    }

    /// Whatever `nntop train` takes: a data file, a preset's name, a `.ron` scenario, or the folder
    /// of a run to train again.
    pub fn named(source: impl Into<PathBuf>) -> Self {
        Self::of(Source::Named(source.into()))
    }

    /// Reads a `.ron` scenario, which can say all that the command line can.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::of(Source::Parsed(Box::new(scenario::Scenario::load(path.as_ref())?))))
    }

    /// The same from text, whose paths are relative to the working directory.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        Ok(Self::of(Source::Parsed(Box::new(scenario::Scenario::parse(text, "the scenario")?))))
    }

    fn of(source: Source) -> Self {
        Self { source, options: Options::default(), out: None, monitor: Monitor::default() }
    }

    /// Any flag of `nntop train` or `nntop auto` about the data, the network or the training, such
    /// as `("group", "patient")`, `("folds", 5)` or `("simulate", true)`. For a list, give each
    /// value in a call of its own.
    pub fn option(mut self, name: &str, value: impl ToString) -> Self {
        self.options.push(name, value);
        self
    }

    /// The columns to predict.
    pub fn targets(mut self, names: &[&str]) -> Self {
        self.options.remove("target");
        names.iter().fold(self, |scenario, name| scenario.option("target", name))
    }

    /// The units in each hidden layer; none gives a linear model.
    pub fn hidden(self, sizes: &[usize]) -> Self {
        let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
        self.option("hidden", if sizes.is_empty() { "0".into() } else { sizes.join("x") })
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
    /// it, and it has a [`Report`](crate::Report). If the same training was cut short there, it
    /// goes on.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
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
        observe: impl FnMut(Epoch) -> ControlFlow<()>,
    ) -> Result<Fit, Error> {
        if let Some(search) = self.continued_search() {
            return search.auto();
        }
        self.monitor.unless_interrupted(|token| match self.out {
            Some(_) => training::in_folder(self.create_run(token)?, &self.monitor, observe),
            None => training::in_memory(self.session(token)?.1, &self.monitor, observe),
        })
    }

    /// Searches for the best model unaided, as `nntop auto` does.
    pub fn auto(&self) -> Result<Fit, Error> {
        if self.out.is_some() {
            return self.monitor.unless_interrupted(|token| {
                self.create_search(false, token)?.finish(&self.monitor)
            });
        }
        // A search keeps its members in files.
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path().canonicalize()?.join("auto");
        let fit = self.clone().out(&folder).auto();
        store::unregister(&folder);
        fit.map(Fit::without_folder)
    }

    pub(crate) fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    pub(crate) fn with_out(self, out: Option<PathBuf>) -> Self {
        Self { out, ..self }
    }

    /// If `init` names a blend, the search that continues it. A blend has no weights to start from.
    pub(crate) fn continued_search(&self) -> Option<Self> {
        let init = store::locate(Path::new(self.options.values("init").last()?));
        Study::open(&init).ok()?.filter(Study::has_blend)?;
        let mut search = self.clone();
        search.options.retain(FOR_AUTO);
        Some(search)
    }

    /// Checks all the input, and only then makes a folder: by default the next `runs/NAME-N`.
    pub(crate) fn create_run(&self, token: &CancelToken) -> Result<Run, Error> {
        let (origin, session) = self.session(token)?;
        let out = self.out.as_deref();
        Ok(Run::create_or_take_up(session, &origin.name, out, origin.held_bytes(), token)?)
    }

    /// The same for a search. One that `is_shared` is to be done in shards, or only shown.
    pub(crate) fn create_search(
        &self,
        is_shared: bool,
        token: &CancelToken,
    ) -> Result<NewSearch, Error> {
        let origin = self.origin()?;
        let draft = self.draft(&origin, FOR_AUTO)?;
        NewSearch::create(&origin, draft, self.out.as_deref(), is_shared, token)
    }

    /// The data, as training would prepare it.
    pub(crate) fn dataset(&self, token: &CancelToken) -> Result<Dataset, Error> {
        let origin = self.origin_of_one_run()?;
        origin.dataset(&self.draft(&origin, FOR_INSPECT)?.scenario, token)
    }

    fn session(&self, token: &CancelToken) -> Result<(Origin, Session), Error> {
        let origin = self.origin_of_one_run()?;
        let Draft { scenario, overrides, .. } = self.draft(&origin, FOR_TRAIN)?;
        let data = origin.dataset(&scenario, token)?;
        let plan = Plan::new(&scenario, Arc::new(data), &overrides)?;
        Ok((origin, Session::new(Arc::new(plan), token)?))
    }

    fn origin(&self) -> Result<Origin, Error> {
        match &self.source {
            Source::Table(table) => table.origin(),
            Source::Named(name) => Origin::of(name),
            Source::Parsed(scenario) => Ok(Origin::new("scenario", (**scenario).clone())),
        }
    }

    fn origin_of_one_run(&self) -> Result<Origin, Error> {
        let origin = self.origin()?;
        match &self.source {
            Source::Named(name) if origin.method.is_some() => Err(origin::is_a_study(name)),
            _ => Ok(origin),
        }
    }

    fn draft(&self, origin: &Origin, sections: &[&'static OptionGroup]) -> Result<Draft, Error> {
        let mut draft = origin.draft();
        self.options.apply(sections, &mut draft)?;
        Ok(draft)
    }
}
