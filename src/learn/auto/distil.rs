//! One small net that has learnt a blend's answers.
//!
//! The blend answers the training rows, and many more that are mixed from near neighbours (after
//! Buciluǎ, Caruana and Niculescu-Mizil, "Model compression", 2006). Those answers have no noise, so
//! a small net can follow them much further than it could the rows alone.

use faer::{Mat, MatRef};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::fitting::{Fitting, Holdout};
use super::minibatch::{self, MinibatchSettings};
use super::radial::neighbours;
use super::small::{self, SmallNetSettings};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, Part};
use crate::learn::loss_for;
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{is_graded, sorted_sample};
use crate::math::linalg::stacked;
use crate::math::stats::evenly;

const MIXED_ROWS: usize = 12_000;
/// More rows than this hardly move so few weights.
const MOST_REAL_ROWS: usize = 20_000;
/// The rows that are mixed with their neighbours.
const MOST_PARENTS: usize = 3000;
/// A mixed number lies this share of the way from its row to the neighbour.
const REACH: std::ops::Range<f64> = -0.5..1.0;
/// The chance that an indicator is the neighbour's.
const SWAP: f64 = 0.3;

const STUDENT: MinibatchSettings = MinibatchSettings {
    layers: 2,
    units: 32,
    bins: 0,
    epochs: 60,
    batch: 128,
    dropout: 0.0,
    decay: 0.0,
    sparsity: 0.0,
    scale_rate: 1.0,
    warps: false,
    least_gain: None,
};

/// A member with no maps, which answers as `teacher` does around the training rows of `data`. The
/// teacher gives scaled targets or probabilities. None if it cannot be trained.
pub fn distil(
    teacher: impl Fn(MatRef<f64>) -> Mat<f64>,
    data: &Dataset,
    token: &CancelToken,
) -> Result<Option<Member>, Cancelled> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(data.sampling.seed);
    let real = data.train.sample(MOST_REAL_ROWS);
    let inputs = stacked(&[&real.inputs, &mixed_rows(&real, &mut rng)]);
    // The teacher has allowed for the rows' weights and limits already.
    let unweighted = real.select(&vec![0; inputs.nrows()]);
    let lessons = Part {
        targets: teacher(inputs.as_ref()),
        inputs,
        weights: None,
        cells: None,
        ..unweighted
    };
    let no_rows = lessons.select(&[]);
    let mut taught = data.clone();
    taught.train = lessons.clone();
    let fitting = Fitting {
        data: &taught,
        fit: lessons.as_rows(),
        holdout: Holdout { rows: no_rows.as_rows(), in_second_half: &[] },
        loss: loss_for(&data.codec),
        last_epoch: None,
        rng,
        token,
        observe: &mut |_, _| {},
    };
    let student = if data.trends.is_some() {
        // Only these nets can keep the signs of their weights.
        small::fit(&SmallNetSettings { hidden: vec![20, 12], warps: false, epochs: 40 }, fitting)?
    } else {
        minibatch::fit(STUDENT, fitting)?
    };
    Ok(student.map(|fitted| fitted.member))
}

/// Rows between real ones and their neighbours.
fn mixed_rows(real: &Part, rng: &mut Xoshiro256PlusPlus) -> Mat<f64> {
    let inputs = real.inputs.as_ref();
    let parents = Vec::from_iter(evenly(real.rows(), MOST_PARENTS));
    let near = neighbours(inputs, &real.units, &parents);
    let pairs = parents.iter().zip(&near).cycle().take(MIXED_ROWS);
    let pairs: Vec<_> = pairs.map(|(row, near)| (*row, *near.choose(rng).unwrap_or(row))).collect();
    let is_number =
        Vec::from_iter((0..inputs.ncols()).map(|at| is_graded(&sorted_sample(inputs, at))));
    Mat::from_fn(pairs.len(), inputs.ncols(), |at, column| {
        let (row, neighbour) = pairs[at];
        let share = if is_number[column] {
            rng.random_range(REACH)
        } else {
            f64::from(rng.random_bool(SWAP))
        };
        inputs[(row, column)] + share * (inputs[(neighbour, column)] - inputs[(row, column)])
    })
}
