//! Many runs as one job: compare, cross-validate, grow, prune and search.
//!
//! ```text
//! Outline ─vary─► entries ─► Study ─► jobs ─workers─► trials ─► Leaderboard
//! ```
//!
//! An *entry* is one combination of settings, and a *trial* one run of it: a restart on a fold. A
//! *job* is the trials that must follow one another, which in a plain comparison is just one. A
//! job is a pure function of the [`Study`], so any process may do any job, in any order.

pub mod auto;
mod crew;
mod folder;
mod job;
mod manifest;
mod outline;
mod pantry;
mod ranking;
mod resize;
mod tables;
mod trial;
mod vary;
mod verdict;
mod worker;

use std::path::Path;

pub use folder::{Scorer, StudyFolder};
pub use manifest::{Candidate, MOST_ENTRIES, Study};
pub use outline::{Method, Outline, Strategy};
pub use pantry::Pantry;
pub use tables::summary;
pub use vary::{Combination, Vary};
pub use worker::{Shard, Worker};

use crate::protocol::Leaderboard;
use crate::run::RunError;
use crate::scenario::ScenarioError;
use crate::stored::FileError;
use crate::train::TrainError;
use crate::watch::Cancelled;

#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{0}")]
    Refused(String),
}

macro_rules! as_in_a_run {
    ($($error:ty),*) => {$(
        impl From<$error> for StudyError {
            fn from(error: $error) -> Self {
                Self::Run(error.into())
            }
        }
    )*};
}

as_in_a_run!(FileError, ScenarioError, TrainError);

/// The leaderboard and curves of the study in a folder, as far as it has come. It needs no data,
/// and writes nothing. None if the folder holds no study.
pub fn leaderboard(path: &Path) -> Result<Option<Leaderboard>, StudyError> {
    StudyFolder::open(path)?.map(|folder| folder.scorer().leaderboard()).transpose()
}
