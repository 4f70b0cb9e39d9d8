//! A run's screen. Start at [`ShownRun`], its state, and at [`draw`].
//!
//! ```text
//! header: the run, its state, the epoch and the clock
//! tabs
//! the chosen view
//! message: a notice, why training ended, or a hint
//! key bar
//! ```
//!
//! Each file of `views` lays out one view, and each of `pane` draws one box.

mod field;
mod footer;
mod header;
mod pane;
mod playback;
mod shown;
mod viewport;
mod views;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

pub use self::field::{Field, neighbour, possible_inputs, resize};
pub use self::shown::ShownRun;
use super::draw::Canvas;
use crate::run::protocol::{Line, PerSplit};

/// The splits' names where room is short.
const SHORT_SPLITS: PerSplit<&str> = PerSplit::new("train", "val", "test");

/// Draws the whole screen. `owns_run` tells whether quitting stops the run.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    run: &mut ShownRun,
    notice: Option<&Line>,
    owns_run: bool,
) {
    let [header, tabs, body, message, key_bar] =
        Layout::vertical([Length(1), Length(1), Fill(1), Length(1), Length(1)]).areas(area);
    header::status_line(canvas, header, run);
    header::tabs(canvas, tabs, run);
    views::draw(canvas, body, run);
    footer::message(canvas, message, run, notice);
    footer::key_bar(canvas, key_bar, run, owns_run);
}
