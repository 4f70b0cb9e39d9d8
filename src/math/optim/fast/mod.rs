//! The steps of `fastlm` and `br`: Levenberg-Marquardt with as little arithmetic as will do.
//!
//! - Only a sample of the rows is *in play* at first. It grows whenever progress on it stalls.
//! - JᵀJ comes from a smaller sample still, and in f32 while the damping hides the rounding.
//! - Each factor serves several passes, which bend the step along the valley (`correction`).
//! - mu follows the gain ratio (Nielsen, 1999), and is a share of JᵀJ's mean diagonal.
//!
//! An epoch takes steps on the sample and then one pass over all rows, and does not end until that
//! shows a lower cost. So no loss that leaves this module is an estimate. Once all rows are in play
//! an epoch is one step, whose gradient and test are exact: samples and f32 shape the way there,
//! but not where it ends.
//!
//! Half of a sample is drawn evenly, and the rest from rows that stand out in an input or a target,
//! so a rare class or a far row is always there. Rows that depend on each other, as in an Elman
//! net, are never sampled. A step that fails is tried shorter before mu is raised.

mod budget;
mod correction;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use self::budget::RowBudget;
use self::correction::Attempt;
use super::algorithm::{Cache, CostedPoint, EpochContext, Move};
use super::cholesky::{Precision, Workspace};
use super::damping::{MU, MU_MAX};
use super::linear_system::LinearSystem;
use super::objective::Penalty;
use super::sample::{Sample, Sampler};
use super::{Objective, Point, Rng};
use crate::cancel::Cancelled;
use crate::setting::{Setting, Step};

/// What the rows in play are multiplied by.
const GROWTH: usize = 3;
/// The share of [`RowBudget::overfit`] that a step must gain for its sample to be kept.
const STALLED: f64 = 0.25;
/// The attempts that one system gets. mu grows by 4 after the first, then by 8, and so on.
const ATTEMPTS: i32 = 4;
/// The shift, as a share of the mean curvature, below which f32 would blur the system.
const SINGLE_FLOOR: f64 = 1e-6;

/// At 0, as in runs that were stored before it, no step is precise.
pub const PRECISE_BELOW: Setting = Setting::new(
    "precise_below",
    0.0,
    [0.0, 1e6],
    Step::Decade,
    "Below this scaled squared error the data has no noise, and steps take more care",
)
.zero_means("off");

/// What is kept from one epoch to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stepper {
    /// How many rows are in play, unless that is over half of them; 0 before the first step.
    in_play: usize,
    /// The seed from which those rows are drawn.
    seed: u64,
    precision: Precision,
    #[serde(skip)]
    sampler: Cache<Sampler>,
    #[serde(skip)]
    pub workspace: Workspace,
}

/// What lasts through an epoch.
struct EpochState<'a> {
    penalty: &'a Penalty,
    budget: RowBudget,
    /// With the loss and gradient of the rows in play.
    point: Point,
    mu: f64,
    /// The last system.
    system: Option<LinearSystem>,
    /// The work done on the present sample.
    spent: f64,
}

impl Stepper {
    /// Takes an epoch, and gives the system of its last step too.
    pub fn epoch(
        &mut self,
        from: &Point,
        penalty: &Penalty,
        epoch: &mut EpochContext,
    ) -> Result<(Move, Option<LinearSystem>), Cancelled> {
        let is_precise =
            epoch.objective.is_squared_error() && from.loss < epoch.settings.of(&PRECISE_BELOW);
        let budget = RowBudget::new(epoch.objective, from.weights.len(), is_precise);
        if self.in_play == 0 {
            self.resample(budget.first_rows(), &mut epoch.rng);
        }
        if self.sampler.0.as_ref().is_none_or(|sampler| sampler.rows() != budget.rows) {
            self.sampler.0 = epoch.objective.importance().map(Sampler::new);
        }
        let [mu, limit] = epoch.values([&MU, &MU_MAX]);
        let is_held = epoch.settings.is_held(&MU);
        let point = from.clone();
        let mut state = EpochState { penalty, budget, point, mu, system: None, spent: 0.0 };
        while is_held || state.mu <= limit {
            if let Some(mut subset) = self.subset(epoch.objective) {
                self.descend(&mut state, subset.as_mut(), from, epoch)?;
            } else if !self.step(&mut state, None, epoch)? && is_held {
                return Ok((Move::Refused, None));
            }
            if penalty.cost(&state.point) < penalty.cost(from) {
                epoch.settings.adapt(&MU, state.mu);
                return Ok((Move::To(CostedPoint::new(state.point, 0.0)), state.system));
            }
        }
        epoch.settings.adapt(&MU, state.mu);
        Ok((Move::MuLimit, None))
    }

    fn resample(&mut self, rows: usize, rng: &mut Rng) {
        self.in_play = rows;
        self.seed = rng.random();
    }

