//! What the user is told of data that was accepted.

use serde::{Deserialize, Serialize};

use crate::text::printable;

/// A sentence or two about a guess, a repair or a risk. Its text is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The result may mislead unless the user acts on it.
    pub warning: bool,
    /// One or two whole sentences.
    pub text: String,
}

impl Note {
    /// A note that needs no action.
    pub fn info(text: impl AsRef<str>) -> Self {
        Self { warning: false, text: printable(text.as_ref()) }
    }

    /// A note that may need action.
    pub fn warning(text: impl AsRef<str>) -> Self {
        Self { warning: true, ..Self::info(text) }
    }
}

/// The first few phrases, whole, and how many more there are.
pub(super) fn few(phrases: &[String]) -> String {
    match phrases.len() {
        ..=6 => phrases.join(", "),
        count => format!("{} and {} more", phrases[..5].join(", "), count - 5),
    }
}
