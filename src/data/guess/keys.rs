//! Finds the columns that tell a row's time and its record.
//!
//! Names help, but values decide: a column that rises or falls in even steps is a clock in any
//! language, and where the clock repeats itself, the column that explains that is the record.

use crate::data::Table;
use crate::data::cell::names::{begins_or_ends_with, words};
use crate::data::column::clock::clock_columns;
use crate::data::column::kind::ColumnKind;
use crate::data::series::Keys;
use crate::data::series::times::{
    best_times, faults, rows_by_record, steps, usual_step, years_with_parts,
};

/// With fewer rows, even steps may be chance, and a record is no series.
const FEWEST_ROWS: usize = 4;
const MOST_CANDIDATES: usize = 6;
const RECORD_WORDS: &[&str] =
    &["id", "run", "series", "record", "experiment", "trial", "batch", "subject", "unit"];
const TIME_WORDS: &[&str] = &["year", "quarter", "month", "week", "day", "hour"];

impl Keys {
    /// Finds them among the `free` columns. With `record` given, none is looked for. If the target
    /// is yet to be guessed, the last numeric column is left for it.
    pub fn find(
        table: &Table,
        kinds: &[ColumnKind],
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
        if clock.len() < 2 && !clock.iter().any(|&column| kinds[column].is_dated()) {
            clock = year_and_part(table, &numeric).unwrap_or(clock);
        }
        let is_record_given = record.is_some();
        let candidates = match &record {
            Some(given) => vec![given.clone()],
            None => {
                let others: Vec<usize> =
                    free.iter().copied().filter(|at| !clock.contains(at)).collect();
                record_candidates(table, kinds, &others)
            }
        };

        let mut keys = Self { clock, record: record.unwrap_or_default() };
        if keys.clock.is_empty() {
            // The record as given, or else none, is tried before the candidates.
            let counted = |record: &Vec<usize>| Self::with_counter(table, &numeric, record);
            if let Some(found) =
                counted(&keys.record).or_else(|| candidates.iter().find_map(counted))
            {
                keys = found;
            }
        } else if let Some(record) = record_behind_repeats(table, &keys.clock, &candidates) {
            keys.record = record.clone();
        }
        if keys.record.is_empty() && !is_record_given {
            let has_clock = !keys.clock.is_empty();
            let is_record = |record: &Vec<usize>| lies_in_blocks(table, record, has_clock);
            keys.record = candidates.into_iter().find(is_record).unwrap_or_default();
        }
        keys
    }

    /// The first `numeric` column that moves in even steps through each of these records, as the
    /// clock.
    fn with_counter(table: &Table, numeric: &[usize], record: &[usize]) -> Option<Self> {
        let records = rows_by_record(table, record);
        let is_counter = |column: &usize| {
            !record.contains(column) && is_even(&table.columns[*column].numbers, &records)
        };
        let counter = numeric.iter().copied().find(is_counter)?;
        Some(Self { clock: vec![counter], record: record.into() })
    }
}

/// The candidate that best explains why the clock stands still or goes back, if any explains most
/// of that.
fn record_behind_repeats<'a>(
    table: &Table,
    clock: &[usize],
    candidates: &'a [Vec<usize>],
) -> Option<&'a Vec<usize>> {
    let as_one = rows_by_record(table, &[]);
    let times = best_times(table, clock, &as_one).ok()?;
    let faults_as_one = faults(&times, &as_one);
    let explaining = candidates.iter().filter_map(|candidate| {
        let records = rows_by_record(table, candidate);
        let faults_left = faults(&times, &records);
        // A clock change or a slip is no reason to part the rows.
        let explains = faults_as_one + 1 >= records.len() && 4 * faults_left < faults_as_one;
        explains.then_some((faults_left, candidate))
    });
    explaining.min_by_key(|&(faults_left, _)| faults_left).map(|(_, candidate)| candidate)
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
fn record_candidates(table: &Table, kinds: &[ColumnKind], free: &[usize]) -> Vec<Vec<usize>> {
    let could_be = |&index: &usize| {
        let column = &table.columns[index];
        let is_whole = column.present_numbers().all(|number| number.fract() == 0.0);
        let is_time = words(&column.name).iter().any(|word| TIME_WORDS.contains(&word.as_str()));
        let is_label =
            !matches!(kinds[index], ColumnKind::Empty | ColumnKind::Date | ColumnKind::Calendar)
                && is_whole
                && !is_time;
        if !is_label || column.filled() < table.rows() {
            return false;
        }
        let records = rows_by_record(table, &[index]);
        let long = records.iter().filter(|rows| rows.len() >= FEWEST_ROWS).count();
        records.len() > 1 && 10 * long >= 9 * records.len()
    };
    let singles: Vec<usize> = free.iter().copied().filter(could_be).take(MOST_CANDIDATES).collect();
    let mut candidates: Vec<Vec<usize>> = singles.iter().map(|&column| vec![column]).collect();
    for (at, &first) in singles.iter().enumerate() {
        candidates.extend(singles[at + 1..].iter().map(|&second| vec![first, second]));
    }
    candidates
}

/// Whether each value has one block of rows, and the column is named like a record or, with no
/// clock to run on through the blocks, holds text.
fn lies_in_blocks(table: &Table, record: &[usize], has_clock: bool) -> bool {
    let &[index] = record else { return false };
    let column = &table.columns[index];
    let is_named = begins_or_ends_with(&words(&column.name), RECORD_WORDS);
    let is_block = |rows: &Vec<usize>| rows[rows.len() - 1] - rows[0] + 1 == rows.len();
    (is_named || (column.has_words() && !has_clock))
        && rows_by_record(table, record).iter().all(is_block)
}
