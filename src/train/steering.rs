//! Turns what a user typed into changes for the journal.

use super::TrainError;
use super::session::Session;
use crate::knob::Knob;
use crate::learn::Algorithm;
use crate::optim::Info;
use crate::protocol::Change;
use crate::scenario::{Assignment, Limits};

/// What a `set` command comes to.
#[derive(Default)]
pub struct Steering {
    pub changes: Vec<Change>,
    pub pace: Option<f64>,
}

/// Checks `name=value` pairs. A switch of algorithm comes first, so that the rest may tune it.
pub fn interpret(pairs: &[(String, String)], session: &Session) -> Result<Steering, TrainError> {
    let progress = session.progress();
    let (switches, settings): (Vec<_>, Vec<_>) =
        pairs.iter().partition(|(name, _)| name.eq_ignore_ascii_case("algorithm"));
    let mut steering = Steering::default();
    let mut algorithm = progress.state.algorithm.info();
    let mut own: Vec<Knob> =
        progress.state.learner.settings().into_iter().map(|s| s.knob).collect();
    if let Some((_, name)) = switches.last() {
        let next = Algorithm::named(name)?.info();
        steering.changes.push(Change::Switch { algorithm: next.name.into() });
        steering.changes.extend(limits_for(next, algorithm, &progress.limits));
        algorithm = next;
        own = next.knobs.to_vec();
    }
    for (name, text) in settings {
        match Assignment::parse(name, text, &own, algorithm.name)? {
            Assignment::Learner { knob, value } => {
                steering.changes.push(Change::Set { knob, value })
            }
            Assignment::Limit { knob, value } => {
                steering.changes.push(Change::Limit { knob, value })
            }
            Assignment::Pace(rate) => steering.pace = Some(rate),
        }
    }
    Ok(steering)
}

/// Limits that stood at the old algorithm's defaults move to the new one's: lm's patience would
/// stop gradient descent before it had begun. So would a shorter one, which moves up too.
fn limits_for(next: &Info, old: &Info, limits: &Limits) -> impl Iterator<Item = Change> {
    let is_short = (1..old.max_fail).contains(&limits.max_fail) && next.max_fail > old.max_fail;
    let patience = if is_short { old.max_fail } else { limits.max_fail };
    let each = [
        ("epochs", limits.epochs as f64, old.epochs as f64, next.epochs.max(old.epochs) as f64),
        ("max_fail", patience as f64, old.max_fail as f64, next.max_fail as f64),
        ("min_grad", limits.min_grad, old.min_grad, next.min_grad),
    ];
    let moving = each.into_iter().filter(|(_, now, old, next)| now == old && now != next);
    moving.map(|(knob, _, _, value)| Change::Limit { knob: knob.into(), value })
}
