//! How far a row lies from those that a model has met, as a *novelty* that is 1 at their edge.
//!
//! The features are whitened, so that a step across a correlation or out of a mixture's constant
//! sum counts for far more than one along it. The distance to the nearest of some centres then also
//! sees gaps and hollows. Its unit is the distance within which 97.5% of the training rows find a
//! centre that they had no part in. Each centre is the mean of three rows, so that a model holds no
//! one's row.

use faer::{Mat, MatRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::whitening::Whitening;
use crate::data::{Codec, Dataset, Part};
use crate::math::linalg::contiguous;
use crate::math::net::lanes::vectorised;
use crate::math::stats::{least, mean, range, sorted};
use crate::math::vector::squared_distances_to;

/// From this novelty on, a row is far outside and not just outside.
pub const FAR: f64 = 2.0;

const MOST_ROWS: usize = 2000;
const MOST_CENTRES: usize = 256;
/// Bounds the size of a model with many inputs.
const MOST_COORDINATES: usize = 16_000;
const ROWS_IN_A_CENTRE: usize = 3;
const FAMILIAR_SHARE: f64 = 0.975;
/// In standard deviations. Between the levels of a grid, a row is still familiar.
const LEAST_RADIUS: f64 = 0.3;
/// An input that lies this share of its range outside it makes a row unfamiliar by itself.
const MARGIN: f64 = 0.25;
const CHUNK_ROWS: usize = 512;
const ROWS_AT_ONCE: usize = 32;
const CENTRES_AT_ONCE: usize = 32;

/// The region that the training rows cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Familiarity {
    pub whitening: Whitening,
    /// Among the whitened features.
    pub centres: Vec<Vec<f64>>,
    /// The distance from the nearest centre at which the novelty is 1.
    pub radius: f64,
    /// The least and the greatest value of each feature.
    pub ranges: Vec<(f64, f64)>,
}

/// For each centre, the units of the rows that it is the mean of.
pub type CentreUnits = Vec<Vec<u32>>;

impl Familiarity {
    /// Fits it to the training rows.
    pub(super) fn fit(data: &Dataset) -> (Self, CentreUnits) {
        let part = data.train.sample(MOST_ROWS);
        let whitening = Whitening::fit(&part.inputs, &indicators(&data.codec));
        let (centres, centre_units) = centres(&whitening.apply(part.inputs.as_ref()), &part.units);
        let values = |at| [&data.train, &data.validation].map(|part| part.inputs.col_as_slice(at));
        let ranges =
            (0..part.inputs.ncols()).map(|at| range(values(at).into_iter().flatten())).collect();
        let mut familiarity = Self { whitening, centres, radius: 1.0, ranges };

        let is_own = |centre: usize, row: usize| centre_units[centre].contains(&part.units[row]);
        let squares = familiarity.nearest(part.inputs.as_ref(), is_own, &vec![0.0; part.rows()]);
        let squares = sorted(squares.into_iter().filter(|square| square.is_finite()));
        let rank = (FAMILIAR_SHARE * (squares.len() + 1) as f64).ceil() as usize;
        let reach = squares.get(rank - 1).or(squares.last()).map(|square| square.sqrt());
        // So few rows have no shape to speak of, and only their ranges are kept.
        if reach.is_none() {
            familiarity.centres.clear();
        }
        familiarity.radius = reach.unwrap_or(1.0).max(LEAST_RADIUS);
        (familiarity, centre_units)
    }

    /// Each row's squared distance to the nearest centre, but for those that `is_excluded(centre,
    /// row)`. The search ends for a row once that is below its entry in `enough`.
    fn nearest(
        &self,
        inputs: MatRef<f64>,
        is_excluded: impl Fn(usize, usize) -> bool,
        enough: &[f64],
    ) -> Vec<f64> {
        let columns = self.whitening.apply(inputs);
        let mut least = vec![f64::INFINITY; inputs.nrows()];
        let mut open: Vec<usize> = (0..inputs.nrows()).collect();
        let mut points = vec![[0.0; ROWS_AT_ONCE]; columns.len()];
        // The later centres lie further in, where most rows are.
        for (round, centres) in self.centres.chunks(CENTRES_AT_ONCE).enumerate().rev() {
            for rows in open.chunks(ROWS_AT_ONCE) {
                for (values, column) in points.iter_mut().zip(&columns) {
                    values.iter_mut().zip(rows).for_each(|(value, &row)| *value = column[row]);
                }
                let is_excluded = |centre: usize, lane: usize| {
                    rows.get(lane)
                        .is_some_and(|&row| is_excluded(round * CENTRES_AT_ONCE + centre, row))
                };
                for (&row, square) in rows.iter().zip(nearest_of(&points, centres, is_excluded)) {
                    least[row] = least[row].min(square);
                }
            }
            // As `retain`, without a branch that no processor could foresee.
            let mut kept = 0;
            for at in 0..open.len() {
                let row = open[at];
                open[kept] = row;
                kept += usize::from(least[row] >= enough[row]);
            }
            open.truncate(kept);
        }
        least
    }

