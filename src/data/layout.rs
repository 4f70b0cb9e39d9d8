//! Finding the training file's columns in another table.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::error::quoted;
use super::names::{Names, other_units};
use super::table::Column;
use super::{DataError, Table};
use crate::text::{counted, listed};

/// The columns of the training file, by which a file with no header is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<String>,
    pub has_header: bool,
}

impl Layout {
    pub(super) fn of(table: &Table) -> Self {
        let mut columns = table.column_names();
        columns.truncate(used_width(table));
        Self { columns, has_header: table.has_header }
    }

    /// Matches another table's columns to these. `targets` may be absent from it.
    pub(super) fn matched(&self, table: &Table, targets: &[String]) -> Result<Matched, DataError> {
        let names = Names::new(&table.column_names());
        let mut found: Vec<Option<usize>> = self.columns.iter().map(|n| names.find(n)).collect();
        let is_by_name = table.has_header && (self.has_header || found.iter().any(Option::is_some));
        if is_by_name {
            // A column that is exactly `t` cannot also stand in for `T`.
            let own = Names::new(&self.columns);
            for (index, column) in found.iter_mut().enumerate() {
                let owner = column.and_then(|column| own.find(&table.columns[column].name));
                column.take_if(|_| owner != Some(index));
            }
        } else {
            let inputs: Vec<_> = self.columns.iter().filter(|n| !targets.contains(n)).collect();
            let widths = [table.columns.len(), used_width(table)];
            let width = widths.into_iter().find(|w| [self.columns.len(), inputs.len()].contains(w));
            let width = width.ok_or_else(|| self.other_width(table, inputs.len()))?;
            let mut next = 0..;
            let is_there = |name| width == self.columns.len() || !targets.contains(name);
            found =
                self.columns.iter().map(|n| is_there(n).then(|| next.next()).flatten()).collect();
        }
        let pairs = self.columns.iter().zip(found);
        Ok(Matched(pairs.filter_map(|(name, column)| Some((name.clone(), column?))).collect()))
    }

    fn other_width(&self, table: &Table, inputs: usize) -> DataError {
        let (has, all) = (counted(used_width(table), "column"), self.columns.len());
        let problem = format!(
            "it has {has} with no names to match, but the training file had {all} ({}), or \
             {inputs} without the target",
            listed(&self.columns, 8)
        );
        DataError::content(
            &table.name,
            problem,
            "give it that layout, or a header with those names",
        )
    }
}

/// Where the training file's columns are in another table.
pub struct Matched(HashMap<String, usize>);

impl Matched {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }

    /// A column that must be there, in the same unit, and not be empty.
    pub fn require(&self, table: &Table, name: &str) -> Result<usize, DataError> {
        let (problem, way_out) = match self.get(name) {
            Some(column) if table.columns[column].is_empty() => ("is empty", "fill it in".into()),
            Some(column) => match other_units(name, &table.columns[column].name) {
                None => return Ok(column),
                Some([then, now]) => {
                    let way_out = format!("convert it from {} to {}", quoted(now), quoted(then));
                    ("is in another unit", way_out)
                }
            },
            None => ("is missing", format!("the file has {}", listed(table.column_names(), 12))),
        };
        let problem = format!("column {}, which the model needs, {problem}", quoted(name));
        Err(DataError::content(&table.name, problem, way_out))
    }
}

fn used_width(table: &Table) -> usize {
    let is_used = |column: &Column| !(column.unnamed && column.is_empty());
    table.columns.iter().rposition(is_used).map_or(0, |last| last + 1)
}
