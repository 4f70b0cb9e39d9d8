//! Brings a net of the next row up to date with newer rows, by fitting its output layer again.
//!
//! More epochs would learn the noise, as no rows are left to stop on. The output weights are
//! instead a ridge regression, drawn towards either the weights that they had or repeating the last
//! value, and as strongly as predicts each row best from the others. After a shift in level, plain
//! least squares would explain the jump by the noise before it, and then explode.

use faer::{ColRef, Mat, MatRef};

use crate::math::linalg::{Svd, centred, product_with_vector};
use crate::math::net::{Activation, Net};
use crate::math::stats::{least, mean};
use crate::math::vector::plus;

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
        let features = faer::concat![[hidden, inputs]];
        let svd = Svd::of(centred(&features).0)?;
        for (at, &(input, weight)) in last_values.iter().enumerate() {
            let direct = linear.as_ref().map_or(&[][..], |rows| &rows[at]);
            let earlier = [&output.weights[at], direct].concat();
            let mut repeating = vec![0.0; earlier.len()];
            repeating[units + input] = weight;
            let values: Vec<f64> = targets.get(first.., at).iter().copied().collect();
            let (mut weights, bias) = best_ridge(&features, &svd, &values, [earlier, repeating]);
            if let Some(rows) = &mut linear {
                rows[at] = weights.split_off(units);
            }
            output.weights[at] = weights;
            output.biases[at] = bias;
        }
        Net::from_layers(layers, linear).ok()
    }
}

/// The weights and the bias, under whichever prior and penalty has the least mean absolute
/// leave-one-out error. `svd` is that of the centred features.
fn best_ridge(
    features: &Mat<f64>,
    svd: &Svd,
    values: &[f64],
    priors: [Vec<f64>; 2],
) -> (Vec<f64>, f64) {
    let residuals_of =
        |weights: &[f64]| plus(values, -1.0, &product_with_vector(features, weights));
    let mut fits = Vec::new();
    for prior in priors {
        let residuals = residuals_of(&prior);
        for power in (-12..=4).rev() {
            let penalty = (svd.values[0].powi(2) + 1e-100) * 10f64.powi(power);
            let step =
                svd.solve(ColRef::from_slice(&residuals).as_mat(), |s| s / (s * s + penalty));
            let weights = plus(&prior, 1.0, step.col_as_slice(0));
            fits.push((leave_one_out_error(svd, &residuals_of(&weights), penalty), weights));
        }
    }
    let (_, weights) = fits.swap_remove(least(fits.iter().map(|(error, _)| *error)));
    let bias = mean(residuals_of(&weights));
    (weights, bias)
}

/// The summed absolute error that a ridge with these residuals would make on each row, were it
/// left out.
fn leave_one_out_error(svd: &Svd, residuals: &[f64], penalty: f64) -> f64 {
    let centre = mean(residuals);
    let mut leverages = vec![1.0 / residuals.len() as f64; residuals.len()];
    for (k, s) in svd.values.iter().enumerate() {
        let kept = s * s / (s * s + penalty);
        for (leverage, u) in leverages.iter_mut().zip(svd.u.col_as_slice(k)) {
            *leverage += u * u * kept;
        }
    }
    residuals.iter().zip(&leverages).map(|(e, h)| (e - centre).abs() / (1.0 - h).max(1e-9)).sum()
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
