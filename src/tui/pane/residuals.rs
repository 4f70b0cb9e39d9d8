//! Each row's error, which shows what a near-perfect fit's picture cannot.

use ratatui::layout::Rect;

use super::prediction::point;
use crate::text::clip;
use crate::tui::draw::{Canvas, Plot, span};
use crate::tui::scene::Scene;
use crate::view::{Axis, extent, interleaved};

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let snapshot = &scene.frame.snapshot;
    let target = scene.target();
    let inside = canvas.pane(area, "Residuals", Vec::new());
    // Against a lone input they show where the curve misses; otherwise against the prediction.
    let has_one_input = snapshot.samples[0].inputs.len() == 1;
    let residual = |(split, row): (usize, usize)| {
        let sample = &snapshot.samples[split];
        let predicted = sample.predicted[target][row];
        let x = if has_one_input { sample.inputs[0][row] } else { predicted };
        (split, x, sample.actual[target][row] - predicted)
    };
    let points: Vec<_> = interleaved(snapshot).into_iter().map(residual).collect();
    let reach = extent(points.iter().map(|point| point.2.abs()));
    let Some((range, (_, reach))) = extent(points.iter().map(|point| point.1)).zip(reach) else {
        return;
    };
    let (across, down) = Plot::ticks(inside);
    let y = Axis::rounded((-reach, reach), down.max(4));
    let plot = &mut Plot::new(canvas, inside, Axis::linear(range, across.max(4)), y);
    points.iter().for_each(|&(split, x, error)| point(plot, split, (x, error), points.len()));
    if let Some((_, y)) = plot.cell(plot.x.low, 0.0) {
        plot.level(y, '┄', theme.faint());
    }
    let name = scene.intro.features.first().filter(|_| has_one_input);
    let name = name.map_or("predicted".into(), |name| clip(name, 12));
    canvas.footnote(area, span(format!("error ↑ {name} →"), theme.quiet()));
}
