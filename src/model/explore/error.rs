//! Why a question cannot be put to a model, or has no answer.

use crate::data::DataError;

/// Each says what is wrong, and the way out.
#[derive(Debug, thiserror::Error)]
pub enum ExploreError {
    #[error(
        "the inputs of a series are its own past, and cannot be set; `nntop forecast` runs it on \
         planned inputs"
    )]
    Series,
    #[error(
        "a network of the kind `{0}` has no target that follows from its inputs alone; train an mlp"
    )]
    Kind(&'static str),
    #[error(
        "this model does not know where its data lay, as it is from nntop 0.1 or is still \
         training; name its run's folder, or train it again"
    )]
    Uncalibrated,
    #[error(transparent)]
    Formula(#[from] DataError),
    #[error("cannot use `{given}`: {way_out}")]
    Unusable { given: String, way_out: String },
    #[error(
        "give one goal, or two for the trade-offs between them: --maximise, --minimise or --aim"
    )]
    GoalCount,
    #[error("--suggest takes one goal; make the other a constraint with --where")]
    TwoGoalsToSuggest,
    #[error("nothing within the inputs' bounds satisfies {0}; loosen that, or widen a --bound")]
    Unsatisfied(String),
    #[error(
        "no inputs like those in the data meet these conditions; loosen them, or give --beyond to \
         leave the data"
    )]
    OnlyUnfamiliar,
    #[error("the goal has no finite value within the inputs' bounds")]
    Undefined,
}

impl ExploreError {
    /// An option's value that cannot be used, quoted as the user gave it.
    pub(super) fn unusable(given: &str, way_out: impl Into<String>) -> Self {
        Self::Unusable { given: crate::text::clip(given, 60), way_out: way_out.into() }
    }
}
