//! A view's keys, in as many columns as fit.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::show::tui::action::View;
use crate::show::tui::draw::{Canvas, plain, span, strong};
use crate::show::tui::keys::{Binding, GROUPS};
use crate::show::tui::theme::Theme;
use crate::text::pad;

const KEY_WIDTH: usize = 8;
const HELP_WIDTH: usize = 30;
const WIDTH: usize = KEY_WIDTH + HELP_WIDTH;

/// Draws the help for a view from the line `scroll` on, and gives the line that it began with.
pub fn draw(canvas: &mut Canvas, area: Rect, view: View, scroll: usize) -> usize {
    let count = (usize::from(area.width.saturating_sub(4)) / WIDTH).clamp(1, 3);
    let mut columns: Vec<Vec<Line>> = vec![Vec::new(); count];
    for (title, bindings) in GROUPS {
        if bindings.iter().any(|binding| is_listed(binding, view))
            && let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len())
        {
            shortest.extend(group(title, bindings, view, canvas.theme));
        }
    }
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let mut lines = vec![Line::default(); rows];
    for mut column in columns {
        column.resize(rows, plain(pad("", WIDTH)).into());
        for (line, part) in lines.iter_mut().zip(column) {
            line.extend(part);
        }
    }
    let size = ((WIDTH * count) as u16, rows);
    let inside = canvas.window(area, size, "Keys", ": has more · Ctrl-C quits · Ctrl-Z suspends");
    canvas.scrolled(inside, lines, scroll)
}

fn is_listed(binding: &Binding, view: View) -> bool {
    binding.applies_in(view) && !binding.keys.is_empty()
}

fn group(title: &str, bindings: &[Binding], view: View, theme: &Theme) -> Vec<Line<'static>> {
    let mut lines = vec![strong(pad(title, WIDTH)).into()];
    for binding in bindings {
        if is_listed(binding, view) {
            let keys = span(pad(binding.shown, KEY_WIDTH), theme.accent());
            lines.push(Line::from(vec![keys, plain(pad(binding.help, HELP_WIDTH))]));
        }
    }
    lines
}
