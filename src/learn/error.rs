//! Why a network cannot be built or trained as asked.

use crate::cancel::Cancelled;
use crate::math::net::NetError;
use crate::setting::SettingError;

/// Each says what is wrong, and the way out.
#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Net(#[from] NetError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("there is no algorithm `{name}`; {way_out}")]
    UnknownAlgorithm { name: String, way_out: String },
    #[error("{algorithm} does not train `{kind}`; choose from: {choices}")]
    WrongAlgorithm { algorithm: &'static str, kind: &'static str, choices: String },
    /// `option` is named as in a scenario.
    #[error("--{} means nothing to `{kind}`; leave it out", option.replace('_', "-"))]
    UnusedOption { option: &'static str, kind: &'static str },
    /// The network, the algorithm and the data do not go together.
    #[error("{problem}: {way_out}")]
    Conflict { problem: String, way_out: String },
    #[error("{problem}; {way_out}")]
    TooLarge { problem: String, way_out: &'static str },
}

impl LearnError {
    /// See [`Self::Conflict`].
    pub(super) fn conflict(problem: impl Into<String>, way_out: impl Into<String>) -> Self {
        Self::Conflict { problem: problem.into(), way_out: way_out.into() }
    }
}
