//! The one loop. A [`Session`] is a run as a pure function of its plan and its journal; a
//! [`Trainer`] drives one in real time, with commands in and events out.
//!
//! Start with `session.rs`, and then `state.rs`, which takes the epochs. `conclusion.rs` scores the
//! result, and `presenter.rs` makes the frames that viewers get.

mod conclusion;
mod ending;
mod error;
mod keyframes;
mod presenter;
mod problem;
mod progress;
mod reason;
mod recall;
mod refit;
mod remote;
mod rules;
mod series_chart;
mod session;
mod snapshot;
mod state;
mod steering;
mod stored;
mod summary;
#[cfg(test)]
mod tests;
mod trainer;
mod viewers;

pub use conclusion::Conclusion;
pub use error::TrainError;
pub use presenter::Presenter;
pub use progress::Progress;
pub use remote::Remote;
pub use session::Session;
pub use stored::StoredProgress;
pub use trainer::{Exit, Mode, Pace, Recorder, Trainer};
