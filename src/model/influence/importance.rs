//! Permutation importance: the loss that is added when an input is shuffled among the rows.

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::{Variable, sample_rows};
use crate::math::stats::{mean, standard_deviation};
use crate::model::{Model, Predictions, Truth};

/// Each input is shuffled among this many rows, or more where the inputs are few.
const SHUFFLED_ROWS: usize = 1000;
const SHUFFLED_CELLS: usize = 40_000;
const SHUFFLES: usize = 3;

/// What shuffling one input does to one target.
pub struct Importance {
    /// The rise in the RMSE or the log loss.
    pub added_loss: f64,
    /// Over the rows.
    pub standard_error: f64,
}

/// Shuffles one input after another among the same rows.
pub struct Shuffler<'a> {
    model: &'a Model,
    inputs: Mat<f64>,
    actual: Mat<f64>,
    /// The prediction with nothing shuffled.
    intact: Predictions,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Shuffler<'a> {
    /// Takes a sample of these rows.
    pub fn new(model: &'a Model, inputs: MatRef<f64>, actual: MatRef<f64>) -> Self {
        let most = SHUFFLED_ROWS.max(SHUFFLED_CELLS / inputs.ncols());
        let inputs = sample_rows(inputs, most);
        Self {
            model,
            intact: model.predict(inputs.as_ref()),
            inputs,
            actual: sample_rows(actual, most),
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// A variable's importance to each target.
    pub fn importances(&mut self, variable: &Variable) -> Vec<Importance> {
        let mut shuffled = Vec::new();
        for _ in 0..SHUFFLES {
            let mut order: Vec<usize> = (0..self.inputs.nrows()).collect();
            order.shuffle(&mut self.rng);
            shuffled.push(self.model.predict(variable.reordered(&self.inputs, &order).as_ref()));
        }
        let truth = Truth::unweighted(&self.model.codec, self.actual.as_ref());
        let of_target = |target| Importance::of(&self.intact, &shuffled, truth, target);
        (0..self.actual.ncols()).map(of_target).collect()
    }
}

impl Importance {
    fn of(intact: &Predictions, shuffled: &[Predictions], truth: Truth, target: usize) -> Self {
        let actual = truth.actual;
        let rows = (0..actual.nrows()).filter(|&row| !actual[(row, target)].is_nan());
        let before = |row| truth.row_loss(intact, row, target);
        let after = |row| mean(shuffled.iter().map(|answers| truth.row_loss(answers, row, target)));
        let rises: Vec<f64> = rows.clone().map(|row| after(row) - before(row)).collect();
        let rise = mean(rises.iter());
        let standard_error = (standard_deviation(&rises) / (rises.len() as f64).sqrt()).max(0.0);
        if intact.probabilities.is_some() {
            return Self { added_loss: rise, standard_error };
        }
        // From the MSE to its root, whose slope is 1 / (2 RMSE).
        let mse = mean(rows.map(before));
        let rmse = (mse + rise).max(0.0).sqrt();
        Self {
            added_loss: rmse - mse.sqrt(),
            standard_error: (standard_error / (2.0 * rmse)).max(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn importance_is_the_rise_in_rmse() {
        let actual = mat![[0.0], [0.0], [f64::NAN]];
        let intact = Predictions::numbers(mat![[1.0], [-1.0], [9.0]]);
        let shuffled = Predictions::numbers(mat![[1.0], [7.0], [0.0]]);
        let codec = crate::learn::dataset("x,y\n0,2\n1,3").codec;
        let truth = Truth::unweighted(&codec, actual.as_ref());
        let importance = Importance::of(&intact, &[shuffled], truth, 0);
        // The RMSE goes from 1 to 5, and the squares rise by 0 and 48.
        assert_eq!(importance.added_loss, 4.0);
        assert!((importance.standard_error - 2.4).abs() < 1e-12);
    }
}
