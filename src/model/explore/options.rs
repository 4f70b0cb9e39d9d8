//! An optimisation as the user words it, and its reading into costs and limits.

use super::optimisation::{Condition, Goal, Optimisation, Sense};
use super::{ExploreError, Explorer, Factor};
use crate::data::{Expression, find_name};
use crate::text::suggest;

/// What [`Model::optimise`](crate::Model::optimise) is to find, written as in the flags of `nntop
/// optimise`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OptimiseOptions {
    /// Each a target, `p(LABEL)`, an input or a formula of them. Two goals give their trade-offs.
    pub maximise: Vec<String>,
    /// The same, to be least.
    pub minimise: Vec<String>,
    /// Each `GOAL=VALUE`.
    pub aim: Vec<String>,
    /// Each `INPUT=VALUE`.
    pub fix: Vec<String>,
    /// Each `INPUT=LOW..HIGH`, or `INPUT=LABEL,LABEL`.
    pub bound: Vec<String>,
    /// Constraints on inputs or targets, such as `a + b <= 6`.
    pub conditions: Vec<String>,
    /// Inputs to keep to whole numbers, beside those that had only whole numbers.
    pub whole: Vec<String>,
    /// Inputs of the latter kind that may take fractions.
    pub continuous: Vec<String>,
    /// Also searches among settings unlike any in the data.
    pub beyond: bool,
    /// The most optima to give; 3 by default.
    pub top: Option<usize>,
    /// Proposes this many next experiments instead.
    pub suggest: Option<usize>,
}

fn number(text: &str, given: &str) -> Result<f64, ExploreError> {
    let value = Expression::parse(text, &[]).ok().map(|constant| constant.at(&[]));
    value
        .filter(|value| value.abs() < 1e100)
        .ok_or_else(|| ExploreError::unusable(given, format!("`{}` is not a number", text.trim())))
}

impl Factor {
    /// A value that the user typed: a number, or a label.
    pub fn read(&self, text: &str) -> Result<f64, ExploreError> {
        if self.is_number() {
            return number(text, text);
        }
        let text = text.trim();
        let exact = self.labels.iter().position(|label| label == text);
        let found = exact.or_else(|| {
            self.labels.iter().position(|label| label.to_lowercase() == text.to_lowercase())
        });
        found
            .map(|label| label as f64)
            .ok_or_else(|| ExploreError::unusable(text, suggest(text, &self.labels)))
    }
}

impl OptimiseOptions {
    /// Reads every option against a model's names and ranges.
    pub(crate) fn optimisation<'a>(
        &self,
        explorer: &'a Explorer,
    ) -> Result<Optimisation<'a>, ExploreError> {
        let mut optimisation = Optimisation::new(explorer, self.beyond);
        let inputs = Vec::from_iter(explorer.factors.iter().map(|factor| factor.name.clone()));
        self.narrow_ranges(&mut optimisation, &inputs)?;

        let names = [inputs, explorer.outputs.clone()].concat();
        optimisation.goals = self.goals(explorer, &names)?;
        for given in &self.conditions {
            for (excess, is_equality) in Expression::comparisons(given, &names)? {
                refuse_categories(&excess, given, explorer)?;
                optimisation.conditions.push(Condition {
                    text: given.clone(),
                    excess,
                    is_equality,
                });
            }
        }
        Ok(optimisation)
    }

    fn narrow_ranges(
        &self,
        optimisation: &mut Optimisation,
        inputs: &[String],
    ) -> Result<(), ExploreError> {
        let factors = &optimisation.explorer.factors;
        for (names, is_whole) in [(&self.whole, true), (&self.continuous, false)] {
            for name in names {
                let input = find_name(name, inputs)?;
                optimisation.ranges[input].is_whole = is_whole || !factors[input].is_number();
            }
        }
        for given in &self.bound {
            let (input, text) = assignment(given, inputs, "write it as INPUT=LOW..HIGH")?;
            bound(optimisation, input, text, given)?;
        }
        for given in &self.fix {
            let (input, text) = assignment(given, inputs, "write it as INPUT=VALUE")?;
            optimisation.fix(input, factors[input].read(text)?);
        }
        Ok(())
    }

    /// One or two. `names` are those of the inputs, and then of the outputs.
    fn goals(&self, explorer: &Explorer, names: &[String]) -> Result<Vec<Goal>, ExploreError> {
        let goal = |text: &str, sense: Sense| -> Result<Goal, ExploreError> {
            let expression = Expression::parse(&as_probability(text, explorer), names)?;
            refuse_categories(&expression, text, explorer)?;
            Ok(Goal { text: text.trim().into(), expression, sense })
        };
        let mut goals = Vec::new();
        for (texts, sense) in [(&self.maximise, Sense::Greatest), (&self.minimise, Sense::Least)] {
            for text in texts {
                goals.push(goal(text, sense)?);
            }
        }
        for given in &self.aim {
            let Some((text, value)) = given.rsplit_once('=') else {
                return Err(ExploreError::unusable(given, "write it as TARGET=VALUE"));
            };
            goals.push(goal(text, Sense::Near(number(value, given)?))?);
        }
        if !(1..=2).contains(&goals.len()) {
            return Err(ExploreError::GoalCount);
        }
        Ok(goals)
    }
}

