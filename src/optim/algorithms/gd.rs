//! Gradient descent: dw = −lr·g. MATLAB's `traingd`.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::optim::Info;
use crate::optim::algorithm::{Algorithm, Epoch, Evaluation, Move};
use crate::optim::settings::{DECAY, LR};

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

    fn step(&mut self, from: &Evaluation, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        epoch.evaluate_along(from, -epoch.settings.of(&LR), from.gradient()).map(Move::To)
    }
}
