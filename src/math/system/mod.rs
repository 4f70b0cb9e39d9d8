//! System identification: a net that runs free from a system's inputs, trained on that free run.
//!
//! ```text
//! Identification ─candidates─► Structure ─arx, realise─► linear System ─units─► System ─► Simulator
//! ```
//!
//! `simulation` takes a [`System`] through rows; `adjoint` and `sensitivity` differentiate that,
//! for `objective`. A [`StructureSearch`] tries many structures and keeps the best few. Start with
//! `model`, then `simulation` and `identification`.
//!
//! This folder has the numerics. `learn::series` trains them on a dataset, and its overview tells
//! where the rest of a series' way lies.

mod adjoint;
mod arx;
mod identification;
mod model;
mod objective;
mod padded;
mod realise;
mod search;
mod sensitivity;
mod simulation;
mod structure;
#[cfg(test)]
mod tests;

pub use self::identification::{Identification, warm_up_for};
pub use self::model::{MOST_DELAY, Signals, Stretch, System, Tap};
pub use self::search::StructureSearch;
pub use self::simulation::Simulator;
pub use self::structure::{Structure, StructureSpec, SystemForm};
