//! A table as series: which columns tell the time and the record, and the rows in that order.
//!
//! ```text
//! Table ─keys─► Timeline (records, time order, gaps) ─codec─► Records ─► History of each Part
//! ```
//!
//! A row's *place* is its position in the [`TimeOrder`]: record by record, oldest first, with room
//! left for the rows that a short gap lacks. Start with `timeline.rs`.

mod aim;
mod calendar;
mod future;
mod history;
mod irregularities;
mod keys;
mod lags;
mod records;
mod spec;
mod timeline;
mod times;

pub use self::aim::{Aim, Series};
pub use self::future::RowsToForecast;
pub use self::history::History;
pub use self::keys::Keys;
pub use self::lags::{InputLags, Lags};
pub use self::records::Records;
pub use self::timeline::{Record, TimeOrder};
