//! How a model's intervals, probabilities and scores were worked out, in the words of a paper's methods.

use crate::data::Dataset;
use crate::text::{counted, significant};
use crate::train::Conclusion;

pub fn methods(end: &Conclusion, data: &Dataset) -> Option<String> {
    let uncertainty = end.model.uncertainty.as_ref()?;
    let source =
        if uncertainty.is_out_of_fold { "out-of-fold predictions of" } else { "predictions of" };
    let noun = if uncertainty.is_out_of_fold { "training row" } else { "validation row" };
    let rows = format!("the {source} {}", counted(uncertainty.rows, noun));
    let mut sentences = Vec::new();
    if let Some(calibration) = &uncertainty.intervals {
        let groups = calibration.has_groups.then(|| {
            format!(
                ", in which each of {} had the same weight",
                counted(calibration.units, "group")
            )
        });
        let kind = if uncertainty.is_out_of_fold { "cross" } else { "split" };
        let terms = if calibration.uses_features {
            "the inputs, the prediction and their squares"
        } else {
            "the prediction and its square"
        };
        sentences.push(format!(
            "Prediction intervals were {kind}-conformal, calibrated on {rows}{}. Each absolute error was \
             divided by a spread, which was a ridge fit of the errors' log size to {terms}, and grew \
             with the row's distance from the training rows.",
            groups.unwrap_or_default()
        ));
    }
    if let Some((rule, labels)) = end.model.columns.class_rule().zip(end.model.columns.labels()) {
        if data.spec.class_weights.is_some() {
            sentences.push("The probabilities were corrected for the class weights.".into());
        }
        if uncertainty.rows > 0 && !end.model.has_own_temperature() {
            let shift = if labels.len() == 2 { " and a shift" } else { "" };
            sentences.push(format!(
                "The logits were calibrated by a factor ({}){shift}, fitted by log loss to {rows}, with a \
                 normal prior of deviation 0.3 about no change.",
                significant(rule.sharpness, 3)
            ));
        }
        if let Some((class, threshold)) = rule.positive.zip(rule.threshold()) {
            let chosen = data.spec.sensitivity.map(|wanted| {
                let rows = if uncertainty.rows > 0 { &rows } else { "the training rows" };
                format!(", chosen on {rows} for a sensitivity of {wanted}")
            });
            let group = data
                .held_out
                .group()
                .map(|group| format!(", with the rows of each {group} as a cluster"));
            sentences.push(format!(
                "A row was taken for the class {} from a probability of {}{}. The AUC's interval is by \
                 DeLong's variance, on the logit scale{}.",
                labels[class],
                significant(threshold, 3),
                chosen.unwrap_or_default(),
                group.unwrap_or_default()
            ));
        }
    }
    if !data.test.is_empty() {
        sentences.push("The test rows had no part in fitting, stopping or calibration.".into());
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
