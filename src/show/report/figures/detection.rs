//! For two classes: how well one is detected, and whether its probabilities mean what they say.

use super::{RunData, padded};
use crate::run::protocol::{DetectionCurves, OperatingPoint};
use crate::show::report::colour;
use crate::show::report::figure::{Coordinates, Figure, MarkKind, Panel, TitledAxis};
use crate::show::report::figure_csv::FigureCsv;
use crate::text::significant;

const WIDTH: f64 = 350.0;

/// The ROC curve, precision against recall, and the calibration; none unless there are two classes.
pub fn figures(run: &RunData) -> Vec<Figure> {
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
        .in_columns(1, WIDTH)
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
        .in_columns(1, WIDTH)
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
        .in_columns(1, WIDTH)
        .captioned(caption)
}
