//! How near each stop rule is to ending a run.

use crate::run::protocol::{Frame, Track};
use crate::text::{brief, significant, thousands};

/// The name of the setting that holds the patience.
pub const PATIENCE: &str = "patience";
/// The damping that Levenberg-Marquardt usually starts with.
const FIRST_MU: f64 = 1e-3;

/// A stop rule as a progress bar.
pub struct StopRule {
    pub name: &'static str,
    /// From 0 to 1; none for a rule that is off.
    pub share: Option<f64>,
    /// The present value and the limit.
    pub reading: String,
    pub meaning: &'static str,
}

/// A rule's share and its reading; none if the rule is off.
type Progress = Option<(Option<f64>, String)>;

/// The rules that apply to the run's algorithm and data.
pub fn stop_rules(frame: &Frame) -> Vec<StopRule> {
    let row = &frame.status.row;
    let limit = |setting| frame.status.value(setting).filter(|&limit| limit > 0.0);
    let mut rules = Vec::new();
    let mut add = |name, progress: Progress, meaning| {
        let (share, reading) = progress.unwrap_or((None, "off".into()));
        rules.push(StopRule { name, share, reading, meaning });
    };
    add("epochs", counting_up(row.epoch as f64, limit("epochs")), "ends at the epoch limit");
    if let Some(epochs) = row.val_fail {
        let progress = counting_up(epochs as f64, limit(PATIENCE));
        add("patience", progress, "ends when validation stops improving");
    }
    if let Some(loss) = row.losses.train {
        let progress = falling(first_loss(frame), loss, limit("goal"));
        add("goal", progress, "ends when the loss is low enough");
    }
    if let Some(gradient) = row.gradient {
        let progress = falling(first_value(frame, Track::Gradient), gradient, limit("min_grad"));
        add("gradient", progress, "ends when the loss has no slope left");
    }
    if let Some(mu) = row.mu {
        add("mu", rising(FIRST_MU, mu, limit("mu_max")), "ends when even tiny steps fail");
    }
    add("seconds", counting_up(row.seconds, limit("time")), "ends at the time limit");
    rules
}

fn first_value(frame: &Frame, track: Track) -> Option<f64> {
    Some(frame.timeline.curve.buckets().first()?.span(track)?.high)
}

/// In the targets' units, as the goal is, even where the curve is of scaled targets.
fn first_loss(frame: &Frame) -> Option<f64> {
    let first = first_value(frame, Track::Train)?;
    let row = &frame.status.row;
    let in_both_units = row.losses.train.zip(row.scaled.train);
    Some(in_both_units.map_or(first, |(loss, scaled)| first * loss / scaled))
}

fn counting_up(now: f64, limit: Option<f64>) -> Progress {
    let limit = limit?;
    let reading = format!("{}/{}", thousands(now as u64), thousands(limit.ceil() as u64));
    Some((Some((now / limit).min(1.0)), reading))
}

fn falling(start: Option<f64>, now: f64, limit: Option<f64>) -> Progress {
    let limit = limit?;
    let share = start.map(|start| if now <= limit { 1.0 } else { log_share(start, now, limit) });
    Some((share, towards(now, limit)))
}

fn rising(start: f64, now: f64, limit: Option<f64>) -> Progress {
    let limit = limit?;
    Some((Some(log_share(start, now, limit)), towards(now, limit)))
}

/// Losses, gradients and mu move by factors, so their progress is measured on a log scale.
fn log_share(start: f64, now: f64, limit: f64) -> f64 {
    let share = (now / start).ln() / (limit / start).ln();
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

fn towards(now: f64, limit: f64) -> String {
    format!("{} → {}", significant(now, 2), brief(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_is_half_way_to_its_goal_after_half_the_decades() {
        let share = |now| falling(Some(100.0), now, Some(0.01)).unwrap().0.unwrap();
        assert!((share(1.0) - 0.5).abs() < 1e-12);
        assert_eq!([1e3, f64::NAN, 0.0].map(share), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn a_count_reads_against_its_limit() {
        assert_eq!(counting_up(500.0, Some(2000.0)), Some((Some(0.25), "500/2,000".into())));
        assert_eq!(counting_up(500.0, None), None);
    }
}
