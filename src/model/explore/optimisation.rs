//! What is to be made best, over what, and under which conditions.

use super::{Answer, Explorer, Factor, InputPoint};
use crate::data::Expression;

/// The squared novelty that a point may reach, a little short of the edge.
const FAMILIAR_LIMIT: f64 = 0.98;
/// The digits of an input's range that are more than rounding.
const SOUND_DIGITS: f64 = 10.0;
/// In an aim, the weight of the interval's width beside that of the miss.
const WIDTH_IN_AN_AIM: f64 = 0.01;

/// An optimisation whose names and numbers have been checked against a model.
#[derive(Clone)]
pub struct Optimisation<'a> {
    pub(super) explorer: &'a Explorer,
    /// For each input.
    pub(super) ranges: Vec<Range>,
    pub(super) goals: Vec<Goal>,
    pub(super) conditions: Vec<Condition>,
    pub(super) goes_beyond: bool,
}

/// The values that an input may take.
#[derive(Clone)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    /// Of a category, by index.
    pub labels: Vec<f64>,
}

/// A formula to make least, greatest or near to a value.
#[derive(Clone)]
pub struct Goal {
    pub text: String,
    /// In the inputs, and then the outputs.
    pub expression: Expression,
    pub sense: Sense,
}

/// What is wanted of a goal's value.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Least,
    Greatest,
    Near(f64),
}

/// One comparison of `--where`.
#[derive(Clone)]
pub struct Condition {
    pub text: String,
    /// It holds where this is at most 0, or just 0.
    pub excess: Expression,
    pub is_equality: bool,
}

impl Range {
    /// The nearest allowed value.
    pub fn allowed(&self, value: f64) -> f64 {
        match &self.labels[..] {
            [] if self.is_whole => value.round().max(self.low.ceil()).min(self.high.floor()) + 0.0,
            [] => value.clamp(self.low, self.high),
            labels if labels.contains(&value) => value,
            labels => labels[value as usize % labels.len()],
        }
    }

    /// Without the digits that only rounding put there.
    pub fn tidied(&self, value: f64) -> f64 {
        let unit = 10f64.powf(SOUND_DIGITS - (self.high - self.low).log10().ceil());
        let rounded = (value * unit).round() / unit + 0.0;
        if self.is_free_number() && !self.is_whole && rounded.is_finite() {
            rounded.clamp(self.low, self.high)
        } else {
            value
        }
    }

    /// Whether it is a number that has not been fixed.
    pub fn is_free_number(&self) -> bool {
        self.labels.is_empty() && self.high > self.low
    }
}

impl Sense {
    /// How far a value falls short of what is wanted, in its own units. Less is better.
    pub fn shortfall(self, value: f64) -> f64 {
        match self {
            Self::Least => value,
            Self::Greatest => -value,
            Self::Near(aim) => (value - aim).abs(),
        }
    }
}

impl Goal {
    /// The formula at a point.
    pub fn value(&self, point: &[f64], answer: &Answer) -> f64 {
        self.expression.at(&[point, &answer.values].concat())
    }

    /// Its cost by the prediction alone. Less is better.
    pub fn plain_cost(&self, point: &[f64], answer: &Answer) -> f64 {
        let shortfall = self.sense.shortfall(self.value(point, answer));
        if let Sense::Near(_) = self.sense { shortfall.powi(2) } else { shortfall }
    }

    /// Its cost at the worse end of each target's interval, so that a sure answer beats a doubtful
    /// one.
    pub fn cautious_cost(&self, point: &[f64], answer: &Answer) -> f64 {
        let value = self.value(point, answer);
        let worsening = |(target, ends): (usize, &[f64; 2])| {
            let [low, high] = ends.map(|end| {
                let mut values = [point, &answer.values].concat();
                values[point.len() + target] = end;
                self.expression.at(&values) - value
            });
            match self.sense {
                Sense::Least => low.max(high).max(0.0),
                Sense::Greatest => low.min(high).min(0.0),
                Sense::Near(_) => (high - low) / 2.0,
            }
        };
        let squares: f64 =
            answer.intervals.iter().enumerate().map(|each| worsening(each).powi(2)).sum();
        let caution = if let Sense::Near(_) = self.sense {
            WIDTH_IN_AN_AIM * squares
        } else {
            squares.sqrt()
        };
        self.plain_cost(point, answer) + caution
    }
}

