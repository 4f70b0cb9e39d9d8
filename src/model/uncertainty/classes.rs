//! Corrects a classifier that is too sure or too timid, and chooses its threshold.
//!
//! One factor on the logits (temperature scaling) and, of two classes, one shift are fitted by
//! Newton's method to the log loss on unmet rows. Each has a prior at no change, so that a few rows
//! cannot do harm.

use faer::Mat;

use super::{Unmet, sample};
use crate::data::{ClassRule, Codec, Dataset};
use crate::learn::Network;
use crate::model::Model;
use crate::stats::sorted;

const ROUNDS: usize = 8;
const PRIOR_DEVIATION: f64 = 0.3;
const FACTORS: std::ops::RangeInclusive<f64> = 0.1..=4.0;

pub fn calibrate(model: &mut Model, data: &Dataset, unmet: &Unmet) {
    let Some((rule, shares)) =
        model.columns.class_rule().zip(unmet.predicted.probabilities.as_ref())
    else {
        return;
    };
    let mut rule = rule.clone();
    let classes = unmet.part.actual.col_as_slice(0);
    // Without its floor, a probability's log is the logit again.
    let mut probabilities = Mat::from_fn(shares.nrows(), shares.ncols(), |row, class| {
        (shares[(row, class)] - rule.floor).max(1e-15)
    });
    let logits =
        Mat::from_fn(shares.nrows(), shares.ncols(), |row, class| probabilities[(row, class)].ln());
    let (factor, shift) =
        if model.has_own_temperature() { (1.0, 0.0) } else { fit(&logits, classes) };

    let mut correction =
        ClassRule { sharpness: factor, floor: rule.floor, ..ClassRule::plain(shares.ncols()) };
    correction.shifts[1] = shift;
    correction.apply(&mut probabilities);
    rule.sharpness *= factor;
    rule.shifts.iter_mut().for_each(|own| *own *= factor);
    rule.shifts[1] += shift;
    model.columns.set_class_rule(rule.clone());

    let Some((wanted, positive)) = data.spec.sensitivity.zip(rule.positive) else { return };
    let of_positives = |probabilities: &Mat<f64>, classes: &[f64]| {
        let rows = (0..classes.len()).filter(|&row| classes[row] == positive as f64);
        sorted(rows.map(|row| probabilities[(row, positive)]))
    };
    let mut rising = of_positives(&probabilities, classes);
    if rising.is_empty() {
        let part = sample(&data.train);
        let probabilities =
            model.predict(part.inputs.as_ref()).probabilities.unwrap_or_else(Mat::new);
        rising = of_positives(&probabilities, part.actual.col_as_slice(0));
    }
    // The rank at which a new positive row is found with at least the wanted chance.
    let missed = ((1.0 - wanted) * (rising.len() + 1) as f64 + 1e-9) as usize;
    if let Some(least) = rising.get(missed.saturating_sub(1)) {
        rule.set_threshold(least * (1.0 - 1e-9));
        model.columns.set_class_rule(rule);
    }
}

/// The factor, and the second class's shift.
fn fit(logits: &Mat<f64>, classes: &[f64]) -> (f64, f64) {
    let mut factor = 1.0;
    let mut shift = 0.0;
    for _ in 0..ROUNDS {
        let step = newton_step(logits, classes, [factor, shift], factor - 1.0, |row, class| {
            logits[(row, class)]
        });
        factor = (factor - step.clamp(-0.3, 0.3)).clamp(*FACTORS.start(), *FACTORS.end());
        if logits.ncols() == 2 {
            shift -= newton_step(logits, classes, [factor, shift], shift, |_, class| class as f64)
                .clamp(-1.0, 1.0);
        }
    }
    (factor, shift)
}

/// For a parameter that lies `offset` from its prior, and adds `term` times itself to each logit.
fn newton_step(
    logits: &Mat<f64>,
    classes: &[f64],
    [factor, shift]: [f64; 2],
    offset: f64,
    term: impl Fn(usize, usize) -> f64,
) -> f64 {
    let mut slope = offset / PRIOR_DEVIATION.powi(2);
    let mut curvature = PRIOR_DEVIATION.powi(-2);
    for (row, &actual) in classes.iter().enumerate() {
        let [mut total, mut first, mut second] = [0.0; 3];
        for class in 0..logits.ncols() {
            let odds = (factor * logits[(row, class)] + if class == 1 { shift } else { 0.0 }).exp();
            total += odds;
            first += odds * term(row, class);
            second += odds * term(row, class).powi(2);
        }
        slope += first / total - term(row, actual as usize);
        curvature += second / total - (first / total).powi(2);
    }
    slope / curvature
}

impl Model {
    /// A blend's logits have been scaled on the same rows already, and a second fit only adds noise.
    pub fn has_own_temperature(&self) -> bool {
        matches!(self.network, Network::Blend(_))
    }

    /// The classes that its threshold gives to rows whose probabilities came before its calibration.
    pub fn decide_afresh(&self, before: &Codec, probabilities: &Mat<f64>) -> Option<Mat<f64>> {
        let (earlier, rule) = before.class_rule().zip(self.columns.class_rule())?;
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
