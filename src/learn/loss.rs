//! What a learner's loss measures.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LossKind {
    Mse,
    CrossEntropy,
    /// The rows that a threshold unit gets wrong.
    Mistakes,
    /// The mean distance from a row to its unit on a map.
    Quantisation,
    /// Of a memory's state; it has no floor at zero.
    Energy,
}

impl LossKind {
    /// As the summary names it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mse => "mse",
            Self::CrossEntropy => "cross_entropy",
            Self::Mistakes => "mistakes",
            Self::Quantisation => "quantisation_error",
            Self::Energy => "energy",
        }
    }

    /// As a chart names it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Mse => "MSE",
            Self::CrossEntropy => "cross-entropy",
            Self::Quantisation => "quantisation error",
            Self::Mistakes | Self::Energy => self.key(),
        }
    }

    /// Whether it can grow without bound and falls by factors, which suits a log axis.
    pub fn is_open_ended(self) -> bool {
        matches!(self, Self::Mse | Self::CrossEntropy)
    }

    /// Whether it measures how well targets are predicted.
    pub fn is_fit(self) -> bool {
        !matches!(self, Self::Quantisation | Self::Energy)
    }

    pub fn has_goal(self) -> bool {
        self != Self::Energy
    }
}
