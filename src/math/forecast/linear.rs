//! All of a forecaster but its net: the transform, the seasons, the inputs' linear effects and the
//! autoregression of what they leave.
//!
//! ```text
//! power(y) = effects(inputs) + seasons + year + remainder
//! ```

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::autoregression::Autoregression;
use super::season::SeasonalPattern;
use super::year::{Days, YearlyPattern};
use crate::math::least_squares::ProductSums;
use crate::math::stats::{deviation, least, mean, mean_or_zero};
use crate::math::system::Tap;

/// The newest rows of a series that a model is fitted to.
pub const MOST_ROWS: usize = 20_000;
/// How often the effects and the autoregression are fitted in turn (Cochrane and Orcutt, 1949).
const ALTERNATIONS: usize = 2;

/// One series up to the moment of a forecast.
#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub values: &'a [f64],
    /// Scaled, from the same first row. Rows beyond the values are known ahead.
    pub inputs: MatRef<'a, f64>,
    /// The dates of daily rows.
    pub days: Option<Days>,
}

impl<'a> Past<'a> {
    /// As it was after this many rows.
    pub fn until(self, rows: usize) -> Self {
        Self { values: &self.values[..rows], ..self }
    }

    /// Without all but its newest rows.
    pub fn newest(self, rows: usize) -> Self {
        let first = self.values.len().saturating_sub(rows);
        let days = self.days.map(|days| days.after(first));
        Self { values: &self.values[first..], inputs: self.inputs.get(first.., ..), days }
    }

    /// What a tap reads on a row. Before the series began, an input stood at its first value.
    pub(super) fn input(&self, row: usize, tap: &Tap) -> f64 {
        self.inputs[(row.saturating_sub(tap.delay), tap.source)]
    }
}

/// What the user or the dates settle about a forecaster. `None` leaves a choice open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ForecastSpec {
    pub horizon: usize,
    /// The season, and any longer cycle that it is part of. Empty for no season.
    pub periods: Vec<usize>,
    pub power: Option<Power>,
    pub lags: Option<Vec<usize>>,
    pub drive: Option<Vec<Tap>>,
    /// Daily rows are asked for a yearly pattern.
    pub seeks_year: bool,
    /// Under a power the answer is the median, as in formats 1 and 2, and not the mean.
    pub gives_medians: bool,
}

/// The fitted parts of the equation above. The seasons are found afresh in each series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearModel {
    pub power: Power,
    /// What a log takes in place of a value of 0 or less.
    pub floor: f64,
    pub periods: Vec<usize>,
    pub drive: Vec<Tap>,
    /// For each tap of `drive`.
    pub effects: Vec<f64>,
    pub autoregression: Autoregression,
    /// Some series showed a yearly pattern, so each is asked for its own.
    #[serde(default)]
    pub has_year: bool,
    #[serde(default)]
    pub gives_means: bool,
}

/// A series without its seasons, and those.
pub struct Adjusted {
    pub remainder: Vec<f64>,
    patterns: Vec<SeasonalPattern>,
    year: Option<YearlyPattern>,
}

impl Adjusted {
    /// With `days`, the year is found beside a first guess at the seasons, which are then found
    /// again without its holidays.
    fn of(mut values: Vec<f64>, periods: &[usize], days: Option<Days>) -> Self {
        let seasonal = Self::of_seasons(values.clone(), periods);
        let Some(year) = days.and_then(|days| YearlyPattern::of(&seasonal.remainder, days)) else {
            return seasonal;
        };
        for (row, value) in values.iter_mut().enumerate() {
            *value -= year.at(row);
        }
        Self { year: Some(year), ..Self::of_seasons(values, periods) }
    }

    /// Takes out the pattern of each period in turn, where there is one.
    fn of_seasons(mut remainder: Vec<f64>, periods: &[usize]) -> Self {
        let mut patterns = Vec::new();
        for &period in periods {
            if let Some(pattern) = SeasonalPattern::of(&remainder, period) {
                for (value, index) in remainder.iter_mut().zip(&pattern.indices) {
                    *value -= index;
                }
                patterns.push(pattern);
            }
        }
        Self { remainder, patterns, year: None }
    }

    /// What the seasons add, `step` + 1 rows after the last.
    pub fn season_ahead(&self, step: usize) -> f64 {
        let year = self.year.iter().map(|year| year.at(self.remainder.len() + step));
        self.patterns.iter().map(|pattern| pattern.ahead(step)).chain(year).sum()
    }
}

