//! What is odd about the inputs of some rows: cells that were filled, labels that are unknown, and
//! values outside the training range. The counts add up over the parts of a stream.

use std::collections::{BTreeMap, BTreeSet};

use super::MatchedTable;
use crate::data::error::quoted;
use crate::data::note::few;
use crate::data::{Codec, Input, Note};
use crate::text::{brief, counted, listed};

const LABELS_SHOWN: usize = 5;
/// No more distinct labels than this are counted, so that memory does not grow with a stream.
const MOST_LABELS_KEPT: usize = 1000;

/// Inputs go by their places in the codec.
#[derive(Default)]
pub struct InputFindings {
    rows: usize,
    cells_filled: BTreeMap<usize, usize>,
    unknown_labels: BTreeMap<usize, UnknownLabels>,
    inputs_outside: BTreeSet<usize>,
    rows_outside: usize,
    first_line_outside: Option<usize>,
}

#[derive(Default)]
struct UnknownLabels {
    rows: usize,
    labels: BTreeSet<String>,
}

impl InputFindings {
    /// Looks at these rows of a table.
    pub(super) fn add(&mut self, bound: &MatchedTable, rows: &[usize]) {
        self.rows += rows.len();
        self.count_filled(bound, rows);
        let mut is_outside = vec![false; bound.table.rows()];
        for (index, (input, values)) in bound.codec.inputs.iter().zip(&bound.inputs).enumerate() {
            let cells = &bound.table.columns[bound.columns[index]];
            for &row in rows {
                match input {
                    Input::Number(own) if values[row] < own.min || values[row] > own.max => {
                        is_outside[row] = true;
                        self.inputs_outside.insert(index);
                    }
                    Input::Category(own) if values[row] == own.labels.len() as f64 => {
                        self.unknown_labels.entry(index).or_default().add(&cells.text(row));
                    }
                    _ => {}
                }
            }
        }
        self.rows_outside += is_outside.iter().filter(|&&is| is).count();
        if let Some(first) = is_outside.iter().position(|&is| is) {
            self.first_line_outside.get_or_insert(bound.table.line(first));
        }
    }

    /// Counts the missing cells of each input in these rows.
    pub(super) fn count_filled(&mut self, bound: &MatchedTable, rows: &[usize]) {
        let targets = bound.codec.target_names();
        for (index, (input, values)) in bound.codec.inputs.iter().zip(&bound.inputs).enumerate() {
            // The gaps in a series' targets have a note of their own.
            if bound.records.is_some() && targets.iter().any(|name| name == input.name()) {
                continue;
            }
            let missing = rows.iter().filter(|&&row| values[row].is_nan()).count();
            if missing > 0 {
                *self.cells_filled.entry(index).or_default() += missing;
            }
        }
    }

    /// A note on each kind of finding so far.
    pub fn notes(&self, codec: &Codec) -> Vec<Note> {
        let mut notes = Vec::from_iter(self.filled_note(codec));
        notes.extend(self.empty_note(codec));
        for (&index, unknown) in &self.unknown_labels {
            notes.push(unknown.note(codec.inputs[index].name()));
        }
        notes.extend(self.outside_note(codec));
        notes
    }

    /// Tells of the missing cells that were counted, if any were.
    pub(super) fn filled_note(&self, codec: &Codec) -> Option<Note> {
        if self.cells_filled.is_empty() {
            return None;
        }
        let cells = counted(self.cells_filled.values().sum(), "missing cell");
        let column = |(&index, count): (&usize, _)| {
            format!("{} ({count})", quoted(codec.inputs[index].name()))
        };
        let columns = few(&Vec::from_iter(self.cells_filled.iter().map(column)));
        let bridged =
            if codec.is_sequential() { "from the rows on either side, or else " } else { "" };
        Some(Note::info(format!("Filled {cells} {bridged}with the training average: {columns}.")))
    }

    /// A whole file with such an input is refused, but a stream or a program's batch may lack it by
    /// chance.
    fn empty_note(&self, codec: &Codec) -> Option<Note> {
        let empty = self.cells_filled.iter().filter(|&(_, &count)| count == self.rows);
        let names: Vec<String> =
            empty.map(|(&index, _)| quoted(codec.inputs[index].name())).collect();
        if names.is_empty() {
            return None;
        }
        Some(Note::warning(format!(
            "No row has a value for {}, so no answer can depend on it.",
            few(&names)
        )))
    }

    fn outside_note(&self, codec: &Codec) -> Option<Note> {
        let first_line = self.first_line_outside?;
        let mut ranges = Vec::new();
        for &index in &self.inputs_outside {
            if let Input::Number(own) = &codec.inputs[index] {
                let name = quoted(&own.name);
                ranges.push(format!("{name} ({} to {})", brief(own.min), brief(own.max)));
            }
        }
        Some(Note::warning(format!(
            "Inputs lie outside the training range in {}, first on line {first_line}, and \
             predictions there are less sure: {}.",
            counted(self.rows_outside, "row"),
            few(&ranges)
        )))
    }
}

impl UnknownLabels {
    fn add(&mut self, label: &str) {
        self.rows += 1;
        if self.labels.len() < MOST_LABELS_KEPT {
            self.labels.insert(label.into());
        }
    }

    fn note(&self, input: &str) -> Note {
        let labels = self.labels.iter().map(|label| quoted(label));
        let labels = if self.labels.len() < MOST_LABELS_KEPT {
            listed(labels, LABELS_SHOWN)
        } else {
            listed(labels.take(LABELS_SHOWN), LABELS_SHOWN) + " and many more"
        };
        Note::warning(format!(
            "{} has labels not seen in training in {}, taken as missing: {labels}.",
            quoted(input),
            counted(self.rows, "row"),
        ))
    }
}
