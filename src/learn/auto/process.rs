//! A Gaussian process with a width for each input.
//!
//! Its covariance is s²·(K + noise·I), where K holds the responses of radial units. The widths and
//! the noise maximise the evidence (Rasmussen and Williams, *Gaussian Processes for Machine
//! Learning*, section 5.4.1), with s² at its best for each output:
//!
//! ```text
//! cost = ½·mean over outputs of n·ln(tᵀa) + ½·ln det(K + noise·I)        a = (K + noise·I)⁻¹·t
//! ```
//!
//! Each step of that search sees one batch of rows, so it costs the same on any table (Chen and
//! others, "Stochastic gradient descent in correlated settings", 2020).

use faer::linalg::matmul::matmul;
use faer::{Accum, ColRef, Mat, MatRef, Par};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::learn::network::feature_map::{Profile, squared_distances};
use crate::math::linalg::{Cholesky, add_product, add_to_diagonal, centred, stacked};
use crate::math::net::Rows;
use crate::math::vector::dot;

/// The rows that one step of the search sees.
const BATCH: usize = 200;
/// How far a logarithm moves in a step, until the steps begin to shrink.
const RATE: f64 = 0.25;
const LEAST_NOISE: f64 = 1e-7;
/// For a process that is asked for its doubt as well as its mean.
const THOROUGH: KernelSearch =
    KernelSearch { profile: Profile::Gaussian, steps: 150, likeness: 1.0 };

/// A process that has been told some values, and knows how sure it is of all others.
pub struct Process {
    kernel: Kernel,
    /// Those that it has been told of, times the gains.
    points: Mat<f64>,
    /// Of their covariance.
    factor: Cholesky,
    /// The a of the formula above. Points that were only promised have none.
    solution: Vec<f64>,
    level: f64,
    /// s²
    variance: f64,
}

impl Process {
    /// For a few hundred rows at most. None if their covariance is singular.
    pub fn fit(inputs: MatRef<f64>, values: &[f64]) -> Option<Self> {
        let (targets, means) = centred(ColRef::from_slice(values).as_mat());
        let weights = vec![1.0; values.len()];
        let rows = Rows::weighted(inputs, targets.as_ref(), &weights);
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let kernel = uncancellable(|token| THOROUGH.run(rows, rng, token));
        let points = kernel.points(inputs);
        let factor =
            factorise(kernel.profile.responses(points.as_ref(), points.as_ref()), kernel.noise())?;
        let solution = factor.solve(&targets).col_as_slice(0).to_vec();
        let variance = dot(&solution, targets.col_as_slice(0)) / values.len() as f64;
        Some(Self { kernel, points, factor, solution, level: means[0], variance })
    }

    /// The mean and the standard deviation of the true value at one row of inputs.
    pub fn at(&self, input: MatRef<f64>) -> (f64, f64) {
        let point = self.kernel.points(input);
        let responses = self.kernel.profile.responses(self.points.as_ref(), point.as_ref());
        let explained =
            dot(self.factor.solve(&responses).col_as_slice(0), responses.col_as_slice(0));
        let of_told = &responses.col_as_slice(0)[..self.solution.len()];
        let deviation = (self.variance * (1.0 - explained).max(0.0)).sqrt();
        (self.level + dot(of_told, &self.solution), deviation)
    }

    /// Lowers the doubt as a measurement at this row will, and leaves the mean as it is.
    pub fn promise(&mut self, input: MatRef<f64>) {
        let points = stacked(&[&self.points, &self.kernel.points(input)]);
        let responses = self.kernel.profile.responses(points.as_ref(), points.as_ref());
        if let Some(factor) = factorise(responses, self.kernel.noise()) {
            self.points = points;
            self.factor = factor;
        }
    }
}

/// The covariance function, in the numbers that the search moves.
pub(super) struct Kernel {
    pub profile: Profile,
    /// The logarithms of each input's gain, and last of the noise.
    pub logs: Vec<f64>,
}

/// How a kernel is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct KernelSearch {
    pub profile: Profile,
    pub steps: i32,
    /// The precision of a prior that draws the widths' logarithms together.
    pub likeness: f64,
}

