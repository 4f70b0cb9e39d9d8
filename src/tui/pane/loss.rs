//! The loss chart: each split's curve, ghosts, the linear fit, the goal, tuning marks, the best
//! epoch and the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::SHORT_SPLITS;
use crate::protocol::{self, Bucket, SPLITS, Track};
use crate::text::{brief, significant, thousands};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::tui::scene::Scene;
use crate::tui::theme::{Ink, Theme};
use crate::view::{Axis, LossScale, Window, loss_range, merged_marks, trace, visible};

/// A goal further below the curves than this factor would squeeze them flat, and is left off.
const GOAL_REACH: f64 = 1e4;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let theme = canvas.theme;
    let Scene { frame, chart, .. } = scene;
    let scale = LossScale::new(&scene.intro, chart.squared);
    let window = chart.window(frame);
    let buckets = visible(&frame.timeline.curve, &chart.detail, window);
    let values = legend_values(scene).map(|loss| loss.map(|loss| scale.of(loss)));
    let inside = canvas.pane(area, &scale.title, legend(values, area.width, theme));
    canvas.footnote(area, footnote(scene, &scale, theme));

    let goal = frame
        .status
        .value("goal")
        .filter(|&goal| goal > 0.0 && frame.status.row.scaled[0].is_none());
    let plunge = if chart.zoom.is_some() {
        0
    } else {
        window.last.div_ceil(16).min(frame.status.row.epoch / 3)
    };
    let Some((low, high)) = loss_range(&buckets, plunge, frame.linear_loss, !chart.linear) else {
        return canvas
            .placeholder(inside, "The loss is zero, which a log axis cannot show: press l.");
    };
    // A ghost may lower the floor, to be beaten; one that blew up must not raise the ceiling.
    let ghosts = frame
        .timeline
        .ghosts
        .iter()
        .map(|ghost| &ghost.0)
        .chain(scene.earlier_try.iter().map(|(_, curve)| curve));
    let ghosts =
        ghosts.map(|ghost| ghost.iter().copied().filter(|(epoch, _)| window.contains(*epoch)));
    let floors = ghosts.clone().flatten().map(|(_, span)| span.low);
    let near_goal = goal.filter(|goal| chart.zoom.is_none() && goal * GOAL_REACH > low);
    let low = floors.chain(near_goal).filter(|&floor| floor > 0.0).fold(low, f64::min);

    // The names at the curves' ends need room on the right.
    let is_named = values.iter().flatten().count() > 1 && inside.width > 36;
    let plot_area =
        Rect { width: inside.width.saturating_sub(if is_named { 5 } else { 1 }), ..inside };
    let range = (scale.of(low), scale.of(high));
    let down = Plot::ticks(plot_area).1;
    let y = if chart.linear { Axis::rounded(range, down) } else { Axis::logarithmic(range, down) };
    let y = y.on_rows(Plot::rows(plot_area));
    let plot = &mut Plot::new(canvas, plot_area, epoch_axis(window, plot_area), y);

    let scaled = |(epoch, span): (u64, protocol::Span)| (epoch, scale.of_span(span));
    for ghost in ghosts {
        plot.track(ghost.map(scaled).map(Some), Stroke::dashed(theme.faint(), 3));
    }
    // Where curves share a cell, the one that chooses the best epoch has it.
    for split in [2, 0, 1] {
        let points = trace(&buckets, Track::LOSSES[split]).map(|point| point.map(scaled));
        let is_played = |point: &Option<(u64, _)>| {
            let now = chart.cursor.filter(|_| scene.playback.is_playing());
            point.zip(now).is_none_or(|((epoch, _), now)| epoch <= now)
        };
        plot.track(points.take_while(is_played), Stroke::solid(theme.ink(Ink::SPLITS[split])));
    }
    landmarks(plot, scene, &buckets, &scale);
    if is_named && !scene.playback.is_playing() {
        name_curves(plot, &buckets, &scale);
    }
    marks(plot, scene);
    if let Some(linear) = frame.linear_loss {
        level(plot, scale.of(linear), format!("linear fit {}", significant(scale.of(linear), 3)));
    }
    if let Some(goal) = goal {
        level(plot, scale.of(goal), format!("goal {}", brief(scale.of(goal))));
    }
    if let Some((number, curve)) = &scene.earlier_try {
        let end = curve.iter().rfind(|(epoch, _)| window.contains(*epoch));
        if let Some((x, y)) =
            end.and_then(|&(epoch, own)| plot.cell(epoch as f64, scale.of(own.last)))
        {
            plot.annotate(
                x,
                [y, y.saturating_sub(1)],
                span(format!(" try {number} "), theme.faint()),
            );
        }
    }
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
    let epochs_per_cell = (plot.x.high - plot.x.low) / f64::from(plot.area.width.max(1));
    let marks = merged_marks(&scene.frame.marks, (3.0 * epochs_per_cell) as u64);
    marks.iter().for_each(|mark| plot.upright(mark.epoch as f64, '╎', accent));
    for mark in marks.iter().rev() {
        if let Some((x, _)) = plot.cell(mark.epoch as f64, plot.y.low) {
            plot.annotate(x, plot.area.top()..plot.area.bottom(), span(&mark.label, accent));
        }
    }
}

