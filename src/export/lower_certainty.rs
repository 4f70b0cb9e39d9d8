//! The steps that say how sure an answer is: the classes' probabilities, and `--interval`'s outputs.

use super::program::{Operation, Program, Term, Vector};
use crate::data::stage::{Formula, Real};
use crate::data::{ClassRule, Codec};
use crate::model::{Calibration, Familiarity, IntervalRecipe, Level, Whitening};
use crate::net::Activation;

/// Keeps a square finite however far out a row lies.
const FURTHEST: f64 = 1e100;

impl Program {
    /// `from` holds the class with the greatest output, and then each one's share.
    pub(super) fn apply_class_rule(&mut self, rule: &ClassRule, from: Vector) -> Vector {
        let classes = rule.shifts.len();
        let logit = |&shift: &f64| {
            Formula::X.at_least(rule.least_share).ln() * rule.sharpness.into() + shift.into()
        };
        let shares =
            self.pick("The shares alone", &Vec::from_iter((1..=classes).map(|at| (from, at))));
        let logits =
            self.elementwise("Calibrated logits", shares, rule.shifts.iter().map(logit).collect());
        let softmax =
            self.combine("Calibrated shares", classes, &[(logits, 1.0)], Activation::Softmax);
        let floored = Formula::X * (1.0 - rule.floor * classes as f64).into() + rule.floor.into();
        let probabilities =
            self.elementwise("No probability is 0 or 1", softmax, vec![floored; classes]);

        let decided = rule.decision_weights.as_ref().map_or(from, |weights| {
            let weighed = weights.iter().map(|&weight| Formula::X * weight.into()).collect();
            let from =
                self.elementwise("Weigh the classes for the decision", probabilities, weighed);
            self.push("Decide", 1 + classes, Operation::Classify { from })
        });
        let sources = [(decided, 0)].into_iter().chain((0..classes).map(|at| (probabilities, at)));
        self.pick("The class, then each one's probability", &Vec::from_iter(sources))
    }

    /// Follows the `answer` with the ends of each target's interval, and the flag for an unfamiliar row.
    pub(super) fn add_intervals(
        &mut self,
        codec: &Codec,
        IntervalRecipe { familiarity, calibration, level }: IntervalRecipe,
        [features, answer]: [Vector; 2],
    ) {
        let squared_novelty = self.squared_novelty(familiarity, features);
        let mut sources: Vec<_> = (0..self.size_of(answer)).map(|at| (answer, at)).collect();
        if let Some(calibration) = calibration {
            let [low, high] =
                self.interval_ends(codec, calibration, level, [features, answer, squared_novelty]);
            sources
                .extend((0..self.size_of(low)).flat_map(|target| [(low, target), (high, target)]));
        }
        let terms = vec![Term { from: squared_novelty, weights: vec![vec![1.0]] }];
        let flag = Operation::Layer { terms, biases: vec![-1.0], activation: Activation::Hardlim };
        sources.push((self.push("Whether the row is unfamiliar", 1, flag), 0));
        self.pick("The answer, its interval and that flag", &sources);
    }

    fn squared_novelty(&mut self, familiarity: &Familiarity, features: Vector) -> Vector {
        let outside = |&(low, high): &(f64, f64)| {
            let gap = (Formula::X - Formula::X.at_least(low).at_most(high))
                * Familiarity::steepness((low, high)).into();
            gap.at_least(-FURTHEST).at_most(FURTHEST)
        };
        let gaps = self.elementwise(
            "How far each feature is out of range",
            features,
            familiarity.ranges.iter().map(outside).collect(),
        );
        let squares = self.squares(gaps);
        let mut terms =
            vec![Term { from: squares, weights: vec![vec![1.0; familiarity.ranges.len()]] }];
        if !familiarity.centres.is_empty() {
            let title = "Whiten the features";
            let from = match &familiarity.whitening {
                Whitening::Full(units) => self.affine(
                    title,
                    Term { from: features, weights: units.clone() },
                    vec![0.0; units.len()],
                ),
                Whitening::Diagonal(factors) => self.elementwise(
                    title,
                    features,
                    factors.iter().map(|&factor| Formula::X * factor.into()).collect(),
                ),
            };
            let nearest = Operation::Nearest { from, centres: familiarity.centres.clone() };
            let from = self.push("The squared distance to the nearest training centre", 1, nearest);
            terms.push(Term { from, weights: vec![vec![familiarity.radius.powi(-2)]] });
        }
        self.push(
            "The squared novelty",
            1,
            Operation::Layer { terms, biases: vec![0.0], activation: Activation::Purelin },
        )
    }

