//! A model's inputs and outputs, as the training rows had them.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::class_rule::greatest;
use crate::data::ClassRule;
use crate::data::column::moments::is_flat;
use crate::data::stage::{Affine, Bounds, Real, Stage, Transform};

/// An input column, as the training rows had it.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Number(Quantity),
    Category(Category),
}

/// A column of labels. Each has an indicator, but of two labels only the second. Many labels have
/// their effects instead.
#[derive(Clone, Debug, PartialEq)]
pub struct Category {
    pub name: String,
    pub labels: Vec<String>,
    /// Each label's share of the training rows. For a missing or unknown label, each indicator is
    /// that share of the way from off to on.
    pub shares: Vec<f64>,
    /// An indicator's (off, on) values.
    pub levels: (f64, f64),
    /// For each feature, each label's effect on a target; 0 for any other. Empty for indicators.
    pub effects: Vec<Vec<f64>>,
}

impl Category {
    /// Whether the net sees its labels' effects, and no indicators.
    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    /// The labels that have an indicator.
    pub fn indicated(&self) -> Range<usize> {
        usize::from(self.labels.len() == 2)..self.labels.len()
    }

    #[inline]
    fn feature(&self, which: usize, value: f64) -> f64 {
        if let Some(effects) = self.effects.get(which) {
            return effects.get(value as usize).filter(|_| value >= 0.0).map_or(0.0, |own| *own);
        }
        let label = self.indicated().start + which;
        let (off, on) = self.levels;
        if value == label as f64 {
            on
        } else if (0.0..self.labels.len() as f64).contains(&value) {
            off
        } else {
            off + (on - off) * self.shares[label]
        }
    }
}

impl Input {
    /// The column's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Number(Quantity { name, .. }) | Self::Category(Category { name, .. }) => name,
        }
    }

    /// None for categories.
    pub fn as_number(&self) -> Option<&Quantity> {
        match self {
            Self::Number(number) => Some(number),
            Self::Category(_) => None,
        }
    }

    /// The number of features that the column gives, before lags.
    pub fn width(&self) -> usize {
        match self {
            Self::Number(number) => number.formulas() + usize::from(number.flags_blanks()),
            Self::Category(category) if category.has_effects() => category.effects.len(),
            Self::Category(category) => category.indicated().len(),
        }
    }

    /// One of those features, from the number or the label's index; NaN is a missing cell.
    #[inline]
    pub fn feature(&self, which: usize, value: f64) -> f64 {
        match self {
            Self::Number(number) => match number.features.blank_levels {
                Some((off, on)) if which == number.formulas() => {
                    if value.is_nan() {
                        on
                    } else {
                        off
                    }
                }
                _ => number.formula(which, if value.is_nan() { number.mean } else { value }),
            },
            Self::Category(category) => category.feature(which, value),
        }
    }

    /// Whether that feature is only ever off or on.
    pub fn is_indicator(&self, which: usize) -> bool {
        match self {
            Self::Number(number) => which == number.formulas(),
            Self::Category(category) => !category.has_effects(),
        }
    }

    /// `age`, `blank(age)`, `sin(wind)`, `sex=male` or `effect(district)`.
    pub fn feature_names(&self) -> Vec<String> {
        let name = self.name();
        let count = |number: usize| if number > 1 { number.to_string() } else { String::new() };
        match self {
            Self::Number(number) => {
                let feature = |which: usize| match which {
                    _ if self.is_indicator(which) => format!("blank({name})"),
                    _ if !number.is_angle() => name.into(),
                    _ => format!("{}{}({name})", ["sin", "cos"][which % 2], count(which / 2 + 1)),
                };
                (0..self.width()).map(feature).collect()
            }
            Self::Category(category) if category.has_effects() => (1..=self.width())
                .map(|number| format!("effect{}({name})", count(number)))
                .collect(),
            Self::Category(category) => {
                let labels = &category.labels[category.indicated()];
                labels.iter().map(|label| format!("{name}={label}")).collect()
            }
        }
    }
}

