//! Finding columns: those that a flag lists, and the training file's in another table.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::data::cell::names::{Names, other_units};
use crate::data::error::quoted;
use crate::data::table::Column;
use crate::data::{DataError, Table};
use crate::text::{counted, listed, suggest};

/// The columns of the training file, by which a file with no header is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<String>,
    pub has_header: bool,
}

impl Layout {
    /// The layout of a table, less any blank columns at its end.
    pub(in crate::data) fn of(table: &Table) -> Self {
        let mut columns = table.column_names();
        columns.truncate(used_width(table));
        Self { columns, has_header: table.reading.has_header }
    }

    /// Matches another table's columns to these. `targets` may be absent from it.
    pub(in crate::data) fn matched(
        &self,
        table: &Table,
        targets: &[String],
    ) -> Result<Matched, DataError> {
        let names = Names::new(&table.column_names());
        let shares_a_name = || self.columns.iter().any(|name| names.find(name).is_some());
        if table.reading.has_header && (self.has_header || shares_a_name()) {
            return Ok(self.by_name(table, &names));
        }
        self.by_position(table, targets)
    }

    /// `names` are the table's.
    fn by_name(&self, table: &Table, names: &Names) -> Matched {
        let own_names = Names::new(&self.columns);
        let mut matched = HashMap::new();
        for (index, name) in self.columns.iter().enumerate() {
            // A column that is exactly `t` cannot also stand in for `T`.
            if let Some(column) = names.find(name)
                && own_names.find(&table.columns[column].name) == Some(index)
            {
                matched.insert(name.clone(), column);
            }
        }
        Matched(matched)
    }

    /// The table must have all the columns, or all but the targets.
    fn by_position(&self, table: &Table, targets: &[String]) -> Result<Matched, DataError> {
        let mut inputs = self.columns.clone();
        inputs.retain(|name| !targets.contains(name));
        for width in [table.columns.len(), used_width(table)] {
            if let Some(names) = [&self.columns, &inputs].into_iter().find(|all| all.len() == width)
            {
                return Ok(Matched(names.iter().cloned().zip(0..).collect()));
            }
        }
        Err(self.other_width(table, inputs.len()))
    }

    fn other_width(&self, table: &Table, inputs: usize) -> DataError {
        let has = counted(used_width(table), "column");
        let all = self.columns.len();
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
    /// The place of a training column in the other table, if it is there.
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }

    /// A column that must be there, in the same unit.
    pub fn find(&self, table: &Table, name: &str) -> Result<usize, DataError> {
        let Some(column) = self.get(name) else {
            let way_out = format!("the table has {}", listed(table.column_names(), 12));
            return Err(unfit(table, name, "is missing", &way_out));
        };
        match other_units(name, &table.columns[column].name) {
            None => Ok(column),
            Some([then, now]) => {
                let way_out = format!("convert it from {} to {}", quoted(now), quoted(then));
                Err(unfit(table, name, "is in another unit", &way_out))
            }
        }
    }

    /// The same, and it must not be empty.
    pub fn require(&self, table: &Table, name: &str) -> Result<usize, DataError> {
        let column = self.find(table, name)?;
        if table.columns[column].is_empty() {
            return Err(unfit(table, name, "is empty", "fill it in"));
        }
        Ok(column)
    }
}

fn unfit(table: &Table, name: &str, problem: &str, way_out: &str) -> DataError {
    let problem = format!("column {}, which the model needs, {problem}", quoted(name));
    DataError::content(&table.name, problem, way_out)
}

/// The number of columns up to the last that has a name or a value.
fn used_width(table: &Table) -> usize {
    let is_used = |column: &Column| !(column.unnamed && column.is_empty());
    table.columns.iter().rposition(is_used).map_or(0, |last| last + 1)
}

/// A name with commas in it arrives in pieces, of which at most this many are joined again.
const MOST_PIECES: usize = 5;

impl Table {
    /// The columns that a flag lists by name, by number, by a range of numbers or by matrix.
    pub(in crate::data) fn select(
        &self,
        flag: &str,
        given: &[String],
    ) -> Result<Vec<usize>, DataError> {
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let names = Names::new(&self.column_names());
        let mut columns = Vec::new();
        let mut rest = given;
        while let Some(first) = rest.first() {
            let (pieces, found) = match self.name_with_commas(rest, &names) {
                Some((pieces, column)) => (pieces, vec![column]),
                None => (1, self.columns_called(first, &names)),
            };
            if found.is_empty() {
                return Err(self.no_such_column(flag, first));
            }
            for column in found {
                if !columns.contains(&column) {
                    columns.push(column);
                }
            }
            rest = &rest[pieces..];
        }
        Ok(columns)
    }

    /// How many of the first `pieces` make the name of a column, and that column.
    fn name_with_commas(&self, pieces: &[String], names: &Names) -> Option<(usize, usize)> {
        (2..=pieces.len().min(MOST_PIECES)).find_map(|count| {
            let column = names.find(&pieces[..count].join(","))?;
            self.columns[column].name.contains(',').then_some((count, column))
        })
    }

    fn columns_called(&self, name: &str, names: &Names) -> Vec<usize> {
        if let Some(column) = names.find_or_count(name) {
            return vec![column];
        }
        if let Some((first, last)) = name.split_once('-')
            && let Ok(first @ 1..) = first.parse::<usize>()
            && let Ok(last) = last.parse::<usize>()
            && last <= self.columns.len()
        {
            return (first - 1..last).collect();
        }
        let is_in_matrix = |&column: &usize| {
            let variable = self.columns[column].variable.as_ref();
            variable.is_some_and(|variable| variable.eq_ignore_ascii_case(name))
        };
        (0..self.columns.len()).filter(is_in_matrix).collect()
    }

    fn no_such_column(&self, flag: &str, name: &str) -> DataError {
        let problem = format!("there is no column {} for {flag}", quoted(name));
        let way_out = if self.reading.has_header {
            suggest(name, self.column_names())
        } else {
            format!("with no header, give a number from 1 to {}", self.columns.len())
        };
        DataError::content(&self.name, problem, way_out)
    }
}
