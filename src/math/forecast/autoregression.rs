//! A linear model of a series, or of its changes, from its own earlier values.

use serde::{Deserialize, Serialize};

use crate::math::least_squares::ProductSums;
use crate::math::stats::{
    deviation, differences, lagged_products, least, mean, mean_or_zero, winsorised,
};

/// The 5% point of the test for a stationary level.
const KPSS_CRITICAL: f64 = 0.463;
const LONGEST_RUN_OF_LAGS: usize = 12;
const ROWS_PER_LAG: usize = 8;

/// v(t) = Σ slope·v(t − lag), where v is the series or its changes, in standard scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Autoregression {
    pub differenced: bool,
    pub lags: Vec<usize>,
    pub slopes: Vec<f64>,
    /// The mean and deviation of v. Each of many series is measured by its own instead.
    pub standard: Option<(f64, f64)>,
}

/// A series as the autoregression sees it.
pub struct Scores {
    pub values: Vec<f64>,
    centre: f64,
    spread: f64,
}

impl Scores {
    /// What a score stands for.
    pub fn value_of(&self, score: f64) -> f64 {
        self.centre + self.spread * score
    }

    /// The value `lag` rows before `row`. Before the series began, it is the mean.
    pub fn before(&self, row: usize, lag: usize) -> f64 {
        row.checked_sub(lag).map_or(0.0, |row| self.values[row])
    }
}

impl Autoregression {
    /// Differences if most of the series wander, and takes the given lags or else those that
    /// Akaike's criterion prefers: a run from 1, with or without those of each period.
    pub fn fit(series: &[Vec<f64>], periods: &[usize], given: Option<&[usize]>) -> Self {
        let wandering = series.iter().filter(|values| wanders(values)).count();
        let differenced = 2 * wandering > series.len();
        let mut model = Self { differenced, lags: Vec::new(), slopes: Vec::new(), standard: None };
        if let [values] = series {
            let Scores { centre, spread, .. } = model.scores(values);
            model.standard = Some((centre, spread));
        }
        let scores: Vec<Scores> = series.iter().map(|values| model.scores(values)).collect();
        model.lags = given.map_or_else(|| choose_lags(&scores, periods), <[usize]>::to_vec);
        let columns: Vec<usize> = (1..=model.lags.len()).collect();
        let moments = moments(&scores, &model.lags);
        model.slopes = moments.fit(0, &columns).slopes;
        model.stabilise();
        model
    }

    /// The series, or its changes, in standard scores.
    pub fn scores(&self, values: &[f64]) -> Scores {
        let mut values =
            if self.differenced { winsorised(differences(values, 1)) } else { values.to_vec() };
        let measured = || {
            (
                mean_or_zero(&values),
                deviation(&values).max(1e-9 * mean_or_zero(&values).abs()).max(1e-150),
            )
        };
        let (centre, spread) = self.standard.unwrap_or_else(measured);
        for value in values.iter_mut() {
            *value = (*value - centre) / spread;
        }
        Scores { values, centre, spread }
    }

    /// The values at the lags before `row`.
    pub fn lagged(&self, scores: &Scores, row: usize) -> Vec<f64> {
        self.lags.iter().map(|&lag| scores.before(row, lag)).collect()
    }

    /// The next score, from those that [`Self::lagged`] gives.
    pub fn predict(&self, lagged: &[f64]) -> f64 {
        self.slopes.iter().zip(lagged).map(|(slope, value)| slope * value).sum()
    }

    /// The next `steps` values. `extra` adds to each step's score, from the values at the lags.
    pub fn forecast(
        &self,
        values: &[f64],
        steps: usize,
        extra: impl Fn(&[f64]) -> f64,
    ) -> Vec<f64> {
        let mut scores = self.scores(values);
        let mut last = values[values.len() - 1];
        let step = |_| {
            let lagged = self.lagged(&scores, scores.values.len());
            let score = self.predict(&lagged) + extra(&lagged);
            scores.values.push(score);
            last = scores.value_of(score) + if self.differenced { last } else { 0.0 };
            last
        };
        (0..steps).map(step).collect()
    }

    /// The (delay, factor) terms whose sum over the series is the error of one step, but for a
    /// constant and the scale.
    pub fn filter(&self) -> Vec<(usize, f64)> {
        let echoes = self.lags.iter().zip(&self.slopes).map(|(&lag, slope)| (lag, -slope));
        let mut terms: Vec<_> = [(0, 1.0)].into_iter().chain(echoes).collect();
        if self.differenced {
            terms.extend(terms.clone().into_iter().map(|(delay, factor)| (delay + 1, -factor)));
        }
        terms
    }

    /// Draws every root towards 0 until none grows, so that no forecast runs away.
    fn stabilise(&mut self) {
        while !self.is_stable() {
            let reach = self.lags.iter().max().map_or(1.0, |&lag| lag as f64);
            for (slope, &lag) in self.slopes.iter_mut().zip(&self.lags) {
                *slope *= 0.995f64.powf(lag as f64 / reach.sqrt());
            }
        }
    }

