//! Where a table is, what the user says about how to read it, and how it was read.

mod reading;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cell::look::Markers;

pub use self::reading::{ColumnReading, Dialect, JoinedFile, LineKind, Measures, Reading};

/// Where a table comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Source {
    /// A file, or a folder of files with the same columns.
    File(PathBuf),
    /// Several of those, one below the other.
    Files(Vec<PathBuf>),
    /// The columns `x`, in steps from `from` to `to` inclusive, and `y`, a formula in `x`.
    Formula {
        y: String,
        from: f64,
        to: f64,
        step: f64,
        /// The standard deviation of normal noise on `y`, which is the same at every reading.
        #[serde(default, skip_serializing_if = "reading::is_default")]
        noise: f64,
    },
    /// Delimited text, read as a file would be.
    Table(String),
}

impl Source {
    /// One file or folder, or several.
    pub fn of_paths(mut paths: Vec<PathBuf>) -> Self {
        if paths.len() == 1 { Self::File(paths.remove(0)) } else { Self::Files(paths) }
    }

    /// The files and folders that it names.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
            Self::Formula { .. } | Self::Table(_) => &[],
        }
    }

    /// The same, to be changed.
    pub fn paths_mut(&mut self) -> &mut [PathBuf] {
        match self {
            Self::File(path) => std::slice::from_mut(path),
            Self::Files(paths) => paths,
            Self::Formula { .. } | Self::Table(_) => &mut [],
        }
    }
}

/// Each of these overrides what would be worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    /// One character, `tab`, or `space` for runs of spaces.
    pub delimiter: Option<String>,
    pub decimal: Option<char>,
    /// The number of lines above the table.
    pub skip: Option<usize>,
    pub header: Option<bool>,
    /// What marks a missing cell, beside the usual `NA`, `?` and the like.
    pub missing: Vec<String>,
    /// Labels that would be taken for marks of a missing cell, such as `NA` for North America.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_missing: Vec<String>,
    /// The matrices to take from a MATLAB or npz file.
    pub variables: Vec<String>,
    pub transpose: bool,
    /// The command sets this, and not the user.
    #[serde(skip)]
    pub purpose: Purpose,
    /// How some file was read before. If this is that file, nothing is guessed again.
    #[serde(skip)]
    pub known: Option<Arc<Reading>>,
}

/// What a table is read for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    /// Rows to learn from or to score on. Empty rows and summaries are left out.
    #[default]
    Examples,
    /// Rows that each need an answer, so none is left out.
    Questions {
        /// Whether the table also keeps every cell as it was written.
        keeps_text: bool,
    },
}

impl ReadOptions {
    /// These options, for a table of rows to predict.
    pub fn to_predict(&self, keeps_text: bool) -> Self {
        Self { purpose: Purpose::Questions { keeps_text }, ..self.clone() }
    }

    /// These options, with an earlier reading or with none.
    pub fn knowing(self, known: Option<Reading>) -> Self {
        Self { known: known.map(Arc::new), ..self }
    }

    pub(super) fn known_dialect(&self) -> Option<&Dialect> {
        self.known.as_ref().map(|known| &known.dialect)
    }

    /// What marks a missing cell.
    pub fn markers(&self) -> Markers {
        Markers::new(&self.missing).except(&self.not_missing)
    }

    pub(in crate::data) fn keeps_every_row(&self) -> bool {
        self.purpose != Purpose::Examples
    }
}
