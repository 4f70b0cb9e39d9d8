//! The largest network that can be built or loaded.

/// Weights and biases in all.
pub const MOST_WEIGHTS: usize = 10_000_000;
/// Units in all. Each takes a column in every chunk of rows, however few its weights.
pub const MOST_UNITS: usize = 50_000;
/// Layers, the output layer included.
pub const MOST_LAYERS: usize = 100;
