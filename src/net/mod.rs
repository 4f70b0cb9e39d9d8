//! Feed-forward networks: their layers and starting weights, and the forward, gradient and
//! Gauss-Newton passes over a table of rows.
//!
//! A [`Shape`] holds the layers and runs the passes on any vector of weights; a [`Net`] is a shape
//! with one such vector. Every pass works through the rows a `chunk` at a time, on the vector
//! instructions of the processor at hand, and gives the same bits on any number of threads.

mod activation;
mod blocks;
mod chunk;
mod error;
mod exponential;
mod gauss_newton;
mod kernel;
pub mod lanes;
pub mod linalg;
mod linear_fit;
mod network;
mod passes;
mod picked;
mod products;
mod real;
mod sensitivity;
mod shape;
mod start;
mod terms;
#[cfg(test)]
mod tests;
mod transfer;

pub use activation::{Activation, Loss};
pub use error::NetError;
pub use exponential::tanh;
#[cfg(test)]
pub use network::LayerWeights;
pub use network::Net;
pub use passes::{Losses, Rows};
pub use picked::PickedRows;
pub use shape::{Layer, Shape};
pub use start::Start;
