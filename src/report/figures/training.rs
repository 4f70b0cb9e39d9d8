//! The history: the losses, and the algorithm's own figures.

use super::{SPLIT_NAMES, Scene};
use crate::protocol::{Bucket, Curve, SPLITS, Span, Track};
use crate::report::figure::{Figure, Mark, Panel, Point, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::text::{listed, thousands};
use crate::view::{Axis, LossScale, extent};

/// Each figure with its column in the history, and its name.
const STATE: [(Track, &str, &str); 5] = [
    (Track::Gradient, "gradient", "gradient norm"),
    (Track::Lr, "lr", "learning rate"),
    (Track::Mu, "mu", "damping, μ"),
    (Track::Gamk, "gamk", "effective weights"),
    (Track::ValFail, "val_fail", "validation checks"),
];

pub fn loss(scene: &Scene) -> Option<Figure> {
    let (frame, timeline) = (scene.frame, &scene.frame.timeline);
    let curve = &timeline.curve;
    let tracks = Track::LOSSES.into_iter().zip(SPLITS).filter(|(track, _)| has(curve, *track));
    let tracks: Vec<_> = tracks.collect();
    let mut lines = Vec::new();
    for ghost in &timeline.ghosts {
        let points = ghost.0.iter().flat_map(|&(epoch, span)| stroke(epoch, Some(span)));
        lines.push((points.collect(), "abandoned (training)", ink::FAINT));
    }
    for &(track, _) in &tracks {
        lines.push((line(curve, track), SPLIT_NAMES[track as usize], ink::SPLITS[track as usize]));
    }
    let scale = LossScale::new(scene.intro, false);
    lines
        .iter_mut()
        .flat_map(|(points, ..): &mut (Vec<Point>, _, _)| points)
        .for_each(|point| point.1 = scale.of(point.1));
    let points = || lines.iter().flat_map(|(points, ..): &(Vec<Point>, _, _)| points);
    let x = epochs(extent(points().map(|point| point.0))?.1, 8);
    let losses = points().map(|point| point.1);
    let y = match scene.intro.loss_kind.is_open_ended() {
        true => by_factors(losses, 7)?,
        false => Axis::rounded(extent(losses)?, 7),
    };
    let y = Scale::new(&scale.title, y);

    let mut marks = tuning(scene, true);
    marks.extend(lines.into_iter().map(|(points, name, ink)| Shape::Line(points).named(name, ink)));
    let mut caption = format!("The {} after each epoch.", scale.title);
    if scale.takes_root {
        caption += " The CSV file has its square, as the history does.";
    }
    let best = frame.status.best;
    match timeline.lineage.epoch_of(best.step) {
        Some(epoch) => {
            let name = format!("kept: epoch {}", thousands(epoch));
            marks.push(
                Shape::Ring((epoch as f64, scale.of(best.criterion))).named(&name, ink::BLACK),
            );
        }
        None => caption += " The weights that were kept come from a branch that was abandoned.",
    }
    if !frame.marks.is_empty() {
        let each =
            frame.marks.iter().map(|m| format!("{} at epoch {}", m.label, thousands(m.epoch)));
        caption += &format!(" Dashed lines mark changes made in training: {}.", listed(each, 8));
    }
    if is_coarse(curve) {
        caption += " Where epochs crowd together, the line spans their lowest and highest values.";
    }
    let panels = vec![Panel::new(x, y, Some(270.0), marks)];
    Some(Figure::new("loss", "Loss", panels, numbers(curve, &tracks)).captioned(caption))
}

pub fn state(scene: &Scene) -> Option<Figure> {
    let curve = &scene.frame.timeline.curve;
    let shown: Vec<_> = STATE.into_iter().filter(|(track, ..)| has(curve, *track)).collect();
    let x = epochs(curve.buckets().last()?.last as f64, 5);
    let panel = |&(track, _, name): &(Track, &str, &str)| {
        let points = line(curve, track);
        let values = points.iter().map(|point| point.1);
        let axis = match track {
            Track::ValFail => Axis::counting(0, extent(values)?.1 as u64 + 1, 5),
            Track::Gamk => Axis::rounded(extent(values)?, 5),
            _ => by_factors(values, 5)?,
        };
        let mut marks = tuning(scene, false);
        marks.push(Shape::Line(points).inked(ink::BLUE));
        Some(Panel::new(x.clone(), Scale::new("", axis), Some(125.0), marks).titled(name))
    };
    let tracks: Vec<_> = shown.iter().map(|&(track, column, _)| (track, column)).collect();
    let panels: Vec<_> = shown.iter().filter_map(panel).collect();
    let mut caption = "The algorithm's own figures after each epoch.".to_owned();
    if has(curve, Track::ValFail) {
        caption += " Validation checks count the epochs that did not improve on the best so far.";
    }
    let columns = if panels.len() == 4 { 2 } else { 3 };
    let figure = Figure::new("state", "Training state", panels, numbers(curve, &tracks));
    Some(figure.in_columns(columns, 360.0).captioned(caption))
}

fn has(curve: &Curve, track: Track) -> bool {
    curve.buckets().iter().any(|bucket| bucket.span(track).is_some())
}

fn is_coarse(curve: &Curve) -> bool {
    curve.buckets().iter().any(|bucket| bucket.first < bucket.last)
}

fn epochs(last: f64, ticks: usize) -> Scale {
    Scale::new("epoch", Axis::counting(0, last as u64, ticks))
}

/// A logarithmic axis, unless no value is above 0.
pub fn by_factors(values: impl Iterator<Item = f64>, ticks: usize) -> Option<Axis> {
    let values: Vec<f64> = values.collect();
    let positive = extent(values.iter().copied().filter(|&value| value > 0.0));
    let logarithmic = positive.map(|range| Axis::logarithmic(range, ticks));
    logarithmic.or_else(|| Some(Axis::rounded((extent(values)?.0, 1.0), ticks)))
}

/// A bucket's extremes and then its last value, so that a spike of one epoch shows.
fn stroke(epoch: u64, span: Option<Span>) -> Vec<Point> {
    let mut values = span.map_or(vec![f64::NAN], |span| vec![span.high, span.low, span.last]);
    values.dedup();
    values.into_iter().map(|value| (epoch as f64, value)).collect()
}

fn line(curve: &Curve, track: Track) -> Vec<Point> {
    curve.buckets().iter().flat_map(|bucket| stroke(bucket.last, bucket.span(track))).collect()
}

fn tuning(scene: &Scene, labelled: bool) -> Vec<Mark> {
    let marks = scene.frame.marks.iter().map(|mark| {
        let label = if labelled { mark.label.clone() } else { String::new() };
        Shape::Upright(mark.epoch as f64, label).inked(ink::GREY)
    });
    marks.collect()
}

/// A row for each bucket, with its extremes where buckets hold several epochs.
fn numbers(curve: &Curve, tracks: &[(Track, &str)]) -> Numbers {
    let ends = &["", "_low", "_high"][..if is_coarse(curve) { 3 } else { 1 }];
    let heads =
        tracks.iter().flat_map(|(_, name)| ends.iter().map(move |end| format!("{name}{end}")));
    let mut numbers = Numbers::new(["epoch".into()].into_iter().chain(heads));
    let cells = |bucket: &Bucket, track| {
        let all = bucket.span(track).map_or([f64::NAN; 3], |span| [span.last, span.low, span.high]);
        all.into_iter().take(ends.len())
    };
    for bucket in curve.buckets() {
        let values = tracks.iter().flat_map(|&(track, _)| cells(bucket, track));
        numbers.row([bucket.last.to_string()], values);
    }
    numbers
}
