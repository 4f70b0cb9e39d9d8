//! The algorithm and its settings, what was changed as it ran, and why it stopped.

use crate::learn::{AlgorithmChoice, COMMITTEE_FOLDS};
use crate::math::optim::{SCHEDULE, Schedule};
use crate::run::protocol::{Change, RunInfo, Stop};
use crate::run::scenario::Plan;
use crate::run::store::{Folder, Review};
use crate::run::train::Session;
use crate::setting::Setting;
use crate::text::{brief, counted, joined, thousands};

/// Changes at more epochs than this are left to the journal.
const MOST_CHANGES: usize = 12;

/// The rest of the paragraph on the model.
pub fn sentences(review: &Review, run_info: &RunInfo) -> String {
    let plan = review.session.plan();
    let sentences = [
        Some(algorithm(plan, &run_info.loss)),
        steering(&review.changes),
        committee(plan),
        cross_validation(plan),
        Some(ending(&review.session)),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Short where that loses nothing.
fn exact(value: f64) -> String {
    let short = brief(value);
    if short.parse() == Ok(value) { short } else { value.to_string() }
}

/// `details` follow its short name, within the brackets.
fn method(algorithm: &AlgorithmChoice, details: &str) -> String {
    let about = algorithm.info().about;
    let long_name = about.split(':').next().unwrap_or(about);
    format!("the method “{long_name}” ({}{details})", algorithm.name())
}

/// With the settings that training began with.
fn algorithm(plan: &Plan, loss: &str) -> String {
    let algorithm = &plan.algorithm;
    let untrained = plan.learner(algorithm, plan.seed, &Default::default()).ok();
    let mut settings = String::new();
    for (setting, chosen) in algorithm.values() {
        let in_force = untrained.as_ref().and_then(|learner| learner.get(&setting.name));
        let value = starting_value(setting, chosen, in_force);
        let held = if algorithm.held().any(|name| name == setting.name) { " held at" } else { "" };
        settings += &format!(", {}{held} {value}", setting.name);
    }
    if plan.schedule != Schedule::Constant {
        settings += &format!(", schedule {}", plan.schedule);
    }
    let version = env!("CARGO_PKG_VERSION");
    format!("It was trained in nntop {version} on the {loss}, by {}.", method(algorithm, &settings))
}

/// A setting that was left to the data is given as the data settled it.
fn starting_value(setting: &Setting, chosen: f64, in_force: Option<f64>) -> String {
    let value = match in_force {
        Some(settled) if settled != chosen => brief(settled).parse().unwrap_or(chosen),
        _ => chosen,
    };
    let word = setting.words().find(|&(meant, _)| meant == value);
    word.map_or_else(|| exact(value), |(_, word)| word.into())
}

/// `changes` come with their epochs.
fn steering(changes: &[(u64, Change)]) -> Option<String> {
    let mut occasions = Vec::new();
    for together in changes.chunk_by(|a, b| a.0 == b.0) {
        let clauses: Vec<String> =
            together.iter().filter_map(|(_, change)| clause(change)).collect();
        if !clauses.is_empty() {
            let epoch = thousands(together[0].0);
            occasions.push(format!("at epoch {epoch}, {}", joined(clauses, "and")));
        }
    }
    if occasions.is_empty() {
        return None;
    }
    if occasions.len() > MOST_CHANGES + 1 {
        let more = occasions.split_off(MOST_CHANGES).len();
        occasions.push(format!("and {more} more times, as {} records", Folder::JOURNAL));
    }
    Some(format!("The run was steered as it trained: {}.", occasions.join("; ")))
}

fn clause(change: &Change) -> Option<String> {
    Some(match change {
        Change::Set { setting, value } if *setting == SCHEDULE.name => {
            format!("the schedule became {}", SCHEDULE.show(*value))
        }
        Change::Set { setting, value } => format!("{setting} was set to {}", exact(*value)),
        Change::Limit { setting, value } => {
            format!("the limit {setting} was set to {}", exact(*value))
        }
        Change::Waive { setting } => format!("the limit {setting} was lifted"),
        Change::Hold { setting, held: true } => format!("{setting} was held"),
        Change::Hold { setting, held: false } => format!("{setting} was left to adapt"),
        Change::Switch { algorithm } => match AlgorithmChoice::named(algorithm) {
            Ok(known) => format!("training went over to {}", method(&known, "")),
            Err(_) => format!("training went over to {algorithm}"),
        },
        Change::Restart { seed } => format!("training began again from seed {seed}"),
        Change::Rewind { step } => format!("training went back to step {step} of its history"),
        Change::BackToBest => "training went back to its best weights".into(),
        Change::Weight { index, value } => format!("weight {} was set to {value}", index + 1),
        Change::Lift => "the search for a step was begun afresh".into(),
        Change::NextFit | Change::Stop(_) | Change::Threshold(_) | Change::Continue => return None,
    })
}

fn committee(plan: &Plan) -> Option<String> {
    let members = plan.design.members?;
    let folds = members.clamp(*COMMITTEE_FOLDS.start(), *COMMITTEE_FOLDS.end());
    Some(format!(
        "The outputs of {members} such networks were averaged, each stopped early on its own fold of \
         the training rows (one of {folds})."
    ))
}

fn cross_validation(plan: &Plan) -> Option<String> {
    let validation = plan.cross_validation?;
    Some(format!(
        "It was scored by {}-fold cross-validation, done {}, in which each fold held out {}; scaling \
         was fitted, and training stopped, within the other rows. The final model was then fitted to \
         all of them.",
        validation.folds,
        counted(validation.repeats, "time"),
        plan.data.held_out.what_in_folds().replace('`', "")
    ))
}

fn ending(session: &Session) -> String {
    let progress = session.progress();
    let row = &progress.row;
    let best = progress.best_epoch();
    let limits = &progress.limits;
    let why = match session.ended() {
        None => "had not ended".into(),
        Some(Stop::Goal) => format!("met its goal of {}", exact(limits.goal)),
        Some(Stop::Epochs) => "reached its limit".into(),
        Some(Stop::Time) => "reached its time limit".into(),
        Some(Stop::Gradient) => "ended with a vanishing gradient".into(),
        Some(Stop::MinStep) => "ended with the weights at rest".into(),
        Some(Stop::Mu) => "found no further step that lowered the loss".into(),
        Some(Stop::NoStep) => "came to rest".into(),
        Some(Stop::Validation) => {
            let patience = counted(row.val_fail.unwrap_or(0) as usize, "epoch");
            format!("stopped early, after {patience} without a better validation loss,")
        }
        Some(Stop::User) => "was stopped on request".into(),
        Some(Stop::Diverged) => "diverged".into(),
        Some(Stop::Interrupted) => "was cut short".into(),
    };
    let chosen = match best.losses.validation {
        Some(_) => ", which had the lowest validation loss,",
        None => "",
    };
    let branch = if best.branch == row.branch { "" } else { " of an earlier branch" };
    let [last, kept] = [row.epoch, best.epoch].map(thousands);
    format!(
        "Training {why} at epoch {last}. The weights of epoch {kept}{branch}{chosen} were kept."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_told_epoch_by_epoch() {
        let changes = [
            (20, Change::Set { setting: "lr".into(), value: 0.03 }),
            (20, Change::Limit { setting: "epochs".into(), value: 5000.0 }),
            (90, Change::Stop(Stop::User)),
            (1200, Change::BackToBest),
        ];
        let expected = "The run was steered as it trained: at epoch 20, lr was set to 0.03 and the limit \
                        epochs was set to 5000; at epoch 1,200, training went back to its best weights.";
        assert_eq!(steering(&changes).unwrap(), expected);
        assert_eq!(steering(&changes[2..3]), None);
    }
}
