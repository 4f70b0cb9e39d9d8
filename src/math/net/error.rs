//! What can be wrong with the description of a network.

use crate::text::{clip, counted, suggest, thousands};

/// A fault in a network's layers, weights or start. Layers and units are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NetError {
    #[error("unknown {what} `{}`; {}", clip(.given, 80), suggest(.given, *.known))]
    Unknown { what: &'static str, given: String, known: &'static [&'static str] },
    #[error("the slope of a logsig is `{}`; give a number above 0, as in logsig:2", clip(.0, 80))]
    Slope(String),
    #[error(
        "the range of a uniform start is `{}`; give two numbers, the lower first, as in \
         uniform:-0.5,0.5",
        clip(.0, 80)
    )]
    Range(String),
    #[error("the network has no inputs; it needs at least one")]
    NoInputs,
    #[error("the network has no layers; it needs at least an output layer")]
    NoLayers,
    #[error("layer {layer} has no units; give it at least one, or leave it out")]
    NoUnits { layer: usize },
    #[error(
        "a network has at most {} weights, {} units and {} layers; use fewer or smaller layers",
        thousands(MOST_WEIGHTS as u64),
        thousands(MOST_UNITS as u64),
        MOST_LAYERS
    )]
    TooLarge,
    #[error("layer {layer} is softmax, which only the output layer can be; try tansig")]
    HiddenSoftmax { layer: usize },
    #[error(
        "unit {unit} of layer {layer} has {}, but the layer has {}",
        counted(*.found, "weight"),
        counted(*.inputs, "input")
    )]
    WeightCount { layer: usize, unit: usize, found: usize, inputs: usize },
    #[error("layer {layer} needs a bias for each row of weights: {units}, not {found}")]
    BiasCount { layer: usize, found: usize, units: usize },
    #[error(
        "`linear` must have {} (one per output) of {} (one per input)",
        counted(*.outputs, "row"),
        counted(*.inputs, "weight")
    )]
    LinearSize { outputs: usize, inputs: usize },
    #[error("`linear` passes by the hidden layers, but there are none; leave it out")]
    LinearWithoutHidden,
}

/// The most weights and biases that a network may have, whether it is built or loaded.
pub const MOST_WEIGHTS: usize = 10_000_000;
/// Units in all. Each takes a column in every chunk of rows, however few its weights.
pub const MOST_UNITS: usize = 50_000;
/// Layers, the output layer included.
pub const MOST_LAYERS: usize = 100;
