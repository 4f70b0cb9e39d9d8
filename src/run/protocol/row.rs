//! One epoch of the history.

use serde::{Deserialize, Serialize};

use crate::data::PerSplit;

/// The figures of one epoch: a line of `history.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// Counts the rows of the whole run, and so only rises.
    pub step: u64,
    /// Rises with each restart, rewind and return to the best weights.
    pub branch: u64,
    pub epoch: u64,
    pub seconds: f64,
    /// In the targets' own units.
    pub losses: PerSplit,
    /// On scaled targets; present only where they could rank epochs otherwise than `losses`.
    pub scaled: PerSplit,
    /// The gradient's norm.
    pub gradient: Option<f64>,
    pub lr: Option<f64>,
    pub momentum: Option<f64>,
    pub mu: Option<f64>,
    /// How much of the patience is used up, in epochs.
    pub val_fail: Option<u64>,
    /// Figures of the algorithm's own, by name.
    pub figures: Vec<(String, f64)>,
}

/// A figure that is followed over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    Train,
    Validation,
    Test,
    Gradient,
    Lr,
    Mu,
    /// [`Row::val_fail`].
    ValFail,
    /// The effective number of weights under Bayesian regularisation, by MATLAB's name for it.
    Gamk,
}

impl Track {
    pub const LOSSES: PerSplit<Self> = PerSplit::new(Self::Train, Self::Validation, Self::Test);
    pub(super) const ALL: [Self; 8] = {
        use Track::*;
        [Train, Validation, Test, Gradient, Lr, Mu, ValFail, Gamk]
    };
}

impl Row {
    /// The losses that choose the best epoch, which are the ones to draw.
    pub fn charted(&self) -> PerSplit {
        if self.scaled.train.is_some() { self.scaled } else { self.losses }
    }

    /// One of the algorithm's own figures.
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.figures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// None for a track that this algorithm or split lacks.
    pub fn value(&self, track: Track) -> Option<f64> {
        match track {
            Track::Train => self.charted().train,
            Track::Validation => self.charted().validation,
            Track::Test => self.charted().test,
            Track::Gradient => self.gradient,
            Track::Lr => self.lr,
            Track::Mu => self.mu,
            Track::ValFail => self.val_fail.map(|count| count as f64),
            Track::Gamk => self.figure("gamk"),
        }
    }
}
