//! The table of scores: the model on each split, and its baselines.

use super::PrintedTable;
use crate::data::{Codec, SplitId};
use crate::model::{Assessment, Comparison, Detection, Metrics};
use crate::text::{percent, r_squared, significant, thousands};

/// Who predicted, on which rows, and how well.
struct Scored<'a> {
    predictor: &'a str,
    split: &'a str,
    metrics: &'a Metrics,
}

/// A row for each target, predictor and split.
pub fn table(assessment: &Assessment, codec: &Codec) -> PrintedTable {
    let targets = codec.target_names();
    let detected = detected_class(codec);
    let mut heads = vec!["Target", "Predicted by", "Split", "Rows"];
    match codec.labels() {
        None => heads.extend(["RMSE", "MAE", "MAPE", "Max error", "R²"]),
        Some(_) => heads.extend(["Accuracy", "Log loss"]),
    }
    if detected.is_some() {
        heads.extend(["AUC (95% CI)", "Brier", "Sens.", "Spec."]);
    }

    let mut rows = Vec::new();
    for (target, name) in targets.iter().enumerate() {
        for Scored { predictor, split, metrics } in scored(assessment) {
            let count = thousands(metrics.rows() as u64);
            let mut row = vec![name.clone(), predictor.into(), split.into(), count];
            row.extend(figures(metrics, target));
            rows.push(row);
        }
    }
    PrintedTable::new("Scores", &heads, 3, rows)
        .without_lone_target()
        .captioned(caption(&targets, detected))
}

/// Of two classes, the label of the one to detect and its threshold.
fn detected_class(codec: &Codec) -> Option<(&str, f64)> {
    let rule = codec.class_rule()?;
    Some((&codec.labels()?[rule.positive?], rule.threshold()?))
}

fn caption(targets: &[String], detected: Option<(&str, f64)>) -> String {
    let mut caption = String::new();
    if let [only] = targets {
        caption += &format!("The prediction of {only}.");
    }
    if let Some((label, threshold)) = detected {
        caption += &format!(
            " Sensitivity and specificity are for the class {label}, at a threshold of {}.",
            significant(threshold, 3)
        );
    }
    caption
}

/// The network on each split, then the baselines on the rows that it is judged on.
fn scored(assessment: &Assessment) -> Vec<Scored<'_>> {
    let predictor = "the network";
    let judged = assessment.judged.word();
    let mut all = Vec::new();
    for (split, metrics) in assessment.metrics.iter() {
        if let Some(metrics) = metrics {
            all.push(Scored { predictor, split: split.word(), metrics });
        }
    }
    if let Some(free_run) = &assessment.free_run {
        let predictor = "the network, running free";
        all.push(Scored { predictor, split: judged, metrics: &free_run.metrics });
    }
    if assessment.judged == SplitId::Test || assessment.folds.is_none() {
        all.extend(baselines(&assessment.comparison, judged));
    }
    if let Some(folds) = &assessment.folds {
        let split = "out of fold";
        all.push(Scored { predictor, split, metrics: &folds.pooled.metrics });
        all.extend(baselines(&folds.pooled, split));
    }
    all
}

fn baselines<'a>(comparison: &'a Comparison, split: &'a str) -> impl Iterator<Item = Scored<'a>> {
    let baselines = comparison.baselines.iter().rev();
    baselines.map(move |baseline| Scored {
        predictor: baseline.kind.phrase(),
        split,
        metrics: &baseline.metrics,
    })
}

fn figures(metrics: &Metrics, target: usize) -> Vec<String> {
    match metrics {
        Metrics::Numbers(scores) => {
            let score = scores[target];
            let r2 = score.r2.map(r_squared).unwrap_or_default();
            let mape = score.mape.map(|share| significant(100.0 * share, 3) + "%");
            let [rmse, mae, largest] =
                [score.rmse, score.mae, score.max_error].map(|error| significant(error, 4));
            vec![rmse, mae, mape.unwrap_or_default(), largest, r2]
        }
        Metrics::Classes(score) => {
            let mut cells = vec![percent(score.accuracy), format!("{:.4}", score.log_loss)];
            if let Some(detection) = &score.detection {
                cells.extend(detection_figures(detection));
            }
            cells
        }
    }
}

fn detection_figures(detection: &Detection) -> [String; 4] {
    let auc = match (detection.auc, detection.auc_low, detection.auc_high) {
        (Some(auc), Some(low), Some(high)) => format!("{auc:.3} ({low:.2}–{high:.2})"),
        _ => String::new(),
    };
    [
        auc,
        format!("{:.4}", detection.brier),
        detection.sensitivity.map(percent).unwrap_or_default(),
        detection.specificity.map(percent).unwrap_or_default(),
    ]
}
