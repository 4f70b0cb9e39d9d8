//! Numeric predictions set against the truth.

use super::{Predictions, RunData, TargetScale, padded};
use crate::run::protocol::{IntervalRow, ShownRows, Snapshot, Surface};
use crate::show::report::colour;
use crate::show::report::figure::{
    Coordinates, Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis,
};
use crate::show::view::{self, Axis, Histogram, extent, scatter_range};
use crate::text::{counted, joined, r_squared};

/// An odd number, so that one is centred on no error.
const BINS: usize = 25;

/// For a single input: the network's curve through the rows.
pub fn curve(run: &RunData) -> Option<Figure> {
    let snapshot = &run.frame.snapshot;
    let surface = snapshot.surface.as_ref()?;
    let [grid] = &surface.axes[..] else { return None };
    let input = run.run_info.features.first()?;
    let mut csv = FigureCsv::new(["target", "series", "x", "y"]);
    let mut panels = Vec::new();
    for (target, name) in run.targets() {
        let mut heights = Vec::new();
        let marks = curve_marks(snapshot, surface, target, |series, points| {
            for &(x, y) in points {
                csv.row([name, series], [x, y]);
                heights.push(y);
            }
        });
        let x = TitledAxis::new(input, padded((grid.low, grid.high), 8));
        let y = TitledAxis::new(name, run.predictions().scale(target).axis(heights, 7)?);
        panels.push(Panel::new(x, y, Some(270.0), marks));
    }
    let caption = "The network's answer across the range of its input, with the data.";
    Some(Figure::new("fit", "Fit", panels, csv).captioned(caption))
}

/// `record` is given the name and the points of each thing that is drawn.
fn curve_marks(
    snapshot: &Snapshot,
    surface: &Surface,
    target: usize,
    mut record: impl FnMut(&str, &[Coordinates]),
) -> Vec<Mark> {
    let grid = surface.axes[0];
    let mut marks = Vec::new();
    for (split, sample) in snapshot.splits() {
        let rows = sample.inputs[0].iter().zip(&sample.actual[target]);
        let points: Vec<Coordinates> = rows.map(|(&x, &y)| (x, y)).collect();
        record(split.key(), &points);
        marks.push(
            MarkKind::Dots(points, split as usize).named(split.word(), colour::SPLITS[split]),
        );
    }
    let points = grid.points_of(&surface.values[target]);
    record("network", &points);
    marks.push(MarkKind::Line(points).named("network", colour::BLACK));
    if let Some((low, high)) = surface.low.get(target).zip(surface.high.get(target)) {
        record("low", &grid.points_of(low));
        record("high", &grid.points_of(high));
        let spans = (0..grid.points).map(|at| (grid.value(at), [low[at], high[at]]));
        marks.insert(0, MarkKind::Band(spans.collect()).named("90% interval", colour::GREY));
    }
    marks
}

/// Predicted against actual values, with a panel for each target and split.
pub(super) fn scatter(predictions: Predictions) -> Option<Figure> {
    let snapshot = predictions.snapshot;
    let mut csv = FigureCsv::new(["target", "split", "actual", "predicted"]);
    let mut panels = Vec::new();
    let mut any_beyond = false;
    for (target, name) in predictions.targets() {
        let pairs = snapshot.splits().flat_map(|(_, sample)| sample.pairs(target));
        let axis = match predictions.scale(target) {
            TargetScale::Linear => padded(scatter_range(snapshot, target)?, 6),
            scale => scale.axis(pairs.map(|(actual, _)| actual), 6)?,
        };
        for (split, sample) in snapshot.splits() {
            for (actual, predicted) in sample.pairs(target) {
                csv.row([name, predictions.keys[split]], [actual, predicted]);
                any_beyond |= !(axis.low..=axis.high).contains(&predicted);
            }
            let diagonal = vec![(axis.low, axis.low), (axis.high, axis.high)];
            let marks = vec![
                MarkKind::Dots(sample.pairs(target).collect(), 0).coloured(colour::SPLITS[split]),
                MarkKind::Dashes(diagonal).coloured(colour::BLACK),
            ];
            let mut title = predictions.names[split].to_owned();
            if let Some(r2) = snapshot.fits[split].scores.get(target).and_then(|score| score.r2) {
                title += &format!(", R² = {}", r_squared(r2));
            }
            let x = TitledAxis::new(&format!("actual {name}"), axis.clone());
            let y = TitledAxis::new(&format!("predicted {name}"), axis.clone());
            panels.push(Panel::new(x, y, None, marks).titled(title));
        }
    }
    let mut caption =
        "Every row is drawn. A perfect prediction lies on the dashed line.".to_owned();
    if any_beyond {
        caption += " Predictions beyond the axis are drawn at its edge.";
    }
    let figure = Figure::new("predicted", "Predicted against actual", panels, csv);
    Some(figure.in_columns(snapshot.splits().count(), 340.0).captioned(caption))
}

