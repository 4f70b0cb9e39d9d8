//! The training algorithms. Each takes one step on an [`Objective`] and knows nothing of networks.
//!
//! Throughout, w is the weights, P their number, E the mean loss, g its gradient, dw a step,
//! e = target − output the N errors, and J the N × P derivatives of the outputs.
//!
//! An algorithm is one file in `algorithms` and one line in the list there. [`Optimizer`] gives all
//! of them their live settings, weight decay, cancelling and stored form. Start with `objective`,
//! `algorithm` and `algorithms/gdm.rs`. What several algorithms share lies beside them: `descent`
//! and `line_search` for those that choose a direction; `damping`, `linear_system`, `fast` and
//! `evidence` for those of the Levenberg-Marquardt family. `patience` is the rule of early stopping.

mod algorithm;
mod algorithms;
mod batches;
mod cholesky;
mod damping;
mod descent;
mod evidence;
mod fast;
mod genetic;
mod line_search;
mod linear_system;

mod objective;
mod optimizer;
mod patience;
mod sample;
mod schedule;
mod settings;
mod signed;

#[cfg(test)]
mod tests;

pub use self::algorithm::{DeltaRule, Info};
pub use self::algorithms::all;
pub use self::algorithms::br::GAMK;
pub use self::evidence::FEW_ROWS;
pub use self::genetic::GeneticSearch;
pub use self::objective::{Objective, Point, Work};
pub use self::optimizer::{Optimizer, Outcome};
pub use self::patience::{Fails, is_gain};
pub use self::sample::Sample;
pub use self::schedule::{SCHEDULE, Schedule, Scheduler};
pub use self::settings::MIN_GAIN;
pub use self::signed::{Signed, Signs};

/// Every name that [`Optimizer::figures`] can give.
pub const FIGURES: &[&str] = &[GAMK, algorithms::br::SSX, descent::STEP_LENGTH];

type Rng = rand::rngs::Xoshiro256PlusPlus;
