//! How a learner stands after a step: its losses on each split, and how far it still moves.

use serde::{Deserialize, Serialize};

use super::loss::LossValue;
use crate::data::{Dataset, Part, PerSplit, SplitId};

/// How a learner stands after its last step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measures {
    /// In the targets' own units.
    pub losses: PerSplit,
    /// On the scaled targets, where each counts equally. These choose the best epoch.
    pub scaled: PerSplit,
    /// The norm of the gradient, where there is one.
    pub gradient: Option<f64>,
    /// The most that any weight moved, if the step moved them.
    pub movement: Option<f64>,
}

impl Measures {
    /// Sets a split's loss in both of its units.
    pub(super) fn record(&mut self, split: SplitId, loss: LossValue) {
        self.losses[split] = Some(loss.original);
        self.scaled[split] = Some(loss.scaled);
    }
}

/// Each split that has rows.
pub fn parts_with_rows(data: &Dataset) -> impl Iterator<Item = (SplitId, &Part)> {
    SplitId::ALL.into_iter().zip(data.parts()).filter(|(_, part)| !part.is_empty())
}
