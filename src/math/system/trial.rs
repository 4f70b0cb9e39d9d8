//! One recipe in training, judged by its free run through rows that it is not fitted to.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::System;
use super::problem::Identification;
use super::recipe::Structure;
use crate::cancel::Cancelled;
use crate::math::optim::{Fails, Objective, Optimizer, is_gain};

/// A gain of less than this share of the held-out loss does not renew a trial's patience.
const LEAST_GAIN: f64 = 0.005;

/// The rows to fit, and those that are held out.
pub type HeldStretches<'a> = (Identification<'a>, Identification<'a>);

/// One recipe on one fold, with its best weights and its place in training.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contender {
    pub recipe: Structure,
    pub fold: usize,
    /// With its best weights so far.
    pub best: System,
    /// Of those weights, on the held-out rows.
    pub loss: f64,
    pub best_epoch: usize,
    weights: Vec<f64>,
    optimizer: Optimizer,
    epoch: usize,
    /// The epoch and the loss of the last gain that counted.
    last_gain: (usize, f64),
}

impl Contender {
    /// An untrained trial of each recipe beside each fold. Those of one wiring share a linear
    /// start.
    pub fn start(
        folds: &[HeldStretches],
        recipes: &[Structure],
        seed: u64,
    ) -> Result<Vec<Self>, Cancelled> {
        let alike = recipes.chunk_by(|a, b| a.wiring == b.wiring);
        let jobs = alike.flat_map(|recipes| (0..folds.len()).map(move |fold| (recipes, fold)));
        let job = |(job, (recipes, fold)): (usize, (&[Structure], usize))| {
            let (fitted, held_out) = &folds[fold];
            let linear = fitted.linear_start(&recipes[0].wiring)?;
            let trial = |(place, recipe): (usize, &Structure)| {
                let seed = seed.wrapping_mul(1 << 20).wrapping_add((64 * job + place) as u64);
                let best = fitted.with_units(&linear, recipe, seed);
                let loss = held_out.loss(&best)?.min(f64::MAX);
                Ok(Self {
                    recipe: recipe.clone(),
                    fold,
                    weights: best.net.weights.clone(),
                    best,
                    loss,
                    best_epoch: 0,
                    optimizer: fitted.optimizer(),
                    epoch: 0,
                    last_gain: (0, loss),
                })
            };
            recipes.iter().enumerate().map(trial).collect()
        };
        let jobs: Vec<_> = jobs.enumerate().collect();
        let trials: Vec<Vec<Self>> = jobs.into_par_iter().map(job).collect::<Result<_, _>>()?;
        Ok(trials.concat())
    }

    /// Trains each for up to `epochs` more on about `rows` rows, side by side.
    pub fn advance_all(
        trials: &mut [Self],
        folds: &[HeldStretches],
        rows: usize,
        epochs: usize,
        patience: u64,
    ) -> Result<(), Cancelled> {
        trials.par_iter_mut().with_max_len(1).try_for_each(|trial| {
            let (fitted, held_out) = &folds[trial.fold];
            trial.advance(&fitted.sample(rows), held_out, epochs, patience)
        })
    }

    fn advance(
        &mut self,
        fitted: &Identification,
        held_out: &Identification,
        epochs: usize,
        patience: u64,
    ) -> Result<(), Cancelled> {
        if !self.is_active(patience) {
            return Ok(());
        }
        let form = self.best.clone();
        let mut held_out_loss = held_out.objective(&form);
        let mut system = self.best.clone();
        system.net.weights.clone_from(&self.weights);
        let before = self.epoch;
        fitted.descend(&mut system, &mut self.optimizer, epochs, |weights, _| {
            self.epoch += 1;
            let loss = held_out_loss.loss(weights)?;
            if loss < self.loss {
                self.loss = loss;
                self.best_epoch = self.epoch;
                self.best.net.weights.copy_from_slice(weights);
            }
            if is_gain(loss, self.last_gain.1, LEAST_GAIN) {
                self.last_gain = (self.epoch, loss);
            }
            Ok(!Fails((self.epoch - self.last_gain.0) as u64).exhaust(patience))
        })?;
        // Epochs in which no step could be found use up its patience too.
        self.epoch = before + epochs;
        self.weights = system.net.weights;
        Ok(())
    }

    /// A linear model is fitted from the start.
    pub fn is_active(&self, patience: u64) -> bool {
        self.recipe.units > 0 && !Fails((self.epoch - self.last_gain.0) as u64).exhaust(patience)
    }

    /// Goes back to its best weights, with fresh damping and patience.
    pub fn renew(&mut self, problem: &Identification) {
        self.weights.clone_from(&self.best.net.weights);
        self.optimizer = problem.optimizer();
        self.epoch = self.best_epoch;
        self.last_gain = (self.epoch, self.loss);
    }
}
