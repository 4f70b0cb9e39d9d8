//! What an algorithm minimises, where it stands, and the weight decay that may be added.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::cancel::{CancelToken, Cancelled};
use crate::math::vector::{dot, plus};

/// A mean loss over training rows, as a function of the weights `w`.
///
/// Every algorithm works with the required methods alone. The others let the damped methods do
/// less arithmetic.
pub trait Objective {
    /// How many parts the loss is a mean of. Batches and samples count them from 0.
    fn rows(&self) -> usize;
    /// The N for which Jᵀe = −(N/2)·g and the Gauss-Newton Hessian is (2/N)·JᵀJ, under any loss.
    fn error_count(&self) -> usize;
    /// False under a log loss, which has no noise to estimate.
    fn is_squared_error(&self) -> bool;
    /// The algorithms' own long loops report and are cancelled through this.
    fn token(&self) -> &CancelToken;
    /// E at `w`.
    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled>;
    /// Overwrites `gradient` and returns the loss.
    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled>;
    /// Overwrites `gradient` with that of the mean loss over the rows in `batch`.
    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]);
    /// JᵀJ in plain sums. Only the lower triangle is read.
    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled>;
    /// J and e of the rows in `batch`. It is not called unless [`Self::jacobian_rows`] gives some.
    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>);

    /// How many of the N errors are of measured values, and so tell of the noise.
    fn measured_count(&self) -> usize {
        self.error_count()
    }

    /// The height of J over all rows, if there is a J.
    fn jacobian_rows(&self) -> Option<usize> {
        self.is_squared_error().then(|| self.error_count())
    }

    /// JᵀJ to the precision of f32, if that is quicker.
    fn rough_gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.gauss_newton(w)
    }

    /// As [`Self::gradient`], but from the errors at `w` and the J at `anchor`. None if the
    /// objective cannot tell them apart.
    fn anchored_gradient(
        &mut self,
        _w: &[f64],
        _anchor: &[f64],
        _gradient: &mut [f64],
    ) -> Result<Option<f64>, Cancelled> {
        Ok(None)
    }

    /// Gives the weights in which the errors are linear their best values under this decay, if the
    /// objective knows of any.
    fn project(&mut self, _w: &mut [f64], _decay: f64) -> Result<(), Cancelled> {
        Ok(())
    }

    /// What the passes cost with this many weights, by which an epoch shares out its time.
    fn work(&self, weights: usize) -> Work {
        let jacobian = (weights * self.error_count().div_ceil(self.rows().max(1))) as f64;
        Work { gradient: 10.0 * jacobian, gauss_newton: weights as f64 * jacobian }
    }

    /// For each row, a positive number to which its chance of being sampled is to be proportional.
    /// None if the rows depend on each other, and so cannot be sampled.
    fn importance(&self) -> Option<Vec<f64>> {
        None
    }

    /// The same loss over a sample of the rows, if they have a [`Self::importance`].
    fn over(&self, _sample: &Sample) -> Option<Box<dyn Objective>> {
        None
    }

    /// For each weight, the number of the input that it multiplies, if it multiplies one.
    fn weight_inputs(&self) -> Option<Vec<Option<usize>>> {
        None
    }
}

/// The operations in a pass, for each row.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub gradient: f64,
    pub gauss_newton: f64,
}

/// Weights with the objective's own loss and gradient there, free of any penalty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub weights: Vec<f64>,
    pub loss: f64,
    pub gradient: Vec<f64>,
}

impl Point {
    /// Takes a pass for the loss and the gradient.
    pub fn at(weights: Vec<f64>, objective: &mut dyn Objective) -> Result<Point, Cancelled> {
        let mut gradient = vec![0.0; weights.len()];
        let loss = objective.gradient(&weights, &mut gradient)?;
        Ok(Point { weights, loss, gradient })
    }

    /// The most that any weight differs from those in `before`.
    pub fn movement_from(&self, before: &[f64]) -> f64 {
        let moves = before.iter().zip(&self.weights).map(|(old, new)| (new - old).abs());
        moves.fold(0.0, f64::max)
    }
}

/// decay·wᵀMw, for a diagonal M.
pub struct Penalty {
    pub decay: f64,
    /// The diagonal of M.
    pub metric: Vec<f64>,
}

impl Penalty {
    /// The same decay for each of this many weights.
    pub fn uniform(decay: f64, weights: usize) -> Self {
        Self { decay, metric: vec![1.0; weights] }
    }

    /// M·vector
    pub fn weigh(&self, vector: &[f64]) -> Vec<f64> {
        vector.iter().zip(&self.metric).map(|(entry, metric)| entry * metric).collect()
    }

    /// The loss with the penalty.
    pub fn cost(&self, point: &Point) -> f64 {
        point.loss + self.decay * dot(&point.weights, &self.weigh(&point.weights))
    }

    /// The gradient of the cost.
    pub fn gradient(&self, point: &Point) -> Vec<f64> {
        plus(&point.gradient, 2.0 * self.decay, &self.weigh(&point.weights))
    }
}
