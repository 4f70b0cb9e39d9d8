//! The families that `auto` blends, each of which fits a [`crate::learn::blend::Member`] to some rows.
//!
//! A [`Recipe`] is a family with its settings, sized for the data; start with `recipe`. Each family
//! (`polynomial`, `small`, `radial`, `minibatch`) takes a [`Fitting`] and gives a [`Fitted`].

mod fitting;
mod holdout;
mod minibatch;
mod polynomial;
mod radial;
mod recipe;
mod small;

pub use self::fitting::{Fitted, Fitting};
pub use self::holdout::Holdout;
pub use self::polynomial::indispensable_rows;
pub use self::recipe::{Recipe, TableSize};
