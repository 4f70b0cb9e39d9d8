//! The stop rules, and how each is lifted when the user wants to go on.

use super::TrainError;
use super::progress::Progress;
use crate::learn::{AnyLearner, LearnError};
use crate::protocol::{Change, Stop};
use crate::scenario::{Limits, Plan};

/// What a divergence leaves of the learning rate.
const GENTLER: f64 = 0.2;

/// The first rule that holds.
pub fn fired(progress: &Progress) -> Option<Stop> {
    use Stop::*;
    let rules: &[Stop] = match progress.state.learner.prelude() {
        Some(_) => &[Diverged, Goal, Epochs, Time],
        None => &[Diverged, Goal, Epochs, Time, Gradient, MinStep, Validation],
    };
    rules.iter().copied().find(|&rule| holds(rule, progress))
}

fn holds(rule: Stop, progress: &Progress) -> bool {
    let Progress { state, limits, .. } = progress;
    let measures = state.learner.measures();
    let at_most = |value: Option<f64>, limit: f64| value.is_some_and(|value| value <= limit);
    match rule {
        Stop::Diverged => state.has_diverged(),
        Stop::Goal => {
            state.learner.loss_kind().has_goal() && at_most(measures.losses[0], limits.goal)
        }
        Stop::Epochs => state.epoch >= limits.epochs,
        Stop::Time => limits.time > 0.0 && progress.seconds - progress.restarted_at >= limits.time,
        Stop::Gradient => at_most(measures.gradient, limits.min_grad),
        Stop::MinStep => limits.min_step > 0.0 && at_most(measures.movement, limits.min_step),
        Stop::Validation => limits.max_fail > 0 && state.val_fail >= limits.max_fail,
        Stop::Mu | Stop::NoStep | Stop::User => false,
    }
}

/// Refuses a stop rule that could never fire for this kind of network.
pub fn admit(limits: &Limits, learner: &AnyLearner) -> Result<(), TrainError> {
    let has_gradient = learner.measures().gradient.is_some();
    let rules = [
        ("goal", limits.goal, learner.loss_kind().has_goal()),
        ("min_grad", limits.min_grad, has_gradient),
        ("min_step", limits.min_step, has_gradient),
    ];
    match rules.into_iter().find(|&(_, limit, applies)| limit > 0.0 && !applies) {
        Some((option, ..)) => {
            Err(LearnError::UnusedOption { option, kind: learner.kind().name() }.into())
        }
        None => Ok(()),
    }
}

/// The changes that let training go on after `stop`. A limit that the user has moved since is
/// left as they set it.
pub fn lift(stop: Stop, progress: &Progress, plan: &Plan) -> Vec<Change> {
    let Progress { state, limits, row, .. } = progress;
    let limit = |knob: &str, value| Change::Limit { knob: knob.into(), value };
    let mut changes = Vec::new();
    match stop {
        Stop::Validation => {
            let still_binds = row.val_fail.is_some_and(|count| count >= limits.max_fail);
            changes.extend(still_binds.then(|| limit("max_fail", 0.0)));
            changes.push(Change::BackToBest);
        }
        Stop::Diverged => {
            changes.extend(gentler_rate(progress));
            changes.push(Change::BackToBest);
        }
        Stop::Mu | Stop::NoStep => changes.push(Change::Lift),
        _ => {}
    }
    let more_epochs = state.epoch + plan.limits.epochs.max(100);
    let others = [
        (Stop::Goal, "goal", 0.0),
        (Stop::Epochs, "epochs", more_epochs as f64),
        (Stop::Time, "time", 0.0),
        (Stop::Gradient, "min_grad", 0.0),
        (Stop::MinStep, "min_step", 0.0),
    ];
    let binding = others.into_iter().filter(|&(rule, ..)| holds(rule, progress));
    changes.extend(binding.map(|(_, knob, value)| limit(knob, value)));
    changes.push(Change::Continue);
    changes
}

/// A lower rate than the one that diverged, unless the user has lowered it already.
fn gentler_rate(progress: &Progress) -> Option<Change> {
    let state = &progress.state;
    let (knob, now) = (state.algorithm.knob("lr").ok()?, state.learner.get("lr")?);
    let untouched = progress.row.lr.is_some_and(|diverged_at| now >= diverged_at);
    let value = format!("{:.1e}", (now * GENTLER).max(knob.min)).parse().ok()?;
    untouched.then(|| Change::Set { knob: "lr".into(), value })
}
