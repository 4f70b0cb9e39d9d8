//! The one way to compare: a table and a chart, of tries and branches, rates, marked runs or a
//! study's entries. Start at [`Comparison`].
//!
//! ```text
//! the curves of the chosen line and its rivals, by epochs or by seconds
//! a line for each, the best first, with the settings that differ
//! ```

mod chart;
mod ranking;
mod table;

use std::path::Path;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use super::catalog::Tries;
use super::draw::Canvas;
use super::theme::{Shade, Theme};
use crate::run::protocol::{Contender, EntryResult, Leaderboard, Quartiles, Trace};
use crate::show::view::{self, BEST, RECOMMENDED, StandingsColumn};

/// As many as there are colours.
const COLOURED: usize = 6;
/// More curves than this only blacken a chart.
const MOST_CURVES: usize = 40;

/// Contenders in order of merit, and the user's place among them.
#[derive(Default)]
pub struct Comparison {
    entrants: Vec<Entrant>,
    /// With a cell for each entrant.
    columns: Vec<StandingsColumn>,
    /// What the marks in the table mean.
    legend: String,
    /// The name of the one that the user chose; until they do, the leader is on show.
    pub chosen: Option<String>,
    /// The chart's axis has seconds, and not epochs.
    pub is_by_seconds: bool,
}

/// A contender as it is drawn.
#[derive(Default)]
struct Entrant {
    contender: Contender,
    /// Its place before they were ranked, which keeps its colour as ranks change.
    number: usize,
    /// What its curve is called.
    label: String,
    /// These three are of a study's trials.
    spread: Option<Quartiles>,
    ended: Vec<Trace>,
    under_way: Vec<Trace>,
}

impl Comparison {
    /// With the latest branch of the try in this `folder` chosen.
    pub fn of_tries(tries: &Tries, folder: &Path) -> Self {
        let shown = tries.all.iter().rfind(|one| one.folder == folder);
        let chosen = shown.map(|one| one.contender.name.clone());
        let mut comparison = Self { chosen, ..Self::default() };
        comparison.take_tries(tries);
        comparison
    }

    /// Takes the place of those before.
    pub fn take_tries(&mut self, tries: &Tries) {
        let contenders: Vec<_> = tries.all.iter().map(|one| one.contender.clone()).collect();
        self.take_contenders("try", &contenders);
    }

    /// Takes the place of those before. `noun` heads their names.
    pub fn take_contenders(&mut self, noun: &str, contenders: &[Contender]) {
        let order = ranking::order_of_merit(contenders);
        let ranked: Vec<&Contender> = order.iter().map(|&number| &contenders[number]).collect();
        let differing = ranking::differing_settings(&ranked);
        self.columns = ranking::contender_columns(noun, &ranked, &differing);
        let has_estimate = ranked.iter().any(|contender| contender.is_estimate);
        self.legend = if has_estimate { "≈ estimated".into() } else { String::new() };
        let entrant = |number: usize| Entrant {
            contender: contenders[number].clone(),
            number,
            label: ranking::curve_label(&contenders[number], &differing),
            ..Entrant::default()
        };
        self.entrants = order.into_iter().map(entrant).collect();
    }

    /// A study ranks its entries itself, and has more to say of them.
    pub fn take_board(&mut self, board: &Leaderboard) {
        let entrant = |entry: &EntryResult| {
            let stride = entry.curves.len().div_ceil(MOST_CURVES).max(1);
            let ended = entry.curves.iter().step_by(stride);
            Entrant {
                contender: board.contender(entry),
                number: entry.number,
                label: entry.label.clone(),
                spread: entry.error(board.basis),
                ended: ended.map(|curve| board.trace(entry, curve)).collect(),
                under_way: entry.running.iter().map(|curve| board.trace(entry, curve)).collect(),
            }
        };
        self.entrants = board.entries.iter().map(entrant).collect();
        self.columns = view::standings(board);
        self.legend = if board.blends {
            format!("{BEST} best alone")
        } else {
            format!("{BEST} best  {RECOMMENDED} smallest within the noise")
        };
    }

    /// Chooses the one this many lines further down.
    pub fn move_by(&mut self, lines: isize) {
        let last = self.entrants.len().saturating_sub(1);
        let place = self.place().saturating_add_signed(lines).min(last);
        self.chosen = self.entrants.get(place).map(|entrant| entrant.contender.name.clone());
    }

    /// Of the chosen one, counted from the top of the table.
    pub fn place(&self) -> usize {
        let is_chosen = |entrant: &Entrant| Some(&entrant.contender.name) == self.chosen.as_ref();
        self.entrants.iter().position(is_chosen).unwrap_or(0)
    }

    /// The chosen one, if there are any.
    pub fn contender(&self) -> Option<&Contender> {
        self.entrants.get(self.place()).map(|entrant| &entrant.contender)
    }

    /// The chosen one, and then those that it is ranked among.
    fn rivals(&self) -> Vec<&Entrant> {
        let Some(chosen) = self.entrants.get(self.place()) else { return Vec::new() };
        let is_rival = |other: &&Entrant| {
            other.number != chosen.number && other.contender.is_rival_of(&chosen.contender)
        };
        [chosen].into_iter().chain(self.entrants.iter().filter(is_rival)).collect()
    }

    /// The chosen one and the leaders have a colour each; the others are faint.
    fn palette(&self, theme: &Theme) -> impl Fn(&Entrant) -> Style + use<> {
        let theme = *theme;
        let mut coloured: Vec<usize> =
            self.rivals().iter().take(COLOURED).map(|entrant| entrant.number).collect();
        coloured.sort_unstable();
        move |entrant| match coloured.binary_search(&entrant.number) {
            Ok(index) => theme.fg(Shade::class(index)),
            Err(_) => theme.faint(),
        }
    }

    /// The rows in which the table shows every line.
    pub fn table_height(&self) -> u16 {
        (self.entrants.len() + 3).min(u16::MAX.into()) as u16
    }

    /// The chart, and below it the table with this `title` and `note`.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, title: &str, note: &str) {
        let rows = self.table_height().min(area.height / 2).max(4);
        let [chart, table] = Layout::vertical([Fill(1), Length(rows)]).areas(area);
        self.draw_chart(canvas, chart, None);
        self.draw_table(canvas, table, title, note);
    }
}
