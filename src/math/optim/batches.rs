//! One shuffled pass over the rows, for the algorithms that step after each batch.

use rand::seq::SliceRandom;

use super::Rng;
use super::algorithm::{CostedPoint, EpochContext, Move};
use crate::cancel::Cancelled;
use crate::math::vector::add;
use crate::setting::{Setting, Step};

/// The setting `batch`, with an algorithm's own default.
pub const fn batch_size(default: f64) -> Setting {
    Setting::new("batch", default, [0.0, 1e9], Step::Count, "Rows per step; 1 goes row by row")
        .zero_means("all")
}

/// The numbers below `count`, in a random order.
pub fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(rng);
    order
}

/// Calls `update(weights, gradient)` for each batch of `size` rows; 0 stands for all of them.
pub fn sweep(
    from: &CostedPoint,
    epoch: &mut EpochContext,
    size: usize,
    mut update: impl FnMut(&mut [f64], &[f64]),
) -> Result<Move, Cancelled> {
    let rows = epoch.objective.rows();
    let mut weights = from.weights().to_vec();
    if size == 0 || size >= rows {
        update(&mut weights, from.gradient());
    } else {
        let mut gradient = vec![0.0; weights.len()];
        epoch.objective.token().begin(rows);
        for batch in shuffled(rows, &mut epoch.rng).chunks(size) {
            epoch.objective.batch_gradient(&weights, batch, &mut gradient);
            if epoch.decay != 0.0 {
                add(&mut gradient, 2.0 * epoch.decay, &weights);
            }
            update(&mut weights, &gradient);
            epoch.objective.token().advance(batch.len())?;
        }
    }
    epoch.evaluate(weights).map(Move::To)
}
