//! The steps at either end of a network: from the inputs to its features, with missing values,
//! categories and lags; and from its outputs to a class and each class's probability.

use crate::data::stage::{Formula, Real};
use crate::data::{Aim, ClassRule, Classes, Codec, Input, Markers, Quantity, truth_value};
use crate::math::net::Activation;
use crate::math::stats::sorted;
use crate::math::system::Tap;
use crate::model::export::program::{
    Element, Feature, FeatureRule, Operation, Program, ProgramInput, Term, VectorId,
};
use crate::text::brief;

/// What a blank is filled with on its way to its flag: far below any value, in either precision.
const BLANK: f64 = -1e37;

impl Program {
    /// A program with no steps yet, and the formula that scales each of its features.
    pub(super) fn with_inputs(codec: &Codec) -> (Self, Vec<Formula>) {
        let markers = Markers::new(&codec.missing);
        let mut program = Self {
            labels: codec.labels().unwrap_or_default().to_vec(),
            series: codec.aim() == Some(Aim::NextRow),
            missing_numbers: markers.numbers().into(),
            missing_words: markers.words().map(str::to_uppercase).collect(),
            ..Self::default()
        };
        let mut scalings = Vec::new();
        for (at, column) in codec.inputs.iter().enumerate() {
            scalings.extend(program.add_column(column, codec.delays(at)));
            if let Some(input) = program.inputs.last_mut().filter(|last| last.name == column.name())
            {
                input.calendar =
                    codec.calendar_of(column).map(|(own, part)| (own.column.clone(), part));
            }
        }
        (program, scalings)
    }

    /// Adds an input for each of a column's delays, and their features. Gives the features'
    /// scalings.
    fn add_column(&mut self, column: &Input, delays: &[usize]) -> Vec<Formula> {
        let first = self.inputs.len();
        for &delay in delays {
            self.add_input(column, Tap { source: 0, delay }.named(column.name()));
        }
        let mut scalings = Vec::new();
        for which in 0..column.width() {
            let (rule, fill, scaling) = match column {
                Input::Number(_) if column.is_indicator(which) => {
                    let [on, off] = [f64::NAN, 0.0].map(|value| column.feature(which, value));
                    let flag =
                        Formula::X.if_below((BLANK / 10.0).into(), || on.into(), || off.into());
                    (FeatureRule::Number, BLANK, flag)
                }
                Input::Number(number) => {
                    (FeatureRule::Number, number.mean, number.formula(which, Formula::X))
                }
                Input::Category(category) if category.has_effects() => {
                    let values = category.effects[which].clone();
                    (FeatureRule::Effect { labels: values.len(), values }, 0.0, Formula::X)
                }
                Input::Category(category) => {
                    let label = category.indicated().start + which;
                    let (off, on) = category.levels;
                    let rule =
                        FeatureRule::Indicator { label, labels: category.labels.len(), off, on };
                    (rule, column.feature(which, f64::NAN), Formula::X)
                }
            };
            for input in first..self.inputs.len() {
                self.features.push(Feature { input, fill, rule: rule.clone() });
                scalings.push(scaling.clone());
            }
        }
        scalings
    }

    fn add_input(&mut self, column: &Input, name: String) {
        let place = self.inputs.len();
        let input = match column {
            Input::Number(number) => {
                let mut sample = sample_value(number, place);
                if self.missing_numbers.contains(&sample) {
                    sample = number.mean;
                }
                let &Quantity { min, max, .. } = number;
                ProgramInput {
                    name,
                    min,
                    max,
                    labels: Vec::new(),
                    codes: Vec::new(),
                    calendar: None,
                    sample,
                }
            }
            Input::Category(category) => {
                let labels = category.labels.clone();
                let max = (labels.len() - 1) as f64;
                let codes = codes_of(&labels);
                let sample = place % labels.len();
                let sample = codes.get(sample).copied().unwrap_or(sample as f64);
                ProgramInput { name, min: 0.0, max, labels, codes, calendar: None, sample }
            }
        };
        self.inputs.push(input);
    }
}

