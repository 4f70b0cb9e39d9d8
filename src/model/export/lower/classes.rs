//! The steps from a network's outputs to a class and each class's probability.

use crate::data::stage::{Formula, Real};
use crate::data::{ClassRule, Classes};
use crate::math::net::Activation;
use crate::model::export::program::{Operation, Program, Term, VectorId};

impl Program {
    /// Gives the vector of the class's number and then the probabilities.
    pub(super) fn classify(&mut self, classes: &Classes, mut from: VectorId) -> VectorId {
        if let Some((off, on)) = classes.coding.filter(|&coding| coding != (0.0, 1.0)) {
            let level = (Formula::X - off.into()) / (on - off).into();
            from = self.map("From the classes' coding to 0 and 1", from, level);
        }
        if classes.output_count() < classes.labels.len() {
            let term = Term { from, weights: vec![vec![1.0], vec![-1.0]] };
            from = self.affine("One output speaks for both classes", vec![term], vec![0.0, 1.0]);
        }
        let answer = self.class_and_shares("The class, then each one's share", from);
        classes.rule.as_ref().map_or(answer, |rule| self.apply_class_rule(rule, answer))
    }

    fn class_and_shares(&mut self, title: &str, from: VectorId) -> VectorId {
        self.push(title, 1 + self.size_of(from), Operation::Classify { from })
    }

    /// `answer` holds the class with the greatest output, and then each one's share.
    fn apply_class_rule(&mut self, rule: &ClassRule, answer: VectorId) -> VectorId {
        let shares = self.pick("The shares alone", self.elements(answer).split_off(1));
        let probabilities = self.calibrate(rule, shares);
        let mut decision = answer;
        if let Some(weights) = &rule.decision_weights {
            let weighed =
                self.multiply("Weigh the classes for the decision", probabilities, weights);
            decision = self.class_and_shares("Decide", weighed);
        }
        let mut sources = vec![(decision, 0)];
        sources.extend(self.elements(probabilities));
        self.pick("The class, then each one's probability", sources)
    }

    fn calibrate(&mut self, rule: &ClassRule, shares: VectorId) -> VectorId {
        let logit = |&shift: &f64| {
            Formula::X.at_least(rule.least_share).ln() * rule.sharpness.into() + shift.into()
        };
        let logits = self.elementwise("Calibrated logits", shares, rule.shifts.iter().map(logit));
        let calibrated =
            self.weighted_sum("Calibrated shares", &[(logits, 1.0)], Activation::Softmax);
        let above_floors = 1.0 - rule.floor * rule.shifts.len() as f64;
        let floored = Formula::X * above_floors.into() + rule.floor.into();
        self.map("No probability is 0 or 1", calibrated, floored)
    }
}