/// A numeric input or target. Its range and mean are in its own units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quantity {
    pub name: String,
    pub min: f64,
    pub max: f64,
    /// Fills the missing cells of an input.
    pub mean: f64,
    /// From the user's units to the net's.
    pub stages: Vec<Stage>,
    /// What its cells had beside their numbers, such as `kg`.
    pub unit: Option<String>,
    /// Its cells were durations, each with its hours.
    pub has_hours: bool,
    /// Of a target: the ends beyond which it had only limits, and never a value.
    pub measurable: Option<Bounds>,
    pub features: NumberFeatures,
}

/// What the net sees of an input of numbers. By default that is just the result of its stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NumberFeatures {
    /// Of an angle, whose stages give θ in radians: the net sees sin kθ and cos kθ for k up to this.
    pub waves: usize,
    /// The (off, on) values of a last feature, which is on for a blank.
    pub blank_levels: Option<(f64, f64)>,
}

impl Quantity {
    /// Whether it is an input that comes round again.
    pub fn is_angle(&self) -> bool {
        self.features.waves > 0
    }

    /// Whether it is an input whose blanks the net is told of.
    pub fn flags_blanks(&self) -> bool {
        self.features.blank_levels.is_some()
    }

    /// How many of an input's features are functions of its value. Any flag comes after them.
    pub fn formulas(&self) -> usize {
        (2 * self.features.waves).max(1)
    }

    /// One of those features.
    #[inline]
    pub fn formula<T: Real>(&self, which: usize, value: T) -> T {
        let encoded = self.encode(value);
        if !self.is_angle() {
            return encoded;
        }
        let [turns, phase] = [(which / 2 + 1) as f64, (which % 2) as f64 * FRAC_PI_2];
        (encoded * turns.into() + phase.into()).sin()
    }

    /// From the user's units to the net's.
    #[inline]
    pub fn encode<T: Real>(&self, value: T) -> T {
        self.stages.apply(value)
    }

    /// From the net's units to the user's.
    #[inline]
    pub fn decode<T: Real>(&self, scaled: T) -> T {
        self.stages.invert(scaled)
    }

    /// The last stage.
    pub fn scaling(&self) -> Affine {
        match self.stages.last() {
            Some(Stage::Affine(affine)) => *affine,
            _ => Affine { gain: 1.0, offset: 0.0 },
        }
    }

    /// The one affine map that its stages come to over the training range, if they do.
    pub fn as_affine(&self) -> Option<Affine> {
        let (Stage::Affine(affine), earlier) = self.stages.split_last()? else { return None };
        (earlier.is_identity_between(self.min, self.max) && !self.is_angle()).then_some(*affine)
    }

    /// A scaled value as it would be without a clip before the scaling.
    pub(in crate::data) fn unclipped(&self, scaled: f64) -> f64 {
        let [Stage::SoftClip(clip), Stage::Affine(affine)] = self.stages[..] else { return scaled };
        let clipped = affine.invert(scaled);
        if (clip.low..=clip.high).contains(&clipped) {
            scaled
        } else {
            affine.apply(clip.invert(clipped))
        }
    }

    /// Whether it has one value in every training row.
    pub fn is_constant(&self) -> bool {
        is_flat(self.min, self.max)
    }

    /// Whether the net sees its log.
    pub fn is_logged(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::Log(_)))
    }

    /// The limits that it is never predicted beyond, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.stages.iter().find_map(|stage| match stage {
            Stage::Bounds(bounds) => Some(*bounds),
            _ => None,
        })
    }

    /// Whether one that was loaded has finite numbers and sensible stages.
    pub(in crate::data) fn is_sound(&self) -> bool {
        [self.min, self.max, self.mean].iter().all(|value| value.is_finite())
            && self.stages.is_sound()
            && self.features.waves <= 100
            && self.features.blank_levels.is_none_or(|(off, on)| (on - off).is_finite())
    }
}

