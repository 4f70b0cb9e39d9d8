//! Conjugate gradients with Powell-Beale restarts:
//!
//! ```text
//! d = −g + β·d_prev + γ·d_t        β = g·y/(d_prev·y)        γ = g·y_t/(d_t·y_t)
//! ```
//!
//! It restarts when |g·g_prev| ≥ 0.2·‖g‖², or P epochs after it last did: d_prev and y become d_t
//! and y_t, and γ is 0 for that epoch.
//! Powell, "Restart procedures for the conjugate gradient method", 1977.

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{CONJUGATE_SETTINGS, Direction, LastStep};
use crate::math::optim::settings::Settings;
use crate::math::vector::{add, dot, squared_norm};

/// Remembers d_t and y_t.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PowellBeale {
    restart: Option<Restart>,
    since_restart: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Restart {
    direction: Vec<f64>,
    gradient_change: Vec<f64>,
}

impl Direction for PowellBeale {
    const INFO: Info = Info {
        name: "cgb",
        aliases: &["traincgb"],
        about: "Conjugate gradients with Powell-Beale restarts",
        settings: CONJUGATE_SETTINGS,
        ..Info::CONJUGATE
    };
    const LEAST_COSINE: f64 = 0.001;

    fn next(&mut self, last: &LastStep, _: &Settings) -> Option<Vec<f64>> {
        let LastStep { g, g_prev, d_prev, y, .. } = last;
        let mut direction = last.conjugate(dot(g, y) / dot(d_prev, y));
        self.since_restart = self.since_restart.saturating_add(1);
        if dot(g, g_prev).abs() >= 0.2 * squared_norm(g) || self.since_restart >= g.len() {
            let restart = Restart { direction: d_prev.to_vec(), gradient_change: y.clone() };
            *self = Self { restart: Some(restart), since_restart: 0 };
        } else if let Some(Restart { direction: d_t, gradient_change: y_t }) = &self.restart {
            add(&mut direction, dot(g, y_t) / dot(d_t, y_t), d_t);
        }
        Some(direction)
    }
}
