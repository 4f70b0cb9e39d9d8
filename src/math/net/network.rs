//! A shape with its weights, and the layer-by-layer form in which it is stored and exchanged.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::chunk::{Chunk, RowSelection};
use super::{Activation, Layer, NetError, Shape};
use crate::cancel::uncancellable;

/// A feed-forward network with its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Net {
    pub shape: Shape,
    /// In the order that [`Shape`] describes.
    pub weights: Vec<f64>,
}

/// One layer, in the form that files and other programs use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerWeights {
    #[serde(with = "by_name")]
    pub activation: Activation,
    /// A row per unit.
    pub weights: Vec<Vec<f64>>,
    pub biases: Vec<f64>,
}

/// Unknown fields are allowed, so that a whole exported model can serve as a start.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Net")]
struct Stored {
    layers: Vec<LayerWeights>,
    #[serde(default)]
    linear: Option<Vec<Vec<f64>>>,
}

impl Net {
    /// A linear layer, from a column of slopes and a bias for each output.
    pub fn affine(slopes: MatRef<f64>, biases: &[f64]) -> Net {
        let units = slopes.col_iter().zip(biases);
        let weights =
            units.flat_map(|(slopes, bias)| slopes.iter().chain([bias])).copied().collect();
        Net {
            shape: Shape::single_layer(slopes.nrows(), biases.len(), Activation::Purelin),
            weights,
        }
    }

    /// Checks that the sizes fit together. `linear` has a row per output and a weight per input.
    pub fn from_layers(
        layers: Vec<LayerWeights>,
        linear: Option<Vec<Vec<f64>>>,
    ) -> Result<Net, NetError> {
        let inputs = layers.first().and_then(|layer| layer.weights.first()).map_or(0, Vec::len);
        let sizes = layers
            .iter()
            .map(|layer| Layer { units: layer.weights.len(), activation: layer.activation });
        let shape = Shape::new(inputs, sizes.collect(), linear.is_some())?;
        if let Some(linear) = &linear {
            if !shape.has_linear() {
                return Err(NetError::LinearWithoutHidden);
            }
            if linear.len() != shape.outputs() || linear.iter().any(|row| row.len() != inputs) {
                return Err(NetError::LinearSize { outputs: shape.outputs(), inputs });
            }
        }
        let mut weights = Vec::with_capacity(shape.weight_count());
        for (layer, (given, layout)) in (1..).zip(layers.iter().zip(shape.layouts())) {
            let units = layout.units;
            let inputs = layout.inputs;
            if given.biases.len() != units {
                return Err(NetError::BiasCount { layer, found: given.biases.len(), units });
            }
            for (index, row) in given.weights.iter().enumerate() {
                if row.len() != inputs {
                    let unit = index + 1;
                    let found = row.len();
                    return Err(NetError::WeightCount { layer, unit, found, inputs });
                }
                weights.extend(row);
                weights.push(given.biases[index]);
                if let Some(linear) = linear.as_ref().filter(|_| layer == layers.len()) {
                    weights.extend(&linear[index]);
                }
            }
        }
        Ok(Net { shape, weights })
    }

    /// The weights layer by layer, without the linear connection.
    pub fn layers(&self) -> Vec<LayerWeights> {
        let layers = self.shape.layouts().iter().map(|layout| {
            let units = self.weights[layout.weights()].chunks(layout.features);
            LayerWeights {
                activation: layout.activation,
                weights: units.clone().map(|unit| unit[..layout.inputs].to_vec()).collect(),
                biases: units.map(|unit| unit[layout.inputs]).collect(),
            }
        });
        layers.collect()
    }

    /// The linear connection: a row per output and a weight per input.
    pub fn linear(&self) -> Option<Vec<Vec<f64>>> {
        let layout = self.shape.output_layout();
        let units = self.weights[layout.weights()].chunks(layout.features);
        let rows = units.map(|unit| unit[layout.inputs + 1..].to_vec());
        self.shape.has_linear().then(|| rows.collect())
    }

