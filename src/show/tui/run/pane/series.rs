//! A series in time, with the model's answers along it and the errors' autocorrelation below. A
//! forecast has only its recent past, and its numbers beside it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Legend;
use crate::run::protocol::{SeriesChart, TargetChart};
use crate::show::tui::draw::{Canvas, Plot, Stroke, right_aligned, span, widest};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, extent};
use crate::text::significant;

/// In a lower pane the autocorrelation is left out.
const ROOM_FOR_BOTH: u16 = 9;
const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Draws one target of the series.
pub fn draw(canvas: &mut Canvas, area: Rect, chart: &SeriesChart, target: usize) -> Legend {
    let Some(lines) = chart.targets.get(target) else { return Vec::new() };
    let mut above = area;
    if area.height >= ROOM_FOR_BOTH && !lines.autocorrelation.is_empty() {
        above.height -= 1;
        autocorrelation(canvas, Rect::new(area.x, above.bottom(), area.width, 1), lines);
    }
    let table = forecast_table(chart, lines, above.height, canvas.theme);
    let table_width = table.iter().map(Line::width).max().unwrap_or(0) as u16;
    if table_width * 2 <= above.width {
        above.width -= table_width;
        canvas.lines(Rect { x: above.right(), width: table_width, ..above }, table);
    }
    record(canvas, above, chart, lines);

    let theme = canvas.theme;
    let mut legend = vec![
        span("╌ actual ", Style::new()),
        span(format!("━ {} ", chart.kind), theme.fg(Shade::BLUE)),
    ];
    if !lines.fan[1].is_empty() {
        legend.push(span("━ 90% fan ", theme.accent()));
    } else if !lines.free_run.is_empty() {
        legend.push(span("━ free run ", theme.accent()));
    }
    legend.extend(chart.record.iter().map(|record| span(record, theme.quiet())));
    let room = usize::from(area.width).saturating_sub(2);
    while legend.iter().map(Span::width).sum::<usize>() > room {
        legend.pop();
    }
    legend
}

/// As many of the rows to come as fit, evenly picked from the first to the last.
fn forecast_table(
    chart: &SeriesChart,
    lines: &TargetChart,
    height: u16,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let [low, forecast, high] = &lines.fan;
    let count = forecast.len().min(usize::from(height).saturating_sub(1));
    let figures = |at: usize| [forecast, low, high].map(|line| significant(line[at].1, 4));
    let picks = (0..count).map(|pick| pick * (forecast.len() - 1) / (count - 1).max(1));
    let rows: Vec<_> = picks.map(|at| (&chart.fan_times[at], figures(at))).collect();
    let time_width = widest(rows.iter().map(|(time, _)| time), 24) + 2;
    let width = widest(rows.iter().flat_map(|(_, figures)| figures), 12) + 1;
    let line = |time: &str, [value, low, high]: [&str; 3], style| {
        Line::from(vec![
            span(right_aligned(time, time_width), theme.quiet()),
            span(right_aligned(value, width.max(9)), style),
            span(right_aligned(low, width) + &right_aligned(high, width), theme.quiet()),
        ])
    };
    let heads = (count > 0).then(|| line("", ["forecast", "5%", "95%"], theme.quiet()));
    let rows = rows.iter().map(|(time, figures)| {
        line(time, figures.each_ref().map(String::as_str), theme.accent().bold())
    });
    heads.into_iter().chain(rows).collect()
}

fn record(canvas: &mut Canvas, area: Rect, chart: &SeriesChart, lines: &TargetChart) {
    let Some(range) = extent(lines.anchors()) else { return };
    let theme = canvas.theme;
    let x = Axis { low: chart.start, high: chart.end, log: false, ticks: Vec::new() };
    let plot = &mut Plot::new(canvas, area, x, Axis::rounded(range, Plot::ticks(area).1));
    let [low, forecast, high] = &lines.fan;
    if theme.has_tints() {
        plot.band(low, high, theme.tint(Shade::VIOLET, 0.22));
    }
    let actual = Stroke::dashed(Style::new(), if theme.has_colour() { 6 } else { 1 });
    let answers =
        lines.predicted.iter().map(|(split, points)| (points, Stroke::solid(theme.split(split))));
    plot.weave(&[vec![(&lines.actual, actual)], answers.collect()], |plot, layer| {
        for &(points, stroke) in layer {
            plot.polyline(points.iter().copied(), stroke);
        }
    });
    for bound in [low, high] {
        plot.polyline(bound.iter().copied(), Stroke::dashed(theme.accent(), 1));
    }
    for line in [forecast, &lines.free_run] {
        plot.polyline(line.iter().copied(), Stroke::solid(theme.accent()));
    }
    for &start in &chart.borders {
        plot.vertical_line(start, '╎', theme.faint());
    }

    let width = widest(chart.times.iter().map(|(_, time)| time), 24) as u16;
    let ticks = chart.ticks(usize::from(plot.area.width / (width + width / 2 + 2)) + 1);
    plot.label_x(area, ticks.cloned().collect());
}

/// A bar for the size at each lag, or a dot where that could be chance.
fn autocorrelation(canvas: &mut Canvas, area: Rect, lines: &TargetChart) {
    let theme = canvas.theme;
    let title = if area.width >= 56 { "errors' autocorrelation" } else { "error ACF" };
    let lags =
        lines.autocorrelation.len().min(usize::from(area.width).saturating_sub(title.len() + 12));
    let mut line = vec![span(format!("{title}, lag 1 "), theme.quiet())];
    for &correlation in &lines.autocorrelation[..lags] {
        let is_clear = correlation.abs() > lines.chance;
        let height = if is_clear { (correlation.abs() * 8.0).ceil().min(8.0) as usize } else { 0 };
        let colour = if correlation > 0.0 { Shade::ORANGE } else { Shade::BLUE };
        let style = if is_clear { theme.fg(colour) } else { theme.faint() };
        line.push(span(BARS[height].to_string(), style));
    }
    line.push(span(format!(" {lags}"), theme.quiet()));
    canvas.line(area, line);
}
