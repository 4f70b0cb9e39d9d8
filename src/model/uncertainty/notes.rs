//! What is said, unasked, of rows that are unlike those in training.

use super::familiarity::FAR;
use crate::data::{Encoded, Note};
use crate::model::Model;
use crate::text::{counted, listed, thousands};

const MOST_LINES: usize = 5;

impl Model {
    pub fn on_unfamiliar_rows(&self, rows: &Encoded) -> Vec<Note> {
        let Some(novelty) = self.novelty(rows.inputs.as_ref()) else { return Vec::new() };
        let counted_lines = |is_meant: fn(f64) -> bool| {
            let mut meant: Vec<usize> =
                (0..novelty.len()).filter(|&row| is_meant(novelty[row])).collect();
            meant.sort_by(|&a, &b| novelty[b].total_cmp(&novelty[a]));
            let lines = listed(meant.iter().map(|&row| rows.lines[row].to_string()), MOST_LINES);
            let (verb, noun) = if meant.len() == 1 { ("is", "line") } else { ("are", "lines") };
            let [some, all] = [thousands(meant.len() as u64), counted(novelty.len(), "row")];
            (!meant.is_empty())
                .then(|| format!("{some} of {all} ({noun} {lines}) {verb} unfamiliar"))
        };
        let far = counted_lines(|novelty| novelty >= FAR).map(|rows| {
            Note::warning(format!("{rows}: far outside the training rows, in range or in the combination of inputs, where an answer is a guess."))
        });
        let near = counted_lines(|novelty| (1.0..FAR).contains(&novelty));

        let near = near
            .map(|rows| Note::info(format!("{rows}, but only barely outside the training rows.")));
        far.into_iter().chain(near).collect()
    }
}
