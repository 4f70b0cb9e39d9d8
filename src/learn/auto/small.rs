//! Small tansig nets under the Gauss-Newton algorithm that `train` would choose for them. They fit
//! smooth physics and spectra far more closely than any other family.

use rand::RngExt;

use super::fitting::{EarlyStopping, Fitted, Fitting, with_linear_output};
use crate::cancel::Cancelled;
use crate::data::Partition;
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{FeatureMap, Warp};
use crate::learn::{self, AnyLearner, LearnerSpec};
use crate::math::net::Activation;

use crate::math::stats::evenly;

/// The epochs that it goes on for without a gain on the held-out rows.
const PATIENCE: u64 = 15;
/// More rows than this hardly move so few weights.
const ROWS_FOR_A_UNIT: usize = 1500;

/// The size of a net, and how long it may train.
#[derive(Clone, Debug, PartialEq)]
pub struct SmallNetSettings {
    pub hidden: Vec<usize>,
    /// Whether skewed inputs are evened out first.
    pub warps: bool,
    pub epochs: u64,
}

/// Trains a net; none if it cannot be trained.
pub fn fit(settings: &SmallNetSettings, mut fitting: Fitting) -> Result<Option<Fitted>, Cancelled> {
    let most_rows = ROWS_FOR_A_UNIT * settings.hidden.iter().sum::<usize>();
    let fit = evenly(fitting.data.train.rows(), most_rows).collect();
    let mut data = fitting.data.restricted(&Partition { fit, ..Partition::default() });
    let mut held_out = fitting.holdout.rows.inputs.to_owned();
    let mut maps = Vec::new();
    if settings.warps {
        let warp = Warp::fit(data.train.inputs.as_ref());
        data.train.inputs = warp.apply(data.train.inputs.as_ref());
        held_out = warp.apply(held_out.as_ref());
        maps.push(FeatureMap::Warp(warp));
    }

    let mut design = learn::Design {
        hidden: Some(settings.hidden.clone()),
        activation: vec![Activation::Tansig],
        ..learn::Design::default()
    };
    let Ok(mut choices) = design.complete(None, &data) else { return Ok(None) };
    // The held-out rows stop it before it fits the noise. Only `br` has this setting.
    choices.algorithm.set("wary", 0.0).ok();
    let spec = LearnerSpec::new(&design, &choices.algorithm, &data, fitting.rng.random());
    let Ok(mut learner) = AnyLearner::build(spec, fitting.token) else {
        return fitting.token.check().map(|()| None);
    };

    let mut stopping = EarlyStopping::new(fitting.holdout, fitting.loss);
    for epoch in 1..=fitting.last_epoch.unwrap_or(settings.epochs) {
        let stepped = learner.step(&data, fitting.token);
        let Some(outcome) = fitting.token.unless_late(stepped)? else { break };
        let Some(net) = learner.network().as_layers().and_then(with_linear_output) else { break };
        let outputs = net.predict(held_out.as_ref());
        let loss = stopping.offer(epoch, outputs.as_ref(), || net);
        (fitting.observe)(epoch, loss);
        if outcome.is_stuck() || stopping.fails().exhaust(PATIENCE) {
            break;
        }
    }
    let fitted = |(epoch, net, answers)| Fitted { member: Member::new(maps, net), epoch, answers };
    Ok(stopping.finish().map(fitted))
}
