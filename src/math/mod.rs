//! Numerics on plain numbers. Nothing here knows of columns, files or runs.
//!
//! - [`stats`], [`vector`] and [`linalg`] serve every other room.
//! - [`net`] has the layers, and the forward, gradient and Gauss-Newton passes.
//! - [`least_squares`] makes linear fits and [`effects`] additive ones. [`loss`] scores answers,
//!   and [`temperature`] calibrates those of a classifier.
//! - [`shapley`] shares an answer out among the inputs.
//! - [`optim`] has the training algorithms, each one step on an objective.
//! - [`system`] identifies a system from its inputs, and [`forecast`] looks some rows ahead.

pub mod effects;
pub mod forecast;
pub mod least_squares;
pub mod linalg;
pub mod loss;
pub mod net;
pub mod optim;
pub mod screening;
pub mod shapley;
pub mod stats;
pub mod system;
pub mod temperature;
pub mod vector;
