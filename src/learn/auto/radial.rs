//! A radial net: a unit near every row, and a width for each input.
//!
//! It follows a Gaussian process with the covariance s²·(K + noise·I), where K holds the
//! units' responses. The widths and the noise maximise the evidence (Rasmussen and Williams,
//! *Gaussian Processes for Machine Learning*, section 5.4.1), with s² at its best for each output:
//!
//! ```text
//! cost = ½·mean over outputs of n·ln(tᵀa) + ½·ln det(K + noise·I)        a = (K + noise·I)⁻¹·t
//! ```
//!
//! Each step of that search sees one batch of rows, so it costs the same on any table (Chen and
//! others, "Stochastic gradient descent in correlated settings", 2020).
//!
//! The process's own mean has a unit on every row, and so would pass the rows on. These units lie
//! between rows, as its inducing points (section 8.3.1 there). With R their responses to the rows,
//! C those to one another's centres, and N the noise of each row on a diagonal, the weights are
//!
//! ```text
//! w = (Rᵀ·N⁻¹·R + C)⁻¹·Rᵀ·N⁻¹·t
//! ```

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rand::seq::{SliceRandom, index};
use rand::{Rng, RngExt};

use super::fitting::{Fitted, Fitting};
use crate::cancel::{CancelToken, Cancelled};
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{
    FeatureMap, Profile, RadialUnits, Warp, squared_distances,
};
use crate::math::linalg::{
    Cholesky, add_lower_gram, add_product, add_to_diagonal, centred, select_rows, to_rows,
};
use crate::math::net::{Net, Rows};

/// The rows that one step of the search sees.
const BATCH: usize = 200;
/// How far a logarithm moves in a step, until the steps begin to shrink.
const RATE: f64 = 0.25;
const LEAST_NOISE: f64 = 1e-7;
/// A centre mixes a row with two of this many that are nearest to it.
const NEIGHBOURS: usize = 8;
/// Of the `most_rows`, this share may have a unit. The solution then costs what an exact one would.
const UNIT_SHARE: f64 = 0.6;
/// No peaked unit can follow a row's own peak, so this share of the variance that the nearest leaves
/// open counts as that row's noise (after Snelson and Ghahramani, 2006).
const UNREACHED_SHARE: f64 = 0.05;
/// Times the mean of their diagonal, this keeps the equations above their rounding.
const JITTER: f64 = 1e-13;
/// The rows whose distances to all others are held at once.
const BLOCK_ROWS: usize = 512;

/// The size of a net, and how its widths are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RadialSettings {
    pub profile: Profile,
    /// With more rows than this, a sample of them is fitted.
    pub most_rows: usize,
    /// Of the search for the widths.
    pub steps: i32,
    /// The precision of a prior that draws the widths' logarithms together.
    pub likeness: f64,
}

/// Fits a net; none if its equations cannot be solved.
pub fn fit(settings: RadialSettings, mut fitting: Fitting) -> Result<Option<Fitted>, Cancelled> {
    let RadialSettings { profile, most_rows, .. } = settings;
    let warp = Warp::fit(fitting.fit.inputs);
    let count = fitting.fit.inputs.nrows();
    let mut chosen = index::sample(&mut fitting.rng, count, count.min(most_rows)).into_vec();
    chosen.sort_unstable();
    let inputs = warp.apply(select_rows(fitting.fit.inputs, &chosen).as_ref());
    let (targets, means) = centred(select_rows(fitting.fit.targets, &chosen));
    // The weights of classes are left to the temperature.
    let is_weighted = fitting.data.codec.weighing.is_some();
    let weight = |&row: &usize| if is_weighted { fitting.fit.weight(row) } else { 1.0 };
    let row_weights = Vec::from_iter(chosen.iter().map(weight));
    let rows = Rows::weighted(inputs.as_ref(), targets.as_ref(), &row_weights);
    let kernel = Kernel::search(settings, rows, &mut fitting)?;
    let units = Vec::from_iter(chosen.iter().map(|&row| fitting.data.train.units[row]));
    let most_centres = (UNIT_SHARE * most_rows as f64) as usize;
    let points = kernel.points(inputs.as_ref());
    let centres = centres_between(points.as_ref(), &units, most_centres, &mut fitting.rng);
    if centres.nrows() == 0 {
        return Ok(None);
    }
    let rows = Rows { inputs: points.as_ref(), ..rows };
    let weights = kernel.weights(centres.as_ref(), rows, fitting.token)?;
    let Some(weights) = weights else { return Ok(None) };

    let net = Net::affine(weights.as_ref(), &means);
    let radial_units = RadialUnits { gains: kernel.gains(), centres: to_rows(centres), profile };
    let maps = vec![FeatureMap::Warp(warp), FeatureMap::RadialUnits(radial_units)];
    let member = Member::new(maps, net);
    Ok(Some(fitting.answered_by(member)))
}

