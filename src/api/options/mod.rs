//! The options that override a scenario. `definitions.rs` lists them once, for the command line's
//! flags and help, for `compare --vary`, for the dashboard's edits, for
//! [`crate::Scenario::option`], and for the wording of messages in `python.rs`.

mod definitions;
mod python;
mod value;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::definitions::{
    CLASSES, COLUMNS, FOLDS, HELD_OUT, NETWORK, READING, SCALING, SEARCH, SERIES, STOPPING, STUDY,
    TRAINING,
};
pub use self::python::in_python;
use self::value::Given;
pub use self::value::{assignment, level, pace};
use super::error::Error;
use crate::data::{DataSpec, Dataset, Note, ReadOptions, Source, Task};
use crate::run::protocol::Edit;
use crate::run::scenario::{Override, Scenario};
use crate::run::study::{Method, Vary};
use crate::setting;
use crate::text::{clip, suggest};

/// The options of a command: its own groups, and then those about the data.
macro_rules! with_data {
    ($($own:ident),*) => {
        &[$(&$own,)* &COLUMNS, &HELD_OUT, &CLASSES, &SERIES, &SCALING, &READING]
    };
}

pub const FOR_TRAIN: &[&OptionGroup] = with_data![NETWORK, TRAINING, STOPPING, FOLDS];
pub const FOR_COMPARE: &[&OptionGroup] = with_data![STUDY, NETWORK, TRAINING, STOPPING];
/// Those that a comparison can vary.
pub const FOR_ENTRY: &[&OptionGroup] = with_data![NETWORK, TRAINING, STOPPING];
pub const FOR_AUTO: &[&OptionGroup] = with_data![SEARCH];
pub const FOR_INSPECT: &[&OptionGroup] = with_data![];
pub const FOR_READING: &[&OptionGroup] = &[&READING];

/// Options that the help shows under one heading.
pub struct OptionGroup {
    pub heading: &'static str,
    /// In the order in which they take effect.
    pub definitions: &'static [OptionDefinition],
}

/// What an option is called, and what it does.
pub struct OptionDefinition {
    pub name: &'static str,
    pub form: FlagForm,
    /// What stands for its value in the help.
    pub value_name: &'static str,
    pub help: &'static str,
    /// Whether most people need it, so that the short help shows it.
    pub is_common: bool,
    /// Elsewhere it does no harm, and a warning says that it does nothing.
    scope: Option<Scope>,
    /// Its values, where they come from a list elsewhere. The long help ends with them.
    choices: Option<fn() -> Vec<&'static str>>,
    /// Whether a value such as `-1..1` is to be taken for its own, and not for another flag.
    pub takes_hyphens: bool,
    /// Another name for its flag.
    pub alias: Option<&'static str>,
    /// An option that it cannot go with.
    pub rival: Option<&'static str>,
    apply: Apply,
}

/// The problems on which an option has an effect.
#[derive(Clone, Copy)]
enum Scope {
    Numbers,
    ScaledNumbers,
    Classes,
    Tables,
    Searches,
}

impl Scope {
    /// Why this data is outside it, if it is.
    fn excludes(self, data: &Dataset) -> Option<&'static str> {
        let has_classes = data.codec.task() == Task::Classification;
        let is_forecast = data.spec.horizon.is_some();
        match self {
            Self::Numbers | Self::ScaledNumbers if has_classes => Some("the target is classes"),
            Self::ScaledNumbers if is_forecast => Some("a forecaster scales each record itself"),
            Self::Classes if !has_classes => Some("the target is not classes"),
            Self::Tables if data.spec.is_series() => Some("a series keeps all its rows"),
            Self::Searches if is_forecast => Some("a forecaster always fits the same members"),
            _ => None,
        }
    }
}

/// An error says what to give instead.
type Apply = fn(&mut Draft, Given) -> Result<(), String>;

/// How an option is written on a command line.
#[derive(Clone, Copy, PartialEq)]
pub enum FlagForm {
    /// With no value, for yes.
    Switch,
    /// The same, or with yes or no.
    SwitchOrValue,
    Value,
    /// Once for each value.
    Repeated,
    /// The same, or once with commas between the values.
    List,
}

/// A scenario that options are being applied to.
#[derive(Clone)]
pub struct Draft {
    pub scenario: Scenario,
    /// The algorithm's settings, which must wait until the algorithm is known.
    pub overrides: Vec<Override>,
    pub method: Method,
    /// What is to be varied, over and above what the method and its cases say.
    pub vary: Vec<Vary>,
    /// The blend that `auto` is to continue.
    pub earlier_blend: Option<PathBuf>,
}

/// Names with their values, as they were given. They are checked when they are applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options(Vec<(String, String)>);

/// Every option of these groups.
pub fn definitions(
    groups: &[&'static OptionGroup],
) -> impl Iterator<Item = &'static OptionDefinition> {
    groups.iter().flat_map(|group| group.definitions)
}

