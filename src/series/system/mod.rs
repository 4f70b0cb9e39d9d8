//! Identification: a net that runs free from a system's inputs, trained on that free run.
//!
//! ```text
//! Problem ─candidates─► Recipe ─arx, realise─► linear System ─units─► System ─FreeRun─► Simulator
//! ```
//!
//! `simulation` takes a [`System`] through rows; `adjoint` and `sensitivity` differentiate that,
//! for `objective`. A [`RecipeSearch`] tries many recipes and keeps the best few. Start with
//! `model`, then `simulation` and `problem`.

mod adjoint;
mod arx;
mod candidates;
mod model;
mod objective;
mod padded;
mod problem;
mod realise;
mod recipe;
mod search;
mod sensitivity;
mod signals;
mod simulation;
mod simulator;
#[cfg(test)]
mod tests;
mod trial;

pub use self::candidates::{Form, RecipeSpec};
pub use self::model::{MOST_DELAY, System, Tap};
pub use self::problem::{Problem, warm_up_for};
pub use self::recipe::Recipe;
pub use self::search::RecipeSearch;
pub use self::signals::{Signals, Stretch};
pub use self::simulator::Simulator;
