//! What the user is told of times that do not follow one another evenly.

use super::Keys;
use crate::data::error::quoted;
use crate::data::{DataError, Note, Table};
use crate::text::counted;

/// The rows that come after something irregular, by kind.
#[derive(Default)]
pub struct Irregularities {
    pub repeats: Vec<usize>,
    pub clock_changes: Vec<usize>,
    pub restarts: Vec<usize>,
    pub short_gaps: Vec<usize>,
    pub long_gaps: Vec<usize>,
    /// Gaps that are so many that they count for nothing.
    pub uneven: Vec<usize>,
    /// The file has its newest rows first.
    pub is_reversed: bool,
}

impl Irregularities {
    /// A note for each kind that was met, and one on the number of `records`.
    pub fn notes(self, table: &Table, keys: &Keys, records: usize) -> Vec<Note> {
        let name = |columns: &[usize]| {
            let names: Vec<_> = columns.iter().map(|&c| quoted(&table.columns[c].name)).collect();
            names.join(" and ")
        };
        let clock = name(&keys.clock[..keys.clock.len().min(1)]);
        let mut notes = Vec::new();
        if records > 1 && !keys.record.is_empty() {
            let record = name(&keys.record);
            notes.push(Note::info(format!(
                "Each of the {records} values of {record} is a record of its own."
            )));
        }
        if self.is_reversed {
            notes.push(Note::info(format!(
                "The rows run newest first by {clock}, so they were reversed."
            )));
        }
        let count_and_first_line = |rows: &[usize], noun: &str| {
            Some((counted(rows.len(), noun), table.line(*rows.iter().min()?)))
        };
        if let Some((rows, line)) = count_and_first_line(&self.repeats, "row") {
            notes.push(Note::warning(format!(
                "{clock} repeats the time of the row above in {rows}, first on line {line}. Lags \
                 take the rows as one series; if they are several, name the column with --group."
            )));
        }
        if let Some((times, line)) = count_and_first_line(&self.restarts, "time") {
            notes.push(Note::info(format!(
                "{clock} starts again {times}, first on line {line}; each is a new record."
            )));
        }
        if let Some((changes, line)) = count_and_first_line(&self.clock_changes, "clock change") {
            notes.push(Note::info(format!(
                "{clock} has {changes}, first on line {line}; the rows are read in file order."
            )));
        }
        if let Some((gaps, line)) = count_and_first_line(&self.short_gaps, "short gap") {
            notes.push(Note::info(format!(
                "Bridged {gaps}, the first next to line {line}. No filled value is fitted or \
                 scored."
            )));
        }
        if let Some((gaps, line)) = count_and_first_line(&self.long_gaps, "gap") {
            notes.push(Note::warning(format!(
                "The series has {gaps} too long to bridge, the first next to line {line}. No lag \
                 reaches across such a gap; see --bridge."
            )));
        }
        if let Some((gaps, line)) = count_and_first_line(&self.uneven, "gap") {
            notes.push(Note::warning(format!(
                "{clock} has {gaps}, the first above line {line}. They are so many that lags \
                 count rows, not time."
            )));
        }
        notes
    }
}

fn refusal(table: &Table, keys: &Keys, row: usize, problem: String, way_out: &str) -> DataError {
    let name = quoted(&table.columns[keys.clock[0]].name);
    let way_out = format!("{way_out}, or train with --ignore {name} to take the rows as they lie");
    DataError::content(&table.place(row), problem, way_out)
}

fn written_time(table: &Table, keys: &Keys, row: usize) -> String {
    let parts: Vec<_> = keys.clock.iter().map(|&part| table.columns[part].text(row)).collect();
    quoted(&parts.join(" "))
}

/// The error for a row whose time is missing or cannot be read.
pub fn unreadable(table: &Table, keys: &Keys, row: usize) -> DataError {
    let column = &table.columns[keys.clock[0]];
    if column.has(row) {
        let problem =
            format!("{} is not a date or time like the others", written_time(table, keys, row));
        return refusal(table, keys, row, problem, "correct it");
    }
    refusal(table, keys, row, format!("{} is missing", quoted(&column.name)), "fill it in")
}

/// The error for two neighbouring rows whose times go the wrong way.
pub fn out_of_order(table: &Table, keys: &Keys, row: usize, other: usize) -> DataError {
    let [above, below] = [row.min(other), row.max(other)].map(|row| written_time(table, keys, row));
    let problem = format!("{below} comes after {above}, out of time order");
    refusal(table, keys, row.max(other), problem, "sort the rows, name their records with --group")
}
