//! The strokes that panes are made of.

mod bars;
mod heat;
mod plot;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};
use unicode_width::UnicodeWidthStr;

pub use bars::{gauge, histogram, sparkline};
pub use heat::{HeatMap, heat_scale};
pub use plot::{Plot, Stroke};

use super::theme::Theme;
use crate::text::{clip, printable};

/// The screen being drawn, and its colours.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
}

/// Text that is safe to show, whoever wrote it.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()), style)
}

pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new())
}

pub fn strong(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new().bold())
}

/// Breaks text into lines of at most `width` cells.
pub fn wrap(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let paragraphs = text.lines().map(printable);
    let lines = paragraphs.flat_map(|paragraph| {
        let lines = textwrap::wrap(&paragraph, usize::from(width.max(1)));
        lines.into_iter().map(|line| span(line, style).into()).collect::<Vec<_>>()
    });
    lines.collect()
}

/// Row `index` of an area, which is empty if the area has no such row.
pub fn row(area: Rect, index: usize) -> Rect {
    let index = index.min(area.height.into()) as u16;
    Rect { y: area.y + index, height: u16::from(index < area.height), ..area }
}

impl Canvas<'_> {
    /// Draws a rounded box, and gives the area inside it. `notes` follow the title while they fit.
    pub fn pane(&mut self, area: Rect, title: &str, notes: Vec<Span<'static>>) -> Rect {
        let (border, room) = (self.theme.faint(), usize::from(area.width.saturating_sub(2)));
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
        if let Some(gap) = usize::from(area.width).checked_sub(note.width() + 2) {
            let border = row(area, usize::from(area.height.saturating_sub(1)));
            self.line(
                Rect { x: area.x + gap as u16 + 1, width: note.width() as u16, ..border },
                note,
            );
        }
    }

    /// Writes one line, in its own styles and no others, over whatever was there.
    pub fn line<'t>(&mut self, area: Rect, line: impl Into<Line<'t>>) {
        let mut line = line.into();
        line.spans.iter_mut().for_each(|span| span.style = Style::reset().patch(span.style));
        line.render(area, self.buffer);
    }

    pub fn lines<'t>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'t>>) {
        area.rows().zip(lines).for_each(|(row, line)| self.line(row, line));
    }

    /// Writes the lines from `scroll` on, which is first brought within reach of their end.
    pub fn scrolled(&mut self, area: Rect, lines: Vec<Line>, scroll: &mut usize) {
        let hidden = lines.len().saturating_sub(area.height.into());
        *scroll = hidden.min(*scroll);
        self.lines(area, lines.into_iter().skip(*scroll));
        let edge = Rect { x: area.right().saturating_sub(1), width: area.width.min(1), ..area };
        for (more, index, arrow) in
            [(*scroll > 0, 0, "↑"), (*scroll < hidden, area.height.saturating_sub(1), "↓")]
        {
            if more {
                self.line(row(edge, index.into()), span(arrow, self.theme.accent()));
            }
        }
    }

    /// A quiet remark in the middle of an area that has nothing else to show.
    pub fn placeholder(&mut self, area: Rect, text: &str) {
        let lines = wrap(text, self.theme.quiet(), area.width.saturating_sub(2));
        let top = area.height.saturating_sub(lines.len() as u16) / 2;
        let middle = Rect { y: area.y + top, height: area.height - top, ..area };
        self.lines(middle, lines.into_iter().map(Line::centered));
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
