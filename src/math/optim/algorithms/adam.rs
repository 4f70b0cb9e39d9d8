//! Adam: each weight steps by its gradient's running mean over its running root mean square.
//!
//! ```text
//! m = β₁·m + (1 − β₁)·g        v = β₂·v + (1 − β₂)·g²
//! dw = −lr·(m/(1 − β₁ᵏ))/(√(v/(1 − β₂ᵏ)) + ε)        at step k; β₁ is the setting `momentum`
//! ```
//!
//! Kingma and Ba, "Adam: a method for stochastic optimization", 2015.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::batches::{batch_size, sweep};
use crate::math::optim::settings::{DECAY, fraction, learning_rate};
use crate::math::vector::start_if_stale;
use crate::setting::{Setting, Step};

const LR: Setting =
    learning_rate(0.001, "Learning rate: about the most that a weight moves in a step");
const BETA1: Setting =
    fraction("momentum", 0.9, "Adam's beta1: how long the gradient is remembered");
const BETA2: Setting = fraction("beta2", 0.999, "How long the gradient's square is remembered");
const EPSILON: Setting = Setting::new(
    "epsilon",
    1e-8,
    [1e-20, 1.0],
    Step::Decade,
    "Keeps a vanishing gradient from taking full steps",
);
/// Small, because at the usual rate a table of a few dozen rows needs several steps an epoch.
const BATCH: Setting = batch_size(8.0);

/// The running moments of each weight's gradient.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Adam {
    weights: Vec<Moments>,
    /// The moments of a gradient that is always 1. They are 1 − β₁ᵏ and 1 − β₂ᵏ, and remain the
    /// right corrections when a β is changed live.
    unit: Moments,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Moments {
    mean: f64,
    square: f64,
}

impl Algorithm for Adam {
    const INFO: Info = Info {
        name: "adam",
        about: "Adam: mini-batches with a rate for each weight, for many rows",
        settings: &[LR, BETA1, BATCH, BETA2, EPSILON, DECAY],
        patience: 200,
        goes_row_by_row: true,
        ..Info::FIRST_ORDER
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [lr, beta1, beta2, epsilon, batch] =
            epoch.values([&LR, &BETA1, &BETA2, &EPSILON, &BATCH]);
        let absorb = |moments: &mut Moments, g: f64| {
            moments.mean = beta1 * moments.mean + (1.0 - beta1) * g;
            moments.square = beta2 * moments.square + (1.0 - beta2) * g * g;
        };
        start_if_stale(&mut self.weights, from.gradient(), |_| Moments::default());
        sweep(from, epoch, batch as usize, |weights, gradient| {
            absorb(&mut self.unit, 1.0);
            let rate = lr / self.unit.mean;
            let square_scale = self.unit.square.recip();
            for ((w, moments), &g) in weights.iter_mut().zip(&mut self.weights).zip(gradient) {
                absorb(moments, g);
                *w -= rate * moments.mean / ((moments.square * square_scale).sqrt() + epsilon);
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn adam_corrects_its_moments_for_their_start_at_zero() {
        // The gradients are −2 and −1.
        let mean = (0.9 * 0.1 * 2.0 + 0.1) / (1.0 - 0.9 * 0.9);
        let square: f64 = (0.999 * 0.001 * 4.0 + 0.001) / (1.0 - 0.999 * 0.999);
        assert_path(bowl("adam").with("lr", 0.5), &[0.5, 0.5 + 0.5 * mean / square.sqrt()]);
    }
}