    /// For each output: its weights on the layer before, its bias, and any weights on the inputs.
    pub fn output_units_mut(&mut self) -> impl Iterator<Item = (&mut [f64], &mut f64, &mut [f64])> {
        let layout = self.shape.output_layout();
        self.weights[layout.weights()].chunks_mut(layout.features).map(|unit| {
            let (before, rest) = unit.split_at_mut(layout.inputs);
            let (bias, on_inputs) = rest.split_at_mut(1);
            (before, &mut bias[0], on_inputs)
        })
    }

    /// Whether every weight is a number. Reading checks sizes only, since the state of a diverged
    /// run must open too.
    pub fn is_finite(&self) -> bool {
        self.weights.iter().all(|weight| weight.is_finite())
    }

    /// The outputs for each row of inputs.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        uncancellable(|token| self.shape.forward(&self.weights, inputs, token))
    }

    /// The outputs of each layer, for a small sample of rows.
    pub fn activations(&self, inputs: MatRef<f64>) -> Vec<Mat<f64>> {
        let rows = inputs.nrows();
        let mut chunk = Chunk::new(&self.shape, &self.weights, 0);
        chunk.forward(inputs, &RowSelection::Run(0..rows));
        let layers = self.shape.layouts().iter().map(|layout| {
            Mat::from_fn(rows, layout.units, |row, i| chunk.column(layout.first_output() + i)[row])
        });
        layers.collect()
    }
}

impl TryFrom<Stored> for Net {
    type Error = NetError;

    fn try_from(stored: Stored) -> Result<Net, NetError> {
        Net::from_layers(stored.layers, stored.linear)
    }
}

impl From<Net> for Stored {
    fn from(net: Net) -> Stored {
        Stored { layers: net.layers(), linear: net.linear() }
    }
}

/// An activation as the text that the command line takes, which other programs can write too.
mod by_name {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::Activation;

    pub fn serialize<S: Serializer>(activation: &Activation, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(activation)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Activation, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;
    use crate::math::net::tests::cases;

    const SMALL: &str = r#"{"title": "other fields are ignored", "layers": [
        {"activation": "ReLU", "weights": [[1, 2], [3, -4]], "biases": [0.5, 0]},
        {"activation": "linear", "weights": [[10, 20]], "biases": [1]}], "linear": [[100, 1000]]}"#;

    #[test]
    fn a_net_written_elsewhere_computes_what_it_says() {
        let net: Net = serde_json::from_str(SMALL).unwrap();
        let inputs = mat![[1.0, 2.0]];
        assert_eq!(net.activations(inputs.as_ref()), [mat![[5.5, 0.0]], mat![[2156.0]]]);
        assert_eq!(net.predict(inputs.as_ref()), mat![[2156.0]]);
    }

    #[test]
    fn every_format_keeps_every_bit() {
        for net in cases(40).map(|case| case.net) {
            let json = serde_json::to_string(&net).unwrap();
            assert_eq!(serde_json::from_str::<Net>(&json).unwrap(), net);
            assert_eq!(ron::from_str::<Net>(&ron::to_string(&net).unwrap()).unwrap(), net);
            assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&net).unwrap()), Ok(net));
        }
    }

    #[test]
    fn misshapen_layers_are_refused_by_place() {
        let cases = [
            ("[3, -4]", "[3]", "unit 2 of layer 1 has 1 weight, but the layer has 2 inputs"),
            ("[10, 20]", "[10, 20, 30]", "unit 1 of layer 2 has 3 weights"),
            ("[0.5, 0]", "[0.5]", "layer 1 needs a bias for each row of weights: 2, not 1"),
            ("[[10, 20]]", "[]", "layer 2 has no units"),
            ("[[100, 1000]]", "[[100]]", "`linear` must have 1 row"),
            ("ReLU", "softmax", "only the output layer"),
            ("ReLU", "rellu", "did you mean `relu`"),
        ];
        for (good, bad, message) in cases {
            let error = serde_json::from_str::<Net>(&SMALL.replace(good, bad)).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
    }
}
