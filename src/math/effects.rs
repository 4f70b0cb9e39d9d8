//! What each level of some groupings adds to a response: y = mean + Σ effect(level) + noise.
//!
//! The groupings are fitted in turn, each to what the others leave (backfitting). A level with n
//! rows whose residuals sum to S gets the effect S / (n + σ²/τ²), where σ² is the variance within
//! levels and τ² that between them, by the method of moments. So a level of few rows, or a grouping
//! that tells nothing, adds next to nothing. The cost does not grow with the number of levels.

use super::stats::{evenly, mean, quantile, sorted};

const SWEEPS: usize = 6;
/// The least τ²/σ², which keeps the shrinkage finite.
const LEAST_VARIANCE_RATIO: f64 = 1e-4;
const ROWS_IN_A_BIN: usize = 20;
const MOST_BINS: usize = 32;

/// Each row's level, from 0.
pub struct Grouping {
    level_of: Vec<u32>,
    levels: usize,
}

impl Grouping {
    /// From each row's level.
    pub fn new(level_of: Vec<u32>) -> Self {
        let levels = level_of.iter().max().map_or(0, |&last| last as usize + 1);
        Self { level_of, levels }
    }

    /// Numbers in bins of about as many rows each, with one more for NaN.
    pub fn of_numbers(values: &[f64]) -> Self {
        let rising = sorted(evenly(values.len(), 2000).map(|row| values[row]));
        let bins = (values.len() / ROWS_IN_A_BIN).clamp(2, MOST_BINS);
        let edges =
            Vec::from_iter((1..bins).map(|bin| quantile(&rising, bin as f64 / bins as f64)));
        let bin = |value: &f64| match value.is_nan() {
            true => bins,
            false => edges.partition_point(|edge| edge < value),
        };
        Self::new(values.iter().map(|value| bin(value) as u32).collect())
    }

    /// The level of a row.
    pub fn level(&self, row: usize) -> usize {
        self.level_of[row] as usize
    }

    /// Fits `effects` afresh to the `residuals` of these rows, and takes the change out of those.
    fn refit(&self, rows: &[usize], effects: &mut [f64], residuals: &mut [f64]) {
        let mut sums = vec![0.0; self.levels];
        let mut counts = vec![0.0; self.levels];
        let mut squares = 0.0;
        for (&row, residual) in rows.iter().zip(residuals.iter_mut()) {
            let level = self.level(row);
            *residual += effects[level];
            sums[level] += *residual;
            counts[level] += 1.0;
            squares += residual.powi(2);
        }
        let met = || sums.iter().zip(&counts).filter(|(_, count)| **count > 0.0);
        let between: f64 = met().map(|(sum, count)| sum * sum / count).sum();
        let levels = met().count() as f64;
        let within = ((squares - between) / (rows.len() as f64 - levels).max(1.0)).max(1e-300);
        let ratio = ((between / within - levels) / rows.len() as f64).max(LEAST_VARIANCE_RATIO);
        for (level, effect) in effects.iter_mut().enumerate() {
            *effect = sums[level] / (counts[level] + 1.0 / ratio.min(1e12));
        }
        for (&row, residual) in rows.iter().zip(residuals) {
            *residual -= effects[self.level(row)];
        }
    }
}

/// For each grouping, the effect of each level, from those of `rows` whose `response` is not NaN.
pub fn fit_effects(groupings: &[&Grouping], response: &[f64], rows: &[usize]) -> Vec<Vec<f64>> {
    let rows = Vec::from_iter(rows.iter().copied().filter(|&row| !response[row].is_nan()));
    let mut residuals = Vec::from_iter(rows.iter().map(|&row| response[row]));
    let mut effects = Vec::from_iter(groupings.iter().map(|grouping| vec![0.0; grouping.levels]));
    for _ in 0..SWEEPS {
        let centre = mean(&residuals);
        residuals.iter_mut().for_each(|residual| *residual -= centre);
        for (grouping, effects) in groupings.iter().zip(&mut effects) {
            grouping.refit(&rows, effects, &mut residuals);
        }
    }
    effects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effects_are_parted_and_a_grouping_that_tells_nothing_adds_nothing() {
        let by = |level: fn(u32) -> u32| Grouping::new((0..600).map(level).collect());
        let groupings = [&by(|row| row % 2), &by(|row| row / 2 % 3), &by(|row| row / 6 % 10)];
        let noise = |row: usize| if (row / 60).is_multiple_of(2) { 0.1 } else { -0.1 };
        let response = |row: usize| 7.0 + [-1.0, 1.0][row % 2] + [-2.0, 0.0, 2.0][row / 2 % 3];
        let response = Vec::from_iter((0..600).map(|row| response(row) + noise(row)));
        let effects = fit_effects(&groupings, &response, &Vec::from_iter(0..600)).concat();
        let expected = [&[-1.0, 1.0, -2.0, 0.0, 2.0][..], &[0.0; 10]].concat();
        assert!(effects.iter().zip(expected).all(|(found, own)| (found - own).abs() < 1e-3));
    }
}
