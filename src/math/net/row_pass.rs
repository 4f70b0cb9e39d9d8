//! One row's way forward and back in plain numbers, as it is worked by hand.
//!
//! With x a unit's features, n = Σ w·x is its sum and y = f(n) its output. An output unit has
//! δ = (t − y)·f′(n), or t − y under a softmax. A hidden one has δ = f′(n)·Σ w·δ over the units that
//! it feeds. The row's loss falls fastest along δ·x.

use serde::{Deserialize, Serialize};

use super::{Activation, Shape};
use crate::math::vector::dot;

/// What one unit makes of one row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnitPass {
    /// From 0, which is the first hidden layer.
    pub layer: usize,
    /// Among the units of its layer.
    pub place: usize,
    pub activation: Activation,
    /// Where its weights begin in the network's vector.
    pub first_weight: usize,
    /// What each of its weights multiplies.
    pub features: Vec<f64>,
    pub sum: f64,
    pub output: f64,
    pub delta: f64,
}

impl Activation {
    /// f(n) and f′(n). A softmax unit alone has only exp(n), and its δ takes no slope.
    pub fn at(self, n: f64) -> (f64, f64) {
        let logistic = |n: f64| 1.0 / (1.0 + (-n).exp());
        let sloped_logsig = |slope: f64| {
            let y = logistic(slope * n);
            (y, slope * y * (1.0 - y))
        };
        match self {
            Self::Tansig => (n.tanh(), 1.0 - n.tanh().powi(2)),
            Self::Logsig => sloped_logsig(1.0),
            Self::SlopedLogsig(slope) => sloped_logsig(slope),
            Self::Purelin => (n, 1.0),
            Self::Satlin => (n.clamp(0.0, 1.0), f64::from(0.0 < n && n < 1.0)),
            Self::Gaussian => ((-n * n).exp(), -2.0 * n * (-n * n).exp()),
            Self::Relu => (n.max(0.0), f64::from(n > 0.0)),
            Self::Hardlim => (f64::from(n >= 0.0), 0.0),
            Self::Silu => (n * logistic(n), logistic(n) * (1.0 + n * logistic(-n))),
            Self::Softmax => (n.exp(), 1.0),
        }
    }
}

impl Shape {
    /// Every unit's part in one row's pass at the weights `w`, from the first hidden layer on.
    pub fn row_pass(&self, w: &[f64], inputs: &[f64], targets: &[f64]) -> Vec<UnitPass> {
        let mut units: Vec<UnitPass> = Vec::new();
        let mut features = inputs.to_vec();
        for (layer, layout) in self.layouts().iter().enumerate() {
            features.push(1.0);
            features.extend(&inputs[..layout.features - features.len()]);
            for place in 0..layout.units {
                let first_weight = layout.weight(place, 0);
                let sum = dot(&w[first_weight..][..layout.features], &features);
                units.push(UnitPass {
                    layer,
                    place,
                    activation: layout.activation,
                    first_weight,
                    features: features.clone(),
                    sum,
                    output: layout.activation.at(sum).0,
                    delta: 0.0,
                });
            }
            let of_layer = &mut units[layout.first_unit..];
            if layout.activation == Activation::Softmax {
                share_out(of_layer);
            }
            features = of_layer.iter().map(|unit| unit.output).collect();
        }
        for at in (0..units.len()).rev() {
            let unit = &units[at];
            units[at].delta = unit.error(&units, w, targets) * unit.activation.at(unit.sum).1;
        }
        units
    }

    /// The root mean square of a gradient over each layer's weights.
    pub fn size_by_layer(&self, gradient: &[f64]) -> Vec<f64> {
        let size = |part: &[f64]| (dot(part, part) / part.len() as f64).sqrt();
        self.layouts().iter().map(|layout| size(&gradient[layout.weights()])).collect()
    }
}

impl UnitPass {
    /// For each unit of the next layer: the weight from this one, and its δ.
    pub fn feeds(&self, units: &[Self], w: &[f64]) -> impl Iterator<Item = [f64; 2]> {
        let fed = units.iter().filter(|unit| unit.layer == self.layer + 1);
        fed.map(|unit| [w[unit.first_weight + self.place], unit.delta])
    }

    /// Its δ but for its slope: t − y, or else Σ w·δ.
    pub fn error(&self, units: &[Self], w: &[f64], targets: &[f64]) -> f64 {
        let from_above = self.feeds(units, w).map(|[weight, delta]| weight * delta);
        from_above
            .reduce(|sum, term| sum + term)
            .unwrap_or_else(|| targets[self.place] - self.output)
    }
}

/// The outputs of a softmax layer.
fn share_out(units: &mut [UnitPass]) {
    let largest = units.iter().map(|unit| unit.sum).fold(f64::MIN, f64::max);
    let total: f64 = units.iter().map(|unit| (unit.sum - largest).exp()).sum();
    for unit in units {
        unit.output = (unit.sum - largest).exp() / total;
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::Activation::*;
    use super::*;
    use crate::math::net::Rows;
    use crate::math::net::tests::{assert_close, layers};

    #[test]
    fn delta_times_feature_is_the_gradient_that_training_uses() {
        let (inputs, targets) = (mat![[0.3, -0.8]], mat![[0.0, 1.0]]);
        let rows = Rows::new(inputs.as_ref(), targets.as_ref());
        for hidden in Activation::FOR_HIDDEN.into_iter().chain([SlopedLogsig(1.7), Hardlim]) {
            for (output, linear) in [(Logsig, false), (Softmax, false), (Purelin, true)] {
                let layers = layers(&[(3, Tansig), (2, hidden), (2, output)]);
                let shape = Shape::new(2, layers, linear).unwrap();
                let w: Vec<f64> = (0..shape.weight_count()).map(|k| (k as f64).sin()).collect();
                let mut gradient = vec![0.0; w.len()];
                shape.batch_gradient(&w, rows, &[0], &mut gradient);

                let units = shape.row_pass(&w, &[0.3, -0.8], &[0.0, 1.0]);
                let pulls = units.iter().flat_map(|u| u.features.iter().map(|x| u.delta * x));
                let scale = -2.0 / shape.error_count(1) as f64;
                assert_eq!(pulls.clone().count(), w.len());
                pulls.zip(gradient).for_each(|(pull, g)| assert_close(scale * pull, g, 1e-12));
            }
        }
    }
}
