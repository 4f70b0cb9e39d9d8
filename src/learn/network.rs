//! What a learner has learnt, apart from how it was trained: enough to predict and to be looked at.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::Radial;
use crate::net::{Activation, Net};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Network {
    Layers(Net),
    /// Nets with the same inputs and outputs, whose outputs are averaged.
    Committee(Vec<Net>),
    Radial(Radial),
}

/// One matrix of weights, with a row for each unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WeightTable {
    pub title: String,
    /// Empty where the table is not a layer's.
    pub activation: String,
    /// Whether the columns are the network's inputs, and the rows its outputs.
    pub from_inputs: bool,
    pub to_outputs: bool,
    pub weights: Vec<Vec<f64>>,
    /// Empty for a table without biases.
    pub biases: Vec<f64>,
    /// Units that sit at an end of their range on nearly every row, and so barely learn.
    pub saturated: Vec<usize>,
    /// Units that give the same output on every row.
    pub dead: Vec<usize>,
}

impl WeightTable {
    pub fn new(title: &str, weights: Vec<Vec<f64>>) -> Self {
        Self { title: title.into(), weights, ..Self::default() }
    }
}

impl Network {
    /// Maps encoded rows to scaled outputs.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        match self {
            Self::Layers(net) => net.predict(inputs),
            Self::Committee(members) => {
                let sum =
                    members.iter().map(|net| net.predict(inputs)).reduce(|sum, one| sum + one);
                sum.unwrap_or_else(Mat::new) / members.len() as f64
            }
            Self::Radial(radial) => radial.predict(inputs),
        }
    }

    /// The number of inputs, then of units in each layer; of a committee, its first member's.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Layers(net) => net.shape.sizes(),
            Self::Committee(members) => members.first().map_or(Vec::new(), |net| net.shape.sizes()),
            Self::Radial(radial) => vec![radial.inputs, radial.centres.len(), radial.biases.len()],
        }
    }

    /// Whether its parts fit together and every number is finite.
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Layers(net) => net.is_finite(),
            Self::Committee(members) => {
                let ends = |net: &Net| (net.shape.inputs(), net.shape.outputs());
                members.iter().all(|net| net.is_finite() && ends(net) == ends(&members[0]))
            }
            Self::Radial(radial) => radial.is_sound(),
        }
    }

    /// The feed-forward net, if that is what this is.
    pub fn as_layers(&self) -> Option<&Net> {
        if let Self::Layers(net) = self { Some(net) } else { None }
    }

    /// The weights, with the health of the hidden units judged on `sample`.
    pub fn tables(&self, sample: MatRef<f64>) -> Vec<WeightTable> {
        match self {
            Self::Layers(net) => layer_tables(net, sample),
            Self::Committee(members) => {
                members.first().map_or(Vec::new(), |net| layer_tables(net, sample))
            }
            Self::Radial(radial) => vec![
                WeightTable {
                    from_inputs: true,
                    ..WeightTable::new("centres", radial.centres.clone())
                },
                WeightTable {
                    to_outputs: true,
                    biases: radial.biases.clone(),
                    ..WeightTable::new("output", radial.weights.clone())
                },
            ],
        }
    }
}

fn layer_tables(net: &Net, sample: MatRef<f64>) -> Vec<WeightTable> {
    let last = net.shape.layers().len() - 1;
    let layers = net.layers().into_iter().zip(net.activations(sample)).enumerate();
    let tables = layers.map(|(index, (layer, outputs))| {
        let judged = if index < last && sample.nrows() > 1 { outputs.ncols() } else { 0 };
        let (dead, alive): (Vec<_>, Vec<_>) =
            (0..judged).partition(|&unit| is_dead(outputs.col_as_slice(unit)));
        let saturated = |&unit: &usize| is_saturated(layer.activation, outputs.col_as_slice(unit));
        let name = if index == last { "output".into() } else { format!("hidden {}", index + 1) };
        WeightTable {
            title: name,
            activation: layer.activation.to_string(),
            from_inputs: index == 0,
            to_outputs: index == last,
            saturated: alive.into_iter().filter(saturated).collect(),
            dead,
            weights: layer.weights,
            biases: layer.biases,
        }
    });
    let linear = net.linear().map(|weights| WeightTable {
        from_inputs: true,
        to_outputs: true,
        ..WeightTable::new("linear", weights)
    });
    tables.chain(linear).collect()
}

fn is_dead(outputs: &[f64]) -> bool {
    outputs.iter().all(|output| (output - outputs[0]).abs() < 1e-4)
}

fn is_saturated(activation: Activation, outputs: &[f64]) -> bool {
    let at_an_end = |output: &&f64| match activation {
        Activation::Tansig => output.abs() > 0.98,
        Activation::Logsig | Activation::SlopedLogsig(_) | Activation::Satlin => {
            (**output - 0.5).abs() > 0.49
        }
        _ => false,
    };
    outputs.iter().filter(at_an_end).count() * 10 >= outputs.len() * 9
}
