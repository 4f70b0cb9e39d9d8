//! What a kind of network provides: its definition, and the interfaces through which the trainer
//! drives and steers it.

use super::{AlgorithmChoice, Design, LearnError, LossKind, Measures, Network, Picture};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{DataSpec, Dataset, Note, Task};
use crate::math::net::Net;
use crate::math::optim::{Info, Outcome};
use crate::setting::{SettingError, SettingValue};

/// How a kind of network that has no ordinary fit to report has fared.
pub struct LearnerVerdict {
    pub succeeded: bool,
    /// In place of the general sentence on why training ended.
    pub outcome: String,
    /// In place of the verdict, if there are any.
    pub findings: Vec<String>,
}

impl LearnerVerdict {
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
    fn verdict(&self, _data: &Dataset) -> Option<LearnerVerdict> {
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

/// All that is known of a kind before it has a learner.
pub struct KindDefinition {
    /// As `--network` takes it.
    pub name: &'static str,
    /// Those that can train it.
    pub algorithms: fn() -> Vec<&'static Info>,

    /// A limit on epochs in place of the algorithm's own.
    pub epochs: Option<u64>,
    /// Fills in what this kind needs of the data, before the data is prepared.
    pub shape_data: fn(&mut DataSpec) -> Result<(), LearnError>,
    /// Fills in what the design leaves open, and refuses what makes no sense for this kind.
    pub choose: fn(&mut Design, Option<AlgorithmChoice>, &Dataset) -> Result<Choices, LearnError>,
}

impl KindDefinition {
    /// A kind that takes the data as it is and starts with its first algorithm.
    pub const DEFAULT: Self = Self {
        name: "",
        algorithms: Vec::new,
        epochs: None,
        shape_data: |_| Ok(()),
        choose: |design, algorithm, _| Ok(Choices::given_or_first(algorithm, design)),
    };
}

/// The algorithm to train with, and a line for each choice that was made for the user.
pub struct Choices {
    pub algorithm: AlgorithmChoice,
    /// In place of the algorithm's own.
    pub patience: Option<u64>,
    /// Likewise for the gradient at which training stops.
    pub min_grad: Option<f64>,
    pub reasons: Vec<String>,
    /// What to beware of in this network on this data.
    pub notes: Vec<Note>,
}

impl Choices {
    /// This algorithm, with nothing to explain.
    pub(super) fn of(algorithm: AlgorithmChoice) -> Self {
        Self { algorithm, patience: None, min_grad: None, reasons: Vec::new(), notes: Vec::new() }
    }

    /// The user's algorithm, or else the first of the design's kind.
    pub(super) fn given_or_first(given: Option<AlgorithmChoice>, design: &Design) -> Self {
        Self::of(given.unwrap_or_else(|| AlgorithmChoice::new(design.kind.algorithms()[0])))
    }
}

/// All that a learner is built from. The same spec gives the same learner.
#[derive(Clone, Copy)]
pub struct LearnerSpec<'a> {
    pub design: &'a Design,
    pub algorithm: &'a AlgorithmChoice,
    pub data: &'a Dataset,
    pub seed: u64,
    /// The weights to start from, in place of random ones.
    pub init: Option<&'a Net>,

    /// The epochs that a committee's member goes on for without a better loss on its fold.
    pub patience: u64,
}

impl<'a> LearnerSpec<'a> {
    /// For one net from random weights.
    pub fn new(
        design: &'a Design,
        algorithm: &'a AlgorithmChoice,
        data: &'a Dataset,
        seed: u64,
    ) -> Self {
        Self { design, algorithm, data, seed, init: None, patience: 0 }
    }
}

/// For the kinds that fit targets by plain least squares.
pub(super) fn unweighted_targets(spec: &mut DataSpec) -> Result<(), LearnError> {
    if spec.task == Some(Task::Clustering) {
        return Err(LearnError::conflict("only a som does without a target", "leave out --task"));
    }
    if spec.class_weights.is_some() {
        return Err(LearnError::conflict(
            "only an mlp weighs classes",
            "leave out --class-weights",
        ));
    }
    Ok(())
}
