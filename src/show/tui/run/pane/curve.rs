//! For a single input: the network's curve through the rows, beside its interval or its untrained
//! self.

use ratatui::layout::Rect;

use super::Legend;
use crate::run::protocol::{Picture, Snapshot, Surface};
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, extent};

/// `surface` must have one axis.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, surface: &Surface) -> Legend {
    let theme = canvas.theme;
    let snapshot = &run.frame.snapshot;
    let target = run.target();
    let grid = surface.axes[0];
    let points = |surface: &Surface| surface.axes[0].points_of(&surface.values[target]);
    let untrained = snapshot.untrained.as_ref().map(points).unwrap_or_default();
    let Some(range) = steady_range(snapshot, target, &untrained) else { return Vec::new() };
    let (across, down) = Plot::ticks(area);
    let x = Axis::linear((grid.low, grid.high), across.max(4));
    let plot = &mut Plot::new(canvas, area, x, Axis::rounded(range, down));

    let mut last_entry = span("╌ untrained", theme.quiet());
    if let Some((low, high)) = surface.low.get(target).zip(surface.high.get(target)) {
        plot.polyline(grid.points_of(low), Stroke::dashed(theme.quiet(), 2));
        plot.polyline(grid.points_of(high), Stroke::dashed(theme.quiet(), 2));
        last_entry = span("╌ 90% interval", theme.quiet());
    } else {
        plot.polyline(untrained, Stroke::dashed(theme.faint(), 3));
    }
    curve_and_rows(plot, points(surface), snapshot, target);
    if let Some(row) = run.worked_row() {
        plot.ring((row.unscaled[0].unwrap_or(f64::NAN), row.actual[target]));
    }
    if let Some(Picture::Centres(centres)) = &snapshot.picture {
        for &x in centres.iter().flatten() {
            plot.marker(x, surface.values[target][grid.index(x)], '▲', theme.fg(Shade::ORANGE));
        }
        last_entry = span("▲ centres", theme.fg(Shade::ORANGE));
    }
    vec![span("• targets ", theme.fg(Shade::BLUE)), span("━ now ", theme.accent()), last_entry]
}

/// It follows the targets and the untrained curve, so that it holds still while the curve moves.
fn steady_range(
    snapshot: &Snapshot,
    target: usize,
    untrained: &[(f64, f64)],
) -> Option<(f64, f64)> {
    let (low, high) = extent(snapshot.pairs(target).map(|(actual, _)| actual))?;
    let span = high - low;
    let untrained =
        untrained.iter().map(|&(_, y)| y.max(low - span * 0.75).min(high + span * 0.75));
    let with_margins = extent(untrained.chain([low - span * 0.03, high + span * 0.03]));
    Some(with_margins.unwrap_or((low, high)))
}

/// A few rows are blobs on top of the curve. Many are dots, which share its cells with it.
fn curve_and_rows(plot: &mut Plot, curve: Vec<(f64, f64)>, snapshot: &Snapshot, target: usize) {
    let theme = plot.canvas.theme;
    let is_sparse = snapshot.sampled_rows() * 3 <= usize::from(plot.area.width) * 2;
    let draw_row = if is_sparse { Plot::blob } else { Plot::dot };
    let draw_curve =
        |plot: &mut Plot| plot.polyline(curve.iter().copied(), Stroke::solid(theme.accent()));
    let draw_rows = |plot: &mut _| {
        for (split, sample) in snapshot.splits().rev() {
            for (&x, &y) in sample.inputs[0].iter().zip(&sample.actual[target]) {
                draw_row(plot, x, y, theme.split(split));
            }
        }
    };
    if is_sparse {
        draw_curve(plot);
        draw_rows(plot);
    } else {
        let layers: [&dyn Fn(&mut _); 2] = [&|plot| draw_curve(plot), &draw_rows];
        plot.weave(&layers, |plot, layer| layer(plot));
    }
}
