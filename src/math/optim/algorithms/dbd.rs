//! Delta-bar-delta: dw = −r·g, each weight with its own rate r. That gains kappa while g agrees in
//! sign with its running mean ḡ, and loses the share phi when it does not. Then ḡ = θ·ḡ + (1 −
//! θ)·g.
//! Jacobs, "Increased rates of convergence through learning rate adaptation", 1988.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::{DECAY, fraction, learning_rate};
use crate::math::vector::{sign, start_if_stale};
use crate::setting::{Setting, Step};

const LR: Setting = learning_rate(0.01, "The learning rate that each weight starts with");
const KAPPA: Setting = Setting::new(
    "kappa",
    0.01,
    [0.0, 100.0],
    Step::Ladder,
    "Added to a rate while its gradient keeps its sign",
);
const PHI: Setting = Setting::new(
    "phi",
    0.2,
    [0.0, 0.95],
    Step::Plus(0.05),
    "The share of a rate lost when its gradient changes sign",
);
const THETA: Setting = fraction("theta", 0.7, "How long the gradient is remembered");

/// Remembers each weight's r and ḡ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeltaBarDelta {
    weights: Vec<PerWeight>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PerWeight {
    rate: f64,
    mean_gradient: f64,
}

impl Algorithm for DeltaBarDelta {
    const INFO: Info = Info {
        name: "dbd",
        aliases: &["delta-bar-delta"],
        about: "Delta-bar-delta: gradient descent that adapts a rate for each weight",
        settings: &[LR, KAPPA, PHI, THETA, DECAY],
        ..Info::FIRST_ORDER
    };
    const STARTING_SETTINGS: &[Setting] = &[LR];

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [rate, kappa, phi, theta] = epoch.values([&LR, &KAPPA, &PHI, &THETA]);
        start_if_stale(&mut self.weights, from.gradient(), |_| PerWeight {
            rate,
            mean_gradient: 0.0,
        });
        epoch.move_each(from, &mut self.weights, |memory, g| {
            match sign(g) * sign(memory.mean_gradient) {
                1.0 => memory.rate += kappa,
                -1.0 => memory.rate *= 1.0 - phi,
                _ => {}
            }
            memory.mean_gradient = theta * memory.mean_gradient + (1.0 - theta) * g;
            -memory.rate * g
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn dbd_raises_a_rate_by_addition_and_cuts_it_by_a_share() {
        assert_path(bowl("dbd").with("lr", 0.25), &[0.5, 0.5 + 0.26]);
        assert_path(bowl("dbd").with("lr", 0.75), &[1.5, 1.5 - 0.6]);
    }
}
