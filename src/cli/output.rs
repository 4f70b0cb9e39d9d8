//! How a command speaks and how it ends. Results go to standard output and remarks to standard
//! error, both safe for a terminal; a failure is a message and an exit code.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthStr;

use crate::api::runs::note_line;
use crate::api::{Error, ErrorKind, Note};
use crate::cancel::{CancelToken, with_ticks};
use crate::text::{clip, json, pad, printable};

/// Work that is quicker than this shows no progress.
const TICK: Duration = Duration::from_millis(150);
/// Remarks that come more often than this show the progress themselves.
const QUIET: Duration = Duration::from_millis(1200);
/// The gaps between lines of progress in a log.
const SHORTEST_GAP: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(60);

fn safe(text: impl Display) -> String {
    text.to_string().lines().map(|line| printable(line) + "\n").collect()
}

pub fn say(text: impl Display) -> CommandResult {
    Ok(io::stdout().write_all(safe(text).as_bytes())?)
}

pub fn say_json(value: &impl serde::Serialize) -> CommandResult {
    Ok(io::stdout().write_all(json(value).as_bytes())?)
}

/// Training must go on when nobody is left to read its remarks.
pub fn remark(text: impl Display) {
    let mut line = passing_line();
    line.wipe();
    line.last_remark = Some(Instant::now());
    io::stderr().write_all(safe(text).as_bytes()).ok();
}

pub fn remark_notes(notes: &[Note]) {
    notes.iter().map(note_line).for_each(remark);
}

/// Rows in aligned columns.
pub fn say_table<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>) -> CommandResult {
    let rows: Vec<Row> = rows.into_iter().collect();
    let mut widths = vec![0; rows.first().map_or(0, |row| row.as_ref().len())];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
            *width = printable(cell).width().max(*width);
        }
    }
    rows.iter().try_for_each(|row| {
        let cells = row.as_ref().iter().zip(&widths).map(|(cell, &width)| pad(cell, width));
        say(cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Runs `work`, and shows its progress on a terminal.
pub fn loading<T>(work: impl FnOnce(&CancelToken) -> T) -> T {
    let token = CancelToken::default();
    with_progress(&token, || work(&token))
}

/// Runs `work`. Whenever a terminal has heard nothing for a while, a line says what `token` shows.
pub fn with_progress<T>(token: &CancelToken, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let began = Instant::now();
    let tick = || {
        let is_quiet = passing_line().last_remark.is_none_or(|last| last.elapsed() > QUIET);
        let Some(doing) = token.activity().phrase().filter(|_| is_quiet) else {
            return wipe();
        };
        let share = token.progress();
        let bar = format!(" [{:<30}] {:3.0}%", "#".repeat((share * 30.0) as usize), share * 100.0);
        let bar = if share > 0.0 && share < 1.0 { &bar } else { "" };
        show_in_passing(&format!("{doing}{bar}  {} s", began.elapsed().as_secs()));
    };
    let result = with_ticks(TICK, tick, work);
    wipe();
    result
}

/// The terminal's last line, which is rewritten in place and gives way to any remark.
struct PassingLine {
    is_shown: bool,
    last_remark: Option<Instant>,
}

fn passing_line() -> MutexGuard<'static, PassingLine> {
    static LINE: Mutex<PassingLine> =
        Mutex::new(PassingLine { is_shown: false, last_remark: None });
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PassingLine {
    fn wipe(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            write!(io::stderr(), "\r\x1b[2K").ok();
        }
    }
}

fn wipe() {
    passing_line().wipe();
}

fn show_in_passing(text: &str) {
    let width = crossterm::terminal::size().map_or(80, |(width, _)| usize::from(width));
    let mut line = passing_line();
    line.is_shown = write!(io::stderr(), "\r{}\x1b[K", clip(text, width.max(20) - 1)).is_ok();
}

/// Runs `work` with a line that says how it is going: rewritten in place on a terminal, and
/// otherwise repeated at ever longer gaps.
pub fn with_status<T>(mut line: impl FnMut() -> String + Send, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let terminal = io::stderr().is_terminal();
    let mut due = Duration::ZERO;
    let tick = || {
        if terminal {
            show_in_passing(&line());
        } else if began.elapsed() >= due {
            remark(line());
            due = began.elapsed() + (began.elapsed() / 4).clamp(SHORTEST_GAP, LONGEST_GAP);
        }
    };
    let result = with_ticks(TICK, tick, work);
    wipe();
    result
}

pub type CommandResult<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: u8,
    /// Empty when all has been said.
    pub message: String,
}

impl Failure {
    pub fn new(code: u8, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    /// Something went wrong that the user's input did not cause.
    pub fn fault(message: impl Display) -> Self {
        Self::new(1, message)
    }

    /// Wrong usage or input.
    pub fn usage(message: impl Display) -> Self {
        Self::new(2, message)
    }

    /// A model is worse than it was required to be.
    pub fn failed_check() -> Self {
        Self::new(3, "")
    }

    pub fn signalled(signal: i32) -> Self {
        Self::new(128 + signal as u8, "")
    }

    pub fn diverged(what: &str) -> Self {
        Self::fault(format!("{what} diverged; try a lower --lr, or another --algorithm"))
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.kind() {
            // Whoever read the output has what they wanted.
            ErrorKind::ClosedPipe => Self::new(0, ""),
            ErrorKind::System | ErrorKind::Interrupted => Self::fault(error),
            ErrorKind::Input | ErrorKind::NoInputs | ErrorKind::Unreadable => Self::usage(error),
        }
    }
}
