//! Which rows fit the weights, which stop the training, and which give the score.
//!
//! Rows are never split singly, but in *units* that would give one another away: the rows of one
//! subject, of one moment in a drifting record, or with the same inputs.
//! A [`Resampling`] puts the units in an order, and every split and fold of `train`,
//! `compare` and `auto` is cut from such an order. Start with `resampling.rs`.

mod chronology;
mod held_out;
mod near_copies;
mod resampling;
mod split;
mod units;

pub use self::chronology::Chronology;
pub use self::held_out::{HeldOut, SplitBy};
pub use self::near_copies::Points;
pub use self::resampling::{Partition, Resampling};
pub use self::split::{FEWEST_TO_SPLIT, Fold, SMALL_TABLE, Split};
pub use self::units::{FEWEST_COMBINATIONS, FEWEST_GROUPS, Group, Tie, Units};
