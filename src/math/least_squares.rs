//! Linear least squares, by the normal equations.
//!
//! - [`Ridge`] fits all the targets to all the inputs of some rows, under one penalty after another.
//!   It gives the linear baseline, and the start of a net that has a linear connection.
//! - [`ProductSums`] fits any column to any subset of the others, which is how lags are chosen.
//!
//! These square the condition of the columns. Where that is too great, as among overlapping radial
//! units, [`super::linalg::Svd::solve`] serves instead.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::linalg::{Cholesky, add_product, add_to_diagonal, gram, product};
use super::net::{Activation, Layer, Net, Rows, chunks};

const CHUNK_ROWS: usize = 256;
/// The share of each column's sum of squares that is added to it, as lags are nearly collinear.
const RIDGE: f64 = 1e-11;
/// The shift that lets a singular matrix be factored, as a share of its greatest diagonal entry.
const SINGULAR_SHIFT: f64 = 1e-10;
const REFINEMENTS: usize = 4;
/// Multiplies the weights on the hidden units: small enough to start at the fit, and large enough
/// to leave them a gradient.
const HIDDEN_SHARE: f64 = 1e-3;

/// The normal equations of some rows.
///
/// With X the centred inputs and T the centred targets, both times the roots of the rows' weights,
/// the slopes are (XᵀX + λI)⁻¹XᵀT. With fewer rows than inputs they are Xᵀ(XXᵀ + λI)⁻¹T, from the
/// smaller system.
pub struct Ridge {
    gram: Mat<f64>,
    right: Mat<f64>,
    /// X, only where it is wide.
    wide: Option<Mat<f64>>,
    /// The sum of the squares in T.
    squares: f64,
    input_means: Vec<f64>,
    target_means: Vec<f64>,
    /// What each input is multiplied by.
    gains: Vec<f64>,
}

impl Ridge {
    /// With the penalty on the slopes as they are.
    pub fn of(rows: Rows) -> Self {
        Self::with_gains(rows, |_| 1.0)
    }

    /// With each column of X scaled to length 1, so that collinear inputs share their effect.
    fn of_unit_columns(rows: Rows) -> Self {
        Self::with_gains(rows, |length| if length > 0.0 { 1.0 / length } else { 0.0 })
    }

    fn with_gains(rows: Rows, gain_for_length: fn(f64) -> f64) -> Self {
        let (count, width) = rows.inputs.shape();
        let input_means = weighted_means(rows.inputs, rows);
        let target_means = weighted_means(rows.targets, rows);
        let x = |n: usize, a: usize| rows.inputs[(n, a)] - input_means[a];
        let t = |n: usize, k: usize| rows.targets[(n, k)] - target_means[k];
        let length = |a| (0..count).map(|n| rows.weight(n) * x(n, a).powi(2)).sum::<f64>().sqrt();
        let gains: Vec<f64> = (0..width).map(|a| gain_for_length(length(a))).collect();
        let scaled = |span: Range<usize>| {
            let roots: Vec<f64> = span.clone().map(|n| rows.weight(n).sqrt()).collect();
            let input = |n: usize, a: usize| roots[n] * (x(span.start + n, a) * gains[a]);
            let target = |n: usize, k: usize| roots[n] * t(span.start + n, k);
            (
                Mat::from_fn(span.len(), width, input),
                Mat::from_fn(span.len(), target_means.len(), target),
            )
        };

        if count < width {
            let (x, right) = scaled(0..count);
            let gram = gram(x.transpose());
            let squares = right.squared_norm_l2();
            return Self { gram, right, wide: Some(x), squares, input_means, target_means, gains };
        }
        let mut gram = Mat::zeros(width, width);
        let mut right = Mat::zeros(width, target_means.len());
        let mut squares = 0.0;
        for (x, t) in chunks(0..count, 2 * CHUNK_ROWS).map(scaled) {
            squares += t.squared_norm_l2();
            add_product(&mut gram, x.transpose(), &x, 1.0);
            add_product(&mut right, x.transpose(), &t, 1.0);
        }
        Self { gram, right, wide: None, squares, input_means, target_means, gains }
    }

