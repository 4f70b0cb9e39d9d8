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
mod cache;
mod folder;
mod job;
mod manifest;
mod outline;
mod parallel;
mod ranking;
mod resize;
mod tables;
mod trial;
mod vary;
mod verdict;
mod worker;

pub use cache::DatasetCache;
pub use folder::{ResultReader, StudyFolder};
pub use manifest::{Candidate, MOST_ENTRIES, Study};
pub use outline::{Method, Outline, Strategy};
pub use tables::summary;
pub use vary::{Combination, Vary};
pub use worker::{Shard, Worker};

use crate::cancel::Cancelled;
use crate::run::RunError;
use crate::scenario::ScenarioError;
use crate::stored::FileError;
use crate::train::TrainError;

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
