//! A model as a short program over vectors, which every format can spell.
//!
//! Vector 0 holds the features of a row of inputs. Step k makes vector k + 1 from earlier ones, and
//! the last vector is the answer.

use serde::Serialize;
use serde_json::Value;

use crate::data::stage::Formula;
use crate::learn::network::feature_map::PiecewiseLine;
use crate::math::net::Activation;

/// Names a vector: 0 for the features, and k + 1 for what step k makes.
pub type VectorId = usize;

/// A model's inputs, its outputs, and the steps from the one to the other.
#[derive(Serialize)]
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
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
pub enum FeatureRule {
    /// The input as it is.
    Number,
    /// `on` for this one of `labels` labels, and `off` for the others.
    Indicator { label: usize, labels: usize, off: f64, on: f64 },
}

/// An operation, with the comment that introduces it in an export.
#[derive(Serialize)]
pub struct Instruction {
    pub title: String,
    /// The length of the vector that it makes.
    pub size: usize,
    #[serde(flatten)]
    pub operation: Operation,
}

/// How a vector is made from earlier ones. `interpreter` is the exact definition of each.
#[derive(Serialize)]
#[serde(tag = "operation", rename_all = "lowercase")]
pub enum Operation {
    /// activation(biases + Σ weights · vector). A logsig's slope has gone into the weights.
    Layer { terms: Vec<Term>, biases: Vec<f64>, activation: Activation },
    /// exp(−sharpness · d) for each centre, where d is r² = ‖vector − centre‖², or √(r² + tip).
    Radial { from: VectorId, centres: Vec<Vec<f64>>, sharpness: f64, tip: Option<f64> },
    /// The vector, and then the value of each curve.
    Curves { from: VectorId, curves: Vec<PiecewiseLine> },
    /// The vector, and then the product of each of these pairs of its elements.
    Products { from: VectorId, pairs: Vec<(usize, usize)> },
    /// A formula for each element. A template gets them spelt in its own language.
    Elementwise {
        from: VectorId,
        #[serde(skip)]
        formulas: Vec<Formula>,
    },
    /// The mean of these vectors, element by element.
    Mean { of: Vec<VectorId> },
    /// The least ‖vector − centre‖².
    Nearest { from: VectorId, centres: Vec<Vec<f64>> },
    /// These elements of these vectors.
    Pick { sources: Vec<(VectorId, usize)> },
    /// The place of the first largest element, then the elements clamped to 0..=1 as shares of
    /// their sum, or equal shares if that is 0.
    Classify { from: VectorId },
}

/// A matrix times a vector.
#[derive(Serialize)]
pub struct Term {
    pub from: VectorId,
    /// A row for each unit.
    pub weights: Vec<Vec<f64>>,
}

impl Program {
    /// Adds a step, and gives the vector that it makes.
    pub fn push(&mut self, title: &str, size: usize, operation: Operation) -> VectorId {
        self.steps.push(Instruction { title: title.into(), size, operation });
        self.steps.len()
    }
    /// How many elements a vector has.
    pub fn size_of(&self, vector: VectorId) -> usize {
        vector.checked_sub(1).map_or(self.features.len(), |step| self.steps[step].size)
    }
}