    /// The fit under a penalty λ, which may be 0, as a net with no hidden layer.
    pub fn fit(&self, penalty: f64) -> Net {
        let mut slopes = self.slopes(penalty);
        let mut biases = Vec::new();
        for (output, level) in self.target_means.iter().enumerate() {
            let unit = slopes.col_as_slice_mut(output);
            for (slope, gain) in unit.iter_mut().zip(&self.gains) {
                *slope *= gain;
            }
            let at_means = unit.iter().zip(&self.input_means).map(|(slope, x)| slope * x);
            biases.push(level - at_means.sum::<f64>());
        }
        Net::affine(slopes.as_ref(), &biases)
    }

    /// The system may be singular, so it is factored with a tiny shift, and a few refinements take
    /// the shift's bias out again. One that is not finite gets zeros.
    fn slopes(&self, penalty: f64) -> Mat<f64> {
        let mut system = self.gram.clone();
        add_to_diagonal(&mut system, penalty);
        let greatest = system.diagonal().column_vector().iter().copied().fold(1.0, f64::max);
        let mut shifted = system.clone();
        add_to_diagonal(&mut shifted, SINGULAR_SHIFT * greatest);
        let mut solution = Mat::zeros(system.nrows(), self.right.ncols());
        if let Some(factor) = Cholesky::of(shifted) {
            for _ in 0..REFINEMENTS {
                let mut residual = self.right.clone();
                add_product(&mut residual, &system, &solution, -1.0);
                solution += factor.solve(residual);
            }
        }
        match &self.wide {
            Some(x) => product(x.transpose(), solution),
            None => solution,
        }
    }

    /// The share of the targets' squares that least squares leaves.
    fn unexplained(&self) -> f64 {
        if self.wide.is_some() || self.squares == 0.0 {
            return 0.0;
        }
        let slopes = self.slopes(0.0);
        let of_target =
            |k| product(slopes.subcols(k, 1).transpose(), self.right.subcols(k, 1))[(0, 0)];
        let explained: f64 = (0..slopes.ncols()).map(of_target).sum();
        (1.0 - explained / self.squares).max(0.0)
    }
}

/// Each column's mean under the weights of `rows`, measured from its first value so that a
/// constant's is exact.
fn weighted_means(matrix: MatRef<f64>, rows: Rows) -> Vec<f64> {
    let total = (0..matrix.nrows()).map(|n| rows.weight(n)).sum::<f64>().max(f64::MIN_POSITIVE);
    let means = matrix.col_iter().map(|column| {
        let first = column.iter().next().copied().unwrap_or(0.0);
        let offsets = column.iter().enumerate().map(|(n, x)| rows.weight(n) * (x - first));
        first + offsets.sum::<f64>() / total
    });
    means.collect()
}

impl Net {
    /// The linear fit with a bias, as a network with no hidden layer.
    #[cfg(test)]
    pub fn least_squares(rows: Rows) -> Net {
        Ridge::of_unit_columns(rows).fit(0.0)
    }

    /// Whether it has a linear connection into linear outputs.
    pub fn can_start_from_linear_fit(&self) -> bool {
        let is_linear = |layer: &Layer| layer.activation == Activation::Purelin;
        self.shape.has_linear() && self.shape.layers().last().is_some_and(is_linear)
    }

