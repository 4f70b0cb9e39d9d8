//! Bayesian regularisation: Levenberg-Marquardt with a weight decay that it estimates as it goes.
//!
//! By default the steps are `fastlm`'s and the estimates are those of [`crate::math::optim::evidence`].
//! With `matlab` they are trainbr's. That minimises F = β·S + α·W, where S = Σe² and W = Σw², with
//! α and β estimated again after every step:
//!
//! ```text
//! γ = P − α·trace((β·JᵀJ + α·I)⁻¹)        α = γ/(2W)        β = (N − γ)/(2S)
//! ```
//!
//! γ, at first P, is the effective number of parameters, and 1/(2β) estimates the noise's variance.
//! F/(β·N) is the loss under a decay of α/(β·N), so the step is lm's with that decay.
//! Foresee and Hagan, "Gauss-Newton approximation to Bayesian learning", 1997.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::algorithm::{
    Algorithm, Cache, CostedPoint, EpochContext, Move, penalised_gradient,
};
use crate::math::optim::cholesky::Workspace;
use crate::math::optim::damping::{self, MU_DEC, MU_INC, MU_MAX, damping};
use crate::math::optim::evidence::Evidence;
use crate::math::optim::fast::{PRECISE_BELOW, Stepper};
use crate::math::optim::linear_system::LinearSystem;
use crate::math::optim::objective::Penalty;
use crate::math::optim::{Info, MIN_GAIN, Objective, Point};
use crate::math::vector::squared_norm;
use crate::setting::{Setting, Step};

const MU: Setting = damping(0.005);
const WARM_UP: Setting = Setting::new(
    "warm_up",
    0.0,
    [0.0, 1e6],
    Step::Count,
    "Epochs with no decay before regularising",
);
const RELEVANCE: Setting = Setting::new(
    "relevance",
    1.0,
    [0.0, 1.0],
    Step::Count,
    "1 finds a decay for each input; 0 finds one for all the weights",
);
const WARY: Setting =
    Setting::new("wary", 0.0, [0.0, 1.0], Step::Count, "1 decays more where the rows are few");
const MATLAB: Setting = Setting::new(
    "matlab",
    0.0,
    [0.0, 1.0],
    Step::Count,
    "1 takes trainbr's exact steps, which alone use mu_dec and mu_inc",
);

/// The history's column for γ, under MATLAB's name.
pub const GAMK: &str = "gamk";
/// The history's column for Σw², under MATLAB's name.
pub const SSX: &str = "ssX";

/// Remembers the estimates of one of its two forms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Br {
    /// Under `matlab`.
    estimate: Option<Estimate>,
    /// The epochs of the warm-up so far.
    #[serde(default)]
    plain_epochs: u64,
    #[serde(default)]
    evidence: Option<Evidence>,
    #[serde(default)]
    stepper: Stepper,
    /// The weights after the last step and the system there, which served γ and now serves the
    /// next step.
    #[serde(skip)]
    system: Cache<(Vec<f64>, LinearSystem)>,
    #[serde(skip)]
    workspaces: [Workspace; 2],
}

/// trainbr's estimates.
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
    fn new(gamma: f64, at: &Point, objective: &dyn Objective) -> Self {
        let errors = objective.error_count() as f64;
        let positive = |value: f64| if value > 0.0 && value.is_finite() { value } else { 1.0 };
        let squared_weights = squared_norm(&at.weights);
        let alpha = positive(gamma / (2.0 * squared_weights));
        // Cross-entropy has no noise to estimate.
        let fitted = (objective.measured_count() as f64 - gamma) / (2.0 * errors * at.loss);
        let beta = if objective.is_squared_error() { positive(fitted) } else { 0.5 };
        Self { gamma, beta, decay: alpha / (beta * errors), squared_weights }
    }
}

