//! The classes over two inputs: a square map, paler where the network is less sure, under the rows.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use crate::protocol::Surface;
use crate::text::clip;
use crate::tui::draw::{Canvas, Plot, span};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::Axis;

const MARKERS: [char; 6] = ['●', '▲', '■', '◆', '▼', '×'];
/// What fills each class's region where there are no tints.
const FILLS: [char; 6] = [' ', '.', '/', ',', '`', '\\'];
/// About the width of the labels down the side.
const GUTTER: u16 = 5;

pub fn applies(scene: &Scene) -> bool {
    let surface = scene.latest.snapshot.surface.as_ref();
    scene.has_classes() && surface.is_some_and(|surface| surface.axes.len() == 2)
}

/// The width of a pane in which the map is square. A cell is twice as high as it is wide.
pub fn pane_width(height: u16) -> u16 {
    height.saturating_sub(3) * 2 + GUTTER + 2
}

/// Gives the legend.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    scene: &Scene,
    surface: &Surface,
) -> Vec<Span<'static>> {
    let theme = canvas.theme;
    let snapshot = &scene.frame.snapshot;
    let side = Plot::rows(area).min(area.width.saturating_sub(GUTTER) / 2);
    let width = (side * 2 + GUTTER).min(area.width);
    let square = Rect {
        x: area.x + (area.width - width) / 2,
        width,
        height: (side + 1).min(area.height),
        ..area
    };
    let [across, up] = [surface.axes[0], surface.axes[1]];
    let (x_ticks, y_ticks) = Plot::ticks(square);
    let x = Axis::linear((across.low, across.high), x_ticks.max(4));
    let plot = &mut Plot::new(canvas, square, x, Axis::linear((up.low, up.high), y_ticks));

    let inside = plot.area;
    for cell in inside.positions() {
        let grid =
            |at: f64, cells: u16, points: usize| (at / f64::from(cells) * points as f64) as usize;
        let column = grid(f64::from(cell.x - inside.x) + 0.5, inside.width, across.points);
        let [upper, lower] = [0.25, 0.75].map(|down| {
            let row = grid(f64::from(inside.bottom() - cell.y) - down, inside.height, up.points);
            row * across.points + column
        });
        let class = |point: usize| surface.values[0][point] as usize;
        let tint = |point: usize| {
            theme.region(class(point), surface.confidence.get(point).map_or(1.0, |&own| own.into()))
        };
        if theme.has_tints() {
            plot.canvas.halves(cell.x, cell.y, tint(upper), tint(lower));
        } else {
            plot.canvas.put(
                cell.x,
                cell.y,
                FILLS[class(upper) % 6],
                theme.ink(Ink::class(class(upper))),
            );
        }
    }

    // Markers would hide the map, so they stand for rows only while there are gaps between them.
    let rows: usize = snapshot.samples.iter().map(|sample| sample.rows()).sum();
    let is_sparse = rows * 8 <= inside.area() as usize || !theme.has_tints();
    for sample in snapshot.samples.iter().filter(|sample| sample.rows() > 0) {
        for (row, &class) in sample.actual[0].iter().enumerate() {
            let class = class as usize;
            let [x, y] = [0, 1].map(|axis| sample.inputs[axis][row]);
            if is_sparse {
                plot.marker(x, y, MARKERS[class % 6], theme.ink(Ink::class(class)));
            } else {
                plot.blob(x, y, theme.ink(Ink::class(class)));
            }
        }
    }
    if let [xs, ys] = &snapshot.unknowns[..] {
        xs.iter().zip(ys).for_each(|(&x, &y)| plot.marker(x, y, '?', Style::new().bold()));
    }

    let entry = |(class, label): (usize, &String)| {
        span(format!("{} {} ", MARKERS[class % 6], clip(label, 10)), theme.ink(Ink::class(class)))
    };
    let mut legend: Vec<_> = scene.intro.labels.iter().enumerate().take(6).map(entry).collect();
    let [x_name, y_name] = [0, 1].map(|axis| clip(&scene.intro.features[axis], 12));
    let axes = span(format!(" {y_name} ↑ {x_name} →"), theme.quiet());
    if legend.iter().map(Span::width).sum::<usize>() + axes.width() + 2 <= area.width.into() {
        legend.push(axes);
    }
    legend
}
