//! From a file to matrices, and from a net's outputs back to the user's units.
//!
//! ```text
//! Source ─read─► Table ─kind, roles─► columns ─deal─► rows ─fit─► Codec ─encode─► Dataset
//! ```
//!
//! A [`Table`] holds cells and knows nothing of their use. A [`Codec`] is all that is fitted to the
//! training rows; it travels with the model, and encodes new rows just as it did those.
//! Start with `prepare.rs`, which takes these steps in turn.

mod advice;
mod clock;
mod codec;
mod dataset;
mod dates;
mod deal;
mod encode;
mod error;
mod expression;
mod fit;

mod kind;
mod labels;
mod layout;
mod limits;
mod names;
mod outliers;
mod part;
mod passed_over;
mod pca;
mod points;
mod prepare;
mod probabilities;
mod quantity;
mod read;
mod rename;
mod report;
mod resample;
mod roles;
mod scale;
mod series;
mod spec;
pub mod stage;
mod stored;
mod table;

#[cfg(test)]
mod tests;

pub use codec::{Category, Classes, Codec, Input, Output};
pub use dataset::{Dataset, Sampling, Tables};
pub use encode::{Encoded, InputFindings};
pub use error::DataError;
pub use expression::{Expression, find_name};
pub use layout::Layout;
pub use part::{Part, select_rows};
pub use pca::Projection;
pub use probabilities::ClassRule;
pub use quantity::Quantity;
pub use read::{Cells, Markers, Purpose, ReadOptions, Source, Stream, drain};
pub use report::{ColumnReport, ColumnStatistics, Note, Report};
pub use resample::{
    FEWEST_TO_SPLIT, Fold, Group, HeldOut, Partition, RowsMet, Split, SplitBy, Tie,
};
pub use scale::Scale;
pub use series::{Aim, Future, History, InputLags, Lags, Records, Series};
pub use spec::{ClassWeights, DataSpec, OutlierRule, TargetTransform, Task};
pub use stored::Columns;
pub use table::Table;
