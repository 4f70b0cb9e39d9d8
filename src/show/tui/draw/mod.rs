//! What panes are drawn with. Start at [`Canvas`], for boxes and text; [`Plot`] adds axes and
//! lines.

mod bars;
mod heat;
mod plot;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

pub use self::bars::{gauge, gauge_line, histogram, small_histogram, sparkline};
pub use self::heat::{HeatMap, heat_scale};
pub use self::plot::{Plot, Stroke};

use super::theme::Theme;
use crate::text::{clip, printable};

/// The screen being drawn, and its colours.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// The areas that a slow link sends before the pictures, as it does all text.
    pub hastened: Vec<Rect>,
}

/// Text that is safe to show, whoever wrote it.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()), style)
}

/// Safe text in the terminal's own style.
pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new())
}

/// Safe text in bold.
pub fn strong(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new().bold())
}

/// Breaks text into lines of at most `width` cells.
pub fn wrap(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for paragraph in text.lines().map(printable) {
        let wrapped = textwrap::wrap(&paragraph, usize::from(width.max(1)));
        lines.extend(wrapped.into_iter().map(|line| Line::from(span(line, style))));
    }
    lines
}

/// Text at the right of `width` cells, cut so that at least one on its left stays free.
pub fn right_aligned(text: &str, width: usize) -> String {
    let text = clip(text, width.saturating_sub(1));
    " ".repeat(width.saturating_sub(plain(&text).width())) + &text
}

/// What stands before a line of a list.
pub fn pointer(is_chosen: bool) -> &'static str {
    if is_chosen { "▸" } else { " " }
}

/// Drops the item of the highest `drop_order`, again and again, until the rest fit the `room`. Those
/// of order 0 stay.
pub fn shed<T>(
    items: &mut Vec<T>,
    room: usize,
    width: impl Fn(&T) -> usize,
    drop_order: impl Fn(&T) -> usize,
) {
    while items.iter().map(&width).sum::<usize>() > room {
        match (0..items.len()).max_by_key(|&at| drop_order(&items[at])) {
            Some(at) if drop_order(&items[at]) > 0 => items.remove(at),
            _ => break,
        };
    }
}

