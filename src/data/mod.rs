//! From a file to matrices, and from a net's outputs back to the user's units.
//!
//! ```text
//! Source ─read─► Table ─kind, roles─► columns ─series, split─► rows ─fit─► Codec ─encode─► Dataset
//! ```
//!
//! A [`Table`] holds cells and knows nothing of their use. A [`Codec`] is all that is fitted to the
//! training rows; it travels with the model, and encodes new rows just as it did those.

mod advice;
mod clock;
mod codec;
mod dataset;
mod dates;
mod encode;
mod error;
mod fit;
mod forecast;
mod kind;
mod labels;
mod layout;
mod limits;
mod names;
mod pca;
mod read;
mod report;
mod roles;
mod scale;
mod series;
mod spec;
mod split;
mod table;

#[cfg(test)]
mod tests;

pub use codec::{Category, Classes, Codec, Input, Output, Quantity};
pub use dataset::{Dataset, History, Part, Tables};
pub use encode::Encoded;
pub use error::DataError;
pub use layout::Layout;
pub use pca::Projection;
pub use read::{Markers, ReadOptions, Source, drain};
pub use report::{ColumnReport, Note, Report};
pub use scale::{Scale, Scaling};
pub use spec::{ClassWeights, DataSpec, Task};
pub use split::Split;
pub use table::Table;
