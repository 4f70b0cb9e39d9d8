//! The epoch that the conjugate-gradient and quasi-Newton methods share: choose a direction d,
//! then search along it. The first d is −g, and so is any that fails or does not lead downhill.

use serde::{Deserialize, Serialize};

use super::Info;
use super::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use super::line_search::{self, ALPHA, BETA, flatness};
use super::settings::{DECAY, Settings};
use crate::cancel::Cancelled;
use crate::math::vector::{dot, norm, plus, scaled};
use crate::setting::Setting;

/// The history's column for the length that the line search found.
pub const STEP_LENGTH: &str = "step_length";

/// A quasi-Newton step is usually good as it is, and needs no exact search.
pub const LOOSE_BETA: Setting = flatness(0.9);
/// The settings of the conjugate-gradient methods.
pub const CONJUGATE_SETTINGS: &[Setting] = &[ALPHA, BETA, DECAY];
/// The settings of the quasi-Newton methods.
pub const NEWTON_SETTINGS: &[Setting] = &[ALPHA, LOOSE_BETA, DECAY];

/// The formula by which one of these methods differs from the others, with what it remembers.
pub trait Direction: Clone + Default {
    const INFO: Info;
    /// The direction is a whole step, as Newton's is, and a length of 1 is likely to do.
    const IS_NEWTON: bool = false;
    /// The cosine between d and −g must be above this.
    const LEAST_COSINE: f64 = 0.0;

    /// The next direction, or `None` to start again from −g.
    fn next(&mut self, last: &LastStep, settings: &Settings) -> Option<Vec<f64>>;
}

/// The last step in the textbooks' letters.
pub struct LastStep<'a> {
    /// The gradient after it.
    pub g: &'a [f64],
    /// The gradient before it.
    pub g_prev: &'a [f64],
    /// Its direction.
    pub d_prev: &'a [f64],
    /// The step itself.
    pub s: Vec<f64>,
    /// g − g_prev.
    pub y: Vec<f64>,
    /// The epochs so far are a multiple of P.
    pub ends_cycle: bool,
}

impl LastStep<'_> {
    /// −g + β·d_prev
    pub fn conjugate(&self, beta: f64) -> Vec<f64> {
        plus(&scaled(beta, self.d_prev), -1.0, self.g)
    }
}

/// The algorithm that searches along each direction that `D` gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Descent<D> {
    memory: D,
    last: Option<Line>,
    epochs: usize,
}

/// The last line that was searched, and how far along it the step went.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    /// At the line's start.
    gradient: Vec<f64>,
    direction: Vec<f64>,
    length: f64,
}

impl<D: Direction> Descent<D> {
    /// The first length to try, and the direction.
    fn choose(&mut self, g: &[f64], settings: &Settings) -> (f64, Vec<f64>) {
        let direction = match self.propose(g, settings) {
            Some(step) if D::IS_NEWTON => return (1.0, step),
            Some(direction) => direction,
            None => {
                self.memory = D::default();
                scaled(-1.0, g)
            }
        };
        (self.likely_length(g, &direction), direction)
    }

    /// The formula's direction, if there is one and it leads downhill.
    fn propose(&mut self, g: &[f64], settings: &Settings) -> Option<Vec<f64>> {
        let last = self.last.as_ref()?;
        let last_step = LastStep {
            g,
            g_prev: &last.gradient,
            d_prev: &last.direction,
            s: scaled(last.length, &last.direction),
            y: plus(g, -1.0, &last.gradient),
            ends_cycle: self.epochs.is_multiple_of(g.len()),
        };
        let direction = self.memory.next(&last_step, settings);
        direction.filter(|d| -dot(g, d) > D::LEAST_COSINE * norm(g) * norm(d))
    }

    /// The length that would lower the cost as much as the last one did, to first order.
    fn likely_length(&self, g: &[f64], direction: &[f64]) -> f64 {
        let Some(last) = &self.last else { return norm(direction).max(1.0).recip() };
        let same_fall = dot(&last.gradient, &last.direction) / dot(g, direction);
        last.length * same_fall.min(10.0 * norm(&last.direction) / norm(direction))
    }
}

impl<D: Direction> Algorithm for Descent<D> {
    const INFO: Info = D::INFO;

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let g = from.gradient();
        self.last.take_if(|last| last.gradient.len() != g.len() || last.direction.len() != g.len());
        loop {
            let (length, direction) = self.choose(g, &epoch.settings);
            let found = line_search::search(from, &direction, length, !D::IS_NEWTON, epoch)?;
            if let Some((length, reached)) = found {
                self.last = Some(Line { gradient: g.to_vec(), direction, length });
                self.epochs = self.epochs.wrapping_add(1);
                return Ok(Move::To(reached));
            }
            // Try once more with no past to go by.
            if self.last.take().is_none() {
                return Ok(Move::NoStep);
            }
        }
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.last.iter().map(|last| (STEP_LENGTH, last.length)).collect()
    }
}
