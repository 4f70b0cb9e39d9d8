//! An objective some of whose weights must keep their signs, in parameters that are free.
//!
//! Such a weight is ±softplus(k·θ)/k. That is ±θ wherever θ is well above 0, and fades smoothly to
//! nothing below. So every algorithm works as it is, and no step can leave the constraint.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::{Objective, Sample, Work};
use crate::cancel::{CancelToken, Cancelled};
use crate::math::stats::softplus;

/// k. Under weight decay an idle weight rests at ln 2 / k, from where it can still grow.
const SHARPNESS: f64 = 10.0;
/// A weight of the wrong sign, or of none, starts at this size.
const LEAST_START: f64 = 1e-300;

/// For each weight: 1 or −1 if it must have that sign, or else 0. Empty if all are free.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signs(pub Vec<i8>);

impl Signs {
    pub fn are_free(&self) -> bool {
        self.0.is_empty()
    }

    /// The weights that some parameters stand for.
    pub fn weights(&self, parameters: &[f64]) -> Vec<f64> {
        self.map(
            parameters,
            |theta| theta,
            |sign, theta| sign * softplus(SHARPNESS * theta) / SHARPNESS,
        )
    }

    /// The parameters of some weights.
    pub fn parameters(&self, weights: &[f64]) -> Vec<f64> {
        let undone = |sign: f64, weight: f64| {
            let size = (sign * weight).max(LEAST_START);
            size + (-(-SHARPNESS * size).exp_m1()).ln() / SHARPNESS
        };
        self.map(weights, |weight| weight, undone)
    }

    /// The weights, each with the sign that it must have.
    pub fn imposed(&self, weights: &[f64]) -> Vec<f64> {
        self.map(weights, |weight| weight, |sign, weight| weight.copysign(sign))
    }

    /// Each weight's derivative by its parameter.
    fn slopes(&self, parameters: &[f64]) -> Vec<f64> {
        self.map(parameters, |_| 1.0, |sign, theta| sign / (1.0 + (-SHARPNESS * theta).exp()))
    }

    fn map(&self, values: &[f64], free: fn(f64) -> f64, signed: fn(f64, f64) -> f64) -> Vec<f64> {
        let mapped = |(at, &value): (usize, &f64)| match self.0.get(at) {
            None | Some(0) => free(value),
            Some(&sign) => signed(sign.into(), value),
        };
        values.iter().enumerate().map(mapped).collect()
    }
}

/// An objective as a function of those parameters.
pub struct Signed<'a> {
    pub signs: Signs,
    pub of_weights: Box<dyn Objective + 'a>,
}

impl Signed<'_> {
    fn chain(&self, theta: &[f64], gradient: &mut [f64]) {
        for (entry, slope) in gradient.iter_mut().zip(self.signs.slopes(theta)) {
            *entry *= slope;
        }
    }

    fn chain_twice(&self, theta: &[f64], mut matrix: Mat<f64>) -> Mat<f64> {
        let slopes = self.signs.slopes(theta);
        for (column, across) in slopes.iter().enumerate() {
            for (entry, down) in matrix.col_as_slice_mut(column).iter_mut().zip(&slopes) {
                *entry *= down * across;
            }
        }
        matrix
    }
}

impl Objective for Signed<'_> {
    fn rows(&self) -> usize {
        self.of_weights.rows()
    }

    fn error_count(&self) -> usize {
        self.of_weights.error_count()
    }

    fn measured_count(&self) -> usize {
        self.of_weights.measured_count()
    }

    fn is_squared_error(&self) -> bool {
        self.of_weights.is_squared_error()
    }

    fn token(&self) -> &CancelToken {
        self.of_weights.token()
    }

    fn loss(&mut self, theta: &[f64]) -> Result<f64, Cancelled> {
        self.of_weights.loss(&self.signs.weights(theta))
    }

    fn gradient(&mut self, theta: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        let loss = self.of_weights.gradient(&self.signs.weights(theta), gradient)?;
        self.chain(theta, gradient);
        Ok(loss)
    }

    fn batch_gradient(&mut self, theta: &[f64], batch: &[usize], gradient: &mut [f64]) {
        self.of_weights.batch_gradient(&self.signs.weights(theta), batch, gradient);
        self.chain(theta, gradient);
    }

    fn gauss_newton(&mut self, theta: &[f64]) -> Result<Mat<f64>, Cancelled> {
        let matrix = self.of_weights.gauss_newton(&self.signs.weights(theta))?;
        Ok(self.chain_twice(theta, matrix))
    }

    fn rough_gauss_newton(&mut self, theta: &[f64]) -> Result<Mat<f64>, Cancelled> {
        let matrix = self.of_weights.rough_gauss_newton(&self.signs.weights(theta))?;
        Ok(self.chain_twice(theta, matrix))
    }

    fn jacobian(&mut self, theta: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let (mut jacobian, errors) = self.of_weights.jacobian(&self.signs.weights(theta), batch);
        for (mut column, slope) in jacobian.col_iter_mut().zip(self.signs.slopes(theta)) {
            column *= slope;
        }
        (jacobian, errors)
    }

    fn jacobian_rows(&self) -> Option<usize> {
        self.of_weights.jacobian_rows()
    }

    fn anchored_gradient(
        &mut self,
        theta: &[f64],
        anchor: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>, Cancelled> {
        let [weights, at_anchor] = [theta, anchor].map(|theta| self.signs.weights(theta));
        let loss = self.of_weights.anchored_gradient(&weights, &at_anchor, gradient)?;
        self.chain(anchor, gradient);
        Ok(loss)
    }

    fn work(&self, weights: usize) -> Work {
        self.of_weights.work(weights)
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.of_weights.importance()
    }

    fn over(&self, sample: &Sample) -> Option<Box<dyn Objective>> {
        let of_weights = self.of_weights.over(sample)?;
        Some(Box::new(Signed { signs: self.signs.clone(), of_weights }))
    }

    fn weight_inputs(&self) -> Option<Vec<Option<usize>>> {
        self.of_weights.weight_inputs()
    }
}
