//! The training algorithms. Each takes one step on an [`Objective`] and knows nothing of networks.
//!
//! Throughout, w is the weights, P their number, E the mean loss, g its gradient, dw a step,
//! e = target − output the N errors, and J the N × P derivatives of the outputs.
//!
//! An algorithm is one file in `methods` and one line in the list there. [`Optimizer`] gives all
//! of them their live settings, weight decay, cancelling and stored form.

mod algorithm;
mod batches;
mod cholesky;
mod damping;
mod descent;
mod evidence;
mod fast;
mod genetic;
mod info;
mod line_search;
mod methods;
mod objective;
mod optimizer;
mod penalty;
mod sample;
mod settings;
mod symmetric;
mod system;
#[cfg(test)]
mod tests;
mod vector;

pub use genetic::Search;
pub use info::{Info, all};
pub use methods::br::GAMK;
pub use objective::{Objective, Point, Work};
pub use optimizer::{Optimizer, Outcome};
pub use sample::Sample;
pub use settings::MIN_GAIN;
pub use vector::dot;

/// Every name that [`Optimizer::figures`] can give.
pub const FIGURES: &[&str] = &[GAMK, methods::br::SSX, descent::STEP_LENGTH];

type Rng = rand::rngs::Xoshiro256PlusPlus;
