//! The history: the losses, and the algorithm's own figures.

use super::{RunData, log_axis};
use crate::run::protocol::{Bucket, Curve, Frame, Span, Timeline, Track};
use crate::show::report::colour::{self, Colour};
use crate::show::report::figure::{
    Coordinates, Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis,
};
use crate::show::view::{Axis, LossScale, extent};
use crate::text::{listed, thousands};

/// Each figure with its column in the history, and its name.
const STATE: [(Track, &str, &str); 5] = [
    (Track::Gradient, "gradient", "gradient norm"),
    (Track::Lr, "lr", "learning rate"),
    (Track::Mu, "mu", "damping, μ"),
    (Track::Gamk, "gamk", "effective weights"),
    (Track::ValFail, "val_fail", "patience used"),
];

/// Each split's loss by epoch, with the changes that were made and the epoch that was kept.
pub fn loss(run: &RunData) -> Option<Figure> {
    let frame = run.frame;
    if frame.status.took_no_epochs() {
        return None;
    }
    let curve = &frame.timeline.curve;
    let scale = LossScale::new(run.run_info, false);
    let earlier =
        if run.has_folds { "last folds (training)" } else { "earlier branches (training)" };
    let lines = loss_lines(&frame.timeline, &scale, earlier);
    let points = || lines.iter().flat_map(|line| &line.points);
    let (_, last_epoch) = extent(points().map(|point| point.0))?;
    let losses = points().map(|point| point.1);
    let y = if run.run_info.loss_kind.is_open_ended() {
        log_axis(losses, 7)?
    } else {
        Axis::rounded(extent(losses)?, 7)
    };

    let mut marks = change_marks(frame, true);
    marks.extend(
        lines.into_iter().map(|line| MarkKind::Line(line.points).named(line.name, line.colour)),
    );
    let best = frame.status.best;
    let kept_epoch = frame.timeline.lineage.epoch_of(best.step);
    if let Some(epoch) = kept_epoch {
        let ring = MarkKind::Ring((epoch as f64, scale.of(best.criterion)));
        marks.push(ring.named(&format!("kept: epoch {}", thousands(epoch)), colour::BLACK));
    }
    let panel =
        Panel::new(epochs(last_epoch, 8), TitledAxis::new(&scale.title, y), Some(270.0), marks);
    let tracks = Track::LOSSES.iter().map(|(split, &track)| (track, split.key()));
    let tracks: Vec<_> = tracks.filter(|&(track, _)| has(curve, track)).collect();
    let figure = Figure::new("loss", "Loss", vec![panel], csv_of(curve, &tracks));
    Some(figure.captioned(loss_caption(frame, &scale, kept_epoch)))
}

struct LossLine {
    points: Vec<Coordinates>,
    name: &'static str,
    colour: Colour,
}

/// The earlier branches under that name, and on top of them each split.
fn loss_lines(timeline: &Timeline, scale: &LossScale, earlier: &'static str) -> Vec<LossLine> {
    let mut lines = Vec::new();
    let mut add = |points: Vec<Coordinates>, name, colour| {
        let points = points.into_iter().map(|(epoch, loss)| (epoch, scale.of(loss))).collect();
        lines.push(LossLine { points, name, colour });
    };
    for branch in &timeline.abandoned {
        let points = branch.0.iter().flat_map(|&(epoch, span)| bucket_points(epoch, Some(span)));
        add(points.collect(), earlier, colour::FAINT);
    }
    for (split, &track) in Track::LOSSES.iter() {
        if has(&timeline.curve, track) {
            add(line(&timeline.curve, track), split.word(), colour::SPLITS[split]);
        }
    }
    lines
}

fn loss_caption(frame: &Frame, scale: &LossScale, kept_epoch: Option<u64>) -> String {
    let mut caption = format!("The {} after each epoch.", scale.title);
    if scale.takes_root {
        caption += " The CSV file has its square, as the history does.";
    }
    if kept_epoch.is_none() {
        caption += " The weights that were kept come from an earlier branch.";
    }
    if !frame.marks.is_empty() {
        let changes = frame
            .marks
            .iter()
            .map(|mark| format!("{} at epoch {}", mark.label, thousands(mark.epoch)));
        caption += &format!(" Dashed lines mark changes made in training: {}.", listed(changes, 8));
    }
    if is_coarse(&frame.timeline.curve) {
        caption += " Where epochs crowd together, the line spans their lowest and highest values.";
    }
    caption
}

