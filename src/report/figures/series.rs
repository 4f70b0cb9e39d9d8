//! A whole series with the model's answers along it, and the autocorrelation of its errors.

use super::{MOST_TARGETS, SPLIT_NAMES, Scene, padded};
use crate::protocol::{SeriesChart, TargetChart, TimePoint};
use crate::report::figure::{Figure, Mark, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::view::{Axis, extent, held_out};

fn targets<'a>(
    scene: &Scene<'a>,
    chart: &'a SeriesChart,
) -> impl Iterator<Item = (&'a String, &'a TargetChart)> {
    scene.intro.targets.iter().zip(&chart.targets).take(MOST_TARGETS)
}

pub fn forecast(scene: &Scene) -> Option<Figure> {
    let chart = scene.frame.snapshot.series.as_ref()?;
    let mut numbers = Numbers::new(["target", "line", "row", "value"]);
    let mut panels = Vec::new();
    for (name, own) in targets(scene, chart) {
        let [low, forecast, high] = &own.fan;
        let predicted = SPLIT_NAMES.into_iter().zip(&own.predicted);
        let others =
            [("running free", &own.free_run), ("low", low), ("forecast", forecast), ("high", high)];
        for (line, points) in [("actual", &own.actual)].into_iter().chain(predicted).chain(others) {
            for &(place, value) in points.iter().filter(|point| !point.0.is_nan()) {
                numbers.row([name, line], [place + 1.0, value]);
            }
        }
        let range = extent(own.anchors())?;
        let ticks = chart.ticks(if chart.times[0].1.len() > 10 { 4 } else { 7 });
        // A date at the very end would reach beyond the figure.
        let x = Scale::at_places(chart.end, ticks.filter(|tick| tick.0 < chart.end).cloned());
        let panel =
            Panel::new(x, Scale::new(name, padded(range, 6)), Some(220.0), marks(chart, own));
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
    let numbers = held_out_rows(scene, chart).unwrap_or(numbers);
    Some(Figure::new("forecast", "In time", panels, numbers).captioned(caption))
}

/// Of a net of the next row: each held-out row, one step ahead and running free.
fn held_out_rows(scene: &Scene, chart: &SeriesChart) -> Option<Numbers> {
    let snapshot = &scene.frame.snapshot;
    let sample = &snapshot.samples[held_out(snapshot)];
    let mut numbers = Numbers::new(["target", "row", "actual", "one_step", "free_run"]);
    for (target, (name, own)) in targets(scene, chart).enumerate() {
        let free = own.free_run.iter().filter(|point| !point.0.is_nan());
        if own.free_run.is_empty() {
            return None;
        }
        for (row, ((actual, ahead), free)) in (1..).zip(sample.pairs(target).zip(free)) {
            numbers.row([name], [f64::from(row), actual, ahead, free.1]);
        }
    }
    Some(numbers)
}

fn marks(chart: &SeriesChart, own: &TargetChart) -> Vec<Mark> {
    let line = |points: &[TimePoint]| Shape::Line(points.into());
    let [low, forecast, high] = &own.fan;
    let mut marks = Vec::new();
    if !forecast.is_empty() {
        let boxes =
            low.iter().zip(high).map(|(low, high)| [(low.0 - 0.5, low.1), (high.0 + 0.5, high.1)]);
        marks.push(Shape::Boxes(boxes.collect()).named("90% interval", ink::tint(ink::RED, 0.25)));
    }
    marks.push(line(&own.actual).named("actual", ink::tint(ink::BLACK, 0.5)));
    for (split, points) in own.predicted.iter().enumerate().filter(|(_, points)| !points.is_empty())
    {
        marks.push(line(points).named(SPLIT_NAMES[split], ink::SPLITS[split]));
    }
    for (name, points) in [("running free", &own.free_run), ("forecast", forecast)] {
        if !points.is_empty() {
            marks.push(line(points).named(name, ink::RED));
        }
    }
    let uprights =
        chart.starts[1..].iter().flatten().map(|&start| Shape::Upright(start, String::new()));
    marks.extend(uprights.map(|upright| upright.inked(ink::tint(ink::BLACK, 0.4))));
    marks
}

pub fn autocorrelation(scene: &Scene) -> Option<Figure> {
    let chart = scene.frame.snapshot.series.as_ref()?;
    let mut numbers = Numbers::new(["target", "lag", "autocorrelation"]);
    let mut panels = Vec::new();
    for (name, own) in targets(scene, chart).filter(|(_, own)| !own.autocorrelation.is_empty()) {
        let lags = (1u32..).map(f64::from).zip(own.autocorrelation.iter().copied());
        lags.clone().for_each(|(lag, correlation)| numbers.row([name], [lag, correlation]));
        let end = own.autocorrelation.len() as f64 + 1.0;
        let bars = lags.map(|(lag, correlation)| [(lag - 0.3, 0.0), (lag + 0.3, correlation)]);
        let mut marks = vec![Shape::Boxes(bars.collect()).inked(ink::BLUE)];
        for bound in [own.chance, -own.chance] {
            marks.push(Shape::Dashes(vec![(0.0, bound), (end, bound)]).inked(ink::BLACK));
        }
        let x = Scale::new("lag", Axis::counting(0, end as u64, 8));
        let y = Scale::new("autocorrelation", Axis::linear((-1.0, 1.0), 5));
        panels.push(Panel::new(x, y, Some(130.0), marks).titled(name));
    }
    let caption = "How much each error resembles the one so many rows before it. Independent errors stay \
        between the dashed lines 19 times in 20. Of errors one step ahead, a bar beyond them is a \
        pattern that more lags might catch; those of a free run are alike wherever the noise is.";
    Some(Figure::new("autocorrelation", "Errors in time", panels, numbers).captioned(caption))
}