/// For each of `most` rows, a mean of it and two neighbours that are of other `units` and lie
/// elsewhere. The shares are drawn at random, so no row can be worked out from the centres either.
fn centres_between(
    points: MatRef<f64>,
    units: &[u32],
    most: usize,
    rng: &mut impl Rng,
) -> Mat<f64> {
    let count = points.nrows();
    let mut mixtures = Vec::new();
    for block in index::sample(rng, count, count.min(most)).into_vec().chunks(BLOCK_ROWS) {
        let squares = squared_distances(points, select_rows(points, block).as_ref());
        for (at, &row) in block.iter().enumerate() {
            let is_apart =
                |&other: &usize| units[other] != units[row] && points.row(other) != points.row(row);
            let mut near = Vec::from_iter((0..count).filter(is_apart));
            let by_distance =
                |&a: &usize, &b: &usize| squares[(a, at)].total_cmp(&squares[(b, at)]);
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by(NEIGHBOURS, by_distance);
                near.truncate(NEIGHBOURS);
            }
            near.shuffle(rng);
            if let [first, second, ..] = near[..] {
                mixtures.push([row, first, second].map(|row| (row, rng.random_range(1.0..2.0))));
            }
        }
    }
    Mat::from_fn(mixtures.len(), points.ncols(), |centre, a| {
        let parts = mixtures[centre].iter();
        let total: f64 = parts.clone().map(|(_, share)| share).sum();
        parts.map(|&(row, share)| share / total * points[(row, a)]).sum()
    })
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
        rows: Rows,
        fitting: &mut Fitting,
    ) -> Result<Self, Cancelled> {
        let inputs = rows.inputs;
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

    /// For each of some points, a row of the responses of units at these centres.
    fn responses(&self, points: MatRef<f64>, centres: MatRef<f64>) -> Mat<f64> {
        let mut responses = squared_distances(points, centres);
        (0..centres.nrows())
            .for_each(|unit| self.profile.respond(responses.col_as_slice_mut(unit)));
        responses
    }

    /// The w of the formula above; none if its equations are singular.
    fn weights(
        &self,
        centres: MatRef<f64>,
        all: Rows,
        token: &CancelToken,
    ) -> Result<Option<Mat<f64>>, Cancelled> {
        let Rows { inputs: points, targets, .. } = all;
        let mut left = self.responses(centres, centres);
        let mut right = Mat::zeros(centres.nrows(), targets.ncols());
        for start in (0..points.nrows()).step_by(BLOCK_ROWS) {
            token.check()?;
            let rows = BLOCK_ROWS.min(points.nrows() - start);
            // A column for each row, as that is what is weighed.
            let mut responses = self.responses(centres, points.subrows(start, rows));
            let mut targets = targets.subrows(start, rows).to_owned();
            let pairs = responses.col_iter_mut().zip(targets.row_iter_mut());
            for (row, (mut of_row, mut target)) in (start..).zip(pairs) {
                let unreached = match self.profile {
                    Profile::Gaussian => 0.0,
                    Profile::Peaked => 1.0 - of_row.as_ref().max().unwrap_or(0.0).powi(2),
                };
                let deviation =
                    (self.noise() / all.weight(row) + UNREACHED_SHARE * unreached).sqrt();
                of_row /= deviation;
                target /= deviation;
            }
            add_lower_gram(&mut left, responses.transpose());
            add_product(&mut right, &responses, &targets, 1.0);
        }
        let jitter = JITTER * left.diagonal().column_vector().sum() / centres.nrows() as f64;
        Ok(factorise(left, jitter).map(|factor| factor.solve(&right)))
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
fn factorise(mut responses: Mat<f64>, noise: f64) -> Option<Cholesky> {
    add_to_diagonal(&mut responses, noise);
    Cholesky::of(responses)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn no_centre_is_a_row_even_on_a_grid_with_copies() {
        let points = Mat::from_fn(72, 2, |row, a| [row / 2 % 6, row / 12][a] as f64);
        let rng = &mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let centres = centres_between(points.as_ref(), &Vec::from_iter(0..72), 50, rng);
        assert_eq!(centres.nrows(), 50);
        assert!(squared_distances(centres.as_ref(), points.as_ref()).min().unwrap() > 1e-6);
        // The rows of one subject give none.
        assert_eq!(centres_between(points.as_ref(), &[7; 72], 50, rng).nrows(), 0);
    }

    #[test]
    fn units_on_the_rows_themselves_would_get_the_exact_weights() {
        let points = Mat::from_fn(9, 1, |row, _| row as f64);
        let targets = Mat::from_fn(9, 1, |row, _| (row as f64).cos());
        let kernel = Kernel { profile: Profile::Gaussian, logs: vec![0.0, -2.0] };
        let [points, targets] = [points.as_ref(), targets.as_ref()];
        let exact =
            factorise(kernel.responses(points, points), kernel.noise()).unwrap().solve(targets);
        let weights = kernel.weights(
            points,
            Rows::weighted(points, targets, &[1.0; 9]),
            &CancelToken::default(),
        );
        assert!((weights.unwrap().unwrap() - exact).norm_max() < 1e-9);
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
