//! A model as a short program over vectors, which every format can spell.
//!
//! Vector 0 holds the features of a row of inputs. Step k makes vector k + 1 from earlier ones, and
//! one of them is the answer. Most steps are formulas, which need no code in any format.

use serde::Serialize;
use serde_json::Value;

use super::precision::Precision;
use crate::data::CalendarPart;
use crate::data::stage::Formula;
use crate::learn::network::feature_map::PiecewiseLine;

/// Names a vector: 0 for the features, and k + 1 for what step k makes.
pub type VectorId = usize;
/// Names one element: a vector, and a place in it.
pub type Place = (VectorId, usize);

/// A model's inputs, its outputs, and the steps from the one to the other.
#[derive(Default, Serialize)]
pub struct Program {
    /// What kind of network this is, in a phrase.
    pub network: String,
    /// The network's own fields in the JSON export.
    #[serde(skip)]
    pub stored: Value,
    pub inputs: Vec<ProgramInput>,
    pub outputs: Vec<ProgramOutput>,
    /// The classes, which the first output then counts from 0; empty for numeric targets.
    pub labels: Vec<String>,
    /// Whether the inputs are earlier rows of a series.
    pub series: bool,
    /// The level of the intervals among the outputs, such as `90%`.
    pub interval: Option<String>,
    /// The numbers that stand for a missing value, beside NaN.
    pub missing_numbers: Vec<f64>,
    /// The words that do, in capitals.
    pub missing_words: Vec<String>,
    pub features: Vec<Feature>,
    pub steps: Vec<Instruction>,
    /// The vector of the outputs, but for any slopes.
    pub answer: VectorId,
    pub slopes: Option<SlopeLoop>,
    pub precision: Precision,
}

/// After all other steps, those that make slopes run once for each numeric input.
#[derive(Serialize)]
pub struct SlopeLoop {
    /// Places in [`Program::inputs`].
    pub inputs: Vec<usize>,
    /// What each run gives. Among the outputs, one element's slopes by every input stand together.
    pub result: VectorId,
}

/// One value that the caller gives.
#[derive(Clone, Serialize)]
pub struct ProgramInput {
    pub name: String,
    /// The range in the training rows.
    pub min: f64,
    pub max: f64,
    /// A category's labels; empty for a number.
    pub labels: Vec<String>,
    /// The value that stands for each label, where some labels are numbers themselves. Otherwise
    /// it is empty, and the value is the label's place from 0.
    pub codes: Vec<f64>,
    /// Of a part of a calendar: the column of stamps that it is of, and which part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calendar: Option<(String, CalendarPart)>,
    /// Its value in the sample row, by which users can check an export.
    pub sample: f64,
}

impl ProgramInput {
    /// What the features are made from: a number as it is, or a label's place.
    pub fn read(&self, value: f64) -> f64 {
        if self.codes.is_empty() {
            return value;
        }
        self.codes.iter().position(|&code| code == value).map_or(f64::NAN, |place| place as f64)
    }
}

/// One value of the answer.
#[derive(Serialize)]
pub struct ProgramOutput {
    pub name: String,
    /// What nntop itself answers to the inputs' samples.
    pub sample: f64,
    /// What single precision costs it, unless it is a class or a flag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_error: Option<String>,
}

impl ProgramOutput {
    /// From its name and its sample.
    pub fn new((name, sample): (String, f64)) -> Self {
        Self { name, sample, largest_error: None }
    }
}

/// One element of vector 0, made from one input.
#[derive(Serialize)]
pub struct Feature {
    /// A place in [`Program::inputs`].
    pub input: usize,
    /// The feature's value where the input is missing, or stands for no label.
    pub fill: f64,
    #[serde(flatten)]
    pub rule: FeatureRule,
}

/// How an input that is present becomes a feature.
#[derive(Clone, Serialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
pub enum FeatureRule {
    /// The input as it is.
    Number,
    /// `on` for this one of `labels` labels, and `off` for the others.
    Indicator { label: usize, labels: usize, off: f64, on: f64 },
    /// One of these values for each of `labels` labels.
    Effect { values: Vec<f64>, labels: usize },
}

