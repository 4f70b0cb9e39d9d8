//! Kinds of network, each behind [`Learner`]: something that takes one step and reports its losses.

mod algorithm;
mod classic;
mod committee;
mod design;
mod error;
mod kind;
mod linear;
mod loss;
mod network;
mod single_layer;
#[cfg(test)]
mod tests;

// The kinds of network.
mod adaline;
mod blending;
mod elman;
mod memory;
mod mlp;
mod perceptron;
mod rbf;
mod series;
mod som;

use serde::{Deserialize, Serialize};

pub use algorithm::Algorithm;
pub use committee::{COMMITTEE_FOLDS, nth_seed};
pub use design::Design;
pub use error::LearnError;
pub use kind::{AnyLearner, Choices, Kind, LearnerSpec};
pub use linear::{fit_linear, refit_by_evidence};
pub use loss::{Loss, LossKind};
pub use mlp::rows_of;
pub use network::{Context, Lattice, Map, Memory, Network, Picture, Radial, Recall, WeightTable};

use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::knob::{KnobError, Setting};

use crate::optim::{Info, Outcome};

/// A figure for the training, validation and test rows; none for a split without rows.
pub type PerSplit = [Option<f64>; 3];

/// How a learner stands after its last step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measures {
    /// In the targets' own units.
    pub losses: PerSplit,
    /// On the scaled targets, where each counts equally. These choose the best epoch.
    pub scaled: PerSplit,
    pub gradient: Option<f64>,
    /// The most that any weight moved, if the step moved them.
    pub movement: Option<f64>,
}

impl Measures {
    fn record(&mut self, split: usize, loss: Loss) {
        self.losses[split] = Some(loss.original);
        self.scaled[split] = Some(loss.scaled);
    }
}

/// How a kind of network that has no ordinary fit to report has fared.
pub struct Account {
    pub succeeded: bool,
    /// In place of the general sentence on why training ended.
    pub outcome: String,
    /// In place of the verdict, if there are any.
    pub findings: Vec<String>,
}

impl Account {
    fn new(succeeded: bool, outcome: impl Into<String>) -> Self {
        Self { succeeded, outcome: outcome.into(), findings: Vec::new() }
    }
}

pub trait Learner {
    /// Takes one epoch. A cancelled step changes nothing.
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled>;

    fn measures(&self) -> &Measures;

    /// What has been learnt so far.
    fn network(&self) -> Network;

    /// Goes on from a network that this learner gave earlier.
    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<(), Cancelled>;

    /// Goes on from the present weights under another algorithm of the same kind of network.
    fn switch(&mut self, algorithm: &Algorithm, data: &Dataset) -> Result<(), LearnError>;

    fn settings(&self) -> Vec<Setting>;

    fn get(&self, knob: &str) -> Option<f64>;

    fn set(&mut self, knob: &str, value: f64) -> Result<(), KnobError>;

    /// Fixes or frees a knob that the algorithm adjusts.
    fn hold(&mut self, knob: &str, held: bool) -> Result<(), KnobError>;

    fn loss_kind(&self) -> LossKind;

    /// Takes back from its design what a checkpoint leaves out.
    fn restore(&mut self, _design: &Design) {}

    /// Makes a step possible again after one could not be found.
    fn lift(&mut self) {}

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

    fn account(&self, _data: &Dataset) -> Option<Account> {
        None
    }

    /// Its network for more rows than it was trained on, if that takes more than further epochs.
    fn refitted(&self, _data: &Dataset) -> Option<Network> {
        None
    }

    /// What there is to see of the learner that its network does not hold.
    fn picture(&self, _data: &Dataset) -> Option<Picture> {
        None
    }

    /// The lines of training rows that some part of it left out, and that part's outputs for them.
    fn out_of_fold(&self, _data: &Dataset) -> Option<(Vec<u32>, faer::Mat<f64>)> {
        None
    }

    /// Figures of the algorithm's own, named as in [`crate::optim::FIGURES`].
    fn figures(&self) -> Vec<(&'static str, f64)> {
        Vec::new()
    }
}

/// The algorithms of every kind of network, each once.
pub fn all_algorithms() -> impl Iterator<Item = &'static Info> {
    let mut seen = std::collections::BTreeSet::new();
    Kind::all().flat_map(Kind::algorithms).filter(move |info| seen.insert(info.name))
}

/// Finds an algorithm of any kind of network, by name or alias.
pub fn find_algorithm(name: &str) -> Result<&'static Info, LearnError> {
    let is_it = |known: &&str| known.eq_ignore_ascii_case(name.trim());
    all_algorithms().find(|info| is_it(&info.name) || info.aliases.iter().any(is_it)).ok_or_else(
        || {
            let without_matlab_prefix = name.strip_prefix("train").unwrap_or(name);
            let way_out =
                crate::text::suggest(without_matlab_prefix, all_algorithms().map(|info| info.name));
            LearnError::UnknownAlgorithm { name: name.into(), way_out }
        },
    )
}
