//! A memory's patterns as small pictures: the cues, what recall has made of them, and the
//! originals.

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::picture_box;
use crate::show::tui::draw::{Canvas, padded, row, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};

const NAME_WIDTH: u16 = 7;

/// A name, and a pattern for each cue.
type PatternRow = (String, Vec<Vec<f64>>);

/// The width of the squarest picture with `size` pixels, no wider than high; a prime makes a strip.
fn picture_width(size: usize) -> usize {
    (2..=size.isqrt()).rfind(|&width| size.is_multiple_of(width)).unwrap_or(size).max(1)
}

fn pattern_size((_, patterns): &PatternRow) -> usize {
    patterns.first().map_or(0, Vec::len)
}

/// The lines that a row's pictures take at a zoom of 1.
fn lines(row: &PatternRow) -> usize {
    let size = pattern_size(row);
    size.div_ceil(picture_width(size)).div_ceil(2)
}

/// With an empty line after each row.
fn total_height(rows: &[&PatternRow], zoom: usize) -> usize {
    rows.iter().map(|row| lines(row) * zoom + 1).sum()
}

/// Draws the pane, as large as it has room for.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, rows: &[PatternRow]) {
    let inside = padded(picture_box(canvas, area, run, "Patterns", Vec::new()));
    let room = usize::from(inside.height) + 1;
    let mut shown: Vec<&PatternRow> = rows.iter().collect();
    // In a low pane the present state matters most, and then the cue.
    while shown.len() > 1 && total_height(&shown, 1) > room {
        shown.remove(if shown.len() == 2 { 0 } else { shown.len() - 1 });
    }
    let widest = shown.iter().map(|row| picture_width(pattern_size(row))).max().unwrap_or(1);
    let total_width = |zoom: usize| usize::from(NAME_WIDTH) + (widest * zoom + 2) * rows[0].1.len();
    let fits = |&zoom: &usize| {
        total_height(&shown, zoom) <= room && total_width(zoom) <= inside.width.into()
    };
    let zoom = (1..=3).rfind(fits).unwrap_or(1);

    let mut top = room.saturating_sub(total_height(&shown, zoom)) / 2;
    for pattern_row @ (name, patterns) in shown {
        let height = lines(pattern_row) * zoom;
        canvas.line(row(inside, top + height / 2), span(name, canvas.theme.quiet()));
        let colour = if name == "now" || name == "answer" { Shade::VIOLET } else { Shade::BLUE };
        for (at, pattern) in patterns.iter().enumerate() {
            let left = usize::from(NAME_WIDTH) + at * (widest * zoom + 2);
            if left + widest * zoom > inside.width.into() {
                break;
            }
            let width = (picture_width(pattern.len()) * zoom) as u16;
            let place =
                Rect::new(inside.x + left as u16, inside.y + top as u16, width, height as u16);
            pixels(canvas, place.intersection(inside), pattern, zoom, colour);
        }
        top += height + 1;
    }
}

/// Two rows of pixels to a line.
fn pixels(canvas: &mut Canvas, area: Rect, pattern: &[f64], zoom: usize, colour: Shade) {
    let width = picture_width(pattern.len());
    for cell in area.positions() {
        let x = usize::from(cell.x - area.x);
        let y = usize::from(cell.y - area.y);
        let pixel = |half: usize| pattern.get((2 * y + half) / zoom * width + x / zoom).copied();
        let (glyph, style) = pixel_pair(pixel(0), pixel(1), colour, canvas.theme);
        canvas.put(cell.x, cell.y, glyph, style);
    }
}

/// With tints, a value between the two ends shows as a shade.
fn pixel_pair(
    upper: Option<f64>,
    lower: Option<f64>,
    colour: Shade,
    theme: &Theme,
) -> (char, Style) {
    let shade = |pixel: Option<f64>| match pixel {
        None => Color::Reset,
        Some(..-0.9) => theme.tint(Shade::GREY, 0.15),
        Some(value) => theme.tint(colour, (value + 1.0) / 2.0),
    };
    if theme.has_tints() && upper.is_some() {
        return ('▀', Style::new().fg(shade(upper)).bg(shade(lower)));
    }
    let is_on = |pixel: Option<f64>| pixel.is_some_and(|value| value > 0.0);
    let glyph = match (is_on(upper), is_on(lower)) {
        (true, true) => '█',
        (true, false) if theme.ascii => '"',
        (true, false) => '▀',
        (false, true) if theme.ascii => '_',
        (false, true) => '▄',
        (false, false) => ' ',
    };
    (glyph, theme.fg(colour))
}
