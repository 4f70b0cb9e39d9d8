//! The typical prediction along one input, with a band around it.
//!
//! A response is an accumulated local effect: each row is moved only across the short step of the
//! input that it lies in, and the mean changes are added up. So the curve passes through no
//! combination of inputs that the data lacks, as it would if every row were set to every value.

use faer::{Mat, MatRef};

use super::{Variable, sample_rows};
use crate::data::Category;
use crate::math::stats::{evenly, mean, sorted};
use crate::model::{Level, Model, Predictions};

const MOST_ROWS: usize = 1000;
const MOST_STEPS: usize = 20;
const FEW_LEVELS: usize = 10;
const ROWS_IN_A_STEP: usize = 8;
/// A normal error lies within this many deviations nine times in ten.
const Z_90: f64 = 1.645;

/// The rows that a response is averaged over, with all that is worked out of them once.
pub struct BackgroundRows<'a> {
    model: &'a Model,
    pub inputs: Mat<f64>,
    /// A column for each target or class, on the scale of [`additive`].
    answers: Mat<f64>,
    /// How far each row's interval reaches below and above its answer.
    reaches: Option<[Mat<f64>; 2]>,
}

/// The typical answers at one value of an input, and the rows that lie there.
pub struct CurvePoint {
    pub at: f64,
    answers: Vec<f64>,
    rows: Vec<usize>,
}

/// The response itself, or an edge of its band.
#[derive(Clone, Copy, PartialEq)]
pub enum ResponseLine {
    Low,
    Response,
    High,
}

/// Answers on a scale where effects add up: probabilities, or the net's own, on which a log keeps
/// the curve positive. An angle lies around its mean direction.
fn additive(model: &Model, prediction: Predictions) -> Mat<f64> {
    let Predictions { values, probabilities } = prediction;
    let targets = model.codec.quantities();
    let scaled = |row, at: usize| {
        targets[at].encode(targets[at].nearest(values[(row, at)], targets[at].mean))
    };
    probabilities.unwrap_or_else(|| Mat::from_fn(values.nrows(), values.ncols(), scaled))
}

/// The ends of steps that hold about as many values each, or of few levels those levels. Every end
/// is one of the values, so that no step is empty. There is at least one step.
fn step_edges(values: &[f64]) -> Vec<f64> {
    let rising = sorted(values.iter().copied());
    let steps = (values.len() / ROWS_IN_A_STEP).clamp(4, MOST_STEPS);
    let mut edges = rising.clone();
    edges.dedup();
    if edges.len() > FEW_LEVELS {
        edges = (0..=steps).map(|step| rising[step * (rising.len() - 1) / steps]).collect();
    }
    edges.dedup_by(|a, b| *a - *b <= 1e-9 * (rising[rising.len() - 1] - rising[0]));
    if let [only] = edges[..] {
        edges.push(only);
    }
    edges
}

impl<'a> BackgroundRows<'a> {
    /// Takes a sample of these rows.
    pub fn new(model: &'a Model, inputs: MatRef<f64>) -> Self {
        let inputs = sample_rows(inputs, MOST_ROWS);
        let predicted = model.predict(inputs.as_ref());
        let intervals = model.intervals(inputs.as_ref(), &predicted, Level::USUAL).ok();
        let intervals = intervals.filter(|_| predicted.probabilities.is_none());
        let scaled = |values: &Mat<f64>| model.codec.encode_targets(values.as_ref());
        let reach = |end: Mat<f64>| scaled(&end) - scaled(&predicted.values);
        let reaches = intervals.map(|ends| [ends.low, ends.high].map(reach));
        let answers = additive(model, predicted);
        Self { model, inputs, answers, reaches }
    }

    fn answer(&self, inputs: &Mat<f64>) -> Mat<f64> {
        additive(self.model, self.model.predict(inputs.as_ref()))
    }

    /// The response to a number, which has these `values` in the rows.
    pub fn accumulated(&self, variable: &Variable, values: &[f64]) -> Vec<CurvePoint> {
        let edges = step_edges(values);
        let inner_edges = &edges[1..edges.len() - 1];
        let step_of = |row: usize| inner_edges.partition_point(|&edge| edge < values[row]);
        let before = self.answer(&variable.moved(&self.inputs, |row| edges[step_of(row)]));
        let after = self.answer(&variable.moved(&self.inputs, |row| edges[step_of(row) + 1]));

        let outputs = self.answers.ncols();
        let first = CurvePoint { at: edges[0], answers: vec![0.0; outputs], rows: Vec::new() };
        let mut points = vec![first];
        for (step, &at) in edges[1..].iter().enumerate() {
            let rows: Vec<usize> = (0..values.len()).filter(|&row| step_of(row) == step).collect();
            let mut answers = points[step].answers.clone();
            for (output, answer) in answers.iter_mut().enumerate() {
                let changes = rows.iter().map(|&row| after[(row, output)] - before[(row, output)]);
                *answer += changes.sum::<f64>() / rows.len().max(1) as f64;
            }
            points[step].rows.extend(&rows);
            points.push(CurvePoint { at, answers, rows });
        }

        // The curve is raised until its mean over the rows is the mean prediction.
        for output in 0..outputs {
            let on_curve = |row: usize| {
                let from = &points[step_of(row)];
                let to = &points[step_of(row) + 1];
                // A step with no width gives NaN, which `max` turns to 0.
                let share = ((values[row] - from.at) / (to.at - from.at)).max(0.0);
                from.answers[output] + share.min(1.0) * (to.answers[output] - from.answers[output])
            };
            let gap =
                mean((0..values.len()).map(|row| self.answers[(row, output)] - on_curve(row)));
            for point in &mut points {
                point.answers[output] += gap;
            }
        }
        points
    }

