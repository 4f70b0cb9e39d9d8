//! The figures of a classifier: its map and its confusion matrix, and for two classes how well one
//! is detected and whether its probabilities mean what they say.

use super::{Predictions, RunData, padded};
use crate::run::protocol::{DetectionCurves, Grid, OperatingPoint};
use crate::show::report::colour::{self, Colour};
use crate::show::report::figure::{
    CellGrid, Coordinates, FULL_WIDTH, Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis,
};
use crate::show::view::{Axis, held_out};
use crate::text::{counted, percent, significant};

/// With more classes a cell is too small for its count.
const MOST_COUNTED: usize = 20;
const UNSEEN: &str = "(not in training)";

/// For two inputs: the class that the network gives each point of the plane.
pub fn map(run: &RunData) -> Option<Figure> {
    let snapshot = &run.frame.snapshot;
    let surface = snapshot.surface.as_ref()?;
    let labels = &run.run_info.labels;
    let [across, up] = &surface.axes[..] else { return None };
    let [x_name, y_name] = &run.run_info.features[..] else { return None };
    if labels.len() > colour::MOST_SERIES {
        return None;
    }
    let mut csv = FigureCsv::new(["series", "class", x_name, y_name]);
    let mut shading = Vec::new();
    for (row, classes) in surface.values[0].chunks(across.points).enumerate() {
        for (column, &class) in classes.iter().enumerate() {
            csv.row(["network", &labels[class as usize]], [across.value(column), up.value(row)]);
        }
        let shade = |&class: &f64| colour::tint(colour::series(class as usize), 0.18);
        shading.push(classes.iter().map(shade).collect());
    }
    let mut marks = Vec::new();
    for (class, label) in labels.iter().enumerate() {
        let mut points = Vec::new();
        for (split, sample) in snapshot.splits() {
            for row in (0..sample.rows()).filter(|&row| sample.actual[0][row] == class as f64) {
                let [x, y] = [0, 1].map(|axis| sample.inputs[axis][row]);
                csv.row([split.key(), label], [x, y]);
                points.push((x, y));
            }
        }
        marks.push(MarkKind::Dots(points, class).named(label, colour::series(class)));
    }
    let [left, right] = outer_edges(across);
    let [bottom, top] = outer_edges(up);
    let heat_map = CellGrid { corners: [(left, bottom), (right, top)], rows: shading };
    let scale = |name, grid: &Grid| TitledAxis::new(name, Axis::linear((grid.low, grid.high), 7));
    let panel = Panel::new(scale(x_name, across), scale(y_name, up), None, marks).over(heat_map);
    let caption = "The shading is the network's class at each point, and the symbols are the data.";
    let figure = Figure::new("classes", "Class map", vec![panel], csv);
    Some(figure.in_columns(1, 440.0).captioned(caption))
}

/// Each grid point is the middle of its cell.
fn outer_edges(grid: &Grid) -> [f64; 2] {
    let half_step = (grid.value(1) - grid.low) / 2.0;
    [grid.low - half_step, grid.high + half_step]
}

/// The held-out rows by their actual and their predicted class.
pub(super) fn confusion(predictions: Predictions) -> Option<Figure> {
    let split = held_out(predictions.snapshot);
    let labels = predictions.labels;
    let confusion = predictions.snapshot.fits[split].confusion.as_ref()?;
    let mut actual = labels.to_vec();
    if confusion.0.last()?.iter().any(|&count| count > 0) {
        actual.push(UNSEEN.into());
    }
    let heads = ["actual \\ predicted"].into_iter().chain(labels.iter().map(String::as_str));
    let mut csv = FigureCsv::new(heads);
    let mut shading = Vec::new();
    let mut marks = Vec::new();
    for (row, (label, counts)) in actual.iter().zip(&confusion.0).enumerate() {
        csv.row([label], counts.iter().map(|&count| count as f64));
        let total: usize = counts.iter().sum();
        let mut shades = Vec::new();
        for (column, &count) in counts.iter().enumerate() {
            let share = count as f64 / total.max(1) as f64;
            shades.push(cell_colour(share, row == column));
            if labels.len() <= MOST_COUNTED {
                marks.push(count_label(column, row, count, share));
            }
        }
        shading.push(shades);
    }

    let longest = actual.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(28);
    let width = (210.0 + 6.5 * longest as f64 + 26.0 * labels.len() as f64).min(FULL_WIDTH);
    let target = &predictions.targets[0];
    let x = TitledAxis::across(&format!("predicted {target}"), labels.to_vec());
    let y = TitledAxis::down(&format!("actual {target}"), actual);
    let split = predictions.names[split];
    let title = format!("{split}, {} right", percent(confusion.accuracy()));
    let panel = Panel::new(x, y, None, marks).over(CellGrid::of_slots(shading)).titled(title);
    let caption = format!(
        "The {} by actual and predicted class. A cell's shade is its share of the actual class.",
        counted(confusion.rows(), &format!("{split} row"))
    );
    let figure = Figure::new("confusion", "Confusion matrix", vec![panel], csv);
    Some(figure.in_columns(1, width.round()).captioned(caption))
}

