//! Small tansig nets under the Gauss-Newton algorithm that `train` would choose for them. They fit
//! smooth physics and spectra far more closely than any other family.

use rand::RngExt;

use super::holdout::Stopper;
use super::task::{Fitted, Task, raw};
use crate::blend::{Member, Stage, Warp};
use crate::cancel::Cancelled;
use crate::data::Partition;
use crate::learn::{self, AnyLearner, LearnerSpec};
use crate::net::Activation;
use crate::optim::Outcome;
use crate::stats::evenly;

/// The epochs that it goes on for without a gain on the held-out rows.
const PATIENCE: u64 = 15;
/// More rows than this hardly move so few weights.
const MOST_ROWS: usize = 10_000;

/// The size of a net, and how long it may train.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    pub hidden: Vec<usize>,
    /// Whether skewed inputs are evened out first.
    pub warps: bool,
    pub epochs: u64,
}

/// Trains a net; none if it cannot be trained.
pub fn fit(design: &Design, mut task: Task) -> Result<Option<Fitted>, Cancelled> {
    let fit = evenly(task.data.train.rows(), MOST_ROWS).collect();
    let mut data = task.data.restricted(&Partition { fit, ..Partition::default() });
    let mut held_out = task.holdout.rows.inputs.to_owned();
    let mut stages = Vec::new();
    if design.warps {
        let warp = Warp::fit(data.train.inputs.as_ref());
        data.train.inputs = warp.apply(data.train.inputs.as_ref());
        held_out = warp.apply(held_out.as_ref());
        stages.push(Stage::Warp(warp));
    }

    let mut layers = learn::Design {
        hidden: Some(design.hidden.clone()),
        activation: vec![Activation::Tansig],
        ..learn::Design::default()
    };
    let Ok(choices) = layers.complete(None, &data) else { return Ok(None) };
    let spec = LearnerSpec {
        design: &layers,
        algorithm: &choices.algorithm,
        data: &data,
        seed: task.rng.random(),
        patience: 0,
    };
    let Ok(mut learner) = AnyLearner::build(spec, task.token) else {
        return task.token.check().map(|()| None);
    };

    let mut stopper = Stopper::new(task.holdout, task.loss);
    for epoch in 1..=task.last_epoch.unwrap_or(design.epochs) {
        let outcome = learner.step(&data, task.token)?;
        let Some(net) = learner.network().as_layers().and_then(raw) else { break };
        let outputs = net.predict(held_out.as_ref());
        (task.observe)(epoch, stopper.offer(epoch, outputs.as_ref(), || net));
        let is_stuck = matches!(outcome, Outcome::MuLimit | Outcome::NoStep);
        if is_stuck || epoch >= stopper.last_gain() + PATIENCE {
            break;
        }
    }
    let fitted =
        |(epoch, net, answers)| Fitted { member: Member::new(stages, net), epoch, answers };
    Ok(stopper.finish().map(fitted))
}