    /// The rows in play, while they are not all.
    fn subset(&self, all: &dyn Objective) -> Option<Box<dyn Objective>> {
        let sampler = self.sampler.0.as_ref().filter(|_| self.in_play < all.rows() / 2)?;
        all.over(&sampler.draw(self.in_play, &mut Rng::seed_from_u64(self.seed)))
    }

    /// Steps on a subset until it stalls or the epoch's work is done, and then looks at all rows.
    /// If they are no better off than at `from`, it goes back there.
    fn descend(
        &mut self,
        state: &mut EpochState,
        subset: &mut dyn Objective,
        from: &Point,
        epoch: &mut EpochContext,
    ) -> Result<(), Cancelled> {
        state.point = Point::at(from.weights.clone(), subset)?;
        state.spent = 0.0;
        let least_gain = STALLED * state.budget.overfit(self.in_play);
        let mut has_stalled = false;
        while !has_stalled && state.spent < state.budget.epoch() {
            let before = state.penalty.cost(&state.point);
            let mu = state.mu;
            let has_moved = self.step(state, Some(subset), epoch)?;
            if !has_moved {
                // Only a failure on all the rows may take mu to its limit.
                state.mu = mu;
            }
            let gain = 1.0 - state.penalty.cost(&state.point) / before;
            has_stalled = !has_moved || gain < least_gain;
        }
        let reached = Point::at(std::mem::take(&mut state.point.weights), epoch.objective)?;
        let is_better = state.penalty.cost(&reached) < state.penalty.cost(from);
        state.point = if is_better { reached } else { from.clone() };
        if has_stalled || !is_better {
            self.resample(self.in_play.saturating_mul(GROWTH), &mut epoch.rng);
        }
        Ok(())
    }

    /// Linearises, and tries a few values of mu. True if the point has moved.
    fn step(
        &mut self,
        state: &mut EpochState,
        subset: Option<&mut dyn Objective>,
        epoch: &mut EpochContext,
    ) -> Result<bool, Cancelled> {
        state.system = None;
        let is_sample = subset.is_some();
        let in_play: &mut dyn Objective = match subset {
            Some(subset) => subset,
            None => epoch.objective,
        };
        let (system, work) = self.linearise(state, in_play, is_sample, &mut epoch.rng)?;
        let EpochState { penalty, budget, .. } = state;
        let correction = budget.correction(in_play.rows(), system.size());
        let most_passes = budget.passes(work, correction);
        let curvature = system.mean_curvature().max(f64::MIN_POSITIVE);
        let ridge = budget.errors * penalty.decay;
        let is_held = epoch.settings.is_held(&MU);
        state.spent += work;

        let mut success = None;
        for failures in 0..ATTEMPTS {
            in_play.token().check()?;
            let shift = state.mu * curvature;
            if let Some(system) = &system.damped(ridge + shift, &mut self.workspace) {
                let attempt = Attempt { from: &state.point, system, penalty, shift, budget };
                let (found, passes) = attempt.run(in_play, most_passes)?;
                state.spent += passes as f64 * correction;
                success = found;
            }
            if success.is_some() || is_held {
                break;
            }
            state.mu *= 4.0 * 2f64.powi(failures);
        }
        let has_moved = success.is_some();
        if let Some(success) = success {
            state.point = success.point;
            if !is_held {
                let factor = 1.0 - (2.0 * success.gain_ratio - 1.0).powi(3);
                state.mu = MU.min.max(state.mu * factor.max(1.0 / 3.0));
            }
        }
        // A failure may be one of f32, whose range is small too.
        let is_blurred =
            !has_moved || state.budget.is_precise || state.mu + ridge / curvature < SINGLE_FLOOR;
        self.precision = if is_blurred { Precision::Double } else { Precision::Single };
        state.system = Some(system);
        Ok(has_moved)
    }

    /// The system at the present point, and the work that it takes.
    fn linearise(
        &self,
        state: &EpochState,
        in_play: &mut dyn Objective,
        is_sample: bool,
        rng: &mut Rng,
    ) -> Result<(LinearSystem, f64), Cancelled> {
        let EpochState { budget, point, penalty, .. } = state;
        let sample = budget.curvature_rows(in_play.rows()).and_then(|count| {
            if is_sample {
                Some(Sample::even(count, in_play.rows(), rng))
            } else {
                Some(self.sampler.0.as_ref()?.draw(count, rng))
            }
        });
        let mut fewer = sample.and_then(|sample| in_play.over(&sample));
        let objective: &mut dyn Objective = match &mut fewer {
            Some(fewer) => fewer.as_mut(),
            None => in_play,
        };
        let metric = penalty.metric.clone();
        let system = if budget.prefers_dual(objective) {
            LinearSystem::dual(objective, &point.weights, metric)?
        } else {
            LinearSystem::primal(objective, &point.weights, metric, self.precision)?
        };
        let work = budget.system(objective.rows(), system.size());
        Ok((system.scaled(budget.rows as f64 / objective.rows() as f64), work))
    }
}
