//! Finding a run's data again: where it was, where its project has moved to, or in the run's copy.

use std::path::{Path, PathBuf};

use super::checkpoint::column_names;
use super::results::predicted_lines;
use super::{Folder, RunError, copies};
use crate::cancel::CancelToken;
use crate::data::{Dataset, Traces};
use crate::model::Model;
use crate::run::scenario::Scenario;

/// What the data must be for a run to go on with it.
pub struct Expected {
    pub fingerprint: u64,
    /// The inputs and then the targets. The fingerprint is of the values alone.
    pub columns: Vec<String>,
}

/// Whether the run's own copy may stand in for data that has changed or gone.
#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    Allowed,
    Refused,
}

impl Expected {
    /// A column may have been renamed, but its name must not have gone to another.
    fn is_met_by(&self, data: &Dataset) -> bool {
        let names = column_names(&data.codec);
        let has_moved = |(then, now): (&String, &String)| then != now && self.columns.contains(now);
        data.has_fingerprint(self.fingerprint) && !self.columns.iter().zip(&names).any(has_moved)
    }

    /// The scenario's data. Without a schema, what the run has stored says how it was read.
    fn read(
        &self,
        scenario: &Scenario,
        folder: &Folder,
        token: &CancelToken,
    ) -> Result<Dataset, RunError> {
        let changed = || RunError::DataChanged { run: folder.to_string() };
        let as_read_today = match scenario.dataset(None, token) {
            Ok(data) if !data.has_fingerprint(self.fingerprint) => Err(changed()),
            Ok(data) if !self.is_met_by(&data) => return Err(changed()),
            Ok(data) if column_names(&data.codec) == self.columns => return Ok(data),
            // The file's names have changed, or the rules that find them.
            other => other.map_err(RunError::from),
        };
        let traces = || Traces {
            codec: Model::load(folder.path()).ok().map(|model| model.codec),
            lines: predicted_lines(folder, scenario.data.test.is_some()),
        };
        scenario
            .recover_dataset(traces, |data| self.is_met_by(data), token)
            .map_or(as_read_today, Ok)
    }
}

/// The data that the run began with. The `scenario` is given the paths at which it now lies.
pub fn find(
    scenario: &mut Scenario,
    expected: &Expected,
    folder: &Folder,
    copies: Copies,
    token: &CancelToken,
) -> Result<Dataset, RunError> {
    let read = |scenario: &Scenario| expected.read(scenario, folder, token);
    let redirected = |to: &dyn Fn(usize, &Path) -> Option<PathBuf>| {
        let mut other = scenario.clone();
        for (index, path) in other.data.paths_mut().enumerate() {
            *path = to(index, path).unwrap_or(path.clone());
        }
        let data = (other != *scenario).then(|| read(&other).ok())??;
        Some((other, data))
    };
    let error = match read(scenario) {
        Ok(data) => return Ok(data),
        Err(error) => error,
    };
    if let Some((moved, data)) = redirected(&|_, path| folder.moved_along(path)) {
        *scenario = moved;
        return Ok(data);
    }
    if copies == Copies::Refused {
        return Err(error);
    }
    let copy = |index, _: &Path| Some(copies::path_of(index, folder)).filter(|copy| copy.exists());
    let (_, mut data) = redirected(&copy).ok_or(error)?;
    // What is written of the run names its files, and not their copies.
    for (path, own) in data.spec.paths_mut().zip(scenario.data.paths_mut()) {
        path.clone_from(own);
    }
    Ok(data)
}
