//! What viewers are told of the problem itself: its options that can be edited, and how a linear fit
//! does on it.

use crate::data::{Dataset, Part};
use crate::learn::{Kind, LossKind};
use crate::math::net::Activation;
use crate::math::stats::mean;
use crate::model::{Baselines, Metrics, Truth};
use crate::run::protocol::{Edit, OptionValues};
use crate::run::scenario::Plan;
use crate::text::layers;

/// None for a kind of network that has nothing to edit.
pub fn editable_options(plan: &Plan) -> Option<OptionValues> {
    let Plan { design, data, .. } = plan;
    let is_mlp = design.kind == Kind::Mlp;
    let has_layers = is_mlp || design.kind == Kind::Elman;
    let is_editable =
        has_layers || matches!(design.kind, Kind::Rbf | Kind::Perceptron | Kind::Adaline);
    let codec = &data.codec;
    let mut values = OptionValues::default();
    values.apply(Edit::list("inputs", codec.input_columns()));
    values.apply(Edit::list("target", codec.target_names()));
    values.apply(Edit::new("task", codec.task()));
    values.apply(Edit::new("lags", codec.lags().unwrap_or(0)));
    if let Some(sizes) = design.hidden.as_ref().filter(|_| has_layers) {
        values.apply(Edit::new("hidden", layers(sizes)));
    }
    if has_layers {
        values.apply(Edit::new(
            "activation",
            design.activation.first().unwrap_or(&Activation::Tansig),
        ));
    }
    if is_mlp {
        values.apply(Edit::new("members", design.members.unwrap_or(1)));
    }
    is_editable.then_some(values)
}

/// A linear fit's loss on the rows that choose the best epoch, where it compares with the net's.
pub fn linear_loss(data: &Dataset, kind: LossKind) -> Option<f64> {
    let part = if data.validation.is_empty() { &data.train } else { &data.validation };
    let predicted = kind.is_open_ended().then(|| Baselines::fit(data, false).linear(part))??;
    as_loss(&Metrics::of(Truth::of(&data.codec, part), &predicted), kind, part)
}

/// The scores on a part as a loss of this kind, where they tell that.
pub fn as_loss(metrics: &Metrics, kind: LossKind, part: &Part) -> Option<f64> {
    match (metrics, kind) {
        _ if part.weights.is_some() && part.score_weights.is_none() => None,
        (Metrics::Numbers(scores), LossKind::Mse) => {
            Some(mean(scores.iter().map(|score| score.mse)))
        }
        (Metrics::Classes(score), LossKind::CrossEntropy) => Some(score.log_loss),
        _ => None,
    }
}
