//! How well classes are told apart: the confusion matrix and, for one of two classes, the figures
//! and the curves that a clinical paper gives.
//!
//! The AUC's variance is DeLong's, with the rows of a unit summed first, as Obuchowski does for
//! clustered data. Its interval is made on the logit scale, and so stays within 0 and 1.

use std::collections::BTreeMap;

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::Predictions;
use crate::data::{ClassRule, Codec};
use crate::math::stats::{evenly, mean, sorted};

/// A normal variable lies within this many deviations 95 times in 100.
const Z_95: f64 = 1.959_963_984_540_054;
const MOST_CURVE_POINTS: usize = 1000;
const MOST_BINS: usize = 10;
const FEWEST_IN_A_BIN: usize = 15;

/// One scored row.
#[derive(Clone, Copy)]
struct RankedRow {
    is_positive: bool,
    probability: f64,
    unit: u32,
}

/// The scored rows of a two-class problem.
pub struct Cases {
    rows: Vec<RankedRow>,
    /// The class to detect, and the probability from which a row is taken for it.
    class: usize,
    threshold: f64,
}

impl Cases {
    /// None unless there are two classes. Rows of neither are passed over.
    pub fn of(
        codec: &Codec,
        actual: MatRef<f64>,
        predicted: &Predictions,
        units: &[u32],
    ) -> Option<Self> {
        let plain = ClassRule::plain(codec.labels()?.len());
        let rule = codec.class_rule().unwrap_or(&plain);
        let class = rule.positive?;
        let probabilities = predicted.probabilities.as_ref()?;
        let case = |row: usize| RankedRow {
            is_positive: actual[(row, 0)] == class as f64,
            probability: probabilities[(row, class)],
            unit: units[row],
        };
        let rows = (0..actual.nrows()).filter(|&row| actual[(row, 0)] < 2.0).map(case).collect();
        Some(Self { rows, class, threshold: rule.threshold()? })
    }
}

/// The figures of detecting one class. Serialised, they are fields of the summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    /// The class to detect.
    #[serde(skip)]
    pub class: usize,
    pub threshold: f64,
    /// The area under the ROC curve and its 95% interval; None unless both classes have rows.
    pub auc: Option<f64>,
    pub auc_low: Option<f64>,
    pub auc_high: Option<f64>,
    pub average_precision: Option<f64>,
    pub brier: f64,
    pub sensitivity: Option<f64>,
    pub specificity: Option<f64>,
}

/// What the ROC, precision-recall and reliability plots are drawn from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DetectionCurves {
    pub class: usize,
    /// By falling threshold.
    pub points: Vec<OperatingPoint>,
    /// At the model's own threshold.
    pub chosen: OperatingPoint,
    pub auc: f64,
    /// The share of the rows that are positive.
    pub prevalence: f64,
    pub bins: Vec<ReliabilityBin>,
}

/// How the rows come out when those from some probability up are taken as positive.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OperatingPoint {
    pub threshold: f64,
    pub sensitivity: f64,
    pub false_alarm_rate: f64,
    pub precision: f64,
}

/// Rows of about one probability, and how often they were positive, with Wilson's 95% interval.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReliabilityBin {
    pub rows: usize,
    pub predicted: f64,
    pub observed: f64,
    pub low: f64,
    pub high: f64,
}

/// The area under the ROC curve, with its 95% interval.
#[derive(Clone, Copy)]
struct Area {
    low: f64,
    auc: f64,
    high: f64,
}

impl Detection {
    /// `confusion` counts the same rows at the model's threshold.
    pub fn of(cases: &Cases, confusion: &Confusion) -> Self {
        let area = area_under_roc(&cases.rows);
        let squared_error =
            |case: &RankedRow| (f64::from(case.is_positive) - case.probability).powi(2);
        Self {
            class: cases.class,
            threshold: cases.threshold,
            auc: area.map(|area| area.auc),
            auc_low: area.map(|area| area.low),
            auc_high: area.map(|area| area.high),
            average_precision: area.map(|_| average_precision(&cases.rows)),
            brier: mean(cases.rows.iter().map(squared_error)),
            sensitivity: confusion.recall(cases.class),
            specificity: confusion.recall(1 - cases.class),
        }
    }
}

