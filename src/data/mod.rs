//! From a file to matrices, and from a net's outputs back to the user's units.
//!
//! ```text
//! Source ─read─► Table ─roles─► columns ─resample─► rows ─fit─► Codec ─encode─► Dataset
//! ```
//!
//! A [`Table`] holds cells and knows nothing of their use. A [`Codec`] is all that is fitted to the
//! training rows; it travels with the model, and encodes new rows just as it did those. The main
//! type is [`Dataset`], which has a [`Part`] for each use of the rows.
//!
//! Start with `prepare/mod.rs`, which takes these steps in turn, as a [`DataSpec`] asks. `columns`
//! judges and finds single columns, and `series` puts rows in time order.

mod bare_option;
mod codec;
mod columns;
mod dataset;
mod encode;
mod error;
mod expression;
mod limits;
mod note;
mod part;
mod per_split;
mod prepare;
mod read;
mod report;
mod resample;
mod roles;
mod series;
mod sources;
mod spec;
pub mod stage;
mod table;

#[cfg(test)]
mod tests;

pub use self::codec::{
    Category, ClassRule, Classes, Codec, Input, Output, Projection, Quantity, Scale, StoredCodec,
};
pub use self::columns::layout::Layout;
pub use self::dataset::{Dataset, Sampling};
pub use self::encode::{Encoded, InputFindings};
pub use self::error::DataError;
pub use self::expression::{Expression, find_name};
pub use self::note::Note;
pub use self::part::{Part, select_rows};
pub use self::per_split::{PerSplit, SplitId};
pub use self::read::{Cells, Markers, Purpose, ReadOptions, Source, Stream, drain};
pub use self::report::{ColumnReport, ColumnStatistics, DataReport};
pub use self::resample::{
    FEWEST_TO_SPLIT, Fold, Group, HeldOut, Partition, RowsMet, Split, SplitBy, Tie,
};
pub use self::series::{Aim, History, InputLags, Lags, Records, RowsToForecast, Series};
pub use self::sources::Tables;
pub use self::spec::{ClassWeights, DataSpec, TargetTransform, Task};
pub use self::table::Table;
