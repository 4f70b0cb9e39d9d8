//! The dashboard: the top, a race or a run. Of a trainer it holds a link and nothing else; of the
//! world outside, a [`Catalog`].
//!
//! Start at [`dashboard`], the loop that waits for news and decides when to draw.
//!
//! | Part | Its job |
//! | --- | --- |
//! | `app` | All the state, and what each event and key does to it |
//! | `action`, `keys` | What a key can do, and the table of which key does it |
//! | `screen` | Draws the state, by way of `top`, `race`, `run`, `profiler` and `overlay` |
//! | `comparison` | The table and the chart that tries, rates, marked runs and studies share |
//! | `draw`, `theme` | Boxes, plots and bars, and their colours |
//! | `terminal`, `window` | The real terminal and its window, which the tests do without |

mod action;
mod app;
mod catalog;
mod comparison;
mod draw;
mod key_bar;
mod keys;
mod overlay;
mod profiler;
mod race;
mod run;
mod screen;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod top;
mod window;

use std::io;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{at, never, select_biased};

use self::app::{App, Redraw};
pub use self::app::{DashboardExit, ExitCause, LastRun};
pub use self::catalog::{
    Catalog, Details, Listing, OnQuit, OpenRun, OpenStudy, Opened, Request, Section, Tries, Try,
};
use self::terminal::TerminalEvent;
pub use self::terminal::{Appearance, Terminal};
pub use self::theme::{DARK_BACKGROUND, LIGHT_BACKGROUND};
use self::window::Window;

/// Shows a run or a study, or else the top, until the user leaves.
pub fn dashboard(
    terminal: &mut Terminal,
    first: Option<Opened>,
    catalog: Arc<dyn Catalog>,
) -> io::Result<DashboardExit> {
    let mut app = App::new(first, catalog);
    let mut window = Window::open(terminal.theme.ascii)?;
    let mut redraw = Redraw::Now;
    loop {
        if let Some(exit) = app.exit() {
            return Ok(exit);
        }
        let now = Instant::now();
        let has_sent_pictures = !terminal.owes_pictures();
        let is_awaited = redraw == Redraw::Now;
        let has_news =
            redraw == Redraw::Soon || (has_sent_pictures && app.has_pictures_to_update());
        let frame_due =
            if is_awaited { Some(now) } else { has_news.then(|| terminal.next_frame()) };
        let due = if terminal.owes_cells() { Some(now) } else { frame_due };
        let due = due.map(|due| due.max(terminal.ready_at(now, is_awaited)));
        if due.is_none_or(|due| due > now) || !terminal.inputs.is_empty() {
            redraw = redraw.max(take_next(terminal, &mut app, due)?);
            continue;
        }
        if frame_due.is_some_and(|due| due <= now) {
            app.compose(has_sent_pictures);
            terminal.paint(is_awaited, |canvas| screen::draw(canvas, &mut app))?;
            window.set_title(&app.title())?;
            if std::mem::take(&mut app.owes_bell) {
                window.ring_bell()?;
            }
            redraw = Redraw::Needless;
        }
        terminal.send()?;
    }
}

/// Waits until something happens or the `deadline` comes. Keys go before all else.
fn take_next(
    terminal: &mut Terminal,
    app: &mut App,
    deadline: Option<Instant>,
) -> io::Result<Redraw> {
    Ok(select_biased! {
        recv(terminal.inputs) -> input => {
            match input.map_err(io::Error::other)? {
                TerminalEvent::Key(key) => app.press(key),
                TerminalEvent::Resize => {}
                TerminalEvent::Background(colour) => terminal.theme.background = colour,
                TerminalEvent::Column(column, at) => {
                    terminal.take_answer(column, at);
                    return Ok(Redraw::Needless);
                }
                TerminalEvent::Suspend => terminal.suspend()?,
                TerminalEvent::Signal(signal) => app.leave(ExitCause::Signalled(signal)),
            }
            Redraw::Now
        }
        recv(app.results()) -> result => {
            result.map_or(Redraw::Needless, |result| app.take_result(result))
        }
        recv(app.next_tick().map_or_else(never, at)) -> _ => app.tick(),
        recv(app.events()) -> event => app.take_event(event.ok()),
        recv(app.boards()) -> board => app.take_board(board.ok()),
        recv(deadline.map_or_else(never, at)) -> _ => Redraw::Needless,
    })
}
