//! How far a row lies from those that a model has met, as a *novelty* that is 1 at their edge.
//!
//! The features are whitened, so that a step across a correlation or out of a mixture's constant sum
//! counts for far more than one along it. The distance to the nearest of some centres then also sees
//! gaps and hollows. Its unit is the distance within which 97.5% of the training rows find a centre
//! that they had no part in. Each centre is the mean of three rows, so that a model holds no one's row.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, MatRef, Side};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Input, Part};
use crate::stats::{evenly, mean, sorted, standard_deviation};

/// From this novelty on, a row is far outside and not just outside.
pub const FAR: f64 = 2.0;

const MOST_ROWS: usize = 2000;
const MOST_CENTRES: usize = 256;
/// Bounds the size of a model with many inputs.
const MOST_COORDINATES: usize = 16_000;
const MOST_WHITENED: usize = 48;
const ROWS_IN_A_CENTRE: usize = 3;
const FAMILIAR_SHARE: f64 = 0.975;
/// In standard deviations. Between the levels of a grid, a row is still familiar.
const LEAST_RADIUS: f64 = 0.3;
/// An input that lies this share of its range outside it makes a row unfamiliar by itself.
const MARGIN: f64 = 0.25;
/// Added to each feature's variance of 1. An indicator gets more, or a rare category would be strange.
const NUMBER_SLACK: f64 = 1e-3;
const INDICATOR_SLACK: f64 = 0.25;
const CHUNK_ROWS: usize = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Familiarity {
    pub whitening: Whitening,
    /// Among the whitened features.
    pub centres: Vec<Vec<f64>>,
    pub radius: f64,
    /// Of each feature.
    pub ranges: Vec<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Whitening {
    /// A row of weights for each whitened feature.
    Full(Vec<Vec<f64>>),
    /// Too many features for that: just a factor for each.
    Diagonal(Vec<f64>),
}

/// For each centre, the units of the rows that it is the mean of.
pub type Members = Vec<Vec<u32>>;

impl Whitening {
    fn fit(inputs: &Mat<f64>, is_indicator: &[bool]) -> Self {
        let (rows, width) = inputs.shape();
        let deviation = |feature: usize| {
            let values = inputs.col_as_slice(feature);
            let gap =
                inputs.col(feature).max().unwrap_or(0.0) - inputs.col(feature).min().unwrap_or(0.0);
            let deviation =
                if is_indicator[feature] { gap / 2.0 } else { standard_deviation(values) };
            if deviation > 0.0 { deviation } else { 1.0 }
        };
        let deviations: Vec<f64> = (0..width).map(deviation).collect();
        let diagonal =
            || Self::Diagonal(deviations.iter().map(|deviation| deviation.recip()).collect());
        if width > MOST_WHITENED {
            return diagonal();
        }

        let means: Vec<f64> =
            inputs.col_iter().map(|column| mean(column.iter().copied())).collect();
        let standard =
            Mat::from_fn(rows, width, |row, at| (inputs[(row, at)] - means[at]) / deviations[at]);
        let mut covariance = standard.transpose() * &standard / rows as f64;
        for (feature, &is_indicator) in is_indicator.iter().enumerate() {
            // With few rows for the features, some directions are thin by chance.
            let by_chance = (width as f64 / rows as f64).powi(2);
            covariance[(feature, feature)] +=
                by_chance + if is_indicator { INDICATOR_SLACK } else { NUMBER_SLACK };
        }
        let precision = covariance.llt(Side::Lower).map(|factor| factor.inverse());
        let Some(root) = precision.ok().and_then(|precision| precision.llt(Side::Lower).ok())
        else {
            return diagonal();
        };
        let weights =
            |unit: usize| (0..width).map(|at| root.L()[(at, unit)] / deviations[at]).collect();
        Self::Full((0..width).map(weights).collect())
    }

    /// A column for each whitened feature. No row's values depend on the rows beside it.
    fn apply(&self, inputs: MatRef<f64>) -> Vec<Vec<f64>> {
        let column = |at: usize| inputs.col(at).iter().copied();
        match self {
            Self::Diagonal(factors) => factors
                .iter()
                .enumerate()
                .map(|(at, factor)| column(at).map(|x| x * factor).collect())
                .collect(),
            Self::Full(units) => {
                let whitened = |weights: &Vec<f64>| {
                    let mut sums = vec![0.0; inputs.nrows()];
                    for (at, weight) in
                        weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0)
                    {
                        sums.iter_mut().zip(column(at)).for_each(|(sum, x)| *sum += weight * x);
                    }
                    sums
                };
                units.iter().map(whitened).collect()
            }
        }
    }
}

