//! Feed-forward networks: their layers and starting weights, and the forward, gradient and
//! Gauss-Newton passes over a table of rows.
//!
//! A [`Shape`] holds the layers and runs the passes on any vector of weights; a [`Net`] is a shape
//! with one such vector. Every pass uses the vector instructions of the processor at hand, and
//! gives the same bits on any number of threads.
//!
//! Start with `shape`, then `passes` for the loss and the gradient, which work through the rows a
//! `chunk` at a time. JᵀJ is planned in `gauss_newton` and summed in `products`, and
//! `projection` solves for the output layer. The vector
//! arithmetic is in `kernel` and `activation`, on the types of [`lanes`]. `row_pass` and `plane` are
//! there to explain training, and take no part in it.

mod activation;
mod cells;
mod chunk;
mod error;
mod exponential;
mod gauss_newton;
mod kernel;
pub mod lanes;

mod network;
mod passes;
mod plane;

mod float;
mod products;
mod projection;
mod row_pass;
mod rows;
mod sensitivity;
mod shape;
mod start;
#[cfg(test)]
pub(crate) mod tests;

pub use self::activation::{Activation, Loss};
pub use self::cells::{CellRules, Known, Link};
pub use self::error::NetError;
pub use self::exponential::tanh;
pub use self::network::{LayerWeights, Net};
pub use self::passes::Losses;
pub use self::plane::Plane;
pub use self::row_pass::UnitPass;
pub use self::rows::chunks;
pub use self::rows::{PickedRows, Rows};
pub use self::shape::{Layer, Shape, Trends};
pub use self::start::Start;
