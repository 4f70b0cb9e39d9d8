//! What is said, unasked, of rows that are unlike those in training.

use super::familiarity::FAR;
use crate::data::{Encoded, Note};
use crate::model::Model;
use crate::text::{counted, listed, thousands};

const MOST_LINES: usize = 5;

impl Model {
    /// A warning of the rows that lie far outside the training rows, and a note of those just
    /// outside.
    pub fn on_unfamiliar_rows(&self, rows: &Encoded) -> Vec<Note> {
        let Some(novelty) = self.novelty(rows.inputs.as_ref()) else { return Vec::new() };
        let mut notes = Vec::new();
        if let Some(far) = unfamiliar(rows, &novelty, |novelty| novelty >= FAR) {
            notes.push(Note::warning(format!(
                "{far}: far outside the training rows, in range or in the combination of inputs, \
                 where an answer is a guess."
            )));
        }
        if let Some(near) = unfamiliar(rows, &novelty, |novelty| (1.0..FAR).contains(&novelty)) {
            notes.push(Note::info(format!("{near}, but only barely outside the training rows.")));
        }
        notes
    }
}

/// A clause that counts the rows whose novelty `is_meant`, and lists the lines of the strangest.
fn unfamiliar(rows: &Encoded, novelty: &[f64], is_meant: fn(f64) -> bool) -> Option<String> {
    let mut meant: Vec<usize> = (0..novelty.len()).filter(|&row| is_meant(novelty[row])).collect();
    meant.sort_by(|&a, &b| novelty[b].total_cmp(&novelty[a]));
    let lines = listed(meant.iter().map(|&row| rows.lines[row].to_string()), MOST_LINES);
    let all = counted(novelty.len(), "row");
    match meant.len() {
        0 => None,
        1 => Some(format!("1 of {all} (line {lines}) is unfamiliar")),
        some => Some(format!("{} of {all} (lines {lines}) are unfamiliar", thousands(some as u64))),
    }
}
