//! The stop rules, how each is lifted when the user wants to go on, and the changes that a typed
//! setting comes to.

use super::TrainError;
use super::progress::Progress;
use super::state::State;
use crate::data::Dataset;
use crate::learn::{AlgorithmChoice, AnyLearner, LearnError};
use crate::math::optim::{Info, SCHEDULE};
use crate::run::protocol::{Change, JournalEntry, Stop, THRESHOLD};
use crate::run::scenario::{Assignment, Limits, Plan};
use crate::setting::{Setting, SettingValue};

/// The first rule that holds.
pub fn first_holding(progress: &Progress, plan: &Plan) -> Option<Stop> {
    use Stop::*;
    let rules: &[Stop] = match progress.state.learner.prelude() {
        Some(_) => &[Diverged, Goal, Epochs, Time],
        None => &[Diverged, Goal, Epochs, Time, Gradient, MinStep, Validation],
    };
    rules.iter().copied().find(|&rule| holds(rule, progress, plan))
}

/// What scoring and saving take for each answer, and for each that a fold gave.
const ANSWER_SECONDS: f64 = 3e-7;
const FOLD_ANSWER_SECONDS: f64 = 1.5e-6;

/// What is left of `time` beside the scoring and saving of a run, whose folds answer so many rows.
/// Those get half of it at most.
pub fn seconds_to_train(time: f64, data: &Dataset, fold_rows: usize) -> f64 {
    let for_each_output =
        data.rows() as f64 * ANSWER_SECONDS + fold_rows as f64 * FOLD_ANSWER_SECONDS;
    let ending = for_each_output * data.codec.output_count() as f64;
    time - ending.min(time / 2.0)
}

/// The folds and the final fit share the time, if that is limited.
pub fn seconds_for_a_fit(limits: &Limits, plan: &Plan) -> Option<f64> {
    let (fits, repeats) =
        plan.cross_validation.map_or((0, 0), |folds| (folds.fits(), folds.repeats));
    let seconds = seconds_to_train(limits.time, &plan.data, repeats * plan.data.train.rows());
    (limits.time > 0.0).then(|| seconds / (fits + 1) as f64)
}

fn holds(rule: Stop, progress: &Progress, plan: &Plan) -> bool {
    let Progress { state, limits, .. } = progress;
    let measures = state.learner.measures();
    let at_most = |value: Option<f64>, limit: f64| value.is_some_and(|value| value <= limit);
    match rule {
        Stop::Diverged => state.has_diverged(),
        Stop::Goal => {
            state.learner.loss_kind().has_goal() && at_most(measures.losses.train, limits.goal)
        }
        Stop::Epochs => state.epoch >= limits.epochs,
        Stop::Time => seconds_for_a_fit(limits, plan)
            .is_some_and(|allowed| progress.seconds - progress.restarted_at >= allowed),
        Stop::Gradient => at_most(measures.gradient, limits.min_grad),
        Stop::MinStep => limits.min_step > 0.0 && at_most(measures.movement, limits.min_step),
        Stop::Validation => state.val_fail.exhaust(limits.patience),
        Stop::Mu | Stop::NoStep | Stop::User | Stop::Interrupted => false,
    }
}

/// Refuses a stop rule that could never fire for this kind of network.
pub fn check_applicable(limits: &Limits, learner: &AnyLearner) -> Result<(), TrainError> {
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
    let waive = |setting: &str| Change::Waive { setting: setting.into() };
    let mut changes = Vec::new();
    match stop {
        Stop::Validation => {
            if row.val_fail.is_some_and(|count| count >= limits.patience) {
                changes.push(waive("patience"));
            }
            changes.push(Change::BackToBest);
        }
        Stop::Diverged => {
            changes.extend(state.stability.recovery(&state.settings_in_force(), row));
            changes.push(Change::BackToBest);
        }
        Stop::Mu | Stop::NoStep => changes.push(Change::Lift),
        _ => {}
    }
    if holds(Stop::Epochs, progress, plan) {
        let value = (state.epoch + plan.limits.epochs.max(100)) as f64;
        changes.push(Change::Limit { setting: "epochs".into(), value });
    }
    let others = [
        (Stop::Goal, "goal"),
        (Stop::Time, "time"),
        (Stop::Gradient, "min_grad"),
        (Stop::MinStep, "min_step"),
    ];
    let binding = others.into_iter().filter(|&(rule, _)| holds(rule, progress, plan));
    changes.extend(binding.map(|(_, setting)| waive(setting)));
    changes.push(Change::Continue);
    changes
}

