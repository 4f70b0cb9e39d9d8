//! A whole series with the model's answers along it, and the autocorrelation of its errors.

use super::{MOST_TARGETS, RunData, padded};
use crate::run::protocol::{SeriesChart, TargetChart, TimePoint};
use crate::show::report::colour;
use crate::show::report::figure::{Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis};
use crate::show::view::{Axis, extent, held_out};

fn targets<'a>(
    run: &RunData<'a>,
    chart: &'a SeriesChart,
) -> impl Iterator<Item = (&'a String, &'a TargetChart)> {
    run.run_info.targets.iter().zip(&chart.targets).take(MOST_TARGETS)
}

/// A panel for each target, over the whole record.
pub fn forecast(run: &RunData) -> Option<Figure> {
    let chart = run.frame.snapshot.series.as_ref()?;
    let mut panels = Vec::new();
    for (name, target_chart) in targets(run, chart) {
        let range = extent(target_chart.anchors())?;
        let ticks = chart.ticks(if chart.times[0].1.len() > 10 { 4 } else { 7 });
        // A date at the very end would reach beyond the figure.
        let x = TitledAxis::at_places(chart.end, ticks.filter(|tick| tick.0 < chart.end).cloned());
        let y = TitledAxis::new(name, padded(range, 6));
        let panel = Panel::new(x, y, Some(220.0), marks(chart, target_chart));
        panels.push(panel.titled(chart.record.clone().unwrap_or_default()));
    }
    let mut caption =
        format!("The whole record, with the model's answers for each split ({}).", chart.kind);
    let first = chart.targets.first()?;
    if !first.free_run.is_empty() {
        caption += " Running free, its own predictions take the place of the earlier targets.";
    }
    if !first.fan[1].is_empty() {
        caption += " The fan is the 90% interval of one forecast.";
    }
    let csv = held_out_rows(run, chart).unwrap_or_else(|| drawn_lines(run, chart));
    Some(Figure::new("forecast", "In time", panels, csv).captioned(caption))
}

/// Every point of every line in the chart.
fn drawn_lines(run: &RunData, chart: &SeriesChart) -> FigureCsv {
    let mut csv = FigureCsv::new(["target", "line", "row", "value"]);
    for (name, target_chart) in targets(run, chart) {
        let [low, forecast, high] = &target_chart.fan;
        let mut lines = vec![("actual", &target_chart.actual)];
        lines.extend(target_chart.predicted.iter().map(|(split, points)| (split.word(), points)));
        lines.push(("running free", &target_chart.free_run));
        lines.extend([("low", low), ("forecast", forecast), ("high", high)]);
        for (line, points) in lines {
            for &(place, value) in points.iter().filter(|point| !point.0.is_nan()) {
                csv.row([name, line], [place + 1.0, value]);
            }
        }
    }
    csv
}

/// Of a net of the next row: each held-out row, one step ahead and running free.
fn held_out_rows(run: &RunData, chart: &SeriesChart) -> Option<FigureCsv> {
    let snapshot = &run.frame.snapshot;
    let sample = &snapshot.samples[held_out(snapshot)];
    let mut csv = FigureCsv::new(["target", "row", "actual", "one_step", "free_run"]);
    for (target, (name, target_chart)) in targets(run, chart).enumerate() {
        let free = target_chart.free_run.iter().filter(|point| !point.0.is_nan());
        if target_chart.free_run.is_empty() {
            return None;
        }
        for (row, ((actual, ahead), free)) in (1..).zip(sample.pairs(target).zip(free)) {
            csv.row([name], [f64::from(row), actual, ahead, free.1]);
        }
    }
    Some(csv)
}

fn marks(chart: &SeriesChart, target_chart: &TargetChart) -> Vec<Mark> {
    let line = |points: &[TimePoint]| MarkKind::Line(points.into());
    let [low, forecast, high] = &target_chart.fan;
    let mut marks = Vec::new();
    if !forecast.is_empty() {
        // One outline in steps, as a box for each row would show seams in a PDF viewer.
        let mut steps = Vec::new();
        for (&(place, low), &(_, high)) in low.iter().zip(high) {
            steps.extend([(place - 0.5, [low, high]), (place + 0.5, [low, high])]);
        }
        marks.push(MarkKind::Band(steps).named("90% interval", colour::RED));
    }
    marks.push(line(&target_chart.actual).named("actual", colour::tint(colour::BLACK, 0.5)));
    for (split, points) in target_chart.predicted.iter() {
        if !points.is_empty() {
            marks.push(line(points).named(split.word(), colour::SPLITS[split]));
        }
    }
    for (name, points) in [("running free", &target_chart.free_run), ("forecast", forecast)] {
        if !points.is_empty() {
            marks.push(line(points).named(name, colour::RED));
        }
    }
    for &start in &chart.borders {
        marks.push(
            MarkKind::VerticalLine(start, String::new()).coloured(colour::tint(colour::BLACK, 0.4)),
        );
    }
    marks
}

/// A bar for each lag, with the bounds that chance stays within.
pub fn autocorrelation(run: &RunData) -> Option<Figure> {
    let chart = run.frame.snapshot.series.as_ref()?;
    let mut csv = FigureCsv::new(["target", "lag", "autocorrelation"]);
    let mut panels = Vec::new();
    for (name, target_chart) in
        targets(run, chart).filter(|(_, target_chart)| !target_chart.autocorrelation.is_empty())
    {
        let mut bars = Vec::new();
        for (lag, &correlation) in (1..).map(f64::from).zip(&target_chart.autocorrelation) {
            csv.row([name], [lag, correlation]);
            bars.push([(lag - 0.3, 0.0), (lag + 0.3, correlation)]);
        }
        let end = target_chart.autocorrelation.len() as f64 + 1.0;
        let mut marks = vec![MarkKind::Boxes(bars).coloured(colour::BLUE)];
        for bound in [target_chart.chance, -target_chart.chance] {
            marks.push(MarkKind::Dashes(vec![(0.0, bound), (end, bound)]).coloured(colour::BLACK));
        }
        let x = TitledAxis::new("lag", Axis::counting(0, end as u64, 8));
        let y = TitledAxis::new("autocorrelation", Axis::linear((-1.0, 1.0), 5));
        panels.push(Panel::new(x, y, Some(130.0), marks).titled(name));
    }
    let caption = "How much each error resembles the one so many rows before it. Independent errors stay \
        between the dashed lines 19 times in 20. Of errors one step ahead, a bar beyond them is a \
        pattern that more lags might catch; those of a free run are alike wherever the noise is.";
    Some(Figure::new("autocorrelation", "Errors in time", panels, csv).captioned(caption))
}
