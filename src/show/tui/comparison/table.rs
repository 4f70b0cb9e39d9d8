//! The table: a line for each contender, and for a study a box plot of its errors in the room that
//! is left.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Comparison;
use crate::run::protocol::Quartiles;
use crate::show::tui::draw::{Canvas, plain, pointer, row, shed, span, widest};
use crate::show::view::{Axis, StandingsColumn, extent};
use crate::text::{clip, pad, significant};

const GAP: usize = 2;
/// The pointer, and the stroke in the contender's colour.
const MARGIN: usize = 3;
const NARROWEST_BOX_PLOT: usize = 16;

impl Comparison {
    /// Draws the table alone, scrolled to the chosen line.
    pub fn draw_table(&self, canvas: &mut Canvas, area: Rect, title: &str, note: &str) {
        let theme = canvas.theme;
        let place = self.place();
        let notes = (!note.is_empty()).then(|| span(note, theme.quiet()));
        let inside = canvas.pane(area, title, Vec::from_iter(notes));
        let rows = usize::from(inside.height.saturating_sub(1));
        let mut footnote = self.legend.clone();
        if self.entrants.len() > rows {
            footnote += &format!("  {}/{}", place + 1, self.entrants.len());
        }
        if !footnote.is_empty() {
            canvas.quiet_footnote(area, footnote.trim_start());
        }

        let room = usize::from(inside.width).saturating_sub(MARGIN);
        let columns = fitted(&self.columns, room);
        let used: usize = columns.iter().map(|(_, width)| width + GAP).sum();
        let plot_width = room.saturating_sub(used + 1);
        let scale = self.spread_scale().filter(|_| plot_width >= NARROWEST_BOX_PLOT);
        let mut heads = " ".repeat(MARGIN) + &cells(&columns, |column| &column.head);
        if let Some(scale) = &scale {
            let [low, high] = [scale.low, scale.high].map(|end| significant(end, 3));
            heads += &format!("{low}{high:>0$}", plot_width.saturating_sub(low.len()));
        }
        canvas.line(row(inside, 0), span(heads, theme.quiet()));

        let style_of = self.palette(theme);
        let first = place.saturating_sub(rows / 2).min(self.entrants.len().saturating_sub(rows));
        for (at, entrant) in self.entrants.iter().enumerate().skip(first).take(rows) {
            let style = if at == place { Style::new().bold() } else { Style::new() };
            let swatch = if entrant.under_way.is_empty() { "━ " } else { "● " };
            let mut line = Line::from(vec![
                span(pointer(at == place), theme.accent().bold()),
                span(swatch, style_of(entrant)),
                span(cells(&columns, |column| &column.cells[at]), style),
            ]);
            if let Some((scale, spread)) = scale.as_ref().zip(entrant.spread) {
                line.extend(box_plot(spread, scale, plot_width, style_of(entrant)));
            }
            canvas.line(row(inside, at - first + 1), line);
        }
    }

    /// The axis of the box plots; none while the errors are all alike.
    fn spread_scale(&self) -> Option<Axis> {
        let spreads = self.entrants.iter().filter_map(|entrant| entrant.spread);
        let (low, high) = extent(spreads.flat_map(|spread| [spread.min, spread.max]))?;
        (low < high).then_some(Axis { low, high, log: low > 0.0, ticks: Vec::new() })
    }
}

/// One line of the table, with each column's `text`.
fn cells(columns: &[(&StandingsColumn, usize)], text: impl Fn(&StandingsColumn) -> &str) -> String {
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
fn fitted(columns: &[StandingsColumn], room: usize) -> Vec<(&StandingsColumn, usize)> {
    let width =
        |column: &StandingsColumn| widest(column.cells.iter().chain([&column.head]), room / 2);
    let mut columns: Vec<_> = columns.iter().map(|column| (column, width(column))).collect();
    shed(
        &mut columns,
        room + GAP,
        |(_, width)| width + GAP,
        |(column, _)| column.drop_order.into(),
    );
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
