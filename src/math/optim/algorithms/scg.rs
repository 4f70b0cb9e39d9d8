//! Scaled conjugate gradients: no line search, but a quadratic model along the direction p, damped
//! by a λ that follows how well the model predicted the fall.
//!
//! ```text
//! δ = p·(g(w + h·p) − g)/h + λ·‖p‖², h = sigma/‖p‖        the curvature along p
//! m = −p·g,  dw = (m/δ)·p                                  the model's minimum
//! ρ = 2δ·(E − E′)/m²                                       the real fall over the predicted one
//! ```
//!
//! Møller, "A scaled conjugate gradient algorithm for fast supervised learning", 1993.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::DECAY;
use crate::math::vector::{dot, plus, scaled, squared_norm, start_if_stale};
use crate::setting::{Setting, Step};

const SIGMA: Setting = Setting::new(
    "sigma",
    5e-5,
    [1e-12, 1.0],
    Step::Ladder,
    "The distance over which the curvature is measured",
);
const LAMBDA: Setting = Setting::new(
    "lambda",
    5e-7,
    [1e-50, 1e50],
    Step::Decade,
    "Damping: the higher, the shorter and safer the step",
)
.adapting();

/// Remembers p.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scg {
    direction: Vec<f64>,
    /// The model of a refused epoch, whose direction is tried again.
    refused: Option<Curvature>,
    epochs: usize,
}

/// δ, and the λ that it includes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Curvature {
    delta: f64,
    lambda: f64,
}

impl Algorithm for Scg {
    const INFO: Info = Info {
        name: "scg",
        aliases: &["trainscg"],
        about: "Scaled conjugate gradients: quick, and needs little memory on a large net",
        settings: &[LAMBDA, SIGMA, DECAY],
        min_grad: 1e-6,
        ..Info::CONJUGATE
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let g = from.gradient();
        start_if_stale(&mut self.direction, g, |g| -g);
        let m = -dot(&self.direction, g);
        let model = self.model(from, epoch)?;
        let Curvature { delta, mut lambda } = model;
        let weights = plus(from.weights(), m / delta, &self.direction);
        if m == 0.0 || !(m / delta).is_finite() || weights == from.weights() {
            epoch.settings.adapt(&LAMBDA, LAMBDA.default);
            return Ok(Move::NoStep);
        }
        let attempt = epoch.evaluate(weights)?;
        let rho = if attempt.cost.is_finite() {
            2.0 * delta * (from.cost - attempt.cost) / (m * m)
        } else {
            -1.0
        };

        let taken = if rho >= 0.0 {
            let g_new = attempt.gradient();
            let restarts = self.epochs.is_multiple_of(g.len());
            let beta = if restarts { 0.0 } else { (squared_norm(g_new) - dot(g_new, g)) / m };
            self.direction = plus(&scaled(beta, &self.direction), -1.0, g_new);
            Move::To(attempt)
        } else {
            self.refused = Some(model);
            Move::Refused
        };
        let p_squared = squared_norm(&self.direction);
        if rho >= 0.75 {
            lambda /= 4.0;
        } else if rho < 0.25 && p_squared > 0.0 {
            lambda += delta * (1.0 - rho) / p_squared;
        }
        epoch.settings.adapt(&LAMBDA, lambda);
        self.epochs = self.epochs.wrapping_add(1);
        Ok(taken)
    }
}

impl Scg {
    /// The curvature along the direction, with enough damping to make it positive.
    fn model(
        &mut self,
        from: &CostedPoint,
        epoch: &mut EpochContext,
    ) -> Result<Curvature, Cancelled> {
        let [sigma, lambda] = epoch.values([&SIGMA, &LAMBDA]);
        let p = &self.direction;
        let p_squared = squared_norm(&self.direction);
        let known = match self.refused.take() {
            Some(model) => model,
            None => {
                let h = sigma / p_squared.sqrt();
                let change =
                    plus(epoch.evaluate_along(from, h, p)?.gradient(), -1.0, from.gradient());
                Curvature { delta: dot(p, &change) / h, lambda: 0.0 }
            }
        };
        let delta = known.delta + (lambda - known.lambda) * p_squared;
        Ok(if delta > 0.0 {
            Curvature { delta, lambda }
        } else {
            Curvature {
                delta: lambda * p_squared - delta,
                lambda: 2.0 * (lambda - delta / p_squared),
            }
        })
    }
}
