//! What each hidden unit has learnt: its output as a small map over two inputs, or a curve over
//! one.

use ratatui::layout::Rect;

use super::picture_box;
use crate::show::tui::draw::{Canvas, Plot, Stroke, below, grid_points, padded, row, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, extent};
use crate::text::counted;

const LARGEST_SIDE: u16 = 12;
/// Few shades, so that a creeping unit seldom needs redrawing.
const SHADES: f64 = 4.0;

/// Draws the pane, with the largest thumbnails at which all fit.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let Some(thumbnails) = &run.frame.snapshot.thumbnails else { return };
    let layers = &thumbnails.layers;
    let inside = padded(picture_box(canvas, area, run, "Hidden units", Vec::new()));
    let sizes: Vec<usize> = layers.iter().map(Vec::len).collect();
    let side = largest_side(inside, &sizes);
    let across = in_a_row(inside, side);

    let mut shown = 0;
    let mut first_row = 0;
    for (layer, units) in layers.iter().enumerate() {
        for (unit, outputs) in units.iter().enumerate() {
            let Some(tile) = tile(inside, side, unit % across, first_row + unit / across) else {
                continue;
            };
            let name = if layers.len() > 1 {
                format!("{}.{}", layer + 1, unit + 1)
            } else {
                (unit + 1).to_string()
            };
            canvas.line(row(tile, 0), span(name, canvas.theme.faint()));
            if outputs.len() == thumbnails.side {
                curve(canvas, below(tile, 1), outputs);
            } else {
                map(canvas, below(tile, 1), outputs, thumbnails.side);
            }
            shown += 1;
        }
        first_row += units.len().div_ceil(across);
    }
    let units: usize = run.frame.status.sizes.iter().skip(1).take(layers.len()).sum();
    let note = if shown < units { format!("{shown} of {units}") } else { counted(units, "unit") };
    canvas.quiet_footnote(area, note);
}

/// How many thumbnails of `side` lines fit side by side. Each is twice as many cells wide.
fn in_a_row(area: Rect, side: u16) -> usize {
    usize::from((area.width + 1) / (side * 2 + 1)).max(1)
}

/// Each layer begins a new row.
fn largest_side(area: Rect, layer_sizes: &[usize]) -> u16 {
    let fits = |&side: &u16| {
        let rows: usize =
            layer_sizes.iter().map(|units| units.div_ceil(in_a_row(area, side))).sum();
        rows * usize::from(side + 1) <= area.height.into() && side * 2 <= area.width
    };
    (2..=LARGEST_SIDE).rfind(fits).unwrap_or(2)
}

/// The place of a thumbnail and its name, if that lies wholly within the area.
fn tile(area: Rect, side: u16, column: usize, row: usize) -> Option<Rect> {
    let x = area.x + column as u16 * (side * 2 + 1);
    let y = area.y + row as u16 * (side + 1);
    let tile = Rect::new(x, y, side * 2, side + 1);
    (tile.intersection(area) == tile).then_some(tile)
}

/// At least the range of a bounded unit, so that one that hardly varies looks flat.
fn range(outputs: &[f32]) -> (f64, f64) {
    let (low, high) = extent(outputs.iter().map(|&output| f64::from(output))).unwrap_or_default();
    (if low < 0.0 { low.min(-1.0) } else { 0.0 }, high.max(1.0))
}

fn curve(canvas: &mut Canvas, area: Rect, outputs: &[f32]) {
    let stroke = Stroke::solid(canvas.theme.fg(Shade::TEAL));
    let x = Axis::linear((0.0, (outputs.len() - 1) as f64), 2);
    let plot = &mut Plot { canvas, area, x, y: Axis::linear(range(outputs), 2) };
    let points = outputs.iter().enumerate().map(|(at, &output)| (at as f64, output.into()));
    plot.polyline(points, stroke);
}

fn map(canvas: &mut Canvas, area: Rect, outputs: &[f32], side: usize) {
    let theme = canvas.theme;
    let (low, high) = range(outputs);
    // From −1 to 1.
    let level = |point: usize| {
        let share = (f64::from(outputs[point]) - low) / (high - low);
        ((2.0 * share - 1.0) * SHADES).round() / SHADES
    };
    let tint = |level: f64| theme.tint(Shade::sign(level), 0.1 + 0.55 * level.abs());
    for (cell, points) in grid_points(area, [side; 2]) {
        let [upper, lower] = points.map(level);
        if theme.has_tints() {
            canvas.halves(cell.x, cell.y, tint(upper), tint(lower));
        } else {
            let glyph = if upper > 0.0 { '#' } else { '.' };
            canvas.put(cell.x, cell.y, glyph, theme.fg(Shade::sign(upper)));
        }
    }
}
