//! The network that a user asks for: its options, the kinds that take each, and its layers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Kind, LearnError, notation};
use crate::data::Dataset;
use crate::math::net::{Activation, Layer, Net, Shape, Start};
use crate::math::system::Structure;
use crate::text::counted;

/// The `network` part of a scenario. `None` leaves a choice open, for the kind to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "NetworkSpec")]
pub struct Design {
    pub kind: Kind,
    /// The units of each hidden layer; of a map, the sides of its grid.
    pub hidden: Option<Vec<usize>>,
    /// One for all hidden layers, or one for each.
    #[serde(with = "notation::one_or_many")]
    pub activation: Vec<Activation>,
    pub output_activation: Option<Activation>,
    /// Whether the inputs also feed the outputs directly.
    pub linear: Option<bool>,
    pub start: Option<Start>,
    /// A file of weights to start from, which also settle the layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub init: Option<PathBuf>,
    /// The settings of a genetic search for the starting weights.
    #[serde(with = "notation::genetic", skip_serializing_if = "Option::is_none")]
    pub genetic: Option<BTreeMap<String, f64>>,
    /// Of a committee. A completed design has 2 or more, or none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<usize>,
    /// The file of a blend's trained members, as `auto` leaves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<PathBuf>,
    /// The recipes that the search for that blend had no time for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untried: Vec<String>,
    /// The rows that it took, if it had no time for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled_rows: Option<usize>,
    /// Of a state-space net.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<usize>,
    /// Search among many simulators, with this multiple of the usual work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<f64>,
    /// The wiring that was chosen for a simulator.
    #[serde(rename = "recipe", skip_serializing_if = "Option::is_none")]
    pub structure: Option<Structure>,
    /// The kind only stands in for any that suits the data, as none was asked for.
    #[serde(skip)]
    pub is_kind_open: bool,
}

impl Design {
    /// The first option that has been given, and means nothing to this kind.
    pub(super) fn unused_option(&self) -> Option<&'static str> {
        use Kind::*;
        let options: &[(_, bool, &[Kind])] = &[
            ("hidden", self.hidden.is_some(), &[Mlp, Elman, Som, Narx, StateSpace, Forecaster]),
            ("activation", !self.activation.is_empty(), &[Mlp, Elman]),
            ("output_activation", self.output_activation.is_some(), &[Mlp, Elman]),
            ("linear", self.linear.is_some(), &[Mlp, Elman]),
            ("start", self.start.is_some(), &[Mlp, Elman, Som]),
            ("init", self.init.is_some(), &[Mlp]),
            ("genetic", self.genetic.is_some(), &[Mlp, Elman]),
            ("members", self.members.is_some(), &[Mlp]),
            ("library", self.library.is_some(), &[Blend]),
            ("states", self.states.is_some(), &[StateSpace]),
            ("effort", self.effort.is_some(), &[Narx, StateSpace]),
            ("recipe", self.structure.is_some(), &[Narx, StateSpace]),
        ];
        let unused = options.iter().find(|(_, given, kinds)| *given && !kinds.contains(&self.kind));
        unused.map(|&(name, ..)| name)
    }

    pub fn is_committee(&self) -> bool {
        self.members.is_some_and(|count| count != 1)
    }

    /// Whether the first layer also takes its own outputs from the row before.
    pub(super) fn is_recurrent(&self) -> bool {
        self.kind == Kind::Elman
    }

    /// The layers of a completed design.
    pub(super) fn shape(&self, data: &Dataset) -> Result<Shape, LearnError> {
        let hidden = self.hidden.as_deref().filter(|sizes| *sizes != [0]).unwrap_or_default();
        if self.activation.len() > 1 && self.activation.len() != hidden.len() {
            let given = counted(self.activation.len(), "activation");
            let problem = format!("{given} for {}", counted(hidden.len(), "hidden layer"));
            return Err(LearnError::conflict(problem, "give one for all, or one for each"));
        }
        let output = self.output_activation.unwrap_or(Activation::Purelin);
        let layers = hidden.iter().copied().zip(self.activation.iter().copied().cycle());
        let layers = layers.chain([(data.codec.output_count(), output)]);
        let layers = layers.map(|(units, activation)| Layer { units, activation }).collect();
        let context = hidden.first().filter(|_| self.is_recurrent()).unwrap_or(&0);
        let inputs = data.codec.feature_count().saturating_add(*context);
        Ok(Shape::new(inputs, layers, self.linear == Some(true))?)
    }

    /// Takes the layers from the starting weights, and refuses a design that says otherwise.
    pub fn follow_init(&mut self, net: &Net, data: &Dataset) -> Result<(), LearnError> {
        if self.kind != Kind::Mlp {
            // Completing the design will refuse the option.
            return Ok(());
        }
        let Some((output, hidden)) = net.shape.layers().split_last() else { return Ok(()) };
        self.hidden.get_or_insert_with(|| hidden.iter().map(|layer| layer.units).collect());
        if self.activation.is_empty() {
            self.activation = hidden.iter().map(|layer| layer.activation).collect();
        }
        self.output_activation.get_or_insert(output.activation);
        self.linear.get_or_insert(net.shape.has_linear());
        let wanted = self.shape(data)?;
        if wanted == net.shape {
            return Ok(());
        }
        let given = describe(&net.shape);
        let wanted = describe(&wanted);
        let problem = format!(
            "the starting weights are for {given}, but the data and settings call for {wanted}"
        );
        Err(LearnError::conflict(problem, "change them to fit, or leave out --init"))
    }
}

fn describe(shape: &Shape) -> String {
    let layers = shape.layers().iter().map(|l| format!(", {} {}", l.units, l.activation));
    let linear = if shape.has_linear() { " and a linear connection" } else { "" };
    format!("{}{}{linear}", counted(shape.inputs(), "input"), layers.collect::<String>())
}
