//! A study as a race. Start at [`Race`], which holds the study's [`Leaderboard`] and the user's
//! place.
//!
//! ```text
//! header: the study, its state and how far it has come
//! the median curve of each entry  │  every start of the chosen entry
//! the leaderboard
//! the verdict
//! key bar
//! ```

mod board;
mod chrome;
mod curves;
mod replay;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Instant;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use super::draw::{Canvas, padded};
use super::theme::{Shade, Theme};
use crate::run::protocol::{EntryResult, Leaderboard, Line};

/// As many as there are colours.
const COLOURED: usize = 6;

/// A study on show.
pub struct Race {
    pub folder: PathBuf,
    pub board: Leaderboard,
    /// The number of the entry that the user chose; until they do, the leader is on show.
    chosen: Option<usize>,
    /// When the curves began to be uncovered, for as long as that lasts.
    played_from: Option<Instant>,
}

impl Race {
    /// With the leader chosen. A study that has a pace is played at it.
    pub fn new(folder: PathBuf, board: Leaderboard) -> Self {
        let played_from = board.pace.map(|_| Instant::now());
        Self { folder, board, chosen: None, played_from }
    }

    /// Chooses the entry this many lines further down.
    pub fn move_by(&mut self, lines: isize) {
        let place = self.place().saturating_add_signed(lines).min(self.board.entries.len() - 1);
        self.chosen = Some(self.board.entries[place].number);
    }

    fn place(&self) -> usize {
        self.board.entries.iter().position(|entry| Some(entry.number) == self.chosen).unwrap_or(0)
    }

    /// The chosen one.
    pub fn entry(&self) -> &EntryResult {
        &self.board.entries[self.place()]
    }

    /// The entries that the chosen one is ranked among.
    fn rivals(&self) -> impl DoubleEndedIterator<Item = &EntryResult> + Clone {
        let group = &self.entry().group;
        self.board.entries.iter().filter(move |entry| entry.group == *group)
    }

    /// The chosen entry and the leaders have a colour each; the others are faint.
    fn palette(&self, theme: &Theme) -> impl Fn(&EntryResult) -> Style + use<> {
        let chosen = self.entry().number;
        let theme = *theme;
        let others = self.rivals().map(|entry| entry.number).filter(|&number| number != chosen);
        let mut coloured: Vec<usize> = others.take(COLOURED - 1).chain([chosen]).collect();
        coloured.sort_unstable();
        move |entry| match coloured.binary_search(&entry.number) {
            Ok(index) => theme.fg(Shade::class(index)),
            Err(_) => theme.faint(),
        }
    }

    /// Draws the whole screen.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, notice: Option<&Line>) {
        let verdict = chrome::verdict(&self.board, notice, canvas.theme, area.width - 2);
        let foot = (verdict.len() as u16).clamp(1, area.height / 6);
        let rows = (self.board.entries.len() as u16 + 3).min((area.height - foot - 2) / 2).max(4);
        let [header, charts, table, foot, keys] =
            Layout::vertical([Length(1), Fill(1), Length(rows), Length(foot), Length(1)])
                .areas(area);
        chrome::header(canvas, header, &self.board);
        if let Some(epoch) = self.epoch() {
            replay::draw(canvas, charts.union(foot), self, epoch);
        } else {
            curves::draw(canvas, charts, self);
            board::draw(canvas, table, self);
            canvas.lines(padded(foot), verdict);
        }
        chrome::key_bar(canvas, keys, &self.board);
    }
}
