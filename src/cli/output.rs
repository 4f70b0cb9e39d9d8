//! How a command speaks and how it ends. Results go to standard output and remarks to standard
//! error, both safe for a terminal; a failure is a message and an exit code.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthStr;

use crate::api::runs::note_line;
use crate::api::{Error, ErrorKind, Note};
use crate::cancel::{CancelToken, with_ticks};
use crate::text::{clip, json, pad, printable};

/// Work that is quicker than this shows no progress.
const TICK: Duration = Duration::from_millis(150);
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

pub fn loading<T>(work: impl FnOnce(&CancelToken) -> T) -> T {
    with_progress("Loading", work)
}

/// Runs `work` with a progress bar on a terminal, which is wiped away afterwards.
pub fn with_progress<T>(doing: &str, work: impl FnOnce(&CancelToken) -> T) -> T {
    let terminal = io::stderr().is_terminal();
    let mut shown = false;
    let token = CancelToken::default();
    let tick = || {
        if terminal {
            let share = token.progress();
            let bar = "#".repeat((share * 30.0) as usize);
            shown = write!(io::stderr(), "\r{doing} [{bar:<30}] {:3.0}%", share * 100.0).is_ok();
        }
    };
    let result = with_ticks(TICK, tick, || work(&token));
    if shown {
        write!(io::stderr(), "\r\x1b[2K").ok();
    }
    result
}

/// Runs `work` with a line that says how it is going: rewritten in place on a terminal, and
/// otherwise repeated at ever longer gaps.
pub fn with_status<T>(mut line: impl FnMut() -> String + Send, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let terminal = io::stderr().is_terminal();
    let mut due = Duration::ZERO;
    let tick = || {
        if terminal {
            let width = crossterm::terminal::size().map_or(80, |(width, _)| usize::from(width));
            write!(io::stderr(), "\r{}\x1b[K", clip(&line(), width.max(20) - 1)).ok();
        } else if began.elapsed() >= due {
            remark(line());
            due = began.elapsed() + (began.elapsed() / 4).clamp(SHORTEST_GAP, LONGEST_GAP);
        }
    };
    let result = with_ticks(TICK, tick, work);
    if terminal {
        write!(io::stderr(), "\r\x1b[2K").ok();
    }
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
