//! A pattern that comes round again, and may change slowly as it does.
//!
//! A moving average over one period is the trend. The index of a row is a mean of what the trend
//! leaves at the same place in each cycle, weighted by `memory`^(cycles apart). The memory, and how
//! far the indices are shrunk towards 0, are those that best predict each row from the others.

use crate::math::stats::{autocorrelation, differences, least, mean, median, winsorised};

const MEMORIES: [f64; 6] = [1.0, 0.9, 0.8, 0.65, 0.5, 0.3];
/// The rows times the share explained, below which a pattern may well be chance.
const LEAST_EVIDENCE: f64 = 4.0;
const LONGEST_FOUND: usize = 400;

/// The seasonal part of a series.
pub struct SeasonalPattern {
    /// For each row.
    pub indices: Vec<f64>,
    /// For the rows of the next cycle.
    next: Vec<f64>,
}

impl SeasonalPattern {
    /// None if there are under two cycles, or other cycles tell too little of each one.
    pub fn of(values: &[f64], period: usize) -> Option<Self> {
        if period < 2 || values.len() < 2 * period {
            return None;
        }
        let remainder = detrended(&without_shocks(values, period), period);
        let fits = MEMORIES.map(|memory| SeasonalFit::of(&remainder, period, memory));
        let best = least(fits.iter().map(|fit| -fit.explained));
        let SeasonalFit { explained, shrinkage } = fits[best];
        if explained * (values.len() as f64) < LEAST_EVIDENCE {
            return None;
        }
        let means = weighted_sums(&remainder, period, MEMORIES[best]);
        let means: Vec<f64> = means.iter().map(|[sum, weight]| shrinkage * sum / weight).collect();
        let last = &means[means.len() - period..];
        let level = mean(last);
        Some(Self {
            next: last.iter().map(|index| index - level).collect(),
            indices: means.iter().map(|index| index - level).collect(),
        })
    }

    /// The index of the row `step` + 1 rows after the last.
    pub fn ahead(&self, step: usize) -> f64 {
        self.next[step % self.next.len()]
    }
}

/// The period of a strong pattern that keeps its phase, for a series with no dates to tell it.
pub fn find_period(values: &[f64]) -> usize {
    let changes = differences(values, 1);
    let correlations = autocorrelation(&changes, (values.len() / 3).min(LONGEST_FOUND) + 1);
    let is_peak = |&lag: &usize| {
        let [before, at, after] = [lag - 2, lag - 1, lag].map(|place| correlations[place]);
        at > before && at >= after && at > 2.0 / (values.len() as f64).sqrt()
    };
    let explained =
        |period: usize| SeasonalFit::of(&detrended(values, period), period, 1.0).explained;
    let mut best = 1;
    let mut to_beat = 0.35;
    for period in (2..correlations.len()).filter(is_peak).take(24) {
        // A multiple of the period explains as much, and must do clearly better to displace it.
        let share = explained(period);
        if share > to_beat {
            best = period;
            to_beat = share + 0.25 * (1.0 - share) + 0.01;
        }
    }
    best
}

/// How well each row of a remainder is predicted by the same row of other cycles.
#[derive(Clone, Copy)]
struct SeasonalFit {
    /// The share of the sum of squares.
    explained: f64,
    shrinkage: f64,
}

impl SeasonalFit {
    fn of(remainder: &[f64], period: usize, memory: f64) -> Self {
        let mut products = 0.0;
        let mut predicted_squares = f64::MIN_POSITIVE;
        let mut squares = f64::MIN_POSITIVE;
        for (value, [sum, weight]) in remainder.iter().zip(weighted_sums(remainder, period, memory))
        {
            if weight > 1.0 {
                let predicted = (sum - value) / (weight - 1.0);
                products += predicted * value;
                predicted_squares += predicted * predicted;
                squares += value * value;
            }
        }
        let shrinkage = (products / predicted_squares).clamp(0.0, 1.0);
        let explained = shrinkage * (2.0 * products - shrinkage * predicted_squares) / squares;
        Self { explained, shrinkage }
    }
}

/// The series, with each change that is far from the usual one at its place in the cycle drawn in.
fn without_shocks(values: &[f64], period: usize) -> Vec<f64> {
    let changes = differences(values, 1);
    let at_phase =
        |phase: usize| changes[phase..].iter().step_by(period).copied().collect::<Vec<_>>();
    let usual: Vec<f64> = (0..period).map(|phase| median(&mut at_phase(phase))).collect();
    let surprises = changes.iter().zip(usual.iter().cycle()).map(|(change, usual)| change - usual);
    let mut rebuilt = vec![values[0]];
    for (surprise, usual) in winsorised(surprises.collect()).into_iter().zip(usual.iter().cycle()) {
        rebuilt.push(rebuilt[rebuilt.len() - 1] + usual + surprise);
    }
    rebuilt
}

/// The values less their centred moving average.
pub fn detrended(values: &[f64], period: usize) -> Vec<f64> {
    let half = period / 2;
    let mut sums = vec![0.0];
    for value in values {
        sums.push(sums[sums.len() - 1] + (value - values[0]));
    }
    let window = |first: usize| values[0] + (sums[first + period] - sums[first]) / period as f64;
    let trend = |row: usize| window(row - half).midpoint(window(row + half + 1 - period));
    let inner = half..values.len() - half;
    let remainder = |row: usize| {
        if inner.contains(&row) {
            return values[row] - trend(row);
        }
        // The trend goes on as it did over the nearest period.
        let edge = row.clamp(inner.start, inner.end - 1);
        let other = if row < edge { edge + period } else { edge.saturating_sub(period) };
        let other = other.clamp(inner.start, inner.end - 1);
        let slope = (trend(edge) - trend(other)) / (edge as f64 - other as f64);
        values[row] - trend(edge) - slope * (row as f64 - edge as f64)
    };
    (0..values.len()).map(remainder).collect()
}

/// For each row, the weighted sum of the values at its place in every cycle, and of the weights.
fn weighted_sums(values: &[f64], period: usize, memory: f64) -> Vec<[f64; 2]> {
    let term = |row: usize| [values[row], 1.0];
    let mut sums: Vec<[f64; 2]> = (0..values.len()).map(term).collect();
    for row in period..values.len() {
        sums[row] = [0, 1].map(|i| sums[row][i] + memory * sums[row - period][i]);
    }
    let mut later = vec![[0.0; 2]; period];
    for row in (0..values.len()).rev() {
        let later = &mut later[row % period];
        for i in 0..2 {
            sums[row][i] += later[i];
            later[i] = memory * (later[i] + term(row)[i]);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_pattern_is_parted_from_a_straight_trend() {
        let pattern = [3.0, -1.0, -4.0, 2.0];
        let values: Vec<f64> = (0..22).map(|row| 0.5 * row as f64 + pattern[row % 4]).collect();
        let found = SeasonalPattern::of(&values, 4).unwrap();
        for step in 0..6 {
            assert!((found.ahead(step) - pattern[(22 + step) % 4]).abs() < 1e-9);
        }
        assert!(SeasonalPattern::of(&values[..7], 4).is_none());
    }
}
