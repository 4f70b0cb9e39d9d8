//! The top: what is running, what has run, the files here and the presets.
//!
//! ```text
//! header
//! the list                 │ the curves of the marked runs, or of the chosen one
//! a notice, or the chosen line in full
//! key bar
//! ```

mod curves;
mod list;

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::catalog::{Listing, Pick, Section};
use super::draw::{Canvas, plain, span, wrap};
use super::key_bar;
use super::keys::{self, Action, View};
use crate::protocol::{self, Tone};

/// Older runs are found by narrowing.
const RECENT: usize = 10;

#[derive(Default)]
pub struct Top {
    listings: Vec<Listing>,
    /// What the user chose; until they do, the first line.
    chosen: Option<Pick>,
    /// The folders of the marked runs.
    pub marked: Vec<PathBuf>,
    /// Only names that hold this are listed.
    pub filter: Option<String>,
}

impl Top {
    /// True if anything has changed.
    pub fn update(&mut self, listings: Vec<Listing>) -> bool {
        let records = || listings.iter().filter_map(|listing| listing.record.as_ref());
        self.marked.retain(|folder| records().any(|record| record.folder == *folder));
        std::mem::replace(&mut self.listings, listings) != self.listings
    }

    fn shown(&self) -> Vec<&Listing> {
        let mut recent = 0;
        let is_shown = |listing: &&Listing| match &self.filter {
            Some(filter) => listing.choice.name.to_lowercase().contains(filter),
            None => {
                recent += usize::from(listing.section == Section::Recent);
                listing.section != Section::Recent || recent <= RECENT
            }
        };
        self.listings.iter().filter(is_shown).collect()
    }

    fn place(&self) -> usize {
        let shown = self.shown();
        let chosen = shown.iter().position(|own| Some(&own.pick) == self.chosen.as_ref());
        let is_named = |own: &&Listing| Some(own.choice.name.to_lowercase()) == self.filter;
        chosen.or_else(|| shown.iter().position(is_named)).unwrap_or(0)
    }

    pub fn chosen(&self) -> Option<&Listing> {
        self.shown().get(self.place()).copied()
    }

    pub fn move_by(&mut self, lines: isize) {
        let shown = self.shown();
        let place = self.place().saturating_add_signed(lines).min(shown.len().saturating_sub(1));
        self.chosen = shown.get(place).map(|listing| listing.pick.clone());
    }

    pub fn toggle_mark(&mut self, folder: PathBuf) {
        match self.marked.iter().position(|marked| *marked == folder) {
            Some(at) => _ = self.marked.remove(at),
            None => self.marked.push(folder),
        }
        self.move_by(1);
    }

    /// A letter with no other meaning begins to narrow the list, and after that any small one goes on.
    pub fn takes_as_text(&self, key: KeyEvent) -> bool {
        let is_free = keys::action(key, View::Top).is_none();
        match key.code {
            KeyCode::Backspace => true,
            KeyCode::Char(typed) if keys::is_plain(key) => {
                is_free || (self.filter.is_some() && typed.is_lowercase())
            }
            _ => false,
        }
    }

    pub fn type_in(&mut self, key: KeyEvent) {
        self.chosen = None;
        let filter = self.filter.get_or_insert_default();
        match key.code {
            KeyCode::Char(typed) => filter.extend(typed.to_lowercase()),
            _ => _ = filter.pop(),
        }
        self.filter.take_if(|filter| filter.is_empty());
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, notice: Option<&protocol::Line>) {
        let theme = canvas.theme;
        let [header, body, foot, bar] =
            Layout::vertical([Length(1), Fill(1), Length(2), Length(1)]).areas(area);
        let subtitle = match &self.filter {
            Some(filter) => plain(format!("  /{filter}")),
            None => span("  train a network on a table, and watch it learn", theme.quiet()),
        };
        canvas.line(header, Line::from(vec![span(" nntop", theme.accent().bold()), subtitle]));

        let has_curves = self.listings.iter().any(|listing| listing.record.is_some());
        let is_tall = body.height >= 30 || (!self.marked.is_empty() && body.height >= 16);
        let [lines, chart] = if has_curves && body.width >= 160 {
            Layout::horizontal([Length(104), Fill(1)]).areas(body)
        } else {
            Layout::vertical([Fill(3), if has_curves && is_tall { Fill(2) } else { Length(0) }])
                .areas(body)
        };
        list::draw(canvas, lines, self);
        if !chart.is_empty() {
            curves::draw(canvas, chart, self);
        }

        let chosen = self.chosen();
        let about = chosen.map(|listing| Tone::Aside.says(&listing.choice.about));
        if let Some(line) = notice.or(about.as_ref()) {
            let lines = wrap(&line.text, theme.tone(line.tone), foot.width - 2);
            canvas.lines(foot.inner(Margin::new(1, 0)), lines);
        }
        key_bar::draw(canvas, bar, View::Top, |binding| {
            let applies = match binding.keys[0].1 {
                Action::Mark | Action::Remove => chosen?.record.is_some(),
                Action::Stop => chosen?.section == Section::Running,
                Action::Back => self.filter.is_some(),
                _ => true,
            };
            applies.then_some(binding.bar)
        });
    }
}
