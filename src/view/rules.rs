//! How near each stop rule is to firing.

use crate::protocol::{Frame, Track};
use crate::text::{brief, significant, thousands};

pub struct RuleProgress {
    pub name: &'static str,
    /// From 0 to 1; none for a rule that is off.
    pub share: Option<f64>,
    pub reading: String,
    pub meaning: &'static str,
}

pub fn stop_rules(frame: &Frame) -> Vec<RuleProgress> {
    let (status, row) = (&frame.status, &frame.status.row);
    let limit = |name| status.value(name).filter(|&limit| limit > 0.0);
    let at_start = |track| Some(frame.timeline.curve.buckets().first()?.span(track)?.high);
    let rising = |name, now: f64, knob, meaning| RuleProgress {
        name,
        share: limit(knob).map(|limit| (now / limit).min(1.0)),
        reading: match limit(knob) {
            Some(limit) => format!("{}/{}", thousands(now as u64), thousands(limit.ceil() as u64)),
            None => "off".into(),
        },
        meaning,
    };
    // Losses and gradients move by factors, so their progress is measured on a log scale.
    let by_factors = |name, now: f64, start: Option<f64>, knob, meaning| RuleProgress {
        name,
        share: limit(knob).zip(start).map(|(limit, start)| {
            let share = if now <= limit && knob != "mu_max" {
                1.0
            } else {
                (now / start).ln() / (limit / start).ln()
            };
            if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
        }),
        reading: limit(knob)
            .map_or("off".into(), |limit| format!("{} → {}", significant(now, 2), brief(limit))),
        meaning,
    };
    let first_loss = at_start(Track::Train).map(|first| match (row.scaled[0], row.losses[0]) {
        (Some(scaled), Some(loss)) => first * loss / scaled,
        _ => first,
    });
    let rules = [
        Some(rising("epochs", row.epoch as f64, "epochs", "ends at the epoch limit")),
        row.val_fail.map(|count| {
            rising("checks", count as f64, "max_fail", "ends when validation stops improving")
        }),
        row.losses[0].map(|loss| {
            by_factors("goal", loss, first_loss, "goal", "ends when the loss is low enough")
        }),
        row.gradient.map(|now| {
            by_factors(
                "gradient",
                now,
                at_start(Track::Gradient),
                "min_grad",
                "ends when the loss has no slope left",
            )
        }),
        row.mu.map(|now| {
            by_factors("mu", now, Some(1e-3), "mu_max", "ends when even tiny steps fail")
        }),
        Some(rising("seconds", row.seconds, "time", "ends at the time limit")),
    ];
    rules.into_iter().flatten().collect()
}
