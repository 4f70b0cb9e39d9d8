//! Gradient descent with momentum: dw = momentum·dw_prev − (1 − momentum)·lr·g, and at first −lr·g.
//! Momentum only smooths the steps here; it does not lengthen them. MATLAB's `traingdm`.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use crate::math::optim::settings::{DECAY, LR, MOMENTUM, Settings};
use crate::math::vector::start_if_stale;

/// Remembers dw_prev.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gdm {
    last_step: Vec<f64>,
}

impl Algorithm for Gdm {
    const INFO: Info = Info {
        name: "gdm",
        aliases: &["traingdm"],
        about: "Gradient descent with a momentum that smooths the steps",
        settings: &[LR, MOMENTUM, DECAY],
        ..Info::FIRST_ORDER
    };

    fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
        Some(smoothed_rule(&self.last_step, settings.of(&LR), settings.of(&MOMENTUM)))
    }

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [lr, momentum] = epoch.values([&LR, &MOMENTUM]);
        smooth(&mut self.last_step, from.gradient(), lr, momentum);
        epoch.evaluate_along(from, 1.0, &self.last_step).map(Move::To)
    }
}

/// What [`smooth`] is about to do.
pub fn smoothed_rule(last_step: &[f64], lr: f64, momentum: f64) -> DeltaRule {
    let is_smoothed = !last_step.is_empty();
    let rate = if is_smoothed { (1.0 - momentum) * lr } else { lr };
    DeltaRule { rate, is_smoothed, momentum, last_step: last_step.to_vec() }
}

/// Turns the last step, if there was one, into the next.
pub fn smooth(step: &mut Vec<f64>, gradient: &[f64], lr: f64, momentum: f64) {
    start_if_stale(step, gradient, |g| -lr * g);
    for (dw, g) in step.iter_mut().zip(gradient) {
        *dw = momentum * *dw - (1.0 - momentum) * lr * g;
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn momentum_averages_the_steps() {
        // The gradients are −2 and −1.6, so the plain steps would be 0.2 and 0.16.
        assert_path(bowl("gdm").with("lr", 0.1).with("momentum", 0.5), &[0.2, 0.38]);
    }
}
