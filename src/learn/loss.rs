//! What a learner's loss measures.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::{Codec, Part};
use crate::math::net::Loss;
use crate::math::stats::mean;

/// One loss in both of its units.
#[derive(Clone, Copy)]
pub struct LossValue {
    /// In the targets' own units.
    pub original: f64,
    /// On the scaled targets, where each counts equally.
    pub scaled: f64,
}

impl LossValue {
    /// Of a kind that has no units.
    pub(super) fn plain(loss: f64) -> Self {
        Self { original: loss, scaled: loss }
    }
}

/// What a loss is a measure of.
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

impl From<Loss> for LossKind {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Mse => Self::Mse,
            Loss::CrossEntropy => Self::CrossEntropy,
        }
    }
}

impl LossKind {
    /// The cross-entropy of a network's outputs, or for any other kind their mean squared error.
    pub(super) fn of(self, outputs: &Mat<f64>, part: &Part, codec: &Codec) -> LossValue {
        let weight = |row: usize| part.weights.as_ref().map_or(1.0, |weights| weights[row]);
        if self == Self::CrossEntropy {
            let share =
                |row: usize| outputs[(row, part.actual[(row, 0)] as usize)].max(f64::MIN_POSITIVE);
            return LossValue::plain(mean(
                (0..part.rows()).map(|row| -share(row).ln() * weight(row)),
            ));
        }
        let mse = |errors: Mat<f64>| {
            let of_row = |row: usize| {
                let squares: f64 = errors.row(row).iter().map(|error| error * error).sum();
                weight(row) * squares / errors.ncols() as f64
            };
            mean((0..errors.nrows()).map(of_row))
        };
        let scaled = mse(outputs - &part.targets);
        if codec.quantities().is_empty() {
            return LossValue::plain(scaled);
        }
        LossValue { original: mse(codec.decode(outputs.as_ref()) - &part.actual), scaled }
    }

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

    /// Whether `--goal` can apply to it, which needs a floor at zero.
    pub fn has_goal(self) -> bool {
        self != Self::Energy
    }
}

/// Cross-entropy for classes, which have a logit each unless they are coded as levels; otherwise
/// squared error.
pub fn loss_for(codec: &Codec) -> Loss {
    if codec.labels().is_some() && codec.coding().is_none() {
        Loss::CrossEntropy
    } else {
        Loss::Mse
    }
}
