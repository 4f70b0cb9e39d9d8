//! Finds the few inputs of a wide table that matter.
//!
//! A fit grows by one term at a time, for as long as some term follows its residuals further than
//! the luckiest of so many would by chance. A term is a bent line in one input, or the product of
//! two. An input of a product may have no effect of its own, but it changes the residuals' *size*,
//! and so makes a short list among which all pairs are tried.
//!
//! Every score is a sum over the root of its own terms' squares, so that neither a rare indicator
//! nor a wild residual can pass for evidence. The answer stands only if that fit predicts better
//! than ridge regression on all the inputs, which wins where all matter a little, as in a spectrum.

use std::collections::BTreeSet;

use faer::Mat;

use super::least_squares::Ridge;
use super::linalg::{centred, product, select_rows};
use super::net::Rows;
use super::stats::{least, sorted};
use super::vector::{add, dot, norm, scaled, squared_norm};

/// More inputs than this share of them, or than this number, are not few.
const FEW_SHARE: f64 = 0.25;
const MOST_KEPT: usize = 50;
const MOST_PAIRED: usize = 300;
/// An input's range is cut into this many bins, or into half as many on few rows.
const BINS: usize = 8;
const FEW_ROWS: usize = 400;
/// The sparse fit chose its terms on the rows that judge it, so it must win by this factor.
const MARGIN: f64 = 0.9;
/// Of ridge regression, for each input.
const PENALTIES: [f64; 4] = [1e-5, 1e-2, 0.5, 10.0];
const FOLDS: usize = 5;
/// One fold of this many rows judges as well as all five of fewer.
const ROWS_FOR_ONE_FOLD: usize = 1500;

/// The columns of `inputs` that bear on the targets. None if they are many, or none does.
pub fn few_that_matter(inputs: &Mat<f64>, targets: &Mat<f64>) -> Option<BTreeSet<usize>> {
    let (centred_inputs, _) = centred(inputs);
    let columns: Vec<_> =
        (0..inputs.ncols()).map(|at| BinnedColumn::of(centred_inputs.col_as_slice(at))).collect();
    let most = MOST_KEPT.min((FEW_SHARE * columns.len() as f64) as usize);
    let mut kept = BTreeSet::new();
    let mut error = 0.0;
    for target in 0..targets.ncols() {
        let mut fit = GrowingFit::new(&columns, targets.col_as_slice(target));
        while fit.grow() {
            kept.extend(&fit.suspects);
            if kept.len() > most {
                return None;
            }
        }
        error += fit.left_out_error();
    }
    (!kept.is_empty() && error < MARGIN * ridge_error(inputs, targets)).then_some(kept)
}

/// A centred input, cut at its quantiles.
struct BinnedColumn<'a> {
    values: &'a [f64],
    edges: Vec<f64>,
    bin_of_row: Vec<u8>,
}

impl<'a> BinnedColumn<'a> {
    fn of(values: &'a [f64]) -> Self {
        let bins = if values.len() < FEW_ROWS { BINS / 2 } else { BINS };
        let rising = sorted(values.iter().copied());
        let mut edges = Vec::from_iter((1..bins).map(|bin| rising[bin * rising.len() / bins]));
        edges.dedup();
        let bin = |value: &f64| edges.partition_point(|edge| edge < value) as u8;
        Self { values, bin_of_row: values.iter().map(bin).collect(), edges }
    }

    /// How far a centred response follows it, in a line or bin by bin, as a normal deviate.
    fn score(&self, response: &[f64]) -> f64 {
        let mut of_line = Evidence::default();
        let mut of_bins = [Evidence::default(); BINS];
        for ((&r, x), &bin) in response.iter().zip(self.values).zip(&self.bin_of_row) {
            of_line.add(r * x);
            of_bins[usize::from(bin)].add(r);
        }
        let chi_squared: f64 = of_bins.iter().map(|bin| bin.score().powi(2)).sum();
        // The cube root of chi-squared is nearly normal (Wilson and Hilferty, 1931).
        let freedom = self.edges.len() as f64;
        let variance = 2.0 / (9.0 * freedom);
        of_line.score().max(((chi_squared / freedom).cbrt() - 1.0 + variance) / variance.sqrt())
    }