impl<'a> Optimisation<'a> {
    /// Every input is free within its training range.
    pub(super) fn new(explorer: &'a Explorer, goes_beyond: bool) -> Self {
        let range = |factor: &Factor| Range {
            low: factor.low,
            high: factor.high,
            is_whole: factor.is_whole,
            labels: (0..factor.labels.len()).map(|label| label as f64).collect(),
        };
        Self {
            explorer,
            ranges: explorer.factors.iter().map(range).collect(),
            goals: Vec::new(),
            conditions: Vec::new(),
            goes_beyond,
        }
    }

    /// The least or the greatest of an output, with the `locked` inputs as `point` has them.
    pub fn of_output(
        explorer: &'a Explorer,
        output: usize,
        is_greatest: bool,
        point: &InputPoint,
        locked: &[bool],
    ) -> Self {
        let mut optimisation = Self::new(explorer, false);
        let sense = if is_greatest { Sense::Greatest } else { Sense::Least };
        let expression = Expression::Variable(point.len() + output);
        optimisation.goals.push(Goal { text: explorer.outputs[output].clone(), expression, sense });
        for input in (0..point.len()).filter(|&input| locked[input]) {
            optimisation.fix(input, point[input]);
        }
        optimisation
    }

    /// Leaves an input one value.
    pub(super) fn fix(&mut self, input: usize, value: f64) {
        let labels =
            if self.explorer.factors[input].is_number() { Vec::new() } else { vec![value] };
        self.ranges[input] = Range { low: value, high: value, is_whole: false, labels };
    }

    /// The nearest point within the ranges.
    pub(super) fn allowed(&self, point: &[f64]) -> InputPoint {
        self.ranges.iter().zip(point).map(|(range, &value)| range.allowed(value)).collect()
    }

    /// Beyond the data, where every interval is wide, an extreme goes by the prediction alone.
    pub(super) fn cost(&self, goal: &Goal, point: &[f64], answer: &Answer) -> f64 {
        match goal.sense {
            Sense::Least | Sense::Greatest if self.goes_beyond => goal.plain_cost(point, answer),
            _ => goal.cautious_cost(point, answer),
        }
    }

    /// Whether its optima are a front of trade-offs.
    pub fn has_two_goals(&self) -> bool {
        self.goals.len() == 2
    }

    /// The goals that are more than one input or output, each with its value.
    pub fn formula_values(&self, point: &[f64], answer: &Answer) -> Vec<(&str, f64)> {
        let formulas =
            self.goals.iter().filter(|goal| !matches!(goal.expression, Expression::Variable(_)));
        formulas.map(|goal| (goal.text.as_str(), goal.value(point, answer))).collect()
    }

    /// An aim that lies outside the answer's interval, or more than a little from a bare
    /// prediction.
    pub fn missed_aim(&self, point: &[f64], answer: &Answer) -> Option<(&str, f64)> {
        let goal = self.goals.first().filter(|_| !self.has_two_goals())?;
        let Sense::Near(aim) = goal.sense else { return None };
        let miss = goal.plain_cost(point, answer);
        let slack = (goal.cautious_cost(point, answer) - miss) / WIDTH_IN_AN_AIM;
        (miss > slack.max((0.01 * aim).powi(2)).max(1e-6)).then_some((goal.text.as_str(), aim))
    }

    /// Each condition's excess and then, unless it may go beyond the data, the novelty's.
    pub(super) fn excesses(&self, point: &[f64], answer: &Answer) -> Vec<f64> {
        let values = [point, &answer.values].concat();
        let mut excesses: Vec<f64> =
            self.conditions.iter().map(|condition| condition.excess.at(&values)).collect();
        if !self.goes_beyond {
            excesses.push(answer.novelty.powi(2) - FAMILIAR_LIMIT);
        }
        excesses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_gives_its_nearest_allowed_value() {
        let number = Range { low: 0.5, high: 3.5, is_whole: false, labels: Vec::new() };
        assert_eq!([0.0, 1.2, 9.0].map(|x| number.allowed(x)), [0.5, 1.2, 3.5]);
        assert_eq!(number.tidied(0.1 + 0.7), 0.8);
        let whole = Range { is_whole: true, ..number };
        assert_eq!([0.0, 1.6, 9.0].map(|x| whole.allowed(x)), [1.0, 2.0, 3.0]);
    }

    #[test]
    fn caution_judges_a_goal_at_the_worse_end_of_its_interval() {
        let answer = Answer { values: vec![10.0], intervals: vec![[7.0, 12.0]], novelty: 0.0 };
        let cost = |sense| {
            let goal = Goal { text: String::new(), expression: Expression::Variable(0), sense };
            goal.cautious_cost(&[], &answer)
        };
        assert_eq!(cost(Sense::Least), 12.0);
        assert_eq!(cost(Sense::Greatest), -7.0);
    }
}
