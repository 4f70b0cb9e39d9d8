//! What to try when a model does not beat its baselines. Each sentence waits for its own evidence.

use serde::{Deserialize, Serialize};

use super::baseline::BaselineKind;
use super::{Assessment, Model};
use crate::data::{Dataset, SplitBy};
use crate::learn::Network;

/// A held-out error this many times the training error is a real gap.
const OVERFIT: f64 = 1.3;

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
        let is_clearly_ahead = comparison.baselines.iter().all(|own| own.clearly_beaten[target]);
        // None of it bears on a model that keeps its own past.
        if is_clearly_ahead || data.codec.is_sequential() {
            return None;
        }
        let diagnosis = assessment.diagnosis;
        let is_single_layer = model.network.sizes().len() == 2;
        let training = assessment.metrics[0].as_ref().map_or(0.0, |metrics| metrics.loss(target));
        let is_worse_on_new_rows = comparison.metrics.loss(target) > OVERFIT * training;
        let linear = comparison.baselines.iter().find(|own| own.kind == BaselineKind::Linear);
        let is_linear_ahead = linear.is_some_and(|linear| linear.clearly_ahead[target]);
        let is_linear_as_good = linear
            .is_some_and(|own| own.metrics.loss(target) <= 1.01 * comparison.metrics.loss(target));
        // A blend has tried the larger and the smaller nets already.
        let is_blend = matches!(model.network, Network::Blend(_));
        let can_resize =
            !is_single_layer && !is_blend && !matches!(model.network, Network::Radial(_));

        let is_ahead = comparison.beats_all(target);

        Some(
            if is_single_layer
                && (diagnosis.leaves_a_pattern || (diagnosis.underfits && !is_linear_ahead))
            {
                Self::AddHiddenLayer
            } else if is_single_layer && diagnosis.underfits {
                Self::TrainLonger
            } else if !is_blend
                && (diagnosis.underfits
                    || (diagnosis.leaves_a_pattern && !is_worse_on_new_rows && !is_ahead))
            {
                Self::TrainLarger
            } else if is_ahead {
                return None;
            } else if is_worse_on_new_rows
                && is_linear_ahead
                && can_resize
                && !data.held_out.is_in_order
            {
                Self::TrySmaller
            } else if !comparison.has_signal[target] && data.held_out.by == SplitBy::Time {
                Self::PatternDoesNotLast
            } else if !comparison.has_signal[target] {
                Self::NoPatternFound
            } else if is_linear_as_good {
                Self::LinearSuffices
            } else {
                Self::BaselineSuffices
            },
        )
    }

    pub fn sentence(self) -> &'static str {
        match self {
            Self::AddHiddenLayer => {
                "It misses a pattern in its own training rows: an mlp with --hidden units can learn more."
            }
            Self::TrainLonger => {
                "It misses its own training rows: try more --epochs, or another rate."
            }
            Self::TrainLarger => {
                "It misses a pattern in its own training rows: try more --epochs or --hidden units, \
                 or another --algorithm or --seed."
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
                "Nothing that it or a linear fit learnt from the past clearly holds for the later rows."
            }
            Self::LinearSuffices => "A linear fit does as well here, and is the simpler model.",
            Self::BaselineSuffices => {
                "A simpler rule does as well here; more rows or other inputs may help."
            }
        }
    }
}
