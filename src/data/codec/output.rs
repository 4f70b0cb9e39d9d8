//! What a net's outputs stand for.

use faer::{Mat, MatRef};

use super::class_rule::greatest;
use crate::data::{ClassRule, Quantity};

/// The targets, as the training rows had them.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// No target, as in clustering.
    Nothing,
    Numbers(Vec<Quantity>),
    Classes(Classes),
}

/// A target of labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Classes {
    pub name: String,
    pub labels: Vec<String>,
    /// The outputs' (off, on) values; two classes then share one output, on for the first.
    /// Without it there is an output per class, which is its probability.
    pub coding: Option<(f64, f64)>,
    /// A model of format 1 has none.
    pub rule: Option<ClassRule>,
}

impl Classes {
    /// The number of outputs that a net needs for them.
    pub fn output_count(&self) -> usize {
        if self.coding.is_some() && self.labels.len() == 2 { 1 } else { self.labels.len() }
    }

    /// How strongly a row's outputs speak for a label: 0 at off and 1 at on.
    fn support(&self, outputs: MatRef<f64>, row: usize, label: usize) -> f64 {
        let (off, on) = self.coding.unwrap_or((0.0, 1.0));
        let level = |output: usize| (outputs[(row, output)] - off) / (on - off);
        if label < self.output_count() { level(label) } else { 1.0 - level(0) }
    }

    /// One column of class indices.
    pub(super) fn decide(&self, outputs: MatRef<f64>) -> Mat<f64> {
        if let Some(rule) = self.rule.as_ref().filter(|rule| rule.decision_weights.is_some()) {
            return rule.decide(&self.probabilities(outputs));
        }
        Mat::from_fn(outputs.nrows(), 1, |row, _| {
            greatest(self.labels.len(), |label| self.support(outputs, row, label)) as f64
        })
    }

    /// A column per label. Coded outputs are clamped to their range first.
    pub(super) fn probabilities(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let labels = self.labels.len();
        let support = |row, label| self.support(outputs, row, label).clamp(0.0, 1.0);
        let sums: Vec<f64> = (0..outputs.nrows())
            .map(|row| (0..labels).map(|label| support(row, label)).sum())
            .collect();
        let mut shares = Mat::from_fn(outputs.nrows(), labels, |row, label| {
            if sums[row] > 0.0 { support(row, label) / sums[row] } else { 1.0 / labels as f64 }
        });
        if let Some(rule) = &self.rule {
            rule.apply(&mut shares);
        }
        shares
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn two_coded_classes_share_one_output() {
        let labels = vec!["yes".into(), "no".into()];
        let classes = Classes { name: "ok".into(), labels, coding: Some((-1.0, 1.0)), rule: None };
        let outputs = mat![[0.5], [-3.0]];
        assert_eq!(classes.probabilities(outputs.as_ref()), mat![[0.75, 0.25], [0.0, 1.0]]);
        assert_eq!(classes.decide(outputs.as_ref()), mat![[0.0], [1.0]]);
    }
}
