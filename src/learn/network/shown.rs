//! What viewers are shown of a network: its weights as tables, the health of its units, and any
//! picture of its own.

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use crate::math::net::{Activation, Net};

/// One matrix of weights, with a row for each unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WeightTable {
    pub title: String,
    /// Empty where the table is not a layer's.
    pub activation: String,
    /// Whether the columns are the network's inputs, and the rows its outputs.
    pub from_inputs: bool,
    pub to_outputs: bool,
    /// The names of the columns, where they are neither inputs nor units.
    pub sources: Vec<String>,
    pub weights: Vec<Vec<f64>>,
    /// Empty for a table without biases.
    pub biases: Vec<f64>,
    /// Units that sit at an end of their range on nearly every row, and so barely learn.
    pub saturated: Vec<usize>,
    /// Units that give the same output on every row.
    pub dead: Vec<usize>,
}

impl WeightTable {
    /// Bare weights, with no biases and nothing known of the units.
    pub fn new(title: &str, weights: Vec<Vec<f64>>) -> Self {
        Self { title: title.into(), weights, ..Self::default() }
    }
}

/// A table for each layer and for any linear connection. Hidden units are judged on `sample`.
pub fn layer_tables(net: &Net, sample: MatRef<f64>) -> Vec<WeightTable> {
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
            sources: Vec::new(),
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

/// A blend's last layer: the share of each recipe in each output.
pub fn share_table(blend: &Blend) -> WeightTable {
    let shares: Vec<f64> = blend.components.iter().map(|component| component.share).collect();
    WeightTable {
        to_outputs: true,
        sources: blend.components.iter().map(|component| component.recipe.clone()).collect(),
        ..WeightTable::new("shares", vec![shares; blend.outputs])
    }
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

/// Each form has a pane of its own in the dashboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    /// Points among the inputs.
    Centres(Vec<Vec<f64>>),
    /// A self-organising map.
    Lattice(Lattice),
    /// Named rows of patterns, whose values lie between −1 and 1.
    Patterns(Vec<(String, Vec<Vec<f64>>)>),
}

/// A map's grid, with a figure for each unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lattice {
    pub columns: usize,
    /// Points among the inputs.
    pub units: Vec<Vec<f64>>,
    /// Pairs of neighbours.
    pub links: Vec<(usize, usize)>,
    pub hits: Vec<usize>,
    /// The mean distance to its neighbours.
    pub gaps: Vec<f64>,
}

impl Picture {
    /// The points that lie among the inputs.
    pub fn points_mut(&mut self) -> &mut [Vec<f64>] {
        match self {
            Self::Centres(points) | Self::Lattice(Lattice { units: points, .. }) => points,
            Self::Patterns(_) => &mut [],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_is_dead_if_it_never_changes_and_saturated_if_it_stays_at_an_end() {
        let net = r#"{"layers": [
            {"activation": "tansig", "weights": [[1], [0], [50]], "biases": [0, 0.5, 0]},
            {"activation": "purelin", "weights": [[0, 0, 0]], "biases": [0]}]}"#;
        let sample = faer::mat![[-1.0], [0.5], [1.0]];
        let tables = layer_tables(&serde_json::from_str(net).unwrap(), sample.as_ref());
        assert_eq!(tables[0].dead, [1]);
        assert_eq!(tables[0].saturated, [2]);
        assert!(tables[1].dead.is_empty(), "outputs are not judged");
    }
}
