//! A tunable setting as data. Scenarios, flags and keys all pass its one range check.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::text::{brief, clip, joined, suggest};

/// A setting's name, range and help.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: Cow<'static, str>,
    pub help: Cow<'static, str>,
    pub default: f64,
    pub min: f64,
    pub max: f64,
    pub step: Step,
    /// The algorithm moves this value itself, unless the user holds it.
    pub adapts: bool,
    /// The words that stand for 0, 1 and so on, apart by spaces: `all` for a batch size, or under
    /// [`Step::Word`] one for each value.
    pub word_list: Cow<'static, str>,
}

/// How a key press moves a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// 1, 2, 5, 10, 20 and so on, in both directions.
    Ladder,
    /// The ladder, over whole numbers only.
    Count,
    /// Powers of ten.
    Decade,
    /// Ever closer to 1, as a momentum or a decay factor needs.
    TowardsOne,
    Plus(f64),
    /// From word to word: it has no other values.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepDirection {
    Up,
    Down,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingError {
    #[error("{name} cannot be `{given}`: give {allowed}")]
    Value { name: String, given: String, allowed: String },
    #[error("{owner} has no setting `{name}`; {way_out}")]
    Unknown { owner: String, name: String, way_out: String },
}

impl Setting {
    pub const fn new(
        name: &'static str,
        default: f64,
        [min, max]: [f64; 2],
        step: Step,
        help: &'static str,
    ) -> Self {
        Self {
            name: Cow::Borrowed(name),
            help: Cow::Borrowed(help),
            default,
            min,
            max,
            step,
            adapts: false,
            word_list: Cow::Borrowed(""),
        }
    }

    pub const fn adapting(mut self) -> Self {
        self.adapts = true;
        self
    }

    pub const fn zero_means(self, word: &'static str) -> Self {
        self.with_words(word)
    }

    pub const fn with_words(mut self, words: &'static str) -> Self {
        // A constant may not run a destructor, and the borrowed words have nothing to free.
        std::mem::forget(std::mem::replace(&mut self.word_list, Cow::Borrowed(words)));
        self
    }

    /// Each word, with the value that it stands for.
    pub fn words(&self) -> impl Iterator<Item = (f64, &str)> {
        (0u8..).map(f64::from).zip(self.word_list.split_whitespace())
    }

    /// The word for a value, if it has one.
    pub fn word(&self, value: f64) -> Option<&str> {
        self.words().find(|&(meant, _)| meant == value).map(|(_, word)| word)
    }

    pub fn check(&self, value: f64) -> Result<f64, SettingError> {
        let whole_enough = self.step != Step::Count || value.fract() == 0.0;
        if !(self.min..=self.max).contains(&value) || !whole_enough {
            return Err(self.refuse(&format!("{value:?}")));
        }
        Ok(value)
    }

    /// Reads a value as a user types it.
    pub fn parse(&self, text: &str) -> Result<f64, SettingError> {
        let text = text.trim();
        if let Some((value, _)) = self.words().find(|(_, word)| text.eq_ignore_ascii_case(word)) {
            return Ok(value);
        }
        let number = text.parse().ok().filter(|_| self.step != Step::Word);
        number.and_then(|value| self.check(value).ok()).ok_or_else(|| self.refuse(text))
    }

    pub fn show(&self, value: f64) -> String {
        match self.step {
            _ if let Some(word) = self.word(value) => word.into(),
            Step::Count => value.to_string(),
            _ => brief(value),
        }
    }

    /// The values that are accepted, as a phrase.
    pub fn allowed(&self) -> String {
        if self.step == Step::Word {
            return joined(self.words().map(|(_, word)| word.into()).collect(), "or");
        }
        let kind = if self.step == Step::Count { "a whole number" } else { "a number" };
        let range = format!("{kind} from {} to {}", brief(self.min), brief(self.max));
        if self.word_list.is_empty() { range } else { format!("{range}, or `{}`", self.word_list) }
    }

    /// The next round value in that direction, or the end of the range.
    pub fn stepped(&self, value: f64, direction: StepDirection) -> f64 {
        let round_values = self.round_values(value).into_iter();
        let margin = value.abs() * 1e-9;
        let next = match direction {
            StepDirection::Up => {
                round_values.filter(|&round_value| round_value > value + margin).reduce(f64::min)
            }
            StepDirection::Down => {
                round_values.filter(|&round_value| round_value < value - margin).reduce(f64::max)
            }
        };
        let end = if direction == StepDirection::Up { self.max } else { self.min };
        next.unwrap_or(end).clamp(self.min, self.max)
    }

