//! Corrects a classifier that is too sure or too timid, and chooses its threshold.
//!
//! One factor on the logits (temperature scaling) and, of two classes, one shift are fitted by
//! Newton's method to the log loss on unmet rows. Each has a prior at no change, so that a few rows
//! cannot do harm.

use std::ops::RangeInclusive;

use faer::Mat;

use super::{CalibrationRows, MOST_ROWS};
use crate::data::{ClassRule, Codec, Dataset};
use crate::learn::Network;
use crate::math::stats::sorted;
use crate::model::Model;

const NEWTON_ROUNDS: usize = 8;
const PRIOR_DEVIATION: f64 = 0.3;
const FACTORS: RangeInclusive<f64> = 0.1..=4.0;

/// corrected logit = factor · logit, plus `shift` for the second class
#[derive(Clone, Copy)]
struct Correction {
    factor: f64,
    shift: f64,
}

impl Correction {
    const NONE: Self = Self { factor: 1.0, shift: 0.0 };

    /// Takes a step in each parameter by turns. `classes` has each row's true class.
    fn fit(logits: &Mat<f64>, classes: &[f64]) -> Self {
        let mut own = Self::NONE;
        for _ in 0..NEWTON_ROUNDS {
            let logit = |row, class| logits[(row, class)];
            let step = own.newton_step(logits, classes, own.factor - 1.0, logit);
            own.factor -= step.clamp(-0.3, 0.3);
            own.factor = own.factor.clamp(*FACTORS.start(), *FACTORS.end());
            if logits.ncols() == 2 {
                let step = own.newton_step(logits, classes, own.shift, |_, class| class as f64);
                own.shift -= step.clamp(-1.0, 1.0);
            }
        }
        own
    }

    /// The step for a parameter that lies `offset` from its prior, and adds `term` times itself to
    /// each logit.
    fn newton_step(
        self,
        logits: &Mat<f64>,
        classes: &[f64],
        offset: f64,
        term: impl Fn(usize, usize) -> f64,
    ) -> f64 {
        let mut slope = offset / PRIOR_DEVIATION.powi(2);
        let mut curvature = PRIOR_DEVIATION.powi(-2);
        for (row, &actual) in classes.iter().enumerate() {
            // The moments of the term under the corrected probabilities, each times `total`.
            let [mut total, mut first, mut second] = [0.0; 3];
            for class in 0..logits.ncols() {
                let shift = if class == 1 { self.shift } else { 0.0 };
                let odds = (self.factor * logits[(row, class)] + shift).exp();
                total += odds;
                first += odds * term(row, class);
                second += odds * term(row, class).powi(2);
            }
            slope += first / total - term(row, actual as usize);
            curvature += second / total - (first / total).powi(2);
        }
        slope / curvature
    }

    /// The rule that does what `rule` does, and then this correction.
    fn after(self, mut rule: ClassRule) -> ClassRule {
        rule.sharpness *= self.factor;
        for shift in &mut rule.shifts {
            *shift *= self.factor;
        }
        rule.shifts[1] += self.shift;
        rule
    }
}

/// The probabilities that the rows of one class were given for it, in rising order.
fn given_to_own_class(class: usize, probabilities: &Mat<f64>, classes: &[f64]) -> Vec<f64> {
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

impl Model {
    /// Corrects the rule of a model of classes, and sets its threshold if a sensitivity is asked
    /// for.
    pub(super) fn calibrate_classes(&mut self, data: &Dataset, unmet: &CalibrationRows) {
        let Some(rule) = self.codec.class_rule() else { return };
        let Some(shares) = &unmet.predicted.probabilities else { return };
        let (rows, class_count) = shares.shape();
        let classes = unmet.part.actual.col_as_slice(0);
        // Without its floor, a probability's log is the logit again.
        let mut probabilities =
            Mat::from_fn(rows, class_count, |row, at| (shares[(row, at)] - rule.floor).max(1e-15));
        let mut correction = Correction::NONE;
        if !self.has_own_temperature() {
            let logits = Mat::from_fn(rows, class_count, |row, at| probabilities[(row, at)].ln());
            correction = Correction::fit(&logits, classes);
        }
        let floor_only = ClassRule { floor: rule.floor, ..ClassRule::plain(class_count) };
        correction.after(floor_only).apply(&mut probabilities);
        let mut rule = correction.after(rule.clone());
        self.codec.set_class_rule(rule.clone());

        let Some((sensitivity, positive)) = data.spec.sensitivity.zip(rule.positive) else {
            return;
        };
        let mut rising = given_to_own_class(positive, &probabilities, classes);
        if rising.is_empty() {
            let part = data.train.sample(MOST_ROWS);
            let probabilities = self.predict(part.inputs.as_ref()).probabilities;
            let probabilities = probabilities.unwrap_or_else(Mat::new);
            rising = given_to_own_class(positive, &probabilities, part.actual.col_as_slice(0));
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
            .map(|(own, earlier)| own - rule.sharpness * earlier);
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
    fn a_classifier_that_is_twice_too_sure_has_its_logits_halved() {
        // It gives odds of 9 to 1, and is right 3 times in 4.
        let rows = 8000;
        let logits = Mat::from_fn(rows, 2, |row, class| f64::from(row % 2 == class) * 9f64.ln());
        let class = |row: usize| ((row + usize::from(row % 8 < 2)) % 2) as f64;
        let correction = Correction::fit(&logits, &Vec::from_iter((0..rows).map(class)));
        assert!((correction.factor - 0.5).abs() < 0.005 && correction.shift.abs() < 1e-9);
    }

    #[test]
    fn a_threshold_leaves_room_for_one_more_row() {
        // A tenth row falls below the second of nine with a chance of 2 in 10.
        let rising = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
        assert!((0.1999..0.2).contains(&threshold_for(0.8, &rising).unwrap()));
        assert_eq!(threshold_for(0.8, &[]), None);
    }
}
