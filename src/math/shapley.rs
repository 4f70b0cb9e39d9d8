//! Shapley values of a function of rows, against some background rows (Lundberg and Lee, 2017).
//!
//! A *mix* is a background row in which some groups of columns have the explained row's values.
//! A group's value is the mean gain from adding it, over every order of adding the groups and every
//! background row. That is a fixed linear sum of the function at the mixes, so the mixes and their
//! credits are laid out once, and each row then costs one call and one product.
//!
//! With few groups every mix is taken, and the values are exact. With more, orders are drawn, and
//! each is also walked backwards, which is still exact where groups interact only in pairs. Either
//! way the values add up to the function at the row, less its mean over the background.

use std::ops::Range;

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::linalg::product;

/// The mixes that a row may cost, unless one order for each background row takes more.
const BUDGET: usize = 4096;
/// Where the mixes would have more cells, only the first background rows are used.
const MOST_CELLS: usize = 5_000_000;

/// The mixes for one background.
pub struct Shapley {
    background: Mat<f64>,
    groups: Vec<Range<usize>>,
    mixes: Vec<Mix>,
    /// A column for each mix, and a row for each group and then one for the base value.
    credits: Mat<f64>,
}

struct Mix {
    background_row: usize,
    /// For each group, whether it has the explained row's values.
    is_taken: Vec<bool>,
}

/// Which groups a mix takes, and what it counts for in each value.
type CreditedSet = (Vec<bool>, Vec<f64>);

impl Shapley {
    /// `groups` are of the columns of `background`, which must have a row.
    pub fn new(background: Mat<f64>, groups: Vec<Range<usize>>) -> Self {
        let count = groups.len();
        let affordable = MOST_CELLS / (2 * (count + 1) * background.ncols().max(1));
        let rows = background.nrows().min(affordable.max(1));
        let each = (BUDGET / rows).max(2);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut mixes = Vec::new();
        let mut credits = Vec::new();
        for background_row in 0..rows {
            let is_exact = count <= each.ilog2() as usize;
            let sets = if is_exact { every_set(count) } else { walks(count, each, &mut rng) };
            for (is_taken, credit) in sets {
                mixes.push(Mix { background_row, is_taken });
                credits.push(credit);
            }
        }
        let credits =
            Mat::from_fn(count + 1, mixes.len(), |at, mix| credits[mix][at] / rows as f64);
        Self { background, groups, mixes, credits }
    }

    /// A row for each group and then one for the base value, with a column for each of `function`'s.
    pub fn values(&self, row: &[f64], function: impl Fn(MatRef<f64>) -> Mat<f64>) -> Mat<f64> {
        let mut mixed = Mat::zeros(self.mixes.len(), row.len());
        for (group, columns) in self.groups.iter().enumerate() {
            for column in columns.clone() {
                let others = self.background.col_as_slice(column);
                for (cell, mix) in mixed.col_as_slice_mut(column).iter_mut().zip(&self.mixes) {
                    *cell =
                        if mix.is_taken[group] { row[column] } else { others[mix.background_row] };
                }
            }
        }
        product(&self.credits, function(mixed.as_ref()))
    }
}

/// Of n groups, a given s come just before another in the share s!·(n − 1 − s)!/n! of the orders.
fn every_set(groups: usize) -> Vec<CreditedSet> {
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let share =
        |before: usize| factorial(before) * factorial(groups - 1 - before) / factorial(groups);
    let set = |bits: usize| {
        let size = bits.count_ones() as usize;
        let is_taken = Vec::from_iter((0..groups).map(|group| bits >> group & 1 == 1));
        let credit = |&is_taken: &bool| if is_taken { share(size - 1) } else { -share(size) };
        let credits = is_taken.iter().map(credit).chain([f64::from(size == 0)]).collect();
        (is_taken, credits)
    };
    (0..1 << groups).map(set).collect()
}

/// The sets along random orders, about `budget` in all.
fn walks(groups: usize, budget: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<CreditedSet> {
    let orders = 2 * (budget / (2 * (groups + 1))).max(1);
    let share = 1.0 / orders as f64;
    let mut order = Vec::from_iter(0..groups);
    let mut sets = Vec::new();
    for walk in 0..orders {
        if walk.is_multiple_of(2) {
            order.shuffle(rng)
        } else {
            order.reverse()
        }
        let mut is_taken = vec![false; groups];
        // The empty set is credited to the base value, which follows the groups.
        let mut last_added = groups;
        for next in order.iter().copied().map(Some).chain([None]) {
            let mut credits = vec![0.0; groups + 1];
            credits[last_added] = share;
            let before = is_taken.clone();
            if let Some(next) = next {
                credits[next] = -share;
                is_taken[next] = true;
                last_added = next;
            }
            sets.push((before, credits));
        }
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At a row of ones, against a row of zeros.
    fn values(inputs: usize, function: fn(&[f64]) -> f64) -> Vec<f64> {
        let shapley =
            Shapley::new(Mat::zeros(1, inputs), (0..inputs).map(|at| at..at + 1).collect());
        let of_rows = |rows: MatRef<f64>| {
            let rows = crate::math::linalg::to_rows(rows);
            Mat::from_fn(rows.len(), 1, |row, _| function(&rows[row]))
        };
        shapley.values(&vec![1.0; inputs], of_rows).col_as_slice(0).to_vec()
    }

    #[test]
    fn a_product_is_shared_evenly_among_its_factors() {
        let of_three = values(4, |x| 7.0 + 6.0 * x[0] * x[1] * x[2] + x[0]);
        let drawn = values(20, |x| 7.0 + 6.0 * x[0] * x[1] + x[19]);
        let expected = [3.0, 2.0, 2.0, 0.0, 7.0, 3.0, 3.0, 0.0, 1.0, 7.0];
        let found = of_three.into_iter().chain([0, 1, 2, 19, 20].map(|at| drawn[at]));
        assert!(found.zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12));
    }
}
