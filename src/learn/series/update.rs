//! Brings a net of the next row up to date with newer rows, by fitting its output layer again.
//!
//! More epochs would learn the noise, as no rows are left to stop on. The output weights are
//! instead a ridge regression, drawn towards either the weights that they had or repeating the last
//! value, and as strongly as predicts each row best from the others. After a shift in level, plain
//! least squares would explain the jump by the noise before it, and then explode.

use faer::{Mat, MatRef};

use crate::math::linalg::{Svd, product_with_vector};
use crate::math::net::{Activation, Net};
use crate::math::sequence::{least, mean};

/// The newest rows that are fitted.
const MOST_ROWS: usize = 20_000;
const MOST_FEATURES: usize = 400;

impl Net {
    /// The net with its output layer fitted to these rows; none unless the outputs are linear in
    /// the inputs and any hidden units. `last_values` has, for each output, the input that holds
    /// its latest value and the weight that would repeat it.
    pub fn updated(
        &self,
        inputs: MatRef<f64>,
        targets: MatRef<f64>,
        last_values: &[(usize, f64)],
    ) -> Option<Net> {
        let mut layers = self.layers();
        let mut linear = self.linear();
        let output = layers.last_mut().filter(|layer| layer.activation == Activation::Purelin)?;
        let first = inputs.nrows().saturating_sub(MOST_ROWS);
        let inputs = inputs.get(first.., ..);
        let mut activations = self.activations(inputs);
        activations.pop();
        let hidden = activations.pop().unwrap_or_else(|| Mat::zeros(inputs.nrows(), 0));
        let units = hidden.ncols();
        if (units > 0 && linear.is_none()) || units + inputs.ncols() > MOST_FEATURES {
            return None;
        }
        let ridge = Ridge::of(faer::concat![[hidden, inputs]])?;
        for (at, &(input, weight)) in last_values.iter().enumerate() {
            let direct = linear.as_ref().map_or(&[][..], |rows| &rows[at]);
            let earlier = [&output.weights[at], direct].concat();
            let mut repeating = vec![0.0; earlier.len()];
            repeating[units + input] = weight;
            let values: Vec<f64> = targets.get(first.., at).iter().copied().collect();
            let (mut weights, bias) = ridge.fit(&values, [earlier, repeating]);
            if let Some(rows) = &mut linear {
                rows[at] = weights.split_off(units);
            }
            output.weights[at] = weights;
            output.biases[at] = bias;
        }
        Net::from_layers(layers, linear).ok()
    }
}

/// Centred features, as U·diag(s)·Vᵀ.
struct Ridge {
    features: Mat<f64>,
    u: Mat<f64>,
    s: Vec<f64>,
    v: Mat<f64>,
}

impl Ridge {
    fn of(features: Mat<f64>) -> Option<Self> {
        let means: Vec<f64> =
            (0..features.ncols()).map(|j| mean(features.col_as_slice(j))).collect();
        let centred =
            Mat::from_fn(features.nrows(), means.len(), |i, j| features[(i, j)] - means[j]);
        let Svd { u, values, v } = Svd::of(centred)?;
        Some(Self { features, u, s: values, v })
    }

    fn residuals(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let fitted = product_with_vector(&self.features, weights);
        values.iter().zip(fitted.iter()).map(|(value, fitted)| value - fitted).collect()
    }

    /// The weights and the bias, under whichever prior and penalty has the least mean absolute
    /// leave-one-out error.
    fn fit(&self, values: &[f64], priors: [Vec<f64>; 2]) -> (Vec<f64>, f64) {
        let mut fits = Vec::new();
        for prior in priors {
            let residuals = self.residuals(values, &prior);
            let shares = product_with_vector(self.u.transpose(), &residuals);
            for power in (-12..=4).rev() {
                let penalty = (self.s[0].powi(2) + 1e-100) * 10f64.powi(power);
                let error = self.leave_one_out_error(&residuals, &shares, penalty);
                fits.push((error, self.weights(&prior, &shares, penalty)));
            }
        }
        let (_, weights) = fits.swap_remove(least(fits.iter().map(|(error, _)| *error)));
        let bias = mean(&self.residuals(values, &weights));
        (weights, bias)
    }

    /// The prior's weights, moved towards least squares. `shares` is Uᵀ times the prior's
    /// residuals.
    fn weights(&self, prior: &[f64], shares: &[f64], penalty: f64) -> Vec<f64> {
        let mut weights = prior.to_vec();
        for (k, s) in self.s.iter().enumerate() {
            let step = shares[k] * s / (s.powi(2) + penalty);
            for (weight, v) in weights.iter_mut().zip(self.v.col_as_slice(k)) {
                *weight += step * v;
            }
        }
        weights
    }

    /// The summed absolute error that those weights would make on each row, were it left out.
    fn leave_one_out_error(&self, residuals: &[f64], shares: &[f64], penalty: f64) -> f64 {
        let centre = mean(residuals);
        let mut errors: Vec<f64> = residuals.iter().map(|value| value - centre).collect();
        let mut leverages = vec![1.0 / errors.len() as f64; errors.len()];
        for (k, s) in self.s.iter().enumerate() {
            let kept = s * s / (s * s + penalty);
            for (row, u) in self.u.col_as_slice(k).iter().enumerate() {
                errors[row] -= u * kept * shares[k];
                leverages[row] += u * u * kept;
            }
        }
        errors.iter().zip(&leverages).map(|(e, h)| e.abs() / (1.0 - h).max(1e-9)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_recurrence_replaces_stale_weights() {
        let stale = r#"{"layers": [{"activation": "purelin", "weights": [[-3]], "biases": [7]}]}"#;
        let stale: Net = serde_json::from_str(stale).unwrap();
        let inputs = Mat::from_fn(20, 1, |row, _| (row as f64).sin());
        let targets = Mat::from_fn(20, 1, |row, _| 0.5 * inputs[(row, 0)] + 2.0);
        let net = stale.updated(inputs.as_ref(), targets.as_ref(), &[(0, 1.0)]).unwrap();
        assert!((net.weights[0] - 0.5).abs() < 1e-9 && (net.weights[1] - 2.0).abs() < 1e-9);
    }
}