/// A label that is a number or a truth value stands for itself, as a caller would mistake its place
/// for it. The others then get numbers that nobody would take for a label. Empty if all are words.
fn codes_of(labels: &[String]) -> Vec<f64> {
    let value = |label: &String| {
        truth_value(label).or(label.parse().ok()).filter(|value: &f64| value.is_finite())
    };
    let values: Vec<Option<f64>> = labels.iter().map(value).collect();
    if values.iter().all(Option::is_none) {
        return Vec::new();
    }
    // `1.1` and `1.10` cannot both.
    let rising = sorted(values.iter().flatten().copied());
    let is_unique = |&value: &f64| {
        rising.get(rising.partition_point(|&other| other < value) + 1) != Some(&value)
    };
    let mut spare = (1001..).map(|n| -f64::from(n)).filter(|&code| !values.contains(&Some(code)));
    values.iter().filter_map(|value| value.filter(is_unique).or_else(|| spare.next())).collect()
}

/// A short number away from the mean. At the mean a standardised input is 0, which would hide a
/// wrong weight.
fn sample_value(number: &Quantity, place: usize) -> f64 {
    let end = if place.is_multiple_of(2) { number.max } else { number.min };
    let value = number.mean + (end - number.mean) / 4.0;
    let short = brief(value).parse().ok();
    short.filter(|short| (number.min..=number.max).contains(short)).unwrap_or(value)
}

impl Program {
    /// Gives the vector of the class's number and then the probabilities.
    pub(super) fn classify(&mut self, classes: &Classes, mut from: VectorId) -> VectorId {
        if let Some((off, on)) = classes.coding.filter(|&coding| coding != (0.0, 1.0)) {
            let level = (Formula::X - off.into()) / (on - off).into();
            from = self.map("From the classes' coding to 0 and 1", from, level);
        }
        if classes.output_count() < classes.labels.len() {
            let term = Term { from, weights: vec![vec![1.0], vec![-1.0]] };
            from = self.affine("One output speaks for both classes", vec![term], vec![0.0, 1.0]);
        }
        let answer = self.class_and_shares("The class, then each one's share", from);
        classes.rule.as_ref().map_or(answer, |rule| self.apply_class_rule(rule, answer))
    }

    /// The place of the greatest element, then the elements clamped to 0..=1 as shares of their
    /// sum, or equal shares if that is 0.
    fn class_and_shares(&mut self, title: &str, from: VectorId) -> VectorId {
        let class = self.push("The class with the most", 2, Operation::Greatest { from });
        let clamped = self.activate(from, Activation::Satlin);
        let total = self.total(clamped);
        let even_share = 1.0 / self.size_of(from) as f64;
        let share = Formula::X / Formula::Y.at_least(f64::MIN_POSITIVE);
        let share = Formula::ZERO.if_below(Formula::Y, || share, || even_share.into());
        let of_class = |place| Element::new(share.clone(), [place, (total, 0)]);
        let shares = self.elements(clamped).into_iter().map(of_class);
        self.formulas(title, [Element::copy((class, 0))].into_iter().chain(shares))
    }

    /// `answer` holds the class with the greatest output, and then each one's share.
    fn apply_class_rule(&mut self, rule: &ClassRule, answer: VectorId) -> VectorId {
        let shares = self.pick("The shares alone", self.elements(answer).split_off(1));
        let probabilities = self.calibrate(rule, shares);
        let mut decision = answer;
        if let Some(weights) = &rule.decision_weights {
            let weighed =
                self.multiply("Weigh the classes for the decision", probabilities, weights);
            decision = self.class_and_shares("Decide", weighed);
        }
        let mut sources = vec![(decision, 0)];
        sources.extend(self.elements(probabilities));
        self.pick("The class, then each one's probability", sources)
    }

    fn calibrate(&mut self, rule: &ClassRule, shares: VectorId) -> VectorId {
        let logit = |&shift: &f64| {
            Formula::X.at_least(rule.least_share).ln() * rule.sharpness.into() + shift.into()
        };
        let logits = self.elementwise("Calibrated logits", shares, rule.shifts.iter().map(logit));
        let calibrated =
            self.weighted_sum("Calibrated shares", &[(logits, 1.0)], Activation::Softmax);
        let above_floors = 1.0 - rule.floor * rule.shifts.len() as f64;
        let floored = Formula::X * above_floors.into() + rule.floor.into();
        self.map("No probability is 0 or 1", calibrated, floored)
    }
}
