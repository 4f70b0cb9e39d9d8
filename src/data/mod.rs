//! From a file to matrices, and from a net's outputs back to the user's units.
//!
//! ```text
//! file ─► guess ─► Schema ─► apply ─► Table ─► Resampling, Codec ─► Dataset
//! ```
//!
//! Start with `dataset/prepare.rs`, which takes these steps in turn, as a [`DataSpec`] asks.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `cell`, `column`, `table` | What one cell's text means; what a column holds; cells with no use yet |
//! | `source`, `read` | Where a table is and how it was read; each format of file |
//! | `evidence`, `guess`, `schema` | What bears on the targets; the rules for each column's use; their decisions, which a run stores |
//! | `series`, `resample` | Rows in time order; rows held out in units |
//! | `stage`, `codec` | All that is fitted to the training rows, and encodes new rows alike |
//! | `dataset` | The matrices, with a [`Part`] for each use of the rows |

mod bare_option;
mod cell;
mod codec;
mod column;
mod dataset;
mod error;
mod evidence;
mod expression;
mod guess;
mod limits;
mod per_split;
mod read;
mod resample;
mod schema;
mod series;
mod source;
mod spec;
pub mod stage;
mod table;
mod weighing;

#[cfg(test)]
mod tests;

pub use self::cell::Markers;
pub use self::cell::names::truth_value;
pub use self::codec::encode::{Encoded, InputFindings};
pub use self::codec::future::RowsToForecast;
pub use self::codec::records::{History, Records};
pub use self::codec::{
    Category, ClassRule, Classes, Codec, Input, Output, Projection, Quantity, StoredCodec,
};
pub use self::column::finding::Layout;
pub use self::column::stamps::{CalendarPart, Stamps};
pub use self::dataset::extracts::CopyFor;
pub use self::dataset::met::RowsMet;
pub use self::dataset::part::Part;
pub use self::dataset::recover::Traces;
pub use self::dataset::report::{ColumnReport, ColumnStatistics, DataReport, ShownRole};
pub use self::dataset::tables::Tables;
pub use self::dataset::{Dataset, Sampling};
pub use self::error::{DataError, Note};
pub use self::expression::{Expression, find_name};
pub use self::per_split::{PerSplit, SplitId};
pub use self::read::{Cells, DataFrame, Stream, drain, is_table_file};
pub use self::resample::{
    FEWEST_TO_SPLIT, Fold, Group, HeldOut, Partition, SMALL_TABLE, Split, SplitBy, Tie,
};
pub use self::schema::{Schema, Task};
pub use self::series::{Aim, InputLags, Lags, Series};
pub use self::source::{Purpose, ReadOptions, Source};
pub use self::spec::{ClassWeights, DataSpec, TargetTransform};
pub use self::stage::Scale;
pub use self::table::Table;
pub use self::weighing::Weighing;
