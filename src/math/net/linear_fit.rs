//! The least-squares linear fit: a start for a network with a linear connection.
//!
//! With X the inputs, centred and scaled to length 1, and T the centred targets (both times the
//! roots of the row weights), the slopes solve XᵀX·B = XᵀT. With fewer rows than inputs they are
//! B = Xᵀ·A with XXᵀ·A = T. Either matrix may be singular, so it is factored with a tiny ridge, and
//! a few rounds of refinement take the ridge's bias out again. Collinear inputs share their slope.
//!
//! Inputs that are only nearly collinear get huge slopes of opposite sign from the noise. That is
//! the least-squares fit, but no place to start from, so a start has a true ridge: the noise's
//! variance over the targets' sum of squares, which is nothing if the fit is exact.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::blocks::chunks;
use super::{Activation, Net, Rows, Shape};
use crate::math::linalg::{Cholesky, add_product, add_to_diagonal, product};

const RIDGE: f64 = 1e-10;
const REFINEMENTS: usize = 4;
const CHUNK_ROWS: usize = 512;
/// Multiplies the weights on the hidden units: small enough to start at the fit, and large enough
/// to leave them a gradient.
const HIDDEN_SHARE: f64 = 1e-3;

impl Net {
    /// The linear fit with a bias, as a network with no hidden layer.
    #[cfg(test)]
    pub fn least_squares(rows: Rows) -> Net {
        Net::linear_fit(rows, false)
    }

    fn linear_fit(rows: Rows, has_ridge: bool) -> Net {
        let scaling = Scaling::of(rows);
        let (count, inputs) = rows.inputs.shape();
        let slopes =
            if count < inputs { scaling.wide_slopes() } else { scaling.tall_slopes(has_ridge) };

        let mut weights = Vec::new();
        for (k, level) in scaling.levels.iter().enumerate() {
            let unit: Vec<f64> = (0..inputs).map(|a| slopes[(a, k)] * scaling.gains[a]).collect();
            let at_centre: f64 =
                unit.iter().zip(&scaling.centres).map(|(slope, x)| slope * x).sum();
            weights.extend(unit);
            weights.push(level - at_centre);
        }
        Net { shape: Shape::affine(inputs, scaling.levels.len()), weights }
    }

    /// Whether it has a linear connection into linear outputs.
    pub fn can_start_from_linear_fit(&self) -> bool {
        self.shape.has_linear() && self.shape.output_layout().activation == Activation::Purelin
    }

    /// Gives the linear connection and the output biases the least-squares fit, and makes the other
    /// output weights tiny. A network with no linear connection stays as it is.
    pub fn start_from_linear_fit(&mut self, rows: Rows) {
        if !self.shape.has_linear() {
            return;
        }
        let fit = Net::linear_fit(rows, true);
        let inputs = self.shape.inputs();
        let layout = self.shape.output_layout();
        let units = self.weights[layout.weights()].chunks_mut(layout.features);
        for (unit, fit) in units.zip(fit.weights.chunks(inputs + 1)) {
            for weight in unit[..layout.inputs].iter_mut() {
                *weight *= HIDDEN_SHARE;
            }
            unit[layout.inputs] = fit[inputs];
            unit[layout.inputs + 1..].copy_from_slice(&fit[..inputs]);
        }
    }
}

/// Some rows, with what turns them into X and T.
struct Scaling<'a> {
    rows: Rows<'a>,
    /// The inputs' means.
    centres: Vec<f64>,
    /// One over the length of each centred input; 0 for a constant.
    gains: Vec<f64>,
    /// The targets' means.
    levels: Vec<f64>,
}

impl<'a> Scaling<'a> {
    fn of(rows: Rows<'a>) -> Self {
        let weight = |row: usize| rows.weight(row);
        let centres = means(rows.inputs, weight);
        let mut gains = Vec::new();
        for (column, centre) in rows.inputs.col_iter().zip(&centres) {
            let squares = column.iter().enumerate().map(|(n, x)| weight(n) * (x - centre).powi(2));
            let length = squares.sum::<f64>().sqrt();
            gains.push(if length > 0.0 { 1.0 / length } else { 0.0 });
        }
        Self { rows, centres, gains, levels: means(rows.targets, weight) }
    }