/// A panel for each figure that the algorithm has.
pub fn state(run: &RunData) -> Option<Figure> {
    let curve = &run.frame.timeline.curve;
    let shown: Vec<_> = STATE.into_iter().filter(|(track, ..)| has(curve, *track)).collect();
    let x = epochs(curve.buckets().last()?.last as f64, 5);
    let panel = |&(track, _, name): &(Track, &str, &str)| {
        let points = line(curve, track);
        let values = points.iter().map(|point| point.1);
        let axis = match track {
            Track::ValFail => Axis::counting(0, extent(values)?.1 as u64 + 1, 5),
            Track::Gamk => Axis::rounded(extent(values)?, 5),
            _ => log_axis(values, 5)?,
        };
        let mut marks = change_marks(run.frame, false);
        marks.push(MarkKind::Line(points).coloured(colour::BLUE));
        Some(Panel::new(x.clone(), TitledAxis::new("", axis), Some(125.0), marks).titled(name))
    };
    let tracks: Vec<_> = shown.iter().map(|&(track, column, _)| (track, column)).collect();
    let panels: Vec<_> = shown.iter().filter_map(panel).collect();
    let mut caption = "The algorithm's own figures after each epoch.".to_owned();
    if has(curve, Track::ValFail) {
        caption +=
            " The patience is used up by the epochs that did not improve on the best so far.";
    }
    let columns = if panels.len() == 4 { 2 } else { 3 };
    let figure = Figure::new("state", "Training state", panels, csv_of(curve, &tracks));
    Some(figure.in_columns(columns, 360.0).captioned(caption))
}

fn has(curve: &Curve, track: Track) -> bool {
    curve.buckets().iter().any(|bucket| bucket.span(track).is_some())
}

fn is_coarse(curve: &Curve) -> bool {
    curve.buckets().iter().any(|bucket| bucket.first < bucket.last)
}

fn epochs(last: f64, ticks: usize) -> TitledAxis {
    TitledAxis::new("epoch", Axis::counting(0, last as u64, ticks))
}

/// A bucket's extremes and then its last value, so that a spike of one epoch shows.
fn bucket_points(epoch: u64, span: Option<Span>) -> Vec<Coordinates> {
    let mut values = span.map_or(vec![f64::NAN], |span| vec![span.high, span.low, span.last]);
    values.dedup();
    values.into_iter().map(|value| (epoch as f64, value)).collect()
}

fn line(curve: &Curve, track: Track) -> Vec<Coordinates> {
    curve
        .buckets()
        .iter()
        .flat_map(|bucket| bucket_points(bucket.last, bucket.span(track)))
        .collect()
}

fn change_marks(frame: &Frame, is_labelled: bool) -> Vec<Mark> {
    let marks = frame.marks.iter().map(|mark| {
        let label = if is_labelled { mark.label.clone() } else { String::new() };
        MarkKind::VerticalLine(mark.epoch as f64, label).coloured(colour::GREY)
    });
    marks.collect()
}

/// A row for each bucket, with its extremes where buckets hold several epochs.
fn csv_of(curve: &Curve, tracks: &[(Track, &str)]) -> FigureCsv {
    let ends: &[&str] = if is_coarse(curve) { &["", "_low", "_high"] } else { &[""] };
    let mut heads = vec!["epoch".to_owned()];
    for (_, name) in tracks {
        heads.extend(ends.iter().map(|end| format!("{name}{end}")));
    }
    let mut csv = FigureCsv::new(heads);
    let cells = |bucket: &Bucket, track| {
        let all = bucket.span(track).map_or([f64::NAN; 3], |span| [span.last, span.low, span.high]);
        all.into_iter().take(ends.len())
    };
    for bucket in curve.buckets() {
        let values = tracks.iter().flat_map(|&(track, _)| cells(bucket, track));
        csv.row([bucket.last.to_string()], values);
    }
    csv
}