    /// The terms of a line that bends at each edge.
    fn terms(&self) -> impl Iterator<Item = Vec<f64>> {
        let bent_at = |edge: &f64| self.values.iter().map(|x| x.max(*edge)).collect();
        self.edges.iter().map(bent_at).chain([self.values.to_vec()])
    }
}

/// Terms whose mean is 0 by chance.
#[derive(Clone, Copy, Default)]
struct Evidence {
    sum: f64,
    squares: f64,
}

impl Evidence {
    fn add(&mut self, term: f64) {
        self.sum += term;
        self.squares += term * term;
    }

    fn score(self) -> f64 {
        self.sum.abs() / self.squares.max(f64::MIN_POSITIVE).sqrt()
    }
}

/// About the greatest of so many normal deviates, and seldom passed by it.
fn luckiest(count: usize) -> f64 {
    (2.0 * (count as f64).ln()).sqrt() + 0.25
}

/// Least squares on one target, by orthonormal terms.
struct GrowingFit<'a> {
    columns: &'a [BinnedColumn<'a>],
    terms: Vec<Vec<f64>>,
    residuals: Vec<f64>,
    /// The inputs that have their bent line.
    fitted: BTreeSet<usize>,
    /// Those, and all others that have scored beyond chance at some step.
    suspects: BTreeSet<usize>,
}

impl<'a> GrowingFit<'a> {
    fn new(columns: &'a [BinnedColumn], target: &[f64]) -> Self {
        let mut fit = Self {
            columns,
            terms: Vec::new(),
            residuals: target.to_vec(),
            fitted: BTreeSet::new(),
            suspects: BTreeSet::new(),
        };
        fit.add_term(vec![1.0; target.len()]);
        fit
    }

    /// Adds the most telling line, or else product. False if there is none, or no room for it.
    fn grow(&mut self) -> bool {
        let count = self.terms.len();
        if 3 * count > self.residuals.len() {
            return false;
        }
        let scores = self.scores(&self.residuals);
        let chance = luckiest(scores.len());
        self.suspects.extend((0..scores.len()).filter(|&input| scores[input] > chance));
        let best = least(scores.iter().map(|score| -score));
        if scores[best] > chance {
            self.add_line(best);
            return true;
        }
        if let Some(pair) = self.best_pair() {
            let [a, b] = pair.map(|input| self.columns[input].values);
            self.add_term(a.iter().zip(b).map(|(a, b)| a * b).collect());
            pair.into_iter().for_each(|input| self.add_line(input));
        }
        self.terms.len() > count
    }

    /// For each input; 0 for those that are fitted.
    fn scores(&self, response: &[f64]) -> Vec<f64> {
        let score = |(input, column): (usize, &BinnedColumn)| {
            if self.fitted.contains(&input) { 0.0 } else { column.score(response) }
        };
        self.columns.iter().enumerate().map(score).collect()
    }

