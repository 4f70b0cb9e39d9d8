//! The model that is saved of a series: the one that was scored, fitted on to the newest rows.

use std::sync::Arc;

use super::session::Session;
use crate::cancel::CancelToken;
use crate::data::{Aim, Dataset, Input, SplitId};
use crate::learn::{AnyLearner, Network};
use crate::math::net::Net;
use crate::math::optim::Outcome;
use crate::model::{Assessment, Model};
use crate::run::scenario::Plan;

/// The weights are good already, and there are no rows left to stop them on.
const EPOCHS: std::ops::RangeInclusive<u64> = 3..=30;

/// With the spread of its errors on the rows that were held out. Any other model stays as it is.
pub fn saved_model(session: &Session, scored: &Model, assessment: &Assessment) -> Model {
    let data = &session.present_plan().data;
    let mut model = scored.clone();
    if let Some(history) = data.splits()[assessment.judged]
        .history
        .as_ref()
        .filter(|_| assessment.judged != SplitId::Train)
    {
        model.spreads = scored.spreads_on(history, &assessment.comparison.metrics);
    }
    if data.is_refitted() {
        model.network = refitted(session).filter(Network::is_sound).unwrap_or(model.network);
        data.train.history.iter().for_each(|history| model.codec.widen_ranges(&history.records));
    }
    model
}

fn updated(net: &Net, data: &Dataset) -> Option<Net> {
    let codec = &data.codec;
    let last_value = |(target, quantity): (usize, &crate::data::Quantity)| {
        let Input::Number(input) = &codec.inputs[target] else { return None };
        let feature = codec.feature_taps().position(|tap| tap.source == target)?;
        Some((feature, input.scaling().gain / quantity.scaling().gain))
    };
    let last_values: Option<Vec<_>> =
        codec.quantities().iter().enumerate().map(last_value).collect();
    net.updated(data.train.inputs.as_ref(), data.train.targets.as_ref(), &last_values?)
}

fn refitted(session: &Session) -> Option<Network> {
    let progress = session.progress();
    let state = &progress.state;
    let plan = session.present_plan();
    let plan = Plan { data: Arc::new(plan.data.on_all_rows()), ..plan.clone() };
    if let AnyLearner::Narx(search) | AnyLearner::StateSpace(search) = &state.learner
        && let Some(network) = search.refitted(&plan.data)
    {
        return Some(network);
    }
    if let Some(net) = progress.best().network.as_layers().and_then(|net| updated(net, &plan.data))
    {
        return Some(Network::Layers(net));
    }
    let token = CancelToken::default();
    let mut learner = plan.learner(&state.algorithm, state.seed, &token).ok()?;
    // These cannot take up the earlier weights, and train for as long as those did.
    let starts_afresh = matches!(learner, AnyLearner::Committee(_) | AnyLearner::Rbf(_))
        || matches!(plan.data.codec.aim(), Some(Aim::Horizon(_)));
    let best_epoch = progress.best_epoch().epoch;
    let mut epochs = best_epoch;
    if !starts_afresh {
        learner.steer().ok()?.adopt(&progress.best().network, &plan.data, &token).ok()?;
        epochs = (best_epoch / 4).clamp(*EPOCHS.start(), *EPOCHS.end());
    }
    let loss = |learner: &AnyLearner| learner.measures().scaled.train.unwrap_or(f64::INFINITY);
    let mut best = (loss(&learner), learner.network());
    for _ in 0..epochs {
        if matches!(learner.step(&plan.data, &token).ok()?, Outcome::MuLimit | Outcome::NoStep) {
            break;
        }
        if loss(&learner) < best.0 || (learner.keeps_last() && loss(&learner).is_finite()) {
            best = (loss(&learner), learner.network());
        }
    }
    Some(best.1)
}
