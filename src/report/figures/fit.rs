//! Numeric predictions set against the truth.

use super::{Answers, SPLIT_NAMES, Scene, padded};
use crate::protocol::SPLITS;
use crate::report::figure::{Figure, Panel, Point, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::text::r_squared;
use crate::view::{self, Axis, Histogram, extent, scatter_range};

/// An odd number, so that one is centred on no error.
const BINS: usize = 25;

/// For a single input: the network's curve through the rows.
pub fn curve(scene: &Scene) -> Option<Figure> {
    let surface = scene.frame.snapshot.surface.as_ref()?;
    let ([grid], input) = (&surface.axes[..], scene.intro.features.first()?) else { return None };
    let (mut panels, mut numbers) = (Vec::new(), Numbers::new(["target", "series", "x", "y"]));
    for (target, name) in scene.answers().targets() {
        let (mut marks, mut heights) = (Vec::new(), Vec::new());
        let mut record = |series: &str, points: &[Point]| {
            points.iter().for_each(|&(x, y)| numbers.row([name, series], [x, y]));
            heights.extend(points.iter().map(|point| point.1));
        };
        for (split, sample) in scene.answers().splits() {
            let rows = sample.inputs[0].iter().zip(&sample.actual[target]);
            let points: Vec<Point> = rows.map(|(&x, &y)| (x, y)).collect();
            record(SPLITS[split], &points);
            marks.push(Shape::Dots(points, split).named(SPLIT_NAMES[split], ink::SPLITS[split]));
        }
        let values = surface.values[target].iter().enumerate();
        let points: Vec<Point> = values.map(|(at, &y)| (grid.value(at), y)).collect();
        record("network", &points);
        marks.push(Shape::Line(points).named("network", ink::BLACK));
        if let Some((low, high)) = surface.low.get(target).zip(surface.high.get(target)) {
            let spans: Vec<_> =
                (0..grid.points).map(|at| (grid.value(at), [low[at], high[at]])).collect();
            for (side, series) in ["low", "high"].into_iter().enumerate() {
                record(series, &Vec::from_iter(spans.iter().map(|&(x, ends)| (x, ends[side]))));
            }
            marks.insert(0, Shape::Band(spans).named("90% interval", ink::GREY));
        }
        let x = Scale::new(input, padded((grid.low, grid.high), 8));
        panels.push(Panel::new(
            x,
            Scale::new(name, padded(extent(heights)?, 7)),
            Some(270.0),
            marks,
        ));
    }
    let caption = "The network's answer across the range of its input, with the data.";
    Some(Figure::new("fit", "Fit", panels, numbers).captioned(caption))
}

pub(super) fn scatter(answers: Answers) -> Option<Figure> {
    let snapshot = answers.snapshot;
    let mut numbers = Numbers::new(["target", "split", "actual", "predicted"]);
    let mut panels = Vec::new();
    let mut beyond = false;
    for (target, name) in answers.targets() {
        let (low, high) = scatter_range(snapshot, target)?;
        let axis = padded((low, high), 6);
        for (split, sample) in answers.splits() {
            let points: Vec<Point> = sample.pairs(target).collect();
            points.iter().for_each(|&(x, y)| numbers.row([name, answers.keys[split]], [x, y]));
            beyond |= points.iter().any(|(_, y)| !(axis.low..=axis.high).contains(y));
            let marks = vec![
                Shape::Dots(points, 0).inked(ink::SPLITS[split]),
                Shape::Dashes(vec![(axis.low, axis.low), (axis.high, axis.high)]).inked(ink::BLACK),
            ];
            let r2 = snapshot.fits[split].scores.get(target).and_then(|score| score.r2);
            let r2 = r2.map(|r2| format!(", R² = {}", r_squared(r2))).unwrap_or_default();
            let [x, y] = ["actual", "predicted"]
                .map(|side| Scale::new(&format!("{side} {name}"), axis.clone()));
            panels
                .push(Panel::new(x, y, None, marks).titled(answers.names[split].to_owned() + &r2));
        }
    }
    let mut caption =
        "Every row is drawn. A perfect prediction lies on the dashed line.".to_owned();
    if beyond {
        caption += " Predictions beyond the axis are drawn at its edge.";
    }
    let figure = Figure::new("predicted", "Predicted against actual", panels, numbers);
    Some(figure.in_columns(answers.splits().count(), 340.0).captioned(caption))
}

pub(super) fn errors(answers: Answers) -> Option<Figure> {
    let splits = answers.splits().map(|(split, _)| answers.keys[split]);
    let mut numbers = Numbers::new(["target", "from", "to"].into_iter().chain(splits));
    let mut panels = Vec::new();
    for (target, name) in answers.targets() {
        let all = Histogram::about_zero(&view::errors(answers.snapshot, target), BINS)?;
        let step = (all.high - all.low) / BINS as f64;
        let edge = |bin: usize| all.low + step * bin as f64;
        let (mut marks, mut stacks, mut columns) = (Vec::new(), [0.0; BINS], Vec::new());
        for (split, sample) in answers.splits() {
            let mut counts = [0.0; BINS];
            let errors = sample.pairs(target).map(|(actual, predicted)| actual - predicted);
            for error in errors.filter(|error| error.is_finite()) {
                counts[(((error - all.low) / step) as usize).min(BINS - 1)] += 1.0;
            }
            let bar = |bin: usize| {
                stacks[bin] += counts[bin];
                let (left, right) = (edge(bin) + step * 0.05, edge(bin + 1) - step * 0.05);
                [(left, stacks[bin] - counts[bin]), (right, stacks[bin])]
            };
            let bars = (0..BINS).filter(|&bin| counts[bin] > 0.0).map(bar).collect();
            marks.push(Shape::Boxes(bars).named(answers.names[split], ink::SPLITS[split]));
            columns.push(counts);
        }
        for bin in 0..BINS {
            let counts = columns.iter().map(|counts| counts[bin]);
            numbers.row([name], [edge(bin), edge(bin + 1)].into_iter().chain(counts));
        }
        marks.push(Shape::Upright(0.0, String::new()).inked(ink::BLACK));
        let x = Scale::new(&format!("error in {name}"), padded((all.low, all.high), 8));
        let y = Scale::new("rows", Axis::counting(0, (extent(stacks)?.1 * 1.06).ceil() as u64, 6));
        panels.push(Panel::new(x, y, Some(190.0), marks));
    }
    let caption = "Actual less predicted, for every row, with the splits stacked.";
    Some(Figure::new("errors", "Errors", panels, numbers).in_columns(2, 540.0).captioned(caption))
}
