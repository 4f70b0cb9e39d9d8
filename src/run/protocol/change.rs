//! The journal's entries: everything that steers a run, apart from its scenario and data.

use serde::{Deserialize, Serialize};

use crate::math::optim::SCHEDULE;
use crate::text::brief;

/// The name by which a [`Change::Threshold`] is set.
pub const THRESHOLD: &str = "threshold";

/// A change, and when it was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JournalEntry {
    /// The first row of the history that the change holds for.
    pub step: u64,
    pub change: Change,
}

/// Something done to a run that its plan does not decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Change {
    /// A setting of the algorithm, or the schedule of its rate.
    Set {
        #[serde(rename = "knob")]
        setting: String,
        value: f64,
    },
    /// Whether the algorithm is kept from adapting a setting.
    Hold {
        #[serde(rename = "knob")]
        setting: String,
        held: bool,
    },
    /// Another algorithm goes on from the present weights.
    Switch {
        algorithm: String,
    },
    /// A setting of the stop rules.
    Limit {
        #[serde(rename = "knob")]
        setting: String,
        value: f64,
    },
    /// Turns off a stop rule that has fired, so that this branch can go on. It is no setting.
    Waive {
        #[serde(rename = "knob")]
        setting: String,
    },
    /// A new branch from epoch 0, with the starting weights of this seed.
    Restart {
        seed: u64,
    },
    /// A new branch from the state at an earlier row.
    Rewind {
        step: u64,
    },
    /// A new branch from the best weights of this one.
    BackToBest,
    /// A new branch from the present weights, but for the one at this place in their vector.
    Weight {
        index: usize,
        value: f64,
    },
    /// Scores the fold that has ended, and begins the next one or the final fit on a new branch.
    NextFit,
    /// Lets an algorithm that found no step try again.
    Lift,
    Stop(Stop),
    /// Training goes on after a stop.
    Continue,
    /// Of two classes, the concluded model's threshold. It has no bearing on the training.
    Threshold(f64),
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The training loss reached its goal.
    Goal,
    Epochs,
    Time,
    /// The gradient fell below `min_grad`.
    Gradient,
    /// A step moved the weights by less than `min_step`.
    MinStep,
    /// The damping rose above `mu_max`.
    Mu,
    /// The patience ran out.
    Validation,
    /// The algorithm found no step to take.
    NoStep,
    User,
    Diverged,
    /// Training has not ended, but was cut short. No journal has this.
    Interrupted,
}

impl Change {
    /// Whether the change begins a branch, and so writes a row of its own.
    pub fn branches(&self) -> bool {
        matches!(
            self,
            Self::Restart { .. }
                | Self::Rewind { .. }
                | Self::BackToBest
                | Self::Weight { .. }
                | Self::NextFit
        )
    }

    /// The words that mark the change on the loss curve, if it bends the curve.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Set { setting, value } if *setting == SCHEDULE.name => {
                Some(format!("{setting} {}", SCHEDULE.show(*value)))
            }
            Self::Set { setting, value } => Some(format!("{setting} {}", brief(*value))),
            Self::Hold { setting, held: true } => Some(format!("{setting} held")),
            Self::Hold { setting, held: false } => Some(format!("{setting} free")),
            Self::Switch { algorithm } => Some(algorithm.clone()),
            Self::Weight { value, .. } => Some(format!("weight {}", brief(*value))),
            _ => None,
        }
    }
}

impl Stop {
    /// The reason in a word or two.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Goal => "goal met",
            Self::Epochs => "epoch limit",
            Self::Time => "time limit",
            Self::Gradient => "no gradient",
            Self::MinStep => "weights settled",
            Self::Mu => "mu limit",
            Self::Validation => "validation stop",
            Self::NoStep => "settled",
            Self::User => "stopped",
            Self::Diverged => "diverged",
            Self::Interrupted => "interrupted",
        }
    }
}
