//! What can be told of a column from its name and its cells, before it has a role.
//!
//! Start with `kind.rs`, whose [`kind::ColumnKind`] says what a column holds. `labels`, `moments`
//! and `clock` then read it as categories, numbers or times, and `hashes` finds its equal cells.

pub mod clock;
pub mod finding;
pub mod hashes;
pub mod kind;
pub mod labels;
pub mod moments;