    /// The place of the centre that each row lies nearest to.
    pub(super) fn nearest_centres(&self, inputs: MatRef<f64>) -> Vec<usize> {
        let columns = self.whitening.apply(inputs);
        let squares = self.centres.iter().map(|centre| squared_distances_to(&columns, centre));
        let squares = Vec::from_iter(squares);
        (0..inputs.nrows()).map(|row| least(squares.iter().map(|of_rows| of_rows[row]))).collect()
    }

    /// The centres before whitening, one in each row.
    pub fn centres_as_features(&self) -> Mat<f64> {
        self.whitening.undo(&self.centres)
    }

    /// The factor that makes a feature's distance outside its range a novelty.
    pub fn steepness((low, high): (f64, f64)) -> f64 {
        if high > low { 1.0 / (MARGIN * (high - low)) } else { 1.0 }
    }

    fn novelty_of(
        &self,
        inputs: MatRef<f64>,
        floor: f64,
        is_excluded: impl Fn(usize, usize) -> bool,
    ) -> Vec<f64> {
        let mut outside = vec![0.0; inputs.nrows()];
        for (&(low, high), column) in self.ranges.iter().zip(inputs.col_iter()) {
            let steepness = Self::steepness((low, high));
            for (square, &x) in outside.iter_mut().zip(&*contiguous(column)) {
                *square += ((x - x.clamp(low, high)) * steepness).powi(2);
            }
        }
        let unit = self.radius.powi(2);
        let enough = Vec::from_iter(outside.iter().map(|outside| (floor * floor - outside) * unit));
        let novelty = |(square, outside): (f64, &f64)| {
            (if square.is_finite() { square / unit + outside } else { *outside }).sqrt()
        };
        self.nearest(inputs, is_excluded, &enough).into_iter().zip(&outside).map(novelty).collect()
    }

    /// For each row: 1 at the edge of the training rows, and more beyond it.
    pub fn novelty(&self, inputs: MatRef<f64>) -> Vec<f64> {
        self.novelty_from(0.0, inputs)
    }

    /// The same, but a novelty below `floor` may be any value below it. That spares most rows the
    /// search for their nearest centre.
    pub fn novelty_from(&self, floor: f64, inputs: MatRef<f64>) -> Vec<f64> {
        let starts: Vec<usize> = (0..inputs.nrows()).step_by(CHUNK_ROWS).collect();
        let chunk = |&start: &usize| inputs.subrows(start, CHUNK_ROWS.min(inputs.nrows() - start));
        starts
            .par_iter()
            .flat_map_iter(|start| self.novelty_of(chunk(start), floor, |_, _| false))
            .collect()
    }

    /// The novelty of rows of the main table, by the centres that their units had no part in.
    pub(super) fn novelty_apart(&self, part: &Part, centre_units: &CentreUnits) -> Vec<f64> {
        self.novelty_of(part.inputs.as_ref(), 0.0, |centre, row| {
            centre_units[centre].contains(&part.units[row])
        })
    }

    /// Whether one that was loaded is of `width` features, and has finite numbers.
    pub(super) fn is_sound(&self, width: usize) -> bool {
        let fits =
            |values: &Vec<f64>| values.len() == width && values.iter().all(|x| x.is_finite());
        let whitening_fits = match &self.whitening {
            Whitening::Full(rows) => rows.len() == width && rows.iter().all(fits),
            Whitening::Diagonal(factors) => fits(factors),
        };
        whitening_fits
            && self.centres.iter().all(fits)
            && self.radius > 0.0
            && self.radius.is_finite()
            && self.ranges.len() == width
            && self.ranges.iter().all(|&(low, high)| low <= high && (high - low).is_finite())
    }
}

