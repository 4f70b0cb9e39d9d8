//! How `auto` makes a [`super::network::blend::Blend`]: the families of members, and their shares.
//!
//! A [`Recipe`] is a family with its settings, sized for the data; start with `recipe`. Each family
//! (`polynomial`, `small`, `radial`, `minibatch`) takes a [`Fitting`] and gives a [`Fitted`]. A
//! [`Library`] keeps the members and their answers on held-out rows, from which `selection` gives
//! each recipe its share. `distil` teaches one small net a blend's answers. `run::study` spreads the
//! fits over the workers.

mod distil;
mod fitting;
mod library;
mod minibatch;
mod polynomial;
mod process;
mod radial;
mod recipe;
mod selection;
mod small;

pub use self::distil::distil;
pub use self::fitting::{Fitted, Fitting, Holdout};
pub use self::library::{Candidate, Library, columns};
pub use self::polynomial::indispensable_rows;
pub use self::process::Process;
pub use self::recipe::{Recipe, TableSize};
pub use self::selection::{HeldOutAnswers, share_of};
