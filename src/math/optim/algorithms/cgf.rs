//! Conjugate gradients: d = −g + β·d_prev with β = ‖g‖²/‖g_prev‖², and −g every P epochs.
//! Fletcher and Reeves, "Function minimization by conjugate gradients", 1964.

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{CONJUGATE_SETTINGS, Direction, LastStep};
use crate::math::optim::settings::Settings;
use crate::math::vector::squared_norm;

/// Needs nothing but the last step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FletcherReeves {}

impl Direction for FletcherReeves {
    const INFO: Info = Info {
        name: "cgf",
        aliases: &["traincgf"],
        about: "Conjugate gradients after Fletcher and Reeves",
        settings: CONJUGATE_SETTINGS,
        ..Info::CONJUGATE
    };

    fn next(&mut self, last: &LastStep, _: &Settings) -> Option<Vec<f64>> {
        (!last.ends_cycle).then(|| last.conjugate(squared_norm(last.g) / squared_norm(last.g_prev)))
    }
}
