//! What can be told of a column from its name and its cells, before it has a role.
//!
//! Start with `kind.rs`, whose [`kind::ColumnKind`] says what a column holds. `labels`, `moments`,
//! `clock` and `stamps` then read it as categories, numbers, times or a calendar, and `hashes` finds
//! its equal cells.

pub mod clock;
pub mod finding;
pub mod hashes;
pub mod kind;
pub mod labels;
pub mod moments;
pub mod stamps;
