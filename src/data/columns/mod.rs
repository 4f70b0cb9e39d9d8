//! What can be told of a column from its name and its cells, before it has a role.
//!
//! Start with `kind.rs`, whose [`kind::ColumnKind`] says what a column holds. `labels`, `moments` and
//! `clock` then read it as categories, numbers or times. `names`, `select` and `layout` find a
//! column: by a loose spelling, from a flag, and in another file.

pub mod clock;
pub mod dates;
pub mod kind;
pub mod labels;
pub mod layout;
pub mod moments;
pub mod names;
mod select;
