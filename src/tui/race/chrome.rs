//! The lines around a race: header, verdict and key bar.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Race;
use crate::protocol::{Leaderboard, Tone};
use crate::text::{clip, thousands};
use crate::tui::draw::{Canvas, gauge, plain, span, strong, wrap};
use crate::tui::theme::{Ink, Theme};

pub fn header(canvas: &mut Canvas, area: Rect, board: &Leaderboard) {
    let theme = canvas.theme;
    let (state, ink) = match board.workers {
        _ if board.is_complete() => ("■ finished".into(), Ink::BLUE),
        0 => ("‖ paused".into(), Ink::ORANGE),
        1 => ("▶ training".into(), Ink::GREEN),
        shards => (format!("▶ {shards} shards"), Ink::GREEN),
    };
    let (done, planned) = (thousands(board.done as u64), thousands(board.planned as u64));
    let share = board.done as f64 / board.planned as f64;
    let mut right = Line::from(span(state + "  ", theme.ink(ink).bold())).right_aligned();
    if area.width >= 64 {
        right.extend(gauge(share, usize::from(area.width / 8), theme.ink(ink), theme));
    }
    right.push_span(plain(format!(" {done:>0$}/{planned} ", planned.len())));

    let room = usize::from(area.width).saturating_sub(right.width() + 10);
    let name = strong(clip(&board.name, room));
    let title = if board.title.is_empty() { String::new() } else { format!(" · {}", board.title) };
    let title = span(clip(&title, room - name.width()), theme.quiet());
    canvas.line(area, vec![span(" nntop  ", theme.accent().bold()), name, title]);
    canvas.line(area, right);
}

/// A notice, or else the verdict once there is one to trust.
pub fn verdict(race: &Race, theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let board = &race.board;
    let about = [Tone::Aside.says(clip(&board.about, width.into()))];
    let lines = match &race.notice {
        Some(notice) => std::slice::from_ref(notice),
        None if board.is_complete() => &board.verdict,
        None => &about,
    };
    lines.iter().flat_map(|line| wrap(&line.text, theme.tone(line.tone), width)).collect()
}

pub fn key_bar(canvas: &mut Canvas, area: Rect, board: &Leaderboard) {
    let (unfinished, wide) = (!board.is_complete(), area.width >= 64);
    let keys = [
        ("↑↓", "choose", true),
        ("enter", if wide { "open its best start" } else { "open" }, !board.blends),
        ("enter", "open the blend", board.blends && !unfinished),
        ("space", if board.workers > 0 { "pause" } else { "continue" }, unfinished && wide),
        ("d", "detach", unfinished && wide && board.workers > 0),
        ("q", "quit", true),
    ];
    let theme = canvas.theme;
    let spans = keys.into_iter().filter(|(.., applies)| *applies).flat_map(|(key, word, _)| {
        [span(format!(" {key}"), theme.accent().bold()), span(format!(" {word} "), theme.quiet())]
    });
    canvas.line(area, Line::from_iter(spans));
}