/// The targets, as the training rows had them.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// No target, as in clustering.
    Nothing,
    Numbers(Vec<Quantity>),
    Classes(Classes),
}

/// A target of labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Classes {
    pub name: String,
    pub labels: Vec<String>,
    /// The outputs' (off, on) values; two classes then share one output, on for the first.
    /// Without it there is an output per class, which is its probability.
    pub coding: Option<(f64, f64)>,
    /// A model of format 1 has none.
    pub rule: Option<ClassRule>,
}

impl Classes {
    /// The number of outputs that a net needs for them.
    pub fn output_count(&self) -> usize {
        if self.coding.is_some() && self.labels.len() == 2 { 1 } else { self.labels.len() }
    }

    /// What a net is to give for rows of these classes.
    pub(in crate::data) fn outputs(&self, classes: &[f64]) -> Mat<f64> {
        let (off, on) = self.coding.unwrap_or((0.0, 1.0));
        let level = |row: usize, output| if classes[row] == output as f64 { on } else { off };
        Mat::from_fn(classes.len(), self.output_count(), level)
    }

    /// How strongly a row's outputs speak for a label: 0 at off and 1 at on.
    fn support(&self, outputs: MatRef<f64>, row: usize, label: usize) -> f64 {
        let (off, on) = self.coding.unwrap_or((0.0, 1.0));
        let level = |output: usize| (outputs[(row, output)] - off) / (on - off);
        if label < self.output_count() { level(label) } else { 1.0 - level(0) }
    }

    /// One column of class indices.
    pub(super) fn decide(&self, outputs: MatRef<f64>) -> Mat<f64> {
        if let Some(rule) = self.rule.as_ref().filter(|rule| rule.decision_weights.is_some()) {
            return rule.decide(&self.probabilities(outputs));
        }
        Mat::from_fn(outputs.nrows(), 1, |row, _| {
            greatest(self.labels.len(), |label| self.support(outputs, row, label)) as f64
        })
    }

    /// A column per label. Coded outputs are clamped to their range first.
    pub(super) fn probabilities(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let labels = self.labels.len();
        let support = |row, label| self.support(outputs, row, label).clamp(0.0, 1.0);
        let sums: Vec<f64> = (0..outputs.nrows())
            .map(|row| (0..labels).map(|label| support(row, label)).sum())
            .collect();
        let mut shares = Mat::from_fn(outputs.nrows(), labels, |row, label| {
            if sums[row] > 0.0 { support(row, label) / sums[row] } else { 1.0 / labels as f64 }
        });
        if let Some(rule) = &self.rule {
            rule.apply(&mut shares);
        }
        shares
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn a_missing_or_unknown_label_gets_the_average_of_each_indicator() {
        let input = Input::Category(Category {
            name: "wood".into(),
            labels: ["ash", "elm", "oak"].map(String::from).into(),
            shares: vec![0.5, 0.25, 0.25],
            levels: (-1.0, 1.0),
            effects: Vec::new(),
        });
        let features = |value| [0, 1, 2].map(|which| input.feature(which, value));
        assert_eq!(features(1.0), [-1.0, 1.0, -1.0]);
        assert_eq!([features(f64::NAN), features(3.0)], [[0.0, -0.5, -0.5]; 2]);
    }

    #[test]
    fn two_coded_classes_share_one_output() {
        let labels = vec!["yes".into(), "no".into()];
        let classes = Classes { name: "ok".into(), labels, coding: Some((-1.0, 1.0)), rule: None };
        let outputs = mat![[0.5], [-3.0]];
        assert_eq!(classes.probabilities(outputs.as_ref()), mat![[0.75, 0.25], [0.0, 1.0]]);
        assert_eq!(classes.decide(outputs.as_ref()), mat![[0.0], [1.0]]);
    }
}
