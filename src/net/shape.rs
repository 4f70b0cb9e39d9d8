//! The layers of a network, and where each keeps its weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Activation, Loss, NetError};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub units: usize,
    pub activation: Activation,
}

/// A network without its weights.
///
/// A vector of weights runs layer by layer and unit by unit. Each unit has a weight per output of
/// the layer before, then its bias, then (an output unit under a linear connection) a weight per
/// input of the network. What those weights multiply, the bias's 1 included, are its *features*.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Outline", into = "Outline")]
pub struct Shape {
    outline: Outline,
    stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
struct Outline {
    inputs: usize,
    layers: Vec<Layer>,
    #[serde(default)]
    linear: bool,
}

/// A layer with its place among the weights, features and units of the whole network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stage {
    pub activation: Activation,
    pub units: usize,
    /// The outputs of the layer before, which is also the index of the bias among the features.
    pub inputs: usize,
    pub features: usize,
    pub first_weight: usize,
    pub first_feature: usize,
    pub first_unit: usize,
}

impl Stage {
    pub fn weights(&self) -> Range<usize> {
        self.first_weight..self.weight(self.units, 0)
    }

    pub fn weight(&self, unit: usize, feature: usize) -> usize {
        self.first_weight + unit * self.features + feature
    }

    /// The layer's outputs follow its features, and so open the features of the next.
    pub fn first_output(&self) -> usize {
        self.first_feature + self.features
    }
}

impl Shape {
    pub const MAX_WEIGHTS: usize = 10_000_000;
    /// Each takes a column in every chunk of rows, however few its weights.
    pub const MAX_UNITS: usize = 50_000;
    pub const MAX_LAYERS: usize = 100;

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
        // Counted in floats, which cannot overflow.
        let (mut weights, mut before) = (0.0, inputs as f64);
        for layer in &layers {
            weights += (before + 1.0) * layer.units as f64;
            before = layer.units as f64;
        }
        let linear = linear && layers.len() > 1;
        if linear {
            weights += inputs as f64 * before;
        }
        let units: f64 = layers.iter().map(|layer| layer.units as f64).sum();
        if weights > Self::MAX_WEIGHTS as f64
            || units > Self::MAX_UNITS as f64
            || layers.len() > Self::MAX_LAYERS
        {
            return Err(NetError::TooLarge);
        }
        Ok(Self::lay_out(Outline { inputs, layers, linear }))
    }

    /// One purelin layer, of whatever size the data has.
    pub(super) fn affine(inputs: usize, outputs: usize) -> Shape {
        let layers = vec![Layer { units: outputs, activation: Activation::Purelin }];
        Self::lay_out(Outline { inputs, layers, linear: false })
    }

    fn lay_out(outline: Outline) -> Shape {
        let mut stages: Vec<Stage> = Vec::new();
        for (number, &Layer { units, activation }) in (1..).zip(&outline.layers) {
            let before = stages.last();
            let inputs = before.map_or(outline.inputs, |stage| stage.units);
            let is_linked = outline.linear && number == outline.layers.len();
            stages.push(Stage {
                activation,
                units,
                inputs,
                features: inputs + 1 + if is_linked { outline.inputs } else { 0 },
                first_weight: before.map_or(0, |stage| stage.weights().end),
                first_feature: before.map_or(0, Stage::first_output),
                first_unit: before.map_or(0, |stage| stage.first_unit + stage.units),
            });
        }
        Shape { outline, stages }
    }

    pub fn inputs(&self) -> usize {
        self.outline.inputs
    }

    pub fn outputs(&self) -> usize {
        self.output_stage().units
    }

    pub fn layers(&self) -> &[Layer] {
        &self.outline.layers
    }

    pub fn has_linear(&self) -> bool {
        self.outline.linear
    }

    /// The number of inputs, then of each layer's units.
    pub fn sizes(&self) -> Vec<usize> {
        std::iter::once(self.inputs()).chain(self.stages.iter().map(|stage| stage.units)).collect()
    }

    /// Biases included.
    pub fn weight_count(&self) -> usize {
        self.output_stage().weights().end
    }

    pub fn loss_kind(&self) -> Loss {
        match self.output_stage().activation {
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
        for (layer, stage) in self.stages.iter().enumerate() {
            let unit = (0..stage.features).map(|feature| match feature.checked_sub(stage.inputs) {
                None => (layer == 0).then_some(feature),
                Some(from_bias) => from_bias.checked_sub(1),
            });
            inputs.extend(unit.cycle().take(stage.weights().len()));
        }
        inputs
    }

    pub(super) fn stages(&self) -> &[Stage] {
        &self.stages
    }

    pub(super) fn output_stage(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    pub(super) fn unit_count(&self) -> usize {
        self.output_stage().first_unit + self.outputs()
    }
}

impl TryFrom<Outline> for Shape {
    type Error = NetError;

    fn try_from(outline: Outline) -> Result<Shape, NetError> {
        Shape::new(outline.inputs, outline.layers, outline.linear)
    }
}

impl From<Shape> for Outline {
    fn from(shape: Shape) -> Outline {
        shape.outline
    }
}

#[cfg(test)]
mod tests {
    use super::Activation::*;
    use super::*;
    use crate::net::tests::layers;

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
