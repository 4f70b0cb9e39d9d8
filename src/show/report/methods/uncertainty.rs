//! How a model's intervals, probabilities and scores were worked out.

use crate::data::ClassRule;
use crate::model::{Calibration, Uncertainty};
use crate::run::train::{Conclusion, Session};
use crate::text::{counted, significant};

/// None if there is nothing to say.
pub fn paragraph(end: &Conclusion, session: &Session) -> Option<String> {
    let data = &session.present_plan().data;
    let model = &end.model;
    let uncertainty = model.uncertainty.as_ref()?;
    let mut sentences = Vec::new();
    if let Some(calibration) = &uncertainty.intervals {
        sentences.push(intervals(calibration, uncertainty));
    }
    if let Some((rule, labels)) = model.codec.class_rule().zip(model.codec.labels()) {
        if data.spec.class_weights.is_some() {
            sentences.push("The probabilities were corrected for the class weights.".into());
        }
        if uncertainty.rows > 0 && !model.has_own_temperature() {
            sentences.push(probabilities(rule, labels, uncertainty));
        }
        sentences.extend(threshold(rule, labels, uncertainty, session));
    }
    if !data.test.is_empty() {
        sentences.push("The test rows had no part in fitting, stopping or calibration.".into());
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn calibration_rows(uncertainty: &Uncertainty) -> String {
    if uncertainty.is_out_of_fold {
        format!("the out-of-fold predictions of {}", counted(uncertainty.rows, "training row"))
    } else {
        format!("the predictions of {}", counted(uncertainty.rows, "validation row"))
    }
}

fn intervals(calibration: &Calibration, uncertainty: &Uncertainty) -> String {
    let kind = if uncertainty.is_out_of_fold { "cross" } else { "split" };
    let mut rows = calibration_rows(uncertainty);
    if calibration.has_groups {
        rows += &format!(
            ", in which each of {} had the same weight",
            counted(calibration.units, "group")
        );
    }
    let terms = if calibration.uses_features {
        "the inputs, the prediction and their squares"
    } else {
        "the prediction and its square"
    };
    format!(
        "Prediction intervals were {kind}-conformal, calibrated on {rows}. Each absolute error was \
         divided by a spread, which was a ridge fit of the errors' log size to {terms}, and grew \
         with the row's distance from the training rows."
    )
}

fn probabilities(rule: &ClassRule, labels: &[String], uncertainty: &Uncertainty) -> String {
    let factor = significant(rule.sharpness, 3);
    let shift = if labels.len() == 2 { " and a shift" } else { "" };
    let rows = calibration_rows(uncertainty);
    format!(
        "The logits were calibrated by a factor ({factor}){shift}, fitted by log loss to {rows}, with \
         a normal prior of deviation 0.3 about no change."
    )
}

/// None for more than two classes.
fn threshold(
    rule: &ClassRule,
    labels: &[String],
    uncertainty: &Uncertainty,
    session: &Session,
) -> Option<String> {
    let data = &session.present_plan().data;
    let class = &labels[rule.positive?];
    let threshold = significant(rule.threshold()?, 3);
    let mut text =
        format!("A row was taken for the class {class} from a probability of {threshold}");
    if session.threshold().is_some() {
        text += ", chosen by hand once these scores were known";
    } else if let Some(sensitivity) = data.spec.sensitivity {
        let rows =
            if uncertainty.rows > 0 { &calibration_rows(uncertainty) } else { "the training rows" };
        text += &format!(", chosen on {rows} for a sensitivity of {sensitivity}");
    }
    text += ". The AUC's interval is by DeLong's variance, on the logit scale";
    if let Some(group) = data.held_out.group() {
        text += &format!(", with the rows of each {group} as a cluster");
    }
    Some(text + ".")
}
