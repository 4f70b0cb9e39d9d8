//! A model on a series: its answers row by row, its score as it runs free or from rolling origins,
//! and what it says of the rows to come.

mod feedback;
mod outlook;
mod rolling;
mod rows;
mod verdict;

pub use self::outlook::Outlook;
pub use self::rolling::Rolling;
