//! The leaderboard: a row for each entry, with a box plot of its errors in the room that is left.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Race;
use crate::protocol::Spread;
use crate::text::{clip, pad, significant};
use crate::tui::draw::{Canvas, plain, row, span, widest};
use crate::view::{self, Axis, Column, extent};

const GAP: usize = 2;
/// The cursor and the entry's ink.
const MARGIN: usize = 3;
const NARROWEST_BOX_PLOT: usize = 16;

pub fn draw(canvas: &mut Canvas, area: Rect, race: &Race) {
    let (theme, board, place) = (canvas.theme, &race.board, race.place());
    let basis = format!("medians, on the {} rows", board.basis.word());
    let inside = canvas.pane(area, "Leaderboard", vec![span(basis, theme.quiet())]);
    let key = if board.blends {
        format!("{} best alone", view::BEST)
    } else {
        format!("{} best  {} smallest within the noise", view::BEST, view::RECOMMENDED)
    };
    let rows = usize::from(inside.height.saturating_sub(1));
    let scrolls = board.entries.len() > rows;
    let count =
        if scrolls { format!("  {}/{}", place + 1, board.entries.len()) } else { String::new() };
    canvas.footnote(area, span(key + &count, theme.quiet()));

    let columns = fitted(view::standings(board), usize::from(inside.width) - MARGIN);
    let used: usize = columns.iter().map(|(_, width)| width + GAP).sum();
    let room = usize::from(inside.width).saturating_sub(MARGIN + used + 1);
    let errors = board.entries.iter().filter_map(|entry| entry.error(board.basis));
    let range = extent(errors.flat_map(|error| [error.min, error.max]));
    let scale = range
        .filter(|(low, high)| room >= NARROWEST_BOX_PLOT && low < high)
        .map(|(low, high)| Axis { low, high, log: low > 0.0, ticks: Vec::new() });
    let cells = |text: &dyn Fn(&Column) -> &str| -> String {
        let cell = |(column, width): &(Column, usize)| match column.is_text {
            true => pad(text(column), *width) + &" ".repeat(GAP),
            false => format!("{:>width$}{:GAP$}", clip(text(column), *width), ""),
        };
        columns.iter().map(cell).collect()
    };

    let ends = scale.as_ref().map(|scale| {
        let [low, high] = [scale.low, scale.high].map(|end| significant(end, 3));
        format!("{low}{high:>0$}", room.saturating_sub(low.len()))
    });
    let heads = " ".repeat(MARGIN) + &cells(&|column| &column.head) + &ends.unwrap_or_default();
    canvas.line(row(inside, 0), span(heads, theme.quiet()));

    let ink = race.palette(theme);
    let first = place.saturating_sub(rows / 2).min(board.entries.len().saturating_sub(rows));
    for (at, entry) in board.entries.iter().enumerate().skip(first).take(rows) {
        let (cursor, style) =
            if at == place { ("▸", Style::new().bold()) } else { (" ", Style::new()) };
        let swatch = if entry.running.is_empty() { "━ " } else { "● " };
        let mut line = Line::from(vec![
            span(cursor, theme.accent().bold()),
            span(swatch, ink(entry)),
            span(cells(&|column| &column.cells[at]), style),
        ]);
        line.extend(
            scale
                .iter()
                .zip(entry.error(board.basis))
                .flat_map(|(scale, error)| box_plot(error, scale, room, ink(entry))),
        );
        canvas.line(row(inside, at - first + 1), line);
    }
}

/// The columns that fit, each with its width. The settings give way last.
fn fitted(columns: Vec<Column>, room: usize) -> Vec<(Column, usize)> {
    let measure = |column: Column| {
        let width = widest(column.cells.iter().chain([&column.head]), room / 2);
        (column, width)
    };
    let mut columns: Vec<_> = columns.into_iter().map(measure).collect();
    while columns.iter().map(|(_, width)| width + GAP).sum::<usize>() > room + GAP {
        match (0..columns.len()).max_by_key(|&at| columns[at].0.spare) {
            Some(at) if columns[at].0.spare > 0 => columns.remove(at),
            _ => break,
        };
    }
    columns
}

/// A thin line from the least to the greatest, a thick one between the quartiles, and the median.
fn box_plot(error: Spread, scale: &Axis, width: usize, style: Style) -> [Span<'static>; 2] {
    let cell = |value: f64| (scale.share(value) * (width - 1) as f64).round() as usize;
    let glyph = |at: usize| match at {
        _ if at == cell(error.median) => '●',
        _ if (cell(error.q1)..=cell(error.q3)).contains(&at) => '━',
        _ => '─',
    };
    let marks: String = (cell(error.min)..=cell(error.max)).map(glyph).collect();
    [plain(" ".repeat(cell(error.min))), span(marks, style)]
}
