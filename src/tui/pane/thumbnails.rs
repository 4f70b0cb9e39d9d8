//! What each hidden unit has learnt: its output as a small map over two inputs, or a curve over one.

use ratatui::layout::{Margin, Rect};

use crate::text::counted;
use crate::tui::draw::{Canvas, Plot, Stroke, row, span};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

const LARGEST_SIDE: u16 = 12;
/// Few shades, so that a creeping unit seldom needs redrawing.
const SHADES: f64 = 4.0;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let Some(thumbnails) = &scene.frame.snapshot.thumbnails else { return };
    let layers = &thumbnails.layers;
    let units: usize = scene.frame.status.sizes.iter().skip(1).take(layers.len()).sum();
    let inside = canvas.pane(area, "Hidden units", Vec::new()).inner(Margin::new(1, 0));
    let across = |side: u16| usize::from((inside.width + 1) / (side * 2 + 1)).max(1);
    let height = |side: u16| -> usize {
        layers.iter().map(|units| units.len().div_ceil(across(side)) * usize::from(side + 1)).sum()
    };
    let fits = |&side: &u16| height(side) <= usize::from(inside.height) && side * 2 <= inside.width;
    let side = (2..=LARGEST_SIDE).rev().find(fits).unwrap_or(2);

    let mut shown = 0;
    let bands = layers.iter().enumerate().flat_map(|(layer, units)| {
        units.chunks(across(side)).enumerate().map(move |(band, units)| (layer, band, units))
    });
    for (y, (layer, band, units)) in
        (inside.y..inside.bottom()).step_by(usize::from(side + 1)).zip(bands)
    {
        for (at, outputs) in units.iter().enumerate() {
            let tile = Rect::new(inside.x + at as u16 * (side * 2 + 1), y, side * 2, side + 1);
            if tile.intersection(inside) != tile {
                continue;
            }
            let number = band * across(side) + at + 1;
            let name = if layers.len() > 1 {
                format!("{}.{number}", layer + 1)
            } else {
                number.to_string()
            };
            canvas.line(row(tile, 0), span(name, theme.faint()));
            let picture = Rect { y: tile.y + 1, height: side, ..tile };
            if outputs.len() == thumbnails.side {
                curve(canvas, picture, outputs);
            } else {
                map(canvas, picture, outputs, thumbnails.side);
            }
            shown += 1;
        }
    }
    let note = if shown < units { format!("{shown} of {units}") } else { counted(units, "unit") };
    canvas.footnote(area, span(note, theme.quiet()));
}

/// At least the range of a bounded unit, so that one that hardly varies looks flat.
fn range(outputs: &[f32]) -> (f64, f64) {
    let (low, high) = extent(outputs.iter().map(|&output| f64::from(output))).unwrap_or_default();
    (if low < 0.0 { low.min(-1.0) } else { 0.0 }, high.max(1.0))
}

fn curve(canvas: &mut Canvas, area: Rect, outputs: &[f32]) {
    let stroke = Stroke::solid(canvas.theme.ink(Ink::TEAL));
    let x = Axis::linear((0.0, (outputs.len() - 1) as f64), 2);
    let plot = &mut Plot { canvas, area, x, y: Axis::linear(range(outputs), 2) };
    plot.polyline(
        outputs.iter().enumerate().map(|(at, &output)| (at as f64, output.into())),
        stroke,
    );
}

fn map(canvas: &mut Canvas, area: Rect, outputs: &[f32], side: usize) {
    let theme = canvas.theme;
    let (low, high) = range(outputs);
    for cell in area.positions() {
        let grid = |at: f64, cells: u16| (at / f64::from(cells) * side as f64) as usize;
        let column = grid(f64::from(cell.x - area.x) + 0.5, area.width);
        let [upper, lower] = [0.25, 0.75].map(|down| {
            let row = grid(f64::from(area.bottom() - cell.y) - down, area.height);
            let share = (f64::from(outputs[row * side + column]) - low) / (high - low);
            ((2.0 * share - 1.0) * SHADES).round() / SHADES
        });
        let tint = |value: f64| theme.tint(Ink::sign(value), 0.1 + 0.55 * value.abs());
        if theme.has_tints() {
            canvas.halves(cell.x, cell.y, tint(upper), tint(lower));
        } else {
            canvas.put(
                cell.x,
                cell.y,
                if upper > 0.0 { '#' } else { '.' },
                theme.ink(Ink::sign(upper)),
            );
        }
    }
}
