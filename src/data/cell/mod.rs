//! What the text of one cell means, apart from the column that it stands in.
//!
//! Start with `look.rs`, which tells a number, a measure, a date, a word and a missing value apart.

pub mod dates;
pub mod look;
pub mod measure;
pub mod names;
pub mod number;

pub use self::look::{Look, Markers, is_placeholder};
pub use self::measure::Measure;
pub use self::number::any_number;
