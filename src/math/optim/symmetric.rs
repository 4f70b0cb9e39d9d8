//! A dense symmetric matrix that is changed by outer products and is stored in checkpoints.

use serde::{Deserialize, Serialize};

use super::vector::dot;

/// Each change gives an entry and its mirror image the same bits, so rounding cannot skew it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Symmetric {
    entries: Vec<f64>,
}

impl Symmetric {
    /// Becomes diagonal·I, unless it has `size` rows already.
    pub fn start_if_stale(&mut self, size: usize, diagonal: f64) {
        if self.entries.len() != size * size {
            self.entries = vec![0.0; size * size];
            self.add_to_diagonal(diagonal);
        }
    }

    /// Adds value·I.
    pub fn add_to_diagonal(&mut self, value: f64) {
        let size = self.entries.len().isqrt();
        for entry in self.entries.iter_mut().step_by(size + 1) {
            *entry += value;
        }
    }

    /// The product with a vector.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.entries.chunks_exact(vector.len()).map(|row| dot(row, vector)).collect()
    }

    /// Adds abᵀ + baᵀ.
    pub fn add_products(&mut self, a: &[f64], b: &[f64]) {
        for ((row, a_i), b_i) in self.entries.chunks_exact_mut(a.len()).zip(a).zip(b) {
            for ((entry, a_j), b_j) in row.iter_mut().zip(a).zip(b) {
                *entry += a_i * b_j + b_i * a_j;
            }
        }
    }
}
