//! The loss chart: each split's curve, abandoned branches, the linear fit, the goal, marks for live
//! changes, the best epoch and the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use crate::run::protocol::{self, Bucket, PerSplit, SplitId, Track};
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, LossFocus, LossScale, extent, merged_marks, trace};
use crate::text::{brief, significant, thousands};

/// The title has each split's loss, and the lower border the best epoch.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let scale = LossScale::new(&run.run_info, run.viewport.squared);
    let buckets = run.visible_buckets();
    let values = legend_values(run).map(|loss| loss.map(|loss| scale.of(loss)));
    let inside = canvas.pane(area, &scale.title, legend(values, area.width, theme));
    canvas.hastened.push(area);
    canvas.footnote(area, footnote(run, &scale, theme));
    let focus = focus(run, &buckets);
    let Some((low, high)) = focus.range(references(run)) else {
        return canvas
            .placeholder(inside, "The loss is zero, which a log axis cannot show: type :linear.");
    };

    // The names at the curves' ends need room on the right.
    let has_names = values.each_ref().into_iter().flatten().count() > 1 && inside.width > 36;
    let margin = if has_names { 5 } else { 1 };
    let plot_area = Rect { width: inside.width.saturating_sub(margin), ..inside };
    let axis = if run.viewport.linear { Axis::rounded } else { Axis::logarithmic };
    let y = axis((scale.of(low), scale.of(high)), Plot::ticks(plot_area).1);
    let y = y.on_rows(Plot::rows(plot_area));
    let plot = &mut Plot::new(canvas, plot_area, epoch_axis(run, plot_area), y);

    curves(plot, run, &buckets, &scale);
    markers(plot, run, &buckets, &scale);
    if has_names && !run.playback.is_playing() {
        name_curves(plot, &buckets, &scale);
    }
    let levels = levels(run, &scale);
    for (value, _) in &levels {
        if let Some((_, y)) = plot.cell(plot.x.low, *value) {
            plot.level(y, theme.faint());
        }
    }
    marks(plot, run);
    name_peak(plot, &focus, &scale);
    for (value, name) in levels {
        plot.name_level(value, &name, theme.quiet());
    }
}

/// None if there is none, or if the curves are in other units than it is.
fn goal(run: &ShownRun) -> Option<f64> {
    let status = &run.frame.status;
    status.value("goal").filter(|&goal| goal > 0.0 && status.row.scaled.train.is_none())
}

/// The abandoned branches, within the zoom.
fn earlier_curves(
    run: &ShownRun,
) -> impl Iterator<Item = impl Iterator<Item = (u64, protocol::Span)>> {
    let window = run.viewport.window(&run.frame);
    let curves = run.frame.timeline.abandoned.iter().map(|branch| &branch.0);
    curves.map(move |curve| curve.iter().copied().filter(move |&(epoch, _)| window.contains(epoch)))
}

