//! A blend: a weighted mean of members that err in different ways. It is what `auto` makes.
//!
//! A [`Member`] of any family is a few [`FeatureMap`]s and a net. Members that were fitted by one recipe
//! form a [`Component`]. `selection` gives each its share, from the answers on held-out rows that
//! a [`Library`] keeps. Classes are blended as logits, and only the mean becomes probabilities.
//!
//! The main type is [`Blend`]. Start with `member`, and then `mixture`.

mod library;
mod loss;
mod member;
mod mixture;
mod selection;
mod stage;
mod temperature;

pub use self::library::{Candidate, Library, columns};
pub use self::loss::{loss_for, probabilities, row_loss};
pub use self::member::Member;
pub use self::mixture::{Blend, Component};
pub use self::selection::{HeldOutAnswers, rows_at, share_of};
pub use self::stage::{
    FeatureMap, PiecewiseLine, Profile, RadialUnits, Warp, is_graded, position, sorted_sample,
    squared_distances,
};
pub use self::temperature::Temperature;
