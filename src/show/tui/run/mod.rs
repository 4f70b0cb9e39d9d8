//! A run's screen. Start at [`ShownRun`], its state, and at [`draw`].
//!
//! ```text
//! header: the run, its state, the epoch and the clock
//! tabs
//! the chosen view
//! message: a notice, why training ended, or a hint
//! a step of the lesson, if there is one
//! key bar
//! ```
//!
//! Each file of `views` lays out one view, and each of `pane` draws one box.

mod comparing;
mod field;
mod footer;
mod header;
mod lesson;
mod pane;
mod playback;
mod shown;
mod viewport;
mod views;
mod walk;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

pub use self::comparing::Comparing;
pub use self::field::{Field, neighbour, possible_inputs, resize};
pub use self::header::window_title;
pub use self::shown::ShownRun;
pub use self::views::data::chosen_column;
use super::action::View;
use super::draw::Canvas;
use crate::run::protocol::{Line, PerSplit};

/// The splits' names where room is short.
const SHORT_SPLITS: PerSplit<&str> = PerSplit::new("train", "val", "test");

/// Draws the whole screen. `owns_run` tells whether quitting stops the run.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    run: &mut ShownRun,
    comparing: &Comparing,
    notice: Option<&Line>,
    owns_run: bool,
) {
    let heights =
        [Length(1), Length(1), Fill(1), Length(1), Length(lesson::height(run)), Length(1)];
    let [header, tabs, body, message, lesson, key_bar] = Layout::vertical(heights).areas(area);
    header::status_line(canvas, header, run);
    header::tabs(canvas, tabs, run);
    match run.view {
        View::Tries => comparing.draw_tries(canvas, body),
        View::Rates => comparing.draw_race(canvas, body),
        _ => views::draw(canvas, body, run),
    }
    footer::message(canvas, message, run, notice);
    lesson::draw(canvas, lesson, run);
    footer::key_bar(canvas, key_bar, run, owns_run);
    if canvas.theme.ascii && (run.view == View::Inside || !lesson.is_empty()) {
        spell_symbols(canvas, body.union(lesson));
    }
}

/// Elsewhere a Greek letter is the user's text, and stays.
fn spell_symbols(canvas: &mut Canvas, area: Rect) {
    for place in area.positions() {
        let cell = &mut canvas.buffer[place];
        let symbols = [("δ", 'd'), ("Δ", 'D'), ("Σ", 'S'), ("·", '*'), ("−", '-')];
        if let Some((_, letter)) = symbols.into_iter().find(|(symbol, _)| *symbol == cell.symbol())
        {
            cell.set_char(letter);
        }
    }
}
