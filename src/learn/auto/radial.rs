//! An exact radial net: a unit on every row, and a width for each input.
//!
//! It is the mean of a Gaussian process with the covariance s²·(K + noise·I), where K holds the
//! units' responses. The widths and the noise maximise the evidence (Rasmussen and Williams,
//! *Gaussian Processes for Machine Learning*, section 5.4.1), with s² at its best for each output:
//!
//! ```text
//! cost = ½·mean over outputs of n·ln(tᵀa) + ½·ln det(K + noise·I)        a = (K + noise·I)⁻¹·t
//! ```
//!
//! Each step of that search sees one batch of rows, so it costs the same on any table (Chen and
//! others, "Stochastic gradient descent in correlated settings", 2020).

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rand::seq::{SliceRandom, index};

use super::fitting::{Fitted, Fitting};
use crate::cancel::Cancelled;
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{
    FeatureMap, Profile, RadialUnits, Warp, squared_distances,
};
use crate::math::linalg::{Cholesky, add_product, add_to_diagonal, centred, select_rows, to_rows};
use crate::math::net::Net;

/// The rows that one step of the search sees.
const BATCH: usize = 200;
/// How far a logarithm moves in a step, until the steps begin to shrink.
const RATE: f64 = 0.25;
const LEAST_NOISE: f64 = 1e-7;

/// The size of a net, and how its widths are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RadialSettings {
    pub profile: Profile,
    /// With more rows than this, the units sit on a sample of them.
    pub most_units: usize,
    /// Of the search for the widths.
    pub steps: i32,
    /// The precision of a prior that draws the widths' logarithms together.
    pub likeness: f64,
}

/// Fits a net; none if its equations cannot be solved.
pub fn fit(settings: RadialSettings, mut fitting: Fitting) -> Result<Option<Fitted>, Cancelled> {
    let RadialSettings { profile, most_units, .. } = settings;
    let warp = Warp::fit(fitting.fit.inputs);
    let count = fitting.fit.inputs.nrows();
    let mut chosen = index::sample(&mut fitting.rng, count, count.min(most_units)).into_vec();
    chosen.sort_unstable();
    let inputs = warp.apply(select_rows(fitting.fit.inputs, &chosen).as_ref());
    let (targets, means) = centred(select_rows(fitting.fit.targets, &chosen));
    let kernel = Kernel::search(settings, inputs.as_ref(), targets.as_ref(), &mut fitting)?;
    let centres = kernel.points(inputs.as_ref());
    let mut covariance = squared_distances(centres.as_ref(), centres.as_ref());
    for unit in 0..covariance.ncols() {
        profile.respond(&mut covariance.col_as_slice_mut(unit)[unit..]);
    }
    fitting.token.check()?;
    let Some(factor) = factorise(covariance, kernel.noise()) else { return Ok(None) };
    let solution = factor.solve(&targets);

    let net = Net::affine(solution.as_ref(), &means);
    let centres = to_rows(centres);
    let radial_units = RadialUnits { gains: kernel.gains(), centres, profile };
    let maps = vec![FeatureMap::Warp(warp), FeatureMap::RadialUnits(radial_units)];
    let member = Member::new(maps, net);
    Ok(Some(fitting.answered_by(member)))
}

/// The covariance function, in the numbers that the search moves.
struct Kernel {
    profile: Profile,
    /// The logarithms of each input's gain, and last of the noise.
    logs: Vec<f64>,
}

impl Kernel {
    /// Finds the gains and the noise by Adam, with short memories to suit so few steps.
    fn search(
        RadialSettings { profile, steps, likeness, .. }: RadialSettings,
        inputs: MatRef<f64>,
        targets: MatRef<f64>,
        fitting: &mut Fitting,
    ) -> Result<Self, Cancelled> {
        let (count, width) = inputs.shape();
        let mut logs = vec![(0.3 / (width as f64).sqrt()).ln(); width];
        logs.push(0.05_f64.ln());
        let mut kernel = Self { profile, logs };
        let batch = count.min(BATCH);
        let mut order: Vec<usize> = (0..count).collect();
        let mut moments = vec![[0.0; 2]; width + 1];
        for step in 1..=steps {
            fitting.token.check()?;
            order.shuffle(&mut fitting.rng);
            if batch < count && step % 2 == 0 {
                // Rows drawn at random lie too far apart to tell fine detail from noise.
                let points = kernel.points(inputs);
                let squares = squared_distances(points.as_ref(), points.subrows(order[0], 1));
                order.select_nth_unstable_by(batch, |&a, &b| {
                    squares[(a, 0)].total_cmp(&squares[(b, 0)])
                });
            }
            let rows = &order[..batch];
            let Some(mut gradient) = kernel
                .gradient(select_rows(inputs, rows).as_ref(), select_rows(targets, rows).as_ref())
            else {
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

    fn gains(&self) -> Vec<f64> {
        self.logs[..self.logs.len() - 1].iter().map(|log| log.exp()).collect()
    }

    fn noise(&self) -> f64 {
        self.logs[self.logs.len() - 1].exp()
    }

    /// The inputs times their gains.
    fn points(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let gains = self.gains();
        Mat::from_fn(inputs.nrows(), gains.len(), |row, a| inputs[(row, a)] * gains[a])
    }

    /// The gradient by `logs` of the cost on some rows; none if their covariance is singular.
    fn gradient(&self, inputs: MatRef<f64>, targets: MatRef<f64>) -> Option<Vec<f64>> {
        let count = inputs.nrows();
        let points = self.points(inputs);
        let squares = squared_distances(points.as_ref(), points.as_ref());
        let mut responses = squares.clone();
        for j in 0..count {
            self.profile.respond(&mut responses.col_as_slice_mut(j)[j..]);
        }
        let factor = factorise(responses.clone(), self.noise())?;

        // Twice the cost's derivative by the covariance: its inverse, less n·a·aᵀ/(tᵀa).
        let mut slopes = factor.inverse();
        let mut solution = factor.solve(targets);
        for (mut a, t) in solution.col_iter_mut().zip(targets.col_iter()) {
            let fit: f64 = a.as_ref().iter().zip(t.iter()).map(|(a, t)| a * t).sum();
            a *= (count as f64 / targets.ncols() as f64 / fit.max(1e-100)).sqrt();
        }
        add_product(&mut slopes, &solution, solution.transpose(), -1.0);
        let by_noise = 0.5 * self.noise() * slopes.diagonal().column_vector().sum();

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
fn factorise(mut responses: Mat<f64>, noise: f64) -> Option<Cholesky> {
    add_to_diagonal(&mut responses, noise);
    Cholesky::of(responses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_that_of_the_evidence() {
        let inputs = Mat::from_fn(12, 2, |row, a| ((row * (3 + a)) as f64).sin());
        let targets = Mat::from_fn(12, 2, |row, k| ((row + k) as f64).cos());
        let cost = |kernel: &Kernel| {
            let points = kernel.points(inputs.as_ref());
            let mut responses = squared_distances(points.as_ref(), points.as_ref());
            for j in 0..12 {
                kernel.profile.respond(responses.col_as_slice_mut(j));
            }
            let factor = factorise(responses, kernel.noise()).unwrap();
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
            let gradient = moved(0, 0.0).gradient(inputs.as_ref(), targets.as_ref()).unwrap();
            for (at, slope) in gradient.into_iter().enumerate() {
                let expected = (cost(&moved(at, 1e-4)) - cost(&moved(at, -1e-4))) / 2e-4;
                assert!((slope - expected).abs() < 1e-5, "{profile:?} {at}: {slope}, {expected}");
            }
        }
    }
}
