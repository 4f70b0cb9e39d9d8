//! The table of scores: the model on each split, and its rivals.

use super::figures::SPLIT_NAMES;
use super::table::Table;
use crate::data::Codec;
use crate::model::{Assessment, Comparison, Metrics};
use crate::text::{r_squared, significant, thousands};

/// Who predicted, on which rows, and how well.
type Scored<'a> = (&'a str, &'a str, &'a Metrics);

fn on_each_split(metrics: &[Option<Metrics>; 3]) -> Vec<Scored<'_>> {
    let splits = metrics.iter().zip(SPLIT_NAMES);
    splits.filter_map(|(metrics, split)| Some(("the network", split, metrics.as_ref()?))).collect()
}

/// The network on each split, then its rivals on the rows that it is judged on.
fn scored(assessment: &Assessment) -> Vec<Scored<'_>> {
    fn rivals<'a>(comparison: &'a Comparison, split: &'a str) -> impl Iterator<Item = Scored<'a>> {
        comparison
            .baselines
            .iter()
            .rev()
            .map(move |rival| (rival.kind.phrase(), split, &rival.metrics))
    }
    let judged = SPLIT_NAMES[assessment.judged];
    let mut entries = on_each_split(&assessment.metrics);
    entries.extend(
        assessment.free_run.iter().map(|free| ("the network, running free", judged, &free.metrics)),
    );
    if assessment.judged == 2 || assessment.folds.is_none() {
        entries.extend(rivals(&assessment.comparison, judged));
    }
    if let Some(folds) = &assessment.folds {
        entries.push(("the network", "out of fold", &folds.pooled.metrics));
        entries.extend(rivals(&folds.pooled, "out of fold"));
    }
    entries
}

pub fn scores(assessment: &Assessment, codec: &Codec) -> Table {
    let entries = scored(assessment);
    let targets = codec.target_names();
    let mut rows = Vec::new();
    for (target, name) in targets.iter().enumerate() {
        for &(predictor, split, metrics) in &entries {
            let name = (targets.len() > 1).then(|| name.clone());
            let words = name.into_iter().chain([
                predictor.into(),
                split.into(),
                thousands(metrics.rows() as u64),
            ]);
            rows.push(words.chain(figures(metrics, target)).collect());
        }
    }
    let detected = codec
        .class_rule()
        .and_then(|rule| Some((&codec.labels()?[rule.positive?], rule.threshold()?)));
    let measures: &[_] = match (codec.labels(), detected) {
        (None, _) => &["RMSE", "MAE", "R²"],
        (_, None) => &["Accuracy", "Log loss"],
        _ => &["Accuracy", "Log loss", "AUC (95% CI)", "Brier", "Sens.", "Spec."],
    };
    let words = &["Target", "Predicted by", "Split"][usize::from(targets.len() == 1)..];
    let mut caption = if let [only] = &targets[..] {
        format!("The prediction of {only}.")
    } else {
        String::new()
    };
    if let Some((label, threshold)) = detected {
        caption += &format!(
            " Sensitivity and specificity are for the class {label}, at a threshold of {}.",
            significant(threshold, 3)
        );
    }
    Table::new("Scores", &[words, &["Rows"], measures].concat(), words.len(), rows)
        .captioned(caption)
}

fn figures(metrics: &Metrics, target: usize) -> Vec<String> {
    let percent = |share: Option<f64>| {
        share.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default()
    };
    match metrics {
        Metrics::Numbers(scores) => {
            let score = scores[target];
            vec![
                significant(score.rmse, 4),
                significant(score.mae, 4),
                score.r2.map(r_squared).unwrap_or_default(),
            ]
        }
        Metrics::Classes(score) => {
            let of_two = score.detection.iter().flat_map(|own| {
                let area = own.auc.zip(own.auc_low.zip(own.auc_high));
                let area = area.map(|(auc, (low, high))| format!("{auc:.3} ({low:.2}–{high:.2})"));
                [
                    area.unwrap_or_default(),
                    format!("{:.4}", own.brier),
                    percent(own.sensitivity),
                    percent(own.specificity),
                ]
            });
            [percent(Some(score.confusion.accuracy())), format!("{:.4}", score.log_loss)]
                .into_iter()
                .chain(of_two)
                .collect()
        }
    }
}
