//! The trait that every algorithm implements, and what it is handed for one epoch.
//!
//! An algorithm sees the *cost* E + decay·‖w‖² and that cost's gradient, so it serves weight
//! decay without knowing of it.

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use super::{Objective, Point, Rng};
use crate::cancel::Cancelled;
use crate::math::vector::{plus, squared_norm};
use crate::setting::Setting;

/// The implementing type is the algorithm's state, and its default is the state before any step.
/// A stored state may not fit the weights: `step` then starts it afresh.
pub trait Algorithm: Clone + Default {
    /// Its names, settings and default limits.
    const INFO: Info;
    /// Settings that only fill the first state. A live change takes effect by starting again.
    const STARTING_SETTINGS: &[Setting] = &[];
    /// The values that give the steps of a state that was stored before these settings existed.
    const FORMER_VALUES: &[(Setting, f64)] = &[];

    /// Takes one epoch. It may fail half-way with anything changed: the caller undoes it.
    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled>;

    /// The gradient of the cost, if the algorithm has chosen a penalty and has no setting for it.
    fn own_gradient(&self, _point: &Point) -> Option<Vec<f64>> {
        None
    }

    /// Its own columns of the history, each named in [`super::FIGURES`].
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    /// Its next step, if that is simple enough to be worked by hand.
    fn delta_rule(&self, _settings: &Settings) -> Option<DeltaRule> {
        None
    }
}

/// The step dw = momentum·dw_prev − rate·g.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeltaRule {
    pub rate: f64,
    /// Whether the rate is (1 − momentum)·lr, and not lr itself.
    pub is_smoothed: bool,
    pub momentum: f64,
    /// Empty before the first step.
    pub last_step: Vec<f64>,
}

/// An [`super::Outcome`], with the place that was reached.
pub enum Move {
    To(CostedPoint),
    Refused,
    MuLimit,
    NoStep,
}

/// A point with its cost and that cost's gradient.
pub struct CostedPoint {
    pub point: Point,
    pub cost: f64,
    /// Absent without decay, when the point's own gradient serves.
    penalised_gradient: Option<Vec<f64>>,
}

impl CostedPoint {
    /// Adds the penalty for `decay` to what the point holds.
    pub fn new(point: Point, decay: f64) -> Self {
        let cost = cost(point.loss, &point.weights, decay);
        Self { cost, penalised_gradient: penalised_gradient(&point, decay), point }
    }

    /// w
    pub fn weights(&self) -> &[f64] {
        &self.point.weights
    }

    /// The gradient of the cost.
    pub fn gradient(&self) -> &[f64] {
        self.penalised_gradient.as_ref().unwrap_or(&self.point.gradient)
    }
}

fn cost(loss: f64, weights: &[f64], decay: f64) -> f64 {
    if decay == 0.0 { loss } else { loss + decay * squared_norm(weights) }
}

/// The gradient of the cost, where it differs from the point's own.
pub fn penalised_gradient(point: &Point, decay: f64) -> Option<Vec<f64>> {
    (decay != 0.0).then(|| plus(&point.gradient, 2.0 * decay, &point.weights))
}

/// All that an algorithm works with. The settings and the generator are copies, which are kept
/// only if the epoch is not cancelled.
pub struct EpochContext<'a> {
    pub objective: &'a mut dyn Objective,
    pub decay: f64,
    pub settings: Settings,
    pub rng: Rng,
}

impl EpochContext<'_> {
    /// The present values of some of the algorithm's own settings.
    pub fn values<const N: usize>(&self, settings: [&Setting; N]) -> [f64; N] {
        settings.map(|setting| self.settings.of(setting))
    }

    /// The cost alone, which saves the backward pass.
    pub fn cost(&mut self, weights: &[f64]) -> Result<f64, Cancelled> {
        Ok(cost(self.objective.loss(weights)?, weights, self.decay))
    }

    /// Takes a pass for the cost and its gradient.
    pub fn evaluate(&mut self, weights: Vec<f64>) -> Result<CostedPoint, Cancelled> {
        Ok(CostedPoint::new(Point::at(weights, self.objective)?, self.decay))
    }

    /// Evaluates w + length·direction.
    pub fn evaluate_along(
        &mut self,
        from: &CostedPoint,
        length: f64,
        direction: &[f64],
    ) -> Result<CostedPoint, Cancelled> {
        self.evaluate(plus(from.weights(), length, direction))
    }

    /// Moves each weight by `step(its memory, its gradient)`, whatever the cost there.
    pub fn move_each<T>(
        &mut self,
        from: &CostedPoint,
        memory: &mut [T],
        step: impl Fn(&mut T, f64) -> f64,
    ) -> Result<Move, Cancelled> {
        let each = from.weights().iter().zip(memory).zip(from.gradient());
        let weights = each.map(|((w, memory), &g)| w + step(memory, g)).collect();
        self.evaluate(weights).map(Move::To)
    }
}

/// Memory that saves work in the next epoch but is no part of the state: a clone starts empty,
/// so that neither a checkpoint nor a copy in memory carries a P × P matrix for it.
#[derive(Debug)]
pub struct Cache<T>(pub Option<T>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// An algorithm's names, settings and default limits.
#[derive(Debug, PartialEq)]
pub struct Info {
    pub name: &'static str,
    /// Other names that are accepted, such as MATLAB's.
    pub aliases: &'static [&'static str],
    /// One line for a menu.
    pub about: &'static str,
    pub settings: &'static [Setting],
    /// The default gradient norm at which to stop.
    pub min_grad: f64,
    /// The default number of epochs to go on without a better validation loss; 0 is for ever.
    pub patience: u64,
    /// The default limit on epochs.
    pub epochs: u64,
    /// It cannot train under cross-entropy.
    pub squared_error_only: bool,
    /// It can step after a few rows, and so needs errors that do not depend on earlier rows.
    pub goes_row_by_row: bool,
    /// How many P × P matrices it holds at its peak.
    pub square_matrices: usize,
    /// Without validation rows the result is the last weights, not those of the lowest loss.
    pub keeps_last: bool,
}

/// The defaults of each family. The cheaper an epoch and the less it achieves, the more patience.
impl Info {
    /// For those that use the gradient alone.
    pub const FIRST_ORDER: Info = Info {
        name: "",
        aliases: &[],
        about: "",
        settings: &[],
        min_grad: 1e-5,
        patience: 500,
        epochs: 5000,
        squared_error_only: false,
        goes_row_by_row: false,
        square_matrices: 0,
        keeps_last: false,
    };
    /// For conjugate gradients and quasi-Newton methods.
    pub(super) const CONJUGATE: Info =
        Info { min_grad: 1e-10, patience: 100, epochs: 2000, ..Info::FIRST_ORDER };
    /// For those that use the Jacobian.
    pub(super) const GAUSS_NEWTON: Info = Info {
        min_grad: 1e-7,
        patience: 20,
        epochs: 1000,
        square_matrices: 2,
        ..Info::FIRST_ORDER
    };
}
