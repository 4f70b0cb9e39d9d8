//! Every way that a command can fail, as a message and an exit code.

use std::fmt::Display;

use crate::api::{Error, ErrorKind};

pub type CommandResult<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: u8,
    /// Empty when all has been said.
    pub message: String,
}

impl Failure {
    pub fn new(code: u8, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    /// Something went wrong that the user's input did not cause.
    pub fn fault(message: impl Display) -> Self {
        Self::new(1, message)
    }

    /// Wrong usage or input.
    pub fn usage(message: impl Display) -> Self {
        Self::new(2, message)
    }

    /// A model is worse than it was required to be.
    pub fn failed_check() -> Self {
        Self::new(3, "")
    }

    pub fn signalled(signal: i32) -> Self {
        Self::new(128 + signal as u8, "")
    }

    pub fn diverged(what: &str) -> Self {
        Self::fault(format!("{what} diverged; try a lower --lr, or another --algorithm"))
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.kind() {
            // Whoever read the output has what they wanted.
            ErrorKind::ClosedPipe => Self::new(0, ""),
            ErrorKind::System | ErrorKind::Interrupted => Self::fault(error),
            ErrorKind::Input | ErrorKind::NoInputs | ErrorKind::Unreadable => Self::usage(error),
        }
    }
}
