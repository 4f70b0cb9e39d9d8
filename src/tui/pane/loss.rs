//! The loss chart: each split's curve, ghosts, the goal, tuning marks, the best epoch and the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::SHORT_SPLITS;
use crate::protocol::{Bucket, SPLITS, Track};
use crate::text::{brief, significant, thousands};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view::{Axis, Window, extent, trace, visible};

/// A goal further below the curves than this factor would squeeze them flat, and is left off.
const GOAL_REACH: f64 = 1e4;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let (theme, frame, chart) = (canvas.theme, &scene.frame, &scene.chart);
    let window = chart.window(frame);
    let buckets = visible(&frame.timeline.curve, &chart.detail, window);
    let read = chart.cursor.and_then(|cursor| buckets.iter().find(|bucket| bucket.last >= cursor));
    let values = match read {
        Some(bucket) => Track::LOSSES.map(|track| bucket.span(track).map(|span| span.last)),
        None => frame.status.row.charted(),
    };
    let inside = canvas.pane(area, &scene.intro.loss, legend(values, area.width, theme));
    canvas.footnote(area, footnote(scene, read.copied(), theme));

    let ghosts = frame.timeline.ghosts.iter().map(|ghost| {
        ghost.0.iter().filter(move |(epoch, _)| window.contains(*epoch)).map(|&point| Some(point))
    });
    let own = Track::LOSSES.into_iter().flat_map(|track| trace(&buckets, track));
    let drawable = |value: &f64| chart.linear || *value > 0.0;
    let ends = |point: Option<(u64, crate::protocol::Span)>| {
        point.into_iter().flat_map(|(_, s)| [s.low, s.high])
    };
    let Some((low, high)) = extent(own.flat_map(ends).filter(drawable)) else {
        return canvas
            .placeholder(inside, "The loss is zero, which a log axis cannot show: press l.");
    };
    // A ghost may lower the floor, to be beaten; one that blew up must not raise the ceiling.
    let low = ghosts.clone().flatten().flat_map(ends).filter(drawable).fold(low, f64::min);
    let goal = frame
        .status
        .value("goal")
        .filter(|&goal| goal > 0.0 && frame.status.row.scaled[0].is_none());
    let near_goal = goal.filter(|goal| chart.zoom.is_none() && goal * GOAL_REACH > low);
    let low = near_goal.map_or(low, |goal| low.min(goal));
    // The names at the curves' ends need room on the right.
    let named = values.iter().flatten().count() > 1 && inside.width > 36;
    let plot_area =
        Rect { width: inside.width.saturating_sub(if named { 5 } else { 1 }), ..inside };
    let (x, down) = (epoch_axis(window, plot_area), Plot::ticks(plot_area).1);
    let y = if chart.linear {
        Axis::rounded((low, high), down)
    } else {
        Axis::logarithmic((low, high), down)
    };
    let plot = &mut Plot::new(canvas, plot_area, x, y);

    if let Some(goal) = goal {
        plot.segment((plot.x.low, goal), (plot.x.high, goal), Stroke::dashed(theme.quiet(), 2));
    }
    ghosts.for_each(|ghost| plot.track(ghost, Stroke::dashed(theme.faint(), 3)));
    for split in [0, 2, 1] {
        plot.track(
            trace(&buckets, Track::LOSSES[split]),
            Stroke::among_peers(theme.ink(Ink::SPLITS[split])),
        );
    }
    for bucket in buckets.iter().filter(|bucket| bucket.broken) {
        plot.marker(bucket.last as f64, plot.y.high, '×', theme.ink(Ink::RED).bold());
    }
    let best = frame.status.best;
    if frame.timeline.lineage.epoch_of(best.step).is_some() {
        plot.marker(best.epoch as f64, best.criterion, '◆', Style::new());
    }
    if named {
        name_curves(plot, &buckets);
    }
    if let Some((goal, (_, y))) = goal.and_then(|goal| Some((goal, plot.cell(plot.x.low, goal)?))) {
        plot.annotate(
            plot.area.x,
            [y.saturating_sub(1), y + 1],
            span(format!("goal {}", brief(goal)), theme.quiet()),
        );
    }
    marks(plot, scene);
}

pub fn epoch_axis(window: Window, area: Rect) -> Axis {
    Axis::counting(window.first, window.last, Plot::ticks(area).0)
}

/// The tuning marks, the latest first in the contest for room, and the cursor.
pub fn marks(plot: &mut Plot, scene: &Scene) {
    let accent = plot.canvas.theme.accent();
    if let Some(cursor) = scene.chart.cursor {
        plot.upright(cursor as f64, '┃', Style::new());
    }
    scene.frame.marks.iter().for_each(|mark| plot.upright(mark.epoch as f64, '╎', accent));
    for mark in scene.frame.marks.iter().rev() {
        if let Some((x, _)) = plot.cell(mark.epoch as f64, plot.y.low) {
            plot.annotate(x, plot.area.top()..plot.area.bottom(), span(&mark.label, accent));
        }
    }
}

/// Each value keeps its width, so that the line does not jitter.
fn legend(values: [Option<f64>; 3], width: u16, theme: &Theme) -> Vec<Span<'static>> {
    let names = if width >= 76 { SPLITS } else { SHORT_SPLITS };
    let digits = if width >= 64 { 7 } else { 5 };
    let entry = |split: usize| {
        let text = format!("{} {:<digits$}", names[split], significant(values[split]?, 3));
        Some(span(text, theme.ink(Ink::SPLITS[split])))
    };
    (0..3).filter_map(entry).collect()
}

fn footnote(scene: &Scene, read: Option<&Bucket>, theme: &Theme) -> Span<'static> {
    let best = scene.frame.status.best;
    let elsewhere = scene.frame.timeline.lineage.epoch_of(best.step).is_none();
    let branch = if elsewhere { " of an earlier branch" } else { "" };
    match read {
        Some(bucket) => span(format!("┃ at epoch {}", thousands(bucket.last)), Style::new().bold()),
        None => {
            let (loss, epoch) = (significant(best.criterion, 3), thousands(best.epoch));
            span(format!("◆ best {loss} at epoch {epoch}{branch}"), theme.quiet())
        }
    }
}

/// Names each curve at its end, so that colour alone does not tell them apart.
fn name_curves(plot: &mut Plot, buckets: &[&Bucket]) {
    let Some(last) = buckets.last() else { return };
    let end = |split: usize| {
        let value = last.span(Track::LOSSES[split])?.last;
        Some((plot.cell((last.last as f64).min(plot.x.high), value)?, value, split))
    };
    let mut ends: Vec<_> = (0..3).filter_map(end).collect();
    ends.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut free = plot.area.y;
    for (at, &((x, y), _, split)) in ends.iter().enumerate() {
        let lowest = plot.area.bottom().saturating_sub((ends.len() - at) as u16);
        let y = y.min(lowest).max(free);
        let name = span(SHORT_SPLITS[split], plot.canvas.theme.ink(Ink::SPLITS[split]));
        plot.canvas.line(Rect::new(x + 1, y, 5, u16::from(y < plot.area.bottom())), name);
        free = y + 1;
    }
}
