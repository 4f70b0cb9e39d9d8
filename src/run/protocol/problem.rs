//! The parts of a scenario that a viewer may edit. Each edit calls for a new fit.

use serde::{Deserialize, Serialize};

/// What is fitted to what. An option that this kind of network lacks is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub hidden: Option<Vec<usize>>,
    pub activation: Option<String>,
    pub members: Option<usize>,
    pub inputs: Vec<String>,
    pub targets: Vec<String>,
    pub has_classes: bool,
    /// 0 unless the rows are a series.
    pub lags: usize,
}

/// A new value for one part of a [`Problem`].
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Hidden(Vec<usize>),
    Activation(String),
    Members(usize),
    Inputs(Vec<String>),
    Target(String),
    Classes(bool),
    Lags(usize),
}

impl Problem {
    /// The activations that suit a hidden layer.
    pub const ACTIVATIONS: [&str; 6] =
        ["tansig", "relu", "logsig", "gaussian", "satlin", "purelin"];

    /// Shows an edit before its fit has begun.
    pub fn apply(&mut self, edit: &Edit) {
        match edit.clone() {
            Edit::Hidden(sizes) => self.hidden = Some(sizes),
            Edit::Activation(name) => self.activation = Some(name),
            Edit::Members(count) => self.members = Some(count),
            Edit::Inputs(names) => self.inputs = names,
            Edit::Target(name) => self.targets = vec![name],
            Edit::Classes(has_classes) => self.has_classes = has_classes,
            Edit::Lags(count) => self.lags = count,
        }
    }
}
