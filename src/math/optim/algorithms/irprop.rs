//! iRprop+: as rprop, but a weight whose gradient has changed sign takes no new step. Its last step
//! is undone if the loss rose, and its gradient is remembered as zero.
//! Igel and Hüsken, "Improving the Rprop learning algorithm", 2000.

use serde::{Deserialize, Serialize};

use super::rprop::{DELT_DEC, DELT_INC, DELTA0, DELTAMAX};
use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::DECAY;
use crate::math::vector::{sign, start_if_stale};
use crate::setting::{Setting, Step};

const DELTAMIN: Setting =
    Setting::new("deltamin", 1e-6, [1e-20, 1.0], Step::Decade, "The shortest step of a weight");

/// Remembers each weight's Δ and gradient, and the cost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Irprop {
    weights: Vec<PerWeight>,
    last_cost: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PerWeight {
    delta: f64,
    gradient: f64,
}

impl Algorithm for Irprop {
    const INFO: Info = Info {
        name: "irprop",
        aliases: &["irprop+"],
        about: "iRprop+: rprop that takes back the steps that overshot",
        settings: &[DELTA0, DELT_INC, DELT_DEC, DELTAMAX, DELTAMIN, DECAY],
        patience: 200,
        ..Info::FIRST_ORDER
    };
    const STARTING_SETTINGS: &[Setting] = &[DELTA0];

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [delta, grow, shrink, most, least] =
            epoch.values([&DELTA0, &DELT_INC, &DELT_DEC, &DELTAMAX, &DELTAMIN]);
        start_if_stale(&mut self.weights, from.gradient(), |_| PerWeight { delta, gradient: 0.0 });
        let rose = from.cost > std::mem::replace(&mut self.last_cost, from.cost);
        epoch.move_each(from, &mut self.weights, |last, g| {
            let agreement = sign(g) * sign(last.gradient);
            if agreement < 0.0 {
                let undo = if rose { last.delta * sign(last.gradient) } else { 0.0 };
                *last = PerWeight { delta: (last.delta * shrink).max(least), gradient: 0.0 };
                return undo;
            }
            let factor = if agreement > 0.0 { grow } else { 1.0 };
            *last = PerWeight { delta: (last.delta * factor).min(most), gradient: g };
            -last.delta * sign(g)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn irprop_undoes_an_overshoot_only_if_the_loss_rose() {
        assert_path(bowl("irprop").with("delta0", 0.5), &[0.5, 1.1, 1.1, 0.8]);
        assert_path(bowl("irprop").with("delta0", 0.9), &[0.9, 1.98, 0.9, 1.44]);
    }
}
