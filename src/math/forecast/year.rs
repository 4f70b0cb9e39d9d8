//! What the time of year adds to daily rows: a smooth course, and days that stand out.
//!
//! Both are taken only where the years agree with one another, which a wandering series does not
//! imitate. The course is a sum of waves, each measured in every year apart. An occasion, such as
//! 25 December or Easter Monday, stands out if it lay in the same tail year after year.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::season::detrended;
use crate::math::stats::{mean, median, sorted};

/// In days.
pub const YEAR: f64 = 365.25;
const WAVES: usize = 12;
/// The chance that years with no course agree so well on one of their two longest waves.
const COURSE_BY_CHANCE: f64 = 0.025;
/// The same for one occasion, of about a thousand.
const OCCASION_BY_CHANCE: f64 = 1e-4;
/// A day is set beside the rows this near to it, in the unit of their noise this near.
const LEVEL_REACH: usize = 10;
const NOISE_REACH: usize = 30;

/// The dates of rows that follow one another day by day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Days {
    /// That of the first row, in days since [`Self::MONDAY`].
    pub first: i64,
    /// A bit for each day of the week that has a row, from Monday's. At least one is set.
    pub weekdays: u32,
}

impl Days {
    /// The day from which the others are counted.
    pub const MONDAY: Date = date(2000, 1, 3);

    fn day(self, row: usize) -> i64 {
        let in_a_week = self.weekdays.count_ones() as usize;
        let mut days = (self.first..).filter(|day| self.weekdays >> day.rem_euclid(7) & 1 == 1);
        days.nth(row % in_a_week).unwrap_or(self.first) + 7 * (row / in_a_week) as i64
    }

    /// Without its first rows.
    pub fn after(self, rows: usize) -> Self {
        Self { first: self.day(rows), ..self }
    }

    /// To the nearest row.
    pub fn rows_in_a_year(self) -> usize {
        (YEAR * f64::from(self.weekdays.count_ones()) / 7.0).round() as usize
    }
}

/// A way in which a day comes round again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Occasion {
    Date {
        month: i8,
        day: i8,
    },
    DaysFromEaster(i16),
    /// As the fourth Thursday of November is. The last of a month is `nth` −1.
    Weekday {
        month: i8,
        weekday: i8,
        nth: i8,
    },
}

impl Occasion {
    fn all_on(day: i64) -> impl Iterator<Item = Self> {
        let date = Days::MONDAY.saturating_add(day.clamp(-2_000_000, 2_000_000).days());
        let [month, day] = [date.month(), date.day()];
        let weekday = |nth| Self::Weekday { month, weekday: date.weekday() as i8, nth };
        let from_easter = date.day_of_year() - easter(date.year());
        let occasions = [
            Some(Self::Date { month, day }),
            (-48..=60).contains(&from_easter).then_some(Self::DaysFromEaster(from_easter)),
            Some(weekday((day + 6) / 7)),
            (day + 7 > date.days_in_month()).then(|| weekday(-1)),
        ];
        occasions.into_iter().flatten()
    }
}

/// The day of the year of Western Easter, by Oudin's rule of 1940.
fn easter(year: i16) -> i16 {
    let [whole, century, golden] = [year, year / 100, year % 19].map(i32::from);
    let epact = (century - century / 4 - (8 * century + 13) / 25 + 19 * golden + 15) % 30;
    let full_moon = epact - epact / 28 * (1 - 29 / (epact + 1) * ((21 - golden) / 11));
    let weekday = (whole + whole / 4 + full_moon + 2 - century + century / 4) % 7;
    date(year, 3, 28).day_of_year() + (full_moon - weekday) as i16
}

/// The yearly part of a series.
pub struct YearlyPattern {
    days: Days,
    /// The factors of sin kθ and cos kθ, from k = 1.
    waves: Vec<[f64; 2]>,
    occasions: BTreeMap<Occasion, f64>,
}

impl YearlyPattern {
    /// None if there are under two years, or they agree on nothing.
    pub fn of(values: &[f64], days: Days) -> Option<Self> {
        if values.len() < 2 * days.rows_in_a_year() {
            return None;
        }
        let mut values = values.to_vec();
        let occasions = take_out_occasions(&mut values, days);
        let waves = shared_waves(&detrended(&values, days.rows_in_a_year()), days);
        (!waves.is_empty() || !occasions.is_empty()).then_some(Self { days, waves, occasions })
    }

    /// What it adds to a row, which may lie beyond the values.
    pub fn at(&self, row: usize) -> f64 {
        let day = self.days.day(row);
        let terms = self.waves.iter().zip(waves_on(day));
        let course: f64 = terms.map(|([a, b], [sine, cosine])| a * sine + b * cosine).sum();
        if self.occasions.is_empty() {
            return course;
        }
        course + Occasion::all_on(day).filter_map(|own| self.occasions.get(&own)).sum::<f64>()
    }
}

/// sin kθ and cos kθ for k from 1, where θ goes round once in a year.
fn waves_on(day: i64) -> impl Iterator<Item = [f64; 2]> {
    let (sine, cosine) = (TAU * day as f64 / YEAR).sin_cos();
    let next = move |[s, c]: &[f64; 2]| Some([s * cosine + c * sine, c * cosine - s * sine]);
    std::iter::successors(Some([sine, cosine]), next)
}

