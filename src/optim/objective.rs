//! What an algorithm minimises, and where it stands.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::cancel::{CancelToken, Cancelled};

/// A mean loss over training rows, as a function of the weights `w`.
pub trait Objective {
    fn rows(&self) -> usize;
    /// The N for which Jᵀe = −(N/2)·g and the Gauss-Newton Hessian is (2/N)·JᵀJ, under any loss.
    fn error_count(&self) -> usize;
    fn is_squared_error(&self) -> bool;
    /// The algorithms' own long loops report and are cancelled through this.
    fn token(&self) -> &CancelToken;
    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled>;
    /// Overwrites `gradient` and returns the loss.
    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled>;
    /// Overwrites `gradient` with that of the mean loss over the rows in `batch`.
    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]);
    /// JᵀJ in plain sums. Only the lower triangle is read.
    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled>;
    /// J and e of the rows in `batch`. Squared error only.
    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>);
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
    pub fn at(weights: Vec<f64>, objective: &mut dyn Objective) -> Result<Point, Cancelled> {
        let mut gradient = vec![0.0; weights.len()];
        let loss = objective.gradient(&weights, &mut gradient)?;
        Ok(Point { weights, loss, gradient })
    }
}
