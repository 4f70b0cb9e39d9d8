//! A heat map: the sign of a weight is a hue, and its size the depth of that hue. Without tints,
//! glyphs carry both.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::{Canvas, span};
use crate::text::significant;
use crate::tui::theme::{Ink, Theme};
use crate::view::Sheet;

/// Few shades, so that a creeping weight seldom needs redrawing.
const SHADES: f64 = 8.0;

pub struct HeatMap<'a> {
    pub sheet: &'a Sheet,
    /// The size of weight that gets the deepest shade.
    pub reach: f64,
    /// The cells across that one weight may take.
    pub cell_width: u16,
    pub cursor: Option<(usize, usize)>,
}

/// From 0 to 1, with small weights given more than their share so that they show.
fn depth(weight: f64, reach: f64) -> f64 {
    ((weight.abs() / reach).min(1.0).powf(0.7) * SHADES).round() / SHADES
}

fn colour(weight: f64, reach: f64, theme: &Theme) -> Color {
    match depth(weight, reach) {
        _ if !weight.is_finite() => theme.tint(Ink::RED, 1.0),
        0.0 => theme.tint(Ink::GREY, 0.12),
        depth => theme.tint(Ink::sign(weight), 0.1 + 0.8 * depth),
    }
}

fn glyph(weight: f64, reach: f64) -> char {
    let ramp = if weight < 0.0 { ['.', '-', '=', '%'] } else { ['.', '+', '*', '#'] };
    if weight.is_finite() { ramp[(depth(weight, reach) * 3.0).round() as usize] } else { '!' }
}

/// The scale, from the most negative weight to the most positive. Without a `reach`, each map
/// states its own.
pub fn heat_scale(reach: Option<f64>, theme: &Theme) -> Vec<Span<'static>> {
    let swatch = |share: f64| match theme.has_tints() {
        true => span("█", Style::new().fg(colour(share, 1.0, theme))),
        false => span(glyph(share, 1.0).to_string(), theme.ink(Ink::sign(share))),
    };
    let end = reach.map(|reach| significant(reach, 2)).unwrap_or_default();
    let mut scale = vec![span(format!("-{end} "), theme.quiet())];
    scale.extend([-1.0, -0.55, -0.2, 0.0, 0.2, 0.55, 1.0].map(swatch));
    scale.push(span(format!(" +{end}"), theme.quiet()));
    scale
}

/// What is written in a weight's patch: its value if there is room, and else the sign of a large
/// one, so that this does not rest on colour alone.
fn inscription(weight: f64, reach: f64, width: usize) -> String {
    let value = (0..=2)
        .rev()
        .map(|decimals| format!("{weight:.decimals$}"))
        .find(|text| text.len() < width);
    match value.filter(|_| width >= 5) {
        Some(value) => format!("{value:^width$}"),
        None if weight < 0.0 && depth(weight, reach) >= 0.5 => format!("{:^width$}", '-'),
        None => String::new(),
    }
}

/// The items that place `at` of `places` stands for.
fn pooled(at: usize, places: usize, items: usize) -> Range<usize> {
    let first = at * items / places;
    first..((at + 1) * items / places).max(first + 1)
}

impl HeatMap<'_> {
    /// Where there are more weights than places, each place shows the largest of its own.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (rows, columns) = (self.sheet.rows.len(), self.sheet.columns.len());
        let (theme, height) = (canvas.theme, usize::from(area.height));
        let width = (columns * usize::from(self.cell_width)).min(area.width.into());
        if rows == 0 || width == 0 {
            return;
        }
        let halves = theme.has_tints() && rows > height;
        let places_down = if halves { (height * 2).min(rows) } else { height };
        let largest = |rows: Range<usize>, columns: Range<usize>| {
            let weights = self.sheet.cells[rows].iter().flat_map(|row| &row[columns.clone()]);
            weights.copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        };
        for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
            let across = pooled(x, width, columns);
            let places = if halves { [2 * y, 2 * y + 1] } else { [y, y] };
            let down = places.map(|at| (at < places_down).then(|| pooled(at, places_down, rows)));
            let [Some(upper), lower] =
                down.clone().map(|rows| Some(largest(rows?, across.clone())))
            else {
                continue;
            };
            let shade = |weight| colour(weight, self.reach, theme);
            let is_centre = |at: usize, each: usize| at % each.max(1) == each.saturating_sub(1) / 2;
            let centre = is_centre(x, width / columns) && is_centre(y, height / rows);
            let (mark, style) = match lower {
                _ if !theme.has_tints() => (glyph(upper, self.reach), theme.ink(Ink::sign(upper))),
                _ if halves => {
                    ('▀', Style::new().fg(shade(upper)).bg(lower.map_or(Color::Reset, shade)))
                }
                _ => {
                    let each = (width / columns).max(1);
                    let written =
                        is_centre(y, height / rows).then(|| inscription(upper, self.reach, each));
                    let mark = written.and_then(|text| text.chars().nth(x % each)).unwrap_or(' ');
                    (
                        mark,
                        theme.on_tint(shade(upper), upper < 0.0 && depth(upper, self.reach) > 0.7),
                    )
                }
            };
            let under_cursor = self.cursor.is_some_and(|(row, column)| {
                across.contains(&column) && down.iter().flatten().any(|rows| rows.contains(&row))
            });
            let (mark, style) = match under_cursor {
                true => (if centre { '◆' } else { ' ' }, Style::reset().reversed()),
                false => (mark, style),
            };
            canvas.put(area.x + x as u16, area.y + y as u16, mark, style);
        }
    }
}
