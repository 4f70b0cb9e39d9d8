//! What `nntop train` was given, and the new run that it makes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::failure::Outcome;
use super::flags::{FoldFlags, ScenarioFlags};
use super::overriding::replace;
use super::presets;
use super::source::Origin;
use crate::cancel::CancelToken;
use crate::run::Run;
use crate::scenario::Plan;
use crate::train::Session;

#[derive(Clone)]
pub struct Request {
    pub source: PathBuf,
    pub flags: ScenarioFlags,
    pub folds: FoldFlags,
}

impl Request {
    pub fn plain(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), flags: ScenarioFlags::default(), folds: FoldFlags::default() }
    }

    /// A pipe cannot be read again.
    pub fn can_be_repeated(&self) -> bool {
        self.source.is_file() || presets::find(&self.source.to_string_lossy()).is_some()
    }

    /// Checks all the input, and only then makes a folder.
    pub fn create(&self, out: Option<&Path>, token: &CancelToken) -> Outcome<Run> {
        let mut origin = Origin::of(&self.source)?;
        let overrides = self.flags.apply(&mut origin.scenario);
        replace(&mut origin.scenario.training.folds, &self.folds.folds);
        replace(&mut origin.scenario.training.repeats, &self.folds.repeats);
        let plan = Plan::new(&origin.scenario, Arc::new(origin.dataset(token)?), &overrides)?;
        let session = Session::new(Arc::new(plan), token)?;
        Ok(Run::create_or_take_up(session, &origin.name, out, origin.piped.as_deref(), token)?)
    }
}
