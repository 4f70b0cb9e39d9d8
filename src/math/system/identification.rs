//! Rows to fit a system to, and a loop that does it in one go.

use super::model::{Signals, Stretch, System, rows_in, thinned};
use super::objective::FreeRunObjective;
use crate::cancel::{CancelToken, Cancelled};
use crate::math::optim::{Objective, Optimizer, Outcome};
use crate::math::stats::range;

/// Training runs are cut at this many rows, which bounds their memory and lets threads share them.
const LONGEST_RUN: usize = 1024;
const FEWEST_RUNS: usize = 5;
/// Records with fewer rows than this are short: every row is needed, and a net soon fits the noise.
const LONG_FROM: usize = 5000;

/// An algorithm's name, and the settings in which it differs from the default.
pub type NamedAlgorithm = (&'static str, &'static [(&'static str, f64)]);
/// Short steps, so that the held-out rows can stop a net before it has learnt the noise.
const CAUTIOUS: NamedAlgorithm = ("lm", &[("mu", 1.0), ("mu_dec", 0.4), ("mu_inc", 4.0)]);
/// The error of a free run has long, curved valleys, which fastlm's steps follow.
const FAST: NamedAlgorithm = ("fastlm", &[]);

/// The rows of an identification.
#[derive(Clone)]
pub struct Identification<'a> {
    pub data: Signals<'a>,
    /// Warmed up and cut to length.
    pub stretches: Vec<Stretch>,
    pub warm_up: usize,
    /// Whether the records are long, even if these stretches are but a few of theirs.
    pub is_long: bool,
    pub token: &'a CancelToken,
}

/// The rows of true outputs that a run starts from, on records of this many rows in all.
pub fn warm_up_for(rows: usize) -> usize {
    if rows < LONG_FROM { 20 } else { 50 }
}

impl<'a> Identification<'a> {
    /// Cuts the records into stretches, each with a warm-up of its own.
    pub fn new(
        data: Signals<'a>,
        records: &[Stretch],
        warm_up: usize,
        token: &'a CancelToken,
    ) -> Self {
        // A net that has met only one warm-up may start badly from any other.
        let longest =
            rows_in(records).div_ceil(FEWEST_RUNS).clamp(2 * warm_up, LONGEST_RUN.max(2 * warm_up));
        let pieces = records.iter().flat_map(|record| record.pieces(warm_up, longest));
        let is_long = rows_in(records) >= LONG_FROM;
        Self { data, stretches: pieces.collect(), warm_up, is_long, token }
    }

    /// The free rows of all the stretches.
    pub fn rows(&self) -> usize {
        rows_in(&self.stretches)
    }

    /// The same on other stretches.
    pub fn on(&self, stretches: Vec<Stretch>) -> Self {
        Self { stretches, ..*self }
    }

    /// The rows in `count` blocks of time: for each, the identification on the others and that on it.
    pub fn folds(&self, count: usize) -> Vec<(Self, Self)> {
        let longest = self.rows().div_ceil(count).max(1);
        let pieces =
            self.stretches.iter().flat_map(|stretch| stretch.pieces(self.warm_up, longest));
        let pieces: Vec<Stretch> = pieces.collect();
        let count = count.min(pieces.len());
        let fold = |fold: usize| {
            let mut others = pieces.clone();
            let block = fold * pieces.len() / count..(fold + 1) * pieces.len() / count;
            let held_out = others.drain(block).collect();
            (self.on(others), self.on(held_out))
        };
        (0..count).map(fold).collect()
    }

    /// The same on about this many of its rows.
    pub fn thinned(&self, rows: usize) -> Self {
        self.on(thinned(&self.stretches, rows))
    }

    /// The same on about this many rows, a third of them where the outputs swing furthest. A net
    /// that has not met the extremes is at its worst there, and may even latch.
    pub fn sample(&self, rows: usize) -> Self {
        let swing = |stretch: &Stretch| {
            let outputs = self.data.outputs.get(stretch.free.clone(), ..);
            let values = outputs.col_iter().flat_map(|column| column.iter());
            values.fold(0.0, |most, y| y.abs().max(most))
        };
        if rows >= self.rows() {
            return self.clone();
        }
        let mut order: Vec<(f64, &Stretch)> =
            self.stretches.iter().map(|stretch| (swing(stretch), stretch)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut others: Vec<Stretch> =
            order.into_iter().map(|(_, stretch)| stretch.clone()).collect();
        let count = others.len().saturating_mul(rows / 3) / self.rows().max(1);
        let mut kept: Vec<Stretch> = others.drain(..count.min(others.len())).collect();
        kept.extend(thinned(&others, rows.saturating_sub(rows_in(&kept))));
        self.on(kept)
    }

    /// The rows that are fitted, each with the first row of its stretch.
    pub(super) fn fitted_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows =
            |stretch: &'_ Stretch| stretch.free.clone().zip(std::iter::repeat(stretch.start));
        self.stretches.iter().flat_map(rows)
    }

    /// A system's loss on these rows, as a function of its weights.
    pub fn objective<'b>(&'b self, system: &'b System) -> FreeRunObjective<'b> {
        FreeRunObjective { system, data: self.data, stretches: &self.stretches, token: self.token }
    }

    /// Each output's range, widened on both sides by `margin` times its width.
    pub fn output_limits(&self, margin: f64) -> Vec<(f64, f64)> {
        let limits = |output: usize| {
            let rows = self.stretches.iter().flat_map(|stretch| stretch.start..stretch.free.end);
            let (low, high) = range(rows.map(|row| self.data.outputs[(row, output)]));
            let room = margin * (high - low);
            if low <= high { (low - room, high + room) } else { (0.0, 0.0) }
        };
        (0..self.data.outputs.ncols()).map(limits).collect()
    }

    /// Widens a system's limits to take in the outputs of these rows.
    pub fn cover(&self, system: &mut System) {
        for (limits, (low, high)) in system.limits.iter_mut().zip(self.output_limits(0.0)) {
            *limits = (limits.0.min(low), limits.1.max(high));
        }
    }

    /// The mean squared error of the free runs.
    pub fn loss(&self, system: &System) -> Result<f64, Cancelled> {
        self.objective(system).loss(&system.net.weights)
    }

    /// The algorithm that suits this many rows.
    pub fn algorithm(&self) -> NamedAlgorithm {
        if self.is_long { FAST } else { CAUTIOUS }
    }

    /// A fresh optimizer of [`Self::algorithm`].
    pub fn optimizer(&self) -> Optimizer {
        let (name, settings) = self.algorithm();
        Optimizer::named(name, settings)
    }

    /// Takes up to `epochs` epochs. After each, `goes_on` sees the weights
    /// and the loss.
    pub fn descend(
        &self,
        system: &mut System,
        optimizer: &mut Optimizer,
        epochs: usize,
        mut goes_on: impl FnMut(&[f64], f64) -> Result<bool, Cancelled>,
    ) -> Result<(), Cancelled> {
        let mut objective = self.objective(system);
        optimizer.lift();
        let point = optimizer.descend(
            &system.net.weights,
            &mut objective,
            epochs,
            |_, outcome, point| {
                Ok(outcome == Outcome::Moved && goes_on(&point.weights, point.loss)?)
            },
        )?;
        system.net.weights = point.weights;
        Ok(())
    }

    /// Descends until an epoch gains next to nothing, which suits a system with no hidden units.
    pub fn refine(&self, system: &mut System, epochs: usize) -> Result<(), Cancelled> {
        let mut optimizer = Optimizer::named("lm", &[("mu_dec", 0.4), ("mu_inc", 4.0)]);
        let mut last = f64::INFINITY;
        self.descend(system, &mut optimizer, epochs, |_, loss| {
            Ok(loss < 0.999 * std::mem::replace(&mut last, loss))
        })
    }
}
