//! The lines of the settings pane, and the edits that stepping those of the options makes.

use crate::run::protocol::{Activation, DataReport, Edit, OptionValues, ShownRole};
use crate::setting::StepDirection;
use crate::text::{layer_sizes, layers, listed};

/// The values that a key steps through, for a layer's units and then for the members and the lags.
const UNITS: [usize; 18] = [1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128, 192, 256, 512];
const MEMBERS: [usize; 6] = [1, 3, 5, 10, 20, 50];
const LAGS: [usize; 12] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 48];
/// The units of a first hidden layer that is added to a linear model.
const NEW_LAYER: usize = 4;

/// A line of the settings pane.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Hidden,
    Layers,
    Activation,
    Members,
    Inputs,
    Target,
    Task,
    Lags,
    Algorithm,
    /// A setting of the algorithm or of the stop rules, which changes live.
    Setting(String),
    /// Unfolds the settings that are seldom used.
    More,
}

/// The next of these rising values in that direction, if there is one.
fn next_among(values: &[usize], now: usize, direction: StepDirection) -> Option<usize> {
    match direction {
        StepDirection::Up => values.iter().copied().find(|&value| value > now),
        StepDirection::Down => values.iter().copied().rfind(|&value| value < now),
    }
}

/// Steps every layer at once. Below one layer of one unit lies the linear model.
fn step_sizes(sizes: &[usize], direction: StepDirection) -> Option<Vec<usize>> {
    match (sizes, direction) {
        ([], StepDirection::Up) => Some(vec![1]),
        ([], StepDirection::Down) => None,
        ([1], StepDirection::Down) => Some(Vec::new()),
        _ => sizes.iter().map(|&now| next_among(&UNITS, now, direction)).collect(),
    }
}

/// The item after or before `now`, round and round.
pub fn neighbour<T: PartialEq + Clone>(
    items: &[T],
    now: &T,
    direction: StepDirection,
) -> Option<T> {
    let ahead = if direction == StepDirection::Up { 1 } else { items.len().checked_sub(1)? };
    let place =
        items.iter().position(|item| item == now).map_or(0, |at| (at + ahead) % items.len());
    items.get(place).cloned()
}

impl Field {
    /// The fields of a run that has these options.
    pub fn of_options(options: &OptionValues) -> Vec<Self> {
        use Field::*;
        let mut fields = vec![Hidden, Layers, Activation, Members, Inputs, Target, Task, Lags];
        fields.retain(|field| field.text(options).is_some());
        fields
    }

    /// What the pane calls it, and the trainer or the table of options too.
    pub fn name(&self) -> &str {
        match self {
            Self::Hidden => "hidden",
            Self::Layers => "layers",
            Self::Activation => "activation",
            Self::Members => "members",
            Self::Inputs => "inputs",
            Self::Target => "target",
            Self::Task => "task",
            Self::Lags => "lags",
            Self::Algorithm => "algorithm",
            Self::Setting(name) => name,
            Self::More => "more",
        }
    }

