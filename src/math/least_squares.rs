//! Least squares on any subset of a set of columns, from one pass over the rows.

use faer::Mat;

use super::linalg::{Cholesky, add_product};

const CHUNK_ROWS: usize = 256;
/// The share of each column's sum of squares that is added to it, as lags are nearly collinear.
const RIDGE: f64 = 1e-11;

/// The sums of products of some columns.
pub struct ProductSums {
    products: Mat<f64>,
    rows: usize,
}

/// One column fitted to some others.
pub struct Regression {
    pub slopes: Vec<f64>,
    /// The mean squared residual.
    pub variance: f64,
    rows: usize,
}

impl ProductSums {
    /// `fill` writes the values of a row. One that holds a NaN is passed over.
    pub fn of<R>(
        columns: usize,
        rows: impl Iterator<Item = R>,
        fill: impl Fn(R, &mut [f64]),
    ) -> Self {
        let mut moments = Self { products: Mat::zeros(columns, columns), rows: 0 };
        let mut chunk = Mat::zeros(columns, CHUNK_ROWS);
        let mut filled = 0;
        for row in rows {
            let values = chunk.col_as_slice_mut(filled);
            fill(row, values);
            if values.iter().all(|value| value.is_finite()) {
                filled += 1;
            }
            if filled == CHUNK_ROWS {
                moments.add(&chunk, std::mem::take(&mut filled));
            }
        }
        moments.add(&chunk, filled);
        moments
    }

    fn add(&mut self, chunk: &Mat<f64>, rows: usize) {
        let chunk = chunk.subcols(0, rows);
        add_product(&mut self.products, chunk, chunk.transpose(), 1.0);
        self.rows += rows;
    }

    /// How many rows went into the sums.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Least squares for the column `target` on `columns`.
    pub fn fit(&self, target: usize, columns: &[usize]) -> Regression {
        self.shrunk_fit(target, columns, RIDGE)
    }

    /// The same, with `ridge` times each column's sum of squares added to it.
    pub fn shrunk_fit(&self, target: usize, columns: &[usize], ridge: f64) -> Regression {
        let size = columns.len();
        let mut gram = Mat::from_fn(size, size, |i, j| self.products[(columns[i], columns[j])]);
        for i in 0..size {
            gram[(i, i)] = gram[(i, i)] * (1.0 + ridge) + 1e-18;
        }
        let right = Mat::from_fn(size, 1, |i, _| self.products[(columns[i], target)]);
        let slopes = match Cholesky::of(gram) {
            Some(factor) => factor.solve(&right).col_as_slice(0).to_vec(),
            None => vec![0.0; size],
        };
        let total = self.products[(target, target)];
        let explained: f64 = slopes.iter().zip(right.col_as_slice(0)).map(|(b, m)| b * m).sum();
        let residual = (total - explained).max(RIDGE * total).max(f64::MIN_POSITIVE);
        Regression { slopes, variance: residual / self.rows.max(1) as f64, rows: self.rows }
    }
}

impl Regression {
    /// Akaike's criterion, corrected for small samples (Hurvich and Tsai, 1989).
    pub fn aicc(&self) -> f64 {
        let n = self.rows as f64;
        let k = self.slopes.len() as f64 + 1.0;
        if n <= k + 1.0 {
            return f64::INFINITY;
        }
        n * self.variance.ln() + 2.0 * k * n / (n - k - 1.0)
    }

    /// Schwarz's criterion, which admits a term only on stronger evidence.
    pub fn bic(&self) -> f64 {
        let n = self.rows as f64;
        n * self.variance.ln() + self.slopes.len() as f64 * n.ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_fitted_past_a_row_with_a_gap() {
        // y = 0.5 + 1.5·x leaves the residuals 0.5, −1 and 0.5.
        let rows = [[1.0, 0.0, 1.0], [1.0, 1.0, 1.0], [1.0, f64::NAN, 9.0], [1.0, 2.0, 4.0]];
        let moments = ProductSums::of(3, rows.iter(), |row, values| values.copy_from_slice(row));
        let Regression { slopes, variance, rows } = moments.fit(2, &[0, 1]);
        assert_eq!(rows, 3);
        assert!((slopes[0] - 0.5).abs() < 1e-9 && (slopes[1] - 1.5).abs() < 1e-9);
        assert!((variance - 0.5).abs() < 1e-9);
    }
}