impl DetectionCurves {
    /// None unless both classes have rows.
    pub fn of(&Cases { rows: ref cases, class, threshold }: &Cases) -> Option<Self> {
        let auc = area_under_roc(cases)?.auc;
        let all = operating_points(cases);
        let nothing_found = OperatingPoint {
            threshold,
            sensitivity: 0.0,
            false_alarm_rate: 0.0,
            precision: f64::NAN,
        };
        let chosen =
            all.iter().rfind(|point| point.threshold >= threshold).unwrap_or(&nothing_found);
        let mut points: Vec<_> =
            evenly(all.len() - 1, MOST_CURVE_POINTS).map(|at| all[at]).collect();
        points.extend(all.last());

        Some(Self {
            class,
            points,
            chosen: OperatingPoint { threshold, ..*chosen },
            auc,
            prevalence: mean(cases.iter().map(|case| f64::from(case.is_positive))),
            bins: ReliabilityBin::all(cases),
        })
    }
}

impl ReliabilityBin {
    /// Bins of about equal size, by rising probability.
    fn all(cases: &[RankedRow]) -> Vec<Self> {
        let mut rising = cases.to_vec();
        rising.sort_by(|a, b| a.probability.total_cmp(&b.probability));
        let count = (cases.len() / FEWEST_IN_A_BIN).clamp(1, MOST_BINS);
        let start = |bin: usize| bin * cases.len() / count;
        (0..count).map(|bin| Self::of(&rising[start(bin)..start(bin + 1)])).collect()
    }
    fn of(cases: &[RankedRow]) -> Self {
        let observed = mean(cases.iter().map(|case| f64::from(case.is_positive)));
        let slack = Z_95 * Z_95 / cases.len() as f64;
        let middle = (observed + slack / 2.0) / (1.0 + slack);
        let reach =
            (slack * observed * (1.0 - observed) + slack * slack / 4.0).sqrt() / (1.0 + slack);
        let predicted = mean(cases.iter().map(|case| case.probability));
        Self { rows: cases.len(), predicted, observed, low: middle - reach, high: middle + reach }
    }
}

/// One for each different probability, the highest first.
fn operating_points(cases: &[RankedRow]) -> Vec<OperatingPoint> {
    let mut falling = cases.to_vec();
    falling.sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
    let positives = cases.iter().filter(|case| case.is_positive).count() as f64;
    let mut found = 0.0;
    let mut called = 0.0;
    let point = |tied: &[RankedRow]| {
        found += tied.iter().filter(|case| case.is_positive).count() as f64;
        called += tied.len() as f64;
        OperatingPoint {
            threshold: tied[0].probability,
            sensitivity: found / positives,
            false_alarm_rate: (called - found) / (cases.len() as f64 - positives),
            precision: found / called,
        }
    };
    falling.chunk_by(|a, b| a.probability == b.probability).map(point).collect()
}

/// The precision at each threshold, weighted by the rise in sensitivity there.
fn average_precision(cases: &[RankedRow]) -> f64 {
    let mut sum = 0.0;
    let mut sensitivity = 0.0;
    for point in operating_points(cases) {
        sum += (point.sensitivity - sensitivity) * point.precision;
        sensitivity = point.sensitivity;
    }
    sum
}

/// None unless both classes have rows.
fn area_under_roc(cases: &[RankedRow]) -> Option<Area> {
    let [negatives, positives] = [false, true].map(|side| {
        sorted(cases.iter().filter(|case| case.is_positive == side).map(|case| case.probability))
    });
    if negatives.is_empty() || positives.is_empty() {
        return None;
    }
    // A tie counts as half.
    let share_below = |others: &[f64], probability: f64| {
        let places = others.partition_point(|&other| other < probability)
            + others.partition_point(|&other| other <= probability);
        places as f64 / (2 * others.len()) as f64
    };
    let auc = mean(positives.iter().map(|&probability| share_below(&negatives, probability)));

    let mut influences = BTreeMap::<u32, f64>::new();
    for case in cases {
        *influences.entry(case.unit).or_default() += if case.is_positive {
            (share_below(&negatives, case.probability) - auc) / positives.len() as f64
        } else {
            (1.0 - share_below(&positives, case.probability) - auc) / negatives.len() as f64
        };
    }
    let fewer = positives.len().min(negatives.len()).min(influences.len()) as f64;
    if fewer < 2.0 {
        return Some(Area { low: 0.0, auc, high: 1.0 });
    }
    if auc == 0.0 || auc == 1.0 {
        // No pair was out of order, which has a chance of 2.5% at this area if each row of the
        // smaller class is one trial.
        let bound = 0.025f64.powf(1.0 / fewer);
        let low = if auc == 1.0 { bound } else { 0.0 };
        let high = if auc == 1.0 { 1.0 } else { 1.0 - bound };
        return Some(Area { low, auc, high });
    }
    let variance = influences.values().map(|size| size * size).sum::<f64>() * fewer / (fewer - 1.0);
    let reach = Z_95 * variance.sqrt() / (auc * (1.0 - auc));
    let end = |side: f64| 1.0 / (1.0 + (1.0 / auc - 1.0) * (-side * reach).exp());
    Some(Area { low: end(-1.0), auc, high: end(1.0) })
}

