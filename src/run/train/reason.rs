//! Why training stopped, in a sentence, and which weights were kept.

use super::session::Session;
use crate::learn::OwnVerdict;
use crate::model::{Assessment, Line, Tone};
use crate::run::protocol::Stop;
use crate::text::{brief, counted, significant, thousands};

/// `account` is what the learner says of itself, if it says anything.
pub fn reason(
    session: &Session,
    stop: Stop,
    assessment: &Assessment,
    own_verdict: Option<&OwnVerdict>,
) -> Line {
    let is_blend = session.plan().library.is_some();
    let mut line = match (stop, own_verdict) {
        (Stop::NoStep, Some(own_verdict)) if is_blend => {
            return Tone::Good.says(&own_verdict.outcome);
        }
        (Stop::Goal | Stop::Epochs | Stop::NoStep, Some(own_verdict)) => {
            let tone = if own_verdict.succeeded { Tone::Good } else { Tone::Warning };
            let epoch = thousands(session.progress().row.epoch);
            tone.says(format!("Ended at epoch {epoch}. {}", own_verdict.outcome))
        }
        _ => of_rule(session, stop, assessment),
    };
    if let Some(kept) = weights_kept(session, own_verdict.is_some()) {
        line.text += &format!(" {kept}");
    }
    line
}

fn of_rule(session: &Session, stop: Stop, assessment: &Assessment) -> Line {
    let limits = &session.progress().limits;
    let row = &session.progress().row;
    let epoch = thousands(row.epoch);
    let loss = significant(row.losses.train.unwrap_or(0.0), 3);
    let is_short_of_goal = limits.goal > 0.0;
    let is_final_fit = assessment.folds.is_some() && limits.epochs != session.plan().limits.epochs;
    let settled = |sign: &str| {
        if !is_short_of_goal && !assessment.diagnosis.underfits {
            return Tone::Good.says(format!("Converged at epoch {epoch}: {sign}."));
        }
        Tone::Warning.says(format!(
            "Stuck at epoch {epoch}: {sign} while the fit is still poor (loss {loss}). \
             New starting weights or more units may help."
        ))
    };
    match stop {
        Stop::Goal => Tone::Good.says(format!(
            "Goal met at epoch {epoch}: the training loss fell to {loss}, within {}.",
            brief(limits.goal)
        )),
        Stop::Epochs if is_final_fit => Tone::Plain.says(format!(
            "Fitted the final model to all {} for {}, the median of the folds' best.",
            counted(session.plan().data.train.rows(), "row"),
            counted(row.epoch as usize, "epoch")
        )),
        Stop::Epochs if is_short_of_goal => Tone::Warning.says(format!(
            "Reached the limit of {epoch} epochs at a loss of {loss}, short of the goal of {}.",
            brief(limits.goal)
        )),
        Stop::Epochs => Tone::Plain.says(format!("Reached the limit of {epoch} epochs.")),
        Stop::Time => Tone::Plain.says(format!("Reached the time limit at epoch {epoch}.")),
        Stop::Gradient => settled("the gradient vanished"),
        Stop::MinStep => settled("the weights stopped moving"),
        Stop::Mu | Stop::NoStep => settled("no step lowers the loss any further"),
        Stop::Validation => Tone::Plain.says(format!(
            "Stopped at epoch {epoch}: the validation loss had not improved for {}.",
            counted(row.val_fail.unwrap_or(0) as usize, "epoch")
        )),
        Stop::User if let Some((fold, fits)) = session.fold() => Tone::Warning.says(format!(
            "Stopped on request in fold {fold} of {fits}, whose model this is; resuming goes on."
        )),
        Stop::User => Tone::Plain.says(format!("Stopped on request at epoch {epoch}.")),
        Stop::Diverged => {
            let cause = row.lr.map(|lr| format!(", as lr {} is too high", brief(lr)));
            let cause = cause.unwrap_or_default();
            Tone::Warning.says(format!("Diverged at epoch {epoch}: the loss blew up{cause}."))
        }
    }
}

/// None if they are simply the last.
fn weights_kept(session: &Session, has_own_verdict: bool) -> Option<String> {
    let progress = session.progress();
    let best = progress.best_epoch();
    let row = &progress.row;
    if best.step == 0 && row.step > 0 {
        return Some("No epoch did better than the starting weights, so those are kept.".into());
    }
    // Each member of a committee keeps its own best.
    let is_committee = session.plan().design.members.is_some();
    if best.step == row.step || (is_committee && best.branch == row.branch) {
        return None;
    }
    let is_of_left_branch = best.step != progress.state.best.at.step;
    let branch = if is_of_left_branch { " of an earlier branch" } else { "" };
    // A verdict is of the training rows, on which the last weights may be the better.
    let names_rows = has_own_verdict && !is_committee && best.losses.validation.is_some();
    let rows = if names_rows { " on the validation rows" } else { "" };
    Some(format!("The best weights{rows}, from epoch {}{branch}, are kept.", thousands(best.epoch)))
}
