//! Every key, in as many columns as fit.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::window;
use crate::text::pad;
use crate::tui::draw::{Canvas, plain, span, strong};
use crate::tui::keys::{Binding, GROUPS, View};

const KEY_WIDTH: usize = 8;
const HELP_WIDTH: usize = 30;

pub fn draw(canvas: &mut Canvas, area: Rect, view: View, scroll: &mut usize) {
    let width = KEY_WIDTH + HELP_WIDTH;
    let count = (usize::from(area.width.saturating_sub(4)) / width).clamp(1, 3);
    let is_listed = |binding: &&Binding| {
        let is_of_a_run = View::ALL.contains(&view);
        binding.applies_in(view)
            || (is_of_a_run && View::ALL.iter().any(|&own| binding.applies_in(own)))
    };
    let mut columns: Vec<Vec<_>> = vec![Vec::new(); count];
    for (group, bindings) in
        GROUPS.iter().filter(|(_, own)| own.iter().any(|own| own.applies_in(view)))
    {
        let Some(column) = columns.iter_mut().min_by_key(|column| column.len()) else { return };
        column.push(vec![strong(pad(group, width))]);
        column.extend(bindings.iter().filter(is_listed).map(|binding| {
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
        "Ctrl-C quits · Ctrl-Z suspends",
    );
    canvas.scrolled(inside, lines, scroll);
}