    /// The two inputs whose product the residuals follow best, if that is beyond chance.
    fn best_pair(&self) -> Option<[usize; 2]> {
        let rows = self.residuals.len();
        let (sizes, _) = centred(Mat::from_fn(rows, 1, |row, _| self.residuals[row].abs()));
        let scores = self.scores(sizes.col_as_slice(0));
        let mut listed = Vec::from_iter((0..scores.len()).filter(|at| !self.fitted.contains(at)));
        listed.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        listed.truncate(MOST_PAIRED);
        listed.extend(&self.fitted);

        let sums_of_power = |power: i32| {
            let input = |row: usize, at: usize| self.columns[listed[at]].values[row];
            let plain = Mat::from_fn(rows, listed.len(), |row, at| input(row, at).powi(power));
            let weighted = |row, at| (self.residuals[row] * input(row, at)).powi(power);
            product(plain.transpose(), Mat::from_fn(rows, listed.len(), weighted))
        };
        let [sums, squares] = [1, 2].map(sums_of_power);
        let score =
            |&pair: &(usize, usize)| Evidence { sum: sums[pair], squares: squares[pair] }.score();
        let pairs = Vec::from_iter((0..listed.len()).flat_map(|a| (0..a).map(move |b| (a, b))));
        let best = pairs.iter().max_by(|a, b| score(a).total_cmp(&score(b)))?;
        (score(best) > luckiest(pairs.len())).then(|| [listed[best.0], listed[best.1]])
    }

    fn add_line(&mut self, input: usize) {
        self.suspects.insert(input);
        if self.fitted.insert(input) {
            self.columns[input].terms().for_each(|term| self.add_term(term));
        }
    }

    /// Passes over a term that the others already span.
    fn add_term(&mut self, mut term: Vec<f64>) {
        let length = norm(&term);
        for known in &self.terms {
            let shared = dot(&term, known);
            add(&mut term, -shared, known);
        }
        if norm(&term) > 1e-6 * length {
            let term = scaled(norm(&term).recip(), &term);
            let explained = dot(&self.residuals, &term);
            add(&mut self.residuals, -explained, &term);
            self.terms.push(term);
        }
    }

    /// The mean squared error of rows that are left out in turn, by generalised cross-validation.
    fn left_out_error(&self) -> f64 {
        let rows = self.residuals.len() as f64;
        squared_norm(&self.residuals) * rows / (rows - self.terms.len() as f64).powi(2)
    }
}

/// The squared error of a held-out row under the best of some penalties.
fn ridge_error(inputs: &Mat<f64>, targets: &Mat<f64>) -> f64 {
    let (rows, width) = inputs.shape();
    let mut sums = [0.0; PENALTIES.len()];
    let mut count = 0;
    for fold in 0..if rows < ROWS_FOR_ONE_FOLD { FOLDS } else { 1 } {
        let (held_out, others): (Vec<_>, Vec<_>) = (0..rows).partition(|row| row % FOLDS == fold);
        let [x, t] = [inputs, targets].map(|all| select_rows(all.as_ref(), &others));
        let ridge = Ridge::of(Rows::new(x.as_ref(), t.as_ref()));
        let [x, t] = [inputs, targets].map(|all| select_rows(all.as_ref(), &held_out));
        for (sum, penalty) in sums.iter_mut().zip(PENALTIES) {
            *sum += (ridge.fit(penalty * width as f64).predict(x.as_ref()) - &t).squared_norm_l2();
        }
        count += held_out.len();
    }
    sums[least(sums)] / count as f64
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;

    /// Of 600 rows of 60 normal inputs, and a target with a little noise.
    fn found(target: fn(&[f64]) -> f64) -> Option<Vec<usize>> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let by_row = Mat::from_fn(60, 600, |_, _| normal());
        let targets =
            Mat::from_fn(600, 1, |row, _| target(by_row.col_as_slice(row)) + 0.2 * normal());
        few_that_matter(&by_row.transpose().to_owned(), &targets).map(Vec::from_iter)
    }

    #[test]
    fn a_line_a_bend_and_a_bare_product_are_found() {
        assert_eq!(found(|x| x[3] + x[20].abs() + x[41] * x[58]), Some(vec![3, 20, 41, 58]));
        assert_eq!(found(|x| x[7].signum() * x[8].signum()), Some(vec![7, 8]));
    }

    #[test]
    fn nothing_is_left_out_where_all_matter_a_little_or_none_does() {
        assert_eq!(found(|x| x[0] + 0.1 * x.iter().sum::<f64>()), None);
        assert_eq!(found(|_| 0.0), None);
    }
}
