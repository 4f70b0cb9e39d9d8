//! Cuts through one point: a trace along an input, a map over two, and the SHAP values there.

use faer::Mat;

use super::{Answer, Explorer, InputPoint};
use crate::math::linalg::to_rows;
use crate::math::shapley::Shapley;

const TRACE_POINTS: usize = 33;

/// The answers over a grid of two inputs, the first running fastest, from the low ends.
pub struct AnswerMap {
    pub inputs: [usize; 2],
    pub sides: [usize; 2],
    pub answers: Vec<Answer>,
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

    /// The SHAP values at a point: a row for each input and then one for the usual answer, with a
    /// column for each output.
    pub fn shap(&self, point: &InputPoint) -> Mat<f64> {
        let model = self.model();
        let points = model.background().map(|features| model.codec.points_of(features.as_ref()));
        let points = points.unwrap_or_else(|| vec![self.typical()]);
        let background = Mat::from_fn(points.len(), point.len(), |row, input| points[row][input]);
        let inputs = (0..point.len()).map(|input| input..input + 1).collect();
        Shapley::new(background, inputs).values(point, |mixes| {
            model.predict(model.codec.features_of(&to_rows(mixes)).as_ref()).into_outputs()
        })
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
