//! The mean squared error of a free run, as the optimisers see it.
//!
//! One of the objective's *rows* is a whole stretch, since no error within one can be had without
//! those before it. Stretches run side by side and are summed in order.

use faer::Mat;
use rayon::prelude::*;

use super::adjoint::squares_and_gradient;
use super::model::{Signals, Stretch, System, rows_in};
use super::sensitivity::each_derivative;
use super::simulation::{Simulation, WeightMatrices};
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::math::linalg::add_lower_gram;
use crate::math::net::lanes::vectorised;
use crate::math::optim::{Objective, Work};
use crate::math::stats::mean;
use crate::math::vector::add;

/// Errors whose derivatives are gathered before they are multiplied out.
const CHUNK_ERRORS: usize = 128;
/// Stretches go in at most this many groups, each of which holds a matrix of its own.
const GROUPS: usize = 8;

/// A system's errors on some stretches, as a function of its weights.
#[derive(Clone)]
pub struct FreeRunObjective<'a> {
    pub system: &'a System,
    pub data: Signals<'a>,
    pub stretches: &'a [Stretch],
    pub token: &'a CancelToken,
}

impl FreeRunObjective<'_> {
    fn errors_in(&self, stretch: &Stretch) -> usize {
        stretch.free.len() * self.system.wiring.outputs
    }

    /// The results of `work` on each group of the stretches at these places.
    fn in_groups<T: Send>(
        &self,
        places: &[usize],
        token: &CancelToken,
        start: impl Fn() -> T + Sync,
        work: impl Fn(&Stretch, &mut T) + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        token.begin(places.len());
        let group = |places: &[usize]| {
            let mut result = start();
            for &place in places {
                work(&self.stretches[place], &mut result);
                token.advance(1)?;
            }
            Ok(result)
        };
        places.par_chunks(places.len().div_ceil(GROUPS).max(1)).map(group).collect()
    }

    fn all(&self) -> Vec<usize> {
        (0..self.stretches.len()).collect()
    }

    /// The mean squared error of each output.
    pub fn losses(&self, w: &[f64]) -> Result<Vec<f64>, Cancelled> {
        let matrices = WeightMatrices::new(self.system, w);
        let zeros = || vec![0.0; self.system.wiring.outputs];
        let groups = self.in_groups(&self.all(), self.token, zeros, |stretch, squares| {
            let mut simulation = Simulation::new(&matrices, self.data, stretch);
            vectorised!(|simd| {
                for row in stretch.start..stretch.free.end {
                    simulation.step(simd, row);
                    for (output, squares) in squares.iter_mut().enumerate() {
                        if simulation.scores(row, output) {
                            *squares += simulation.error(row, output).powi(2);
                        }
                    }
                }
            });
        })?;
        let mut total = zeros();
        for squares in groups.iter() {
            add(&mut total, 1.0, squares);
        }
        let rows = rows_in(self.stretches).max(1) as f64;
        Ok(total.iter().map(|squares| squares / rows).collect())
    }

    /// The errors are at `w`, and their derivatives at `anchor` if there is one.
    fn gradient_over(
        &self,
        w: &[f64],
        anchor: Option<&[f64]>,
        places: &[usize],
        gradient: &mut [f64],
        token: &CancelToken,
    ) -> Result<f64, Cancelled> {
        let matrices = WeightMatrices::new(self.system, anchor.unwrap_or(w));
        let moved = anchor.map(|_| WeightMatrices::new(self.system, w));
        let zeros = || (0.0, vec![0.0; w.len()]);
        let groups = self.in_groups(places, token, zeros, |stretch, (squares, sums)| {
            let (of_stretch, slopes) =
                squares_and_gradient(&matrices, moved.as_ref(), self.data, stretch);
            *squares += of_stretch;
            add(sums, 1.0, &slopes);
        })?;
        let errors: usize = places.iter().map(|&at| self.errors_in(&self.stretches[at])).sum();
        let errors = errors.max(1) as f64;
        gradient.fill(0.0);
        for (_, sums) in groups.iter() {
            add(gradient, 1.0, sums);
        }
        for slope in gradient.iter_mut() {
            *slope /= errors;
        }
        Ok(groups.iter().map(|(squares, _)| squares).sum::<f64>() / errors)
    }

    /// The lower triangle of JᵀJ over the stretches at these places.
    fn products_over(&self, w: &[f64], places: &[usize]) -> Result<Mat<f64>, Cancelled> {
        let matrices = WeightMatrices::new(self.system, w);
        let zeros = || Mat::zeros(w.len(), w.len());
        let groups = self.in_groups(places, self.token, zeros, |stretch, products| {
            let mut chunk = Mat::zeros(w.len(), CHUNK_ERRORS);
            let mut filled = 0;
            each_derivative(&matrices, self.data, stretch, &mut |derivatives, _| {
                chunk.col_as_slice_mut(filled).copy_from_slice(derivatives);
                filled += 1;
                if filled == CHUNK_ERRORS {
                    add_lower_gram(products, chunk.transpose());
                    filled = 0;
                }
            });
            add_lower_gram(products, chunk.subcols(0, filled).transpose());
        })?;
        Ok(groups.into_iter().reduce(|sum, group| sum + group).unwrap_or_else(zeros))
    }
}

impl Objective for FreeRunObjective<'_> {
    fn rows(&self) -> usize {
        self.stretches.len()
    }

    fn error_count(&self) -> usize {
        self.stretches.iter().map(|stretch| self.errors_in(stretch)).sum()
    }

    fn is_squared_error(&self) -> bool {
        true
    }

    fn token(&self) -> &CancelToken {
        self.token
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        Ok(mean(&self.losses(w)?))
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        self.gradient_over(w, None, &self.all(), gradient, self.token)
    }

    fn anchored_gradient(
        &mut self,
        w: &[f64],
        anchor: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>, Cancelled> {
        self.gradient_over(w, Some(anchor), &self.all(), gradient, self.token).map(Some)
    }

    /// A pass waits on each row before it can begin the next, and JᵀJ does not.
    fn work(&self, weights: usize) -> Work {
        let errors = self.error_count().div_ceil(self.rows().max(1)) as f64;
        let weights = weights as f64;
        Work {
            gradient: errors * 25.0 * weights,
            gauss_newton: errors * weights * (weights + 200.0),
        }
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        uncancellable(|token| self.gradient_over(w, None, batch, gradient, token));
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.products_over(w, &self.all())
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let matrices = WeightMatrices::new(self.system, w);
        let mut rows = Vec::new();
        let mut errors = Vec::new();
        for stretch in batch.iter().map(|&place| &self.stretches[place]) {
            each_derivative(&matrices, self.data, stretch, &mut |derivatives, error| {
                rows.extend(derivatives);
                errors.push(error);
            });
        }
        (Mat::from_fn(errors.len(), w.len(), |i, j| rows[i * w.len() + j]), errors)
    }
}
