//! The dashboard. Of a trainer it holds a [`Link`] and nothing else; of the world outside, a
//! [`Catalog`].

mod actions;
mod app;
mod ascii;
mod catalog;
mod chart;
mod draw;
mod input;
mod keys;
mod look;
mod overlay;
mod pane;
mod race;
mod scene;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{at, never, select_biased};

use self::app::App;
pub use self::app::{DashboardExit, ExitCause};
pub use self::catalog::{Catalog, Listing, Pick};
use self::input::Input;
pub use self::look::Look;
pub use self::race::{Race, RaceRequest};
pub use self::terminal::Terminal;
pub use self::theme::{DARK_PAPER, LIGHT_PAPER};
use crate::protocol::Link;

/// How often a progress bar moves while something is being opened.
const TICK: Duration = Duration::from_millis(100);

/// Shows a run until the user leaves. With no link, it begins at the picker.
pub fn dashboard(
    terminal: &mut Terminal,
    link: Option<Link>,
    catalog: Arc<dyn Catalog>,
) -> io::Result<DashboardExit> {
    let mut app = App::new(link, catalog);
    // When the screen is next drawn: at once after a key, and within the link's budget after news.
    let mut due = Some(Instant::now());
    loop {
        if let Some(exit) = app.exit() {
            return Ok(exit);
        }
        if due.is_some_and(|due| due <= Instant::now()) && terminal.inputs.is_empty() {
            terminal.draw(|buffer, theme| pane::screen(buffer, theme, &mut app))?;
            due = app.task().map(|_| Instant::now() + TICK);
        }
        let (events, done) = (app.events().unwrap_or_else(never), app.task().unwrap_or_else(never));
        let urgent = select_biased! {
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
            recv(done) -> outcome => {
                app.finish_task(outcome.ok());
                true
            }
            recv(events) -> event => app.absorb(event.ok()),
            recv(due.map_or_else(never, at)) -> _ => continue,
        };
        let wanted = if urgent { Instant::now() } else { terminal.rested };
        due = Some(due.map_or(wanted, |due| due.min(wanted)));
    }
}
