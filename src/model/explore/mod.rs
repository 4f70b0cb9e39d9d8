//! Questions to a trained model: what if, and what is best.
//!
//! Start with [`Explorer`], which answers for points in the user's own units, with intervals and
//! novelty. `profile` cuts traces and maps through a point. [`OptimiseOptions`] become a
//! [`Optimisation`], of which `optima` finds the best points and `suggest` the next experiments. Both
//! use `search`, which runs the local `solver` from many starts.

mod answer;
mod error;
mod explorer;
mod factor;
mod optima;
mod options;
mod problem;
mod profile;
mod search;
mod solver;
mod suggest;

pub use self::answer::{Answer, Nearness};
pub use self::error::ExploreError;
pub use self::explorer::{Explorer, InputPoint, RealRow};
pub use self::factor::Factor;
pub use self::options::OptimiseOptions;
pub use self::problem::Optimisation;
pub use self::profile::{AnswerMap, Shares};
