//! Reads a series' clock as numbers, and measures the steps between them.

use std::collections::HashMap;

use jiff::fmt::temporal::Pieces;
use serde::{Deserialize, Serialize};

use super::calendar::TimeFormat;
use crate::data::Table;
use crate::data::cell::dates::{DateOrder, date, from_digits, seconds_since_epoch};
use crate::data::column::clock::{is_time_of_day, times};
use crate::data::column::hashes::{first_with_same, row_keys};

/// Each step from a row to the next of its record. Rows beyond `times` have none.
pub fn steps<'a>(times: &'a [f64], records: &'a [Vec<usize>]) -> impl Iterator<Item = f64> + Clone {
    let pairs = records.iter().flat_map(|rows| rows.windows(2));
    pairs.filter_map(|pair| Some(times.get(pair[1])? - times[pair[0]]))
}

/// The number of steps that stand still, or go against most of the others.
pub fn faults(times: &[f64], records: &[Vec<usize>]) -> usize {
    let steps = steps(times, records);
    let rises = steps.clone().filter(|&step| step > 0.0).count();
    let falls = steps.clone().filter(|&step| step < 0.0).count();
    steps.count() - rises.max(falls)
}

/// The median size of the steps that are not 0.
pub fn usual_step(steps: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sizes: Vec<f64> = steps.map(f64::abs).filter(|&size| size > 0.0).collect();
    let middle = sizes.len().checked_sub(1)? / 2;
    Some(*sizes.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Each row's time, or else the first row that has none. Where days and months could be swapped,
/// the reading that keeps the best order is right.
pub fn best_times(
    table: &Table,
    clock: &[usize],
    records: &[Vec<usize>],
) -> Result<Vec<f64>, usize> {
    if let Some(times) = years_with_parts(table, clock) {
        return Ok(times);
    }
    let mut best = times(table, clock, DateOrder::DayFirst);
    if !table.columns[clock[0]].has_words() {
        return best;
    }
    let flaws = |times: &[f64]| {
        let usual = usual_step(steps(times, records)).unwrap_or(0.0);
        let gaps = steps(times, records).filter(|step| step.abs() > 1.5 * usual).count();
        (faults(times, records), gaps)
    };
    for date_order in [DateOrder::MonthFirst, DateOrder::YearFirst] {
        if best.as_ref().is_ok_and(|times| flaws(times) == (0, 0)) {
            break;
        }
        best = match (best, times(table, clock, date_order)) {
            (Ok(best), Ok(other)) => Ok(if flaws(&other) < flaws(&best) { other } else { best }),
            // The reading that got furthest shows the cell that is really at fault.
            (Err(row), Err(other_row)) => Err(row.max(other_row)),
            (best, other) => best.or(other),
        };
    }
    best
}

/// How the first row of a clock is written.
pub fn time_format(table: &Table, clock: &[usize]) -> TimeFormat {
    let column = &table.columns[clock[0]];
    let text = column.text(0);
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    let has_year = numbers.clone().any(|number| number.len() == 4);
    match clock.len() {
        1 if !column.has_words() && from_digits(column.numbers[0]).is_none() => TimeFormat::Count,
        1 if !column.has_words() => TimeFormat::Date,
        1 if text.parse::<jiff::Timestamp>().is_ok() => TimeFormat::Instant,
        1 if is_time_of_day(column) => TimeFormat::TimeOfDay,
        1 if numbers.count() < 3 && has_year && text.len() <= "Sept 2024".len() => {
            TimeFormat::Month
        }
        2 if column.present_numbers().next().is_some_and(is_year) => TimeFormat::Month,
        _ => TimeFormat::Date,
    }
}

/// The offset from UTC that each row's time is written with, in seconds.
pub fn offsets(table: &Table, clock: usize) -> Vec<Option<i32>> {
    let offset = |row: usize| {
        let text = table.columns[clock].text(row);
        Some(Pieces::parse(&*text).ok()?.to_numeric_offset()?.seconds())
    };
    (0..table.rows()).map(offset).collect()
}

fn is_year(number: f64) -> bool {
    number.fract() == 0.0 && (1500.0..2200.0).contains(&number)
}

/// Each row's time, if the clock is a column of years and one that counts their months or quarters.
pub fn years_with_parts(table: &Table, clock: &[usize]) -> Option<Vec<f64>> {
    let &[years, parts] = clock else { return None };
    let [years, parts] = [years, parts].map(|column| &table.columns[column].numbers);
    let in_a_year = parts.iter().copied().fold(0.0, f64::max);
    let counts_on = |pair: &&[f64]| [1.0, in_a_year - 1.0].contains(&(pair[1] - pair[0]).abs());
    let moves = parts.windows(2).filter(|pair| pair[0] != pair[1]);
    let is_cycle = 10 * moves.clone().filter(counts_on).count() >= 9 * moves.count();
    if ![4.0, 12.0].contains(&in_a_year) || !is_cycle {
        return None;
    }
    let time = |(&year, &part): (&f64, &f64)| {
        let month = (part - 1.0) * 12.0 / in_a_year + 1.0;
        let day = date(year as i32, month as i32, 1)?;
        (is_year(year) && part.fract() == 0.0).then(|| seconds_since_epoch(day))
    };
    years.iter().zip(parts).map(time).collect()
}

/// The columns of a table that put its rows in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// Those that tell the time, the most significant first.
    pub clock: Vec<usize>,
    /// Those that tell one record from another.
    pub record: Vec<usize>,
}

impl Keys {
    /// Whether no column does.
    pub fn is_empty(&self) -> bool {
        self.clock.is_empty() && self.record.is_empty()
    }
}

/// The rows of each record in file order, the records in the order that they first appear.
pub fn rows_by_record(table: &Table, columns: &[usize]) -> Vec<Vec<usize>> {
    if columns.is_empty() {
        return vec![(0..table.rows()).collect()];
    }
    let firsts = first_with_same(row_keys(table, columns).into_iter());
    let mut places = HashMap::new();
    let mut records: Vec<Vec<usize>> = Vec::new();
    for (row, first) in firsts.into_iter().enumerate() {
        let place = *places.entry(first).or_insert(records.len());
        if place == records.len() {
            records.push(Vec::new());
        }
        records[place].push(row);
    }
    records
}
