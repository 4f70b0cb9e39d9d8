//! Trains small and medium neural networks on tables.
//!
//! The `nntop` command and the Python package are built on this, so the same data, options and seed
//! give the same model in all three. Start with [`Scenario`], and then [`Model`].
//!
//! ```
//! use nntop::{Prediction, Scenario, Table};
//!
//! let x: Vec<f64> = (0..100).map(|i| f64::from(i) / 25.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin()).collect();
//! let fit = Scenario::new(Table::from_columns([("x", x), ("y", y)])?).hidden(&[6]).train()?;
//! println!("{}", fit.verdict());
//!
//! let answers = fit.model().predict(&Table::from_columns([("x", vec![1.5])])?)?;
//! let Prediction::Numbers(y) = &answers[0] else { unreachable!() };
//! assert!((y[0] - 1.5f64.sin()).abs() < 0.001);
//! # Ok::<(), nntop::Error>(())
//! ```

// Parts of the engine serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// What every room uses.
mod cancel;
mod text;

mod setting;
mod stored;

// The eight rooms. Each uses only those above it.
mod math;

mod data;

mod learn;

mod model;

mod run;

#[cfg(feature = "report")]
mod show;

mod api;

#[cfg(feature = "cli")]
mod cli;

#[doc(hidden)]
pub use api::options::in_python;
pub use api::{
    Cells, Check, Epoch, Error, ErrorKind, EvaluateOptions, Evaluation, Export, ExportOptions, Fit,
    ForecastOptions, Model, Monitor, Note, Optima, OptimiseOptions, PredictOptions, Prediction,
    ResultTable, ResultWriter, Scenario, Standings, Table, usable_cores,
};
#[cfg(feature = "report")]
pub use api::{Report, ReportOptions};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{Allocator, main as command_line};