/// Each wave's mean over the whole years, shrunk as far as they differ. Of n years, the squared
/// mean over its variance has Fisher's distribution with 2 and 2n − 2 degrees of freedom.
fn shared_waves(values: &[f64], days: Days) -> Vec<[f64; 2]> {
    let length = days.rows_in_a_year();
    let of_year = |year: usize| {
        let mut factors = [[0.0; 2]; WAVES];
        let first = values.len() - (year + 1) * length;
        for (row, value) in (first..).zip(&values[first..first + length]) {
            for (factor, wave) in factors.iter_mut().zip(waves_on(days.day(row))) {
                *factor = [0, 1].map(|at| factor[at] + 2.0 * value * wave[at] / length as f64);
            }
        }
        factors
    };
    let years = Vec::from_iter((0..values.len() / length).map(of_year));
    let freedom = years.len() as f64 - 1.0;
    let measured = |wave: usize| {
        let centre = [0, 1].map(|at| mean(years.iter().map(|year| year[wave][at])));
        let square = |[a, b]: [f64; 2]| (a - centre[0]).powi(2) + (b - centre[1]).powi(2);
        let variance = mean(years.iter().map(|year| square(year[wave]))) / freedom;
        (centre, square([0.0; 2]) / variance.max(f64::MIN_POSITIVE))
    };
    let waves = Vec::from_iter((0..WAVES).map(measured));
    let is_sure =
        |&(_, ratio): &(_, f64)| (1.0 + ratio / freedom).powf(-freedom) < COURSE_BY_CHANCE;
    if !waves[..2].iter().any(is_sure) {
        return Vec::new();
    }
    let shrunk =
        |&(centre, ratio): &([f64; 2], f64)| centre.map(|own| own * (1.0 - 2.0 / ratio).max(0.0));
    waves.iter().map(shrunk).collect()
}

/// What each occasion that stands out adds. The surest go first, as several may fall on one day.
fn take_out_occasions(values: &mut [f64], days: Days) -> BTreeMap<Occasion, f64> {
    let length = values.len();
    let near = |row: usize, reach: usize| row.saturating_sub(reach)..length.min(row + reach + 1);
    let level = |row: usize| median(&mut values[near(row, LEVEL_REACH)].to_vec());
    let mut surprises = Vec::from_iter((0..length).map(|row| values[row] - level(row)));
    let noise = |row: usize| mean(surprises[near(row, NOISE_REACH)].iter().map(|own| own.abs()));
    let noise = Vec::from_iter((0..length).map(|row| noise(row).max(f64::MIN_POSITIVE)));
    let all_scores = sorted(surprises.iter().zip(&noise).map(|(surprise, unit)| surprise / unit));
    let chance = |rows: &[usize], surprises: &[f64]| {
        chance_of_a_tail(&sorted(rows.iter().map(|&row| surprises[row] / noise[row])), &all_scores)
    };

    let mut rows_of = BTreeMap::<Occasion, Vec<usize>>::new();
    for row in 0..length {
        for occasion in Occasion::all_on(days.day(row)) {
            rows_of.entry(occasion).or_default().push(row);
        }
    }
    let mut likely =
        Vec::from_iter(rows_of.iter().map(|(own, rows)| (chance(rows, &surprises), own, rows)));
    likely.retain(|&(chance, ..)| chance < OCCASION_BY_CHANCE);
    likely.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut effects = BTreeMap::new();
    for (_, &occasion, rows) in likely {
        if chance(rows, &surprises) < OCCASION_BY_CHANCE {
            let effect = median(&mut Vec::from_iter(rows.iter().map(|&row| surprises[row])));
            for &row in rows {
                surprises[row] -= effect;
                values[row] -= effect;
            }
            effects.insert(occasion, effect);
        }
    }
    effects
}

/// The chance that as many of `all` lie as far out on one side as `some` do, or as all but one of
/// four or more. Both rise.
fn chance_of_a_tail(some: &[f64], all: &[f64]) -> f64 {
    let count = some.len();
    let chance = |excused: usize| {
        let below = all.partition_point(|&own| own <= some[count - 1 - excused]);
        let above = all.len() - all.partition_point(|&own| own < some[excused]);
        let share = below.min(above) as f64 / all.len() as f64;
        (count as f64).powi(excused as i32) * share.powi((count - excused) as i32)
    };
    match count {
        ..2 => 1.0,
        2..4 => chance(0),
        _ => chance(0).min(chance(1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn easter_falls_where_the_almanac_has_it() {
        for sunday in [date(2008, 3, 23), date(2019, 4, 21), date(2024, 3, 31), date(2038, 4, 25)] {
            assert_eq!(easter(sunday.year()), sunday.day_of_year());
        }
    }

    #[test]
    fn working_days_pass_over_the_weekend() {
        let days = Days { first: 3, weekdays: 0b11111 };
        assert_eq!([0, 1, 2, 5].map(|row| days.day(row)), [3, 4, 7, 10]);
    }
}
