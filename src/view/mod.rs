//! What is worth showing of a run, as plain data that any surface can draw.

mod advice;
mod axis;
mod fit;
mod hint;
mod histogram;
mod loss;
mod marks;
mod rules;
mod sheet;
mod standings;
mod trace;

pub use advice::{NextStep, next_step};
pub use axis::{Axis, extent};
pub use fit::{errors, held_out, interleaved, is_near_perfect, scatter_range};
pub use hint::hint;
pub use histogram::Histogram;
pub use loss::{LossScale, loss_range};
pub use marks::merged_marks;
pub use rules::stop_rules;
pub use sheet::Sheet;
pub use standings::{BEST, Column, RECOMMENDED, race_axes, standings};
pub use trace::{Window, trace, visible};
