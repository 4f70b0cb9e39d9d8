//! The options of a run that a viewer may edit. Each edit calls for a new fit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::layer_sizes;

/// An option of `nntop train`, with its value as it would be typed: a text for each item of a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub option: String,
    pub texts: Vec<String>,
}

/// The values that a run's options have come to. Those that its kind of network lacks are absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OptionValues(BTreeMap<String, Vec<String>>);

impl Edit {
    pub fn new(option: &str, text: impl ToString) -> Self {
        Self::list(option, vec![text.to_string()])
    }

    pub fn list(option: &str, texts: Vec<String>) -> Self {
        Self { option: option.into(), texts }
    }
}

impl OptionValues {
    pub fn apply(&mut self, Edit { option, texts }: Edit) {
        self.0.insert(option, texts);
    }

    pub fn texts(&self, option: &str) -> &[String] {
        self.0.get(option).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, option: &str) -> Option<&str> {
        self.texts(option).first().map(String::as_str)
    }

    /// The units in each hidden layer.
    pub fn hidden(&self) -> Option<Vec<usize>> {
        let mut sizes = layer_sizes(self.text("hidden")?).ok()?;
        sizes.retain(|&units| units > 0);
        Some(sizes)
    }
}
