//! Trains small and medium neural networks on tables.
//!
//! This is the engine of the `nntop` command, with no terminal and no run folder. The same data,
//! settings and seed give the same model in both.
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

#![warn(missing_docs)]

// Each group uses only those above it.

mod cancel;
mod stats;
mod text;

mod knob;
mod stored;

mod binary;

mod net;
mod optim;

mod series;

mod data;

mod blend;

mod learn;

mod family;

mod model;

mod explore;

mod export;
mod scenario;

mod protocol;

mod train;

mod run;

mod study;

mod view;

mod report;
mod tui;

mod api;
mod cli;

pub use api::{Epoch, Error, Fit, Model, Prediction, Scenario, Table};
#[doc(hidden)]
pub use cli::main as command_line;