/// The option of this name among these groups.
pub fn find(groups: &[&'static OptionGroup], name: &str) -> Option<&'static OptionDefinition> {
    definitions(groups).find(|definition| definition.name == name)
}

impl OptionDefinition {
    /// With its values or, for `set`, with every setting.
    pub fn long_help(&self) -> Option<String> {
        let more = match self.choices {
            Some(choices) => format!("One of {}", choices().join(", ")),
            None if self.name == "set" => definitions::settings_help(),
            None => return None,
        };
        Some(format!("{}. {more}", self.help))
    }

    /// Refuses a value that is wrong whatever the scenario.
    pub fn check(&self, value: &str) -> Result<(), String> {
        (self.apply)(&mut Draft::blank(), Given::new(self.name, &[value]))
    }
}

impl Draft {
    pub fn new(scenario: Scenario, method: Method) -> Self {
        Self { scenario, overrides: Vec::new(), method, vary: Vec::new(), earlier_blend: None }
    }

    fn blank() -> Self {
        Self::new(Scenario::new(DataSpec::new(Source::Table(String::new()))), Method::default())
    }
}

impl Options {
    /// A name may be written with `_` or with `-`.
    pub fn push(&mut self, name: &str, value: impl ToString) {
        self.0.push((setting::canonical(name).replace('_', "-"), value.to_string()));
    }

    /// Forgets what was given for this option.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(given, _)| given != name);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What was given for this option, in order.
    pub fn values(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(given, _)| given == name).map(|(_, value)| value.as_str()).collect()
    }

    /// Leaves out those that these groups lack.
    pub fn retain(&mut self, groups: &[&'static OptionGroup]) {
        self.0.retain(|(name, _)| find(groups, name).is_some());
    }

    /// All must be of these groups.
    pub fn apply(&self, groups: &[&'static OptionGroup], draft: &mut Draft) -> Result<(), Error> {
        if let Some((name, _)) = self.0.iter().find(|(name, _)| find(groups, name).is_none()) {
            return Err(misplaced(name, groups));
        }
        for definition in definitions(groups) {
            let name = definition.name;
            let values = self.values(name);
            if values.is_empty() {
                continue;
            }
            if let Some(rival) = definition.rival.filter(|rival| !self.values(rival).is_empty()) {
                return Err(Error::input(format!("--{name} excludes --{rival}; leave one out")));
            }
            (definition.apply)(draft, Given::new(name, &values)).map_err(|way_out| {
                let given = clip(&values.join(","), 60);
                Error::input(format!("invalid value `{given}` for --{name}: {way_out}"))
            })?;
        }
        Ok(())
    }

    /// A warning for each of those in these groups that does nothing for this data.
    pub fn idle_for(&self, groups: &[&'static OptionGroup], data: &Dataset) -> Vec<Note> {
        let given = definitions(groups).filter(|option| !self.values(option.name).is_empty());
        let warning = |option: &OptionDefinition| {
            let reason = option.scope?.excludes(data)?;
            Some(Note::warning(format!("--{} does nothing here: {reason}.", option.name)))
        };
        given.filter_map(warning).collect()
    }

    /// How to read a table, from options that are all about that.
    pub fn reading(&self) -> Result<ReadOptions, Error> {
        let mut draft = Draft::blank();
        self.apply(FOR_READING, &mut draft)?;
        Ok(draft.scenario.data.read)
    }
}

impl<'a> FromIterator<&'a Edit> for Options {
    fn from_iter<Edits: IntoIterator<Item = &'a Edit>>(edits: Edits) -> Self {
        let mut options = Self::default();
        for Edit { option, texts } in edits {
            texts.iter().for_each(|text| options.push(option, text));
        }
        options
    }
}

/// The refusal of an option that is unknown, or belongs to another command.
fn misplaced(name: &str, groups: &[&'static OptionGroup]) -> Error {
    let command = match (find(FOR_TRAIN, name), find(FOR_AUTO, name)) {
        (Some(_), Some(_)) => "training",
        (Some(_), None) => "`nntop train`",
        (None, Some(_)) => "`nntop auto`",
        (None, None) if find(FOR_COMPARE, name).is_some() => "`nntop compare`",
        (None, None) => {
            let known = definitions(groups).map(|definition| definition.name.replace('-', "_"));
            let name = clip(&name.replace('-', "_"), 40);
            return Error::input(format!("there is no option `{name}`; {}", suggest(&name, known)));
        }
    };
    Error::input(format!("--{name} is only for {command}; leave it out"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Scale;

    fn applied(ron: &str, given: &[(&str, &str)]) -> Result<Draft, String> {
        let text = format!("(data: (source: File(\"t.csv\"){ron})");
        let mut draft = Draft::new(Scenario::parse(&text, "").unwrap(), Method::default());
        let mut options = Options::default();
        given.iter().for_each(|(name, value)| options.push(name, value));
        options.apply(FOR_TRAIN, &mut draft).map(|()| draft).map_err(|error| error.to_string())
    }

    #[test]
    fn an_option_replaces_what_the_scenario_says_and_what_followed_from_that() {
        let ron = ", target: [\"a\"], scale: Std, target_scale: Std, sensitivity: 0.8), \
                   network: (hidden: [3], linear: true), training: (algorithm: Lm)";
        let given = [
            ("hidden", "7"),
            ("network", "rbf"),
            ("target", "b, c"),
            ("target", "d"),
            ("scale", "minmax"),
            ("threshold", "0.2"),
        ];
        let Scenario { data, network, training, .. } = applied(ron, &given).unwrap().scenario;
        assert_eq!(data.target, ["b, c", "d"]);
        assert_eq!((data.scale, data.target_scale), (Some(Scale::MinMax), None));
        assert_eq!((data.threshold, data.sensitivity), (Some(0.2), None));
        assert_eq!((network.hidden, network.linear), (Some(vec![7]), None));
        assert_eq!(training.algorithm, None);
    }

    #[test]
    fn a_mistake_is_refused_with_its_way_out() {
        let cases: [(&[(&str, &str)], &str); 5] = [
            (&[("hiden", "3")], "there is no option `hiden`; did you mean `hidden`?"),
            (&[("effort", "3")], "--effort is only for `nntop auto`; leave it out"),
            (&[("seed", "-1")], "invalid value `-1` for --seed: give a whole number"),
            (&[("simulate", "maybe")], "invalid value `maybe` for --simulate: give yes or no"),
            (&[("threshold", "0.2"), ("sensitivity", "0.9")], "--sensitivity excludes --threshold"),
        ];
        for (given, start) in cases {
            let message = applied(")", given).err().unwrap();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
