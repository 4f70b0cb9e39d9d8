//! The `network` part of a scenario, and the design that it stands for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::notation;
use crate::learn::{Design, Kind};
use crate::math::net::{Activation, Net, Start};

/// A [`Design`] as a file holds it: with paths in place of weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkSpec {
    pub kind: Kind,
    pub hidden: Option<Vec<usize>>,
    #[serde(with = "notation::one_or_many")]
    pub activation: Vec<Activation>,
    pub output_activation: Option<Activation>,
    pub linear: Option<bool>,
    pub start: Option<Start>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub init: Option<PathBuf>,
    #[serde(with = "notation::genetic", skip_serializing_if = "Option::is_none")]
    pub genetic: Option<BTreeMap<String, f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub members: Option<usize>,
    /// The trained members of a blend, as `auto` leaves them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<crate::math::system::Structure>,
}

impl NetworkSpec {
    pub fn is_committee(&self) -> bool {
        self.members.is_some_and(|count| count != 1)
    }

    /// `init` holds the weights of the file that it names.
    pub(super) fn design(&self, init: Option<Net>) -> Design {
        Design {
            kind: self.kind,
            // `hidden: [0]` is how people write "none".
            hidden: self.hidden.clone().map(|sizes| if sizes == [0] { Vec::new() } else { sizes }),
            activation: self.activation.clone(),
            output_activation: self.output_activation,
            linear: self.linear,
            start: self.start,
            init,
            genetic: self.genetic.clone(),
            members: self.members.filter(|_| self.is_committee()),
            library: None,
            states: self.states,
            effort: self.effort,
            recipe: self.recipe.clone(),
            is_kind_open: false,
        }
    }

    pub(super) fn of(design: Design) -> Self {
        Self {
            kind: if design.is_kind_open { Kind::default() } else { design.kind },
            hidden: design.hidden,
            activation: design.activation,
            output_activation: design.output_activation,
            linear: design.linear,
            start: design.start,
            init: None,
            genetic: design.genetic,
            members: design.members,
            library: design.library.map(|library| library.path.clone()),
            states: design.states,
            effort: design.effort,
            recipe: design.recipe,
        }
    }
}
