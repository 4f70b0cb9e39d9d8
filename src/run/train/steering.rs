//! Turns what a user typed into changes for the journal.

use super::TrainError;
use super::session::Session;
use crate::learn::AlgorithmChoice;
use crate::math::optim::Info;
use crate::run::protocol::Change;
use crate::run::scenario::{Assignment, Limits};
use crate::setting::Setting;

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
    let mut own: Vec<Setting> =
        progress.state.learner.settings().into_iter().map(|s| s.setting).collect();
    if let Some((_, name)) = switches.last() {
        let next = AlgorithmChoice::named(name)?.info();
        steering.changes.push(Change::Switch { algorithm: next.name.into() });
        steering.changes.extend(limits_for(next, algorithm, &progress.limits));
        algorithm = next;
        own = next.settings.to_vec();
    }
    for (name, text) in settings {
        match Assignment::parse(name, text, &own, algorithm.name)? {
            Assignment::Learner { setting, value } => {
                steering.changes.push(Change::Set { setting, value })
            }
            Assignment::Limit { setting, value } => {
                steering.changes.push(Change::Limit { setting, value })
            }
            Assignment::Pace(rate) => steering.pace = Some(rate),
        }
    }
    Ok(steering)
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
