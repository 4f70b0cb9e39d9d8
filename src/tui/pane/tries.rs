//! The table of tries, ranked by the error that chooses among them.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::text::{clip, pad, significant};
use crate::tui::catalog::Try;
use crate::tui::draw::{Canvas, gauge, plain, span, widest};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::BEST;

/// The pointer, the star and the number.
const LEAD: usize = 5;
/// The error, and the mark of a try that has not finished.
const TAIL: usize = 8;

/// The rows that show every try.
pub fn height(scene: &Scene) -> u16 {
    let ranked = scene.tries.ranked();
    let groups = ranked.chunk_by(|a, b| a.is_rival_of(b)).count();
    (ranked.len() + if groups > 1 { groups } else { 0 } + 2).min(u16::MAX.into()) as u16
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let Some(shown) = scene.own_try() else { return };
    let is_validated = scene.frame.status.row.losses[1].is_some();
    let basis = match (is_validated, area.width) {
        (true, 0..34) => "val",
        (true, _) => "validation",
        (false, _) => "training",
    };
    let inside =
        canvas.pane(area, "Tries", vec![span(format!("{basis} {}", shown.measure), theme.quiet())]);
    let ranked = scene.tries.ranked();
    let room = usize::from(inside.width).saturating_sub(LEAD + TAIL);
    let labels = widest(ranked.iter().map(|own| &own.label), room);
    let bar = room.saturating_sub(labels + 1).min(40);
    let bar = if bar >= 4 { bar } else { 0 };

    let groups: Vec<&[&Try]> = ranked.chunk_by(|a, b| a.is_rival_of(b)).collect();
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for rivals in &groups {
        if groups.len() > 1 {
            let heading = format!(" {} of {}", rivals[0].measure, rivals[0].target);
            lines.push(Line::from(span(clip(&heading, inside.width.into()), theme.quiet())));
        }
        let largest = rivals.iter().filter_map(|own| own.error).fold(f64::MIN_POSITIVE, f64::max);
        for (place, own) in rivals.iter().enumerate() {
            let is_chosen = own.number == shown.number;
            if is_chosen {
                chosen_line = lines.len();
            }
            let style = if is_chosen { theme.accent().bold() } else { Style::new() };
            let [done, rest] =
                gauge(own.error.unwrap_or(0.0) / largest, bar, theme.ink(Ink::ORANGE), theme);
            let error = own.error.map_or("-".into(), |error| significant(error, 3));
            let state = match own {
                Try { is_training: true, .. } => "▶",
                Try { is_finished: false, .. } => "‖",
                _ => " ",
            };
            let is_best = place == 0 && rivals.len() > 1;
            lines.push(Line::from(vec![
                span(if is_chosen { "▸" } else { " " }, style),
                span(if is_best { BEST } else { ' ' }.to_string(), theme.ink(Ink::GREEN)),
                span(format!("{:>2} ", own.number), theme.quiet()),
                span(pad(&own.label, if bar > 0 { labels + 1 } else { room }), style),
                done,
                rest,
                span(format!("{error:>7}"), style),
                span(state, theme.ink(Ink::GREEN)),
            ]));
        }
    }
    canvas.scrolled(inside, lines, &mut chosen_line.saturating_sub(usize::from(inside.height / 2)));
    let key = |key, word| [span(key, theme.accent().bold()), span(word, theme.quiet())];
    let keys = [key("j k", " show"), [plain(" "), plain(" ")], key("K", " keep")];
    canvas.footnote(area, Line::from_iter(keys.into_iter().flatten()));
}
