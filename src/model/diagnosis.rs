//! Whether a model has left something unlearnt in its own training rows.
//!
//! A high training error alone does not say so, as the rest may be noise. But where a pattern
//! remains, rows with nearly the same inputs err on the same side.

use std::collections::HashSet;

use faer::Mat;

use super::baseline::{Baselines, constant};
use super::{Model, Predictions, Truth};
use crate::data::{Dataset, Part, Quantity};
use crate::math::linalg::{select_rows, to_rows};
use crate::math::stats::{correlation, evenly, least};
use crate::math::vector::squared_distances_to;

/// The training rows that losses are compared on.
const MOST_ROWS: usize = 20_000;
/// These two bound the search for neighbours.
const MOST_NEIGHBOURS: usize = 1000;
const MOST_DIFFERENCES: usize = 30_000_000;
/// With fewer rows than this, neighbours tell nothing.
const FEWEST_ROWS: usize = 20;
/// Many rows are each other's neighbour, so noise passes this about once in 300 tables.
const STANDARD_ERRORS: f64 = 3.5;

/// The signs of underfitting that a model shows.
#[derive(Clone, Copy, Default)]
pub struct Diagnosis {
    /// Neighbouring rows err alike.
    pub leaves_a_pattern: bool,
    /// It has learnt next to nothing of a pattern that is there, or less than a linear fit has.
    pub underfits: bool,
}

impl Diagnosis {
    /// Finds none in a model that has no targets, or that keeps its own past.
    pub fn of(model: &Model, data: &Dataset, baselines: &Baselines) -> Self {
        let codec = &data.codec;
        if codec.output_count() == 0 || codec.is_sequential() {
            return Self::default();
        }
        let sample = data.train.sample(MOST_ROWS);
        let truth = Truth::of(codec, &sample);
        let predicted = model.predict(sample.inputs.as_ref());
        let is_too_small = sample.rows() < FEWEST_ROWS;
        // In a drifting table, neighbours in the inputs are neighbours in time, and alike for that.
        let drifts = data.drifts();
        let leaves_a_pattern =
            !is_too_small && !drifts && neighbours_err_alike(&sample, truth, &predicted);

        let (_, constant) = constant(truth, sample.rows());
        let linear = baselines.linear(&sample);
        // What a linear fit may gain on noise, just by having a weight for each input.
        let by_chance = 3.0 * (codec.feature_count() + 2) as f64 / sample.rows() as f64;
        // Under a penalty a classifier is less sure than a linear fit, though it is as often right.
        let margin = if codec.labels().is_some() { 0.3 } else { 1e-3 };
        let underfits = (0..sample.actual.ncols()).any(|target| {
            let loss = |prediction: &Predictions| {
                truth.mean(target, |row| truth.row_loss(prediction, row, target))
            };
            if codec.quantities().get(target).is_some_and(Quantity::is_constant) {
                return false;
            }
            // Both are shares of a constant's loss.
            let left = loss(&predicted) / loss(&constant);
            let linear = linear.as_ref().map_or(1.0, |linear| loss(linear) / loss(&constant));
            let is_linear_real = linear < 1.0 - by_chance.max(0.2) || is_too_small;
            let learnt_nothing = left > 0.9 && (leaves_a_pattern || is_too_small);
            learnt_nothing || (is_linear_real && !drifts && left > 1.2 * linear + margin)
        });
        Self { leaves_a_pattern, underfits }
    }
}

/// Takes one row of each unit, as the rows of a subject are alike whatever the model does.
fn neighbours_err_alike(part: &Part, truth: Truth, predicted: &Predictions) -> bool {
    let mut seen = HashSet::new();
    let firsts: Vec<usize> = (0..part.rows()).filter(|&row| seen.insert(part.units[row])).collect();
    let most = MOST_NEIGHBOURS.min((MOST_DIFFERENCES / part.inputs.ncols()).isqrt());
    let rows: Vec<usize> = evenly(firsts.len(), most).map(|at| firsts[at]).collect();
    if rows.len() < FEWEST_ROWS {
        return false;
    }
    let neighbours = nearest_neighbours(&select_rows(part.inputs.as_ref(), &rows));

    let residual = |at: usize, output: usize| match &predicted.probabilities {
        Some(shares) => {
            f64::from(part.actual[(rows[at], 0)] == output as f64) - shares[(rows[at], output)]
        }
        None => truth.error(predicted, rows[at], output),
    };
    let outputs = predicted.probabilities.as_ref().unwrap_or(&predicted.values).ncols();
    let mut pairs = Vec::new();
    for output in 0..outputs {
        for (at, &neighbour) in neighbours.iter().enumerate() {
            pairs.push((residual(at, output), residual(neighbour, output)));
        }
    }
    correlation(pairs.iter().copied()) > STANDARD_ERRORS / (rows.len() as f64).sqrt()
}

/// For each row, the other row that lies nearest to it.
fn nearest_neighbours(inputs: &Mat<f64>) -> Vec<usize> {
    let columns: Vec<&[f64]> = (0..inputs.ncols()).map(|at| inputs.col_as_slice(at)).collect();
    let nearest = |(row, point): (usize, &Vec<f64>)| {
        let mut squares = squared_distances_to(&columns, point);
        squares[row] = f64::INFINITY;
        least(squares)
    };
    to_rows(inputs).iter().enumerate().map(nearest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_not_its_own_neighbour() {
        let inputs = faer::mat![[0.0, 0.0], [5.0, 5.0], [1.0, 0.0], [5.0, 3.0]];
        assert_eq!(nearest_neighbours(&inputs), [2, 3, 0, 1]);
    }
}
