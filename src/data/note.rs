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
    #[serde(skip)]
    pub(crate) is_omission: bool,
}

impl Note {
    /// A note that needs no action.
    pub fn info(text: impl AsRef<str>) -> Self {
        Self { warning: false, text: printable(text.as_ref()), is_omission: false }
    }

    /// A note that may need action.
    pub fn warning(text: impl AsRef<str>) -> Self {
        Self { warning: true, ..Self::info(text) }
    }

    /// A note on rows, cells or columns that were set aside, and might have been meant to count.
    pub(crate) fn omission(text: impl AsRef<str>) -> Self {
        Self { is_omission: true, ..Self::info(text) }
    }

    /// Whether a program that does not show every note should still show this one: it is a
    /// warning, or tells of data that was set aside.
    pub fn must_be_shown(&self) -> bool {
        self.warning || self.is_omission
    }
}

/// The first few phrases, whole, and how many more there are.
pub(super) fn few(phrases: &[String]) -> String {
    match phrases.len() {
        ..=6 => phrases.join(", "),
        count => format!("{} and {} more", phrases[..5].join(", "), count - 5),
    }
}
