//! Every decision that turned a file's bytes into a table. It is the first part of a schema.

use serde::{Deserialize, Serialize};

use super::ReadOptions;
use crate::data::Note;
use crate::data::cell::number::Decimal;

/// How one file was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    /// A hash of the file's bytes. It holds only for those, under the options that were `asked`.
    pub digest: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asked: ReadOptions,
    pub dialect: Dialect,
    pub decimal: Decimal,
    pub has_header: bool,
    /// No data lies above this line.
    pub first_line: usize,
    pub columns: Vec<ColumnReading>,
    /// The numbers that were found to mark a missing value, and can mean nothing else in any column.
    /// New rows are read with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks_found: Vec<String>,
    /// The lines below it that are no rows: the first and the last of each stretch, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<(usize, usize, LineKind)>,
    /// The lines of rows that sum up others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summaries: Vec<u32>,
    /// The files that it was joined from, if it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<JoinedFile>,
    /// These two say the same in words, with the reasons.
    pub facts: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

/// One of several files that make a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JoinedFile {
    pub name: String,
    /// The table counts this file's lines on from those of the files before it.
    pub lines_before: usize,
    /// None in a part of a stream.
    pub reading: Option<Reading>,
}

/// Where in a file the cells lie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    /// They came as columns, from a program or a formula.
    #[default]
    Columns,
    /// A space stands for runs of spaces and tabs.
    Text { delimiter: char, width: usize },
    /// A workbook's sheet, by its name.
    Sheet(String),
    /// A MATLAB file's variables, by their paths.
    Matrices(Vec<String>),
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnReading {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unnamed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// The marks in it that stand for no value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub measures: Option<Measures>,
}

/// How a column's words are read as numbers, as `3.5 kg` is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measures {
    /// Words in any other stay words, and are refused if the column is used.
    pub unit: String,
    /// Whether `K` is a thousand, and not a unit.
    pub multiplies: bool,
}

/// Why a line among or below the rows is none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LineKind {
    Ruled,
    Names,
    Comment,
    Footer,
}

impl Reading {
    /// Records a line that is no row.
    pub fn pass_over(&mut self, line: usize, why: LineKind) {
        match self.passed_over.last_mut() {
            Some((_, last, kind)) if *last + 1 == line && *kind == why => *last = line,
            _ => self.passed_over.push((line, line, why)),
        }
    }

    /// Whether cells on this line are those of a row, or of a summary.
    pub fn has_row_at(&self, line: usize) -> bool {
        let next = self.passed_over.partition_point(|&(_, last, _)| last < line);
        line >= self.first_line
            && self.passed_over.get(next).is_none_or(|&(first, ..)| line < first)
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
