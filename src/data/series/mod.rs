//! A table as series: its rows in time order, record by record, with their gaps and their calendar.
//!
//! A row's *place* is its position in the [`TimeOrder`]: record by record, oldest first, with room
//! left for the rows that a short gap lacks. Start with `order.rs`.

mod aim;
mod calendar;
mod irregularities;
mod lags;
mod order;
pub mod times;
mod totals;

pub use self::aim::{Aim, Series, Timing};
pub use self::lags::{InputLags, Lags};
pub use self::order::{Record, TimeOrder};
pub use self::times::Keys;