/// A label's index is no number to compute with.
fn refuse_categories(
    expression: &Expression,
    given: &str,
    explorer: &Explorer,
) -> Result<(), ExploreError> {
    for (at, factor) in explorer.factors.iter().enumerate() {
        if !factor.is_number() && expression.uses(at) {
            let name = &factor.name;
            let way_out = format!("{name} is a category; choose its labels with --fix or --bound");
            return Err(ExploreError::unusable(given, way_out));
        }
    }
    Ok(())
}

/// Turns a class into the name of its probability. It may be given as `label` or `TARGET=label`,
/// and the target of two classes stands for the one to detect.
fn as_probability(text: &str, explorer: &Explorer) -> String {
    let codec = &explorer.model().codec;
    let (Some(labels), [target]) = (codec.labels(), &codec.target_names()[..]) else {
        return text.into();
    };
    let text = text.trim();
    let label = text
        .strip_prefix(target.as_str())
        .and_then(|rest| rest.trim_start().strip_prefix('='))
        .unwrap_or(text)
        .trim();
    match labels.iter().position(|known| known == label) {
        Some(class) => explorer.outputs[class].clone(),
        None if text == target && labels.len() == 2 => {
            explorer.outputs[explorer.first_output()].clone()
        }
        None => text.into(),
    }
}

/// The input and the text of `INPUT=TEXT`. A name may hold `=` too, so each place is tried in turn.
fn assignment<'a>(
    given: &'a str,
    inputs: &[String],
    form: &str,
) -> Result<(usize, &'a str), ExploreError> {
    // A shortened name could match too soon, so a whole one goes first.
    for (at, _) in given.match_indices('=') {
        if let Some(input) = inputs.iter().position(|name| name == given[..at].trim()) {
            return Ok((input, &given[at + 1..]));
        }
    }
    let mut readings = given
        .match_indices('=')
        .map(|(at, _)| find_name(&given[..at], inputs).map(|input| (input, &given[at + 1..])));
    let first = readings.next().ok_or_else(|| ExploreError::unusable(given, form))?;
    Ok(first.or_else(|error| readings.find_map(Result::ok).ok_or(error))?)
}

fn bound(
    optimisation: &mut Optimisation,
    input: usize,
    text: &str,
    given: &str,
) -> Result<(), ExploreError> {
    let factor = &optimisation.explorer.factors[input];
    let range = &mut optimisation.ranges[input];
    if !factor.is_number() {
        range.labels = text.split(',').map(|label| factor.read(label)).collect::<Result<_, _>>()?;
        return Ok(());
    }
    let (low, high) = text
        .split_once("..")
        .ok_or_else(|| ExploreError::unusable(given, "write it as INPUT=LOW..HIGH"))?;
    for (text, end) in [(low, &mut range.low), (high, &mut range.high)] {
        if !text.trim().is_empty() {
            *end = number(text, given)?;
        }
    }
    if range.low > range.high {
        return Err(ExploreError::unusable(
            given,
            format!("that is {} to {}; put the lower end first", range.low, range.high),
        ));
    }
    // A bound between whole numbers shows that fractions are meant.
    range.is_whole &= range.low.ceil() <= range.high.floor();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assignment_finds_a_name_that_holds_an_equals_sign() {
        let inputs = ["load".to_string(), "a=b".to_string()];
        assert_eq!(assignment("load=1..2", &inputs, "").unwrap(), (0, "1..2"));
        assert_eq!(assignment("a=b=3", &inputs, "").unwrap(), (1, "3"));
        assert!(assignment("load", &inputs, "").is_err());
    }
}
