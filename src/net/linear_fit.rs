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

use faer::{Mat, MatRef};

use super::Activation;
use super::blocks::chunks;
use super::linalg::{Cholesky, add_product, add_to_diagonal, product};
use super::{Net, Rows, Shape};

const RIDGE: f64 = 1e-10;
const REFINEMENTS: usize = 4;
const CHUNK_ROWS: usize = 512;
/// What is left of the hidden layer's say: little enough to start at the fit, enough for a
/// gradient.
const HIDDEN_SHARE: f64 = 1e-3;

impl Net {
    /// The linear fit with a bias, as a network with no hidden layer.
    #[cfg(test)]
    pub fn least_squares(rows: Rows) -> Net {
        Net::linear_fit(rows, false)
    }

    fn linear_fit(rows: Rows, has_ridge: bool) -> Net {
        let (count, inputs) = rows.inputs.shape();
        let weight = |row: usize| rows.weight(row);
        let (centres, levels) = (means(rows.inputs, weight), means(rows.targets, weight));
        let gains = rows.inputs.col_iter().zip(&centres).map(|(column, centre)| {
            let squares = column.iter().enumerate().map(|(n, x)| weight(n) * (x - centre).powi(2));
            let length = squares.sum::<f64>().sqrt();
            if length > 0.0 { 1.0 / length } else { 0.0 }
        });
        let gains: Vec<f64> = gains.collect();
        let standardised = |first: usize, count: usize| {
            let roots: Vec<f64> = (first..first + count).map(|n| weight(n).sqrt()).collect();
            let x = |n: usize, a: usize| (rows.inputs[(first + n, a)] - centres[a]) * gains[a];
            let t = |n: usize, k: usize| rows.targets[(first + n, k)] - levels[k];
            (
                Mat::from_fn(count, inputs, |n, a| roots[n] * x(n, a)),
                Mat::from_fn(count, levels.len(), |n, k| roots[n] * t(n, k)),
            )
        };

        let mut slopes = Mat::zeros(inputs, levels.len());
        if count < inputs {
            let (x, t) = standardised(0, count);
            let mut gram = Mat::zeros(count, count);
            add_product(&mut gram, x.as_ref(), x.transpose(), 1.0);
            add_product(&mut slopes, x.transpose(), solve_singular(&gram, &t).as_ref(), 1.0);
        } else {
            let (mut gram, mut moments) = (Mat::zeros(inputs, inputs), slopes);
            let mut squares = 0.0;
            for span in chunks(0..count, CHUNK_ROWS) {
                let (x, t) = standardised(span.start, span.len());
                squares += t.squared_norm_l2();
                add_product(&mut gram, x.transpose(), x.as_ref(), 1.0);
                add_product(&mut moments, x.transpose(), t.as_ref(), 1.0);
            }
            slopes = solve_singular(&gram, &moments);
            if has_ridge && squares > 0.0 {
                let explained = (0..levels.len()).map(|k| {
                    product(slopes.col(k).as_mat().transpose(), moments.col(k).as_mat())[(0, 0)]
                });
                let unexplained = (1.0 - explained.sum::<f64>() / squares).max(0.0);
                add_to_diagonal(&mut gram, unexplained / count as f64);
                slopes = solve_singular(&gram, &moments);
            }
        }

        let mut weights = Vec::new();
        for (k, level) in levels.iter().enumerate() {
            let unit = (0..inputs).map(|a| slopes[(a, k)] * gains[a]);
            weights.extend(unit.clone());
            weights.push(level - unit.zip(&centres).map(|(slope, x)| slope * x).sum::<f64>());
        }
        Net { shape: Shape::affine(inputs, levels.len()), weights }
    }

    /// Whether it has a linear connection into linear outputs.
    pub fn can_start_from_linear_fit(&self) -> bool {
        self.shape.has_linear() && self.shape.output_stage().activation == Activation::Purelin
    }

    /// Gives the linear connection and the output biases the least-squares fit, and makes the other
    /// output weights tiny. A network with no linear connection stays as it is.
    pub fn start_from_linear_fit(&mut self, rows: Rows) {
        if !self.shape.has_linear() {
            return;
        }
        let (fit, inputs) = (Net::linear_fit(rows, true), self.shape.inputs());
        let stage = self.shape.output_stage();
        let units = self.weights[stage.weights()].chunks_mut(stage.features);
        for (unit, fit) in units.zip(fit.weights.chunks(inputs + 1)) {
            unit[..stage.inputs].iter_mut().for_each(|weight| *weight *= HIDDEN_SHARE);
            unit[stage.inputs] = fit[inputs];
            unit[stage.inputs + 1..].copy_from_slice(&fit[..inputs]);
        }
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
    use crate::net::Activation::{Purelin, Tansig};
    use crate::net::tests::{Case, assert_close};

    #[test]
    fn the_gradient_vanishes_at_the_fit() {
        let mut case = Case::new(5, &[(3, Purelin)], false, 1300, 1);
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
            let case = Case::new(40, &[(2, Purelin)], false, count, 3);
            let fit = Net::least_squares(case.rows());
            assert!(fit.is_finite());
            assert!((fit.predict(case.inputs.as_ref()) - &case.targets).norm_max() < 1e-9);
        }
    }

    #[test]
    fn nearly_collinear_inputs_start_with_moderate_slopes() {
        let mut case = Case::new(2, &[(3, Tansig), (1, Purelin)], true, 200, 2);
        for n in 0..200 {
            let input = case.inputs[(n, 0)];
            case.inputs[(n, 1)] = input + 1e-4 * case.inputs[(n, 1)];
            case.targets[(n, 0)] += 2.0 * input;
        }
        assert!(Net::least_squares(case.rows()).weights[0].abs() > 10.0);
        let mut net = case.net.clone();
        net.start_from_linear_fit(case.rows());
        net.weights.iter().rev().take(2).for_each(|&slope| assert_close(slope, 1.0, 0.05));
    }

    #[test]
    fn a_linear_connection_starts_at_the_fit() {
        let case = Case::new(3, &[(6, Tansig), (2, Purelin)], true, 50, 2);
        let (mut net, rows) = (case.net.clone(), case.rows());
        net.start_from_linear_fit(rows);
        let gap = net.predict(rows.inputs) - Net::least_squares(rows).predict(rows.inputs);
        assert!(gap.norm_max() > 0.0 && gap.norm_max() < 0.01);
    }
}
