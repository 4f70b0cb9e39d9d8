//! Small tansig nets under the Gauss-Newton algorithm that `train` would choose for them. They fit
//! smooth physics and spectra far more closely than any other family.

use rand::RngExt;

use super::holdout::EarlyStopping;
use super::task::{Fitted, Task, with_linear_output};
use crate::blend::{Member, Stage, Warp};
use crate::cancel::Cancelled;
use crate::data::Partition;
use crate::learn::{self, AnyLearner, LearnerSpec};
use crate::net::Activation;

use crate::stats::evenly;

/// The epochs that it goes on for without a gain on the held-out rows.
const PATIENCE: u64 = 15;
/// More rows than this hardly move so few weights.
const MOST_ROWS: usize = 10_000;

/// The size of a net, and how long it may train.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperparameters {
    pub hidden: Vec<usize>,
    /// Whether skewed inputs are evened out first.
    pub warps: bool,
    pub epochs: u64,
}

/// Trains a net; none if it cannot be trained.
pub fn fit(hyper: &Hyperparameters, mut task: Task) -> Result<Option<Fitted>, Cancelled> {
    let fit = evenly(task.data.train.rows(), MOST_ROWS).collect();
    let mut data = task.data.restricted(&Partition { fit, ..Partition::default() });
    let mut held_out = task.holdout.rows.inputs.to_owned();
    let mut stages = Vec::new();
    if hyper.warps {
        let warp = Warp::fit(data.train.inputs.as_ref());
        data.train.inputs = warp.apply(data.train.inputs.as_ref());
        held_out = warp.apply(held_out.as_ref());
        stages.push(Stage::Warp(warp));
    }

    let mut design = learn::Design {
        hidden: Some(hyper.hidden.clone()),
        activation: vec![Activation::Tansig],
        ..learn::Design::default()
    };
    let Ok(choices) = design.complete(None, &data) else { return Ok(None) };
    let spec = LearnerSpec {
        design: &design,
        algorithm: &choices.algorithm,
        data: &data,
        seed: task.rng.random(),
        patience: 0,
    };
    let Ok(mut learner) = AnyLearner::build(spec, task.token) else {
        return task.token.check().map(|()| None);
    };

    let mut stopping = EarlyStopping::new(task.holdout, task.loss);
    for epoch in 1..=task.last_epoch.unwrap_or(hyper.epochs) {
        let outcome = learner.step(&data, task.token)?;
        let Some(net) = learner.network().as_layers().and_then(with_linear_output) else { break };
        let outputs = net.predict(held_out.as_ref());
        let loss = stopping.offer(epoch, outputs.as_ref(), || net);
        (task.observe)(epoch, loss);
        if outcome.is_stuck() || epoch >= stopping.last_gain() + PATIENCE {
            break;
        }
    }
    let fitted =
        |(epoch, net, answers)| Fitted { member: Member::new(stages, net), epoch, answers };
    Ok(stopping.finish().map(fitted))
}
