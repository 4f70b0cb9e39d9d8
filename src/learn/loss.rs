//! What a learner's loss measures, and how it stands after a step.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::{Codec, Dataset, Part, PerSplit, Quantity, SplitId};
use crate::math::loss::{log_loss, mean_loss, mean_over_rows};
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
        let weights = part.weights.as_deref();
        if self == Self::CrossEntropy {
            let loss = |row: usize| log_loss(outputs[(row, part.actual[(row, 0)] as usize)]);
            return LossValue::plain(mean_over_rows(part.rows(), weights, loss));
        }
        let scaled = mean_loss(Loss::Mse, outputs.as_ref(), part.as_rows());
        if codec.quantities().is_empty() {
            return LossValue::plain(scaled);
        }
        let answers = codec.decode(outputs.as_ref());
        let errors = |row: usize| {
            let error = |(at, target): (usize, &Quantity)| {
                target.error(part.actual[(row, at)], answers[(row, at)])
            };
            let has_value = |&(at, _): &(usize, _)| !part.actual[(row, at)].is_nan();
            let squares = codec.quantities().iter().enumerate().filter(has_value).map(error);
            squares.map(|error| error.powi(2)).sum::<f64>() / answers.ncols() as f64
        };
        let cells = part.actual.col_iter().flat_map(|target| target.iter());
        let measured_share = mean(cells.map(|value| f64::from(!value.is_nan())));
        let original =
            mean_over_rows(part.rows(), weights, errors) / measured_share.max(f64::EPSILON);
        LossValue { original, scaled }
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

/// How a learner stands after its last step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measures {
    /// In the targets' own units.
    pub losses: PerSplit,
    /// On the scaled targets, where each counts equally. These choose the best epoch.
    pub scaled: PerSplit,
    /// The norm of the gradient, where there is one.
    pub gradient: Option<f64>,
    /// The most that any weight moved, if the step moved them.
    pub movement: Option<f64>,
}

impl Measures {
    /// Sets a split's loss in both of its units.
    pub(super) fn record(&mut self, split: SplitId, loss: LossValue) {
        self.losses[split] = Some(loss.original);
        self.scaled[split] = Some(loss.scaled);
    }
}

/// Each split that has rows.
pub fn parts_with_rows(data: &Dataset) -> impl Iterator<Item = (SplitId, &Part)> {
    SplitId::ALL.into_iter().zip(data.parts()).filter(|(_, part)| !part.is_empty())
}
