//! Weight decay that may differ from weight to weight.

use super::Point;
use crate::math::vector::{dot, plus};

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
