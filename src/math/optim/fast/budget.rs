//! How many rows each part of a step gets, so that none takes most of the time.
//!
//! Time is counted in operations and never read from a clock, so that a run can be repeated.

use crate::math::optim::{Objective, Work};

/// Rows for each weight: in play at the start, and at the least for the curvature.
const FIRST_ROWS: f64 = 4.0;
const CURVATURE_ROWS: f64 = 3.0;
const PRECISE_CURVATURE_ROWS: f64 = 12.0;
/// Fewer rows than this save no time worth having.
const FEWEST_ROWS: f64 = 500.0;
/// The gradient's thin products run at about half the rate of those of JᵀJ.
const PASS_SLOWNESS: f64 = 2.0;
/// What any system costs, however small.
const SETUP: f64 = 2e5;
const MOST_PASSES: usize = 20;
/// The work on samples in one epoch, in passes over all the rows. One more such pass ends it.
const EPOCH_PASSES: f64 = 4.0;
/// Below this order, the primal form is quick however few the rows.
const SMALL_SYSTEM: f64 = 100.0;

/// The size of a problem, from which the cost of each part of a step follows.
pub struct RowBudget {
    pub rows: usize,
    /// N over all rows.
    pub errors: f64,
    weights: f64,
    work: Work,
    /// Whether the loss is so low that the error of a small sample would undo a step.
    pub is_precise: bool,
}

impl RowBudget {
    /// For all the rows of `objective`, and this many weights.
    pub fn new(objective: &dyn Objective, weights: usize, is_precise: bool) -> Self {
        Self {
            rows: objective.rows(),
            errors: objective.error_count() as f64,
            weights: weights as f64,
            work: objective.work(weights),
            is_precise,
        }
    }

    /// The rows that can determine every weight. The errors of one row tell less than as many rows.
    fn determining_rows(&self) -> f64 {
        self.weights / (self.errors / self.rows as f64).sqrt()
    }

    /// The rows in play at the start.
    pub fn first_rows(&self) -> usize {
        (FIRST_ROWS * self.determining_rows()).max(FEWEST_ROWS) as usize
    }

    /// The size of the sample for JᵀJ, if it is to be less than all the rows in play: as many as
    /// take a quarter of the time of a pass, in f32.
    pub fn curvature_rows(&self, in_play: usize) -> Option<usize> {
        let affordable = 0.25 * self.pass(in_play) / (self.work.gauss_newton / 2.0);
        let for_each_weight = if self.is_precise { PRECISE_CURVATURE_ROWS } else { CURVATURE_ROWS };
        let rows = affordable.max(for_each_weight * self.determining_rows()).max(FEWEST_ROWS);
        (rows < 0.75 * in_play as f64).then_some(rows as usize)
    }

    /// Whether the dual form is the quicker one to make and factor.
    pub fn prefers_dual(&self, objective: &dyn Objective) -> bool {
        let Some(height) = objective.jacobian_rows() else { return false };
        let primal = self.system(objective.rows(), self.weights as usize);
        self.weights > SMALL_SYSTEM
            && (height as f64) < self.weights
            && self.system(objective.rows(), height) < primal
    }

    /// The work of making a system of some order from some rows, and factoring it.
    pub fn system(&self, rows: usize, order: usize) -> f64 {
        let order = order as f64;
        if order < self.weights {
            order * order * (self.weights + order / 3.0)
        } else {
            rows as f64 * self.work.gauss_newton / 2.0 + order.powi(3) / 3.0
        }
    }

    fn pass(&self, rows: usize) -> f64 {
        PASS_SLOWNESS * self.work.gradient * rows as f64
    }

    /// The work of correcting a step once: a pass, and a solve that waits for memory.
    pub fn correction(&self, in_play: usize, order: usize) -> f64 {
        self.pass(in_play) + 8.0 * order as f64 * self.weights
    }

    /// How many corrections a step may take: as many as cost what its system did, or twice that.
    pub fn passes(&self, system: f64, correction: f64) -> usize {
        let allowance = if self.is_precise { 2.0 } else { 1.0 } * (system + SETUP);
        ((allowance / correction) as usize).clamp(1, MOST_PASSES)
    }

    /// A correction is not worth a pass if it promises less than this share of what has been gained.
    pub fn worthwhile_share(&self) -> f64 {
        if self.is_precise { 0.02 } else { 0.1 }
    }

    /// The work that one epoch may spend on samples.
    pub fn epoch(&self) -> f64 {
        EPOCH_PASSES * self.pass(self.rows)
    }

    /// The share by which fitting a sample's noise lowers its loss. A step that gains much less
    /// than this is learning the sample, not the table.
    pub fn overfit(&self, in_play: usize) -> f64 {
        self.weights / self.errors * self.rows as f64 / in_play as f64
    }
}