impl Algorithm for Br {
    const INFO: Info = Info {
        name: "br",
        aliases: &["trainbr", "bayesian"],
        about: "Bayesian regularisation: finds its own weight decay, and which inputs matter",
        settings: &[
            MU,
            MU_DEC,
            MU_INC,
            MU_MAX,
            WARM_UP,
            RELEVANCE,
            WARY,
            MATLAB,
            MIN_GAIN,
            PRECISE_BELOW,
        ],
        patience: 50,
        keeps_last: true,
        ..Info::GAUSS_NEWTON
    };
    const STARTING_SETTINGS: &[Setting] = &[MATLAB];
    const FORMER_VALUES: &[(Setting, f64)] = &[(MATLAB, 1.0)];

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let has_begun = self.estimate.is_some() || self.evidence.is_some();
        let warms_up = !has_begun && (self.plain_epochs as f64) < epoch.settings.of(&WARM_UP);
        self.plain_epochs += u64::from(warms_up);
        let follows_matlab = epoch.settings.of(&MATLAB) > 0.0;
        if follows_matlab && warms_up {
            let (system, workspaces) = self.system_at(from.weights(), epoch)?;
            damping::search_system(from, epoch, system, 1.0, workspaces)
        } else if follows_matlab {
            self.matlab_step(&from.point, epoch)
        } else if warms_up {
            let no_penalty = Penalty::uniform(0.0, from.weights().len());
            let (taken, _) = self.stepper.epoch(&from.point, &no_penalty, epoch)?;
            Ok(taken)
        } else {
            self.fast_step(&from.point, epoch)
        }
    }

    fn own_gradient(&self, point: &Point) -> Option<Vec<f64>> {
        match &self.evidence {
            Some(evidence) => evidence.fits(point).then(|| evidence.penalty().gradient(point)),
            None => penalised_gradient(point, self.estimate?.decay),
        }
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        let matlab = self.estimate.iter().map(|now| (now.gamma, now.squared_weights));
        let by_evidence = self.evidence.iter().map(|now| (now.gamma, now.squared_weights));
        matlab
            .chain(by_evidence)
            .flat_map(|(gamma, squares)| [(GAMK, gamma), (SSX, squares)])
            .collect()
    }
}

impl Br {
    fn fast_step(&mut self, from: &Point, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        self.evidence.take_if(|evidence| !evidence.fits(from));
        let is_wary = epoch.settings.of(&WARY) > 0.0;
        let evidence =
            self.evidence.get_or_insert_with(|| Evidence::start(from, epoch.objective, is_wary));
        let penalty = evidence.penalty();
        let (taken, system) = self.stepper.epoch(from, &penalty, epoch)?;
        let ridge = penalty.decay * epoch.objective.error_count() as f64;
        // On data with no noise the ridge sinks below the rounding of JᵀJ, and then stays there.
        if let (Move::To(reached), Some(system)) = (&taken, &system)
            && let Some(damped) = system.damped(ridge, &mut self.stepper.workspace)
        {
            let determined = damped.determined(epoch.objective.token())?;
            let has_relevance = epoch.settings.of(&RELEVANCE) > 0.0;
            let inputs = epoch.objective.weight_inputs().filter(|_| has_relevance);
            let inputs = inputs.unwrap_or_else(|| vec![None; determined.len()]);
            evidence.update(&reached.point, &determined, &inputs, epoch.objective, is_wary);
            if let Some(start) = evidence.retreat(reached.point.loss) {
                self.stepper = Stepper::default();
                epoch.settings.adapt(&MU, MU.default);
                return epoch.evaluate(start).map(Move::To);
            }
        }
        Ok(taken)
    }

    fn matlab_step(&mut self, from: &Point, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let errors = epoch.objective.error_count() as f64;
        let size = from.weights.len() as f64;
        let estimate =
            *self.estimate.get_or_insert_with(|| Estimate::new(size, from, epoch.objective));
        epoch.decay = estimate.decay;
        let from = CostedPoint::new(from.clone(), estimate.decay);
        let (system, workspaces) = self.system_at(from.weights(), epoch)?;
        let taken =
            damping::search_system(&from, epoch, system, estimate.beta.recip(), workspaces)?;

        if let Move::To(reached) = &taken {
            let (system, [workspace, _]) = self.system_at(reached.weights(), epoch)?;
            let gamma = match system.damped(errors * estimate.decay, workspace) {
                Some(damped) => damped.determined(epoch.objective.token())?.iter().sum(),
                // On data with no noise α/β sinks below the rounding of JᵀJ.
                None => estimate.gamma,
            };
            self.estimate = Some(Estimate::new(gamma.max(0.0), &reached.point, epoch.objective));
        }
        Ok(taken)
    }

    /// The system at `weights`, and the memory to factorise it in.
    fn system_at(
        &mut self,
        weights: &[f64],
        epoch: &mut EpochContext,
    ) -> Result<(&LinearSystem, &mut [Workspace; 2]), Cancelled> {
        let known = match self.system.0.take().filter(|(at, _)| at == weights) {
            Some(known) => known,
            None => (weights.to_vec(), LinearSystem::exact(epoch.objective, weights)?),
        };
        Ok((&self.system.0.insert(known).1, &mut self.workspaces))
    }
}
