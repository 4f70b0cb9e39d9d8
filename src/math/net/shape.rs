//! The layers of a network, and where each keeps its weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::error::{MOST_LAYERS, MOST_UNITS, MOST_WEIGHTS};
use super::{Activation, Loss, NetError};

/// Units that share an activation, each connected to every output of the layer before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub units: usize,
    pub activation: Activation,
}

/// Which way a network's outputs must move with its inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Trends {
    /// For each input: 1 if the answer may only rise with it, −1 if it may only fall, or else 0.
    pub inputs: Vec<i8>,
    /// For each output: 1 if it rises with the answer, and −1 if it falls.
    pub outputs: Vec<i8>,
}

/// A network without its weights.
///
/// A vector of weights runs layer by layer and unit by unit. Each unit has a weight per output of
/// the layer before, then its bias, then (an output unit under a linear connection) a weight per
/// input of the network. What those weights multiply, the bias's 1 included, are its *features*.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Spec", into = "Spec")]
pub struct Shape {
    spec: Spec,
    layouts: Vec<PlacedLayer>,
}

/// All that defines a shape, and so its stored form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
struct Spec {
    inputs: usize,
    layers: Vec<Layer>,
    #[serde(default)]
    linear: bool,
}

impl Spec {
    /// It counts in floats, which cannot overflow.
    fn is_too_large(&self) -> bool {
        let mut weights = 0.0;
        let mut units = 0.0;
        let mut sources = self.inputs as f64;
        for layer in &self.layers {
            weights += (sources + 1.0) * layer.units as f64;
            units += layer.units as f64;
            sources = layer.units as f64;
        }
        if self.linear {
            weights += self.inputs as f64 * sources;
        }
        weights > MOST_WEIGHTS as f64
            || units > MOST_UNITS as f64
            || self.layers.len() > MOST_LAYERS
    }
}

/// A layer with its place among the weights, features and units of the whole network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlacedLayer {
    pub activation: Activation,
    pub units: usize,
    /// The outputs of the layer before, which is also the index of the bias among the features.
    pub inputs: usize,
    pub features: usize,
    pub first_weight: usize,
    pub first_feature: usize,
    pub first_unit: usize,
}

impl PlacedLayer {
    /// Where the layer's weights are in the network's vector.
    pub fn weights(&self) -> Range<usize> {
        self.first_weight..self.weight(self.units, 0)
    }

    /// The index of the weight from a feature to a unit.
    pub fn weight(&self, unit: usize, feature: usize) -> usize {
        self.first_weight + unit * self.features + feature
    }

    /// The layer's outputs follow its features, and so open the features of the next.
    pub fn first_output(&self) -> usize {
        self.first_feature + self.features
    }
}

impl Shape {
    /// The last layer gives the outputs. `linear` adds weights straight from the inputs into that
    /// layer's sums, and means nothing without a hidden layer.
    pub fn new(inputs: usize, layers: Vec<Layer>, linear: bool) -> Result<Shape, NetError> {
        if layers.is_empty() {
            return Err(NetError::NoLayers);
        }
        for (layer, Layer { units, activation }) in (1..).zip(&layers) {
            activation.check()?;
            if *units == 0 {
                return Err(NetError::NoUnits { layer });
            }
            if *activation == Activation::Softmax && layer < layers.len() {
                return Err(NetError::HiddenSoftmax { layer });
            }
        }
        if inputs == 0 {
            return Err(NetError::NoInputs);
        }
        let linear = linear && layers.len() > 1;
        let spec = Spec { inputs, layers, linear };
        if spec.is_too_large() {
            return Err(NetError::TooLarge);
        }
        Ok(Self::lay_out(spec))
    }

    /// One layer, of whatever size the data has.
    pub fn single_layer(inputs: usize, units: usize, activation: Activation) -> Shape {
        Self::lay_out(Spec { inputs, layers: vec![Layer { units, activation }], linear: false })
    }

    /// A layer of tansig units, if there are to be any, under linear outputs.
    pub fn shallow(inputs: usize, units: usize, outputs: usize, linear: bool) -> Shape {
        let mut layers = vec![Layer { units: outputs, activation: Activation::Purelin }];
        if units > 0 {
            layers.insert(0, Layer { units, activation: Activation::Tansig });
        }
        Self::new(inputs, layers, linear).expect("the sizes are checked beforehand")
    }

    fn lay_out(spec: Spec) -> Shape {
        let mut layouts: Vec<PlacedLayer> = Vec::new();
        for (number, &Layer { units, activation }) in (1..).zip(&spec.layers) {
            let before = layouts.last();
            let inputs = before.map_or(spec.inputs, |layout| layout.units);
            let is_linked = spec.linear && number == spec.layers.len();
            layouts.push(PlacedLayer {
                activation,
                units,
                inputs,
                features: inputs + 1 + if is_linked { spec.inputs } else { 0 },
                first_weight: before.map_or(0, |layout| layout.weights().end),
                first_feature: before.map_or(0, PlacedLayer::first_output),
                first_unit: before.map_or(0, |layout| layout.first_unit + layout.units),
            });
        }
        Shape { spec, layouts }
    }

    /// How many values a row gives the network.
    pub fn inputs(&self) -> usize {
        self.spec.inputs
    }

    /// The units of the last layer.
    pub fn outputs(&self) -> usize {
        self.output_layout().units
    }

