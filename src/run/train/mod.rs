//! The one loop. A [`Session`] is a run as a pure function of its plan and its journal; a
//! [`Trainer`] drives one in real time, with commands in and events out.
//!
//! Start with `session.rs`, and then `state.rs`, which takes the epochs. `progress.rs` is what a
//! checkpoint holds, `rules.rs` stops and steers, and `keyframes.rs` and `recall.rs` go back to
//! earlier epochs. `conclusion.rs` scores the result, which `refit.rs` takes on to a series' newest
//! rows. `presenter.rs` makes frames of `snapshot.rs` and `series_chart.rs`, for `viewers.rs`.
//! `inside.rs` works out one row's pass, and `paths.rs` the error surface.
//! `rate_race.rs` tries other rates beside the run, and `stability.rs` knows the way back from a bad
//! one.

mod conclusion;
mod error;
mod inside;
mod keyframes;
mod paths;
mod presenter;
mod problem;
mod progress;
mod rate_race;
mod recall;
mod refit;
mod rules;
mod series_chart;
mod session;
mod snapshot;
mod speed;
mod stability;
mod state;

#[cfg(test)]
mod tests;
mod trainer;
mod viewers;

pub use self::conclusion::Conclusion;
pub use self::error::TrainError;
#[cfg(test)]
pub use self::inside::look_inside;
pub use self::paths::error_surface;
pub use self::presenter::Presenter;
pub use self::progress::Progress;
pub use self::rules::seconds_to_train;
pub use self::session::Session;
pub use self::viewers::Remote;

pub use self::trainer::{Exit, Mode, Pace, Recorder, Trainer};
