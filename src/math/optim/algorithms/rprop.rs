//! Resilient back-propagation: dw = −Δ·sign(g), each weight with its own Δ. That is multiplied by
//! delt_inc while g keeps its sign and by delt_dec when the sign turns, and is capped at deltamax.
//! As in MATLAB's `trainrp`, nothing is undone and the first move is already delta0·delt_inc.
//! Riedmiller and Braun, "A direct adaptive method for faster backpropagation learning", 1993.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::DECAY;
use crate::math::vector::{sign, start_if_stale};
use crate::setting::{Setting, Step};

// irprop has these settings too.
pub const DELTA0: Setting = Setting::new(
    "delta0",
    0.07,
    [1e-12, 1e3],
    Step::Ladder,
    "The step that each weight starts with",
);
pub const DELT_INC: Setting = Setting::new(
    "delt_inc",
    1.2,
    [1.0, 10.0],
    Step::Plus(0.05),
    "Multiplies a step while its gradient keeps its sign",
);
pub const DELT_DEC: Setting = Setting::new(
    "delt_dec",
    0.5,
    [0.01, 1.0],
    Step::Plus(0.05),
    "Multiplies a step when its gradient changes sign",
);
pub const DELTAMAX: Setting =
    Setting::new("deltamax", 50.0, [1e-12, 1e6], Step::Ladder, "The longest step of a weight");

/// Remembers each weight's Δ and gradient.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rprop {
    weights: Vec<PerWeight>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PerWeight {
    delta: f64,
    gradient: f64,
}

impl Algorithm for Rprop {
    const INFO: Info = Info {
        name: "rprop",
        aliases: &["trainrp", "rp"],
        about: "Resilient back-propagation: a step for each weight, from the gradient's sign alone",
        settings: &[DELTA0, DELT_INC, DELT_DEC, DELTAMAX, DECAY],
        patience: 200,
        ..Info::FIRST_ORDER
    };
    const STARTING_SETTINGS: &[Setting] = &[DELTA0];

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [delta, grow, shrink, most] = epoch.values([&DELTA0, &DELT_INC, &DELT_DEC, &DELTAMAX]);
        start_if_stale(&mut self.weights, from.gradient(), |gradient| PerWeight {
            delta,
            gradient,
        });
        epoch.move_each(from, &mut self.weights, |last, g| {
            let factor = match sign(g) * sign(last.gradient) {
                1.0 => grow,
                -1.0 => shrink,
                _ => 1.0,
            };
            *last = PerWeight { delta: (last.delta * factor).min(most), gradient: g };
            -last.delta * sign(g)
        })
    }
}
