//! The leaderboard: a row for each entry, with a box plot of its errors in the room that is left.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Race;
use crate::run::protocol::{Leaderboard, Quartiles};
use crate::show::tui::draw::{Canvas, plain, pointer, row, span, widest};
use crate::show::view::{self, Axis, BEST, RECOMMENDED, StandingsColumn, extent};
use crate::text::{clip, pad, significant};

const GAP: usize = 2;
/// The pointer, and the stroke in the entry's colour.
const MARGIN: usize = 3;
const NARROWEST_BOX_PLOT: usize = 16;

/// Draws the pane, scrolled to the chosen entry.
pub fn draw(canvas: &mut Canvas, area: Rect, race: &Race) {
    let theme = canvas.theme;
    let board = &race.board;
    let place = race.place();
    let basis = format!("medians, on the {} rows", board.basis.word());
    let inside = canvas.pane(area, "Leaderboard", vec![span(basis, theme.quiet())]);
    let rows = usize::from(inside.height.saturating_sub(1));
    canvas.quiet_footnote(area, footnote(board, place, rows));

    let columns = fitted(view::standings(board), usize::from(inside.width) - MARGIN);
    let used: usize = columns.iter().map(|(_, width)| width + GAP).sum();
    let plot_width = usize::from(inside.width).saturating_sub(MARGIN + used + 1);
    let scale = error_scale(board).filter(|_| plot_width >= NARROWEST_BOX_PLOT);
    let mut heads = " ".repeat(MARGIN) + &cells(&columns, |column| &column.head);
    if let Some(scale) = &scale {
        let [low, high] = [scale.low, scale.high].map(|end| significant(end, 3));
        heads += &format!("{low}{high:>0$}", plot_width.saturating_sub(low.len()));
    }
    canvas.line(row(inside, 0), span(heads, theme.quiet()));

    let style_of = race.palette(theme);
    let first = place.saturating_sub(rows / 2).min(board.entries.len().saturating_sub(rows));
    for (at, entry) in board.entries.iter().enumerate().skip(first).take(rows) {
        let style = if at == place { Style::new().bold() } else { Style::new() };
        let swatch = if entry.running.is_empty() { "━ " } else { "● " };
        let mut line = Line::from(vec![
            span(pointer(at == place), theme.accent().bold()),
            span(swatch, style_of(entry)),
            span(cells(&columns, |column| &column.cells[at]), style),
        ]);
        if let Some(scale) = &scale
            && let Some(error) = entry.error(board.basis)
        {
            line.extend(box_plot(error, scale, plot_width, style_of(entry)));
        }
        canvas.line(row(inside, at - first + 1), line);
    }
}

/// What the marks mean, and the chosen `place` if there are more entries than `rows`.
fn footnote(board: &Leaderboard, place: usize, rows: usize) -> String {
    let mut text = if board.blends {
        format!("{BEST} best alone")
    } else {
        format!("{BEST} best  {RECOMMENDED} smallest within the noise")
    };
    if board.entries.len() > rows {
        text += &format!("  {}/{}", place + 1, board.entries.len());
    }
    text
}

/// The axis of the box plots; none while the errors are all alike.
fn error_scale(board: &Leaderboard) -> Option<Axis> {
    let errors = board.entries.iter().filter_map(|entry| entry.error(board.basis));
    let (low, high) = extent(errors.flat_map(|error| [error.min, error.max]))?;
    (low < high).then_some(Axis { low, high, log: low > 0.0, ticks: Vec::new() })
}

/// One line of the table, with each column's `text`.
fn cells(columns: &[(StandingsColumn, usize)], text: impl Fn(&StandingsColumn) -> &str) -> String {
    let mut line = String::new();
    for (column, width) in columns {
        if column.is_text {
            line += &pad(text(column), *width);
        } else {
            line += &format!("{:>width$}", clip(text(column), *width));
        }
        line += &" ".repeat(GAP);
    }
    line
}

/// The columns that fit, each with its width. The settings give way last.
fn fitted(columns: Vec<StandingsColumn>, room: usize) -> Vec<(StandingsColumn, usize)> {
    let measure = |column: StandingsColumn| {
        let width = widest(column.cells.iter().chain([&column.head]), room / 2);
        (column, width)
    };
    let mut columns: Vec<_> = columns.into_iter().map(measure).collect();
    while columns.iter().map(|(_, width)| width + GAP).sum::<usize>() > room + GAP {
        match (0..columns.len()).max_by_key(|&at| columns[at].0.drop_order) {
            Some(at) if columns[at].0.drop_order > 0 => columns.remove(at),
            _ => break,
        };
    }
    columns
}

/// A thin line from the least to the greatest, a thick one between the quartiles, and the median.
fn box_plot(error: Quartiles, scale: &Axis, width: usize, style: Style) -> [Span<'static>; 2] {
    let cell = |value: f64| (scale.share(value) * (width - 1) as f64).round() as usize;
    let glyph = |at: usize| match at {
        _ if at == cell(error.median) => '●',
        _ if (cell(error.q1)..=cell(error.q3)).contains(&at) => '━',
        _ => '─',
    };
    let marks: String = (cell(error.min)..=cell(error.max)).map(glyph).collect();
    [plain(" ".repeat(cell(error.min))), span(marks, style)]
}
