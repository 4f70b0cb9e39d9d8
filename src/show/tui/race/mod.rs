//! A study as a race. Start at [`Race`], which holds the study's [`Leaderboard`] and the user's
//! place.
//!
//! ```text
//! header: the study, its state and how far it has come
//! the median curve of each entry
//! the leaderboard
//! the verdict
//! key bar
//! ```

mod chrome;
mod replay;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Instant;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::comparison::Comparison;
use super::draw::{Canvas, padded};
use crate::run::protocol::{EntryResult, Leaderboard, Line};

/// A study on show.
pub struct Race {
    pub folder: PathBuf,
    pub board: Leaderboard,
    pub comparison: Comparison,
    /// When the curves began to be uncovered, for as long as that lasts.
    played_from: Option<Instant>,
}

impl Race {
    /// With the leader chosen. A study that has a pace is played at it.
    pub fn new(folder: PathBuf, board: Leaderboard) -> Self {
        let played_from = board.pace.map(|_| Instant::now());
        let mut comparison = Comparison::default();
        comparison.take_board(&board);
        Self { folder, board, comparison, played_from }
    }

    /// Takes a later board. The choice stays with its entry.
    pub fn take_board(&mut self, board: Leaderboard) {
        self.comparison.take_board(&board);
        self.board = board;
    }

    /// The chosen one.
    pub fn entry(&self) -> &EntryResult {
        &self.board.entries[self.comparison.place()]
    }

    /// Draws the whole screen.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, notice: Option<&Line>) {
        let verdict = chrome::verdict(&self.board, notice, canvas.theme, area.width - 2);
        let foot = (verdict.len() as u16).clamp(1, area.height / 6);
        let [header, body, foot, keys] =
            Layout::vertical([Length(1), Fill(1), Length(foot), Length(1)]).areas(area);
        chrome::header(canvas, header, &self.board);
        let basis = format!("medians, on the {} rows", self.board.basis.word());
        if let Some(epoch) = self.epoch() {
            self.comparison.draw_chart(
                canvas,
                body.union(foot),
                Some(epoch.min(self.last_epoch()) as u64),
            );
        } else {
            self.comparison.draw(canvas, body, "Leaderboard", &basis);
            canvas.lines(padded(foot), verdict);
        }
        chrome::key_bar(canvas, keys, &self.board);
    }
}
