//! Gradient descent with momentum and an adaptive rate: gdm's step, judged as gda judges its own.
//! The step after a refusal is a plain −lr·g. MATLAB's `traingdx`.

use serde::{Deserialize, Serialize};

use super::gda::{LR, LR_DEC, LR_INC, MAX_PERF_INC, judge};
use super::gdm::{smooth, smoothed_rule};
use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use crate::math::optim::settings::{DECAY, MOMENTUM, Settings};

/// Remembers dw_prev.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gdx {
    last_step: Vec<f64>,
}

impl Algorithm for Gdx {
    const INFO: Info = Info {
        name: "gdx",
        aliases: &["traingdx"],
        about: "Gradient descent with momentum that adapts its rate",
        settings: &[LR, MOMENTUM, LR_INC, LR_DEC, MAX_PERF_INC, DECAY],
        ..Info::FIRST_ORDER
    };

    fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
        Some(smoothed_rule(&self.last_step, settings.of(&LR), settings.of(&MOMENTUM)))
    }

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [lr, momentum] = epoch.values([&LR, &MOMENTUM]);
        smooth(&mut self.last_step, from.gradient(), lr, momentum);
        let attempt = epoch.evaluate_along(from, 1.0, &self.last_step)?;
        let taken = judge(from, attempt, &mut epoch.settings);
        if matches!(taken, Move::Refused) {
            self.last_step.clear();
        }
        Ok(taken)
    }
}
