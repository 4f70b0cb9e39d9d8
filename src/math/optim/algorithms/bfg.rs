//! The BFGS quasi-Newton method: d = −H·g, where H, at first I, estimates the inverse Hessian:
//!
//! ```text
//! H += (1 + y·Hy/(s·y))·ssᵀ/(s·y) − (s·(Hy)ᵀ + Hy·sᵀ)/(s·y)
//! ```
//!
//! Nocedal and Wright, *Numerical Optimization*, section 6.1.

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{Direction, LastStep, NEWTON_SETTINGS};
use crate::math::optim::settings::Settings;
use crate::math::vector::{Symmetric, dot, norm, scaled};

/// Over a shorter step, the change in the gradient is mostly rounding.
const TINY_STEP: f64 = 1e-12;

/// Remembers H.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bfgs {
    inverse_hessian: Symmetric,
}

impl Direction for Bfgs {
    const INFO: Info = Info {
        name: "bfg",
        aliases: &["trainbfg", "bfgs"],
        about: "BFGS quasi-Newton: learns the curvature as it goes",
        settings: NEWTON_SETTINGS,
        min_grad: 1e-6,
        // Its own, and the copy that a cancelled step goes back to.
        square_matrices: 2,
        ..Info::CONJUGATE
    };
    const IS_NEWTON: bool = true;

    fn next(&mut self, LastStep { g, s, y, .. }: &LastStep, _: &Settings) -> Option<Vec<f64>> {
        let is_informative = dot(s, y) > 0.0 && norm(s) > TINY_STEP;
        if !is_informative {
            return None;
        }
        let h = &mut self.inverse_hessian;
        h.start_if_stale(g.len(), 1.0);
        h.learn_curvature(s, y);
        Some(scaled(-1.0, &h.times(g)))
    }
}
