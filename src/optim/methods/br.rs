//! Bayesian regularisation: Levenberg-Marquardt on F = β·S + α·W, where S = Σe² and W = Σw², with
//! α and β estimated again after every step:
//!
//! ```text
//! γ = P − α·trace((β·JᵀJ + α·I)⁻¹)        α = γ/(2W)        β = (N − γ)/(2S)
//! ```
//!
//! γ, at first P, is the effective number of parameters, and 1/(2β) estimates the noise's variance.
//! F/(β·N) is the loss under a decay of α/(β·N), so the step is lm's with that decay.
//! Foresee and Hagan, "Gauss-Newton approximation to Bayesian learning", 1997.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::knob::{Knob, Step};
use crate::optim::Info;
use crate::optim::Point;
use crate::optim::algorithm::{Algorithm, Cache, Epoch, Move, Probe};
use crate::optim::cholesky::{Factor, Room};
use crate::optim::damping::{self, MU_DEC, MU_INC, MU_MAX, damping};
use crate::optim::vector::squared_norm;

/// The first estimates take whatever an untrained net misses for noise, and can shrink the net away
/// before it has learnt anything. A few plain epochs first prevent that.
const WARM_UP: Knob =
    Knob::new("warm_up", 0.0, [0.0, 1e6], Step::Count, "Epochs of plain lm before regularising");

pub const GAMK: &str = "gamk";
pub const SSX: &str = "ssX";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Br {
    estimate: Option<Estimate>,
    #[serde(default)]
    plain_epochs: u64,
    /// The weights after the last step and JᵀJ there, which served γ and now serves the next step.
    #[serde(skip)]
    gauss_newton: Cache<(Vec<f64>, Mat<f64>)>,
    #[serde(skip)]
    rooms: [Room; 2],
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Estimate {
    gamma: f64,
    beta: f64,
    /// α/(β·N)
    decay: f64,
    squared_weights: f64,
}

impl Estimate {
    fn new(gamma: f64, at: &Point, errors: f64) -> Self {
        let positive = |value: f64| if value > 0.0 && value.is_finite() { value } else { 1.0 };
        let squared_weights = squared_norm(&at.weights);
        let alpha = positive(gamma / (2.0 * squared_weights));
        let beta = positive((errors - gamma) / (2.0 * errors * at.loss));
        Self { gamma, beta, decay: alpha / (beta * errors), squared_weights }
    }
}

impl Algorithm for Br {
    const INFO: Info = Info {
        name: "br",
        aliases: &["trainbr", "bayesian"],
        about: "Bayesian regularisation: lm that finds its own weight decay, for few or noisy rows",
        knobs: &[damping(0.005), MU_DEC, MU_INC, MU_MAX, WARM_UP],
        max_fail: 50,
        squared_error_only: true,
        keeps_last: true,
        ..Info::GAUSS_NEWTON
    };

    fn step(&mut self, from: &Probe, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        if self.estimate.is_none() && (self.plain_epochs as f64) < epoch.settings.of(&WARM_UP) {
            self.plain_epochs += 1;
            let (gauss_newton, rooms) = self.matrices_at(from.weights(), epoch)?;
            return damping::search_normal_equations(from, epoch, gauss_newton, 1.0, rooms);
        }
        let (errors, size) = (epoch.objective.error_count() as f64, from.weights().len() as f64);
        let estimate =
            *self.estimate.get_or_insert_with(|| Estimate::new(size, &from.point, errors));
        epoch.decay = estimate.decay;
        let from = Probe::new(from.point.clone(), estimate.decay);
        let (gauss_newton, rooms) = self.matrices_at(from.weights(), epoch)?;
        let taken = damping::search_normal_equations(
            &from,
            epoch,
            gauss_newton,
            estimate.beta.recip(),
            rooms,
        )?;

        if let Move::To(reached) = &taken {
            let (gauss_newton, [room, _]) = self.matrices_at(reached.weights(), epoch)?;
            let ridge = errors * estimate.decay;
            let gamma = match Factor::new(gauss_newton, ridge, room) {
                Some(factor) => size - ridge * factor.trace_of_inverse(epoch.objective.token())?,
                // On data with no noise α/β sinks below the rounding of JᵀJ.
                None => estimate.gamma,
            };
            self.estimate = Some(Estimate::new(gamma.max(0.0), &reached.point, errors));
        }
        Ok(taken)
    }

    fn own_decay(&self) -> f64 {
        self.estimate.map_or(0.0, |estimate| estimate.decay)
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.estimate
            .iter()
            .flat_map(|now| [(GAMK, now.gamma), (SSX, now.squared_weights)])
            .collect()
    }
}

impl Br {
    /// JᵀJ at `weights`, and the room to factorise it in.
    fn matrices_at(
        &mut self,
        weights: &[f64],
        epoch: &mut Epoch,
    ) -> Result<(&Mat<f64>, &mut [Room; 2]), Cancelled> {
        let known = match self.gauss_newton.0.take().filter(|(at, _)| at == weights) {
            Some(known) => known,
            None => (weights.to_vec(), epoch.objective.gauss_newton(weights)?),
        };
        Ok((&self.gauss_newton.0.insert(known).1, &mut self.rooms))
    }
}
