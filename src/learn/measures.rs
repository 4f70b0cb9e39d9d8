//! How a learner stands after a step: its losses on each split, and how far it still moves.

use serde::{Deserialize, Serialize};

use super::loss::LossValue;
use crate::data::{Dataset, Part};

/// A figure for the training, validation and test rows; none for a split without rows.
pub type PerSplit = [Option<f64>; 3];

/// The place of the training rows in a [`PerSplit`].
pub const TRAIN: usize = 0;
/// The place of the validation rows.
pub const VALIDATION: usize = 1;
/// The place of the test rows.
pub const TEST: usize = 2;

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
    pub(super) fn record(&mut self, split: usize, loss: LossValue) {
        self.losses[split] = Some(loss.original);
        self.scaled[split] = Some(loss.scaled);
    }
}

/// Each split that has rows, with its place in a [`PerSplit`].
pub fn parts_with_rows(data: &Dataset) -> impl Iterator<Item = (usize, &Part)> {
    data.parts().into_iter().enumerate().filter(|(_, part)| !part.is_empty())
}
