//! What is said, unasked, of rows that are unlike those in training. The counts add up over the
//! parts of a stream.

use crate::data::{Encoded, Note};
use crate::model::{FAR, Model};
use crate::text::{counted, thousands};

/// One more may be shown, in place of "and 1 more".
const LINES_SHOWN: usize = 5;

#[derive(Default)]
pub struct UnfamiliarRows {
    all_rows: usize,
    far: Tally,
    near: Tally,
}

#[derive(Default)]
struct Tally {
    rows: usize,
    /// The novelty and the line of the furthest few, the furthest first.
    furthest: Vec<(f64, u32)>,
}

impl UnfamiliarRows {
    pub fn add(&mut self, model: &Model, rows: &Encoded) {
        let Some(novelties) = model.novelty_beyond_edge(rows.inputs.as_ref()) else { return };
        self.all_rows += novelties.len();
        for (novelty, &line) in novelties.into_iter().zip(&rows.lines) {
            if novelty >= FAR {
                self.far.add(novelty, line);
            } else if novelty >= 1.0 {
                self.near.add(novelty, line);
            }
        }
    }

    pub fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if let Some(rows) = self.far.phrase(self.all_rows) {
            notes.push(Note::warning(format!(
                "{rows}: far outside the training rows, in range or in the combination of inputs, \
                 where an answer is a guess."
            )));
        }
        if let Some(rows) = self.near.phrase(self.all_rows) {
            notes.push(Note::info(format!("{rows}, but only barely outside the training rows.")));
        }
        notes
    }
}

impl Tally {
    fn add(&mut self, novelty: f64, line: u32) {
        self.rows += 1;
        let place = self.furthest.partition_point(|&(other, _)| other >= novelty);
        if place <= LINES_SHOWN {
            self.furthest.insert(place, (novelty, line));
            self.furthest.truncate(LINES_SHOWN + 1);
        }
    }

    /// Such as `2 of 40 rows (lines 7, 3) are unfamiliar`.
    fn phrase(&self, all_rows: usize) -> Option<String> {
        let lines: Vec<String> = self.furthest.iter().map(|(_, line)| line.to_string()).collect();
        let which = match self.rows {
            0 => return None,
            1 => format!("(line {}) is", lines[0]),
            rows if rows == lines.len() => format!("(lines {}) are", lines.join(", ")),
            rows => {
                let shown = lines[..LINES_SHOWN].join(", ");
                format!("(lines {shown} and {} more) are", rows - LINES_SHOWN)
            }
        };
        let some = thousands(self.rows as u64);
        Some(format!("{some} of {} {which} unfamiliar", counted(all_rows, "row")))
    }
}
