//! Levenberg-Marquardt made for the time to a loss. [`crate::optim::fast`] has the method.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::optim::Info;
use crate::optim::algorithm::{Algorithm, Epoch, Evaluation, Move};
use crate::optim::damping::{MU_MAX, damping};
use crate::optim::fast::Stepper;
use crate::optim::penalty::Penalty;
use crate::optim::settings::{DECAY, MIN_GAIN};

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
        settings: &[damping(0.01), MU_MAX, MIN_GAIN, DECAY],
        ..Info::GAUSS_NEWTON
    };

    fn step(&mut self, from: &Evaluation, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        let penalty = Penalty::uniform(epoch.decay, from.weights().len());
        let (taken, _) = self.stepper.epoch(&from.point, &penalty, epoch)?;
        Ok(taken)
    }
}