/// A histogram of each target's errors, with the splits stacked.
pub(super) fn errors(predictions: Predictions) -> Option<Figure> {
    let snapshot = predictions.snapshot;
    let splits = snapshot.splits().map(|(split, _)| predictions.keys[split]);
    let mut csv = FigureCsv::new(["target", "from", "to"].into_iter().chain(splits));
    let mut panels = Vec::new();
    for (target, name) in predictions.targets() {
        let Histogram { low, high, .. } =
            Histogram::about_zero(&view::errors(snapshot, target), BINS)?;
        let bins = Bins { low, width: (high - low) / BINS as f64 };
        let mut marks = Vec::new();
        let mut stacked = [0.0; BINS];
        let mut by_split = Vec::new();
        for (split, sample) in snapshot.splits() {
            let counts = bins.count_errors(sample, target);
            let bars = MarkKind::Boxes(bins.stack(&counts, &mut stacked));
            marks.push(bars.named(predictions.names[split], colour::SPLITS[split]));
            by_split.push(counts);
        }
        for bin in 0..BINS {
            let counts = by_split.iter().map(|counts| counts[bin]);
            csv.row([name], [bins.edge(bin), bins.edge(bin + 1)].into_iter().chain(counts));
        }
        marks.push(MarkKind::VerticalLine(0.0, String::new()).coloured(colour::BLACK));
        let (_, tallest) = extent(stacked)?;
        let x = TitledAxis::new(&format!("error in {name}"), padded((low, high), 8));
        let y = TitledAxis::new("rows", Axis::counting(0, (tallest * 1.06).ceil() as u64, 6));
        panels.push(Panel::new(x, y, Some(190.0), marks));
    }
    let caption = "Actual less predicted, for every row, with the splits stacked.";
    Some(Figure::new("errors", "Errors", panels, csv).in_columns(2, 540.0).captioned(caption))
}

/// The bins that the splits of a histogram share.
struct Bins {
    low: f64,
    width: f64,
}

impl Bins {
    fn edge(&self, bin: usize) -> f64 {
        self.low + self.width * bin as f64
    }

    fn count_errors(&self, sample: &ShownRows, target: usize) -> [f64; BINS] {
        let mut counts = [0.0; BINS];
        let errors = sample.pairs(target).map(|(actual, predicted)| actual - predicted);
        for error in errors.filter(|error| error.is_finite()) {
            let bin = ((error - self.low) / self.width) as usize;
            counts[bin.min(BINS - 1)] += 1.0;
        }
        counts
    }

    /// Bars for `counts` on top of those that are `stacked`, which then include them.
    fn stack(&self, counts: &[f64; BINS], stacked: &mut [f64; BINS]) -> Vec<[Coordinates; 2]> {
        let gap = self.width * 0.05;
        let mut bars = Vec::new();
        for bin in (0..BINS).filter(|&bin| counts[bin] > 0.0) {
            let foot = (self.edge(bin) + gap, stacked[bin]);
            stacked[bin] += counts[bin];
            bars.push([foot, (self.edge(bin + 1) - gap, stacked[bin])]);
        }
        bars
    }
}

/// A panel for each target, with the rows in the order of their predictions.
pub fn intervals(run: &RunData) -> Option<Figure> {
    let coverage = run.frame.ending.as_ref()?.coverage.as_ref()?;
    let level = format!("{:.0}% interval", 100.0 * coverage.level);
    let mut csv = FigureCsv::new(["target", "actual", "predicted", "low", "high"]);
    let mut panels = Vec::new();
    let mut shares = Vec::new();
    for (target, name) in run.targets() {
        let rows = &coverage.shown[target];
        for row in rows {
            csv.row([name], [row.actual, row.predicted, row.low, row.high]);
        }
        panels.push(panel(rows, name, run.predictions().scale(target), &level)?);
        shares.push(format!("{:.0}%", 100.0 * coverage.share(target)));
    }
    let mut caption = format!(
        "The {level}s held {} of the {}.",
        joined(shares, "and"),
        counted(coverage.rows, "test row")
    );
    if coverage.shown[0].len() < coverage.rows {
        caption += &format!(" An even sample of {} is drawn.", coverage.shown[0].len());
    }
    Some(Figure::new("intervals", "Prediction intervals", panels, csv).captioned(caption))
}

fn panel(rows: &[IntervalRow], target: &str, scale: TargetScale, level: &str) -> Option<Panel> {
    let mut whiskers = Vec::new();
    let mut predicted = Vec::new();
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for (x, row) in (1..).map(f64::from).zip(rows) {
        whiskers.push([(x, row.low), (x, row.high)]);
        predicted.push((x, row.predicted));
        let dots = if row.holds() { &mut inside } else { &mut outside };
        dots.push((x, row.actual));
    }
    let marks = vec![
        MarkKind::Whiskers(whiskers).named(level, colour::tint(colour::BLUE, 0.45)),
        MarkKind::Line(predicted).named("predicted", colour::BLUE),
        MarkKind::Dots(inside, 0).named("actual, inside", colour::BLACK),
        MarkKind::Dots(outside, 1).named("actual, outside", colour::RED),
    ];
    let heights = rows.iter().flat_map(|row| [row.actual, row.low, row.high]);
    let x = TitledAxis::new("test row, by rising prediction", padded((1.0, rows.len() as f64), 8));
    let y = TitledAxis::new(target, scale.axis(heights, 6)?);
    Some(Panel::new(x, y, Some(230.0), marks))
}
