//! Every error of the engine, as a message and a kind.

use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::data::DataError;
use crate::learn::LearnError;
use crate::model::explore::ExploreError;
use crate::model::export::ExportError;
use crate::run::protocol::Refusal;
use crate::run::scenario::ScenarioError;
use crate::run::store::RunError;
use crate::run::study::StudyError;
use crate::run::train::TrainError;
use crate::setting::SettingError;
use crate::stored::FileError;

/// Why something was refused, or failed.
///
/// Its text names the place and the way out. It writes an option as `--name`, and puts the user's
/// own words in backticks, so a front end can put in its own names for the options.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What a program may want to tell apart among errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data, an option or a stored file is wrong.
    Input,
    /// The table has nothing to predict from, unless it is taken for a series.
    NoInputs,
    /// A file or a run is missing, or may not be read.
    Unreadable,
    /// The system failed, as when a disk is full.
    System,
    /// Whoever was reading the output has gone.
    ClosedPipe,
    /// The work was stopped on request before it had a result.
    Interrupted,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn system(message: impl Display) -> Self {
        Self::new(ErrorKind::System, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "training was interrupted")
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::interrupted()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::ClosedPipe, error),
            _ => Self::system(error),
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Read { .. } => Self::new(ErrorKind::Unreadable, error),
            FileError::Write { .. } => Self::system(error),
            _ => Self::input(error),
        }
    }
}

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        match error {
            DataError::Io { .. } => Self::new(ErrorKind::Unreadable, error),
            DataError::NoInputs { .. } => Self::new(ErrorKind::NoInputs, error),
            _ => Self::input(error),
        }
    }
}

impl From<ScenarioError> for Error {
    fn from(error: ScenarioError) -> Self {
        match error {
            ScenarioError::File(error) => error.into(),
            ScenarioError::Data(error) => error.into(),
            _ => Self::input(error),
        }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::File(error) => error.into(),
            RunError::Scenario(error) => error.into(),
            RunError::Unreachable { .. } => Self::system(error),
            _ => Self::input(error),
        }
    }
}

impl From<StudyError> for Error {
    fn from(error: StudyError) -> Self {
        match error {
            StudyError::Run(error) => error.into(),
            StudyError::Cancelled(_) => Self::interrupted(),
            _ => Self::input(error),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(_) => Self::input(refusal),
            Refusal::Unsaved(_) => Self::system(refusal),
        }
    }
}

macro_rules! caused_by_input {
    ($($error:ty),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::input(error)
            }
        }
    )*};
}

caused_by_input!(ExploreError, ExportError, SettingError, LearnError, TrainError);
