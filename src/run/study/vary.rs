//! `hidden=2..8`: a setting and the values that it takes, and the combinations of several.

use std::str::FromStr;

use serde::Deserialize;

use super::StudyError;
use crate::text::clip;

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
pub fn combinations<'a>(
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
