//! Which rows fit the weights, which stop the training, and which give the score.
//!
//! Rows are never split singly, but in *units* that would give one another away: the rows of one
//! subject (`groups`), of one moment in a drifting record (`drift`), or with the same inputs
//! (`units`). A [`Resampling`] puts the units in an order, and every split and fold of `train`,
//! `compare` and `auto` is cut from such an order. Start with `resampling.rs`.

mod drift;
mod group_names;
mod groups;
mod hashes;
mod held_out;
mod met;
mod resampling;
mod split;
mod split_text;
mod units;

pub use self::drift::Chronology;
pub use self::groups::{Group, find_group};
pub use self::hashes::{first_with_same, row_keys};
pub use self::held_out::{HeldOut, SplitBy};
pub use self::met::{RowsMet, repeated_rows};
pub use self::resampling::{Partition, Resampling};
pub use self::split::{FEWEST_TO_SPLIT, Fold, Split};
pub use self::units::{Tie, Units, group_keys};
