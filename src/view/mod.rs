//! What is worth showing of a run, as plain data that any surface can draw.

mod axis;
mod fit;
mod hint;
mod histogram;
mod rules;
mod sheet;
mod standings;
mod trace;

pub use axis::{Axis, extent};
pub use fit::{errors, held_out, scatter_range};
pub use hint::hint;
pub use histogram::Histogram;
pub use rules::stop_rules;
pub use sheet::Sheet;
pub use standings::{BEST, Column, RECOMMENDED, race_axes, standings};
pub use trace::{Window, trace, visible};
