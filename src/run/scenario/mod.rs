//! What to train: the RON types, their defaults and their checks.
//!
//! A [`Scenario`] is what the user wrote, and leaves much open. With its data it becomes a
//! [`Plan`], which leaves nothing open. Start with `plan.rs`. `dataset.rs` prepares the data,
//! `settings.rs` has the stop rules and the overrides, and `folds.rs` the cross-validation. The
//! options of the network are those of [`Design`].

mod dataset;
mod folds;

mod plan;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::folds::Folds;
pub use self::settings::{Limits, PACE, TIME};

pub use self::plan::Plan;
pub use self::settings::{Assignment, Override};

use crate::data::{DataError, DataSpec};
use crate::learn::{AlgorithmChoice, Design, LearnError, notation};
use crate::math::optim::Schedule;
use crate::model::TooFewCases;
use crate::run::protocol::LessonStep;
use crate::setting::SettingError;

use crate::stored::{self, FileError};

const DEFAULT_SEED: u64 = 1;

/// Why a scenario cannot be read, or cannot be made a plan.
#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Sensitivity(#[from] TooFewCases),
    /// The override at this place names no setting of the algorithm in use.
    #[error("{error}")]
    NoSuchSetting { place: usize, error: SettingError },
    #[error("{problem}; {way_out}")]
    Folds { problem: &'static str, way_out: &'static str },
}

/// A file lists only what it changes; the rest is chosen from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub about: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lesson: Vec<LessonStep>,
    pub data: DataSpec,
    #[serde(default)]
    pub network: Design,
    #[serde(default)]
    pub training: Training,
}

/// The `training` part of a scenario: the algorithm and the stop rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    #[serde(with = "notation::algorithm")]
    pub algorithm: Option<AlgorithmChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
    #[serde(deserialize_with = "settings::epochs")]
    pub epochs: Option<u64>,
    #[serde(deserialize_with = "settings::goal")]
    pub goal: Option<f64>,
    #[serde(deserialize_with = "settings::patience", alias = "max_fail")]
    pub patience: Option<u64>,
    #[serde(deserialize_with = "settings::min_grad")]
    pub min_grad: Option<f64>,
    #[serde(deserialize_with = "settings::min_step")]
    pub min_step: Option<f64>,
    #[serde(deserialize_with = "settings::time")]
    pub time: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<Folds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    pub seed: Option<u64>,
    #[serde(deserialize_with = "settings::pace")]
    pub pace: Option<f64>,
}

impl Scenario {
    /// One that leaves all but its data to the defaults.
    pub fn new(data: DataSpec) -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            lesson: Vec::new(),
            data,
            network: Design::default(),
            training: Training::default(),
        }
    }

    /// Reads RON. Errors name `origin` as the place.
    pub fn parse(text: &str, origin: &str) -> Result<Self, FileError> {
        stored::from_ron(text, origin)
    }

    /// Reads a file, whose paths are relative to itself.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let mut scenario: Self = stored::read_ron(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        scenario.paths_mut().for_each(|path| *path = folder.join(&path));
        Ok(scenario)
    }

    pub fn to_ron(&self) -> String {
        stored::to_ron(self, 2)
    }

    pub fn seed(&self) -> u64 {
        self.training.seed.unwrap_or(DEFAULT_SEED)
    }

    /// For the scenario of a run or a study that was stored in format 1.
    pub fn migrate_from_format_1(&mut self) {
        self.data.migrate_from_format_1();
        self.training.algorithm.iter_mut().for_each(AlgorithmChoice::migrate_from_format_1);
    }

    /// For a scenario that is to be stored elsewhere than the working directory.
    pub fn make_paths_absolute(&mut self) -> Result<(), FileError> {
        for path in self.paths_mut() {
            *path = std::path::absolute(&path).map_err(FileError::reading(path))?;
        }
        Ok(())
    }

    /// Every file that the scenario names.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data.paths_mut().chain(&mut self.network.init).chain(&mut self.network.library)
    }
}

impl Training {
    /// Naming the algorithm that is there already keeps its settings.
    pub fn choose(&mut self, algorithm: AlgorithmChoice) {
        self.algorithm.take_if(|chosen| chosen.name() != algorithm.name());
        self.algorithm.get_or_insert(algorithm);
    }
}
