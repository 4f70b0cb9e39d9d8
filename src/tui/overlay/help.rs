//! Every key, in as many columns as fit.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::window;
use crate::text::pad;
use crate::tui::draw::{Canvas, plain, span, strong};
use crate::tui::keys::GROUPS;

const KEY_WIDTH: usize = 8;
const HELP_WIDTH: usize = 28;

pub fn draw(canvas: &mut Canvas, area: Rect, scroll: &mut usize) {
    let width = KEY_WIDTH + HELP_WIDTH;
    let count = (usize::from(area.width.saturating_sub(4)) / width).clamp(1, 2);
    let mut columns = vec![Vec::new(); count];
    for (at, (group, bindings)) in GROUPS.iter().enumerate() {
        // Alternate groups make columns of about one length.
        let column = &mut columns[at % count];
        column.extend((!column.is_empty()).then(|| vec![plain(pad("", width))]));
        column.push(vec![strong(pad(group, width))]);
        column.extend(bindings.iter().map(|binding| {
            vec![
                span(pad(binding.shown, KEY_WIDTH), canvas.theme.accent()),
                plain(pad(binding.help, HELP_WIDTH)),
            ]
        }));
    }
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let cells = |column: &Vec<Vec<_>>, row: usize| {
        column.get(row).cloned().unwrap_or(vec![plain(pad("", width))])
    };
    let lines =
        (0..rows).map(|row| Line::from_iter(columns.iter().flat_map(|column| cells(column, row))));
    let lines = lines.collect();
    let inside = window(
        canvas,
        area,
        ((width * count) as u16, rows),
        "Keys",
        "Ctrl-C saves and leaves · Ctrl-Z suspends",
    );
    canvas.scrolled(inside, lines, scroll);
}
