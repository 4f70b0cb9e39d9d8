//! A model as a short program over vectors, which every format can spell.
//!
//! Vector 0 holds the features of a row of inputs. Step k makes vector k + 1 from earlier ones, and
//! the last vector is the answer.

use serde::Serialize;
use serde_json::Value;

use crate::blend::Curve;
use crate::data::stage::Formula;
use crate::net::Activation;

/// A vector's number.
pub type Vector = usize;

#[derive(Serialize)]
pub struct Program {
    /// What kind of network this is, in a phrase.
    pub network: String,
    /// The network's own fields in the JSON export.
    #[serde(skip)]
    pub stored: Value,
    pub inputs: Vec<Inlet>,
    pub outputs: Vec<Outlet>,
    /// The classes, which the first output then counts from 0; empty for numeric targets.
    pub labels: Vec<String>,
    /// Whether the inputs are earlier rows of a series.
    pub series: bool,
    /// The level of the intervals among the outputs, such as `90%`.
    pub interval: Option<String>,
    /// The numbers that stand for a missing value, beside NaN.
    pub marks: Vec<f64>,
    /// The words that do, in capitals.
    pub word_marks: Vec<String>,
    pub features: Vec<Feature>,
    pub steps: Vec<Step>,
}

/// One value that the caller gives.
#[derive(Clone, Serialize)]
pub struct Inlet {
    pub name: String,
    /// In the training rows.
    pub min: f64,
    pub max: f64,
    /// A category's labels, which the value counts from 0; empty for a number.
    pub labels: Vec<String>,
    pub sample: f64,
}

/// One value of the answer.
#[derive(Serialize)]
pub struct Outlet {
    pub name: String,
    /// What nntop itself answers to the inputs' samples.
    pub sample: f64,
}

#[derive(Serialize)]
pub struct Feature {
    pub input: usize,
    /// The feature's value where the input is missing, or is no label's number.
    pub fill: f64,
    #[serde(flatten)]
    pub rule: Rule,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
pub enum Rule {
    /// The input as it is.
    Number,
    /// `on` for this one of `labels` labels, and `off` for the others.
    Indicator { label: usize, labels: usize, off: f64, on: f64 },
}

#[derive(Serialize)]
pub struct Step {
    pub title: String,
    /// The length of the vector that it makes.
    pub size: usize,
    #[serde(flatten)]
    pub operation: Operation,
}

#[derive(Serialize)]
#[serde(tag = "operation", rename_all = "lowercase")]
pub enum Operation {
    /// activation(biases + Σ weights · vector). A logsig's slope has gone into the weights.
    Layer {
        terms: Vec<Term>,
        biases: Vec<f64>,
        activation: Activation,
    },
    /// exp(−sharpness · d) for each centre, where d is r² = ‖vector − centre‖², or √(r² + tip).
    Bumps {
        from: Vector,
        centres: Vec<Vec<f64>>,
        sharpness: f64,
        tip: Option<f64>,
    },
    /// The vector, and then the value of each curve.
    Curves {
        from: Vector,
        curves: Vec<Curve>,
    },
    /// The vector, and then the product of each of these pairs of its elements.
    Products {
        from: Vector,
        pairs: Vec<(usize, usize)>,
    },
    /// A formula for each element. A template gets them spelt in its own language.
    Elementwise {
        from: Vector,
        #[serde(skip)]
        formulas: Vec<Formula>,
    },
    Mean {
        of: Vec<Vector>,
    },
    /// The least ‖vector − centre‖².
    Nearest {
        from: Vector,
        centres: Vec<Vec<f64>>,
    },
    /// These elements of these vectors.
    Pick {
        sources: Vec<(Vector, usize)>,
    },
    /// The place of the first largest element, then the elements clamped to 0..=1 as shares of
    /// their sum, or equal shares if that is 0.
    Classify {
        from: Vector,
    },
}

#[derive(Serialize)]
pub struct Term {
    pub from: Vector,
    /// A row for each unit.
    pub weights: Vec<Vec<f64>>,
}

impl Program {
    pub fn size_of(&self, vector: Vector) -> usize {
        vector.checked_sub(1).map_or(self.features.len(), |step| self.steps[step].size)
    }
}
