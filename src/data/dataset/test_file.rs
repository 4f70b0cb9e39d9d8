//! Test rows that come in a file of their own, and may repeat rows that were trained on.

use std::collections::{HashMap, HashSet};

use super::met::repeated_rows;
use super::splitting::{rows_with_history, rows_with_targets};
use crate::data::column::hashes::cell_keys;
use crate::data::table::Column;
use crate::data::{Codec, DataError, HeldOut, Note, Part, SplitBy, Table};

/// The usable rows of a test file.
pub struct TestFile {
    pub part: Part,
    /// The table row of each row of `part`.
    rows: Vec<usize>,
    /// The key of each table row's group, if the file has that column.
    groups: Option<Vec<u64>>,
}

impl TestFile {
    /// Encodes the table. `group` names the training file's column of groups.
    pub fn read(
        table: &Table,
        codec: &Codec,
        group: Option<&str>,
        class_weights: Option<&[f64]>,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let mut own_notes = table.reading.notes.clone();
        let bound = codec.bind(table, &mut own_notes)?;
        let names = codec.target_names();
        let matched = codec.layout.matched(table, &names)?;
        let targets: Vec<usize> =
            names.iter().map(|name| matched.require(table, name)).collect::<Result<_, _>>()?;
        let timeline = bound.records.as_ref().map(|records| &records.timeline);
        let rows = match codec.series.as_ref().zip(timeline) {
            Some((series, timeline)) => {
                rows_with_history(table, &targets, timeline, series.aim, series.reach())?
            }
            None => {
                rows_with_targets(table, &targets, codec.takes_partial_targets, &mut own_notes)?
            }
        };
        bound.review(&bound.rows_read(&rows), &mut own_notes);
        notes.extend(own_notes.iter().map(|note| Note::info(format!("Test rows: {}", note.text))));

        let group = group.and_then(|name| matched.get(name));
        let groups: Option<Vec<u64>> =
            group.map(|column| cell_keys(&table.columns[column]).collect());
        let mut first_of_group = HashMap::new();
        let unit = |row: usize| match &groups {
            Some(keys) => *first_of_group.entry(keys[row]).or_insert(row as u32),
            None => timeline.map_or(row, |timeline| timeline.place(row)) as u32,
        };
        let unit_of: Vec<u32> = (0..table.rows()).map(unit).collect();
        Ok(Self { part: Part::new(&bound, &rows, &unit_of, class_weights)?, rows, groups })
    }

    /// Removes the rows that repeat those `seen` in this run, or that its starting weights have
    /// met, and returns their number.
    pub fn remove_met_rows(&mut self, seen: [&Part; 2], was_met: &[bool]) -> usize {
        let is_repeated = repeated_rows(&self.part, seen);
        let mut kept: Vec<usize> = (0..self.rows.len()).collect();
        kept.retain(|&at| !is_repeated[at] && !was_met[self.rows[at]]);
        let removed = self.rows.len() - kept.len();
        if removed > 0 {
            self.part = self.part.select(&kept);
            self.rows = kept.iter().map(|&at| self.rows[at]).collect();
        }
        removed
    }

    /// Makes `held_out` tell of these rows, if there are any. `group` is the main table's column of
    /// groups, and `train` are its training rows.
    pub fn describe_in(&self, held_out: &mut HeldOut, group: Option<&Column>, train: &[usize]) {
        if self.rows.is_empty() {
            return;
        }
        held_out.by = SplitBy::Given;
        held_out.rows = self.rows.len();
        held_out.rows_sharing_a_unit = 0;
        if let Some((own_keys, group)) = self.groups.as_ref().zip(group) {
            let keys: Vec<u64> = cell_keys(group).collect();
            let trained: HashSet<u64> = train.iter().map(|&row| keys[row]).collect();
            let sharing = self.rows.iter().filter(|&&row| trained.contains(&own_keys[row]));
            held_out.rows_sharing_a_unit = sharing.count();
        }
    }
}
