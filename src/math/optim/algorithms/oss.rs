//! The one-step secant method: BFGS that starts from I at every epoch, and so stores no matrix.
//!
//! ```text
//! d = −g + A·s + C·y        C = s·g/(s·y)        A = y·g/(s·y) − (1 + y·y/(s·y))·C
//! ```
//!
//! It takes −g every P epochs.
//! Battiti, "First- and second-order methods for learning", 1992.

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{Direction, LastStep, NEWTON_SETTINGS};
use crate::math::optim::settings::Settings;
use crate::math::vector::{add, dot, plus, scaled};

/// Needs nothing but the last step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OneStepSecant {}

impl Direction for OneStepSecant {
    const INFO: Info = Info {
        name: "oss",
        aliases: &["trainoss"],
        about: "One-step secant: quasi-Newton that remembers only the last step",
        settings: NEWTON_SETTINGS,
        ..Info::CONJUGATE
    };
    const IS_NEWTON: bool = true;

    fn next(&mut self, last: &LastStep, _: &Settings) -> Option<Vec<f64>> {
        let LastStep { g, s, y, .. } = last;
        let sy = dot(s, y);
        if last.ends_cycle || sy == 0.0 {
            return None;
        }
        let c = dot(s, g) / sy;
        let a = dot(y, g) / sy - (1.0 + dot(y, y) / sy) * c;
        let mut direction = plus(&scaled(a, s), c, y);
        add(&mut direction, -1.0, g);
        Some(direction)
    }
}
