//! The dashboard: the top, a race or a run. Of a trainer it holds a link and nothing else; of the
//! world outside, a [`Catalog`].
//!
//! `app` takes events and keys, `pane` draws its state, and [`dashboard`] decides when.

mod app;
mod ascii;
mod budget;
mod catalog;
mod chart;
mod draw;
mod field;
mod input;
mod key_bar;
mod keys;
mod look;
mod overlay;
mod pane;
mod playback;
mod profiler;
mod race;
mod scene;
mod screen;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod top;

use std::io;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{at, never, select_biased};

use self::app::{App, Redraw};
pub use self::app::{DashboardExit, ExitCause, LastRun};
use self::budget::Budget;
pub use self::catalog::{
    Catalog, Listing, OpenRun, OpenStudy, Opened, Parting, Pick, Question, Record, Section, Tries,
    Try,
};
use self::input::Input;
pub use self::look::Look;
pub use self::terminal::Terminal;
pub use self::theme::{DARK_PAPER, LIGHT_PAPER};

/// Shows a run or a study, or else the top, until the user leaves.
pub fn dashboard(
    terminal: &mut Terminal,
    first: Option<Opened>,
    catalog: Arc<dyn Catalog>,
) -> io::Result<DashboardExit> {
    let mut app = App::new(first, catalog);
    let mut budget = Budget::new(terminal.is_frugal);
    // What the user asked for is drawn at once, and other news within the link's budget.
    let mut is_urgent = true;
    let mut has_news = false;
    loop {
        if let Some(exit) = app.exit() {
            return Ok(exit);
        }
        let now = Instant::now();
        let due = [
            is_urgent.then_some(now),
            has_news.then_some(budget.next_frame),
            app.has_newer_picture().then_some(budget.next_picture.max(budget.next_frame)),
        ];
        let due = due.into_iter().flatten().min();
        if due.is_some_and(|due| due <= now) && terminal.inputs.is_empty() {
            let has_picture = app.compose(is_urgent || budget.next_picture <= now);
            let bytes = terminal.draw(|buffer, theme| screen::draw(buffer, theme, &mut app))?;
            budget.spend(bytes, has_picture || is_urgent);
            is_urgent = false;
            has_news = false;
            continue;
        }
        is_urgent |= select_biased! {
            recv(terminal.inputs) -> input => {
                match input.map_err(io::Error::other)? {
                    Input::Key(key) => app.press(key),
                    Input::Resize => {}
                    Input::Paper(paper) => terminal.theme.paper = paper,
                    Input::Suspend => terminal.suspend()?,
                    Input::Signal(signal) => app.leave(ExitCause::Signalled(signal)),
                }
                true
            }
            recv(app.answers()) -> answer => {
                match answer.map(|answer| app.take_news(answer)) {
                    Ok(Redraw::Now) => true,
                    Ok(Redraw::Soon) => false,
                    _ => continue,
                }
            }
            recv(app.next_tick().map_or_else(never, at)) -> _ => {
                has_news |= app.tick();
                continue;
            }
            recv(app.events()) -> event => app.absorb(event.ok()),
            recv(app.boards()) -> board => app.absorb_board(board.ok()),
            recv(due.map_or_else(never, at)) -> _ => continue,
        };
        has_news = true;
    }
}