    /// Whether each partial autocorrelation lies within ±1, by Levinson's recursion run backwards.
    pub fn is_stable(&self) -> bool {
        let mut slopes = vec![0.0; self.lags.iter().copied().max().unwrap_or(0)];
        for (lag, slope) in self.lags.iter().zip(&self.slopes) {
            slopes[lag - 1] = *slope;
        }
        while let Some(last) = slopes.pop() {
            if last.abs() >= 1.0 {
                return false;
            }
            let pairs = slopes.iter().zip(slopes.iter().rev());
            slopes = pairs
                .map(|(slope, mirror)| (slope + last * mirror) / (1.0 - last * last))
                .collect();
        }
        true
    }
}

/// Whether the level is not stationary, by the test of Kwiatkowski, Phillips, Schmidt and Shin,
/// 1992.
fn wanders(values: &[f64]) -> bool {
    let n = values.len() as f64;
    let centre = mean(values);
    let centred: Vec<f64> = values.iter().map(|value| value - centre).collect();
    let window = (3.0 * n.sqrt() / 13.0) as usize;
    let products = |lag: usize| lagged_products(&centred, lag);
    let weighted = |lag: usize| 2.0 * (1.0 - lag as f64 / (window + 1) as f64) * products(lag);
    let variance = (products(0) + (1..=window).map(weighted).sum::<f64>()) / n;
    let sums = centred.iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum * *sum)
    });
    sums.sum::<f64>() > KPSS_CRITICAL * n * n * variance
}

/// The sums of products of each value and those at its lags. The first rows lack some, but a short
/// series cannot spare more than a quarter of its rows for that.
fn moments(series: &[Scores], lags: &[usize]) -> ProductSums {
    let reach = lags.iter().copied().max().unwrap_or(0);
    let rows = series.iter().flat_map(|scores| {
        let length = scores.values.len();
        (reach.min(length / 4)..length).map(move |row| (scores, row))
    });
    ProductSums::of(lags.len() + 1, rows, |(scores, row), values| {
        values[0] = scores.values[row];
        for (value, &lag) in values[1..].iter_mut().zip(lags) {
            *value = scores.before(row, lag);
        }
    })
}

fn choose_lags(series: &[Scores], periods: &[usize]) -> Vec<usize> {
    let length = series.iter().map(|scores| scores.values.len()).max().unwrap_or(0);
    let rows: usize = series.iter().map(|scores| scores.values.len()).sum();
    let longest = (rows / ROWS_PER_LAG).min(length / 3).min(LONGEST_RUN_OF_LAGS);
    let mut seasonal: Vec<Vec<usize>> = vec![Vec::new()];
    for &period in periods.iter().filter(|&&period| period > 1 && 3 * period <= length) {
        let earlier = seasonal[seasonal.len() - 1].clone();
        seasonal.push([&earlier[..], &[period]].concat());
        seasonal.push([&earlier[..], &[period, period + 1]].concat());
        if 5 * period <= length {
            seasonal.push([&earlier[..], &[period, period + 1, 2 * period]].concat());
        }
    }
    let set = |run: usize, seasonal: &[usize]| {
        let mut lags: Vec<usize> = (1..=run).chain(seasonal.iter().copied()).collect();
        lags.sort_unstable();
        lags.dedup();
        lags
    };
    let all = set(longest, &seasonal.concat());
    let moments = moments(series, &all);
    let sets = seasonal.iter().flat_map(|seasonal| (0..=longest).map(|run| set(run, seasonal)));
    let mut sets: Vec<Vec<usize>> = sets.collect();
    let criterion = |lags: &Vec<usize>| {
        let columns = lags.iter().map(|lag| 1 + all.partition_point(|other| other < lag));
        moments.fit(0, &columns.collect::<Vec<_>>()).aicc()
    };
    sets.swap_remove(least(sets.iter().map(criterion)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_slopes(slopes: &[f64]) -> Autoregression {
        let lags = (1..=slopes.len()).collect();
        Autoregression {
            differenced: false,
            lags,
            slopes: slopes.into(),
            standard: Some((0.0, 1.0)),
        }
    }

    #[test]
    fn two_lags_are_stable_within_their_triangle() {
        for stable in [[1.5, -0.6], [-1.5, -0.6], [0.0, 0.9]] {
            assert!(with_slopes(&stable).is_stable(), "{stable:?}");
        }
        for unstable in [[1.5, -0.4], [-0.6, 0.5], [0.0, -1.1]] {
            assert!(!with_slopes(&unstable).is_stable(), "{unstable:?}");
        }
    }

    #[test]
    fn a_forecast_feeds_on_its_own_steps() {
        assert_eq!(with_slopes(&[0.5]).forecast(&[8.0], 3, |_| 0.0), [4.0, 2.0, 1.0]);
    }
}
