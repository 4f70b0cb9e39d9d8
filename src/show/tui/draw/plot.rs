//! A chart with labelled axes, drawn in braille: two dots across and four down in each cell.

use ratatui::buffer::Cell;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::{Canvas, span, widest};
use crate::run::protocol;
use crate::show::view::Axis;

const BRAILLE: u32 = 0x2800;
/// The bit for each dot of a cell, by column and row.
const DOTS: [[u32; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

/// In cells, how far one of several lines that meet keeps its colour.
const STRIPE: usize = 3;
/// A level line, which anything may cover.
const LEVEL: char = '┄';

/// An area of a canvas, drawn on in the units of two axes.
pub struct Plot<'a, 'b> {
    pub canvas: &'a mut Canvas<'b>,
    /// Inside the axes.
    pub area: Rect,
    pub x: Axis,
    pub y: Axis,
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Stroke {
    style: Style,
    /// Dots on, in every run of six across.
    dash: i64,
}

impl Stroke {
    /// With no gaps.
    pub fn solid(style: Style) -> Self {
        Self::dashed(style, 6)
    }

    /// With `dash` dots on in every six across.
    pub fn dashed(style: Style, dash: i64) -> Self {
        Self { style, dash }
    }
}

impl<'a, 'b> Plot<'a, 'b> {
    /// The number of labels that an area has room for, across and down.
    pub fn ticks(area: Rect) -> (usize, usize) {
        (usize::from(area.width / 10), usize::from(area.height / 2).clamp(3, 7))
    }

    /// The rows that an area has inside the axes.
    pub fn rows(area: Rect) -> u16 {
        area.height - u16::from(area.height >= 4)
    }

    /// Draws the axes. In a cramped area their labels are shed.
    pub fn new(canvas: &'a mut Canvas<'b>, area: Rect, x: Axis, y: Axis) -> Self {
        let labels: Vec<String> = y.ticks.iter().map(|&tick| y.label(tick)).collect();
        let gutter = if area.width >= 18 { widest(&labels, 9) as u16 + 1 } else { 0 };
        let foot = area.height - Self::rows(area);
        let inside = Rect::new(area.x + gutter, area.y, area.width - gutter, area.height - foot);
        let mut plot = Self { canvas, area: inside, x, y };
        if gutter > 0 && !inside.is_empty() {
            plot.label_y(area.x, &labels);
        }
        if foot > 0 && !inside.is_empty() {
            let labels =
                Vec::from_iter(plot.x.ticks.iter().map(|&tick| (tick, plot.x.label(tick))));
            plot.label_x(area, labels);
        }
        plot
    }

    fn label_y(&mut self, left: u16, labels: &[String]) {
        let theme = self.canvas.theme;
        let rule = self.area.x - 1;
        for row in self.area.rows() {
            self.canvas.put(rule, row.y, '│', theme.faint());
        }
        for (&tick, label) in self.y.ticks.clone().iter().zip(labels) {
            let Some((_, y)) = self.cell(self.x.low, tick) else { continue };
            let label = format!("{label:>0$}", usize::from(rule - left));
            self.canvas.line(Rect::new(left, y, rule - left, 1), span(label, theme.quiet()));
            self.canvas.put(rule, y, '┤', theme.faint());
        }
    }

    /// Writes each label under its place on the x axis, in the row below the plot within `whole`,
    /// unless it would touch the one before.
    pub fn label_x(&mut self, whole: Rect, labels: Vec<(f64, String)>) {
        let foot = Rect::new(whole.x, self.area.bottom(), whole.width, 1).intersection(whole);
        let mut free = foot.x;
        for (place, label) in labels {
            let Some((x, _)) = self.cell(place, self.y.low) else { continue };
            let label = span(label, self.canvas.theme.quiet());
            let width = label.width() as u16;
            let start =
                x.saturating_sub(width / 2).min(foot.right().saturating_sub(width)).max(foot.x);
            if start >= free {
                self.canvas.line(Rect { x: start, width, ..foot }.intersection(foot), label);
                free = start + width + 1;
            }
        }
    }

    /// A point in dots from the top left; it may lie outside, but not absurdly far.
    fn dots(&self, x: f64, y: f64) -> Option<(i64, i64)> {
        let place = |share: f64, dots: f64| (share.clamp(-4.0, 5.0) * (dots - 1.0)).round() as i64;
        let across = self.x.share(x);
        let down = 1.0 - self.y.share(y);
        let width = f64::from(self.area.width) * 2.0;
        let height = f64::from(self.area.height) * 4.0;
        (!across.is_nan() && !down.is_nan()).then(|| (place(across, width), place(down, height)))
    }

    fn cell_of(&self, (x, y): (i64, i64)) -> Option<(u16, u16)> {
        let column = u16::try_from(x.div_euclid(2)).ok()?;
        let row = u16::try_from(y.div_euclid(4)).ok()?;
        (column < self.area.width && row < self.area.height)
            .then(|| (self.area.x + column, self.area.y + row))
    }

    /// The column and row of a point on the screen, if it lies inside.
    pub fn cell(&self, x: f64, y: f64) -> Option<(u16, u16)> {
        self.cell_of(self.dots(x, y)?)
    }

    /// A cell has one colour. The last to be drawn has it, and faint dots give way altogether.
    fn set(&mut self, dot: (i64, i64), style: Style) {
        let Some((x, y)) = self.cell_of(dot) else { return };
        let cell = &self.canvas.buffer[(x, y)];
        let theme = self.canvas.theme;
        let glyph = cell.symbol().chars().next().map_or(0, u32::from);
        let is_faint = [theme.faint(), theme.quiet()].iter().any(|faint| faint.fg == Some(cell.fg));
        let joins = glyph & !0xff == BRAILLE && (!is_faint || style.fg == Some(cell.fg));
        let earlier = if joins { glyph } else { BRAILLE };
        let dots = earlier | DOTS[dot.0 as usize % 2][dot.1 as usize % 4];
        self.canvas.put(x, y, char::from_u32(dots).unwrap_or(' '), style);
    }

    /// One braille dot.
    pub fn dot(&mut self, x: f64, y: f64, style: Style) {
        if let Some(dot) = self.dots(x, y) {
            self.set(dot, style);
        }
    }

    /// Four dots within one cell, which place a point more finely than a glyph can.
    pub fn blob(&mut self, x: f64, y: f64, style: Style) {
        let Some((x, y)) = self.dots(x, y) else { return };
        let left = x & !1;
        let top = y.min((y & !3) + 2);
        for dot in [(left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)] {
            self.set(dot, style);
        }
    }

    /// A glyph in the cell of a point.
    pub fn marker(&mut self, x: f64, y: f64, glyph: char, style: Style) {
        if let Some((x, y)) = self.cell(x, y) {
            self.canvas.put(x, y, glyph, style);
        }
    }

    /// Brackets around the cell of a point.
    pub fn ring(&mut self, (x, y): (f64, f64)) {
        if let Some((x, y)) = self.cell(x, y) {
            self.canvas.put(x.saturating_sub(1), y, '(', Style::new().bold());
            self.canvas.put(x + 1, y, ')', Style::new().bold());
        }
    }

    /// A straight line.
    pub fn segment(&mut self, from: (f64, f64), to: (f64, f64), stroke: Stroke) {
        let Some(from) = self.dots(from.0, from.1) else { return };
        let Some(to) = self.dots(to.0, to.1) else { return };
        let length = (to.0 - from.0).abs().max((to.1 - from.1).abs());
        for along in 0..=length {
            let share = along as f64 / length.max(1) as f64;
            let between = |from: i64, to: i64| from + ((to - from) as f64 * share).round() as i64;
            let dot = (between(from.0, to.0), between(from.1, to.1));
            if dot.0.rem_euclid(6) < stroke.dash {
                self.set(dot, stroke.style);
            }
        }
    }

    /// A line through these points in turn. NaN breaks it.
    pub fn polyline(&mut self, points: impl IntoIterator<Item = (f64, f64)>, stroke: Stroke) {
        let mut last = None;
        for point in points {
            self.segment(last.unwrap_or(point), point, stroke);
            last = Some(point);
        }
    }

    /// A track over epochs: a line through each bucket, which reaches to its low and its high.
    pub fn track(
        &mut self,
        spans: impl Iterator<Item = Option<(u64, protocol::Span)>>,
        stroke: Stroke,
    ) {
        let mut last = None;
        for bucket in spans {
            let Some((epoch, span)) = bucket else {
                last = None;
                continue;
            };
            let epoch = epoch as f64;
            let point = (epoch, span.last);
            self.segment(last.unwrap_or(point), point, stroke);
            if span.high > span.low {
                self.segment((epoch, span.low), (epoch, span.high), Stroke::solid(stroke.style));
            }
            last = Some(point);
        }
    }

    /// Draws each of the `layers`. A cell has one colour, so where layers meet they take turns.
    pub fn weave<L>(&mut self, layers: &[L], draw: impl Fn(&mut Self, &L)) {
        for layer in layers {
            draw(self, layer);
        }
        for (turn, layer) in layers.iter().enumerate().rev().skip(1) {
            let is_of_another =
                |cell: &Position| usize::from(cell.x) / STRIPE % layers.len() != turn;
            let others = self.area.positions().filter(is_of_another);
            let kept: Vec<_> =
                others.map(|cell| (cell, self.canvas.buffer[cell].clone())).collect();
            draw(self, layer);
            for (place, cell) in kept {
                self.canvas.buffer[place] = cell;
            }
        }
    }

    /// Tints the cells between two lines, behind whatever is drawn on them.
    pub fn band(&mut self, low: &[(f64, f64)], high: &[(f64, f64)], tint: Color) {
        let column = |&(x, _): &(f64, f64)| self.cell(x, self.y.low).map(|(column, _)| column);
        let columns: Vec<_> = low.iter().map(column).collect();
        let Some(&first) = columns.first() else { return };
        for x in first.unwrap_or(self.area.x)..self.area.right() {
            let at = columns.partition_point(|&column| column < Some(x));
            let row = |line: &[(f64, f64)]| {
                Some(self.cell(self.x.low, line.get(at)?.1.clamp(self.y.low, self.y.high))?.1)
            };
            let Some((top, bottom)) = row(high).zip(row(low)) else { continue };
            for y in top..=bottom {
                self.canvas.buffer[(x, y)].set_bg(tint);
            }
        }
    }

    /// A vertical line through the cells that are still empty.
    pub fn vertical_line(&mut self, x: f64, glyph: char, style: Style) {
        let Some((x, _)) = self.cell(x, self.y.low) else { return };
        for y in self.area.top()..self.area.bottom() {
            if self.is_free(x, y, 1) {
                self.canvas.put(x, y, glyph, style);
            }
        }
    }

    /// A horizontal line through the cells of row `y` that are still untouched.
    pub fn level(&mut self, y: u16, style: Style) {
        for x in self.area.left()..self.area.right() {
            if self.canvas.buffer[(x, y)] == Cell::EMPTY {
                self.canvas.put(x, y, LEVEL, style);
            }
        }
    }

    fn is_free(&self, x: u16, y: u16, width: u16) -> bool {
        let inside = |x| self.area.contains((x, y).into());
        let is_blank = |x| self.canvas.buffer[(x, y)].symbol().starts_with([' ', LEVEL]);
        (x..x.saturating_add(width)).all(|x| inside(x) && is_blank(x))
    }

    /// Names a value beside its level, as far to the right as that covers nothing. One that is off
    /// the scale is named at the edge.
    pub fn name_level(&mut self, value: f64, name: &str, style: Style) {
        let all_rows = self.area.top()..self.area.bottom();
        let (rows, arrow) = match self.cell(self.x.low, value) {
            Some((_, y)) => (vec![y, y.saturating_sub(1), y + 1], ""),
            None if value > self.y.high => (all_rows.collect(), "▲ "),
            None => (all_rows.rev().collect(), "▼ "),
        };
        let text = span(format!(" {arrow}{name} "), style);
        let width = text.width() as u16;
        let starts = self.area.left()..self.area.right();
        let mut places = rows.iter().flat_map(|&y| starts.clone().rev().map(move |x| (x, y)));
        if let Some((x, y)) = places.find(|&(x, y)| self.is_free(x, y, width)) {
            self.canvas.line(Rect::new(x, y, width, 1), text);
        }
    }

    /// Writes beside a column, in the first of `rows` where it covers nothing.
    pub fn annotate(&mut self, x: u16, rows: impl IntoIterator<Item = u16>, text: Span) {
        let width = text.width() as u16;
        let starts = [Some(x + 1), x.checked_sub(width)];
        // Two labels keep a cell apart.
        let is_word = |x: u16, y| {
            let cell = self.canvas.buffer.cell((x, y));
            cell.is_some_and(|cell| cell.symbol().starts_with(char::is_alphanumeric))
        };
        let fits = |x: u16, y| {
            self.is_free(x, y, width) && !is_word(x.wrapping_sub(1), y) && !is_word(x + width, y)
        };
        for y in rows {
            if let Some(x) = starts.into_iter().flatten().find(|&x| fits(x, y)) {
                return self.canvas.line(Rect::new(x, y, width, 1), text);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::buffer::Buffer;
    use termprofile::TermProfile;

    use super::*;
    use crate::show::tui::theme::{DARK_BACKGROUND, Theme};

    #[test]
    fn lines_that_meet_each_keep_some_cells_and_lines_apart_keep_all() {
        let theme = Theme { depth: TermProfile::Ansi16, background: DARK_BACKGROUND, ascii: false };
        let area = Rect::new(0, 0, 18, 2);
        let mut buffer = Buffer::empty(area);
        let axis = Axis::linear((0.0, 1.0), 2);
        let canvas = &mut Canvas::new(&mut buffer, &theme);
        let lines = [(0.0, Color::Red), (0.0, Color::Blue), (1.0, Color::Green)];
        Plot { canvas, area, x: axis.clone(), y: axis }.weave(&lines, |plot, &(y, colour)| {
            plot.segment((0.0, y), (1.0, y), Stroke::solid(Style::new().fg(colour)));
        });
        let cells = |colour| buffer.content.iter().filter(|cell| cell.fg == colour).count();
        assert_eq!([Color::Red, Color::Blue, Color::Green].map(cells), [6, 12, 18]);
    }
}