impl KernelSearch {
    /// Finds the gains and the noise by Adam, with short memories to suit so few steps.
    pub fn run(
        self,
        rows: Rows,
        rng: &mut impl Rng,
        token: &CancelToken,
    ) -> Result<Kernel, Cancelled> {
        let Self { profile, steps, likeness } = self;
        let inputs = rows.inputs;
        let (count, width) = inputs.shape();
        let mut logs = vec![(0.3 / (width as f64).sqrt()).ln(); width];
        logs.push(0.05_f64.ln());
        let mut kernel = Kernel { profile, logs };
        let batch = count.min(BATCH);
        let mut order: Vec<usize> = (0..count).collect();
        let mut moments = vec![[0.0; 2]; width + 1];
        for step in 1..=steps {
            token.check()?;
            order.shuffle(rng);
            if batch < count && step % 2 == 0 {
                // Rows drawn at random lie too far apart to tell fine detail from noise.
                let points = kernel.points(inputs);
                let squares = squared_distances(points.as_ref(), points.subrows(order[0], 1));
                order.select_nth_unstable_by(batch, |&a, &b| {
                    squares[(a, 0)].total_cmp(&squares[(b, 0)])
                });
            }
            let picked = rows.pick(&order[..batch], &[1.0; BATCH]);
            let Some(mut gradient) = kernel.gradient(picked.rows()) else {
                kernel.logs[width] += 1.0;
                continue;
            };
            // A prior draws the gains together, which matters where inputs are many and rows few.
            let typical = kernel.logs[..width].iter().sum::<f64>() / width as f64;
            let pull = likeness * batch as f64 / count as f64;
            for (slope, log) in gradient.iter_mut().zip(&kernel.logs[..width]) {
                *slope += pull * (log - typical);
            }
            let rate = RATE * (2.0 - 2.0 * f64::from(step - 1) / f64::from(steps)).min(1.0);
            kernel.take_adam_step(&gradient, &mut moments, step, rate);
        }
        Ok(kernel)
    }
}

impl Kernel {
    /// `moments` has the running mean of each slope and of its square. Steps count from 1.
    fn take_adam_step(&mut self, gradient: &[f64], moments: &mut [[f64; 2]], step: i32, rate: f64) {
        let noise = self.logs.len() - 1;
        for (at, [mean, square]) in moments.iter_mut().enumerate() {
            *mean = 0.7 * *mean + 0.3 * gradient[at];
            *square = 0.9 * *square + 0.1 * gradient[at].powi(2);
            let size = (*square / (1.0 - 0.9_f64.powi(step))).sqrt() + 0.1;
            // The noise has further to go than any width.
            let stride = if at == noise { 2.0 } else { 1.0 };
            self.logs[at] -= rate * stride * *mean / size;
        }
        self.logs[noise] = self.logs[noise].max(LEAST_NOISE.ln());
    }

    pub fn gains(&self) -> Vec<f64> {
        self.logs[..self.logs.len() - 1].iter().map(|log| log.exp()).collect()
    }

    pub fn noise(&self) -> f64 {
        self.logs[self.logs.len() - 1].exp()
    }

    /// The inputs times their gains.
    pub fn points(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let gains = self.gains();
        Mat::from_fn(inputs.nrows(), gains.len(), |row, a| inputs[(row, a)] * gains[a])
    }

