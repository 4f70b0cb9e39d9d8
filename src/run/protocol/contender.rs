//! Anything that is compared with others of its kind: a try, a branch, a run, an entry of a study, or
//! a rate in a race.

use serde::{Deserialize, Serialize};

use super::{EntryResult, Leaderboard, LossCurve};

/// A trace keeps every early epoch, and later ones at gaps of one part in this many.
const EPOCHS_PER_GAP: u64 = 64;

/// A line of a comparison's table, and a curve on its chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    /// No other in its comparison has it.
    pub name: String,
    /// What the error is, such as `validation RMSE`.
    pub measure: String,
    /// What it is an error in, such as a target's name.
    pub question: String,
    pub settings: Vec<(String, String)>,
    pub trace: Trace,
    /// None if it has none that is finite.
    pub error: Option<f64>,
    /// The error could not be measured on the rows that measure its rivals', and was inferred.
    pub is_estimate: bool,
    /// A word on how it stands, if it needs one.
    pub note: String,
}

/// An error as training went on. Every one is finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub Vec<Waypoint>);

/// How far training had come, and its error there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub epoch: u64,
    pub seconds: f64,
    pub error: f64,
}

/// How a race of rates and momentums stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RateRace {
    /// The run's epoch whose weights they all began from.
    pub from_epoch: u64,
    /// How many each has taken since.
    pub epochs: u64,
    pub is_over: bool,
    pub contenders: Vec<Contender>,
}

impl Contender {
    /// Whether their errors can be compared.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.measure == other.measure && self.question == other.question
    }
}

impl Trace {
    /// Adds the next epoch, unless its error is not finite.
    pub fn push(&mut self, next: Waypoint) {
        if !next.error.is_finite() {
            return;
        }
        // The latest point is always there, but stays only if it is clear of the one before.
        if let [.., before, latest] = self.0[..]
            && latest.epoch.saturating_sub(before.epoch) <= before.epoch / EPOCHS_PER_GAP
        {
            self.0.pop();
        }
        self.0.push(next);
    }
}

impl Leaderboard {
    /// An entry by its median trial.
    pub fn contender(&self, entry: &EntryResult) -> Contender {
        let loss = if self.loss == "MSE" { "RMSE" } else { &self.loss };
        Contender {
            name: entry.number.to_string(),
            measure: format!("{} {loss}", self.basis.word()),
            question: entry.group.clone(),
            trace: entry.typical_curve().map(|curve| self.trace(entry, curve)).unwrap_or_default(),
            error: entry.error(self.basis).map(|error| error.median),
            ..Contender::default()
        }
    }

    /// One of an entry's curves. A study does not time each epoch, so they go at the entry's usual
    /// speed.
    pub fn trace(&self, entry: &EntryResult, curve: &LossCurve) -> Trace {
        let usual = entry.seconds.zip(entry.epochs);
        let each = usual.map_or(0.0, |(seconds, epochs)| seconds.median / epochs.median.max(1.0));
        let waypoint = |(epoch, loss): (f64, f64)| Waypoint {
            epoch: epoch as u64,
            seconds: epoch * each,
            error: if self.loss == "MSE" { loss.sqrt() } else { loss },
        };
        Trace(curve.points().map(waypoint).collect())
    }
}