    /// These rows of X and of T.
    fn scaled(&self, span: Range<usize>) -> (Mat<f64>, Mat<f64>) {
        let Self { rows, centres, gains, levels } = self;
        let roots: Vec<f64> = span.clone().map(|n| rows.weight(n).sqrt()).collect();
        let x = |n: usize, a: usize| (rows.inputs[(span.start + n, a)] - centres[a]) * gains[a];
        let t = |n: usize, k: usize| rows.targets[(span.start + n, k)] - levels[k];
        (
            Mat::from_fn(span.len(), centres.len(), |n, a| roots[n] * x(n, a)),
            Mat::from_fn(span.len(), levels.len(), |n, k| roots[n] * t(n, k)),
        )
    }

    /// B from XXᵀ, for fewer rows than inputs.
    fn wide_slopes(&self) -> Mat<f64> {
        let (count, inputs) = self.rows.inputs.shape();
        let (x, t) = self.scaled(0..count);
        let mut gram = Mat::zeros(count, count);
        add_product(&mut gram, &x, x.transpose(), 1.0);
        let mut slopes = Mat::zeros(inputs, t.ncols());
        add_product(&mut slopes, x.transpose(), solve_singular(&gram, &t), 1.0);
        slopes
    }

    /// B from XᵀX, which is summed a chunk of rows at a time.
    fn tall_slopes(&self, has_ridge: bool) -> Mat<f64> {
        let (count, inputs) = self.rows.inputs.shape();
        let mut gram = Mat::zeros(inputs, inputs);
        let mut moments = Mat::zeros(inputs, self.levels.len());
        let mut squares = 0.0;
        for span in chunks(0..count, CHUNK_ROWS) {
            let (x, t) = self.scaled(span);
            squares += t.squared_norm_l2();
            add_product(&mut gram, x.transpose(), &x, 1.0);
            add_product(&mut moments, x.transpose(), &t, 1.0);
        }
        let slopes = solve_singular(&gram, &moments);
        if has_ridge && squares > 0.0 {
            let of_target =
                |k| product(slopes.subcols(k, 1).transpose(), moments.subcols(k, 1))[(0, 0)];
            let explained: f64 = (0..self.levels.len()).map(of_target).sum();
            let unexplained = (1.0 - explained / squares).max(0.0);
            add_to_diagonal(&mut gram, unexplained / count as f64);
            return solve_singular(&gram, &moments);
        }
        slopes
    }
}

/// Each column's weighted mean, measured from its first value so that a constant's is exact.
fn means(matrix: MatRef<f64>, weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let total = (0..matrix.nrows()).map(&weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let means = matrix.col_iter().map(|column| {
        let first = column.iter().next().copied().unwrap_or(0.0);
        first + column.iter().enumerate().map(|(n, x)| weight(n) * (x - first)).sum::<f64>() / total
    });
    means.collect()
}

/// Solves a positive semi-definite system. One that is not finite gets zeros.
fn solve_singular(gram: &Mat<f64>, right: &Mat<f64>) -> Mat<f64> {
    let size = gram.nrows();
    let ridge = RIDGE * (0..size).map(|i| gram[(i, i)]).fold(1.0, f64::max);
    let mut shifted = gram.clone();
    add_to_diagonal(&mut shifted, ridge);
    let mut solution = Mat::zeros(size, right.ncols());
    if let Some(factor) = Cholesky::of(shifted) {
        for _ in 0..REFINEMENTS {
            let mut residual = right.clone();
            add_product(&mut residual, gram, &solution, -1.0);
            solution += factor.solve(residual);
        }
    }
    solution
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::Activation::{Purelin, Tansig};
    use crate::math::net::tests::{RandomNet, assert_close};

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
        let rows = Rows { inputs: inputs.as_ref(), targets: targets.as_ref(), weights: None };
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
}
