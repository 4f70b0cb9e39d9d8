//! The one loop. A [`Session`] is a run as a pure function of its plan and its journal; a
//! [`Trainer`] drives one in real time, with commands in and events out.

mod audience;
mod conclusion;
mod keyframes;
mod remote;
mod rules;
mod session;
mod snapshot;
mod stage;
mod state;
mod steering;
mod trainer;

pub use conclusion::Conclusion;
pub use remote::Remote;
pub use session::{Progress, Session};
pub use snapshot::columns;
pub use stage::Stage;
pub use trainer::{Exit, Manner, Pace, Recorder, Trainer};

use crate::knob::KnobError;
use crate::learn::LearnError;
use crate::watch::Cancelled;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Knob(#[from] KnobError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{0}")]
    Refused(String),
}

impl TrainError {
    fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled(_) | Self::Learn(LearnError::Cancelled(_)))
    }
}
