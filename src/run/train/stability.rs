//! Remembers the last settings under which training was stable, to go back to after a divergence.
//!
//! Settings are stable if they held for 20 epochs and left the training loss within a quarter of
//! its lowest under them, so those only passed through on the way up are not. If none is, the first
//! are taken, and if those diverged, a fifth of their rate.

use serde::{Deserialize, Serialize};

use crate::learn::AlgorithmChoice;
use crate::run::protocol::{Change, Row};

/// A rate that is too high may take a while to show it, so settings that held for fewer epochs have
/// proved nothing.
const PROOF_EPOCHS: u64 = 20;
/// A loss this many times its lowest under the same settings is climbing, and not just noisy.
const CLIMB: f64 = 1.25;
/// What a divergence leaves of the learning rate, if no settings were stable.
const GENTLER: f64 = 0.2;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stability {
    stable: Option<AlgorithmChoice>,
    /// These three are of the present settings.
    epochs: u64,
    lowest_loss: Option<f64>,
    is_climbing: bool,
}

impl Stability {
    /// Takes the training loss after an epoch.
    pub fn note_epoch(&mut self, loss: f64) {
        self.epochs += 1;
        let lowest = self.lowest_loss.unwrap_or(f64::MAX).min(loss);
        self.lowest_loss = Some(lowest);
        self.is_climbing = loss > CLIMB * lowest;
    }

    /// Takes the settings that are about to change. With nothing better known, even unproven ones are
    /// worth going back to.
    pub fn note_change(&mut self, outgoing: AlgorithmChoice, has_diverged: bool) {
        let is_proven = self.epochs >= PROOF_EPOCHS && !self.is_climbing;
        let is_first = self.stable.is_none() && self.epochs > 0;
        let is_kept = (is_proven || is_first) && !has_diverged;
        *self =
            Self { stable: is_kept.then_some(outgoing).or(self.stable.take()), ..Self::default() };
    }

    /// For a new start, in which the stable settings are still worth knowing.
    pub fn restarted(&self) -> Self {
        Self { stable: self.stable.clone(), ..Self::default() }
    }

    /// The changes that lead from the settings `now` to safer ones than those of the row that
    /// `diverged`. There are none if the user has already lowered the rate or the momentum.
    pub fn recovery(&self, now: &AlgorithmChoice, diverged: &Row) -> Vec<Change> {
        let is_lower = |choice, name, then: Option<f64>| {
            value(choice, name).zip(then).is_some_and(|(value, then)| value < then)
        };
        let is_gentler = |choice| {
            is_lower(choice, "lr", diverged.lr) || is_lower(choice, "momentum", diverged.momentum)
        };
        if is_gentler(now) {
            return Vec::new();
        }
        let has_other_cause = |stable| stable != now && value(stable, "lr") == diverged.lr;
        let set = |name: &str, value| Change::Set { setting: name.into(), value };
        match &self.stable {
            Some(stable) if stable.name() != now.name() => {
                let switch = Change::Switch { algorithm: stable.name().into() };
                let rate = value(stable, "lr").map(|rate| set("lr", rate));
                [switch].into_iter().chain(rate).collect()
            }
            Some(stable) if is_gentler(stable) || has_other_cause(stable) => {
                let changed = stable.values().zip(now.values()).filter(|(then, now)| then != now);
                changed.map(|((setting, value), _)| set(&setting.name, value)).collect()
            }
            _ => Vec::from_iter(gentler_rate(now, diverged).map(|rate| set("lr", rate))),
        }
    }
}

fn value(choice: &AlgorithmChoice, name: &str) -> Option<f64> {
    choice.values().find(|(setting, _)| setting.name == name).map(|(_, value)| value)
}

fn gentler_rate(now: &AlgorithmChoice, diverged: &Row) -> Option<f64> {
    let lowest = now.setting("lr").ok()?.min;
    format!("{:.1e}", (diverged.lr? * GENTLER).max(lowest)).parse().ok()
}
