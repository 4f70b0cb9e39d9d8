//! The one loop. A [`Session`] is a run as a pure function of its plan and its journal; a
//! [`Trainer`] drives one in real time, with commands in and events out.

mod conclusion;
mod keyframes;
mod presenter;
mod remote;
mod rules;
mod session;
mod snapshot;
mod state;
mod steering;
mod trainer;
mod viewers;

pub use conclusion::Conclusion;
pub use presenter::Presenter;
pub use remote::Remote;
pub use session::{Progress, Session};
pub use snapshot::columns;
pub use trainer::{Exit, Mode, Pace, Recorder, Trainer};

use crate::cancel::Cancelled;
use crate::knob::KnobError;
use crate::learn::LearnError;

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
