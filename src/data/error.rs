//! What the user is told of data: why it was refused, or what to know of it once accepted.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::text::{clip, counted, first_few, printable};

/// Why a table, or what was asked of it, was refused.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("cannot read {name}: {cause}")]
    Io { name: String, cause: std::io::Error },
    /// Something in a table is wrong, or can be read in two ways.
    #[error("{place}: {problem}; {way_out}")]
    Content { place: String, problem: String, way_out: String },
    /// Nothing is left to predict from, unless the table is a series.
    #[error(
        "{place}: {problem}; for a time series give --lags N or --horizon H, or else check \
         --inputs and --delimiter"
    )]
    NoInputs { place: String, problem: String },
    #[error(
        "{place}: {column} has only {}, and holding whole groups out takes at least {fewest}; add \
         more, or give --group none to score new rows of these same ones",
        counted(*.groups, "group")
    )]
    TooFewGroups { place: String, column: String, groups: usize, fewest: usize },
    #[error("{place}: {units} cannot fill {folds} folds; give --folds {most} or fewer")]
    TooManyFolds { place: String, units: String, folds: usize, most: usize },
    /// A flag, or a field of a scenario, is wrong.
    #[error("{problem}; {way_out}")]
    Setting { problem: String, way_out: String },
    #[error("{place}: over the limit of {limit}; {way_out}")]
    Limit { place: String, limit: String, way_out: String },
    #[error("the model's description of its columns is damaged: {0}")]
    Damaged(&'static str),
}

const NO_ROWS: &str = "there are no rows of data";

impl DataError {
    /// A fault in a table.
    pub(super) fn content(place: &str, problem: impl Display, way_out: impl Display) -> Self {
        Self::Content { place: shown(place), problem: shown(problem), way_out: shown(way_out) }
    }

    /// A table with nothing in it.
    pub(super) fn no_rows(place: &str, way_out: &str) -> Self {
        Self::content(place, NO_ROWS, way_out)
    }

    pub(super) fn is_lack_of_rows(&self) -> bool {
        matches!(self, Self::Content { problem, .. } if problem == NO_ROWS)
    }

    /// A fault in the flags or the scenario.
    pub(super) fn setting(problem: impl Display, way_out: impl Display) -> Self {
        Self::Setting { problem: shown(problem), way_out: shown(way_out) }
    }

    /// A value that a flag cannot take.
    pub(super) fn value(flag: &str, given: impl Display, allowed: &str) -> Self {
        let given = quoted(&given.to_string());
        Self::setting(format!("{flag} cannot be {given}"), format!("give {allowed}"))
    }

    /// A flag for two classes was given for another kind of target.
    pub(super) fn needs_two_classes() -> Self {
        let problem = "--positive, --threshold and --sensitivity are for a target of two classes";
        Self::setting(problem, "leave them out")
    }
}

/// Refuses a flag's value unless it lies strictly between 0 and 1.
pub(super) fn check_share(flag: &str, share: f64) -> Result<f64, DataError> {
    if share > 0.0 && share < 1.0 {
        return Ok(share);
    }
    Err(DataError::value(flag, share, "a share between 0 and 1, such as 0.2"))
}

fn shown(text: impl Display) -> String {
    printable(&text.to_string())
}

/// A name or a cell as it stands in a message.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", clip(text, 60))
}

/// A line of a file, as the place of an error.
pub(super) fn at_line(name: &str, line: usize) -> String {
    format!("{name}, line {line}")
}

/// A sentence or two about a guess, a repair or a risk. Its text is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The result may mislead unless the user acts on it.
    pub warning: bool,
    /// One or two whole sentences.
    pub text: String,
    #[serde(default)]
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

    /// Whether it tells of data that was set aside.
    pub fn is_omission(&self) -> bool {
        self.is_omission
    }

    /// Whether a program that does not show every note should still show this one: it is a
    /// warning, or tells of data that was set aside.
    pub fn must_be_shown(&self) -> bool {
        self.warning || self.is_omission
    }
}

/// The first few phrases, whole, and how many more there are.
pub(super) fn few(phrases: &[String]) -> String {
    first_few(phrases, 5)
}
