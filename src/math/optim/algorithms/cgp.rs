//! Conjugate gradients: d = −g + β·d_prev with β = y·g/‖g_prev‖², and −g every P epochs.
//! Polak and Ribière, "Note sur la convergence de méthodes de directions conjuguées", 1969.

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{CONJUGATE_SETTINGS, Direction, LastStep};
use crate::math::optim::settings::Settings;
use crate::math::vector::{dot, squared_norm};

/// Needs nothing but the last step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolakRibiere {}

impl Direction for PolakRibiere {
    const INFO: Info = Info {
        name: "cgp",
        aliases: &["traincgp"],
        about: "Conjugate gradients after Polak and Ribière",
        settings: CONJUGATE_SETTINGS,
        ..Info::CONJUGATE
    };
    const LEAST_COSINE: f64 = 0.001;

    fn next(&mut self, last: &LastStep, _: &Settings) -> Option<Vec<f64>> {
        (!last.ends_cycle).then(|| last.conjugate(dot(&last.y, last.g) / squared_norm(last.g_prev)))
    }
}
