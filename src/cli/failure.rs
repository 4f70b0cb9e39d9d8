//! Every way that a command can fail, as a message and an exit code.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use super::output;
use crate::data::DataError;
use crate::knob::KnobError;
use crate::learn::LearnError;
use crate::protocol::Refusal;
use crate::run::RunError;
use crate::scenario::ScenarioError;
use crate::stored::FileError;
use crate::study::StudyError;
use crate::train::TrainError;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: u8,
    /// Empty when all has been said.
    pub message: String,
    /// The table has nothing to predict from, unless it is taken for a series.
    pub is_for_want_of_inputs: bool,
}

impl Failure {
    pub fn new(code: u8, message: impl Display) -> Self {
        Self { code, message: message.to_string(), is_for_want_of_inputs: false }
    }

    /// Something went wrong that the user's input did not cause.
    pub fn fault(message: impl Display) -> Self {
        Self::new(1, message)
    }

    /// Wrong usage or input.
    pub fn usage(message: impl Display) -> Self {
        Self::new(2, message)
    }

    pub fn signalled(signal: i32) -> Self {
        Self::new(128 + signal as u8, "")
    }

    pub fn report(self) -> ExitCode {
        if !self.message.is_empty() {
            output::remark(format!("error: {}", self.message));
        }
        self.code.into()
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // Whoever read the output has what they wanted.
            io::ErrorKind::BrokenPipe => Self::new(0, ""),
            _ => Self::fault(error),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Write { .. } => Self::fault(error),
            _ => Self::usage(error),
        }
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        match error {
            RunError::File(error) => error.into(),
            RunError::Unreachable { .. } => Self::fault(error),
            _ => Self::usage(error),
        }
    }
}

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        match error {
            StudyError::Run(error) => error.into(),
            _ => Self::usage(error),
        }
    }
}

impl From<ScenarioError> for Failure {
    fn from(error: ScenarioError) -> Self {
        let is_for_want_of_inputs =
            matches!(error, ScenarioError::Data(DataError::NoInputs { .. }));
        Self { is_for_want_of_inputs, ..Self::usage(error) }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(_) => Self::usage(refusal),
            Refusal::Unsaved(_) => Self::fault(refusal),
        }
    }
}

macro_rules! caused_by_input {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::usage(error)
            }
        }
    )*};
}

caused_by_input!(DataError, KnobError, LearnError, TrainError);