fn cell_colour(share: f64, is_right: bool) -> Colour {
    let hue = if is_right { colour::BLUE } else { colour::RED };
    if share > 0.0 { colour::tint(hue, 0.1 + 0.9 * share) } else { colour::WHITE }
}

fn count_label(column: usize, row: usize, count: usize, share: f64) -> Mark {
    let colour = match count {
        0 => colour::FAINT,
        _ if share > 0.6 => colour::WHITE,
        _ => colour::BLACK,
    };
    MarkKind::Label((column as f64, row as f64), count.to_string()).coloured(colour)
}

const DETECTION_WIDTH: f64 = 350.0;

/// The ROC curve, precision against recall, and the calibration; none unless there are two classes.
pub fn detection(run: &RunData) -> Vec<Figure> {
    let Some(ending) = &run.frame.ending else { return Vec::new() };
    let Some(curves) = &ending.detection else { return Vec::new() };
    let class = &run.run_info.labels[curves.class];
    let subject =
        format!("{} = {class}, on the {} rows", run.run_info.targets[0], ending.scored_on);
    vec![roc(curves, &subject), precision(curves, &subject), calibration(curves, &subject)]
}

fn unit_scale(title: &str) -> TitledAxis {
    TitledAxis::new(title, padded((0.0, 1.0), 6))
}

fn chosen_name(curves: &DetectionCurves) -> String {
    format!("threshold {}", significant(curves.chosen.threshold, 2))
}

fn roc(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut csv = FigureCsv::new(["threshold", "false_alarm_rate", "sensitivity"]);
    for point in &curves.points {
        csv.values([point.threshold, point.false_alarm_rate, point.sensitivity]);
    }
    let place = |point: &OperatingPoint| (point.false_alarm_rate, point.sensitivity);
    let line = [(0.0, 0.0)].into_iter().chain(curves.points.iter().map(place)).collect();
    let marks = vec![
        MarkKind::Dashes(vec![(0.0, 0.0), (1.0, 1.0)]).coloured(colour::GREY),
        MarkKind::Line(line).named(&format!("AUC {:.3}", curves.auc), colour::BLUE),
        MarkKind::Ring(place(&curves.chosen)).named(&chosen_name(curves), colour::BLACK),
    ];
    let panel = Panel::new(unit_scale("1 − specificity"), unit_scale("sensitivity"), None, marks);
    let caption =
        format!("The detection of {subject}, at every threshold. The dashed line is chance.");
    Figure::new("roc", "Receiver operating characteristic", vec![panel], csv)
        .in_columns(1, DETECTION_WIDTH)
        .captioned(caption)
}

fn precision(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut csv = FigureCsv::new(["threshold", "recall", "precision"]);
    for point in &curves.points {
        csv.values([point.threshold, point.sensitivity, point.precision]);
    }
    let place = |point: &OperatingPoint| (point.sensitivity, point.precision);
    let marks = vec![
        MarkKind::Dashes(vec![(0.0, curves.prevalence), (1.0, curves.prevalence)])
            .coloured(colour::GREY),
        MarkKind::Line(curves.points.iter().map(place).collect()).coloured(colour::BLUE),
        MarkKind::Ring(place(&curves.chosen)).named(&chosen_name(curves), colour::BLACK),
    ];
    let panel = Panel::new(unit_scale("recall"), unit_scale("precision"), None, marks);
    let prevalence = significant(100.0 * curves.prevalence, 2);
    let caption =
        format!("The detection of {subject}. The dashed line is its prevalence, {prevalence}%.");
    Figure::new("precision-recall", "Precision and recall", vec![panel], csv)
        .in_columns(1, DETECTION_WIDTH)
        .captioned(caption)
}

fn calibration(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut csv = FigureCsv::new(["rows", "predicted", "observed", "low", "high"]);
    for bin in &curves.bins {
        csv.values([bin.rows as f64, bin.predicted, bin.observed, bin.low, bin.high]);
    }
    let top = curves.bins.iter().map(|bin| bin.high.max(bin.predicted)).fold(0.0, f64::max);
    let points: Vec<Coordinates> =
        curves.bins.iter().map(|bin| (bin.predicted, bin.observed)).collect();
    let whiskers =
        curves.bins.iter().map(|bin| [bin.low, bin.high].map(|end| (bin.predicted, end)));
    let marks = vec![
        MarkKind::Dashes(vec![(0.0, 0.0), (top, top)]).coloured(colour::GREY),
        MarkKind::Whiskers(whiskers.collect()).coloured(colour::BLUE),
        MarkKind::Dots(points, 0).coloured(colour::BLUE),
    ];
    let [x, y] = ["predicted probability", "observed share"]
        .map(|title| TitledAxis::new(title, padded((0.0, top), 6)));
    let caption = format!(
        "The probability of {subject}, in groups of equal size with 95% Wilson intervals. \
         Probabilities that mean what they say lie on the dashed line."
    );
    Figure::new("calibration", "Calibration", vec![Panel::new(x, y, None, marks)], csv)
        .in_columns(1, DETECTION_WIDTH)
        .captioned(caption)
}