    /// The gradient by `logs` of the cost on some rows; none if their covariance is singular.
    fn gradient(&self, rows: Rows) -> Option<Vec<f64>> {
        let Rows { inputs, targets, .. } = rows;
        let count = inputs.nrows();
        let points = self.points(inputs);
        let squares = squared_distances(points.as_ref(), points.as_ref());
        let mut responses = squares.clone();
        for j in 0..count {
            self.profile.respond(&mut responses.col_as_slice_mut(j)[j..]);
        }
        let mut covariance = responses.clone();
        for row in 0..count {
            covariance[(row, row)] += self.noise() / rows.weight(row);
        }
        let factor = Cholesky::of(covariance)?;

        // Twice the cost's derivative by the covariance: its inverse, less n·a·aᵀ/(tᵀa).
        let mut slopes = factor.inverse();
        let mut solution = factor.solve(targets);
        for (mut a, t) in solution.col_iter_mut().zip(targets.col_iter()) {
            let fit: f64 = a.as_ref().iter().zip(t.iter()).map(|(a, t)| a * t).sum();
            a *= (count as f64 / targets.ncols() as f64 / fit.max(1e-100)).sqrt();
        }
        add_product(&mut slopes, &solution, solution.transpose(), -1.0);
        let on_diagonal = (0..count).map(|row| slopes[(row, row)] / rows.weight(row));
        let by_noise = 0.5 * self.noise() * on_diagonal.sum::<f64>();

        // Now by each r², below the diagonal; and r² = Σ (pᵢ − pⱼ)² has the slope 2·(pᵢ − pⱼ)².
        let mut totals = vec![0.0; count];
        for j in 0..count {
            let (above, below) = slopes.col_as_slice_mut(j).split_at_mut(j + 1);
            above.fill(0.0);
            let pairs =
                responses.col_as_slice(j)[j + 1..].iter().zip(&squares.col_as_slice(j)[j + 1..]);
            for ((slope, total), (response, &square)) in
                below.iter_mut().zip(&mut totals[j + 1..]).zip(pairs)
            {
                *slope *= response * self.profile.log_slope(square);
                *total += *slope;
            }
            totals[j] += below.iter().sum::<f64>();
        }
        let mut crossed = Mat::zeros(count, points.ncols());
        matmul(&mut crossed, Accum::Replace, &slopes, &points, 2.0, Par::Seq);
        let by_gain = |a: usize| {
            let term = |i: usize| points[(i, a)] * (totals[i] * points[(i, a)] - crossed[(i, a)]);
            2.0 * (0..count).map(term).sum::<f64>()
        };
        Some((0..points.ncols()).map(by_gain).chain([by_noise]).collect())
    }
}

/// Factorises the responses with noise on the diagonal. Only their lower triangle is read.
pub(super) fn factorise(mut responses: Mat<f64>, noise: f64) -> Option<Cholesky> {
    add_to_diagonal(&mut responses, noise);
    Cholesky::of(responses)
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn doubt_is_slight_among_the_rows_and_where_one_is_promised() {
        let inputs = Mat::from_fn(12, 1, |row, _| row as f64 / 3.0);
        let values = Vec::from_iter(inputs.col(0).iter().map(|x| x.sin()));
        let mut process = Process::fit(inputs.as_ref(), &values).unwrap();
        let (mean, deviation) = process.at(mat![[1.5]].as_ref());
        assert!((mean - 1.5_f64.sin()).abs() < 1e-3 && deviation < 1e-3, "{mean} ± {deviation}");

        let far = mat![[12.0]];
        let (mean, deviation) = process.at(far.as_ref());
        process.promise(far.as_ref());
        let (mean_after, deviation_after) = process.at(far.as_ref());
        assert!(deviation > 0.3 && deviation_after < 0.01 && (mean - mean_after).abs() < 1e-9);
    }

    #[test]
    fn the_gradient_is_that_of_the_evidence() {
        let inputs = Mat::from_fn(12, 2, |row, a| ((row * (3 + a)) as f64).sin());
        let targets = Mat::from_fn(12, 2, |row, k| ((row + k) as f64).cos());
        let weights = Vec::from_iter((1..=12).map(|row| f64::from(row) / 6.0));
        let rows = Rows::weighted(inputs.as_ref(), targets.as_ref(), &weights);
        let cost = |kernel: &Kernel| {
            let points = kernel.points(inputs.as_ref());
            let mut responses = squared_distances(points.as_ref(), points.as_ref());
            for j in 0..12 {
                kernel.profile.respond(responses.col_as_slice_mut(j));
            }
            for (row, weight) in weights.iter().enumerate() {
                responses[(row, row)] += kernel.noise() / weight;
            }
            let factor = factorise(responses, 0.0).unwrap();
            let fits = targets.transpose() * factor.solve(&targets);
            3.0 * (fits[(0, 0)] * fits[(1, 1)]).ln()
                + (0..12).map(|i| factor.lower()[(i, i)].ln()).sum::<f64>()
        };
        for profile in [Profile::Gaussian, Profile::Peaked] {
            let moved = |at: usize, by: f64| {
                let mut logs = vec![0.2, -0.4, -2.0];
                logs[at] += by;
                Kernel { profile, logs }
            };
            let gradient = moved(0, 0.0).gradient(rows).unwrap();
            for (at, slope) in gradient.into_iter().enumerate() {
                let expected = (cost(&moved(at, 1e-4)) - cost(&moved(at, -1e-4))) / 2e-4;
                assert!((slope - expected).abs() < 1e-5, "{profile:?} {at}: {slope}, {expected}");
            }
        }
    }
}