/// An operation, with the comment that introduces it in an export.
#[derive(Serialize)]
pub struct Instruction {
    pub title: String,
    /// The length of the vector that it makes.
    pub size: usize,
    /// Whether it is in the [`SlopeLoop`].
    pub is_slope: bool,
    /// The vector whose step declares its weights: its own, or the one that it is the slope of.
    pub weights_of: VectorId,
    #[serde(flatten)]
    pub operation: Operation,
    /// Its formulas again, if it has any, in as few loops as will do.
    #[serde(skip)]
    pub strides: Vec<Stride>,
}

/// `count` elements from the `first` on, which share its formula. From each to the next, every
/// operand moves one place on, unless it is alone in its vector.
pub struct Stride {
    pub first: usize,
    pub count: usize,
    pub element: Element,
}

/// How a vector is made from earlier ones. `interpreter` is the exact definition of each.
#[derive(Clone, Serialize)]
#[serde(tag = "operation", rename_all = "lowercase")]
pub enum Operation {
    /// biases + Σ weights · vector
    Sums { terms: Vec<Term>, biases: Vec<f64> },
    /// A formula for each element. A template gets them spelt in its own language.
    Formulas {
        #[serde(skip)]
        elements: Vec<Element>,
    },
    /// ‖vector − centre‖² for each centre.
    Distances { from: VectorId, centres: Vec<Vec<f64>> },
    /// The first centre that is nearest to the vector.
    Nearest { from: VectorId, centres: Vec<Vec<f64>> },
    /// The value of each curve.
    Curves { from: VectorId, curves: Vec<PiecewiseLine> },
    /// The place of the first greatest element, and then its value.
    Greatest { from: VectorId },
    /// In the [`SlopeLoop`]: 1 for the input whose turn it is, and 0 for the others.
    Direction,
}

/// A matrix times a vector.
#[derive(Clone, Serialize)]
pub struct Term {
    pub from: VectorId,
    /// A row for each unit.
    pub weights: Vec<Vec<f64>>,
}

/// A formula of some elements of earlier vectors.
#[derive(Clone)]
pub struct Element {
    pub formula: Formula,
    pub operands: Vec<Place>,
}

impl Element {
    /// The slope of whatever does not move.
    pub const ZERO: Self = Self { formula: Formula::ZERO, operands: Vec::new() };

    /// `Formula::X` is the first of the operands, and `Formula::Y` the second.
    pub fn new(formula: Formula, operands: impl Into<Vec<Place>>) -> Self {
        Self { formula, operands: operands.into() }
    }

    /// Another element, as it is.
    pub fn copy(place: Place) -> Self {
        Self::new(Formula::X, [place])
    }

    /// Adds an operand, and gives what stands for it in the formula.
    pub fn reads(&mut self, place: Place) -> Formula {
        self.operands.push(place);
        Formula::Operand(self.operands.len() - 1)
    }
}

impl Program {
    /// Adds a step, and gives the vector that it makes.
    pub fn push(&mut self, title: &str, size: usize, operation: Operation) -> VectorId {
        let vector = self.steps.len() + 1;
        let title = title.into();
        let mut strides = Vec::new();
        if let Operation::Formulas { elements } = &operation {
            let mut first = 0;
            for alike in elements.chunk_by(|element, next| self.goes_on(element, next)) {
                strides.push(Stride { first, count: alike.len(), element: alike[0].clone() });
                first += alike.len();
            }
        }
        self.steps.push(Instruction {
            title,
            size,
            is_slope: false,
            weights_of: vector,
            operation,
            strides,
        });
        vector
    }

    /// Whether `next` continues a [`Stride`], whose formula must read an operand that moves.
    fn goes_on(&self, element: &Element, next: &Element) -> bool {
        let moves = |&(vector, _): &Place| self.size_of(vector) > 1;
        let moved = |place: &Place| (place.0, place.1 + usize::from(moves(place)));
        let mut operands = element.operands.iter().enumerate();
        element.operands.iter().map(moved).eq(next.operands.iter().copied())
            && element.formula == next.formula
            && operands.any(|(operand, place)| moves(place) && element.formula.uses(operand))
    }

    /// How many elements a vector has.
    pub fn size_of(&self, vector: VectorId) -> usize {
        vector.checked_sub(1).map_or(self.features.len(), |step| self.steps[step].size)
    }
}