    /// The hidden layers, and then the output layer.
    pub fn layers(&self) -> &[Layer] {
        &self.spec.layers
    }

    /// Whether the inputs also feed the output layer directly.
    pub fn has_linear(&self) -> bool {
        self.spec.linear
    }

    /// The number of inputs, then of each layer's units.
    pub fn sizes(&self) -> Vec<usize> {
        std::iter::once(self.inputs())
            .chain(self.layouts.iter().map(|layout| layout.units))
            .collect()
    }

    /// The length of a vector of weights, biases included.
    pub fn weight_count(&self) -> usize {
        self.output_layout().weights().end
    }

    /// Cross-entropy under a softmax, and otherwise squared error.
    pub fn loss_kind(&self) -> Loss {
        match self.output_layout().activation {
            Activation::Softmax => Loss::CrossEntropy,
            _ => Loss::Mse,
        }
    }

    /// The N for which (2/N)·JᵀJ is the Gauss-Newton Hessian of the mean loss over `rows` rows.
    pub fn error_count(&self, rows: usize) -> usize {
        match self.loss_kind() {
            Loss::Mse => rows * self.outputs(),
            Loss::CrossEntropy => 2 * rows,
        }
    }

    /// For each weight, the input of the network that it multiplies, if it multiplies one.
    pub fn weight_inputs(&self) -> Vec<Option<usize>> {
        let mut inputs = Vec::with_capacity(self.weight_count());
        for (layer, layout) in self.layouts.iter().enumerate() {
            let unit =
                (0..layout.features).map(|feature| match feature.checked_sub(layout.inputs) {
                    None => (layer == 0).then_some(feature),
                    Some(from_bias) => from_bias.checked_sub(1),
                });
            inputs.extend(unit.cycle().take(layout.weights().len()));
        }
        inputs
    }

    /// For each weight, the sign that it must have for the trends to hold, or 0. Every hidden unit
    /// then rises with the answer, so long as no activation falls.
    pub fn signs(&self, trends: &Trends) -> Vec<i8> {
        let inputs = self.weight_inputs();
        let mut signs = Vec::with_capacity(inputs.len());
        for layout in &self.layouts {
            let is_last = layout == self.output_layout();
            for unit in 0..layout.units {
                let of_unit = if is_last { trends.outputs[unit] } else { 1 };
                let sign = |feature: usize| match inputs[layout.weight(unit, feature)] {
                    Some(input) => of_unit * trends.inputs[input],
                    None if feature == layout.inputs => 0,
                    None => of_unit,
                };
                signs.extend((0..layout.features).map(sign));
            }
        }
        signs
    }

    /// One for each layer, from the first hidden one.
    pub(super) fn layouts(&self) -> &[PlacedLayer] {
        &self.layouts
    }

    /// The last of [`Self::layouts`].
    pub(super) fn output_layout(&self) -> &PlacedLayer {
        &self.layouts[self.layouts.len() - 1]
    }

    /// Over all the layers.
    pub(super) fn unit_count(&self) -> usize {
        self.output_layout().first_unit + self.outputs()
    }
}

impl TryFrom<Spec> for Shape {
    type Error = NetError;

    fn try_from(spec: Spec) -> Result<Shape, NetError> {
        Shape::new(spec.inputs, spec.layers, spec.linear)
    }
}

impl From<Shape> for Spec {
    fn from(shape: Shape) -> Spec {
        shape.spec
    }
}

#[cfg(test)]
mod tests {
    use super::Activation::*;
    use super::*;
    use crate::math::net::tests::layers;

    #[test]
    fn weights_are_counted_with_biases_and_the_linear_connection() {
        let count = |spec, linear| Shape::new(8, layers(spec), linear).unwrap().weight_count();
        assert_eq!(count(&[(20, Tansig), (2, Purelin)], false), 180 + 42);
        assert_eq!(count(&[(20, Tansig), (2, Purelin)], true), 180 + 42 + 16);
        assert_eq!(count(&[(2, Purelin)], true), 18);
    }

    #[test]
    fn impossible_shapes_are_refused() {
        let cases: [(usize, &[_], _); 7] = [
            (0, &[(1, Purelin)], NetError::NoInputs),
            (1, &[], NetError::NoLayers),
            (1, &[(3, Tansig), (0, Purelin)], NetError::NoUnits { layer: 2 }),
            (1, &[(3, Softmax), (2, Softmax)], NetError::HiddenSoftmax { layer: 1 }),
            (1, &[(1, SlopedLogsig(f64::NAN))], NetError::Slope("NaN".into())),
            (4000, &[(2500, Tansig), (1, Purelin)], NetError::TooLarge),
            (usize::MAX, &[(usize::MAX, Tansig), (usize::MAX, Purelin)], NetError::TooLarge),
        ];
        for (inputs, spec, error) in cases {
            assert_eq!(Shape::new(inputs, layers(spec), false), Err(error));
        }
    }

    #[test]
    fn a_stored_shape_is_checked_on_reading() {
        let shape = Shape::new(2, layers(&[(7, SlopedLogsig(2.0)), (3, Softmax)]), true).unwrap();
        let text = ron::to_string(&shape).unwrap();
        assert_eq!(ron::from_str(&text), Ok(shape));
        assert!(ron::from_str::<Shape>(&text.replace('7', "0")).is_err());
    }
}