    /// Round values on both sides of `value`.
    fn round_values(&self, value: f64) -> Vec<f64> {
        // Going through text gives 0.05 itself, where arithmetic gives a neighbour of it.
        let round = |x: f64| format!("{x:.9e}").parse().unwrap_or(x);
        let decades = |marks: &[f64], lowest: f64| {
            let decade = value.max(lowest).log10().floor() as i32;
            let scales = (decade - 1..=decade + 1).map(|power| 10f64.powi(power));
            let round_values =
                scales.flat_map(|scale| marks.iter().map(move |mark| round(mark * scale)));
            round_values.filter(|&round_value| round_value >= lowest).collect()
        };
        let lowest = if self.min > 0.0 { self.min } else { 1e-6 };
        match self.step {
            Step::Ladder => decades(&[1.0, 2.0, 5.0], lowest),
            Step::Count => decades(&[1.0, 2.0, 5.0], 1.0),
            Step::Decade => decades(&[1.0], lowest),
            Step::TowardsOne => vec![0.0, 0.1, 0.5, 0.8, 0.9, 0.95, 0.97, 0.99, 0.999, 0.9999],
            Step::Word => self.words().map(|(value, _)| value).collect(),
            Step::Plus(gap) => {
                [-1.0, 0.0, 1.0].map(|by| round(((value / gap).round() + by) * gap)).to_vec()
            }
        }
    }

    fn refuse(&self, given: &str) -> SettingError {
        let name = self.name.to_string();
        let given = clip(given, 40);
        SettingError::Value { name, given, allowed: self.allowed() }
    }
}

/// A name as it is spelt here, of one that was typed with hyphens or is MATLAB's.
pub fn canonical(name: &str) -> String {
    match name.trim().to_lowercase().replace('-', "_") {
        name if name == "max_fail" => "patience".into(),
        name => name,
    }
}

/// Finds a setting by name, in any letter case. `owner` names whose settings they are.
pub fn find<'a>(
    settings: impl IntoIterator<Item = &'a Setting> + Clone,
    name: &str,
    owner: &str,
) -> Result<&'a Setting, SettingError> {
    let wanted = canonical(name);
    settings
        .clone()
        .into_iter()
        .find(|setting| setting.name.eq_ignore_ascii_case(&wanted))
        .ok_or_else(|| {
            let names: Vec<&str> = settings.into_iter().map(|setting| &*setting.name).collect();
            let way_out =
                if names.is_empty() { "it has none".into() } else { suggest(name, names) };
            SettingError::Unknown { owner: owner.into(), name: clip(name, 40), way_out }
        })
}

/// A setting with the value that it has now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingValue {
    pub setting: Setting,
    pub value: f64,
    /// An adapting setting that the user has fixed.
    pub held: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: Setting = Setting::new("lr", 0.01, [1e-9, 100.0], Step::Ladder, "");
    const BATCH: Setting =
        Setting::new("batch", 0.0, [0.0, 1e9], Step::Count, "").zero_means("all");

    #[test]
    fn steps_land_on_round_values_inside_the_range() {
        assert_eq!(RATE.stepped(0.02, StepDirection::Up), 0.05);
        assert_eq!(RATE.stepped(0.0137, StepDirection::Down), 0.01);
        assert_eq!(RATE.stepped(0.01, StepDirection::Down), 0.005);
        assert_eq!(RATE.stepped(100.0, StepDirection::Up), 100.0);
        assert_eq!(BATCH.stepped(1.0, StepDirection::Down), 0.0);
        assert_eq!(BATCH.stepped(0.0, StepDirection::Up), 1.0);
    }

    #[test]
    fn only_values_inside_the_range_pass() {
        for text in ["NaN", "inf", "-1", "0", "fast", ""] {
            assert!(RATE.parse(text).is_err(), "{text}");
        }
        assert_eq!(BATCH.parse("All"), Ok(0.0));
        assert_eq!(
            BATCH.parse("2.5").unwrap_err().to_string(),
            "batch cannot be `2.5`: give a whole number from 0 to 1e9, or `all`"
        );
    }
}
