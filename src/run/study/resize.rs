//! Growing and pruning the last hidden layer of a trained net.
//!
//! New units get no say in the output, so a grown net begins where the smaller one ended.
//!
//! Pruning lets the other units stand in for the one that goes. With H the layer's outputs on the
//! training rows and a column of ones, and A = (HᵀH)⁻¹, unit j is best imitated by
//! −Σᵢ Hᵢ·Aᵢⱼ/Aⱼⱼ, and the squared error that remains in the next layer's sums is ‖wⱼ‖²/Aⱼⱼ, for
//! its outgoing weights wⱼ. The unit with the least is removed. This is Hassibi and Stork's Optimal
//! Brain Surgeon, applied to whole units.

use faer::MatRef;

use crate::math::linalg::{self, Cholesky};
use crate::math::net::Net;
use crate::math::stats::evenly;

/// The rows that judge a unit's worth.
const MOST_ROWS: usize = 4000;
/// Keeps HᵀH invertible when units are dead or copies of each other.
const RIDGE: f64 = 1e-9;

/// `trained` in the shape of `fresh`, an untrained net that supplies any new units.
pub fn resized(trained: &Net, fresh: &Net, inputs: MatRef<f64>) -> Option<Net> {
    let at = trained.shape.layers().len().checked_sub(2)?;
    let mut net = trained.clone();
    while net.shape.layers()[at].units > fresh.shape.layers().get(at)?.units {
        net = without_a_unit(&net, at, inputs)?;
    }
    let mut layers = net.layers();
    let spare = fresh.layers().swap_remove(at);
    let kept = layers[at].biases.len();
    layers[at].weights.extend_from_slice(&spare.weights[kept..]);
    layers[at].biases.extend_from_slice(&spare.biases[kept..]);
    layers[at + 1].weights.iter_mut().for_each(|row| row.resize(spare.biases.len(), 0.0));
    Net::from_layers(layers, net.linear()).ok().filter(Net::is_finite)
}

fn without_a_unit(net: &Net, at: usize, inputs: MatRef<f64>) -> Option<Net> {
    let sample = linalg::select_rows(inputs, &Vec::from_iter(evenly(inputs.nrows(), MOST_ROWS)));
    let mut outputs = net.activations(sample.as_ref()).swap_remove(at);
    let units = outputs.ncols();
    outputs.resize_with(sample.nrows(), units + 1, |_, _| 1.0);
    let mut gram = linalg::gram(&outputs);
    let ridge = RIDGE * gram.diagonal().column_vector().sum();
    linalg::add_to_diagonal(&mut gram, ridge);
    let inverse = Cholesky::of(gram)?.inverse();

    let mut layers = net.layers();
    let next = &mut layers[at + 1];
    let cost =
        |&j: &usize| next.weights.iter().map(|row| row[j].powi(2)).sum::<f64>() / inverse[(j, j)];
    let gone = (0..units).min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    for (row, bias) in next.weights.iter_mut().zip(&mut next.biases) {
        let share = row[gone] / inverse[(gone, gone)];
        for (unit, weight) in row.iter_mut().chain([bias]).enumerate() {
            *weight -= share * inverse[(unit, gone)];
        }
        row.remove(gone);
    }
    layers[at].weights.remove(gone);
    layers[at].biases.remove(gone);
    Net::from_layers(layers, net.linear()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::{Activation, LayerWeights};

    /// Each unit is (weight, bias, outgoing weight).
    fn net(units: &[[f64; 3]]) -> Net {
        let column = |at: usize| units.iter().map(|unit| unit[at]).collect::<Vec<_>>();
        let weights = units.iter().map(|unit| vec![unit[0]]).collect();
        let hidden = LayerWeights { activation: Activation::Tansig, weights, biases: column(1) };
        let output = LayerWeights {
            activation: Activation::Purelin,
            weights: vec![column(2)],
            biases: vec![0.5],
        };
        Net::from_layers(vec![hidden, output], None).unwrap()
    }

    fn gap(trained: &Net, fresh: &Net) -> f64 {
        let inputs = faer::Mat::from_fn(41, 1, |row, _| row as f64 / 10.0 - 2.0);
        let resized = resized(trained, fresh, inputs.as_ref()).unwrap();
        assert_eq!(resized.shape, fresh.shape);
        (resized.predict(inputs.as_ref()) - trained.predict(inputs.as_ref())).norm_max()
    }

    #[test]
    fn a_grown_net_begins_with_the_predictions_of_the_smaller() {
        assert!(gap(&net(&[[1.0, 0.2, 3.0]]), &net(&[[2.0, 1.0, 1.0]; 3])) < 1e-14);
    }

    #[test]
    fn pruning_removes_a_copy_and_a_constant_before_a_small_unit_that_matters() {
        let trained = net(&[[1.0, 0.2, 3.0], [4.0, -3.0, 0.1], [-1.0, -0.2, 5.0], [0.0, 1.0, 9.0]]);
        assert!(gap(&trained, &net(&[[0.0; 3]; 2])) < 1e-5);
    }
}
