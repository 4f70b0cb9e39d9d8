//! The library's public face: a few owned types over the engine, which stays free to change.

mod model;
mod scenario;
mod table;

pub use self::model::{Model, Prediction};
pub use self::scenario::{Epoch, Fit, Scenario};
pub use self::table::Table;

/// Why something was refused. Its text names the place and the way out, as the command line does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}
