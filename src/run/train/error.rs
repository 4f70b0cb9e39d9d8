//! Why a run cannot begin, or cannot take a change.

use crate::cancel::Cancelled;
use crate::learn::LearnError;
use crate::run::scenario::ScenarioError;
use crate::setting::SettingError;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The data of a fold cannot be prepared.
    #[error(transparent)]
    Fold(#[from] ScenarioError),
    #[error(
        "the untrained network's error is too large to compute: scale the data with --scale std, \
         or start from smaller weights"
    )]
    StartOverflows,
    #[error("the run trained `{trained}`, but its scenario now says `{planned}`; change that back")]
    KindChanged { trained: &'static str, planned: &'static str },
    #[error("the journal does not fit the checkpoint")]
    JournalMismatch,
    #[error("a replay takes no changes until it has ended")]
    Replaying,
    #[error("the history has no step {0}")]
    NoSuchStep(u64),
    #[error("this algorithm has no rate to race; choose another")]
    NoRate,
    #[error("that epoch is on an abandoned branch")]
    AbandonedBranch,
    #[error("this run always starts from its --init weights")]
    FixedStart,
    #[error("{0}")]
    Threshold(String),
    #[error("this network has no weight {} to edit", .0.saturating_add(1))]
    NoSuchWeight(usize),
    #[error("with a weight of {0:?} the error blows up; give one nearer to 0")]
    WeightBlowsUp(f64),
}

impl TrainError {
    pub(super) fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled(_) | Self::Learn(LearnError::Cancelled(_)))
    }
}
