//! A heat map: the sign of a weight is a hue, and its size the depth of that hue. Without tints,
//! glyphs carry both.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::{Canvas, span};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::WeightGrid;
use crate::text::significant;

/// Few shades, so that a creeping weight seldom needs redrawing.
const SHADES: f64 = 8.0;

/// One grid of weights, and how to draw it.
pub struct HeatMap<'a> {
    pub grid: &'a WeightGrid,
    /// The size of weight that gets the deepest shade.
    pub reach: f64,
    /// The cells across that one weight may take.
    pub cell_width: u16,
    /// The row and the column of the weight that is being read.
    pub cursor: Option<(usize, usize)>,
}

/// From 0 to 1, with small weights given more than their share so that they show.
fn depth(weight: f64, reach: f64) -> f64 {
    ((weight.abs() / reach).min(1.0).powf(0.7) * SHADES).round() / SHADES
}

fn shade_of(weight: f64, reach: f64, theme: &Theme) -> Color {
    match depth(weight, reach) {
        _ if !weight.is_finite() => theme.tint(Shade::RED, 1.0),
        0.0 => theme.tint(Shade::GREY, 0.12),
        depth => theme.tint(Shade::sign(weight), 0.1 + 0.8 * depth),
    }
}

fn glyph(weight: f64, reach: f64) -> char {
    let ramp = if weight < 0.0 { ['.', '-', '=', '%'] } else { ['.', '+', '*', '#'] };
    if weight.is_finite() { ramp[(depth(weight, reach) * 3.0).round() as usize] } else { '!' }
}

/// The scale, from the most negative weight to the most positive. Without a `reach`, each map
/// states its own.
pub fn heat_scale(reach: Option<f64>, theme: &Theme) -> Vec<Span<'static>> {
    let swatch = |share: f64| {
        if theme.has_tints() {
            span("█", Style::new().fg(shade_of(share, 1.0, theme)))
        } else {
            span(glyph(share, 1.0).to_string(), theme.fg(Shade::sign(share)))
        }
    };
    let end = reach.map(|reach| significant(reach, 2)).unwrap_or_default();
    let mut scale = vec![span(format!("-{end} "), theme.quiet())];
    scale.extend([-1.0, -0.55, -0.2, 0.0, 0.2, 0.55, 1.0].map(swatch));
    scale.push(span(format!(" +{end}"), theme.quiet()));
    scale
}

/// What is written in a weight's patch: its value if there is room, and else the sign of a large
/// one, so that this does not rest on colour alone.
fn cell_text(weight: f64, reach: f64, width: usize) -> String {
    let mut values = (0..=2).rev().map(|decimals| format!("{weight:.decimals$}"));
    match values.find(|text| text.len() < width) {
        Some(value) if width >= 5 => format!("{value:^width$}"),
        _ if weight < 0.0 && depth(weight, reach) >= 0.5 => format!("{:^width$}", '-'),
        _ => String::new(),
    }
}

/// Whether place `at` is the middle one of the `each` that an item takes.
fn is_middle(at: usize, each: usize) -> bool {
    at % each.max(1) == each.saturating_sub(1) / 2
}

/// The items that place `at` of `places` stands for.
fn pooled(at: usize, places: usize, items: usize) -> Range<usize> {
    let first = at * items / places;
    first..((at + 1) * items / places).max(first + 1)
}

impl HeatMap<'_> {
    /// Where there are more weights than places, each place shows the largest of its own.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let width = self.grid.columns.len() * usize::from(self.cell_width);
        let size = (width.min(area.width.into()), usize::from(area.height));
        if self.grid.rows.is_empty() {
            return;
        }
        for x in 0..size.0 {
            for y in 0..size.1 {
                if let Some((glyph, style)) = self.cell((x, y), size, canvas.theme) {
                    canvas.put(area.x + x as u16, area.y + y as u16, glyph, style);
                }
            }
        }
    }

    /// What one cell of the screen shows, in a map of this size.
    fn cell(
        &self,
        (x, y): (usize, usize),
        (width, height): (usize, usize),
        theme: &Theme,
    ) -> Option<(char, Style)> {
        let rows = self.grid.rows.len();
        let columns = self.grid.columns.len();
        let has_halves = theme.has_tints() && rows > height;
        let places_down = if has_halves { (height * 2).min(rows) } else { height };
        let rows_at = |place| (place < places_down).then(|| pooled(place, places_down, rows));
        let upper_rows = rows_at(if has_halves { 2 * y } else { y })?;
        let lower_rows = if has_halves { rows_at(2 * y + 1) } else { None };
        let across = pooled(x, width, columns);

        let is_middle_row = is_middle(y, height / rows);
        if let Some((row, column)) = self.cursor
            && across.contains(&column)
            && (upper_rows.contains(&row)
                || lower_rows.as_ref().is_some_and(|rows| rows.contains(&row)))
        {
            let glyph = if is_middle_row && is_middle(x, width / columns) { '◆' } else { ' ' };
            return Some((glyph, Style::reset().reversed()));
        }

        let weight = self.largest(upper_rows, &across);
        let shade = |weight| shade_of(weight, self.reach, theme);
        if !theme.has_tints() {
            return Some((glyph(weight, self.reach), theme.fg(Shade::sign(weight))));
        }
        if has_halves {
            let lower = lower_rows.map_or(Color::Reset, |rows| shade(self.largest(rows, &across)));
            return Some(('▀', Style::new().fg(shade(weight)).bg(lower)));
        }
        let each = (width / columns).max(1);
        let text = if is_middle_row { cell_text(weight, self.reach, each) } else { String::new() };
        let is_bright = weight < 0.0 && depth(weight, self.reach) > 0.7;
        Some((text.chars().nth(x % each).unwrap_or(' '), theme.on_tint(shade(weight), is_bright)))
    }

    /// By size, with its sign.
    fn largest(&self, rows: Range<usize>, columns: &Range<usize>) -> f64 {
        let weights = self.grid.cells[rows].iter().flat_map(|row| &row[columns.clone()]);
        weights.copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }
}
