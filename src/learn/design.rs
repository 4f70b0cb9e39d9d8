//! The network that a user asks for. Whatever is left open, its [`Kind`] chooses from the data.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::auto::Library;
use super::{Kind, LearnError};
use crate::data::{DataSpec, Task};
use crate::math::net::{Activation, Net, Start};
use crate::math::system::Structure;

/// A kind of network and its sizes. `None` leaves a choice open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Design {
    pub kind: Kind,
    /// The units of each hidden layer; of a map, the sides of its grid.
    pub hidden: Option<Vec<usize>>,
    /// One for all hidden layers, or one for each.
    pub activation: Vec<Activation>,
    pub output_activation: Option<Activation>,
    /// Whether the inputs also feed the outputs directly.
    pub linear: Option<bool>,
    pub start: Option<Start>,
    /// Weights to start from, which also settle the layers.
    pub init: Option<Net>,
    /// The settings of a genetic search for the starting weights.
    pub genetic: Option<BTreeMap<String, f64>>,
    /// Of a committee: 2 or more.
    pub members: Option<usize>,
    /// Of a blend: its trained members.
    pub library: Option<Arc<Library>>,
    /// Of a state-space net.
    pub states: Option<usize>,
    /// Search among many simulators, with this multiple of the usual work.
    pub effort: Option<f64>,
    /// The wiring that was chosen for a simulator.
    pub recipe: Option<Structure>,
    /// No kind of simulator was asked for, so either may be chosen.
    pub is_kind_open: bool,
}

impl Design {
    /// The options that have been given, by their names in a scenario.
    pub(super) fn given(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("hidden", self.hidden.is_some()),
            ("activation", !self.activation.is_empty()),
            ("output_activation", self.output_activation.is_some()),
            ("linear", self.linear.is_some()),
            ("start", self.start.is_some()),
            ("init", self.init.is_some()),
            ("genetic", self.genetic.is_some()),
            ("members", self.members.is_some()),
            ("library", self.library.is_some()),
            ("states", self.states.is_some()),
            ("effort", self.effort.is_some()),
            ("recipe", self.recipe.is_some()),
        ];
        options.into_iter().filter_map(|(name, given)| given.then_some(name))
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
