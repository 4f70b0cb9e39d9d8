//! What to train: the RON types, their defaults and their checks.

mod limits;
mod notation;
mod plan;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use limits::{Limits, PACE, TIME};
pub use plan::Plan;

use crate::data::{DataError, DataSpec};
use crate::knob::{self, KnobError};
use crate::learn::{Algorithm, Kind, LearnError};
use crate::net::{Activation, Start};
use crate::stored::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Knob(#[from] KnobError),
}

/// A file lists only what it changes; the rest is chosen from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub about: String,
    pub data: DataSpec,
    #[serde(default)]
    pub network: NetworkSpec,
    #[serde(default)]
    pub training: Training,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSpec {
    pub kind: Kind,
    pub hidden: Option<Vec<usize>>,
    #[serde(with = "notation::one_or_many")]
    pub activation: Vec<Activation>,
    pub output_activation: Option<Activation>,
    pub linear: Option<bool>,
    pub start: Option<Start>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub init: Option<PathBuf>,
    #[serde(with = "notation::genetic", skip_serializing_if = "Option::is_none")]
    pub genetic: Option<BTreeMap<String, f64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    #[serde(with = "notation::algorithm")]
    pub algorithm: Option<Algorithm>,
    #[serde(deserialize_with = "notation::epochs")]
    pub epochs: Option<u64>,
    #[serde(deserialize_with = "notation::goal")]
    pub goal: Option<f64>,
    #[serde(deserialize_with = "notation::max_fail")]
    pub max_fail: Option<u64>,
    #[serde(deserialize_with = "notation::min_grad")]
    pub min_grad: Option<f64>,
    #[serde(deserialize_with = "notation::min_step")]
    pub min_step: Option<f64>,
    #[serde(deserialize_with = "notation::time")]
    pub time: Option<f64>,
    pub seed: Option<u64>,
    #[serde(deserialize_with = "notation::pace")]
    pub pace: Option<f64>,
}

impl Scenario {
    pub fn new(data: DataSpec) -> Self {
        let (network, training) = Default::default();
        Self { title: String::new(), about: String::new(), data, network, training }
    }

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

    /// Every file that the scenario names.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data.paths_mut().chain(&mut self.network.init)
    }
}

impl Training {
    /// Naming the algorithm that is there already keeps its settings.
    pub fn choose(&mut self, algorithm: Algorithm) {
        self.algorithm.take_if(|own| own.name() != algorithm.name());
        self.algorithm.get_or_insert(algorithm);
    }

    /// Sets the stop rules and the pace from typed text. The other settings are handed back: they
    /// are the algorithm's, and must wait until it is known.
    pub fn take_limits(
        &mut self,
        settings: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Vec<(String, String)>, KnobError> {
        let mut others = Vec::new();
        for (name, text) in settings {
            if !self.set_limit(&name, &text)? {
                others.push((name, text));
            }
        }
        Ok(others)
    }

    fn set_limit(&mut self, name: &str, text: &str) -> Result<bool, KnobError> {
        let Ok(knob) = knob::find(Limits::KNOBS.iter().chain([&PACE]), name, "") else {
            return Ok(false);
        };
        let value = knob.parse(text)?;
        match &*knob.name {
            "epochs" => self.epochs = Some(value as u64),
            "goal" => self.goal = Some(value),
            "max_fail" => self.max_fail = Some(value as u64),
            "min_grad" => self.min_grad = Some(value),
            "min_step" => self.min_step = Some(value),
            "time" => self.time = Some(value),
            _ => self.pace = Some(value),
        }
        Ok(true)
    }
}
