//! Corrects a classifier that is too sure or too timid, and chooses its threshold.
//!
//! The correction is a cautious [`Temperature`], fitted to rows that did not fit the weights.

use std::collections::HashSet;

use faer::Mat;

use super::{CalibrationRows, MOST_ROWS, highest_share, units_needed};
use crate::data::{ClassRule, Codec, Dataset, Part};
use crate::learn::Network;
use crate::math::loss::LEAST_PROBABILITY;
use crate::math::stats::sorted;
use crate::math::stats::with_mean_one;
use crate::math::temperature::Temperature;
use crate::model::Model;
use crate::text::{clip, counted};

/// The rule that does what `rule` does, and then the correction.
fn corrected(mut rule: ClassRule, correction: &Temperature) -> ClassRule {
    rule.sharpness *= correction.scale;
    for (shift, added) in rule.shifts.iter_mut().zip(&correction.shifts) {
        *shift = *shift * correction.scale + (added - correction.shifts[0]);
    }
    rule
}

/// The probabilities that the rows of one class were given for it, in rising order.
fn given_to_true_class(class: usize, probabilities: &Mat<f64>, classes: &[f64]) -> Vec<f64> {
    let rows = (0..classes.len()).filter(|&row| classes[row] == class as f64);
    sorted(rows.map(|row| probabilities[(row, class)]))
}

/// The threshold that finds a new positive row with at least the chance `sensitivity`, given the
/// `rising` probabilities of known ones.
fn threshold_for(sensitivity: f64, rising: &[f64]) -> Option<f64> {
    let missed = ((1.0 - sensitivity) * (rising.len() + 1) as f64 + 1e-9) as usize;
    let least_found = rising.get(missed.saturating_sub(1))?;
    Some(least_found * (1.0 - 1e-9))
}

/// The rows of a class that a threshold will be chosen on are too few for its sensitivity.
#[derive(Debug, thiserror::Error)]
#[error(
    "--sensitivity {asked} needs {} of `{class}` to choose its threshold on, and there would be \
     {has}; {way_out}",
    counted(*.needs, .unit)
)]
pub struct TooFewCases {
    asked: f64,
    class: String,
    needs: usize,
    has: usize,
    unit: &'static str,
    way_out: String,
}

/// Refuses a sensitivity that no threshold chosen on the rows of these parts could vouch for.
pub fn check_sensitivity(data: &Dataset, calibrated_on: &[Part]) -> Result<(), TooFewCases> {
    let positive = data.codec.class_rule().and_then(|rule| rule.positive);
    let Some((asked, positive)) = data.spec.sensitivity.zip(positive) else { return Ok(()) };
    let rows =
        calibrated_on.iter().flat_map(|part| part.units.iter().zip(part.actual.col_as_slice(0)));
    let cases = rows.filter(|&(_, &class)| class == positive as f64);
    let has = HashSet::<&u32>::from_iter(cases.map(|(unit, _)| unit)).len();
    let needs = units_needed(asked);
    if has >= needs {
        return Ok(());
    }
    let more_rows = if data.sampling.pools_validation {
        "add rows of that class"
    } else {
        "train with --folds 5, which chooses on every row"
    };
    let way_out = match has {
        0 => more_rows.into(),
        _ => format!("ask for at most {}, or {more_rows}", highest_share(has)),
    };
    let class = clip(&data.codec.labels().unwrap_or_default()[positive], 60);
    let unit = if data.held_out.group().is_some() { "group" } else { "row" };
    Err(TooFewCases { asked, class, needs, has, unit, way_out })
}

impl Model {
    /// Corrects the rule of a model of classes, and sets its threshold if a sensitivity is asked
    /// for.
    pub(super) fn calibrate_classes(&mut self, data: &Dataset, unmet: &CalibrationRows) {
        let Some(rule) = self.codec.class_rule() else { return };
        let Some(shares) = &unmet.predicted.probabilities else { return };
        let (rows, class_count) = shares.shape();
        let classes = unmet.part.actual.col_as_slice(0);
        // Without its floor, a probability's log is the logit again.
        let mut probabilities = Mat::from_fn(rows, class_count, |row, at| {
            (shares[(row, at)] - rule.floor).max(LEAST_PROBABILITY)
        });
        let mut correction = Temperature::scaling(1.0, class_count);
        if !self.has_own_temperature() {
            let logits = Mat::from_fn(rows, class_count, |row, at| probabilities[(row, at)].ln());
            let weights = unmet.part.score_weights.as_ref();
            let weights = weights.map(|all| with_mean_one(all.iter().copied()));
            correction = Temperature::fit_cautiously(logits.as_ref(), classes, weights.as_deref());
        }
        let floor_only = ClassRule { floor: rule.floor, ..ClassRule::plain(class_count) };
        corrected(floor_only, &correction).apply(&mut probabilities);
        let mut rule = corrected(rule.clone(), &correction);
        self.codec.set_class_rule(rule.clone());

        let Some((sensitivity, positive)) = data.spec.sensitivity.zip(rule.positive) else {
            return;
        };
        let mut rising = given_to_true_class(positive, &probabilities, classes);
        if rising.is_empty() {
            let part = data.train.sample(MOST_ROWS);
            let probabilities = self.predict(part.inputs.as_ref()).probabilities;
            let probabilities = probabilities.unwrap_or_else(Mat::new);
            rising = given_to_true_class(positive, &probabilities, part.actual.col_as_slice(0));
        }
        if let Some(threshold) = threshold_for(sensitivity, &rising) {
            rule.set_threshold(threshold);
            self.codec.set_class_rule(rule);
        }
    }

    /// A blend's logits have been scaled on the same rows already, and a second fit only adds
    /// noise.
    pub fn has_own_temperature(&self) -> bool {
        matches!(self.network, Network::Blend(_))
    }

    /// The classes that its threshold gives to rows whose probabilities came before its
    /// calibration.
    pub fn decide_afresh(&self, before: &Codec, probabilities: &Mat<f64>) -> Option<Mat<f64>> {
        let (earlier, rule) = before.class_rule().zip(self.codec.class_rule())?;
        let shifts = rule
            .shifts
            .iter()
            .zip(&earlier.shifts)
            .map(|(shift, earlier)| shift - rule.sharpness * earlier);
        let correction =
            ClassRule { least_share: f64::MIN_POSITIVE, shifts: shifts.collect(), ..rule.clone() };
        let mut corrected = probabilities.clone();
        correction.apply(&mut corrected);
        Some(rule.decide(&corrected))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_leaves_room_for_one_more_row() {
        // A tenth row falls below the second of nine with a chance of 2 in 10.
        let rising = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
        assert!((0.1999..0.2).contains(&threshold_for(0.8, &rising).unwrap()));
        assert_eq!(threshold_for(0.8, &[]), None);
    }
}
