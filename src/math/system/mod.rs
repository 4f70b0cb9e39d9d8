//! Identification: a net that runs free from a system's inputs, trained on that free run.
//!
//! ```text
//! Problem ─candidates─► Recipe ─arx, realise─► linear System ─units─► System ─FreeRun─► Simulator
//! ```
//!
//! `simulation` takes a [`System`] through rows; `adjoint` and `sensitivity` differentiate that,
//! for `objective`. A [`StructureSearch`] tries many recipes and keeps the best few. Start with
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

pub use self::candidates::{StructureSpec, SystemForm};
pub use self::model::{MOST_DELAY, System, Tap};
pub use self::problem::{Identification, warm_up_for};
pub use self::recipe::Structure;
pub use self::search::StructureSearch;
pub use self::signals::{Signals, Stretch};
pub use self::simulator::Simulator;