/// An area without its first `rows`.
pub fn below(area: Rect, rows: u16) -> Rect {
    let rows = rows.min(area.height);
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

/// An area without its first and its last column.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// Cuts an area into `count` parts of about one size, as many across as are `least` wide.
pub fn tiles(area: Rect, count: usize, least: u16) -> Vec<Rect> {
    let rows = count.div_ceil(usize::from(area.width / least).max(1));
    let bands = Layout::vertical(vec![Constraint::Fill(1); rows]).split(area);
    let mut tiles = Vec::new();
    for (row, &band) in bands.iter().enumerate() {
        let in_row = (count + rows - 1 - row) / rows;
        tiles.extend(Layout::horizontal(vec![Constraint::Fill(1); in_row]).split(band).iter());
    }
    tiles
}

/// Each cell of an area, with the points of a grid that its upper and its lower half show. The grid
/// is numbered row by row from the bottom left.
pub fn grid_points(
    area: Rect,
    [columns, rows]: [usize; 2],
) -> impl Iterator<Item = (Position, [usize; 2])> {
    let nearest =
        |at: f64, cells: u16, points: usize| (at / f64::from(cells) * points as f64) as usize;
    area.positions().map(move |cell| {
        let column = nearest(f64::from(cell.x - area.x) + 0.5, area.width, columns);
        let row = |down: f64| nearest(f64::from(area.bottom() - cell.y) - down, area.height, rows);
        (cell, [row(0.25) * columns + column, row(0.75) * columns + column])
    })
}

/// Row `index` of an area, which is empty if the area has no such row.
pub fn row(area: Rect, index: usize) -> Rect {
    let index = index.min(area.height.into()) as u16;
    Rect { y: area.y + index, height: u16::from(index < area.height), ..area }
}

impl<'a> Canvas<'a> {
    /// With nothing hastened.
    pub fn new(buffer: &'a mut Buffer, theme: &'a Theme) -> Self {
        Self { buffer, theme, hastened: Vec::new() }
    }

    /// Draws a rounded box, and gives the area inside it. `notes` follow the title while they fit.
    pub fn pane(&mut self, area: Rect, title: &str, notes: Vec<Span<'static>>) -> Rect {
        let border = self.theme.faint();
        let room = usize::from(area.width.saturating_sub(2));
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(border);
        let inside = block.inner(area);
        block.render(area, self.buffer);
        let mut heading = Line::from(strong(format!(" {} ", clip(title, room.saturating_sub(2)))));
        for note in notes {
            if heading.width() + note.width() + 3 > room {
                break;
            }
            heading.extend([span("─", border), plain(" "), note, plain(" ")]);
        }
        self.line(Rect { y: area.y, height: area.height.min(1), ..inside }, heading);
        inside
    }

    /// Writes on the right of a box's lower border, if it fits.
    pub fn footnote(&mut self, area: Rect, note: impl Into<Line<'static>>) {
        let mut note = note.into();
        note.spans.insert(0, plain(" "));
        note.push_span(plain(" "));
        let Some(gap) = usize::from(area.width).checked_sub(note.width() + 2) else { return };
        let border = row(area, usize::from(area.height.saturating_sub(1)));
        let place = Rect { x: area.x + gap as u16 + 1, width: note.width() as u16, ..border };
        self.line(place, note);
    }

    /// A footnote in the style of labels.
    pub fn quiet_footnote(&mut self, area: Rect, text: impl AsRef<str>) {
        self.footnote(area, span(text, self.theme.quiet()));
    }

    /// Clears and frames a box in the middle of an area, and gives its inside. That has the `width`
    /// and `height` if the area allows.
    pub fn window(
        &mut self,
        area: Rect,
        (width, height): (u16, usize),
        title: &str,
        keys: &str,
    ) -> Rect {
        let height = height.min(area.height.into()) as u16;
        let across = Constraint::Length(width.saturating_add(4));
        let down = Constraint::Length(height.saturating_add(2));
        let frame = area.centered(across, down);
        Clear.render(frame, self.buffer);
        self.hastened.push(frame);
        // A wide character that the box has cut in two would cover its border.
        for y in frame.top()..frame.bottom() {
            if let Some(cell) = self.buffer.cell_mut((frame.x.wrapping_sub(1), y))
                && cell.symbol().width() > 1
            {
                cell.reset();
            }
        }
        let inside = self.pane(frame, title, Vec::new());
        self.quiet_footnote(frame, keys);
        padded(inside)
    }

    /// Writes one line, in its own styles and no others, over whatever was there.
    pub fn line<'t>(&mut self, area: Rect, line: impl Into<Line<'t>>) {
        let mut line = line.into();
        for span in &mut line.spans {
            span.style = Style::reset().patch(span.style);
        }
        line.render(area, self.buffer);
    }

    /// Writes as many lines as the area holds.
    pub fn lines<'t>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'t>>) {
        for (row, line) in area.rows().zip(lines) {
            self.line(row, line);
        }
    }

    /// Writes lines in the middle of an area.
    pub fn centred(&mut self, area: Rect, lines: Vec<Line>) {
        let top = area.height.saturating_sub(lines.len() as u16) / 2;
        self.lines(below(area, top), lines.into_iter().map(Line::centered));
    }

    /// Writes the lines from `scroll` on, or from earlier if that would leave rows empty. Gives the
    /// line that it began with.
    pub fn scrolled(&mut self, area: Rect, lines: Vec<Line>, scroll: usize) -> usize {
        let hidden = lines.len().saturating_sub(area.height.into());
        let scroll = scroll.min(hidden);
        self.lines(area, lines.into_iter().skip(scroll));
        let edge = Rect { x: area.right().saturating_sub(1), width: area.width.min(1), ..area };
        if scroll > 0 {
            self.line(row(edge, 0), span("↑", self.theme.accent()));
        }
        if scroll < hidden {
            let last = area.height.saturating_sub(1);
            self.line(row(edge, last.into()), span("↓", self.theme.accent()));
        }
        scroll
    }

    /// A quiet remark in the middle of an area that has nothing else to show.
    pub fn placeholder(&mut self, area: Rect, text: &str) {
        self.centred(area, wrap(text, self.theme.quiet(), area.width.saturating_sub(2)));
    }

    /// Paints the upper and the lower half of a cell.
    pub fn halves(&mut self, x: u16, y: u16, upper: Color, lower: Color) {
        if upper == lower {
            self.put(x, y, ' ', Style::new().bg(lower));
        } else {
            self.put(x, y, '▀', Style::new().fg(upper).bg(lower));
        }
    }

    /// Sets one cell, keeping its background.
    pub fn put(&mut self, x: u16, y: u16, glyph: char, style: Style) {
        if let Some(cell) = self.buffer.cell_mut((x, y)) {
            let background = cell.bg;
            cell.reset();
            cell.set_char(glyph).set_bg(background).set_style(style);
        }
    }
}

/// The width of the widest name, up to `most`.
pub fn widest<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> usize {
    names.into_iter().map(|name| name.as_ref().width()).max().unwrap_or(0).min(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_cells_show_a_grid_from_the_bottom_up() {
        let points: Vec<_> =
            grid_points(Rect::new(3, 5, 2, 2), [2, 4]).map(|cell| cell.1).collect();
        assert_eq!(points, [[6, 4], [7, 5], [2, 0], [3, 1]]);
    }

    #[test]
    fn wide_characters_are_aligned_by_their_cells() {
        assert_eq!(right_aligned("强度", 6), "  强度");
    }
}
