//! Cuts through one point: a trace along an input, a map over two, and each input's share in the
//! answer.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::{Answer, Explorer, InputPoint};
use crate::math::stats::{evenly, mean};

const TRACE_POINTS: usize = 33;
/// The points that shares may cost, and the fewest orders that they are averaged over.
const SHARE_BUDGET: usize = 2000;
const FEWEST_ORDERS: usize = 2;

/// The answers over a grid of two inputs, the first running fastest, from the low ends.
pub struct AnswerMap {
    pub inputs: [usize; 2],
    pub sides: [usize; 2],
    pub answers: Vec<Answer>,
}

/// Each input's part in an answer. With the usual answer, they add up to the answer at the point.
pub struct Shares {
    /// For each output.
    pub usual: Vec<f64>,
    /// For each input, and then each output.
    pub by_input: Vec<Vec<f64>>,
}

impl Explorer {
    /// The answers across an input's range, or for each of its labels, with the others as `point`
    /// has them.
    pub fn trace(&self, point: &InputPoint, input: usize) -> Vec<(f64, Answer)> {
        let factor = &self.factors[input];
        let low = factor.low.min(point[input]);
        let high = factor.high.max(point[input]);
        let count = if factor.is_number() { TRACE_POINTS } else { factor.labels.len() };
        let values = (0..count).map(|at| low + (high - low) * at as f64 / (count - 1) as f64);
        let points = values.clone().map(|value| {
            let mut moved = point.clone();
            moved[input] = if factor.is_number() { value } else { value.round() };
            moved
        });
        values.zip(self.answers(&Vec::from_iter(points))).collect()
    }

    /// The answers over a grid of two inputs, which must be numbers.
    pub fn map(&self, point: &InputPoint, inputs: [usize; 2], sides: [usize; 2]) -> AnswerMap {
        let points = (0..sides[0] * sides[1]).map(|at| {
            let mut moved = point.clone();
            moved[inputs[0]] = self.factors[inputs[0]].in_cell(at % sides[0], sides[0]);
            moved[inputs[1]] = self.factors[inputs[1]].in_cell(at / sides[0], sides[1]);
            moved
        });
        AnswerMap { inputs, sides, answers: self.answers(&Vec::from_iter(points)) }
    }

    /// Shapley values, by sampling: known points are turned into this one an input at a time, in
    /// random orders, and each input is credited with its mean step.
    pub fn shares(&self, point: &InputPoint) -> Shares {
        let orders = (SHARE_BUDGET / (point.len() + 1)).max(FEWEST_ORDERS);
        let bases = Vec::from_iter(evenly(self.known.len(), orders));
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut order = Vec::from_iter(0..point.len());
        let mut walks = Vec::new();
        let mut points = Vec::new();
        for &base in bases.iter().cycle().take(orders / bases.len() * bases.len()) {
            order.shuffle(&mut rng);
            let mut moving = self.known[base].clone();
            points.push(moving.clone());
            for &input in &order {
                moving[input] = point[input];
                points.push(moving.clone());
            }
            walks.push(order.clone());
        }

        let answers = self.answers(&points);
        let outputs = 0..self.outputs.len();
        let mut by_input = vec![vec![0.0; outputs.len()]; point.len()];
        for (order, answers) in walks.iter().zip(answers.chunks(point.len() + 1)) {
            for (&input, pair) in order.iter().zip(answers.windows(2)) {
                for output in outputs.clone() {
                    by_input[input][output] +=
                        (pair[1].values[output] - pair[0].values[output]) / walks.len() as f64;
                }
            }
        }
        let usual = outputs.map(|output| {
            mean(answers.iter().step_by(point.len() + 1).map(|answer| answer.values[output]))
        });
        Shares { usual: usual.collect(), by_input }
    }

    /// The places among the real rows, from the one whose answer is furthest off.
    pub fn worst_rows(&self, output: usize) -> Vec<usize> {
        let answers = self.answers(&Vec::from_iter(self.rows.iter().map(|row| row.point.clone())));
        let miss = |at: usize| (self.rows[at].measured[output] - answers[at].values[output]).abs();
        let mut order = Vec::from_iter(0..self.rows.len());
        order.sort_by(|&a, &b| miss(b).total_cmp(&miss(a)));
        order
    }
}
