//! A small net as units and the connections between them: solid if positive, dashed if negative.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::picture_box;
use crate::run::protocol::WeightTable;
use crate::show::tui::draw::{Canvas, Plot, Stroke, padded};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::show::view::Axis;

const MOST_UNITS: usize = 10;
/// Connections weaker than this share of their layer's strongest would only be clutter.
const FAINTEST: f64 = 0.15;

fn layers(tables: &[WeightTable]) -> impl Iterator<Item = &WeightTable> + Clone {
    tables.iter().filter(|table| !table.biases.is_empty())
}

fn sizes(tables: &[WeightTable]) -> Vec<usize> {
    let inputs = layers(tables).next().and_then(|first| first.weights.first()).map(Vec::len);
    inputs.into_iter().chain(layers(tables).map(|table| table.weights.len())).collect()
}

/// The rows that a diagram needs, if the net is small enough for one.
pub fn height(tables: &[WeightTable]) -> Option<u16> {
    let most = sizes(tables).into_iter().max()?;
    (most <= MOST_UNITS).then_some(most.max(3) as u16)
}

/// Draws the pane, for a net that [`height`] allows.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let tables = &run.frame.snapshot.tables;
    let sizes = sizes(tables);
    let area = padded(picture_box(canvas, area, run, "Network", Vec::new()));
    let x = Axis::linear((0.0, (sizes.len() - 1) as f64), 2);
    let y = Axis::linear((0.0, 1.0), 2);
    let plot = &mut Plot { canvas, area, x, y };
    let place =
        |layer: usize, unit: usize| (layer as f64, 1.0 - (unit as f64 + 0.5) / sizes[layer] as f64);
    for Connection { layer, from, to, strength } in connections(tables) {
        let dash = if strength < 0.0 { 4 } else { 6 };
        let stroke = Stroke::dashed(theme.fg(Shade::sign(strength)), dash);
        plot.segment(place(layer, from), place(layer + 1, to), stroke);
    }
    for (layer, &units) in sizes.iter().enumerate() {
        for (x, y) in (0..units).map(|unit| place(layer, unit)) {
            plot.marker(x, y, '●', Style::new());
        }
    }
}

/// From a unit of `layer` to one of the next.
struct Connection {
    layer: usize,
    from: usize,
    to: usize,
    /// Its weight, as a share of the layer's strongest.
    strength: f64,
}

/// Those worth drawing, the weakest first.
fn connections(tables: &[WeightTable]) -> Vec<Connection> {
    let mut all = Vec::new();
    for (layer, table) in layers(tables).enumerate() {
        let sizes = table.weights.iter().flatten().map(|weight| weight.abs());
        let strongest = sizes.fold(f64::MIN_POSITIVE, f64::max);
        for (to, weights) in table.weights.iter().enumerate() {
            for (from, weight) in weights.iter().enumerate() {
                all.push(Connection { layer, from, to, strength: weight / strongest });
            }
        }
    }
    all.retain(|connection| connection.strength.abs() >= FAINTEST);
    all.sort_by(|a, b| a.strength.abs().total_cmp(&b.strength.abs()));
    all
}
