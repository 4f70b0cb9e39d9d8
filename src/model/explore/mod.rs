//! Questions to a trained model: what if, and what is best.
//!
//! Start with [`Explorer`], which answers for points in the user's own units, with intervals and
//! novelty. `profile` cuts traces and maps through a point. [`OptimiseOptions`] become an
//! [`Optimisation`], of which `optima` finds the best points and `suggestions` the next
//! experiments. Both come from `search`, which runs the local `solver` from many starts.

mod error;
mod explorer;
mod optima;
mod optimisation;
mod options;
mod profile;
mod ratios;
mod search;
mod solver;
mod suggestions;

pub use self::error::ExploreError;
pub use self::explorer::{Answer, Explorer, Factor, InputPoint, Nearness, RealRow};
pub use self::optimisation::Optimisation;
pub use self::options::OptimiseOptions;
pub use self::profile::AnswerMap;
