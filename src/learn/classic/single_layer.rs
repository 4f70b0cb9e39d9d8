//! One layer of units that is changed a row at a time: as in the perceptron and the Adaline.

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Part};
use crate::learn::{LearnError, Network};
use crate::math::net::{Activation, Layer, Net, Shape};
use crate::math::vector::dot;

/// A net with no hidden layer.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SingleLayer(Net);

/// A row's inputs, and the 1 that the bias multiplies.
pub fn with_bias(part: &Part, row: usize) -> Vec<f64> {
    part.inputs.row(row).iter().copied().chain([1.0]).collect()
}

impl SingleLayer {
    /// A unit for each of the data's outputs, with every weight 0.
    pub fn zeroed(activation: Activation, data: &Dataset) -> Result<Self, LearnError> {
        let layer = Layer { units: data.codec.output_count(), activation };
        let shape = Shape::new(data.codec.feature_count(), vec![layer], false)?;
        Ok(Self(Net { weights: vec![0.0; shape.weight_count()], shape }))
    }

    /// For each unit, moves its weights by `factor(sum, target, x)` · x, summed over `rows`.
    pub fn learn(
        &mut self,
        part: &Part,
        rows: std::ops::Range<usize>,
        factor: impl Fn(f64, f64, &[f64]) -> f64,
    ) {
        let before = self.0.weights.clone();
        let width = self.0.shape.inputs() + 1;
        for row in rows {
            let x = with_bias(part, row);
            let units = before.chunks(width).zip(self.0.weights.chunks_mut(width));
            for ((before, weights), &target) in units.zip(part.targets.row(row).iter()) {
                let factor = factor(dot(before, &x), target, &x);
                for (weight, x) in weights.iter_mut().zip(&x) {
                    *weight += factor * x;
                }
            }
        }
    }

    /// A copy of the net.
    pub fn network(&self) -> Network {
        Network::Layers(self.0.clone())
    }

    /// Takes back the weights that [`Self::network`] gave.
    pub fn adopt(&mut self, network: &Network) {
        if let Some(net) = network.as_layers() {
            self.0 = net.clone();
        }
    }
}
