//! Of two classes: the share that is found against the share of false alarms, at every threshold.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::picture_box;
use crate::run::protocol::OperatingPoint;
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::tui::run::ShownRun;
use crate::show::view::{Axis, held_out};
use crate::text::{clip, percent, significant};

/// Once training has ended, it is of the rows that the verdict is of.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let snapshot = &run.frame.snapshot;
    let split = held_out(snapshot);
    let (curves, rows, about) = match &run.frame.ending {
        Some(ending) if run.viewport.cursor.is_none() => {
            (&ending.detection, &*ending.scored_on, "")
        }
        _ => (&snapshot.detection, split.word(), snapshot.about()),
    };
    let Some(curves) = curves else {
        let inside = picture_box(canvas, area, run, "ROC", Vec::new());
        return canvas.placeholder(inside, &format!("The {rows} rows lack one of the classes."));
    };
    let score = span(format!("{rows} AUC {about}{:.3}", curves.auc), theme.split(split));
    let inside = picture_box(canvas, area, run, "ROC", vec![score]);
    let class = clip(&run.class_name(curves.class), 16);
    canvas.quiet_footnote(area, format!("found {class} ↑ false alarms →"));

    let (across, down) = Plot::ticks(inside);
    let [x, y] = [across, down].map(|ticks| Axis::linear((0.0, 1.0), ticks));
    let plot = &mut Plot::new(canvas, inside, x, y);
    plot.segment((0.0, 0.0), (1.0, 1.0), Stroke::dashed(theme.faint(), 2));
    let place = |point: &OperatingPoint| (point.false_alarm_rate, point.sensitivity);
    let points = [(0.0, 0.0)].into_iter().chain(curves.points.iter().map(place));
    plot.polyline(points, Stroke::solid(theme.split(split)));
    let chosen = curves.chosen;
    plot.marker(chosen.false_alarm_rate, chosen.sensitivity, '◆', theme.accent().bold());

    // A threshold that was asked for shows at once, and its counts follow.
    let threshold = run.threshold().unwrap_or(chosen.threshold);
    let is_counted = (threshold - chosen.threshold).abs() < 1e-9;
    let rate = |share: f64| if is_counted { percent(share) } else { "…".into() };
    let readings = [
        span(format!("false alarms {}", rate(chosen.false_alarm_rate)), Style::new()),
        span(format!("found {}", rate(chosen.sensitivity)), Style::new()),
        span(format!("◆ threshold {}", significant(threshold, 2)), theme.accent().bold()),
    ];
    let width = readings.iter().map(|reading| reading.width()).max().unwrap_or(0) as u16;
    for (row, reading) in plot.area.rows().rev().zip(readings) {
        let x = row.right().saturating_sub(width + 1).max(row.x);
        plot.canvas.line(Rect { x, width, ..row }.intersection(row), reading);
    }
}
