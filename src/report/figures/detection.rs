//! For two classes: how well one is detected, and whether its probabilities mean what they say.

use super::{Scene, padded};
use crate::protocol::{DetectionCurves, OperatingPoint};
use crate::report::figure::{Figure, Panel, Point, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::text::significant;

const WIDTH: f64 = 350.0;

pub fn figures(scene: &Scene) -> Vec<Option<Figure>> {
    let Some(ending) = &scene.frame.ending else { return Vec::new() };
    let Some(curves) = &ending.detection else { return Vec::new() };
    let class = &scene.intro.labels[curves.class];
    let subject = format!("{} = {class}, on the {} rows", scene.intro.targets[0], ending.scored_on);
    [roc(curves, &subject), precision(curves, &subject), calibration(curves, &subject)]
        .map(Some)
        .into()
}

fn unit_scale(title: &str) -> Scale {
    Scale::new(title, padded((0.0, 1.0), 6))
}

fn chosen_name(curves: &DetectionCurves) -> String {
    format!("threshold {}", significant(curves.chosen.threshold, 2))
}

fn roc(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut numbers = Numbers::new(["threshold", "false_alarm_rate", "sensitivity"]);
    for point in &curves.points {
        numbers.row([""; 0], [point.threshold, point.false_alarm_rate, point.sensitivity]);
    }
    let place = |point: &OperatingPoint| (point.false_alarm_rate, point.sensitivity);
    let line = [(0.0, 0.0)].into_iter().chain(curves.points.iter().map(place)).collect();
    let marks = vec![
        Shape::Dashes(vec![(0.0, 0.0), (1.0, 1.0)]).inked(ink::GREY),
        Shape::Line(line).named(&format!("AUC {:.3}", curves.auc), ink::BLUE),
        Shape::Ring(place(&curves.chosen)).named(&chosen_name(curves), ink::BLACK),
    ];
    let panel = Panel::new(unit_scale("1 − specificity"), unit_scale("sensitivity"), None, marks);
    let caption =
        format!("The detection of {subject}, at every threshold. The dashed line is chance.");
    Figure::new("roc", "Receiver operating characteristic", vec![panel], numbers)
        .in_columns(1, WIDTH)
        .captioned(caption)
}

fn precision(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut numbers = Numbers::new(["threshold", "recall", "precision"]);
    for point in &curves.points {
        numbers.row([""; 0], [point.threshold, point.sensitivity, point.precision]);
    }
    let place = |point: &OperatingPoint| (point.sensitivity, point.precision);
    let marks = vec![
        Shape::Dashes(vec![(0.0, curves.prevalence), (1.0, curves.prevalence)]).inked(ink::GREY),
        Shape::Line(curves.points.iter().map(place).collect()).inked(ink::BLUE),
        Shape::Ring(place(&curves.chosen)).named(&chosen_name(curves), ink::BLACK),
    ];
    let panel = Panel::new(unit_scale("recall"), unit_scale("precision"), None, marks);
    let prevalence = significant(100.0 * curves.prevalence, 2);
    let caption =
        format!("The detection of {subject}. The dashed line is its prevalence, {prevalence}%.");
    Figure::new("precision-recall", "Precision and recall", vec![panel], numbers)
        .in_columns(1, WIDTH)
        .captioned(caption)
}

fn calibration(curves: &DetectionCurves, subject: &str) -> Figure {
    let mut numbers = Numbers::new(["rows", "predicted", "observed", "low", "high"]);
    for bin in &curves.bins {
        numbers.row([""; 0], [bin.rows as f64, bin.predicted, bin.observed, bin.low, bin.high]);
    }
    let top = curves.bins.iter().map(|bin| bin.high.max(bin.predicted)).fold(0.0, f64::max);
    let points: Vec<Point> = curves.bins.iter().map(|bin| (bin.predicted, bin.observed)).collect();
    let whiskers =
        curves.bins.iter().map(|bin| [bin.low, bin.high].map(|end| (bin.predicted, end)));
    let marks = vec![
        Shape::Dashes(vec![(0.0, 0.0), (top, top)]).inked(ink::GREY),
        Shape::Whiskers(whiskers.collect()).inked(ink::BLUE),
        Shape::Dots(points, 0).inked(ink::BLUE),
    ];
    let [x, y] = ["predicted probability", "observed share"]
        .map(|title| Scale::new(title, padded((0.0, top), 6)));
    let caption = format!(
        "The probability of {subject}, in groups of equal size with 95% Wilson intervals. \
         Probabilities that mean what they say lie on the dashed line."
    );
    Figure::new("calibration", "Calibration", vec![Panel::new(x, y, None, marks)], numbers)
        .in_columns(1, WIDTH)
        .captioned(caption)
}
