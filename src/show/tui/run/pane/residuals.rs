//! Each row's error, which shows what a near-perfect fit's picture cannot.

use ratatui::layout::Rect;

use super::picture_box;
use super::scatter::point;
use crate::show::tui::draw::{Canvas, Plot};
use crate::show::tui::run::ShownRun;
use crate::show::view::{Axis, extent, interleaved};
use crate::text::clip;

/// For the target on show, which must be a number.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let snapshot = &run.frame.snapshot;
    let target = run.target();
    let inside = picture_box(canvas, area, run, "Residuals", Vec::new());
    // Against a lone input they show where the curve misses; otherwise against the prediction.
    let has_one_input = snapshot.samples.train.inputs.len() == 1;
    let mut points = Vec::new();
    for (split, row) in interleaved(snapshot) {
        let sample = &snapshot.samples[split];
        let predicted = sample.predicted[target][row];
        let x = if has_one_input { sample.inputs[0][row] } else { predicted };
        points.push((split, x, sample.actual[target][row] - predicted));
    }
    let Some(range) = extent(points.iter().map(|&(_, x, _)| x)) else { return };
    let Some((_, largest)) = extent(points.iter().map(|&(.., error)| error.abs())) else { return };
    let (across, down) = Plot::ticks(inside);
    let x = Axis::linear(range, across.max(4));
    let y = Axis::rounded((-largest, largest), down.max(4));
    let plot = &mut Plot::new(canvas, inside, x, y);
    for &(split, x, error) in &points {
        point(plot, split, (x, error), points.len());
    }
    if let Some((_, y)) = plot.cell(plot.x.low, 0.0) {
        plot.level(y, theme.faint());
    }
    let name = run.run_info.features.first().filter(|_| has_one_input);
    let name = name.map_or("predicted".into(), |name| clip(name, 12));
    canvas.quiet_footnote(area, format!("error ↑ {name} →"));
}
