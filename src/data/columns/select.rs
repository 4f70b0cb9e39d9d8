//! The columns that a flag such as `--inputs` lists.

use super::names::Names;
use crate::data::error::quoted;
use crate::data::{DataError, Table};
use crate::text::suggest;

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
        let way_out = if self.has_header {
            suggest(name, self.column_names())
        } else {
            format!("with no header, give a number from 1 to {}", self.columns.len())
        };
        DataError::content(&self.name, problem, way_out)
    }
}