    /// The response to some `labels`. Each is given to the rows that stay familiar with it.
    pub fn by_category(
        &self,
        variable: &Variable,
        category: &Category,
        labels: &[usize],
    ) -> Vec<CurvePoint> {
        // A column of many categories shares out the rows that one of few would get.
        let rows_each = (4 * MOST_ROWS / labels.len()).max(ROWS_IN_A_STEP);
        let inputs = sample_rows(self.inputs.as_ref(), rows_each);
        let point = |(at, &label): (usize, &usize)| {
            let moved = variable.moved(&inputs, |_| label as f64);
            let novelty = self.model.novelty(moved.as_ref()).unwrap_or(vec![0.0; moved.nrows()]);
            let limit = novelty.iter().copied().fold(f64::INFINITY, f64::min).max(1.0);
            let familiar = (0..moved.nrows()).filter(|&row| novelty[row] <= limit);
            let answers = self.answer(&moved);
            let typical = |output| mean(familiar.clone().map(|row| answers[(row, output)]));
            let has_label = |&row: &usize| {
                variable.features.clone().all(|at| self.inputs[(row, at)] == moved[(0, at)])
            };
            let all = self.inputs.nrows();
            // An effect does not show its label, so as many other rows stand in.
            let rows = match category.has_effects() {
                true => {
                    evenly(all, (category.shares[label] * all as f64).ceil() as usize).collect()
                }
                false => (0..all).filter(has_label).collect(),
            };
            CurvePoint { at: at as f64, answers: (0..answers.ncols()).map(typical).collect(), rows }
        };
        labels.iter().enumerate().map(point).collect()
    }

    /// One curve for each target or class, in its own units. A model of numbers that has no
    /// intervals has no band.
    pub fn curves(&self, points: &[CurvePoint], curve: ResponseLine) -> Vec<Vec<f64>> {
        let targets = self.model.codec.quantities();
        if curve != ResponseLine::Response && !targets.is_empty() && self.reaches.is_none() {
            return Vec::new();
        }
        let value = |point: &CurvePoint, output: usize| match targets.get(output) {
            Some(target) => target.decode(point.answers[output] + self.reach(point, output, curve)),
            None => point.probability(output, curve),
        };
        (0..self.answers.ncols())
            .map(|output| points.iter().map(|point| value(point, output)).collect())
            .collect()
    }

    /// How far the intervals of the rows at a point reach on average, or those of all rows if it
    /// has none.
    fn reach(&self, point: &CurvePoint, target: usize, curve: ResponseLine) -> f64 {
        let reaches = match (&self.reaches, curve) {
            (Some([below, _]), ResponseLine::Low) => below.col_as_slice(target),
            (Some([_, above]), ResponseLine::High) => above.col_as_slice(target),
            _ => return 0.0,
        };
        if point.rows.is_empty() {
            return mean(reaches.iter());
        }
        mean(point.rows.iter().map(|&row| reaches[row]))
    }
}

impl CurvePoint {
    /// A class's probability here, or an end of the interval that so many rows allow it.
    fn probability(&self, class: usize, curve: ResponseLine) -> f64 {
        let answer = self.answers[class];
        let rows = self.rows.len() as f64;
        let share = (answer.clamp(0.0, 1.0) * rows + 1.0) / (rows + 2.0);
        let reach = Z_90 * (share * (1.0 - share) / (rows + 2.0)).sqrt();
        let probability = match curve {
            ResponseLine::Low => answer - reach,
            ResponseLine::Response => answer,
            ResponseLine::High => answer + reach,
        };
        probability.clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_end_at_quantiles_or_levels_and_a_constant_has_one() {
        assert_eq!(
            step_edges(&Vec::from_iter((0..=20).map(f64::from))),
            [0.0, 5.0, 10.0, 15.0, 20.0]
        );
        assert_eq!(step_edges(&[5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 7.0, 9.0]), [5.0, 7.0, 9.0]);
        assert_eq!(step_edges(&[4.0, 0.0, 1.0, 9.0, 16.0]), [0.0, 1.0, 4.0, 9.0, 16.0]);
        assert_eq!(step_edges(&[0.0, 0.0, 0.0, 0.0, 1.0]), [0.0, 1.0]);
        assert_eq!(step_edges(&[3.0; 5]), [3.0, 3.0]);
    }
}
