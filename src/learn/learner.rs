//! The interfaces through which the trainer drives and steers a network.

use super::{AlgorithmChoice, LearnError, LossKind, Measures, Network, Picture};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::math::optim::Outcome;
use crate::setting::{SettingError, SettingValue};

/// How a kind of network that has no ordinary fit to report has fared.
pub struct OwnVerdict {
    pub succeeded: bool,
    /// In place of the general sentence on why training ended.
    pub outcome: String,
    /// In place of the verdict, if there are any.
    pub findings: Vec<String>,
}

impl OwnVerdict {
    /// With no findings.
    pub(super) fn new(succeeded: bool, outcome: impl Into<String>) -> Self {
        Self { succeeded, outcome: outcome.into(), findings: Vec::new() }
    }
}

/// A network as the training loop sees it.
pub trait Learner {
    /// Takes one epoch. A cancelled step changes nothing.
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled>;

    /// Its losses as of the last step.
    fn measures(&self) -> &Measures;

    /// What has been learnt so far.
    fn network(&self) -> Network;

    /// What its losses measure.
    fn loss_kind(&self) -> LossKind;

    /// Whether, with no validation rows, the last weights are the result and not the lowest loss.
    fn keeps_last(&self) -> bool {
        false
    }

    /// Names the stage that comes before training proper, while it lasts. No stop rule but the
    /// limits on epochs and time applies during it.
    fn prelude(&self) -> Option<&'static str> {
        None
    }

    /// A few words to show beside the settings.
    fn remark(&self) -> Option<String> {
        None
    }

    /// How it has fared, where the usual verdict would not say.
    fn own_verdict(&self, _data: &Dataset) -> Option<OwnVerdict> {
        None
    }

    /// What there is to see of the learner that its network does not hold.
    fn picture(&self, _data: &Dataset) -> Option<Picture> {
        None
    }
}

/// What a user can do to a learner while it trains.
pub trait Steerable {
    /// Goes on from a network that this learner gave earlier.
    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<(), Cancelled>;

    /// Goes on from the present weights under another algorithm of the same kind of network.
    fn switch(&mut self, algorithm: &AlgorithmChoice, data: &Dataset) -> Result<(), LearnError>;

    /// Every setting that can be changed live, with its value now.
    fn settings(&self) -> Vec<SettingValue>;

    /// The value of one setting now.
    fn get(&self, setting: &str) -> Option<f64>;

    /// Changes a setting from the next step on.
    fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError>;

    /// Fixes or frees a setting that the algorithm adjusts.
    fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError>;

    /// Makes a step possible again after one could not be found.
    fn lift(&mut self) {}

    /// Figures of the algorithm's own, named as in [`crate::math::optim::FIGURES`].
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }
}
