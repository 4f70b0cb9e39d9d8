//! A memory's patterns as small pictures: the cues, what recall has made of them, and the originals.

use ratatui::layout::{Margin, Rect};

use crate::tui::draw::{Canvas, row, span};
use crate::tui::theme::Ink;

const LABEL: u16 = 7;

/// The width of the squarest picture with `size` pixels, no wider than high; a prime makes a strip.
fn picture_width(size: usize) -> usize {
    (2..=size.isqrt()).rfind(|&width| size.is_multiple_of(width)).unwrap_or(size).max(1)
}

fn lines(size: usize) -> usize {
    size.div_ceil(picture_width(size)).div_ceil(2)
}

pub fn draw(canvas: &mut Canvas, area: Rect, rows: &[(String, Vec<Vec<f64>>)]) {
    let inside = canvas.pane(area, "Patterns", Vec::new()).inner(Margin::new(1, 0));
    let size = |patterns: &[Vec<f64>]| patterns.first().map_or(0, Vec::len);
    let height = |rows: &[&(String, Vec<Vec<f64>>)], zoom| {
        rows.iter().map(|(_, all)| lines(size(all)) * zoom + 1).sum::<usize>()
    };
    let mut shown: Vec<_> = rows.iter().collect();
    // In a low pane the present state matters most, and then the cue.
    while shown.len() > 1 && height(&shown, 1) > usize::from(inside.height) + 1 {
        shown.remove(if shown.len() == 2 { 0 } else { shown.len() - 1 });
    }
    let widest = shown.iter().map(|(_, all)| picture_width(size(all))).max().unwrap_or(1);
    let fits = |zoom: usize| {
        height(&shown, zoom) <= usize::from(inside.height) + 1
            && (widest * zoom + 2) * rows[0].1.len()
                <= usize::from(inside.width.saturating_sub(LABEL))
    };
    let zoom = (1..=3).rfind(|&zoom| fits(zoom)).unwrap_or(1);

    let mut top = (usize::from(inside.height) + 1).saturating_sub(height(&shown, zoom)) / 2;
    for (name, patterns) in shown {
        let high = lines(size(patterns)) * zoom;
        canvas.line(row(inside, top + high / 2), span(name, canvas.theme.quiet()));
        let ink = if name == "now" || name == "answer" { Ink::VIOLET } else { Ink::BLUE };
        for (at, pattern) in patterns.iter().enumerate() {
            let left = usize::from(LABEL) + at * (widest * zoom + 2);
            if left + widest * zoom <= inside.width.into() {
                let place = Rect::new(
                    inside.x + left as u16,
                    inside.y + top as u16,
                    (picture_width(pattern.len()) * zoom) as u16,
                    high as u16,
                );
                pixels(canvas, place.intersection(inside), pattern, zoom, ink);
            }
        }
        top += high + 1;
    }
}

/// Two rows of pixels to a line. With tints, a value between the two ends shows as a shade.
fn pixels(canvas: &mut Canvas, area: Rect, pattern: &[f64], zoom: usize, ink: Ink) {
    let (theme, width) = (canvas.theme, picture_width(pattern.len()));
    for cell in area.positions() {
        let (x, y) = (usize::from(cell.x - area.x), usize::from(cell.y - area.y));
        let [upper, lower] =
            [0, 1].map(|half| pattern.get((2 * y + half) / zoom * width + x / zoom).copied());
        let shade = |value: Option<f64>| {
            value.map_or(Default::default(), |value| match value {
                ..-0.9 => theme.tint(Ink::GREY, 0.15),
                _ => theme.tint(ink, (value + 1.0) / 2.0),
            })
        };
        let (glyph, style) =
            match [upper, lower].map(|value| value.is_some_and(|value| value > 0.0)) {
                _ if theme.has_tints() && upper.is_some() => {
                    ('▀', theme.ink(ink).fg(shade(upper)).bg(shade(lower)))
                }
                [true, true] => ('█', theme.ink(ink)),
                [true, false] => (if theme.ascii { '"' } else { '▀' }, theme.ink(ink)),
                [false, true] => (if theme.ascii { '_' } else { '▄' }, theme.ink(ink)),
                [false, false] => (' ', theme.ink(ink)),
            };
        canvas.put(cell.x, cell.y, glyph, style);
    }
}
