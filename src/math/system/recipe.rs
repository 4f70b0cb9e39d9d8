//! The kind and size of a system, and the untrained net that they make.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::arx::WIDE_MARGIN;
use super::model::{System, Tap, Wiring};
use super::problem::Identification;
use crate::cancel::Cancelled;
use crate::text::counted;

/// A linear start is refined on no more rows than this.
const STARTING_ROWS: usize = 16_000;
/// The deviation of a new unit's sum: enough to bend, too little to saturate.
const SUM_SPREAD: f64 = 0.6;
const REFINING_EPOCHS: usize = 20;

/// All that is chosen before a system is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub wiring: Wiring,
    pub units: usize,
    /// Whether the outputs stay within the range of the training rows, as a tank's level does.
    pub saturates: bool,
}

impl Wiring {
    /// States that are fed back, and each input at its dead time.
    pub fn state_space(outputs: usize, states: usize, dead_times: &[usize]) -> Self {
        let feedback = Tap::on(outputs..outputs + states, |_| [1]);
        let drive = Tap::on(0..dead_times.len(), |input| [dead_times[input]]);
        Self { outputs, states, feedback, drive }
    }
}

impl Identification<'_> {
    /// The linear model of a wiring, fitted to the free run.
    pub fn linear_start(&self, wiring: &Wiring) -> Result<System, Cancelled> {
        let sample = self.thinned(STARTING_ROWS);
        if wiring.states > 0 {
            return sample.state_space(wiring.states, wiring.drive.clone());
        }
        let mut system = self.arx(wiring.clone());
        sample.refine(&mut system, REFINING_EPOCHS)?;
        Ok(system)
    }

    /// A linear model with hidden units beside it. They add nothing yet, so it runs as before.
    pub fn with_units(&self, linear: &System, recipe: &Structure, seed: u64) -> System {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (means, covariance) = self.tap_moments(linear);
        let taps = means.len();
        let unit = |_| {
            let weights = (0..taps).map(|_| rng.sample::<f64, _>(StandardNormal));
            let mut weights: Vec<f64> = weights.collect();
            let pairs = (0..taps).flat_map(|i| (0..taps).map(move |j| (i, j)));
            let variance: f64 =
                pairs.map(|(i, j)| weights[i] * covariance[(i, j)] * weights[j]).sum();
            let gain = SUM_SPREAD / variance.sqrt().max(0.1);
            for weight in weights.iter_mut() {
                *weight *= gain;
            }
            let centre: f64 = weights.iter().zip(&means).map(|(weight, mean)| weight * mean).sum();
            weights.push(rng.random_range(-1.0..1.0) - centre);
            weights
        };
        let hidden: Vec<Vec<f64>> = (0..recipe.units).map(unit).collect();
        let mut system = linear.clone();
        system.net = linear.wiring.net(&hidden, &linear.linear_part());
        let limits = self.output_limits(if recipe.saturates { 0.0 } else { WIDE_MARGIN });
        system.limits[..limits.len()].copy_from_slice(&limits);
        system
    }
}

impl Structure {
    /// Of the net that it makes.
    pub fn weight_count(&self) -> usize {
        self.wiring.weight_count(self.units)
    }

    /// Roughly the arithmetic of one epoch on one row.
    pub fn work(&self) -> f64 {
        let weights = self.weight_count() as f64;
        let carried = self.wiring.signals() * (self.wiring.feedback.len() + 1);
        weights * (weights * self.wiring.outputs as f64 + 4.0 * carried as f64) + 15_000.0
    }
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.wiring.states {
            0 => write!(f, "narx, {}", counted(self.wiring.depth(), "lag"))?,
            states => write!(f, "statespace, {}", counted(states, "state"))?,
        }
        if let Some(dead_time @ 1..) = self.wiring.drive.iter().map(|tap| tap.delay).min() {
            write!(f, ", dead time {dead_time}")?;
        }
        match self.units {
            0 => write!(f, ", linear")?,
            units => write!(f, ", {}", counted(units, "unit"))?,
        }
        if self.saturates { write!(f, ", saturating") } else { Ok(()) }
    }
}
