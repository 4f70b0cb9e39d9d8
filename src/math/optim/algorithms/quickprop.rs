//! Quickprop: each weight jumps to the bottom of the parabola through its last two slopes.
//!
//! With s = −g and d the last step, dw = d·s/(s_prev − s), but max_growth·d where that would be
//! longer or the parabola has no bottom. lr·s is added while s still points along d, and is the
//! whole step when d = 0. Fahlman's own decay, slope offset and division by fan-in are left out.
//! Fahlman, "An empirical study of learning speed in back-propagation networks", 1988.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::{DECAY, learning_rate};
use crate::math::vector::{sign, start_if_stale};
use crate::setting::{Setting, Step};

const LR: Setting = learning_rate(0.1, "Learning rate of the gradient step added to each jump");
const MAX_GROWTH: Setting = Setting::new(
    "max_growth",
    1.75,
    [1.0, 10.0],
    Step::Plus(0.25),
    "A jump is at most this many times the last step",
);

/// Remembers each weight's last step and gradient.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quickprop {
    weights: Vec<PerWeight>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PerWeight {
    step: f64,
    gradient: f64,
}

impl Algorithm for Quickprop {
    const INFO: Info = Info {
        name: "quickprop",
        about: "Quickprop: each weight jumps to the bottom of its own parabola",
        settings: &[LR, MAX_GROWTH, DECAY],
        ..Info::FIRST_ORDER
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [lr, growth] = epoch.values([&LR, &MAX_GROWTH]);
        start_if_stale(&mut self.weights, from.gradient(), |_| PerWeight::default());
        epoch.move_each(from, &mut self.weights, |last, g| {
            let s = -g;
            let s_prev = -last.gradient;
            let d = last.step;
            let is_steep = sign(d) * s > sign(d) * s_prev * growth / (1.0 + growth);
            let jump = if is_steep || s == s_prev { growth * d } else { d * s / (s_prev - s) };
            let descent = if d == 0.0 || s * d > 0.0 { lr * s } else { 0.0 };
            *last = PerWeight { step: jump + descent, gradient: g };
            last.step
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn quickprop_jumps_to_the_bottom_of_a_parabola_within_reach() {
        assert_path(bowl("quickprop").with("lr", 0.75), &[1.5, 1.0]);
        assert_path(bowl("quickprop"), &[0.2, 0.2 + 1.75 * 0.2 + 0.1 * 1.6]);
    }
}
