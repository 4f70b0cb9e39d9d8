//! Finds the columns that tell a row's time and its record.
//!
//! Names help, but values decide: a column that rises or falls in even steps is a clock in any
//! language, and where the clock repeats itself, the column that explains that is the record.

use std::collections::HashMap;

use super::calendar::Notation;
use crate::data::Table;
use crate::data::clock::{clock_columns, times};
use crate::data::dates::{READINGS, from_digits};
use crate::data::kind::Kind;
use crate::data::names::words;
use crate::data::resample::{first_with_same, row_keys};

/// With fewer rows, even steps may be chance, and a record is no series.
const FEWEST_ROWS: usize = 4;
const MOST_CANDIDATES: usize = 6;
const RECORD_WORDS: &[&str] =
    &["id", "run", "series", "record", "experiment", "trial", "batch", "subject", "unit"];
const TIME_WORDS: &[&str] = &["year", "quarter", "month", "week", "day", "hour"];

/// Columns of a table.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// The most significant first.
    pub clock: Vec<usize>,
    pub record: Vec<usize>,
}

impl Keys {
    /// Among the `free` columns. With `record` given, none is looked for. If the target is yet to be
    /// guessed, the last numeric column is left for it.
    pub fn find(
        table: &Table,
        kinds: &[Kind],
        free: &[usize],
        record: Option<Vec<usize>>,
        needs_target: bool,
    ) -> Self {
        let mut numeric: Vec<usize> = free.to_vec();
        numeric.retain(|&c| kinds[c].is_numeric() && !table.columns[c].has_words());
        if needs_target {
            numeric.pop();
        }
        numeric.truncate(MOST_CANDIDATES);

        let mut clock = clock_columns(table, kinds, free);
        if clock.len() < 2 && !clock.iter().any(|&column| kinds[column] == Kind::Date) {
            clock = year_and_part(table, &numeric).unwrap_or(clock);
        }
        let labels: Vec<usize> = free.iter().copied().filter(|c| !clock.contains(c)).collect();
        let candidates = record
            .clone()
            .map_or_else(|| record_candidates(table, kinds, &labels), |own| vec![own]);
        let partings =
            || [Vec::new()].into_iter().filter(|_| record.is_none()).chain(candidates.clone());

        let mut found = Self { clock, record: record.clone().unwrap_or_default() };
        if found.clock.is_empty() {
            let counter = |record: Vec<usize>| {
                let records = rows_by_record(table, &record);
                let is_even = |&c: &usize| {
                    !record.contains(&c) && is_even(&table.columns[c].numbers, &records)
                };
                Some(Self { clock: vec![numeric.iter().copied().find(is_even)?], record })
            };
            found = partings().find_map(counter).unwrap_or(found);
        } else if let Ok(times) = best_times(table, &found.clock, &[(0..table.rows()).collect()]) {
            let repeats = |record: &Vec<usize>| faults(&times, &rows_by_record(table, record));
            // A clock change or a slip is no reason to part the rows.
            let as_one = repeats(&Vec::new());
            let parts = |record: &Vec<usize>| {
                let records = rows_by_record(table, record).len();
                as_one + 1 >= records && 4 * repeats(record) < as_one
            };
            let best = candidates.iter().filter(|record| parts(record)).min_by_key(|r| repeats(r));
            found.record = best.cloned().unwrap_or(found.record);
        }
        if found.record.is_empty() && record.is_none() {
            let has_clock = !found.clock.is_empty();
            let is_record = |record: &Vec<usize>| lies_in_blocks(table, record, has_clock);
            found.record = candidates.into_iter().find(is_record).unwrap_or_default();
        }
        found
    }
}

/// The rows of each record in file order, the records in the order that they first appear.
pub fn rows_by_record(table: &Table, columns: &[usize]) -> Vec<Vec<usize>> {
    if columns.is_empty() {
        return vec![(0..table.rows()).collect()];
    }
    let mut places = HashMap::new();
    let mut records: Vec<Vec<usize>> = Vec::new();
    for (row, first) in
        first_with_same(row_keys(table, columns).into_iter()).into_iter().enumerate()
    {
        let place = *places.entry(first).or_insert(records.len());
        if place == records.len() {
            records.push(Vec::new());
        }
        records[place].push(row);
    }
    records
}

/// Each step from a row to the next of its record. Rows beyond `times` have none.
pub fn steps<'a>(times: &'a [f64], records: &'a [Vec<usize>]) -> impl Iterator<Item = f64> + Clone {
    let pairs = records.iter().flat_map(|rows| rows.windows(2));
    pairs.filter_map(|pair| Some(times.get(pair[1])? - times[pair[0]]))
}

