//! The lines of the settings pane, and the edits that stepping those of the problem makes.

use crate::run::protocol::{DataReport, Edit, Problem};
use crate::setting::StepDirection;
use crate::text::listed;

/// The values that a key steps through, for a layer's units and then for the members and the lags.
const UNITS: [usize; 18] = [1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128, 192, 256, 512];
const MEMBERS: [usize; 6] = [1, 3, 5, 10, 20, 50];
const LAGS: [usize; 12] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 48];
/// The units of a first hidden layer that is added to a linear model.
const NEW_LAYER: usize = 4;

/// A line of the settings pane.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Field {
    #[default]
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

fn parse_sizes(text: &str) -> Result<Vec<usize>, &'static str> {
    if ["0", "none"].contains(&text) {
        return Ok(Vec::new());
    }
    let sizes: Result<_, _> = text.split(['x', ',']).map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| "Give sizes such as 20 or 24x16, or 0 for none.")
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
    /// The fields that this problem has.
    pub fn of_problem(problem: &Problem) -> Vec<Self> {
        let all = [
            (Self::Hidden, problem.hidden.is_some()),
            (Self::Layers, problem.hidden.is_some()),
            (Self::Activation, problem.activation.is_some()),
            (Self::Members, problem.members.is_some()),
            (Self::Inputs, true),
            (Self::Target, true),
            (Self::Task, true),
            (Self::Lags, true),
        ];
        all.into_iter().filter_map(|(field, applies)| applies.then_some(field)).collect()
    }

    /// What the pane calls it. For a setting, the trainer knows it by this too.
    pub fn name(&self) -> String {
        match self {
            Self::Setting(name) => name.clone(),
            _ => format!("{self:?}").to_lowercase(),
        }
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

    /// Its value in a problem, as text. None for a field that is no part of the problem.
    pub fn value(&self, problem: &Problem, report: &DataReport) -> Option<String> {
        Some(match self {
            Self::Hidden => match problem.hidden.as_deref()? {
                [] => "none".into(),
                sizes => sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("x"),
            },
            Self::Layers => problem.hidden.as_ref()?.len().to_string(),
            Self::Activation => problem.activation.clone()?,
            Self::Members => problem.members?.to_string(),
            Self::Inputs => {
                format!("{} of {}", problem.inputs.len(), possible_inputs(problem, report).len())
            }
            Self::Target => listed(&problem.targets, 2),
            Self::Task => if problem.has_classes { "classes" } else { "numbers" }.into(),
            Self::Lags if problem.lags == 0 => "off".into(),
            Self::Lags => problem.lags.to_string(),
            Self::Algorithm | Self::Setting(_) | Self::More => return None,
        })
    }

    /// The edit that a key makes. None at the end of the field's range.
    pub fn step(
        &self,
        problem: &Problem,
        report: &DataReport,
        direction: StepDirection,
    ) -> Option<Edit> {
        Some(match self {
            Self::Hidden => Edit::Hidden(step_sizes(problem.hidden.as_deref()?, direction)?),
            Self::Layers => {
                let mut sizes = problem.hidden.clone()?;
                if direction == StepDirection::Up {
                    sizes.push(sizes.last().copied().unwrap_or(NEW_LAYER));
                } else {
                    sizes.pop()?;
                }
                Edit::Hidden(sizes)
            }
            Self::Activation => {
                let now = problem.activation.as_deref()?;
                Edit::Activation(neighbour(&Problem::ACTIVATIONS, &now, direction)?.into())
            }
            Self::Members => Edit::Members(next_among(&MEMBERS, problem.members?, direction)?),
            Self::Target => {
                let in_use =
                    report.columns.iter().filter(|own| ["input", "target"].contains(&&*own.role));
                let names: Vec<String> = in_use.map(|column| column.name.clone()).collect();
                Edit::Target(neighbour(&names, problem.targets.first()?, direction)?)
            }
            Self::Task => Edit::Classes(!problem.has_classes),
            Self::Lags => Edit::Lags(next_among(&LAGS, problem.lags, direction)?),
            Self::Inputs | Self::Algorithm | Self::Setting(_) | Self::More => return None,
        })
    }

    /// Reads what was typed for a field that holds numbers.
    pub fn parse(&self, text: &str, problem: &Problem) -> Result<Edit, String> {
        let count = || text.parse::<usize>().map_err(|_| "Give a whole number.".to_owned());
        Ok(match self {
            Self::Members => Edit::Members(count()?),
            Self::Lags => Edit::Lags(count()?),
            Self::Layers => {
                let units = problem.hidden.iter().flatten().next().copied().unwrap_or(NEW_LAYER);
                let layers = count()?;
                if layers > 64 {
                    return Err("Give at most 64.".into());
                }
                Edit::Hidden(vec![units; layers])
            }
            _ => Edit::Hidden(parse_sizes(text)?),
        })
    }
}

/// The places in the report of the columns that are inputs or could be.
pub fn possible_inputs(problem: &Problem, report: &DataReport) -> Vec<usize> {
    let is_possible = |&at: &usize| {
        let column = &report.columns[at];
        problem.inputs.contains(&column.name) || !["target", "group"].contains(&&*column.role)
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
        assert_eq!(parse_sizes("24x16"), Ok(vec![24, 16]));
        assert_eq!(parse_sizes("none"), Ok(Vec::new()));
        assert!(parse_sizes("24x").is_err());
    }

    #[test]
    fn neighbours_go_round() {
        assert_eq!(neighbour(&[1, 2, 3], &3, StepDirection::Up), Some(1));
        assert_eq!(neighbour(&[1, 2, 3], &1, StepDirection::Down), Some(3));
    }
}
