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

mod summary;
#[cfg(test)]
mod tests;
mod trainer;
mod viewers;

pub use self::conclusion::Conclusion;
pub use self::error::TrainError;
pub use self::presenter::Presenter;
pub use self::progress::Progress;
pub use self::remote::Remote;
pub use self::session::Session;

pub use self::trainer::{Exit, Mode, Pace, Recorder, Trainer};
