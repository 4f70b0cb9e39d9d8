//! Delta-bar-delta: dw = −r·g, each weight with its own rate r. That gains kappa while g agrees in
//! sign with its running mean ḡ, and loses the share phi when it does not. Then ḡ = θ·ḡ + (1 − θ)·g.
//! Jacobs, "Increased rates of convergence through learning rate adaptation", 1988.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::knob::{Knob, Step};
use crate::optim::Info;
use crate::optim::algorithm::{Algorithm, Epoch, Move, Probe};
use crate::optim::settings::{DECAY, fraction, learning_rate};
use crate::optim::vector::{fit, sign};

const LR: Knob = learning_rate(0.01, "The learning rate that each weight starts with");
const KAPPA: Knob = Knob::new(
    "kappa",
    0.01,
    [0.0, 100.0],
    Step::Ladder,
    "Added to a rate while its gradient keeps its sign",
);
const PHI: Knob = Knob::new(
    "phi",
    0.2,
    [0.0, 0.95],
    Step::Plus(0.05),
    "The share of a rate lost when its gradient changes sign",
);
const THETA: Knob = fraction("theta", 0.7, "How long the gradient is remembered");

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeltaBarDelta {
    weights: Vec<Memory>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Memory {
    rate: f64,
    mean_gradient: f64,
}

impl Algorithm for DeltaBarDelta {
    const INFO: Info = Info {
        name: "dbd",
        aliases: &["delta-bar-delta"],
        about: "Delta-bar-delta: gradient descent that adapts a rate for each weight",
        knobs: &[LR, KAPPA, PHI, THETA, DECAY],
        ..Info::FIRST_ORDER
    };
    const STARTING_KNOBS: &[Knob] = &[LR];

    fn step(&mut self, from: &Probe, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        let [rate, kappa, phi, theta] = epoch.values([&LR, &KAPPA, &PHI, &THETA]);
        fit(&mut self.weights, from.gradient(), |_| Memory { rate, mean_gradient: 0.0 });
        epoch.move_each(from, &mut self.weights, |own, g| {
            match sign(g) * sign(own.mean_gradient) {
                1.0 => own.rate += kappa,
                -1.0 => own.rate *= 1.0 - phi,
                _ => {}
            }
            own.mean_gradient = theta * own.mean_gradient + (1.0 - theta) * g;
            -own.rate * g
        })
    }
}