    /// The text of the option that it edits.
    fn text<'a>(&self, options: &'a OptionValues) -> Option<&'a str> {
        options.text(if *self == Self::Layers { "hidden" } else { self.name() })
    }

    /// Empty for a setting, which has its own.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Hidden => {
                "The units in each hidden layer. A change is a new try on the same split"
            }
            Self::Layers => "How many hidden layers there are; none is a linear model",
            Self::Activation => "What a hidden unit makes of its weighted sum",
            Self::Members => "Average this many nets, each stopped on its own fold",
            Self::Inputs => "Enter switches inputs on and off",
            Self::Target => "The column to predict; the network is chosen afresh for it",
            Self::Task => "Whether the target's values are numbers or classes",
            Self::Lags => "Take the rows for a series, and predict each from this many before it",
            Self::Algorithm => "Enter switches it and keeps the weights",
            Self::More => "Enter shows or hides the other settings and the stop rules",
            Self::Setting(_) => "",
        }
    }

    /// Its value, as the pane shows it. None for a field that is none of the options.
    pub fn value(&self, options: &OptionValues, report: &DataReport) -> Option<String> {
        Some(match (self, self.text(options)?) {
            (Self::Layers, _) => options.hidden()?.len().to_string(),
            (Self::Inputs, _) => {
                let possible = possible_inputs(options, report).len();
                format!("{} of {possible}", options.texts("inputs").len())
            }
            (Self::Target, _) => listed(options.texts("target"), 2),
            (Self::Task, "classification") => "classes".into(),
            (Self::Task, _) => "numbers".into(),
            (Self::Lags, "0") => "off".into(),
            (_, text) => text.into(),
        })
    }

    /// The edit that a key makes. None at the end of the field's range.
    pub fn step(
        &self,
        options: &OptionValues,
        report: &DataReport,
        direction: StepDirection,
    ) -> Option<Edit> {
        let now = self.text(options)?;
        let next_count =
            |counts| Some(next_among(counts, now.parse().ok()?, direction)?.to_string());
        let next_name = |names: &[String]| neighbour(names, &now.into(), direction);
        let text = match self {
            Self::Hidden => layers(&step_sizes(&options.hidden()?, direction)?),
            Self::Layers => {
                let mut sizes = options.hidden()?;
                if direction == StepDirection::Up {
                    sizes.push(sizes.last().copied().unwrap_or(NEW_LAYER));
                } else {
                    sizes.pop()?;
                }
                return Some(resize(&sizes));
            }
            Self::Activation => next_name(&Activation::FOR_HIDDEN.map(|known| known.to_string()))?,
            Self::Members => next_count(&MEMBERS)?,
            Self::Target => {
                let in_use = report
                    .columns
                    .iter()
                    .filter(|column| matches!(column.role, ShownRole::Input | ShownRole::Target));
                next_name(&Vec::from_iter(in_use.map(|column| column.name.clone())))?
            }
            Self::Task => next_name(&["regression", "classification"].map(String::from))?,
            Self::Lags => next_count(&LAGS)?,
            Self::Inputs | Self::Algorithm | Self::Setting(_) | Self::More => return None,
        };
        Some(Edit::new(self.name(), text))
    }

    /// Reads what was typed for a field that holds numbers.
    pub fn parse(&self, text: &str, options: &OptionValues) -> Result<Edit, String> {
        if *self == Self::Hidden {
            let sizes =
                layer_sizes(text).map_err(|_| "Give sizes such as 20 or 24x16, or 0 for none.")?;
            return Ok(resize(if sizes == [0] { &[] } else { &sizes }));
        }
        match text.parse::<usize>().map_err(|_| "Give a whole number.")? {
            count if *self != Self::Layers => Ok(Edit::new(self.name(), count)),
            65.. => Err("Give at most 64.".into()),
            count => {
                let units = options.hidden().and_then(|sizes| sizes.first().copied());
                Ok(resize(&vec![units.unwrap_or(NEW_LAYER); count]))
            }
        }
    }
}

/// The edit that gives the net these hidden layers.
pub fn resize(sizes: &[usize]) -> Edit {
    Edit::new("hidden", layers(sizes))
}

/// The places in the report of the columns that are inputs or could be.
pub fn possible_inputs(options: &OptionValues, report: &DataReport) -> Vec<usize> {
    let is_possible = |&at: &usize| {
        let column = &report.columns[at];
        options.texts("inputs").contains(&column.name)
            || !matches!(column.role, ShownRole::Target | ShownRole::Group)
    };
    (0..report.columns.len()).filter(is_possible).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_sizes_step_through_round_values_and_down_to_none() {
        assert_eq!(step_sizes(&[10, 4], StepDirection::Up), Some(vec![12, 6]));
        assert_eq!(step_sizes(&[1], StepDirection::Down), Some(Vec::new()));
        assert_eq!(step_sizes(&[512], StepDirection::Up), None);
    }

    #[test]
    fn sizes_are_read_as_they_are_shown() {
        let read = |text| Field::Hidden.parse(text, &OptionValues::default());
        assert_eq!(read("24,16"), Ok(Edit::new("hidden", "24x16")));
        assert_eq!(read("0"), Ok(Edit::new("hidden", "none")));
        assert!(read("24x").is_err());
    }

    #[test]
    fn neighbours_go_round() {
        assert_eq!(neighbour(&[1, 2, 3], &3, StepDirection::Up), Some(1));
        assert_eq!(neighbour(&[1, 2, 3], &1, StepDirection::Down), Some(3));
    }
}
