//! Gradient descent: dw = −lr·g. MATLAB's `traingd`.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use crate::math::optim::settings::{DECAY, LR, Settings};

/// Remembers nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gd {}

impl Algorithm for Gd {
    const INFO: Info = Info {
        name: "gd",
        aliases: &["traingd"],
        about: "Plain gradient descent at a fixed rate",
        settings: &[LR, DECAY],
        ..Info::FIRST_ORDER
    };

    fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
        Some(DeltaRule { rate: settings.of(&LR), ..DeltaRule::default() })
    }

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        epoch.evaluate_along(from, -epoch.settings.of(&LR), from.gradient()).map(Move::To)
    }
}
