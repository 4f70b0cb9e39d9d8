//! Why a study cannot be made, done or opened.

use crate::cancel::Cancelled;
use crate::run::scenario::ScenarioError;
use crate::run::store::RunError;
use crate::run::train::TrainError;
use crate::setting::SettingError;
use crate::stored::FileError;
use crate::text::{counted, thousands};

/// A `folder` is as a command would name it, and a `command` is `compare` or `auto`.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Setting(#[from] SettingError),

    #[error("a study needs 1 or more --restarts, and 2 or more --folds if any")]
    NoRepeats,
    #[error(
        "a study has at most {} entries; vary fewer values, or take a step as in 10..100:10",
        thousands(*most as u64)
    )]
    TooManyEntries { most: usize },
    #[error(
        "that is {}, and a study has at most {}; vary fewer values, or use fewer --restarts or \
         --folds",
        counted(*trials, "trial"), thousands(*most as u64)
    )]
    TooManyTrials { trials: usize, most: usize },
    #[error("some entries are scored by {0} and others by {1}; give each kind a study of its own")]
    MixedMeasures(&'static str, &'static str),
    #[error("growing and pruning need an mlp with a hidden layer; drop them, or the others")]
    NothingToResize,

    #[error("auto needs a target: name one with --target")]
    NoTarget,
    #[error(
        "auto judges nets on rows that it holds out, and {} are too few; `nntop train` needs none",
        counted(*.0, "independent row")
    )]
    TooFewRows(usize),
    #[error("none of those recipes suits a table of this size; leave out --recipes")]
    NoRecipe,
    #[error("no single net could learn the blend's answers; leave out --distil")]
    NoStudent,
    #[error(
        "not even a linear fit could be made in {folder}; use fewer inputs or classes, and a new \
         --out"
    )]
    NoLinearFit { folder: String },
    #[error(
        "the entries of {folder} are recipes, not runs; `nntop auto DATA --recipes NAME` keeps one"
    )]
    RecipeIsNoRun { folder: String },
    #[error("{trouble}; once that is mended, `nntop auto {folder}` goes on")]
    Unsaved { trouble: String, folder: String },

    #[error(
        "{folder} holds another study; `nntop {command} {folder}` goes on with that one, and a \
         new --out begins this one"
    )]
    AnotherStudy { folder: String, command: &'static str },
    #[error("another nntop is doing these trials; `nntop {command} {folder}` shows them")]
    Busy { folder: String, command: &'static str },
    #[error("{folder} was removed as the study began")]
    Removed { folder: String },
    #[error(
        "the data has changed since the study began; put the earlier data back, or begin a new \
         study"
    )]
    DataChanged,
    #[error("{0}; remove that file, and its trial is done again")]
    DamagedTrial(FileError),
    #[error("there is no entry {number}; choose from 1 to {entries}")]
    NoSuchEntry { number: usize, entries: usize },
    #[error("entry {0} has no finished trial to open")]
    NoFinishedTrial(usize),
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
