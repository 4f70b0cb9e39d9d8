//! A small net as units and the connections between them: solid if positive, dashed if negative.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;

use crate::protocol::WeightTable;
use crate::tui::draw::{Canvas, Plot, Stroke};
use crate::tui::theme::Ink;
use crate::view::Axis;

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
    sizes(tables)
        .into_iter()
        .max()
        .filter(|&most| most <= MOST_UNITS)
        .map(|most| most.max(3) as u16)
}

pub fn draw(canvas: &mut Canvas, area: Rect, tables: &[WeightTable]) {
    let (theme, sizes) = (canvas.theme, sizes(tables));
    let area = canvas.pane(area, "Network", Vec::new()).inner(Margin::new(1, 0));
    let (x, y) = (Axis::linear((0.0, (sizes.len() - 1) as f64), 2), Axis::linear((0.0, 1.0), 2));
    let plot = &mut Plot { canvas, area, x, y };
    let place =
        |layer: usize, unit: usize| (layer as f64, 1.0 - (unit as f64 + 0.5) / sizes[layer] as f64);
    let mut connections = Vec::new();
    for (layer, table) in layers(tables).enumerate() {
        let sizes = table.weights.iter().flatten().map(|weight| weight.abs());
        let strongest = sizes.fold(f64::MIN_POSITIVE, f64::max);
        for (unit, weights) in table.weights.iter().enumerate() {
            let ends = |(source, &weight)| {
                (weight / strongest, place(layer, source), place(layer + 1, unit))
            };
            connections.extend(weights.iter().enumerate().map(ends));
        }
    }
    connections.sort_by(|a: &(f64, _, _), b| a.0.abs().total_cmp(&b.0.abs()));
    for (weight, from, to) in
        connections.into_iter().filter(|(weight, ..)| weight.abs() >= FAINTEST)
    {
        plot.segment(
            from,
            to,
            Stroke::dashed(theme.ink(Ink::sign(weight)), if weight < 0.0 { 4 } else { 6 }),
        );
    }
    for (layer, &units) in sizes.iter().enumerate() {
        for (x, y) in (0..units).map(|unit| place(layer, unit)) {
            plot.marker(x, y, '●', Style::new());
        }
    }
}
