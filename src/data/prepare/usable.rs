//! The rows of a table that can be trained on or scored.

use crate::data::encode::too_short;
use crate::data::series::TimeOrder;
use crate::data::{Aim, DataError, Note, Table};
use crate::text::counted;

/// The rows that have all their `targets`. The others get a note.
pub fn rows_with_targets(
    table: &Table,
    targets: &[usize],
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>, DataError> {
    let (rows, dropped): (Vec<usize>, Vec<usize>) =
        (0..table.rows()).partition(|&row| has_targets(table, targets, row));
    if rows.is_empty() {
        let way_out = "check --target and --missing";
        return Err(DataError::content(&table.name, "no row has all the targets", way_out));
    }
    if let Some(&first) = dropped.first() {
        notes.push(Note::omission(format!(
            "Dropped {} with a missing target, first on line {}.",
            counted(dropped.len(), "row"),
            table.line(first)
        )));
    }
    Ok(rows)
}

/// The rows of a series that have their `targets`, and the rows before them that delays of up to
/// `reach` read.
pub fn rows_with_history(
    table: &Table,
    targets: &[usize],
    timeline: &TimeOrder,
    aim: Aim,
    reach: usize,
) -> Result<Vec<usize>, DataError> {
    let is_known = |row: usize| has_targets(table, targets, row);
    let mut rows = timeline.predictable(aim, reach, is_known);
    rows.retain(|&row| is_known(row));
    if rows.is_empty() {
        return Err(too_short(table, reach.max(1) + 1));
    }
    Ok(rows)
}

fn has_targets(table: &Table, targets: &[usize], row: usize) -> bool {
    targets.iter().all(|&column| table.columns[column].has(row))
}
