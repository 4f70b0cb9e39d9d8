//! Results go to standard output and remarks to standard error, both safe for a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, bounded};
use unicode_width::UnicodeWidthStr;

use super::failure::Outcome;
use crate::cancel::CancelToken;
use crate::data::Note;
use crate::model::{Confusion, Line};
use crate::text::{clip, json, pad, printable};

/// Work that is quicker than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(150);

fn safe(text: impl Display) -> String {
    text.to_string().lines().map(|line| printable(line) + "\n").collect()
}

pub fn say(text: impl Display) -> Outcome {
    Ok(io::stdout().write_all(safe(text).as_bytes())?)
}

pub fn say_json(value: &impl serde::Serialize) -> Outcome {
    Ok(io::stdout().write_all(json(value).as_bytes())?)
}

pub fn say_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Outcome {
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
pub fn say_table<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>) -> Outcome {
    let rows: Vec<Row> = rows.into_iter().collect();
    let mut widths = vec![0; rows.first().map_or(0, |row| row.as_ref().len())];
    for row in &rows {
        let cells = widths.iter_mut().zip(row.as_ref());
        cells.for_each(|(width, cell)| *width = printable(cell).width().max(*width));
    }
    rows.iter().try_for_each(|row| {
        let cells = row.as_ref().iter().zip(&widths).map(|(cell, &width)| pad(cell, width));
        say(cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Left out where there are too many classes to read across.
pub fn say_confusion(confusion: &Confusion, labels: &[String]) -> Outcome {
    if labels.len() > 20 {
        return Ok(());
    }
    let labels: Vec<String> = labels.iter().map(|label| clip(label, 20)).collect();
    let heads = ["actual \\ predicted".into()].into_iter().chain(labels.clone()).collect();
    let row = |(label, counts): (&String, &Vec<usize>)| -> Vec<String> {
        [label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect()
    };
    say_table([heads].into_iter().chain(labels.iter().zip(&confusion.0).map(row)))
}

/// Runs `work`, and calls `tick` with its progress for as long as it lasts.
pub fn ticking<T>(mut tick: impl FnMut(f64) + Send, work: impl FnOnce(&CancelToken) -> T) -> T {
    let (token, (finished, ended)) = (&CancelToken::default(), bounded::<()>(0));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                tick(token.progress());
            }
        });
        let _finished = finished;
        work(token)
    })
}

/// Runs `work` with a progress bar on a terminal, which is wiped away afterwards.
pub fn with_progress<T>(doing: &str, work: impl FnOnce(&CancelToken) -> T) -> T {
    let (mut shown, terminal) = (false, io::stderr().is_terminal());
    let tick = |share: f64| {
        if terminal {
            let bar = "#".repeat((share * 30.0) as usize);
            shown = write!(io::stderr(), "\r{doing} [{bar:<30}] {:3.0}%", share * 100.0).is_ok();
        }
    };
    let result = ticking(tick, work);
    if shown {
        write!(io::stderr(), "\r\x1b[2K").ok();
    }
    result
}

/// Runs `work` with a line that says how it is going: rewritten in place on a terminal, and
/// otherwise repeated at ever longer gaps.
pub fn with_status<T>(mut line: impl FnMut() -> String + Send, work: impl FnOnce() -> T) -> T {
    let (began, terminal) = (Instant::now(), io::stderr().is_terminal());
    let mut due = Duration::ZERO;
    let tick = |_| {
        if terminal {
            let width = crossterm::terminal::size().map_or(80, |(width, _)| usize::from(width));
            write!(io::stderr(), "\r{}\x1b[K", clip(&line(), width.max(20) - 1)).ok();
        } else if began.elapsed() >= due {
            remark(line());
            due = began.elapsed() + (began.elapsed() / 4).clamp(PATIENCE * 7, PATIENCE * 400);
        }
    };
    let result = ticking(tick, |_| work());
    if terminal {
        write!(io::stderr(), "\r\x1b[2K").ok();
    }
    result
}
