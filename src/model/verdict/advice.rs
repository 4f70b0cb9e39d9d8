//! What to try when a model does not beat its baselines. Each sentence waits for its own evidence.

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Quantity, SplitBy};
use crate::learn::Network;
use crate::model::diagnosis::Diagnosis;
use crate::model::{Assessment, BaselineKind, Model};

/// A held-out error this many times the training error is a real gap.
const OVERFIT: f64 = 1.3;

/// But only if that gap is at least this share of all that there was to learn.
const LEAST_GAP: f64 = 0.1;
/// A model that leaves no more than this share unlearnt has found something, sure or not.
const MOST_LEFT: f64 = 0.8;

/// The next thing to try, or the reason to try nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Advice {
    AddHiddenLayer,
    TrainLonger,
    TrainLarger,
    TrySmaller,
    NoPatternFound,
    PatternDoesNotLast,
    LinearSuffices,
    BaselineSuffices,
}

impl Advice {
    /// None where the model is clearly ahead, or is ahead and shows no fault.
    pub fn of(
        assessment: &Assessment,
        target: usize,
        model: &Model,
        data: &Dataset,
    ) -> Option<Self> {
        let comparison = assessment.decisive();
        let is_clearly_ahead =
            comparison.baselines.iter().all(|rival| rival.clearly_beaten[target]);
        // None of it bears on a model that keeps its own past.
        let is_constant = data.codec.quantities().get(target).is_some_and(Quantity::is_constant);
        if is_clearly_ahead || is_constant || data.codec.is_sequential() {
            return None;
        }
        let loss = comparison.metrics.loss(target);
        let training = assessment.metrics.train.as_ref();
        let training = training.map_or(0.0, |metrics| metrics.loss(target));
        let to_learn = comparison.constant_loss(target);
        let overfits = loss > OVERFIT * training && loss - training > LEAST_GAP * to_learn;
        let is_ahead = comparison.beats_all(target);
        let linear = comparison.baselines.iter().find(|rival| rival.kind == BaselineKind::Linear);
        let is_linear_ahead = linear.is_some_and(|linear| linear.clearly_ahead[target]);
        let is_single_layer = model.network.sizes().len() == 2;
        // A blend has tried the larger and the smaller nets already.
        let is_blend = matches!(model.network, Network::Blend(_));

        // First, what it has left unlearnt in its own training rows.
        let Diagnosis { leaves_a_pattern, underfits } = assessment.diagnosis;
        if is_single_layer && (leaves_a_pattern || (underfits && !is_linear_ahead)) {
            return Some(Self::AddHiddenLayer);
        }
        if is_single_layer && underfits {
            return Some(Self::TrainLonger);
        }
        if !is_blend && (underfits || (leaves_a_pattern && !overfits && !is_ahead)) {
            return Some(Self::TrainLarger);
        }
        if is_ahead {
            return None;
        }

        // Then, why it does no better than a baseline on new rows.
        let is_radial = matches!(model.network, Network::Radial(_));
        let can_shrink = !is_single_layer && !is_blend && !is_radial;
        if overfits && is_linear_ahead && can_shrink && !data.held_out.is_in_order {
            return Some(Self::TrySmaller);
        }
        let least = linear.map_or(loss, |linear| linear.metrics.loss(target).min(loss));
        let is_by_time = data.held_out.by == SplitBy::Time;
        if !comparison.has_signal[target] && (is_by_time || least > MOST_LEFT * to_learn) {
            return Some(if is_by_time { Self::PatternDoesNotLast } else { Self::NoPatternFound });
        }
        let is_linear_as_good = linear.is_some_and(|linear| {
            let margin = if linear.clearly_beaten[target] { 1.01 } else { 1.1 };
            linear.metrics.loss(target) <= margin * loss
        });
        Some(if is_linear_as_good { Self::LinearSuffices } else { Self::BaselineSuffices })
    }

    /// The advice as the verdict words it.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::AddHiddenLayer => {
                "It misses a pattern in its own training rows: an mlp with --hidden units can \
                 learn more."
            }
            Self::TrainLonger => {
                "It misses its own training rows: try more --epochs, or another rate."
            }
            Self::TrainLarger => {
                "It misses a pattern in its own training rows: try more --epochs or --hidden \
                 units, or another --algorithm or --seed."
            }
            Self::TrySmaller => {
                "It fits its training rows far better than new ones: try fewer --hidden units, \
                 more rows, or `nntop auto`."
            }
            Self::NoPatternFound => {
                "Neither it nor a linear fit found a pattern that clearly holds on these rows. \
                 Other inputs, or more rows, may show one."
            }
            Self::PatternDoesNotLast => {
                "Nothing that it or a linear fit learnt from the past clearly holds for the later \
                 rows."
            }
            Self::LinearSuffices => "A linear fit does as well here, and is the simpler model.",
            Self::BaselineSuffices => {
                "A simpler rule does as well here; more rows or other inputs may help."
            }
        }
    }
}
