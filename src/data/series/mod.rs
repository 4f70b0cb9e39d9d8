//! A table as series: which columns tell the time and the record, and the rows in that order.
//!
//! ```text
//! Table ─keys─► Timeline (records, time order, gaps) ─codec─► Records ─► History of each Part
//! ```
//!
//! A row's *place* is its position in the [`Timeline`]: record by record, oldest first, with room
//! left for the rows that a short gap lacks.

mod calendar;
mod delays;
mod future;
mod history;
mod keys;
mod records;
mod settle;
mod timeline;

pub use self::delays::{Aim, InputLags, Lags, Series};
pub use self::future::Future;
pub use self::history::History;
pub use self::keys::Keys;
pub use self::records::Records;
pub use self::timeline::{Record, Timeline};
