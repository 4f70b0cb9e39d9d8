//! The error surface, with each branch's path on it.

use crate::run::protocol::{ErrorSurface, PlaneKind, Spot, WeightPath};
use crate::show::report::colour;
use crate::show::report::contour::Field;
use crate::show::report::figure::{Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis};
use crate::show::view::Axis;
use crate::text::{counted, significant, thousands};

const BANDS: usize = 12;
const HEIGHT: f64 = 420.0;
/// A path of no more epochs than this has a dot at each.
const FEW_EPOCHS: u64 = 30;
/// The refusals of a path that are labelled with their mu.
const MOST_LABELLED: usize = 6;

/// A contour map in grey, under paths in colour.
pub fn figure(surface: &ErrorSurface) -> Figure {
    let contours = surface.contours(BANDS);
    let [across, up] = surface.axes.map(|grid| (0..grid.points).map(|at| grid.value(at)).collect());
    let values = surface.losses.iter().map(|loss| loss.min(f32::MAX).into()).collect();
    let losses = Field { across, up, values };
    let shade = |(band, &level): (usize, &f64)| {
        losses.region(level, colour::tint(colour::GREY, 0.55 * band as f64 / BANDS as f64))
    };
    let mut marks = Vec::from_iter([f64::MIN].iter().chain(&contours).enumerate().map(shade));
    let taken = surface.paths.iter().filter(|path| path.epochs > 0);
    marks.extend(taken.flat_map(|path| path_marks(surface, path)));
    marks.extend(surface.paths.iter().flat_map(|path| refusal_marks(surface, path)));
    let [x, y] = [0, 1].map(|at| {
        let grid = surface.axes[at];
        TitledAxis::new(&surface.titles[at], Axis::linear((grid.low, grid.high), 7))
    });
    let panel = Panel::new(x, y, Some(HEIGHT), marks);
    Figure::new("surface", "Error surface", vec![panel], csv_of(surface))
        .captioned(caption(surface, &contours))
}

fn path_marks(surface: &ErrorSurface, path: &WeightPath) -> Vec<Mark> {
    let colour = colour::series(path.number);
    let name = format!("{}, {}", surface.label(path), counted(path.epochs as usize, "epoch"));
    let steps = Vec::from_iter(surface.steps(path));
    let stretches = steps.chunk_by(|a, b| a[1] == b[0]).map(|stretch| {
        let spots = [stretch[0][0]].into_iter().chain(stretch.iter().map(|step| step[1]));
        MarkKind::Line(spots.collect()).named(&name, colour)
    });
    let mut marks = Vec::from_iter(stretches);
    let mut dots = path.spots.clone();
    if path.epochs > FEW_EPOCHS {
        dots.drain(..dots.len() - 1);
    }
    dots.retain(|&spot| surface.holds(spot));
    marks.push(MarkKind::Dots(dots, 0).coloured(colour));
    marks.push(MarkKind::Ring(path.spots[0]).named("start", colour::BLACK));
    marks
}

fn refusal_marks(surface: &ErrorSurface, path: &WeightPath) -> Vec<Mark> {
    let line_height = (surface.axes[1].high - surface.axes[1].low) * 14.0 / HEIGHT;
    let mut marks = Vec::new();
    let mut labelled: Vec<f64> = Vec::new();
    for refusal in path.refusals.iter().filter(|refusal| surface.holds(refusal.from)) {
        let end = surface.towards(refusal.from, refusal.to);
        marks.push(MarkKind::Dashes(vec![refusal.from, end]).named("refused step", colour::BLACK));
        if end != refusal.to {
            continue;
        }
        marks.push(MarkKind::Dots(vec![end], 2).coloured(colour::BLACK));
        let place = (end.0, end.1 - line_height);
        let is_clear = labelled.iter().all(|taken| (taken - place.1).abs() > line_height);
        if is_clear && labelled.len() < MOST_LABELLED {
            labelled.push(place.1);
            marks.push(MarkKind::Label(place, refusal.label()).coloured(colour::BLACK));
        }
    }
    marks
}

fn csv_of(surface: &ErrorSurface) -> FigureCsv {
    let [across, up] = surface.axes;
    let mut csv = FigureCsv::new(["what", &surface.titles[0], &surface.titles[1], "loss", "mu"]);
    let mut row = |what: &str, (x, y): Spot, loss, mu| csv.row([what], [x, y, loss, mu]);
    for (point, &loss) in surface.losses.iter().enumerate() {
        let spot = (across.value(point % across.points), up.value(point / across.points));
        row("surface", spot, loss.into(), f64::NAN);
    }
    for path in &surface.paths {
        let name = format!("path {}: {}", path.number + 1, surface.label(path));
        path.spots.iter().for_each(|&spot| row(&name, spot, f64::NAN, f64::NAN));
        path.refusals.iter().for_each(|refusal| row("refused", refusal.to, f64::NAN, refusal.mu));
    }
    csv
}

fn caption(surface: &ErrorSurface, contours: &[f64]) -> String {
    let plane = match surface.kind {
        PlaneKind::Exact => "the network's two weights".into(),
        PlaneKind::Slice => "two of the weights, with the others at their last values".into(),
        PlaneKind::Fitted(share) => format!(
            "the plane through the last weights that best holds the path ({:.0}% of its spread); \
             elsewhere the path lies off the plane, and had another loss",
            share * 100.0
        ),
    };
    let [lowest, highest] = [0, contours.len() - 1].map(|at| significant(contours[at], 2));
    let mut caption = format!(
        "The training loss on the scaled targets, over {plane}. White is below {lowest}, and the \
         darkest grey above {highest}."
    );
    if let Some(rows) = surface.sampled_rows {
        caption += &format!(" It is taken on {} of the rows.", thousands(rows as u64));
    }
    if surface.traced < 1.0 {
        caption += &format!(
            " Only the first {:.0}% of training is traced.",
            (surface.traced * 100.0).floor().max(1.0)
        );
    }
    caption
}
