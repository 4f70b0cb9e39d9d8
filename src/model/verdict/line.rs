//! A line of a verdict, and the phrases that several lines share.

use serde::{Deserialize, Serialize};

use crate::model::Metrics;
use crate::text::{significant, thousands};

/// A sentence or two, which each front end shows in the style of its tone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

/// How much a line matters, and whether its news is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Headline,
    Good,
    Warning,
    Plain,
    Aside,
}

impl Tone {
    /// A line in this tone.
    pub fn says(self, text: impl Into<String>) -> Line {
        Line { tone: self, text: text.into() }
    }
}

/// A target's RMSE, or the accuracy in per cent.
pub(super) fn figure(metrics: &Metrics, target: usize) -> String {
    match metrics {
        Metrics::Numbers(scores) => significant(scores[target].rmse, 4),
        Metrics::Classes(score) => format!("{:.1}%", score.confusion.accuracy() * 100.0),
    }
}

/// `12 of 1,500`.
pub(super) fn out_of(some: usize, all: usize) -> String {
    format!("{} of {}", thousands(some as u64), thousands(all as u64))
}