/// Counts of rows by actual class, then by predicted class. The last row is for labels that
/// training never saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

impl Confusion {
    /// Counts (actual, predicted) pairs of class indices, passing over those without an actual
    /// class.
    pub fn of(classes: usize, pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut counts = vec![vec![0; classes]; classes + 1];
        for (actual, predicted) in pairs.filter(|(actual, _)| !actual.is_nan()) {
            counts[(actual as usize).min(classes)][(predicted as usize).min(classes - 1)] += 1;
        }
        Self(counts)
    }

    /// The number of rows that were counted.
    pub fn rows(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// The number of rows whose class was predicted.
    pub fn right(&self) -> usize {
        self.0.iter().enumerate().filter_map(|(class, row)| row.get(class)).sum()
    }

    /// The share of rows whose class was predicted.
    pub fn accuracy(&self) -> f64 {
        self.right() as f64 / self.rows() as f64
    }

    /// The share of a class's rows that were recognised, if it has any.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows: usize = self.0[class].iter().sum();
        (rows > 0).then(|| self.0[class][class] as f64 / rows as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(unit_of: fn(u32) -> u32, copies: u32) -> Vec<RankedRow> {
        let rows =
            [(false, 0.1), (false, 0.4), (true, 0.35), (true, 0.8), (false, 0.35), (true, 0.6)];
        let case = |at: u32| {
            let (is_positive, probability) = rows[at as usize % rows.len()];
            RankedRow { is_positive, probability, unit: unit_of(at) }
        };
        (0..6 * copies).map(case).collect()
    }

    #[test]
    fn figures_match_sums_by_hand() {
        let confusion = Confusion(vec![vec![3, 0], vec![1, 2], vec![0, 0]]);
        let detection =
            Detection::of(&Cases { rows: cases(|at| at, 1), class: 1, threshold: 0.5 }, &confusion);
        let figures = [
            detection.auc,
            detection.average_precision,
            Some(detection.brier),
            detection.sensitivity,
        ];
        for (figure, expected) in
            figures.into_iter().zip([7.5 / 9.0, 2.6 / 3.0, 0.915 / 6.0, 2.0 / 3.0])
        {
            assert!((figure.unwrap() - expected).abs() < 1e-12, "{figure:?} is not {expected}");
        }
    }

    #[test]
    fn repeated_rows_of_one_subject_do_not_narrow_the_interval_as_new_subjects_do() {
        let width = |cases: Vec<RankedRow>| {
            area_under_roc(&cases).map(|area| area.high - area.low).unwrap()
        };
        assert!(width(cases(|at| at % 6, 20)) > 3.0 * width(cases(|at| at, 20)));
    }

    #[test]
    fn a_bin_has_wilsons_interval() {
        let case = |unit| RankedRow { is_positive: unit < 8, probability: 0.7, unit };
        let bin = ReliabilityBin::of(&Vec::from_iter((0..10).map(case)));
        assert!((bin.low - 0.4902).abs() < 1e-4 && (bin.high - 0.9433).abs() < 1e-4, "{bin:?}");
    }

    #[test]
    fn a_label_never_seen_in_training_counts_as_a_miss() {
        let confusion =
            Confusion::of(2, [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (2.0, 1.0)].into_iter());
        assert_eq!((confusion.accuracy(), confusion.recall(0)), (0.5, Some(0.5)));
    }
}
