//! A study as a race. Of the study it holds a [`Leaderboard`], which it asks for again and again.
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
#[cfg(test)]
mod tests;

use std::io;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin};
use ratatui::style::Style;

use super::Terminal;
use super::draw::Canvas;
use super::input::Input;
use super::theme::{Ink, Theme};
use crate::protocol::{EntryResult, Leaderboard, Line};

const REFRESH: Duration = Duration::from_millis(120);
const IDLE_REFRESH: Duration = Duration::from_secs(1);
const SMALLEST: (u16, u16) = (40, 12);
/// As many as there are inks.
const COLOURED: usize = 6;
const PAGE: usize = 10;

pub struct Race {
    pub board: Leaderboard,
    /// The number of the entry that the user chose; until they do, the leader is on show.
    chosen: Option<usize>,
    /// Whether it was unfinished when it came on show.
    awaits_end: bool,
    /// Shown until the next key.
    pub notice: Option<Line>,
}

/// What the user wants of whoever runs the study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceRequest {
    /// The entry with this number, in the dashboard.
    Open(usize),
    /// The run that a search has ended in, in the dashboard.
    Blend,
    /// Stop the work if it goes on, or else take it up.
    Toggle,
    Detach,
    Quit,
    Signalled(i32),
}

impl Race {
    pub fn new(board: Leaderboard) -> Self {
        Self { awaits_end: !board.is_complete(), board, chosen: None, notice: None }
    }

    /// Shows the race until the user wants something that it cannot do itself.
    pub fn show<E: From<io::Error>>(
        &mut self,
        terminal: &mut Terminal,
        mut latest: impl FnMut() -> Result<Leaderboard, E>,
    ) -> Result<RaceRequest, E> {
        let mut due = Instant::now();
        loop {
            let is_due = due <= Instant::now();
            if is_due {
                self.board = latest()?;
            }
            if self.board.blends && self.board.is_complete() && self.awaits_end {
                return Ok(RaceRequest::Blend);
            }
            if terminal.inputs.is_empty() {
                terminal.draw(|buffer, theme| self.draw(buffer, theme))?;
            }
            if is_due {
                let pause = if self.board.workers > 0 { REFRESH } else { IDLE_REFRESH };
                due = terminal.rested.max(Instant::now() + pause);
            }
            match terminal.inputs.recv_deadline(due) {
                Ok(Input::Key(key)) => {
                    if let Some(request) = self.press(key) {
                        return Ok(request);
                    }
                }
                Ok(Input::Paper(paper)) => terminal.theme.paper = paper,
                Ok(Input::Suspend) => terminal.suspend()?,
                Ok(Input::Signal(signal)) => return Ok(RaceRequest::Signalled(signal)),
                Err(error) if error.is_disconnected() => return Err(io::Error::other(error).into()),
                Ok(Input::Resize) | Err(_) => {}
            }
        }
    }

    fn press(&mut self, key: KeyEvent) -> Option<RaceRequest> {
        self.notice = None;
        let (place, last) = (self.place(), self.board.entries.len() - 1);
        let place = match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                return Some(RaceRequest::Signalled(signal_hook::consts::SIGINT));
            }
            KeyCode::Char('q') => return Some(RaceRequest::Quit),
            KeyCode::Char('d') => return Some(RaceRequest::Detach),
            KeyCode::Char(' ') if !self.board.is_complete() => return Some(RaceRequest::Toggle),
            KeyCode::Enter if self.board.blends => {
                return self.board.is_complete().then_some(RaceRequest::Blend);
            }
            KeyCode::Enter => return Some(RaceRequest::Open(self.entry().number)),
            KeyCode::Up | KeyCode::Char('k') => place.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => place + 1,
            KeyCode::PageUp => place.saturating_sub(PAGE),
            KeyCode::PageDown => place + PAGE,
            KeyCode::Home => 0,
            KeyCode::End => last,
            _ => return None,
        };
        self.chosen = Some(self.board.entries[place.min(last)].number);
        None
    }

    fn place(&self) -> usize {
        self.board.entries.iter().position(|entry| Some(entry.number) == self.chosen).unwrap_or(0)
    }

    fn entry(&self) -> &EntryResult {
        &self.board.entries[self.place()]
    }

    /// The entries that the chosen one is ranked among.
    fn rivals(&self) -> impl DoubleEndedIterator<Item = &EntryResult> + Clone {
        let group = &self.entry().group;
        self.board.entries.iter().filter(move |entry| entry.group == *group)
    }

    /// The chosen entry and the leaders have an ink each; the rest of the field is faint.
    fn palette(&self, theme: &Theme) -> impl Fn(&EntryResult) -> Style + use<> {
        let (chosen, theme) = (self.entry().number, *theme);
        let others = self.rivals().map(|entry| entry.number).filter(|&number| number != chosen);
        let mut coloured: Vec<usize> = others.take(COLOURED - 1).chain([chosen]).collect();
        coloured.sort_unstable();
        move |entry| match coloured.binary_search(&entry.number) {
            Ok(index) => theme.ink(Ink::class(index)),
            Err(_) => theme.faint(),
        }
    }

    fn draw(&self, buffer: &mut Buffer, theme: &Theme) {
        let area = buffer.area;
        let canvas = &mut Canvas { buffer, theme };
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let (width, height) = SMALLEST;
            return canvas.placeholder(
                area,
                &format!("The window is too small: a study needs {width}×{height}."),
            );
        }
        let verdict = chrome::verdict(self, theme, area.width - 2);
        let foot = (verdict.len() as u16).clamp(1, area.height / 6);
        let rows = (self.board.entries.len() as u16 + 3).min((area.height - foot - 2) / 2).max(4);
        let [header, charts, table, foot, keys] =
            Layout::vertical([Length(1), Fill(1), Length(rows), Length(foot), Length(1)])
                .areas(area);
        chrome::header(canvas, header, &self.board);
        curves::draw(canvas, charts, self);
        board::draw(canvas, table, self);
        canvas.lines(foot.inner(Margin::new(1, 0)), verdict);
        chrome::key_bar(canvas, keys, &self.board);
    }
}