/// The epochs that matter: those since shortly before the last change on show, or else all but the
/// first fall.
fn focus<'a>(run: &ShownRun, buckets: &'a [&'a Bucket]) -> LossFocus<'a> {
    let ShownRun { frame, viewport, .. } = run;
    let window = viewport.window(frame);
    let first_sixteenth = window.last.div_ceil(16).min(frame.status.row.epoch / 3);
    let settled_from = if viewport.zoom.is_some() { 0 } else { first_sixteenth };
    let last_change = frame.marks.iter().rfind(|mark| window.contains(mark.epoch));
    let before_change = last_change.map(|mark| mark.epoch - (mark.epoch - window.first) / 4);
    let start = frame.timeline.curve.buckets().first().and_then(|first| first.span(Track::Train));
    LossFocus {
        buckets,
        settled_from,
        changed_from: before_change.unwrap_or(0).max(settled_from),
        kept_from: window.first
            + frame.status.row.epoch.min(window.last).saturating_sub(window.first) / 3,
        untrained: start.map_or(0.0, |span| span.high),
        is_log: !viewport.linear,
    }
}

/// The losses to beat: the least of each earlier curve, the linear fit's and the goal.
fn references(run: &ShownRun) -> impl Iterator<Item = f64> {
    let lows = earlier_curves(run).filter_map(|curve| extent(curve.map(|(_, span)| span.low)));
    lows.map(|(low, _)| low).chain(run.frame.linear_loss).chain(goal(run))
}

fn curves(plot: &mut Plot, run: &ShownRun, buckets: &[&Bucket], scale: &LossScale) {
    let theme = plot.canvas.theme;
    let scaled = |(epoch, span): (u64, protocol::Span)| (epoch, scale.of_span(span));
    for curve in earlier_curves(run) {
        plot.track(curve.map(scaled).map(Some), Stroke::dashed(theme.faint(), 3));
    }
    let played_to = run.viewport.cursor.filter(|_| run.playback.is_playing()).unwrap_or(u64::MAX);
    let played = &buckets[..buckets.partition_point(|bucket| bucket.last <= played_to)];
    let splits = SplitId::ALL.into_iter();
    let splits: Vec<_> =
        splits.filter(|&split| run.frame.status.row.charted()[split].is_some()).collect();
    plot.weave(&splits, |plot, &split| {
        let points = trace(played, Track::LOSSES[split]).map(|point| point.map(scaled));
        plot.track(points, Stroke::solid(theme.split(split)));
    });
}

/// Says how far the loss went, if it has left the chart.
fn name_peak(plot: &mut Plot, focus: &LossFocus, scale: &LossScale) {
    let broken = focus.buckets.iter().rfind(|bucket| bucket.broken);
    let (epoch, value) = match (broken, focus.peak()) {
        (Some(bucket), _) => (bucket.last, "no number".into()),
        (_, Some((epoch, loss))) if scale.of(loss) > plot.y.high => {
            (epoch, significant(scale.of(loss), 3))
        }
        _ => return,
    };
    let style = plot.canvas.theme.fg(Shade::RED);
    plot.name_level(f64::INFINITY, &format!("{value} at epoch {}", thousands(epoch)), style);
}

/// The epochs on show, labelled to suit an area.
pub fn epoch_axis(run: &ShownRun, area: Rect) -> Axis {
    let window = run.viewport.window(&run.frame);
    Axis::counting(window.first, window.last, Plot::ticks(area).0)
}

/// The cursor, and the marks of live changes. Where their labels compete for room, the latest wins.
pub fn marks(plot: &mut Plot, run: &ShownRun) {
    let accent = plot.canvas.theme.accent();
    if let Some(cursor) = run.viewport.cursor {
        plot.vertical_line(cursor as f64, '┃', Style::new());
    }
    let epochs_per_cell = (plot.x.high - plot.x.low) / f64::from(plot.area.width.max(1));
    let marks = merged_marks(&run.frame.marks, (3.0 * epochs_per_cell) as u64);
    for mark in &marks {
        plot.vertical_line(mark.epoch as f64, '╎', accent);
    }
    for mark in marks.iter().rev() {
        if let Some((x, _)) = plot.cell(mark.epoch as f64, plot.y.low) {
            plot.annotate(x, plot.area.top()..plot.area.bottom(), span(&mark.label, accent));
        }
    }
}

/// The start that lies above the chart, any blow-up, and the best epoch.
fn markers(plot: &mut Plot, run: &ShownRun, buckets: &[&Bucket], scale: &LossScale) {
    let theme = plot.canvas.theme;
    if let Some(first) = buckets.first()
        && let Some(losses) = first.span(Track::Train)
        && scale.of(losses.high) > plot.y.high
    {
        plot.marker(first.last as f64, plot.y.high, '▲', theme.quiet());
    }
    for bucket in buckets.iter().filter(|bucket| bucket.broken) {
        plot.marker(bucket.last as f64, plot.y.high, '×', theme.fg(Shade::RED).bold());
    }
    let best = run.frame.branch_best;
    if !run.playback.is_playing() {
        plot.marker(best.epoch as f64, scale.of(best.criterion), '◆', Style::new());
    }
}

/// The linear fit and the goal, each with its name.
fn levels(run: &ShownRun, scale: &LossScale) -> Vec<(f64, String)> {
    // The verdict has another figure for the linear fit, from the test rows.
    let split =
        run.frame.status.row.losses.validation.map_or(SplitId::Train, |_| SplitId::Validation);
    let linear = run.frame.linear_loss.map(|loss| scale.of(loss)).map(|linear| {
        (linear, format!("linear fit, {} {}", SHORT_SPLITS[split], significant(linear, 3)))
    });
    let goal =
        goal(run).map(|loss| scale.of(loss)).map(|goal| (goal, format!("goal {}", brief(goal))));
    linear.into_iter().chain(goal).collect()
}

/// At the cursor; or once training has ended, of the weights that are kept.
fn legend_values(run: &ShownRun) -> PerSplit {
    let frame = &run.frame;
    let best = frame.branch_best;
    let is_best = |bucket: &&Bucket| bucket.last >= best.epoch;
    let bucket = match (run.at_cursor(), &frame.ending) {
        (None, Some(ending)) if frame.status.row.scaled.train.is_none() => return ending.losses,
        (None, Some(_)) => frame.timeline.curve.buckets().iter().find(is_best),
        (at_cursor, _) => at_cursor,
    };
    let read =
        |bucket: &Bucket| Track::LOSSES.map(|track| bucket.span(track).map(|span| span.last));
    bucket.map_or(frame.status.row.charted(), read)
}

/// Each value keeps its width, so that the line does not jitter.
fn legend(values: PerSplit, width: u16, theme: &Theme) -> Vec<Span<'static>> {
    let names = if width >= 76 { PerSplit::from_fn(SplitId::key) } else { SHORT_SPLITS };
    let digits = if width >= 64 { 6 } else { 4 };
    let entry = |split: SplitId| {
        let text = format!("{} {:<digits$}", names[split], significant(values[split]?, 3));
        Some(span(text, theme.split(split)))
    };
    SplitId::ALL.into_iter().filter_map(entry).collect()
}

fn footnote(run: &ShownRun, scale: &LossScale, theme: &Theme) -> Span<'static> {
    let best = run.frame.branch_best;
    let epoch = thousands(best.epoch);
    match (run.at_cursor(), &run.frame.ending) {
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
    let end = |split: SplitId| {
        let value = scale.of(last.span(Track::LOSSES[split])?.last);
        Some((plot.cell((last.last as f64).min(plot.x.high), value)?, value, split))
    };
    let mut ends: Vec<_> = SplitId::ALL.into_iter().filter_map(end).collect();
    ends.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut free = plot.area.y;
    for (at, &((x, y), _, split)) in ends.iter().enumerate() {
        let lowest = plot.area.bottom().saturating_sub((ends.len() - at) as u16);
        let y = y.min(lowest).max(free);
        let name = span(SHORT_SPLITS[split], plot.canvas.theme.split(split));
        plot.canvas.line(Rect::new(x + 1, y, 5, u16::from(y < plot.area.bottom())), name);
        free = y + 1;
    }
}
