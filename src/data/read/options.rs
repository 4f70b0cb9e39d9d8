//! Where a table is, and what the user says about how to read it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Source {
    File(PathBuf),
    /// The columns `x`, in steps from `from` to `to` inclusive, and `y`, a formula in `x`.
    Formula {
        y: String,
        from: f64,
        to: f64,
        step: f64,
    },
    /// Delimited text, read as a file would be.
    Table(String),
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
    /// The matrices to take from a MATLAB file.
    pub variables: Vec<String>,
    pub transpose: bool,
}
