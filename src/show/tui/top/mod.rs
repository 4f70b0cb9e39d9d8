//! The top: what is running, what has run, the files here and the presets. Start at [`Top`].
//!
//! ```text
//! header
//! the list                 │ the marked runs compared, or the chosen one's curve
//! a notice, or the chosen line in full
//! key bar
//! ```

mod list;

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::action::{Action, View};
use super::catalog::{Listing, Request, Section};
use super::comparison::Comparison;
use super::draw::{Canvas, padded, plain, span, wrap};
use super::{key_bar, keys};
use crate::run::protocol::{self, Contender, Tone};

/// Older runs are found by narrowing.
const RECENT: usize = 10;

/// The catalog's listings, and the user's place among them.
#[derive(Default)]
pub struct Top {
    listings: Vec<Listing>,
    /// What the user chose; until they do, the first line.
    chosen: Option<Request>,
    /// The folders of the marked runs.
    pub marked: Vec<PathBuf>,
    /// Only names that hold this are listed.
    pub filter: Option<String>,
    /// The chart's axis has seconds, and not epochs.
    pub is_by_seconds: bool,
}

impl Top {
    /// Takes new listings. True if anything has changed.
    pub fn update(&mut self, listings: Vec<Listing>) -> bool {
        let all_details = || listings.iter().filter_map(|listing| listing.details.as_ref());
        self.marked.retain(|folder| all_details().any(|details| details.folder == *folder));
        let has_changed = listings != self.listings;
        self.listings = listings;
        has_changed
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
        let chosen =
            shown.iter().position(|listing| Some(&listing.request) == self.chosen.as_ref());
        let is_named = |listing: &&Listing| Some(listing.choice.name.to_lowercase()) == self.filter;
        chosen.or_else(|| shown.iter().position(is_named)).unwrap_or(0)
    }

    /// None if the filter leaves no line.
    pub fn chosen(&self) -> Option<&Listing> {
        self.shown().get(self.place()).copied()
    }

    /// Chooses the listing this many lines further down.
    pub fn move_by(&mut self, lines: isize) {
        let shown = self.shown();
        let place = self.place().saturating_add_signed(lines).min(shown.len().saturating_sub(1));
        self.chosen = shown.get(place).map(|listing| listing.request.clone());
    }

    /// Marks a run or unmarks it, and moves on to the next.
    pub fn toggle_mark(&mut self, folder: PathBuf) {
        if self.marked.contains(&folder) {
            self.marked.retain(|marked| *marked != folder);
        } else {
            self.marked.push(folder);
        }
        self.move_by(1);
    }

    /// Whether a key is for the filter. A letter with no other meaning begins one, and after that
    /// any small letter goes on with it.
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

    /// Edits the filter.
    pub fn type_in(&mut self, key: KeyEvent) {
        self.chosen = None;
        let filter = self.filter.get_or_insert_default();
        if let KeyCode::Char(typed) = key.code {
            filter.extend(typed.to_lowercase());
        } else {
            filter.pop();
        }
        self.filter.take_if(|filter| filter.is_empty());
    }

    /// Draws the whole screen.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, notice: Option<&protocol::Line>) {
        let theme = canvas.theme;
        let [header, body, foot, bar] =
            Layout::vertical([Length(1), Fill(1), Length(2), Length(1)]).areas(area);
        let subtitle = match &self.filter {
            Some(filter) => plain(format!("  /{filter}")),
            None => span("  train a network on a table, and watch it learn", theme.quiet()),
        };
        canvas.line(header, Line::from(vec![span(" nntop", theme.accent().bold()), subtitle]));

        let [lines, chart] = self.layout(body).areas(body);
        list::draw(canvas, lines, self);
        if !chart.is_empty() {
            self.draw_comparison(canvas, chart);
        }

        let about = self.chosen().map(|listing| Tone::Aside.says(&listing.choice.about));
        if let Some(line) = notice.or(about.as_ref()) {
            canvas.lines(padded(foot), wrap(&line.text, theme.tone(line.tone), foot.width - 2));
        }
        key_bar::draw(canvas, bar, View::Top, |binding| {
            self.offers(binding.action()).then_some(binding.bar)
        });
    }

    /// Of the marked runs; or else the chosen one's curve.
    fn draw_comparison(&self, canvas: &mut Canvas, area: Rect) {
        let chosen = self.chosen().and_then(|listing| listing.details.as_ref());
        let all_details = self.listings.iter().filter_map(|listing| listing.details.as_ref());
        let marked = all_details.filter(|details| self.marked.contains(&details.folder));
        let shown = marked.chain(chosen.filter(|_| self.marked.is_empty()));
        let mut comparison = Comparison::default();
        let mut contenders: Vec<Contender> = Vec::new();
        for details in shown {
            let mut contender = details.contender.clone();
            // Runs in different places may have one name.
            if contenders.iter().any(|known| known.name == contender.name) {
                contender.name = details.folder.display().to_string();
            }
            if Some(details) == chosen {
                comparison.chosen = Some(contender.name.clone());
            }
            contenders.push(contender);
        }
        comparison.take_contenders("run", &contenders);
        comparison.is_by_seconds = self.is_by_seconds;
        if self.marked.is_empty() {
            comparison.draw_chart(canvas, area, None);
        } else {
            comparison.draw(canvas, area, "Marked", "");
        }
    }

    /// The list, and the curves beside or below it if there is room.
    fn layout(&self, area: Rect) -> Layout {
        let has_curves = self.listings.iter().any(|listing| listing.details.is_some());
        let least_height = if self.marked.is_empty() { 30 } else { 16 };
        if has_curves && area.width >= 160 {
            Layout::horizontal([Length(104), Fill(1)])
        } else if has_curves && area.height >= least_height {
            Layout::vertical([Fill(3), Fill(if self.marked.is_empty() { 2 } else { 7 })])
        } else {
            Layout::vertical([Fill(3), Length(0)])
        }
    }

    /// Whether a key does anything just now.
    fn offers(&self, action: Action) -> bool {
        match action {
            Action::Mark | Action::Remove => {
                self.chosen().is_some_and(|listing| listing.details.is_some())
            }
            Action::Stop => {
                self.chosen().is_some_and(|listing| listing.section == Section::Running)
            }
            Action::Back => self.filter.is_some(),
            _ => true,
        }
    }
}
