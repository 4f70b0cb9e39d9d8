//! Results go to standard output and remarks to standard error, both safe for a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthStr;

use super::failure::CommandResult;
use crate::cancel::{CancelToken, with_ticks};
use crate::data::Note;
use crate::model::Line;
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

pub fn say_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> CommandResult {
    lines.into_iter().try_for_each(|line| say(&line.text))
}

/// Training must go on when nobody is left to read its remarks.
pub fn remark(text: impl Display) {
    io::stderr().write_all(safe(text).as_bytes()).ok();
}

pub fn note(note: &Note) -> String {
    format!("{}: {}", if note.warning { "warning" } else { "note" }, note.text)
}

pub fn remark_notes(notes: &[Note]) {
    notes.iter().map(note).for_each(remark);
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

/// Runs `work`, and calls `tell` with the share that is done for as long as it lasts.
pub fn reporting_progress<T>(
    mut tell: impl FnMut(f64) + Send,
    work: impl FnOnce(&CancelToken) -> T,
) -> T {
    let token = CancelToken::default();
    with_ticks(TICK, || tell(token.progress()), || work(&token))
}

/// Runs `work` with a progress bar on a terminal, which is wiped away afterwards.
pub fn with_progress<T>(doing: &str, work: impl FnOnce(&CancelToken) -> T) -> T {
    let terminal = io::stderr().is_terminal();
    let mut shown = false;
    let tick = |share: f64| {
        if terminal {
            let bar = "#".repeat((share * 30.0) as usize);
            shown = write!(io::stderr(), "\r{doing} [{bar:<30}] {:3.0}%", share * 100.0).is_ok();
        }
    };
    let result = reporting_progress(tick, work);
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