    fn interval_ends(
        &mut self,
        codec: &Codec,
        calibration: &Calibration,
        level: Level,
        [features, answer, squared_novelty]: [Vector; 3],
    ) -> [Vector; 2] {
        let targets = codec.quantities();
        let count = targets.len();
        let centres = self.elementwise(
            "The answer on the net's scale",
            answer,
            targets.iter().map(|target| target.encode(Formula::X)).collect(),
        );
        let plain = if calibration.uses_features { vec![features, centres] } else { vec![centres] };
        let squared: Vec<Vector> = plain.iter().map(|&from| self.squares(from)).collect();
        let layer = calibration.noise.layers().swap_remove(0);
        let mut first = 0;
        let mut terms = Vec::new();
        for from in plain.into_iter().chain(squared) {
            let own = first..first + self.size_of(from);
            first = own.end;
            terms.push(Term {
                from,
                weights: layer.weights.iter().map(|unit| unit[own.clone()].into()).collect(),
            });
        }
        let noise = self.push(
            "The log of the noise",
            count,
            Operation::Layer { terms, biases: layer.biases, activation: Activation::Purelin },
        );
        let held = calibration
            .targets
            .iter()
            .map(|own| Formula::X.at_least(own.noise_range.0).at_most(own.noise_range.1));
        let noise = self.elementwise("Within what the training rows had", noise, held.collect());

        let novelty =
            self.pick("The squared novelty, for each target", &vec![(squared_novelty, 0); count]);
        let widening = self.elementwise(
            "Noise grows away from the data",
            novelty,
            vec![Calibration::log_widening(Formula::X); count],
        );
        let logs = self.combine(
            "The log of the spread near the data",
            count,
            &[(noise, 1.0), (widening, 1.0)],
            Activation::Purelin,
        );
        let multiplier = |target: usize| calibration.multiplier(target, level);
        let near = (0..count).map(|target| Formula::X.exp() * multiplier(target).into());
        let near = self.elementwise("The half-width near the data", logs, near.collect());
        let far = calibration.targets.iter().enumerate().map(|(target, own)| {
            calibration.beyond(Formula::X) * (own.reach * multiplier(target)).into()
        });
        let far = self.elementwise("What is added beyond the data", novelty, far.collect());
        let over = calibration
            .targets
            .iter()
            .enumerate()
            .map(|(target, own)| own.overshoot_spread(Formula::X) * multiplier(target).into());
        let over =
            self.elementwise("What is added beyond the targets' range", centres, over.collect());
        [("The low end", -1.0), ("The high end", 1.0)].map(|(title, side)| {
            let end = self.combine(
                title,
                count,
                &[(centres, 1.0), (near, side), (far, side), (over, side)],
                Activation::Purelin,
            );
            self.elementwise(
                "Back to the targets' units",
                end,
                targets.iter().map(|target| Calibration::decode_end(target, Formula::X)).collect(),
            )
        })
    }

    fn squares(&mut self, from: Vector) -> Vector {
        self.elementwise("Squares", from, vec![Formula::X * Formula::X; self.size_of(from)])
    }

    /// A weighted sum of vectors of one size.
    fn combine(
        &mut self,
        title: &str,
        size: usize,
        parts: &[(Vector, f64)],
        activation: Activation,
    ) -> Vector {
        let diagonal = |weight: f64| {
            (0..size)
                .map(|unit| (0..size).map(|at| if at == unit { weight } else { 0.0 }).collect())
                .collect()
        };
        let terms =
            parts.iter().map(|&(from, weight)| Term { from, weights: diagonal(weight) }).collect();
        self.push(title, size, Operation::Layer { terms, biases: vec![0.0; size], activation })
    }

    /// A vector of these elements of others.
    fn pick(&mut self, title: &str, sources: &[(Vector, usize)]) -> Vector {
        self.push(title, sources.len(), Operation::Pick { sources: sources.into() })
    }
}
