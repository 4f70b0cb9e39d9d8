//! The next epoch, taken on a copy and watched, so that what is shown of it is the trainer's own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::objective::Watcher;
use super::{Mlp, NetObjective};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Part;
use crate::math::net::Shape;
use crate::math::optim::{DeltaRule, Optimizer, Outcome};
use crate::math::vector::plus;

/// A training row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowChoice {
    /// By its place in the order in which an epoch takes the rows.
    Turn(usize),
    /// By its place among the training rows.
    Row(usize),
}

/// One change of the weights: after a row, a batch or all the rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Update {
    /// The turns of its rows within the epoch.
    pub turns: Range<usize>,
    /// Those rows, in turn.
    #[serde(skip)]
    rows: Vec<usize>,
    pub before: Vec<f64>,
    pub after: Vec<f64>,
    /// Of the mean loss on its rows.
    pub gradient: Vec<f64>,
    pub decay: f64,
    /// None for an algorithm that has no such simple rule.
    pub rule: Option<DeltaRule>,
    /// Whether the algorithm thought better of the step.
    pub is_refused: bool,
}

/// Weights that a damped method tried, and found no better.
pub struct RefusedStep {
    pub weights: Vec<f64>,
    pub mu: f64,
}

impl Update {
    /// The turn and the row of a choice, if that is one of its rows.
    pub fn find(&self, choice: RowChoice) -> Option<(usize, usize)> {
        let is_chosen = |&(turn, row): &(usize, usize)| {
            [RowChoice::Turn(turn), RowChoice::Row(row)].contains(&choice)
        };
        self.turns.clone().zip(self.rows.iter().copied()).find(is_chosen)
    }
}

impl Mlp {
    /// Its layers.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// As they are now.
    pub fn weights(&self) -> &[f64] {
        &self.point.weights
    }

    /// The update of the next epoch that a row takes part in.
    pub fn next_update(
        &self,
        part: &Part,
        choice: RowChoice,
        token: &CancelToken,
    ) -> Result<Update, Cancelled> {
        let mut update = Update {
            before: self.point.weights.clone(),
            rule: self.optimizer.delta_rule(),
            decay: self.optimizer.decay(),
            ..Update::default()
        };
        let mut after = None;
        let mut watcher = |weights: &[f64], batch: Option<&[usize]>| {
            let Some(batch) = batch.filter(|_| after.is_none()) else { return };
            if update.find(choice).is_some() {
                after = Some(weights.to_vec());
                return;
            }
            if let Some(rule) = update.rule.as_mut().filter(|_| !update.rows.is_empty()) {
                rule.last_step = plus(weights, -1.0, &update.before);
            }
            update.turns = update.turns.end..update.turns.end + batch.len();
            update.rows = batch.to_vec();
            update.before = weights.to_vec();
        };
        let (outcome, _, reached) = self.rehearse(part, &mut watcher, token)?;
        if update.rows.is_empty() {
            update.turns = 0..part.rows();
            update.rows = update.turns.clone().collect();
        }
        update.after = after.unwrap_or(reached);
        update.is_refused = outcome != Outcome::Moved;
        update.gradient = vec![0.0; update.before.len()];
        self.shape.batch_gradient(
            &update.before,
            part.as_rows(),
            &update.rows,
            &mut update.gradient,
        );
        Ok(update)
    }

    /// What the next epoch tries in vain as it raises mu. Empty under any other kind of algorithm.
    pub fn next_refusals(
        &self,
        part: &Part,
        token: &CancelToken,
    ) -> Result<Vec<RefusedStep>, Cancelled> {
        let factors = self.optimizer.get("mu_inc").zip(self.optimizer.get("mu_dec"));
        let Some((increase, decrease)) = factors.filter(|_| self.search.is_none()) else {
            return Ok(Vec::new());
        };
        let mut tried = Vec::new();
        let mut watcher = |weights: &[f64], _: Option<&[usize]>| tried.push(weights.to_vec());
        let (outcome, optimizer, reached) = self.rehearse(part, &mut watcher, token)?;
        tried.retain(|weights| *weights != reached);
        // Mu is counted back from its end, since the first values may have given no step to try.
        let end = optimizer.get("mu").unwrap_or(f64::NAN);
        let last = match outcome {
            Outcome::Moved => end / decrease / increase,
            Outcome::MuLimit => end / increase,
            Outcome::Refused | Outcome::NoStep => end,
        };
        let mus = (0..tried.len() as i32).rev().map(|back| last / increase.powi(back));
        Ok(tried.into_iter().zip(mus).map(|(weights, mu)| RefusedStep { weights, mu }).collect())
    }

    /// Gives the optimiser and the weights as the epoch leaves them.
    fn rehearse(
        &self,
        part: &Part,
        watcher: Watcher,
        token: &CancelToken,
    ) -> Result<(Outcome, Optimizer, Vec<f64>), Cancelled> {
        let Self { mut optimizer, mut point, mut rng, .. } = self.clone();
        let mut objective = NetObjective::new(&self.shape, part, token).watched(watcher);
        let outcome = optimizer.step(&mut point, &mut objective, &mut rng)?;
        Ok((outcome, optimizer, point.weights))
    }
}