fn squared_distances(columns: &[Vec<f64>], point: &[f64]) -> Vec<f64> {
    let mut squares = vec![0.0; columns[0].len()];
    for (column, at) in columns.iter().zip(point) {
        squares.iter_mut().zip(column).for_each(|(square, x)| *square += (x - at) * (x - at));
    }
    squares
}

impl Familiarity {
    pub(super) fn fit(data: &Dataset) -> (Self, Members) {
        let part = data.train.select(&Vec::from_iter(evenly(data.train.rows(), MOST_ROWS)));
        let whitening = Whitening::fit(&part.inputs, &indicators(data));
        let (centres, members) = centres(&whitening.apply(part.inputs.as_ref()), &part.units);
        let range = |feature: usize| {
            let values = [&data.train, &data.validation]
                .into_iter()
                .flat_map(|own| own.inputs.col_as_slice(feature));
            values.fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)))
        };
        let ranges = (0..part.inputs.ncols()).map(range).collect();
        let mut familiarity = Self { whitening, centres, radius: 1.0, ranges };

        let is_own = |centre: usize, row: usize| members[centre].contains(&part.units[row]);
        let squares = familiarity.nearest(part.inputs.as_ref(), is_own);
        let squares = sorted(squares.into_iter().filter(|square| square.is_finite()));
        let rank = (FAMILIAR_SHARE * (squares.len() + 1) as f64).ceil() as usize;
        let reach = squares.get(rank - 1).or(squares.last()).map(|square| square.sqrt());
        // So few rows have no shape to speak of, and only their ranges are kept.
        if reach.is_none() {
            familiarity.centres.clear();
        }
        familiarity.radius = reach.unwrap_or(1.0).max(LEAST_RADIUS);
        (familiarity, members)
    }

    /// The squared distance to the nearest centre that `is_barred` allows.
    fn nearest(&self, inputs: MatRef<f64>, is_barred: impl Fn(usize, usize) -> bool) -> Vec<f64> {
        let columns = self.whitening.apply(inputs);
        let mut least = vec![f64::INFINITY; inputs.nrows()];
        for (centre, point) in self.centres.iter().enumerate() {
            for (row, square) in squared_distances(&columns, point).into_iter().enumerate() {
                if square < least[row] && !is_barred(centre, row) {
                    least[row] = square;
                }
            }
        }
        least
    }

    /// A row for each.
    pub fn centres_as_features(&self) -> Mat<f64> {
        let width = self.ranges.len();
        let whitened =
            Mat::from_fn(width, self.centres.len(), |at, centre| self.centres[centre][at]);
        match &self.whitening {
            Whitening::Diagonal(factors) => {
                Mat::from_fn(self.centres.len(), width, |centre, at| {
                    whitened[(at, centre)] / factors[at]
                })
            }
            Whitening::Full(units) => Mat::from_fn(width, width, |unit, at| units[unit][at])
                .partial_piv_lu()
                .solve(whitened)
                .transpose()
                .to_owned(),
        }
    }

    /// The factor that makes a feature's distance outside its range a novelty.
    pub fn steepness((low, high): (f64, f64)) -> f64 {
        if high > low { 1.0 / (MARGIN * (high - low)) } else { 1.0 }
    }

    fn novelty_of(
        &self,
        inputs: MatRef<f64>,
        is_barred: impl Fn(usize, usize) -> bool,
    ) -> Vec<f64> {
        let novelty = |(row, square): (usize, f64)| {
            let outside =
                self.ranges.iter().zip(inputs.row(row).iter()).map(|(&(low, high), &x)| {
                    ((x - x.clamp(low, high)) * Self::steepness((low, high))).powi(2)
                });
            let inside = if square.is_finite() { square / self.radius.powi(2) } else { 0.0 };
            (inside + outside.sum::<f64>()).sqrt()
        };
        self.nearest(inputs, is_barred).into_iter().enumerate().map(novelty).collect()
    }

    pub fn novelty(&self, inputs: MatRef<f64>) -> Vec<f64> {
        let starts: Vec<usize> = (0..inputs.nrows()).step_by(CHUNK_ROWS).collect();
        let chunk = |&start: &usize| inputs.subrows(start, CHUNK_ROWS.min(inputs.nrows() - start));
        starts
            .par_iter()
            .flat_map_iter(|start| self.novelty_of(chunk(start), |_, _| false))
            .collect()
    }

    /// As it would be for rows of the main table, had they made no centre.
    pub(super) fn novelty_apart(&self, part: &Part, members: &Members) -> Vec<f64> {
        self.novelty_of(part.inputs.as_ref(), |centre, row| {
            members[centre].contains(&part.units[row])
        })
    }

    pub(super) fn is_sound(&self, width: usize) -> bool {
        let fits =
            |values: &Vec<f64>| values.len() == width && values.iter().all(|x| x.is_finite());
        let whitens = match &self.whitening {
            Whitening::Full(units) => units.len() == width && units.iter().all(fits),
            Whitening::Diagonal(factors) => fits(factors),
        };
        whitens
            && self.centres.iter().all(fits)
            && self.radius > 0.0
            && self.radius.is_finite()
            && self.ranges.len() == width
            && self.ranges.iter().all(|&(low, high)| low <= high && (high - low).is_finite())
    }
}

