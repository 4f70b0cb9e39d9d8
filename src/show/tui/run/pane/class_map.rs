//! The classes over two inputs: a square map, paler where the network is less sure, under the rows.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::Legend;
use crate::run::protocol::{RunInfo, Snapshot, Surface};
use crate::show::tui::draw::{Canvas, Plot, grid_points, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::Axis;
use crate::text::clip;

const MARKERS: [char; 6] = ['●', '▲', '■', '◆', '▼', '×'];
/// What fills each class's region where there are no tints.
const FILLS: [char; 6] = [' ', '.', '/', ',', '`', '\\'];
/// About the width of the labels down the side.
const GUTTER: u16 = 5;

/// Whether the run has classes, and two numeric inputs.
pub fn applies(run: &ShownRun) -> bool {
    let surface = run.latest.snapshot.surface.as_ref();
    run.has_classes() && surface.is_some_and(|surface| surface.axes.len() == 2)
}

/// The width of a pane in which the map is square. A cell is twice as high as it is wide.
pub fn pane_width(height: u16) -> u16 {
    height.saturating_sub(3) * 2 + GUTTER + 2
}

/// `surface` must have two axes.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, surface: &Surface) -> Legend {
    let side = Plot::rows(area).min(area.width.saturating_sub(GUTTER) / 2);
    let width = (side * 2 + GUTTER).min(area.width);
    let height = (side + 1).min(area.height);
    let square = Rect::new(area.x + (area.width - width) / 2, area.y, width, height);
    let (across, down) = Plot::ticks(square);
    let x = Axis::linear((surface.axes[0].low, surface.axes[0].high), across.max(4));
    let y = Axis::linear((surface.axes[1].low, surface.axes[1].high), down);
    let plot = &mut Plot::new(canvas, square, x, y);
    regions(plot, surface);
    rows(plot, &run.frame.snapshot);
    if let Some(&[Some(x), Some(y)]) = run.worked_row().map(|row| &row.unscaled[..]) {
        plot.ring((x, y));
    }
    legend(&run.run_info, area.width, canvas.theme)
}

fn regions(plot: &mut Plot, surface: &Surface) {
    let theme = plot.canvas.theme;
    let class = |point: usize| surface.values[0][point] as usize;
    let confidence = |point: usize| surface.confidence.get(point).map_or(1.0, |&lead| lead.into());
    let tint = |point: usize| theme.region(class(point), confidence(point));
    let sides = [surface.axes[0].points, surface.axes[1].points];
    for (cell, [upper, lower]) in grid_points(plot.area, sides) {
        if theme.has_tints() {
            plot.canvas.halves(cell.x, cell.y, tint(upper), tint(lower));
        } else {
            let style = theme.fg(Shade::class(class(upper)));
            plot.canvas.put(cell.x, cell.y, FILLS[class(upper) % FILLS.len()], style);
        }
    }
}

fn rows(plot: &mut Plot, snapshot: &Snapshot) {
    let theme = plot.canvas.theme;
    // Markers would hide the map, so they stand for rows only while there are gaps between them.
    let is_sparse = snapshot.sampled_rows() * 8 <= plot.area.area() as usize;
    for (_, sample) in snapshot.splits() {
        for (row, &class) in sample.actual[0].iter().enumerate() {
            let class = class as usize;
            let style = theme.fg(Shade::class(class));
            let [x, y] = [0, 1].map(|axis| sample.inputs[axis][row]);
            if is_sparse || !theme.has_tints() {
                plot.marker(x, y, MARKERS[class % MARKERS.len()], style);
            } else {
                plot.blob(x, y, style);
            }
        }
    }
    if let [xs, ys] = &snapshot.unknowns[..] {
        for (&x, &y) in xs.iter().zip(ys) {
            plot.marker(x, y, '?', Style::new().bold());
        }
    }
}

fn legend(run_info: &RunInfo, width: u16, theme: &Theme) -> Legend {
    let mut legend = Vec::new();
    for (class, (label, marker)) in run_info.labels.iter().zip(MARKERS).enumerate() {
        legend.push(span(format!("{marker} {} ", clip(label, 10)), theme.fg(Shade::class(class))));
    }
    let [x_name, y_name] = [0, 1].map(|axis| clip(&run_info.features[axis], 12));
    let axes = span(format!(" {y_name} ↑ {x_name} →"), theme.quiet());
    if legend.iter().map(Span::width).sum::<usize>() + axes.width() + 2 <= width.into() {
        legend.push(axes);
    }
    legend
}
