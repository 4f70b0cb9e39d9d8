//! What nntop can be asked to do, for Rust programs, the Python package and the command line alike.
//!
//! ```text
//! Table ─► Scenario ─train, auto─► Fit ─► Model ─answer, forecast, optimise─► ResultTable
//!             └─compare─► Standings         └─evaluate, export, report
//! ```
//!
//! A few owned types stand before the engine, which stays free to change. Nothing here prints.
//! Start with `scenario.rs`; each thing that a [`Model`] can do has a file of its own.
//!
//! Behind a scenario stands an `order`: a name that `origin` and `lookup` resolve, and `options`
//! from the one table. `runs` has what only the command and its dashboard need.

mod compare;
mod error;
mod evaluate;
mod export;
mod fit;
mod forecast;
mod lookup;
mod model;
mod monitor;
mod optimise;
pub(crate) mod options;
mod order;
mod origin;
mod parquet;
mod predict;
pub(crate) mod presets;
#[cfg(feature = "report")]
mod report;
mod results;
#[cfg(feature = "cli")]
pub(crate) mod runs;
mod scenario;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod training;
mod unfamiliar;

pub use self::error::{Error, ErrorKind};
pub use self::evaluate::{Check, EvaluateOptions, Evaluation};
pub use self::export::ExportOptions;
pub use self::fit::{Epoch, Fit, Standings};
pub use self::forecast::ForecastOptions;
pub use self::model::Model;
pub use self::monitor::Monitor;
pub use self::optimise::Optima;
pub use self::predict::{PredictOptions, Prediction};
#[cfg(feature = "report")]
pub use self::report::{Report, ReportOptions};
pub use self::results::{ResultTable, ResultWriter};
pub use self::scenario::Scenario;
pub use self::table::Table;
pub(crate) use self::{
    lookup::Lookup,
    order::{DataReport, Order},
    training::Saved,
};
pub use crate::data::{Cells, Note};
pub use crate::model::explore::OptimiseOptions;
pub use crate::model::export::Export;
pub use crate::run::store::usable_cores;
