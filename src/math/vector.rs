//! Arithmetic on plain vectors, and on a symmetric matrix that is changed by their products.

use serde::{Deserialize, Serialize};

/// a·b. Eight running sums let the compiler use vector instructions, in an order that is the same
/// on every processor.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_blocks, a_rest) = a.as_chunks::<8>();
    let (b_blocks, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// ‖a‖²
pub fn squared_norm(a: &[f64]) -> f64 {
    dot(a, a)
}

/// ‖a‖
pub fn norm(a: &[f64]) -> f64 {
    squared_norm(a).sqrt()
}

/// ‖a − b‖²
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// From each row of `columns` to a point.
pub fn squared_distances_to(columns: &[impl AsRef<[f64]>], point: &[f64]) -> Vec<f64> {
    let mut squares = vec![0.0; columns[0].as_ref().len()];
    for (column, at) in columns.iter().zip(point) {
        for (square, x) in squares.iter_mut().zip(column.as_ref()) {
            *square += (x - at) * (x - at);
        }
    }
    squares
}

/// factor·a
pub fn scaled(factor: f64, a: &[f64]) -> Vec<f64> {
    a.iter().map(|a| factor * a).collect()
}

/// a + factor·b
pub fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// a += factor·b
#[inline(always)]
pub fn add(a: &mut [f64], factor: f64, b: &[f64]) {
    for (a, b) in a.iter_mut().zip(b) {
        *a += factor * b;
    }
}

/// Unlike `f64::signum`, zero at zero.
pub fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

/// Starts a per-weight memory afresh unless it has an entry for each of the gradient's.
pub fn start_if_stale<T>(memory: &mut Vec<T>, gradient: &[f64], start: impl Fn(f64) -> T) {
    if memory.len() != gradient.len() {
        *memory = gradient.iter().copied().map(start).collect();
    }
}

/// Each change gives an entry and its mirror image the same bits, so rounding cannot skew it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Symmetric {
    entries: Vec<f64>,
}

impl Symmetric {
    /// diagonal·I
    pub fn diagonal(size: usize, diagonal: f64) -> Self {
        let mut matrix = Self { entries: vec![0.0; size * size] };
        matrix.add_to_diagonal(diagonal);
        matrix
    }

    /// Its rows, which are its columns too.
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.entries.chunks_exact(self.entries.len().isqrt().max(1))
    }

    /// The BFGS update of an inverse Hessian, for a step `s` that changed the gradient by `y`.
    pub fn learn_curvature(&mut self, s: &[f64], y: &[f64]) {
        let sy = dot(s, y);
        let hy = self.times(y);
        let half = scaled((1.0 + dot(y, &hy) / sy) / (2.0 * sy), s);
        self.add_products(s, &plus(&half, -1.0 / sy, &hy));
    }

    /// Becomes diagonal·I, unless it has `size` rows already.
    pub fn start_if_stale(&mut self, size: usize, diagonal: f64) {
        if self.entries.len() != size * size {
            *self = Self::diagonal(size, diagonal);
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
        self.rows().map(|row| dot(row, vector)).collect()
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
