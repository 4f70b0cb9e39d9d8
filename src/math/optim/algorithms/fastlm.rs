//! Levenberg-Marquardt made for the time to a loss. [`crate::math::optim::fast`] has the method.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::damping::{MU_MAX, damping};
use crate::math::optim::fast::{PRECISE_BELOW, Stepper};
use crate::math::optim::objective::Penalty;
use crate::math::optim::settings::{DECAY, MIN_GAIN};

/// Remembers which rows are in play.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FastLm {
    stepper: Stepper,
}

impl Algorithm for FastLm {
    const INFO: Info = Info {
        name: "fastlm",
        aliases: &[],
        about: "Levenberg-Marquardt on samples of the rows: the soonest to a given loss",
        settings: &[damping(0.01), MU_MAX, MIN_GAIN, PRECISE_BELOW, DECAY],
        ..Info::GAUSS_NEWTON
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let penalty = Penalty::uniform(epoch.decay, from.weights().len());
        let (taken, _) = self.stepper.epoch(&from.point, &penalty, epoch)?;
        Ok(taken)
    }
}
