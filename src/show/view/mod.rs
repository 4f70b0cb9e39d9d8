//! What is worth showing of a run or a study, as plain data that the dashboard and the report
//! share.
//!
//! Each file is a few functions from `protocol`'s types to numbers or words, and none draws
//! anything. Start with [`Axis`], which every chart has two of.

mod advice;
mod axis;
mod fit;
mod loss;
mod standings;
mod stop_rules;
mod surface;
#[cfg(test)]
mod tests;
mod weight_grid;
mod working;

pub use self::advice::{NextStep, Suggestion, hint, suggestion};
pub use self::axis::{Axis, extent};
pub use self::fit::{
    Histogram, by_importance, errors, held_out, importance_measure, interleaved, next_threshold,
    scatter_range, worst_rows,
};
pub use self::loss::{LossFocus, LossScale, Window, merged_marks, trace, visible};
pub use self::standings::{BEST, RECOMMENDED, StandingsColumn, standings};
pub use self::stop_rules::{PATIENCE, StopRule, stop_rules};
pub use self::weight_grid::WeightGrid;
pub use self::working::{Equation, Stage, WeightChange, figure};
