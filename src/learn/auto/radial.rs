//! A radial net: a unit near every row, and a width for each input.
//!
//! It follows a Gaussian process, whose [`Kernel`] has the widths and the noise.
//!
//! The process's own mean has a unit on every row, and so would pass the rows on. These units lie
//! between rows, as its inducing points (section 8.3.1 there). With R their responses to the rows,
//! C those to one another's centres, and N the noise of each row on a diagonal, the weights are
//!
//! ```text
//! w = (Rᵀ·N⁻¹·R + C)⁻¹·Rᵀ·N⁻¹·t
//! ```

use faer::{Mat, MatRef};
use rand::seq::{SliceRandom, index};
use rand::{Rng, RngExt};

use super::fitting::{Fitted, Fitting};
use super::process::{Kernel, KernelSearch, factorise};
use crate::cancel::{CancelToken, Cancelled};
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{
    FeatureMap, Profile, RadialUnits, Warp, squared_distances,
};
use crate::math::linalg::{add_lower_gram, add_product, centred, select_rows, to_rows};
use crate::math::net::{Net, Rows};

/// A centre mixes a row with two of this many that are nearest to it.
const NEIGHBOURS: usize = 8;
/// This share of the rows have a unit, or more as long as the units are few.
const UNIT_SHARE: f64 = 0.4;
const FEW_UNITS: usize = 900;
/// No peaked unit can follow a row's own peak, so this share of the variance that the nearest leaves
/// open counts as that row's noise (after Snelson and Ghahramani, 2006).
const UNREACHED_SHARE: f64 = 0.05;
/// Times the mean of their diagonal, this keeps the equations above their rounding.
const JITTER: f64 = 1e-13;
/// The rows whose distances to all others are held at once.
const BLOCK_ROWS: usize = 512;

/// The size of a net, and how its widths are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RadialSettings {
    pub search: KernelSearch,
    /// With more rows than this, a sample of them is fitted.
    pub most_rows: usize,
}

/// Fits a net; none if its equations cannot be solved.
pub(super) fn fit(
    settings: RadialSettings,
    mut fitting: Fitting,
) -> Result<Option<Fitted>, Cancelled> {
    let RadialSettings { search, most_rows } = settings;
    let profile = search.profile;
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
    let kernel = search.run(rows, &mut fitting.rng, fitting.token)?;
    let units = Vec::from_iter(chosen.iter().map(|&row| fitting.data.train.units[row]));
    let most_centres = FEW_UNITS.max((UNIT_SHARE * chosen.len() as f64) as usize);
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
    let rows = index::sample(rng, count, count.min(most)).into_vec();
    for (&row, mut near) in rows.iter().zip(neighbours(points, units, &rows)) {
        near.shuffle(rng);
        if let [first, second, ..] = near[..] {
            mixtures.push([row, first, second].map(|row| (row, rng.random_range(1.0..2.0))));
        }
    }
    Mat::from_fn(mixtures.len(), points.ncols(), |centre, a| {
        let parts = mixtures[centre].iter();
        let total: f64 = parts.clone().map(|(_, share)| share).sum();
        parts.map(|&(row, share)| share / total * points[(row, a)]).sum()
    })
}

/// For each of `rows`, the nearest few that are of other `units` and lie elsewhere.
pub fn neighbours(points: MatRef<f64>, units: &[u32], rows: &[usize]) -> Vec<Vec<usize>> {
    let mut all = Vec::new();
    for block in rows.chunks(BLOCK_ROWS) {
        let squares = squared_distances(points, select_rows(points, block).as_ref());
        for (at, &row) in block.iter().enumerate() {
            let is_apart =
                |&other: &usize| units[other] != units[row] && points.row(other) != points.row(row);
            let mut near = Vec::from_iter((0..points.nrows()).filter(is_apart));
            let by_distance =
                |&a: &usize, &b: &usize| squares[(a, at)].total_cmp(&squares[(b, at)]);
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by(NEIGHBOURS, by_distance);
            }
            all.push(near[..near.len().min(NEIGHBOURS)].to_vec());
        }
    }
    all
}

impl Kernel {
    /// The w of the formula above; none if its equations are singular.
    fn weights(
        &self,
        centres: MatRef<f64>,
        all: Rows,
        token: &CancelToken,
    ) -> Result<Option<Mat<f64>>, Cancelled> {
        let Rows { inputs: points, targets, .. } = all;
        let mut left = self.profile.responses(centres, centres);
        let mut right = Mat::zeros(centres.nrows(), targets.ncols());
        for start in (0..points.nrows()).step_by(BLOCK_ROWS) {
            token.check()?;
            let rows = BLOCK_ROWS.min(points.nrows() - start);
            // A column for each row, as that is what is weighed.
            let mut responses = self.profile.responses(centres, points.subrows(start, rows));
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
        let exact = factorise(kernel.profile.responses(points, points), kernel.noise())
            .unwrap()
            .solve(targets);
        let weights = kernel.weights(
            points,
            Rows::weighted(points, targets, &[1.0; 9]),
            &CancelToken::default(),
        );
        assert!((weights.unwrap().unwrap() - exact).norm_max() < 1e-9);
    }
}