/// The start that lies above the chart, any blow-up, and the best epoch.
fn landmarks(plot: &mut Plot, scene: &Scene, buckets: &[&Bucket], scale: &LossScale) {
    let theme = plot.canvas.theme;
    let start =
        buckets.first().and_then(|first| Some((first.last, first.span(Track::Train)?.high)));
    if let Some((epoch, _)) = start.filter(|&(_, loss)| scale.of(loss) > plot.y.high) {
        plot.marker(epoch as f64, plot.y.high, '▲', theme.quiet());
    }
    for bucket in buckets.iter().filter(|bucket| bucket.broken) {
        plot.marker(bucket.last as f64, plot.y.high, '×', theme.ink(Ink::RED).bold());
    }
    let best = scene.frame.branch_best;
    if !scene.playback.is_playing() {
        plot.marker(best.epoch as f64, scale.of(best.criterion), '◆', Style::new());
    }
}

/// A level line behind the curves. One that lies above the chart is only named.
fn level(plot: &mut Plot, value: f64, name: String) {
    let theme = plot.canvas.theme;
    let right = plot.area.right();
    let Some((_, y)) = plot.cell(plot.x.low, value) else {
        if value > plot.y.high {
            plot.annotate(right, [plot.area.y], span(name + " ↑", theme.quiet()));
        }
        return;
    };
    plot.annotate(right, [y, y.saturating_sub(1), y + 1], span(format!(" {name} "), theme.quiet()));
    plot.level(y, '┄', theme.faint());
}

/// At the cursor; or once training has ended, of the weights that are kept.
fn legend_values(scene: &Scene) -> [Option<f64>; 3] {
    let frame = &scene.frame;
    let best = frame.branch_best;
    let is_best = |bucket: &&Bucket| bucket.last >= best.epoch;
    let bucket = match (scene.at_cursor(), &frame.ending) {
        (None, Some(_)) if frame.status.row.scaled[0].is_none() => return best.losses,
        (None, Some(_)) => frame.timeline.curve.buckets().iter().find(is_best),
        (at_cursor, _) => at_cursor,
    };
    let read =
        |bucket: &Bucket| Track::LOSSES.map(|track| bucket.span(track).map(|span| span.last));
    bucket.map_or(frame.status.row.charted(), read)
}

/// Each value keeps its width, so that the line does not jitter.
fn legend(values: [Option<f64>; 3], width: u16, theme: &Theme) -> Vec<Span<'static>> {
    let names = if width >= 76 { SPLITS } else { SHORT_SPLITS };
    let digits = if width >= 64 { 6 } else { 4 };
    let entry = |split: usize| {
        let text = format!("{} {:<digits$}", names[split], significant(values[split]?, 3));
        Some(span(text, theme.ink(Ink::SPLITS[split])))
    };
    (0..3).filter_map(entry).collect()
}

fn footnote(scene: &Scene, scale: &LossScale, theme: &Theme) -> Span<'static> {
    let best = scene.frame.branch_best;
    let epoch = thousands(best.epoch);
    match (scene.at_cursor(), &scene.frame.ending) {
        (Some(bucket), _) => {
            span(format!("┃ at epoch {}", thousands(bucket.last)), Style::new().bold())
        }
        (None, Some(ending)) if ending.earlier.is_none() => {
            span(format!("figures of the kept model, ◆ epoch {epoch}"), theme.quiet())
        }
        (None, _) => {
            let loss = significant(scale.of(best.criterion), 3);
            span(format!("◆ best {loss} at epoch {epoch}"), theme.quiet())
        }
    }
}

/// Names each curve at its end, so that colour alone does not tell them apart.
fn name_curves(plot: &mut Plot, buckets: &[&Bucket], scale: &LossScale) {
    let Some(last) = buckets.last() else { return };
    let end = |split: usize| {
        let value = scale.of(last.span(Track::LOSSES[split])?.last);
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