/// The steps that stand still, or go against most of the others.
fn faults(times: &[f64], records: &[Vec<usize>]) -> usize {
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
    let flaws = |times: &[f64]| {
        let usual = usual_step(steps(times, records)).unwrap_or(0.0);
        (faults(times, records), steps(times, records).filter(|s| s.abs() > 1.5 * usual).count())
    };
    let mut best = times(table, clock, READINGS[0]);
    for &reading in READINGS[1..3].iter().filter(|_| table.columns[clock[0]].has_words()) {
        if best.as_ref().is_ok_and(|times| flaws(times) == (0, 0)) {
            break;
        }
        best = match (best, times(table, clock, reading)) {
            (Ok(best), Ok(other)) => Ok(if flaws(&other) < flaws(&best) { other } else { best }),
            (Err(a), Err(b)) => Err(a.max(b)),
            (best, other) => best.or(other),
        };
    }
    best
}

/// How the first row of a clock is written.
pub fn notation(table: &Table, clock: &[usize]) -> Notation {
    let column = &table.columns[clock[0]];
    let text = column.text(0);
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    let has_year = numbers.clone().any(|number| number.len() == 4);
    match clock.len() {
        1 if !column.has_words() && from_digits(column.numbers[0]).is_none() => Notation::Count,
        1 if !column.has_words() => Notation::Date,
        1 if text.parse::<jiff::Timestamp>().is_ok() => Notation::Instant,
        1 if crate::data::clock::is_time_of_day(column) => Notation::TimeOfDay,
        1 if numbers.count() < 3 && has_year && text.len() <= "Sept 2024".len() => Notation::Month,
        2 if column.present_numbers().next().is_some_and(is_year) => Notation::Month,
        _ => Notation::Date,
    }
}

fn is_year(number: f64) -> bool {
    number.fract() == 0.0 && (1500.0..2200.0).contains(&number)
}

/// A column of years, and the next if that counts their months or quarters.
fn year_and_part(table: &Table, numeric: &[usize]) -> Option<Vec<usize>> {
    let is_clock = |pair: &&[usize]| {
        let times = years_with_parts(table, pair);
        let rows = [(0..table.rows()).collect()];
        times.is_some_and(|times| usual_step(steps(&times, &rows)).is_some_and(|step| step < 1e7))
    };
    numeric.windows(2).find(is_clock).map(Vec::from)
}

/// The times of such a pair of columns.
fn years_with_parts(table: &Table, clock: &[usize]) -> Option<Vec<f64>> {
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
        let day = crate::data::dates::date(year as i32, month as i32, 1)?;
        let since = day.duration_since(crate::data::dates::date(2000, 1, 1)?);
        (is_year(year) && part.fract() == 0.0).then(|| since.as_secs_f64())
    };
    years.iter().zip(parts).map(time).collect()
}

/// Whether every record runs one way, and nearly always by the same step.
fn is_even(values: &[f64], records: &[Vec<usize>]) -> bool {
    let steps = steps(values, records);
    let count = steps.clone().count();
    if count < (FEWEST_ROWS - 1) * records.len() || faults(values, records) > 0 {
        return false;
    }
    let usual = usual_step(steps.clone()).unwrap_or(0.0);
    // Times are often rounded, as 1949.083 and 1949.167 are.
    let even = steps.filter(|step| (step.abs() - usual).abs() <= 0.02 * usual).count();
    10 * even >= 9 * count
}

/// Columns of labels or whole numbers that repeat, then pairs of them.
fn record_candidates(table: &Table, kinds: &[Kind], free: &[usize]) -> Vec<Vec<usize>> {
    let could_be = |&index: &usize| {
        let column = &table.columns[index];
        let is_whole = column.present_numbers().all(|number| number.fract() == 0.0);
        let is_time = words(&column.name).iter().any(|word| TIME_WORDS.contains(&word.as_str()));
        let is_label = !matches!(kinds[index], Kind::Empty | Kind::Date) && is_whole && !is_time;
        is_label && column.filled() == table.rows() && {
            let records = rows_by_record(table, &[index]);
            let long = records.iter().filter(|rows| rows.len() >= FEWEST_ROWS).count();
            records.len() > 1 && 10 * long >= 9 * records.len()
        }
    };
    let singles: Vec<usize> = free.iter().copied().filter(could_be).take(MOST_CANDIDATES).collect();
    let pairs = singles
        .iter()
        .enumerate()
        .flat_map(|(at, &a)| singles[at + 1..].iter().map(move |&b| vec![a, b]));
    singles.iter().map(|&column| vec![column]).chain(pairs).collect()
}

/// Whether each value has one block of rows, and the column is named like a record or, with no
/// clock to run on through the blocks, holds text.
fn lies_in_blocks(table: &Table, record: &[usize], has_clock: bool) -> bool {
    let &[index] = record else { return false };
    let column = &table.columns[index];
    let name = words(&column.name);
    let is_named =
        name.first().into_iter().chain(name.last()).any(|w| RECORD_WORDS.contains(&w.as_str()));
    let is_block = |rows: &Vec<usize>| rows[rows.len() - 1] - rows[0] + 1 == rows.len();
    (is_named || (column.has_words() && !has_clock))
        && rows_by_record(table, record).iter().all(is_block)
}
