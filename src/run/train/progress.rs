//! All of a session that its plan and journal do not give at once: what a checkpoint holds.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::state::{Best, Place, StartingPoint, State};
use crate::learn::auto::columns;
use crate::learn::{AlgorithmChoice, LossKind, Network};
use crate::model::{Answers, BaselineKind, Predictions, Shuffles};
use crate::run::protocol::{BestEpoch, Row, Stop};
use crate::run::scenario::Limits;

/// Its fields, and those of its parts, are the checkpoint's format.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<Arc<FinishedFold>>,
    /// Where the present fit began, once one fold is done. No rewind reaches behind it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) origin: Option<StartingPoint>,
}

/// A fold's best epoch, beside the parts of its [`Answers`].
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FinishedFold {
    pub best_epoch: u64,
    lines: Vec<u32>,
    units: Vec<u32>,
    #[serde(with = "columns")]
    actual: Mat<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weights: Option<Vec<f64>>,
    model: Predictions,
    baselines: Vec<(BaselineKind, Predictions)>,
    #[serde(default, skip_serializing_if = "Shuffles::is_empty")]
    pub(super) shuffles: Shuffles,
}

impl FinishedFold {
    pub(super) fn new(best_epoch: u64, answers: Answers, shuffles: Shuffles) -> Self {
        let Answers { lines, units, actual, weights, model, baselines } = answers;
        Self { best_epoch, lines, units, actual, weights, model, baselines, shuffles }
    }

    pub fn answers(&self) -> Answers {
        Answers {
            lines: self.lines.clone(),
            units: self.units.clone(),
            actual: self.actual.clone(),
            weights: self.weights.clone(),
            model: self.model.clone(),
            baselines: self.baselines.clone(),
        }
    }
}

impl Progress {
    pub fn migrate_from_format_1(&mut self) {
        self.state.algorithm.migrate_from_format_1();
        self.state.earlier.iter_mut().for_each(AlgorithmChoice::migrate_from_format_1);
    }

    /// For a run whose data is out of reach: gives a blend the members of the saved model.
    pub fn take_members_of(&mut self, saved: Network) {
        if matches!(saved, Network::Blend(_)) {
            self.retired = None;
            self.state.best.network = saved;
        }
    }

    /// The best weights on any branch.
    pub(super) fn best(&self) -> &Best {
        let present = &self.state.best;
        self.retired.as_ref().filter(|retired| retired.score < present.score).unwrap_or(present)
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
