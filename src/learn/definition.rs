//! What each kind of network says about itself, and what its learner is built from.

use super::{AlgorithmChoice, Design, LearnError};
use crate::data::{DataSpec, Dataset, Note, Task};
use crate::math::net::Net;
use crate::math::optim::Info;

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
    pub reasons: Vec<String>,
    /// What to beware of in this network on this data.
    pub notes: Vec<Note>,
}

impl Choices {
    /// This algorithm, with nothing to explain.
    pub(super) fn of(algorithm: AlgorithmChoice) -> Self {
        Self { algorithm, patience: None, reasons: Vec::new(), notes: Vec::new() }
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
