//! From the shares that a net gives its classes to probabilities, and from those to a class.
//!
//! ```text
//! p = softmax(sharpness · ln max(share, least_share) + shift) · (1 − K·floor) + floor
//! ```
//!
//! Class weights tilt a net's shares by exactly those weights, so the shifts begin by taking them
//! out again. The weights, or a threshold, then bear only on the decision.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::cell::names::Names;
use crate::data::error::{check_share, quoted};
use crate::data::{DataError, DataSpec};
use crate::text::suggest;

/// Outputs that were trained by squared error overshoot to 0, which is no certainty.
const LEAST_CODED_SHARE: f64 = 0.02;
const LEAST_SOFTMAX_SHARE: f64 = 1e-12;
/// The floors add up to this many rows' worth of probability.
const FLOOR_ROWS: f64 = 0.05;

/// The terms of the formula above, and the rule of decision. Its fields are what a model stores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassRule {
    pub least_share: f64,
    pub sharpness: f64,
    pub shifts: Vec<f64>,
    pub floor: f64,
    /// The class is the one with the greatest probability times this. Without it, it is the one
    /// with the greatest output.
    pub decision_weights: Option<Vec<f64>>,
    /// Of two classes, the one to detect.
    pub positive: Option<usize>,
}

impl ClassRule {
    /// The rule before any calibration. `counts` are the training rows of each class.
    pub(in crate::data) fn new(
        spec: &DataSpec,
        labels: &[String],
        counts: &[usize],
        class_weights: Option<&[f64]>,
        is_softmax: bool,
    ) -> Result<Self, DataError> {
        let weights = class_weights.map_or(vec![1.0; labels.len()], Vec::from);
        let rows: usize = counts.iter().sum();
        let has_two = labels.len() == 2;
        let mut rule = Self {
            least_share: if is_softmax { LEAST_SOFTMAX_SHARE } else { LEAST_CODED_SHARE },
            sharpness: 1.0,
            shifts: weights.iter().map(|weight| -weight.ln()).collect(),
            floor: FLOOR_ROWS / (rows * labels.len()) as f64,
            decision_weights: (has_two || class_weights.is_some()).then_some(weights),
            positive: has_two.then(|| usize::from(counts[1] <= counts[0])),
        };
        rule.decide_by(labels, spec.positive.as_deref(), spec.threshold)?;
        if spec.sensitivity.is_some() && !has_two {
            return Err(DataError::needs_two_classes());
        }
        Ok(rule)
    }

    /// For a model that was stored without a rule. It leaves the probabilities as they are.
    pub fn plain(classes: usize) -> Self {
        Self {
            least_share: f64::MIN_POSITIVE,
            sharpness: 1.0,
            shifts: vec![0.0; classes],
            floor: 0.0,
            decision_weights: None,
            positive: (classes == 2).then_some(1),
        }
    }

    /// Takes another class to detect, or another threshold for it.
    pub fn decide_by(
        &mut self,
        labels: &[String],
        positive: Option<&str>,
        threshold: Option<f64>,
    ) -> Result<(), DataError> {
        if labels.len() != 2 && (positive.is_some() || threshold.is_some()) {
            return Err(DataError::needs_two_classes());
        }
        if let Some(label) = positive {
            let unknown = || {
                DataError::setting(
                    format!("there is no class {}", quoted(label)),
                    suggest(label, labels),
                )
            };
            self.positive = Some(Names::of_labels(labels).find(label).ok_or_else(unknown)?);
        }
        if let Some(threshold) = threshold {
            self.set_threshold(check_share("--threshold", threshold)?);
        }
        Ok(())
    }

    /// Of two classes, takes a row for the positive one from this probability up.
    pub fn set_threshold(&mut self, threshold: f64) {
        let weight =
            |class: usize| if Some(class) == self.positive { 1.0 - threshold } else { threshold };
        self.decision_weights = Some(vec![weight(0), weight(1)]);
    }

    /// The probability from which a row is taken for the positive class.
    pub fn threshold(&self) -> Option<f64> {
        let positive = self.positive?;
        let Some(weights) = &self.decision_weights else { return Some(0.5) };
        Some(weights[1 - positive] / (weights[0] + weights[1]))
    }

    /// Turns each row of shares into probabilities.
    pub fn apply(&self, shares: &mut Mat<f64>) {
        let spare = 1.0 - self.floor * self.shifts.len() as f64;
        for mut row in shares.row_iter_mut() {
            for (share, shift) in row.as_mut().iter_mut().zip(&self.shifts) {
                *share = self.sharpness * share.max(self.least_share).ln() + shift;
            }
            let top = row.as_ref().max().unwrap_or(0.0);
            row.as_mut().iter_mut().for_each(|logit| *logit = (*logit - top).exp());
            let total = row.as_ref().sum();
            row.iter_mut().for_each(|odds| *odds = *odds / total * spare + self.floor);
        }
    }

    /// One column of class indices. Of equals, the first wins.
    pub fn decide(&self, probabilities: &Mat<f64>) -> Mat<f64> {
        let weight = |class: usize| self.decision_weights.as_ref().map_or(1.0, |all| all[class]);
        Mat::from_fn(probabilities.nrows(), 1, |row, _| {
            greatest(probabilities.ncols(), |class| probabilities[(row, class)] * weight(class))
                as f64
        })
    }

    /// Whether one that was loaded is for so many classes, and has sensible numbers.
    pub(super) fn is_sound(&self, classes: usize) -> bool {
        let fits =
            |each: &[f64]| each.len() == classes && each.iter().all(|value| value.is_finite());
        let is_positive = |value: f64| value > 0.0 && value < 1e6;
        is_positive(self.least_share)
            && is_positive(self.sharpness)
            && fits(&self.shifts)
            && (0.0..1.0 / classes as f64).contains(&self.floor)
            && self
                .decision_weights
                .as_ref()
                .is_none_or(|all| fits(all) && all.iter().all(|&w| w > 0.0))
            && self.positive.is_none_or(|class| class < 2 && classes == 2)
    }
}

/// Which of `count` classes has the greatest `claim`. Of equals, the first wins.
pub(super) fn greatest(count: usize, claim: impl Fn(usize) -> f64) -> usize {
    (1..count).fold(0, |best, class| if claim(class) > claim(best) { class } else { best })
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn shifts_take_class_weights_out_of_the_probabilities() {
        let rule = ClassRule { shifts: vec![0.0, -3f64.ln()], ..ClassRule::plain(2) };
        let mut shares = mat![[0.5, 0.5]];
        rule.apply(&mut shares);
        assert!((shares - mat![[0.75, 0.25]]).norm_max() < 1e-15);
    }

    #[test]
    fn a_threshold_is_where_the_decision_turns() {
        let mut rule = ClassRule::plain(2);
        rule.decide_by(&["ill".into(), "well".into()], Some("ILL"), Some(0.25)).unwrap();
        assert_eq!(rule.threshold(), Some(0.25));
        assert_eq!(rule.decide(&mat![[0.26, 0.74], [0.24, 0.76]]), mat![[0.0], [1.0]]);
    }
}
