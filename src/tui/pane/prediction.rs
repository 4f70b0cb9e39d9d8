//! The picture that suits the job: a curve, a class map, a series, a scatter or a confusion matrix.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{SHORT_SPLITS, class_map, confusion, lattice, patterns, series};
use crate::protocol::{Job, Picture, Surface};
use crate::text::{clip, r_squared};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::{Axis, extent, held_out, interleaved, scatter_range};

const SPLIT_MARKERS: [char; 3] = ['•', '+', '×'];

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let snapshot = &scene.frame.snapshot;
    match &snapshot.picture {
        Some(Picture::Lattice(lattice)) => return lattice::draw(canvas, area, scene, lattice),
        Some(Picture::Patterns(rows)) => return patterns::draw(canvas, area, rows),
        Some(Picture::Centres(_)) | None => {}
    }
    let split = held_out(snapshot);
    let score = score(scene, split).map(|text| format!("{} {text}", SHORT_SPLITS[split]));
    let notes =
        score.map(|text| span(text, canvas.theme.ink(Ink::SPLITS[split]))).into_iter().collect();
    let title =
        if scene.targets() > 1 { clip(scene.target_name(), 16) } else { "Predictions".into() };
    let inside = canvas.pane(area, &title, notes);
    let quiet = canvas.theme.quiet();
    let legend = match (&snapshot.surface, scene.intro.job) {
        _ if snapshot.samples[0].rows() == 0 => {
            return canvas.placeholder(inside, "The run's data is out of reach; see 5.");
        }
        (_, _) if let Some(chart) = &snapshot.series => {
            series::draw(canvas, inside, chart, scene.target())
        }
        (Some(surface), Job::Regression) if surface.axes.len() == 1 => {
            curve(canvas, inside, scene, surface)
        }
        (Some(surface), Job::Classification) if surface.axes.len() == 2 => {
            class_map::draw(canvas, inside, scene, surface)
        }
        (_, Job::Classification) => {
            confusion::draw(canvas, inside, scene, split);
            vec![span("actual ↓ predicted →", quiet)]
        }
        (_, Job::Regression | Job::Series) => {
            // Without colour the splits could not be told apart, so only the one that counts shows.
            scatter(
                canvas,
                inside,
                scene,
                if canvas.theme.has_colour() { 0..3 } else { split..split + 1 },
            );
            vec![span("predicted ↑ actual →", quiet)]
        }
    };
    canvas.footnote(area, legend);
}

/// A split's R² or accuracy.
pub fn score(scene: &Scene, split: usize) -> Option<String> {
    let (fit, about) =
        (&scene.frame.snapshot.fits[split], if scene.frame.snapshot.whole { "" } else { "≈" });
    match &fit.confusion {
        Some(confusion) => Some(format!("{about}{:.1}% right", confusion.accuracy() * 100.0)),
        None => Some(format!("R² {about}{}", r_squared(fit.scores.get(scene.target())?.r2?))),
    }
}

fn axes(area: Rect, x: (f64, f64), y: (f64, f64)) -> (Axis, Axis) {
    let (across, down) = Plot::ticks(area);
    (Axis::linear(x, across.max(4)), Axis::rounded(y, down))
}

pub fn scatter(canvas: &mut Canvas, area: Rect, scene: &Scene, splits: std::ops::Range<usize>) {
    let (theme, snapshot, target) = (canvas.theme, &scene.frame.snapshot, scene.target());
    let Some(range) = scatter_range(snapshot, target) else { return };
    let (_, y) = axes(area, range, range);
    let (x, _) = axes(area, (y.low, y.high), range);
    let plot = &mut Plot::new(canvas, area, x, y);
    let (low, high) = (plot.y.low, plot.y.high);
    plot.segment((low, low), (high, high), Stroke::dashed(theme.faint(), 3));
    let rows: usize = snapshot.samples[splits.clone()].iter().map(|sample| sample.rows()).sum();
    for (split, row) in interleaved(snapshot).into_iter().filter(|own| splits.contains(&own.0)) {
        let sample = &snapshot.samples[split];
        let predicted = sample.predicted[target][row].clamp(low, high);
        point(plot, split, (sample.actual[target][row], predicted), rows);
    }
}