    /// Gives the linear connection and the output biases a linear fit, and makes the other output
    /// weights tiny. A network with no linear connection stays as it is.
    ///
    /// Under plain least squares, nearly collinear inputs get huge slopes of opposite sign from the
    /// noise, which is no place to start from. So the penalty is the noise's variance over the
    /// targets' sum of squares, which is nothing if the fit is exact.
    pub fn start_from_linear_fit(&mut self, rows: Rows) {
        if !self.shape.has_linear() {
            return;
        }
        let ridge = Ridge::of_unit_columns(rows);
        let fit = ridge.fit(ridge.unexplained() / rows.inputs.nrows().max(1) as f64);
        let inputs = self.shape.inputs();
        let units = self.output_units_mut();
        for ((on_hidden, bias, on_inputs), fit) in units.zip(fit.weights.chunks(inputs + 1)) {
            for weight in on_hidden {
                *weight *= HIDDEN_SHARE;
            }
            *bias = fit[inputs];
            on_inputs.copy_from_slice(&fit[..inputs]);
        }
    }
}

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
    use crate::math::net::Activation::{Purelin, Tansig};
    use crate::math::net::tests::{RandomNet, assert_close};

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

    #[test]
    fn the_gradient_vanishes_at_the_fit() {
        let mut case = RandomNet::new(5, &[(3, Purelin)], false, 1300, 1);
        case.net = Net::least_squares(case.rows());
        assert!(case.gradient().1.iter().all(|slope| slope.abs() < 1e-13));
    }

    #[test]
    fn collinear_inputs_share_a_slope_and_constants_get_none() {
        let inputs = Mat::from_fn(30, 3, |n, a| [1e6 + n as f64, 0.1, 2.0 * n as f64][a]);
        let targets = Mat::from_fn(30, 1, |n, _| 4.0 * n as f64 + 7.0);
        let rows = Rows::new(inputs.as_ref(), targets.as_ref());
        let fit = Net::least_squares(rows);
        for (found, expected) in fit.weights.iter().zip([2.0, 0.0, 1.0]) {
            assert_close(*found, expected, 1e-4);
        }
        assert!((fit.predict(rows.inputs) - &targets).norm_max() < 1e-8);
    }

    #[test]
    fn fewer_rows_than_inputs_are_fitted_exactly() {
        for count in [0, 1, 6, 40] {
            let case = RandomNet::new(40, &[(2, Purelin)], false, count, 3);
            let fit = Net::least_squares(case.rows());
            assert!(fit.is_finite());
            assert!((fit.predict(case.inputs.as_ref()) - &case.targets).norm_max() < 1e-9);
        }
    }

    #[test]
    fn nearly_collinear_inputs_start_with_moderate_slopes() {
        let mut case = RandomNet::new(2, &[(3, Tansig), (1, Purelin)], true, 200, 2);
        for n in 0..200 {
            let input = case.inputs[(n, 0)];
            case.inputs[(n, 1)] = input + 1e-4 * case.inputs[(n, 1)];
            case.targets[(n, 0)] += 2.0 * input;
        }
        assert!(Net::least_squares(case.rows()).weights[0].abs() > 10.0);
        let mut net = case.net.clone();
        net.start_from_linear_fit(case.rows());
        for &slope in net.weights.iter().rev().take(2) {
            assert_close(slope, 1.0, 0.05);
        }
    }

    #[test]
    fn a_linear_connection_starts_at_the_fit() {
        let case = RandomNet::new(3, &[(6, Tansig), (2, Purelin)], true, 50, 2);
        let mut net = case.net.clone();
        let rows = case.rows();
        net.start_from_linear_fit(rows);
        let gap = net.predict(rows.inputs) - Net::least_squares(rows).predict(rows.inputs);
        assert!(gap.norm_max() > 0.0 && gap.norm_max() < 0.01);
    }

    #[test]
    fn a_ridge_shrinks_the_slope_as_the_formula_says_in_either_form() {
        // Σx² = 2 and Σx·t = 4 about the means, so under λ = 2 the slope is 1 and the bias 3 − 1.
        let mut inputs = faer::mat![[0.0], [1.0], [2.0]];
        let targets = faer::mat![[1.0], [3.0], [5.0]];
        for width in [1, 5] {
            inputs.resize_with(3, width, |_, _| 0.0);
            let rows = Rows::new(inputs.as_ref(), targets.as_ref());
            let weights = Ridge::of(rows).fit(2.0).weights;
            assert!((weights[0] - 1.0).abs() < 1e-12 && (weights[width] - 2.0).abs() < 1e-12);
        }
    }
}
