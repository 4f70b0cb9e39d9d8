//! Predicted against actual values, about the diagonal of a perfect fit.

use ratatui::layout::Rect;

use super::Legend;
use crate::run::protocol::{PerSplit, SplitId};
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::tui::run::ShownRun;
use crate::show::view::{Axis, interleaved, scatter_range};

const SPLIT_MARKERS: PerSplit<char> = PerSplit::new('•', '+', '×');

/// Draws the rows of these splits.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, splits: &[SplitId]) -> Legend {
    let theme = canvas.theme;
    let snapshot = &run.frame.snapshot;
    let target = run.target();
    let legend = vec![span("predicted ↑ actual →", theme.quiet())];
    let Some(range) = scatter_range(snapshot, target) else { return legend };
    let (across, down) = Plot::ticks(area);
    let y = Axis::rounded(range, down);
    let Axis { low, high, .. } = y;
    let plot = &mut Plot::new(canvas, area, Axis::linear((low, high), across.max(4)), y);
    plot.segment((low, low), (high, high), Stroke::dashed(theme.faint(), 3));
    let mut rows = interleaved(snapshot);
    rows.retain(|(split, _)| splits.contains(split));
    for &(split, row) in &rows {
        let sample = &snapshot.samples[split];
        let predicted = sample.predicted[target][row].clamp(low, high);
        point(plot, split, (sample.actual[target][row], predicted), rows.len());
    }
    legend
}

/// One of `count` rows: its split's marker while they are few, and else a dot.
pub fn point(plot: &mut Plot, split: SplitId, (x, y): (f64, f64), count: usize) {
    let style = plot.canvas.theme.split(split);
    if count <= usize::from(plot.area.width) {
        plot.marker(x, y, SPLIT_MARKERS[split], style);
    } else {
        plot.dot(x, y, style);
    }
}