impl LinearModel {
    /// To all the series together.
    pub fn fit(series: &[Past], spec: &ForecastSpec) -> Self {
        let values: Vec<&[f64]> = series.iter().map(|past| past.values).collect();
        let season = spec.periods.first().copied().unwrap_or(1);
        let positive = values.iter().flat_map(|values| values.iter()).filter(|&&value| value > 0.0);
        let inputs = series.first().map_or(0, |past| past.inputs.ncols());
        let mut linear = Self {
            power: spec.power.unwrap_or_else(|| Power::choose(&values, season)),
            floor: positive.fold(f64::MAX, |low, &value| low.min(value)) / 2.0,
            periods: spec.periods.clone(),
            drive: Vec::new(),
            effects: Vec::new(),
            autoregression: Autoregression::fit(&[], &[], None),
            has_year: false,
            gives_means: !spec.gives_medians,
        };
        linear.fit_remainder(series, spec);
        if inputs > 0 {
            for _ in 0..ALTERNATIONS {
                linear.fit_effects(series, spec.drive.as_deref(), inputs);
                linear.fit_remainder(series, spec);
            }
        }
        // The year comes last, and takes only what inputs such as the weather have left of it.
        let shows_year = |&past: &Past| {
            Adjusted::of(linear.unexplained(past), &linear.periods, past.days).year.is_some()
        };
        if spec.seeks_year && series.iter().filter(|past| past.days.is_some()).any(shows_year) {
            linear.has_year = true;
            linear.fit_remainder(series, spec);
        }
        linear
    }

    /// Parts from its seasons what is left of a series: these `values`.
    pub(super) fn adjusted(&self, past: Past, values: Vec<f64>) -> Adjusted {
        Adjusted::of(values, &self.periods, past.days.filter(|_| self.has_year))
    }

    /// The answer for a value on the transformed scale, around which the truth has this `variance`.
    pub fn answer(&self, value: f64, variance: f64) -> f64 {
        let variance = if self.gives_means { variance } else { 0.0 };
        match self.power {
            Power::None => value,
            Power::Root => self.power.invert(value) + variance,
            Power::Log => self.power.invert(value + variance / 2.0),
        }
    }

    /// The newest rows of a series that bear on its next ones.
    pub fn window(&self) -> usize {
        self.periods.iter().map(|period| 8 * period).fold(3000, usize::max)
    }

    /// The shortest period, or 1 if there is none.
    pub fn season(&self) -> usize {
        self.periods.first().copied().unwrap_or(1)
    }

    /// power(y)
    pub fn transformed(&self, past: Past) -> Vec<f64> {
        past.values.iter().map(|&value| self.power.apply(value, self.floor)).collect()
    }

    /// What the inputs add on a row.
    pub fn effect(&self, past: Past, row: usize) -> f64 {
        self.drive
            .iter()
            .zip(&self.effects)
            .map(|(tap, effect)| effect * past.input(row, tap))
            .sum()
    }

    /// The transformed values, less the inputs' linear effects.
    pub fn unexplained(&self, past: Past) -> Vec<f64> {
        let values = self.transformed(past).into_iter().enumerate();
        values.map(|(row, value)| value - self.effect(past, row)).collect()
    }

    fn fit_remainder(&mut self, series: &[Past], spec: &ForecastSpec) {
        let remainder = |&past| self.adjusted(past, self.unexplained(past)).remainder;
        let remainders: Vec<_> = series.iter().map(remainder).collect();
        self.autoregression = Autoregression::fit(&remainders, &self.periods, spec.lags.as_deref());
    }

    /// Each input counts on its own row, and on the next too if Schwarz's criterion says so.
    fn fit_effects(&mut self, series: &[Past], given: Option<&[Tap]>, inputs: usize) {
        let taps = given.map_or_else(|| Tap::on(0..inputs, |_| 0..=1), <[Tap]>::to_vec);
        let whitened = |past: &Past| {
            let whitener = self.whitener(past.values.len());
            let rows = 0..past.values.len();
            let column = |tap| rows.clone().map(|row| past.input(row, tap)).collect();
            let columns = taps.iter().map(column).chain([self.transformed(*past)]);
            columns.map(|column: Vec<f64>| whitener.apply(&column)).collect::<Vec<_>>()
        };
        let tables: Vec<Vec<Vec<f64>>> = series.iter().map(whitened).collect();
        let rows = tables.iter().flat_map(|table| (0..table[0].len()).map(move |row| (table, row)));
        let moments = ProductSums::of(taps.len() + 1, rows, |(table, row), values| {
            for (value, column) in values.iter_mut().zip(table) {
                *value = column[row];
            }
        });
        let is_sure = |&column: &usize| given.is_some() || taps[column].delay == 0;
        let (mut columns, doubtful): (Vec<usize>, Vec<usize>) = (0..taps.len()).partition(is_sure);
        let criterion = |columns: &[usize]| moments.fit(taps.len(), columns).bic();
        for column in doubtful {
            let more = [&columns[..], &[column]].concat();
            if criterion(&more) < criterion(&columns) {
                columns = more;
            }
        }
        // A ridge of one row's worth settles inputs that move together.
        let ridge = 1.0 / moments.rows().max(1) as f64;
        self.effects = moments.shrunk_fit(taps.len(), &columns, ridge).slopes;
        self.drive = columns.iter().map(|&column| taps[column]).collect();
    }