/// One of `count` rows: its split's marker while they are few, and else a dot.
pub fn point(plot: &mut Plot, split: usize, (x, y): (f64, f64), count: usize) {
    let style = plot.canvas.theme.ink(Ink::SPLITS[split]);
    if count <= usize::from(plot.area.width) {
        plot.marker(x, y, SPLIT_MARKERS[split], style);
    } else {
        plot.dot(x, y, style);
    }
}

fn curve(canvas: &mut Canvas, area: Rect, scene: &Scene, surface: &Surface) -> Vec<Span<'static>> {
    let (theme, snapshot, target) = (canvas.theme, &scene.frame.snapshot, scene.target());
    let line = |surface: &Surface| -> Vec<(f64, f64)> {
        surface.values[target]
            .iter()
            .enumerate()
            .map(|(at, &y)| (surface.axes[0].value(at), y))
            .collect()
    };
    let (now, untrained) =
        (line(surface), snapshot.untrained.as_ref().map(line).unwrap_or_default());
    let Some((low, high)) =
        extent(snapshot.samples.iter().flat_map(|s| s.pairs(target)).map(|(y, _)| y))
    else {
        return Vec::new();
    };
    // The range follows the targets and the start, so that it holds still while the curve moves.
    let reach = high - low;
    let start = untrained.iter().map(|&(_, y)| y.max(low - reach * 0.75).min(high + reach * 0.75));
    let range =
        extent(start.chain([low - reach * 0.03, high + reach * 0.03])).unwrap_or((low, high));
    let (x, y) = axes(area, (surface.axes[0].low, surface.axes[0].high), range);
    let plot = &mut Plot::new(canvas, area, x, y);
    let edges =
        Vec::from_iter([&surface.low, &surface.high].into_iter().filter_map(|all| all.get(target)));
    for edge in &edges {
        let points = edge.iter().enumerate().map(|(at, &y)| (surface.axes[0].value(at), y));
        plot.polyline(points, Stroke::dashed(theme.quiet(), 2));
    }
    if edges.is_empty() {
        plot.polyline(untrained, Stroke::dashed(theme.faint(), 3));
    }

    // Blobs hide the curve, so they stand for rows only while there are gaps between them.
    let rows: usize = snapshot.samples.iter().map(|sample| sample.rows()).sum();
    let sparse = rows * 3 <= usize::from(plot.area.width) * 2;
    if sparse {
        plot.polyline(now.iter().copied(), Stroke::solid(theme.accent()));
    }
    for (split, sample) in
        snapshot.samples.iter().enumerate().rev().filter(|(_, sample)| sample.rows() > 0)
    {
        let style = theme.ink(Ink::SPLITS[split]);
        for (&x, &y) in sample.inputs[0].iter().zip(&sample.actual[target]) {
            if sparse { plot.blob(x, y, style) } else { plot.dot(x, y, style) }
        }
    }
    if !sparse {
        plot.polyline(now, Stroke::solid(theme.accent()));
    }
    let mut last =
        span(if edges.is_empty() { "╌ untrained" } else { "╌ 90% interval" }, theme.quiet());
    if let Some(Picture::Centres(centres)) = &snapshot.picture {
        for &x in centres.iter().flatten() {
            plot.marker(
                x,
                surface.values[target][surface.axes[0].index(x)],
                '▲',
                theme.ink(Ink::ORANGE),
            );
        }
        last = span("▲ centres", theme.ink(Ink::ORANGE));
    }
    vec![span("• targets ", theme.ink(Ink::BLUE)), span("━ now ", theme.accent()), last]
}
