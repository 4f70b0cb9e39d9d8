//! Gradient descent with an adaptive rate: try dw = −lr·g. If the loss grows by more than the
//! factor max_perf_inc, refuse the step and multiply lr by lr_dec. If it falls, multiply lr by
//! lr_inc. MATLAB's `traingda`.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use crate::math::optim::settings::{self, DECAY, Settings};
use crate::setting::{Setting, Step};

// gdx has these settings too.
pub const LR: Setting = settings::LR.adapting();
pub const LR_INC: Setting = Setting::new(
    "lr_inc",
    1.05,
    [1.0, 10.0],
    Step::Plus(0.01),
    "Multiplies lr when the loss falls",
);
pub const LR_DEC: Setting = Setting::new(
    "lr_dec",
    0.7,
    [0.01, 1.0],
    Step::Plus(0.05),
    "Multiplies lr when a step is refused",
);
pub const MAX_PERF_INC: Setting = Setting::new(
    "max_perf_inc",
    1.04,
    [1.0, 10.0],
    Step::Plus(0.01),
    "A step that multiplies the loss by more is refused",
);

/// Remembers nothing but the rate, which is a setting.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gda {}

impl Algorithm for Gda {
    const INFO: Info = Info {
        name: "gda",
        aliases: &["traingda"],
        about: "Gradient descent that adapts its rate",
        settings: &[LR, LR_INC, LR_DEC, MAX_PERF_INC, DECAY],
        ..Info::FIRST_ORDER
    };

    fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
        Some(DeltaRule { rate: settings.of(&LR), ..DeltaRule::default() })
    }

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let attempt = epoch.evaluate_along(from, -epoch.settings.of(&LR), from.gradient())?;
        Ok(judge(from, attempt, &mut epoch.settings))
    }
}

/// Takes or refuses an attempt, and adapts the rate.
pub fn judge(from: &CostedPoint, attempt: CostedPoint, settings: &mut Settings) -> Move {
    let lr = settings.of(&LR);
    if attempt.cost < from.cost {
        settings.adapt(&LR, lr * settings.of(&LR_INC));
    } else if !attempt.cost.is_finite() || attempt.cost > settings.of(&MAX_PERF_INC) * from.cost {
        settings.adapt(&LR, lr * settings.of(&LR_DEC));
        return Move::Refused;
    }
    Move::To(attempt)
}
