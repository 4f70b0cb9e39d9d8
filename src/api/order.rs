//! What is to be trained, with which options, and where it is to be kept.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::lookup::Lookup;
use super::options::{Draft, FOR_AUTO, FOR_INSPECT, FOR_TRAIN, OptionGroup, Options};
use super::origin::{self, Origin};
use super::presets;
use super::table::Table;
use crate::cancel::{Activity, CancelToken};
pub use crate::data::DataReport;
use crate::run::scenario::{Plan, Scenario};
use crate::run::store::{HeldData, Run};
use crate::run::study::Study;
use crate::run::train::Session;

/// A request for training, as the user gave it. No file has been read for it yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    subject: Subject,
    pub options: Options,
    out: Option<OsString>,
}

/// What an order is about. Those that the command can name can be handed to another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Subject {
    Named(OsString),
    /// Data files that make one table.
    Files(Vec<OsString>),
    Piped(Arc<HeldData>),
    #[serde(skip)]
    Table(Table),
    #[serde(skip)]
    Parsed(Box<Scenario>),
}

impl Order {
    pub(super) fn new(subject: Subject, options: Options) -> Self {
        Self { subject, options, out: None }
    }

    /// A pipe is drained at once, as only this process can read it, and only once.
    pub fn named(source: &Path, options: Options) -> Result<Self, Error> {
        Self::new(Subject::Named(source.into()), options).repeatable()
    }

    /// One path may name anything to train. Several are the files of one table.
    pub fn of_paths(paths: &[PathBuf], options: Options) -> Result<Self, Error> {
        match paths {
            [source] => Self::named(source, options),
            _ => Ok(Self::new(Subject::Files(paths.iter().map(Into::into).collect()), options)),
        }
    }

    /// The same order, which can be read twice even if its data comes from a pipe.
    pub(super) fn repeatable(&self) -> Result<Self, Error> {
        let subject = match &self.subject {
            Subject::Named(name) if let Some(held) = origin::read_pipe(name.as_ref())? => {
                Subject::Piped(Arc::new(held))
            }
            Subject::Table(table) => Subject::Table(table.repeatable()?),
            other => other.clone(),
        };
        Ok(Self { subject, ..self.clone() })
    }

    pub fn with_out(self, out: Option<PathBuf>) -> Self {
        Self { out: out.map(Into::into), ..self }
    }

    pub fn out(&self) -> Option<&Path> {
        self.out.as_deref().map(Path::new)
    }

    /// The same order for a new folder, if its source can be read anew.
    pub fn again(&self) -> Option<Self> {
        let is_there = match &self.subject {
            Subject::Named(name) => {
                Path::new(name).is_file() || presets::find(&name.to_string_lossy()).is_some()
            }
            other => matches!(other, Subject::Files(_)),
        };
        is_there.then(|| self.clone().with_out(None))
    }

    /// The study that it names. A preset's name means the preset.
    pub(super) fn named_study(&self, tell: fn(String)) -> Result<Option<Study>, Error> {
        match &self.subject {
            Subject::Named(name) if presets::all().all(|preset| name != preset.name) => {
                Lookup::aloud(Path::new(name), tell).study()
            }
            _ => Ok(None),
        }
    }

    /// If `init` names a blend, the search that continues it. A blend has no weights to start from.
    pub fn continued_search(&self) -> Option<Self> {
        let init = Lookup::of(Path::new(self.options.values("init").last()?));
        init.study().ok()?.filter(Study::has_blend)?;
        let mut search = self.clone();
        search.options.retain(FOR_AUTO);
        Some(search)
    }

    /// How training would read and prepare the data. A table that it would refuse is still
    /// described, beside the refusal.
    pub fn inspect(&self, token: &CancelToken) -> Result<(DataReport, Option<Error>), Error> {
        let origin = self.origin_of_one_run()?;
        let scenario = self.draft(&origin, FOR_INSPECT)?.scenario;
        let table = origin.table(&scenario, token)?;
        Ok(match scenario.dataset(Some(table.clone()), token) {
            Ok(data) => (data.report, None),
            Err(refusal) => (DataReport::of_table(&table, &scenario.data), Some(refusal.into())),
        })
    }

    /// Checks all the input, and only then makes a folder: by default the next `runs/NAME-N`.
    pub(super) fn create_run(&self, token: &CancelToken) -> Result<Run, Error> {
        let (origin, session) = self.session(token)?;
        token.check()?;
        Ok(Run::create_or_take_up(session, &origin.name, self.out(), origin.held_bytes(), token)?)
    }

    pub(super) fn session(&self, token: &CancelToken) -> Result<(Origin, Session), Error> {
        let origin = self.origin_of_one_run()?;
        let Draft { scenario, overrides, .. } = self.draft(&origin, FOR_TRAIN)?;
        let data = origin.dataset(&scenario, token)?;
        token.turn_to(Activity::Starting);
        let mut plan = Plan::new(&scenario, Arc::new(data), &overrides)?;
        plan.notes.extend(self.options.idle_for(FOR_TRAIN, &plan.data));
        plan.check_sensitivity()?;
        Ok((origin, Session::new(Arc::new(plan), token)?))
    }

    pub(super) fn origin(&self) -> Result<Origin, Error> {
        match &self.subject {
            Subject::Named(name) => Origin::of(Path::new(name)),
            Subject::Files(paths) => Origin::of_files(paths.iter().map(Into::into).collect()),
            Subject::Piped(held) => Ok(Origin::piped(held.clone())),
            Subject::Table(table) => table.origin(),
            Subject::Parsed(scenario) => Ok(Origin::new("scenario", (**scenario).clone())),
        }
    }

    fn origin_of_one_run(&self) -> Result<Origin, Error> {
        let origin = self.origin()?;
        match &self.subject {
            Subject::Named(name) if origin.method.is_some() => {
                Err(origin::is_a_study(name.as_ref()))
            }
            _ => Ok(origin),
        }
    }

    /// The origin's scenario with the options applied, all of which must be of these groups.
    pub(super) fn draft(
        &self,
        origin: &Origin,
        groups: &[&'static OptionGroup],
    ) -> Result<Draft, Error> {
        let mut draft =
            Draft::new(origin.scenario.clone(), origin.method.clone().unwrap_or_default());
        self.options.apply(groups, &mut draft)?;
        Ok(draft)
    }
}