    /// For a series of this many rows.
    pub(super) fn whitener(&self, rows: usize) -> Whitener {
        let filter = self.autoregression.filter();
        let reach = filter.iter().map(|&(delay, _)| delay).max().unwrap_or(0);
        let period = if rows >= 4 * self.season() { self.season() } else { 1 };
        Whitener { filter, first: reach.min(rows / 4), period }
    }
}

/// Takes out of a column what the autoregression and a fixed season would explain, so that an
/// effect is judged by what is new on each row.
pub struct Whitener {
    filter: Vec<(usize, f64)>,
    /// The rows before this have too little history, and are left off.
    pub first: usize,
    period: usize,
}

impl Whitener {
    /// The whitened column, from row [`Self::first`] on.
    pub fn apply(&self, column: &[f64]) -> Vec<f64> {
        let filtered = |row: usize| {
            let terms = self.filter.iter();
            terms.map(|&(delay, factor)| factor * column[row.saturating_sub(delay)]).sum::<f64>()
        };
        let mut values: Vec<f64> = (self.first..column.len()).map(filtered).collect();
        for phase in 0..self.period.min(values.len()) {
            let same = values[phase..].iter().step_by(self.period);
            let centre = same.clone().sum::<f64>() / same.len() as f64;
            for value in values[phase..].iter_mut().step_by(self.period) {
                *value -= centre;
            }
        }
        // Rounding is all that is left of a column that the season explains.
        let size = column.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
        if values.iter().all(|value| value.abs() <= 1e-9 * size) {
            values.fill(0.0);
        }
        values
    }
}

/// The transform that makes a series swing as much at one level as at another: one of the Box-Cox
/// powers 1, ½ and 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Power {
    None,
    Root,
    Log,
}

impl Power {
    /// The one under which the spread within a season, or within two rows, varies least (Guerrero,
    /// "Time-series analysis supported by power transformations", 1993).
    pub fn choose(series: &[&[f64]], season: usize) -> Self {
        let allowed = [Self::None, Self::Root, Self::Log].into_iter();
        let allowed: Vec<_> =
            allowed.filter(|power| series.iter().all(|s| power.admits(s))).collect();
        let unevenness = |power: &Self| {
            let spread = |group: &[f64]| deviation(group) * power.slope(mean(group));
            let of_series = |values: &&[f64]| {
                let spreads = values.rchunks_exact(season.max(2)).map(spread);
                let spreads: Vec<f64> = spreads.filter(|spread| spread.is_finite()).collect();
                deviation(&spreads) / mean_or_zero(&spreads).max(f64::MIN_POSITIVE)
            };
            // A transform must do clearly better than none.
            let handicap = if *power == Self::None { 1.0 } else { 1.15 };
            handicap * series.iter().map(of_series).sum::<f64>()
        };
        allowed[least(allowed.iter().map(unevenness))]
    }

    /// Whether it is defined on all these values.
    pub fn admits(self, values: &[f64]) -> bool {
        match self {
            Self::None => true,
            Self::Root => values.iter().all(|&value| value >= 0.0),
            Self::Log => values.iter().all(|&value| value > 0.0),
        }
    }

    fn slope(self, value: f64) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Root => 0.5 / value.sqrt(),
            Self::Log => 1.0 / value,
        }
    }

    /// Transforms a value. A log takes `floor` in place of anything less, and a root 0.
    pub fn apply(self, value: f64, floor: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).sqrt(),
            Self::Log => value.max(floor).ln(),
        }
    }

    /// Undoes [`Self::apply`], and stays finite.
    pub fn invert(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).powi(2),
            Self::Log => value.min(700.0).exp(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_power_follows_how_the_swing_grows_with_the_level() {
        for (growth, power) in [(0.0, Power::None), (0.5, Power::Root), (1.0, Power::Log)] {
            let pair = |level: f64| [-0.1, 0.1].map(|swing| level + swing * level.powf(growth));
            let values = [4.0, 16.0, 64.0, 256.0].map(pair).concat();
            assert_eq!(Power::choose(&[&values], 2), power);
        }
    }
}