/// The rules that stand waived, each with the value that it was last given.
pub fn waived(journal: &[JournalEntry], plan: &Plan) -> Vec<(String, f64)> {
    let waiver = |SettingValue { setting, mut value, .. }| {
        let mut is_waived = false;
        for entry in journal {
            match &entry.change {
                Change::Limit { setting: name, value: given } if *name == setting.name => {
                    value = *given;
                    is_waived = false;
                }
                Change::Waive { setting: name } if *name == setting.name => is_waived = true,
                _ => {}
            }
        }
        is_waived.then(|| (setting.name.into(), value))
    };
    plan.limits.settings().filter_map(waiver).collect()
}

/// What a `set` command comes to.
#[derive(Default)]
pub struct Steering {
    pub changes: Vec<Change>,
    pub pace: Option<f64>,
}

/// Checks `name=value` pairs. A switch of algorithm comes first, so that the rest may tune it.
pub fn interpret(
    pairs: &[(String, String)],
    progress: &Progress,
    plan: &Plan,
) -> Result<Steering, TrainError> {
    let (switches, settings): (Vec<_>, Vec<_>) =
        pairs.iter().partition(|(name, _)| name.eq_ignore_ascii_case("algorithm"));
    let mut steering = Steering::default();
    let mut algorithm = progress.state.algorithm.info();
    let mut tunable: Vec<Setting> =
        progress.state.learner.settings().into_iter().map(|s| s.setting).collect();
    if let Some((_, name)) = switches.last() {
        let choice = AlgorithmChoice::named(name)?;
        let next = choice.info();
        steering.changes.push(Change::Switch { algorithm: next.name.into() });
        steering.changes.extend(batch_for(choice, &progress.state, plan));
        steering.changes.extend(limits_for(next, algorithm, &progress.limits));
        algorithm = next;
        tunable = next.settings.to_vec();
    }
    for (name, text) in settings {
        if name == THRESHOLD {
            let not_a_number = |_| TrainError::Threshold("the threshold must be a number".into());
            steering.changes.push(Change::Threshold(text.parse().map_err(not_a_number)?));
            continue;
        }
        match Assignment::parse(name, text, &tunable, algorithm.name)? {
            Assignment::Learner { setting, value } => {
                steering.changes.push(Change::Set { setting, value })
            }
            Assignment::Limit { setting, value } => {
                steering.changes.push(Change::Limit { setting, value })
            }
            Assignment::Schedule(schedule) => steering
                .changes
                .push(Change::Set { setting: SCHEDULE.name.to_string(), value: schedule.value() }),
            Assignment::Pace(rate) => steering.pace = Some(rate),
        }
    }
    Ok(steering)
}

/// The batch that was last in use goes on under the `next` algorithm. A first one suits the rows.
fn batch_for(mut next: AlgorithmChoice, state: &State, plan: &Plan) -> Option<Change> {
    if next.batch().is_some() {
        return None;
    }
    next.suit_batch(plan.data.train.rows());
    let suited = next.batch()?;
    let last =
        state.earlier.iter().chain([&state.algorithm]).rev().find_map(AlgorithmChoice::batch);
    Some(Change::Set { setting: "batch".into(), value: last.unwrap_or(suited) })
}

/// Limits that stood at the old algorithm's defaults move to the new one's: lm's patience would
/// stop gradient descent before it had begun. So would a shorter one, which moves up too.
fn limits_for(next: &Info, old: &Info, limits: &Limits) -> impl Iterator<Item = Change> {
    let is_short = (1..old.patience).contains(&limits.patience) && next.patience > old.patience;
    let patience = if is_short { old.patience } else { limits.patience };
    let each = [
        ("epochs", limits.epochs as f64, old.epochs as f64, next.epochs.max(old.epochs) as f64),
        ("patience", patience as f64, old.patience as f64, next.patience as f64),
        ("min_grad", limits.min_grad, old.min_grad, next.min_grad),
    ];
    let moving = each.into_iter().filter(|(_, now, old, next)| now == old && now != next);
    moving.map(|(setting, _, _, value)| Change::Limit { setting: setting.into(), value })
}