/// The squared distance from each of some points to the nearest of `centres`, but for those that
/// `is_excluded(centre, point)`. The points are given feature by feature.
fn nearest_of(
    points: &[[f64; ROWS_AT_ONCE]],
    centres: &[Vec<f64>],
    is_excluded: impl Fn(usize, usize) -> bool,
) -> [f64; ROWS_AT_ONCE] {
    vectorised!(|_simd| {
        let mut least = [f64::INFINITY; ROWS_AT_ONCE];
        for (index, centre) in centres.iter().enumerate() {
            let mut squares = [0.0; ROWS_AT_ONCE];
            for (values, at) in points.iter().zip(centre) {
                for (square, value) in squares.iter_mut().zip(values) {
                    *square = (value - at).mul_add(value - at, *square);
                }
            }
            for (point, (least, square)) in least.iter_mut().zip(squares).enumerate() {
                *least =
                    if square < *least && !is_excluded(index, point) { square } else { *least };
            }
        }
        least
    })
}

/// For each feature, whether it is an indicator.
fn indicators(codec: &Codec) -> Vec<bool> {
    if codec.pca.is_some() || codec.series.is_some() {
        return vec![false; codec.feature_count()];
    }
    codec
        .inputs
        .iter()
        .flat_map(|input| (0..input.width()).map(|which| input.is_indicator(which)))
        .collect()
}

/// Each centre begins from the row that is furthest from all before it, so that they cover thin
/// stretches as well as dense ones.
fn centres(columns: &[Vec<f64>], units: &[u32]) -> (Vec<Vec<f64>>, CentreUnits) {
    let rows = units.len();
    let count = (rows / 2).min(MOST_CENTRES).min((MOST_COORDINATES / columns.len()).max(8));
    let mut gaps = vec![f64::INFINITY; rows];
    let mut centres = Vec::new();
    let mut centre_units = Vec::new();
    for _ in 0..count {
        let furthest = (0..rows).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        let Some(first) = furthest.filter(|&row| gaps[row] > 0.0) else { break };
        let point: Vec<f64> = columns.iter().map(|column| column[first]).collect();
        let squares = squared_distances_to(columns, &point);
        for (gap, &square) in gaps.iter_mut().zip(&squares) {
            *gap = gap.min(square);
        }

        let members = with_nearest_units(first, &squares, units);
        let rounded =
            |column: &Vec<f64>| (mean(members.iter().map(|&row| column[row])) * 1e3).round() / 1e3;
        centres.push(columns.iter().map(rounded).collect());
        centre_units.push(members.iter().map(|&row| units[row]).collect());
    }
    (centres, centre_units)
}

/// The rows of a centre: `first`, and those nearest to it by `squares`, each of another unit.
fn with_nearest_units(first: usize, squares: &[f64], units: &[u32]) -> Vec<usize> {
    let mut rows = vec![first];
    while rows.len() < ROWS_IN_A_CENTRE {
        let is_new = |&row: &usize| rows.iter().all(|&taken| units[taken] != units[row]);
        let others = (0..units.len()).filter(is_new);
        let Some(next) = others.min_by(|&a, &b| squares[a].total_cmp(&squares[b])) else { break };
        rows.push(next);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn novelty_counts_radii_from_a_centre_and_margins_beyond_a_range() {
        let familiarity = Familiarity {
            whitening: Whitening::Diagonal(vec![1.0]),
            centres: vec![vec![0.0], vec![10.0]],
            radius: 2.0,
            ranges: vec![(0.0, 12.0)],
        };
        let novelty = familiarity.novelty(faer::mat![[10.0], [4.0], [18.0]].as_ref());
        // The last row is 4 radii from a centre, and 2 margins outside the range.
        assert_eq!(novelty, [0.0, 2.0, 20f64.sqrt()]);
    }

    #[test]
    fn a_floor_changes_no_novelty_above_it_and_lifts_none_over_it() {
        let familiarity = Familiarity {
            whitening: Whitening::Diagonal(vec![1.0]),
            centres: (0..100).map(|centre| vec![f64::from(centre * centre) / 50.0]).collect(),
            radius: 0.8,
            ranges: vec![(0.0, 190.0)],
        };
        let inputs = Mat::from_fn(700, 1, |row, _| row as f64 * 0.3);
        let exact = familiarity.novelty(inputs.as_ref());
        let floored = familiarity.novelty_from(1.0, inputs.as_ref());
        assert_ne!(exact, floored);
        assert!(
            exact.iter().zip(floored).all(|(exact, floored)| exact.max(1.0) == floored.max(1.0))
        );
    }

    #[test]
    fn a_centre_takes_no_two_rows_of_one_unit() {
        assert_eq!(with_nearest_units(0, &[0.0, 1.0, 9.0, 2.0, 3.0], &[7, 7, 1, 2, 2]), [0, 3, 2]);
    }
}
