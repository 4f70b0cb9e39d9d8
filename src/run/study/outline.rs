//! A study as its author writes it: a scenario with one more field, `study`, whose settings such as
//! `hidden=2..8` multiply into entries.

use std::path::Path;
use std::str::FromStr;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::StudyError;
use crate::data::{DataSpec, Source};
use crate::learn::Design;
use crate::learn::auto::Recipe;
use crate::run::protocol::LessonStep;
use crate::run::scenario::{Scenario, Training};
use crate::stored::{self, FileError};
use crate::text::clip;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    #[serde(default)]
    title: String,
    #[serde(default)]
    about: String,
    /// A race shows none, but a scenario that has one can be raced.
    #[serde(default)]
    lesson: Vec<LessonStep>,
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
    /// These four are for `auto`.
    pub effort: Option<f64>,
    pub time: Option<f64>,
    pub recipes: Vec<Recipe>,
    pub distil: bool,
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
        let Self { title, about, lesson, data, network, training, study } =
            stored::from_ron(text, origin)?;
        Ok((Scenario { title, about, lesson, data, network, training }, study))
    }

    /// Reads a file, whose paths are relative to itself.
    pub fn load(path: &Path) -> Result<(Scenario, Method), FileError> {
        let (mut scenario, mut method) =
            Self::parse(&stored::read_text(path)?, &path.display().to_string())?;
        let of_cases =
            method.cases.iter_mut().flat_map(|case| &mut case.source).flat_map(Source::paths_mut);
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
            let of_case = combinations(self.vary.iter().chain(&case.vary).chain(overrides))?;
            all.extend(of_case.into_iter().map(|combination| (case.clone(), combination)));
            if all.len() > MOST_ENTRIES {
                return Err(StudyError::TooManyEntries { most: MOST_ENTRIES });
            }
        }
        Ok(all)
    }
}

pub const MOST_ENTRIES: usize = 1000;

/// A setting, and the values to try for it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Vary {
    /// In lower case, with hyphens as a flag has them.
    pub name: String,
    pub values: Vec<String>,
}

/// A value for each of some settings.
pub type Combination = Vec<(String, String)>;

impl FromStr for Vary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let usage = "write it as NAME=VALUES, such as hidden=2..8 or algorithm=lm,gdx";
        let (name, list) = text.split_once('=').ok_or(usage)?;
        let name = name.trim().trim_start_matches('-').to_lowercase().replace('_', "-");
        let separator = if list.contains(';') { ';' } else { ',' };
        let mut values = Vec::new();
        for item in list.split(separator).map(str::trim).filter(|item| !item.is_empty()) {
            // A scale is itself written as a range.
            let range = if name.ends_with("scale") { None } else { range(item)? };
            for value in range.unwrap_or(vec![item.into()]) {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            if values.len() > MOST_ENTRIES {
                return Err(too_many());
            }
        }
        if name.is_empty() || values.is_empty() {
            Err(usage.into())
        } else {
            Ok(Self { name, values })
        }
    }
}

impl TryFrom<String> for Vary {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The values of `FIRST..LAST` or `FIRST..LAST:STEP`, both ends included; none for other text.
fn range(text: &str) -> Result<Option<Vec<String>>, String> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(None) };
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let [Ok(first), Ok(last), Ok(step)] =
        [first, last, step].map(|part| part.trim().parse::<f64>())
    else {
        return Ok(None);
    };
    let whole = first.fract() == 0.0 && last.fract() == 0.0;
    if !(first <= last && step > 0.0 && step.is_finite() && (whole || rest.contains(':'))) {
        let text = clip(text, 40);
        return Err(format!("`{text}` is no range: write 2..8, or with a step 0.1..0.9:0.2"));
    }
    let steps = ((last - first) / step + 1e-9).floor();
    if !(0.0..MOST_ENTRIES as f64).contains(&steps) {
        return Err(too_many());
    }
    // Going through text gives 0.3 itself, where arithmetic gives a neighbour of it.
    let round = |value: f64| format!("{value:.12e}").parse().unwrap_or(value).to_string();
    Ok(Some((0..=steps as usize).map(|at| round(first + at as f64 * step)).collect()))
}

fn too_many() -> String {
    StudyError::TooManyEntries { most: MOST_ENTRIES }.to_string()
}

/// Every combination, the last setting changing fastest. Of two with one name, the later holds.
fn combinations<'a>(
    varies: impl IntoIterator<Item = &'a Vary>,
) -> Result<Vec<Combination>, StudyError> {
    let mut distinct: Vec<&Vary> = Vec::new();
    for vary in varies {
        distinct.retain(|earlier| earlier.name != vary.name);
        distinct.push(vary);
    }
    distinct.into_iter().try_fold(vec![Vec::new()], |all: Vec<Combination>, vary| {
        if all.len() * vary.values.len() > MOST_ENTRIES {
            return Err(StudyError::TooManyEntries { most: MOST_ENTRIES });
        }
        let extended = all.iter().flat_map(|known| {
            let pairs = vary.values.iter().map(|value| (vary.name.clone(), value.clone()));
            pairs.map(|pair| [&known[..], &[pair]].concat())
        });
        Ok(extended.collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_become_values() {
        for (text, values) in [
            ("hidden=2..4,8,4x4,3", "2 3 4 8 4x4"),
            ("hidden=10..35:10", "10 20 30"),
            ("momentum=0.1..0.7:0.2", "0.1 0.3 0.5 0.7"),
            ("scale=std,0..1", "std 0..1"),
            ("inputs=a,b;a,c", "a,b a,c"),
            ("init=../a.json", "../a.json"),
        ] {
            assert_eq!(text.parse::<Vary>().unwrap().values.join(" "), values);
        }
    }

    #[test]
    fn nonsense_and_excess_are_refused() {
        for text in ["hidden", "=3", "lr=", "lr=0.1..0.5", "x=8..2", "x=1..9:0", "x=1..inf:1"] {
            assert!(text.parse::<Vary>().is_err(), "{text}");
        }
        let many = ["a=1..100", "b=1..100"].map(|text| text.parse::<Vary>().unwrap());
        assert!(combinations(&many).is_err());
    }
}
