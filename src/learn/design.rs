//! The network that a user asks for. Whatever is left open, its [`Kind`] chooses from the data.

use std::collections::BTreeMap;

use super::Kind;
use crate::net::{Activation, Net, Start};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Design {
    pub kind: Kind,
    pub hidden: Option<Vec<usize>>,
    /// One for all hidden layers, or one for each.
    pub activation: Vec<Activation>,
    pub output_activation: Option<Activation>,
    /// Whether the inputs also feed the outputs directly.
    pub linear: Option<bool>,
    pub start: Option<Start>,
    /// Weights to start from, which also settle the layers.
    pub init: Option<Net>,
    /// The settings of a genetic search for the starting weights.
    pub genetic: Option<BTreeMap<String, f64>>,
}
