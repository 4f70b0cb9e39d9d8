//! A study as its author writes it: a scenario with one more field, `study`.

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::vary::{self, Combination, Vary};
use super::{MOST_ENTRIES, StudyError};
use crate::data::{DataSpec, Source};
use crate::learn::Design;
use crate::learn::auto::Recipe;
use crate::run::scenario::{Scenario, Training};
use crate::stored::{self, FileError};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    #[serde(default)]
    title: String,
    #[serde(default)]
    about: String,
    data: DataSpec,
    #[serde(default)]
    network: Design,
    #[serde(default)]
    training: Training,
    #[serde(default)]
    study: Method,
}

/// What to vary, and how often to try each entry.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Method {
    pub vary: Vec<Vary>,
    pub restarts: Option<usize>,
    pub folds: Option<usize>,
    pub strategy: Strategy,
    pub cases: Vec<Case>,
    /// These three are for `auto`.
    pub effort: Option<f64>,
    pub time: Option<f64>,
    pub recipes: Vec<Recipe>,
}

/// A problem of its own within a study, whose entries are ranked among themselves.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub source: Option<Source>,
    pub vary: Vec<Vary>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strategy {
    /// Every entry starts from random weights.
    #[default]
    Grid,
    /// Each size starts from the trained net of the size below, until the error stops falling.
    Grow,
    /// Each size starts from the trained net of the size above, less its least useful units.
    Prune,
}

impl Outline {
    /// Whether a file is meant as a study, and not as one scenario.
    pub fn is_at(path: &Path) -> bool {
        #[derive(Deserialize)]
        struct Head {
            #[serde(rename = "study")]
            _study: IgnoredAny,
        }
        stored::read_ron::<Head>(path).is_ok()
    }

    pub fn parse(text: &str, origin: &str) -> Result<(Scenario, Method), FileError> {
        let Self { title, about, data, network, training, study } = stored::from_ron(text, origin)?;
        Ok((Scenario { title, about, data, network, training }, study))
    }

    /// Reads a file, whose paths are relative to itself.
    pub fn load(path: &Path) -> Result<(Scenario, Method), FileError> {
        let (mut scenario, mut method) =
            Self::parse(&stored::read_text(path)?, &path.display().to_string())?;
        let of_cases = method.cases.iter_mut().filter_map(|case| match &mut case.source {
            Some(Source::File(path)) => Some(path),
            _ => None,
        });
        let folder = path.parent().unwrap_or(Path::new(""));
        scenario.paths_mut().chain(of_cases).for_each(|path| *path = folder.join(&path));
        Ok((scenario, method))
    }
}

impl Method {
    /// Each case with each combination of its settings. `overrides` have the last word.
    pub fn combinations(&self, overrides: &[Vary]) -> Result<Vec<(Case, Combination)>, StudyError> {
        let only = [Case::default()];
        let mut all = Vec::new();
        for case in if self.cases.is_empty() { &only[..] } else { &self.cases } {
            let own = vary::combinations(self.vary.iter().chain(&case.vary).chain(overrides))?;
            all.extend(own.into_iter().map(|combination| (case.clone(), combination)));
            if all.len() > MOST_ENTRIES {
                return Err(StudyError::TooManyEntries { most: MOST_ENTRIES });
            }
        }
        Ok(all)
    }
}
