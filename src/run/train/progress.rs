//! All of a session that its plan and journal do not give at once: what a checkpoint holds.

use std::sync::Arc;

use super::state::{Best, Place, StartingPoint, State};
use crate::learn::LossKind;
use crate::model::Answers;
use crate::run::protocol::{BestEpoch, Row, Stop};
use crate::run::scenario::Limits;

#[derive(Clone)]
pub struct Progress {
    /// The last row of the history.
    pub row: Row,
    pub stop: Option<Stop>,
    pub limits: Limits,
    /// How many journal entries have taken effect.
    pub(super) applied: usize,
    pub(super) seconds: f64,
    /// The time limit counts from the last restart.
    pub(super) restarted_at: f64,
    /// The best of the branches that were left.
    pub(super) retired: Option<Best>,
    pub(super) state: State,
    /// The folds of a cross-validation that are done.
    pub folds: Vec<Arc<FinishedFold>>,
    /// Where the present fit began, once one fold is done. No rewind reaches behind it.
    pub(super) origin: Option<StartingPoint>,
}

pub struct FinishedFold {
    pub best_epoch: u64,
    pub answers: Answers,
}

impl Progress {
    /// The best weights on any branch.
    pub(super) fn best(&self) -> &Best {
        let own = &self.state.best;
        self.retired.as_ref().filter(|retired| retired.score < own.score).unwrap_or(own)
    }

    pub fn best_epoch(&self) -> BestEpoch {
        self.best().at
    }

    pub fn algorithm(&self) -> &'static str {
        self.state.algorithm.name()
    }

    pub fn loss_kind(&self) -> LossKind {
        self.state.learner.loss_kind()
    }

    pub(super) fn next_place(&self, branches: bool) -> Place {
        Place { step: self.row.step + 1, branch: self.row.branch + u64::from(branches) }
    }
}
