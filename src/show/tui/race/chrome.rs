//! The lines around a race: header, verdict and key bar.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::run::protocol::{self, Leaderboard, Tone};
use crate::show::tui::action::{Action, View};
use crate::show::tui::draw::{Canvas, gauge, plain, span, strong, wrap};
use crate::show::tui::key_bar;
use crate::show::tui::theme::{Shade, Theme};
use crate::text::{clip, thousands};

/// The study's name on the left, and its progress on the right.
pub fn header(canvas: &mut Canvas, area: Rect, board: &Leaderboard) {
    let theme = canvas.theme;
    let (state, colour) = match board.workers {
        _ if board.is_complete() => ("■ finished".into(), Shade::BLUE),
        0 => ("‖ paused".into(), Shade::ORANGE),
        1 => ("▶ training".into(), Shade::GREEN),
        shards => (format!("▶ {shards} shards"), Shade::GREEN),
    };
    let done = thousands(board.done as u64);
    let planned = thousands(board.planned as u64);
    let share = board.done as f64 / board.planned as f64;
    let mut right = Line::from(span(state + "  ", theme.fg(colour).bold())).right_aligned();
    if area.width >= 64 {
        right.extend(gauge(share, usize::from(area.width / 8), theme.fg(colour), theme));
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
pub fn verdict(
    board: &Leaderboard,
    notice: Option<&protocol::Line>,
    theme: &Theme,
    width: u16,
) -> Vec<Line<'static>> {
    let about = [Tone::Aside.says(clip(&board.about, width.into()))];
    let lines = match notice {
        Some(notice) => std::slice::from_ref(notice),
        None if board.is_complete() => &board.verdict,
        None => &about,
    };
    lines.iter().flat_map(|line| wrap(&line.text, theme.tone(line.tone), width)).collect()
}

/// The keys that suit the study's state.
pub fn key_bar(canvas: &mut Canvas, area: Rect, board: &Leaderboard) {
    let is_at_work = board.workers > 0;
    key_bar::draw(canvas, area, View::Race, |binding| match binding.action() {
        Action::Open if board.blends => board.is_complete().then_some(("open the blend", 1)),
        Action::Open if area.width >= 64 => Some(("open its best start", 1)),
        Action::Pause if board.is_complete() => None,
        Action::Pause if !is_at_work => Some(("continue", 1)),
        Action::Detach | Action::Stop => is_at_work.then_some(binding.bar),
        _ => Some(binding.bar),
    });
}