fn indicators(data: &Dataset) -> Vec<bool> {
    let codec = &data.codec;
    if codec.pca.is_some() || codec.lags().is_some() {
        return vec![false; codec.feature_count()];
    }
    codec
        .inputs
        .iter()
        .flat_map(|input| vec![matches!(input, Input::Category(_)); input.width()])
        .collect()
}

/// Each centre begins from the row that is furthest from all before it, so that they cover thin
/// stretches as well as dense ones.
fn centres(columns: &[Vec<f64>], units: &[u32]) -> (Vec<Vec<f64>>, Members) {
    let rows = units.len();
    let count = (rows / 2).min(MOST_CENTRES).min((MOST_COORDINATES / columns.len()).max(8));
    let mut gaps = vec![f64::INFINITY; rows];
    let mut centres = Vec::new();
    let mut members = Vec::new();
    for _ in 0..count {
        let furthest = (0..rows).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        let Some(first) = furthest.filter(|&row| gaps[row] > 0.0) else { break };
        let squares =
            squared_distances(columns, &Vec::from_iter(columns.iter().map(|column| column[first])));
        gaps.iter_mut().zip(&squares).for_each(|(gap, square)| *gap = gap.min(*square));

        let mut own = vec![first];
        while own.len() < ROWS_IN_A_CENTRE {
            let others =
                (0..rows).filter(|&row| own.iter().all(|&known| units[known] != units[row]));
            let Some(next) = others.min_by(|&a, &b| squares[a].total_cmp(&squares[b])) else {
                break;
            };
            own.push(next);
        }
        let rounded =
            |column: &Vec<f64>| (mean(own.iter().map(|&row| column[row])) * 1e3).round() / 1e3;
        centres.push(columns.iter().map(rounded).collect());
        members.push(own.iter().map(|&row| units[row]).collect());
    }
    (centres, members)
}
