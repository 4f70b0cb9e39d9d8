//! Whether the rows of a dated table resemble their neighbours in time.
//!
//! If they do, a row drawn at random has near copies on both sides among the training rows, and any
//! input that drifts serves to look them up. Only later rows then give an honest score.

use crate::data::Table;
use crate::data::cell::dates::DATE_ORDERS;
use crate::data::column::clock::times;
use crate::data::column::hashes::mixed;
use crate::math::stats::{correlation, sorted};

/// A weaker likeness gives too little away to matter.
const LEAST_CORRELATION: f64 = 0.1;
/// Independent rows pass this once in about four thousand tables.
const STANDARD_ERRORS: f64 = 3.5;
const FEWEST_MOMENTS: u32 = 10;

/// The order in time of a table's rows, which may lie in any order.
pub struct Chronology {
    /// The columns that tell the time, the most significant first.
    pub clock: Vec<usize>,
    /// For each row, the place in time of its moment. Rows with no time count as the earliest.
    pub moment_of: Vec<u32>,
    is_sorted: bool,
}

impl Chronology {
    /// None if there is no `clock`, or it cannot be read.
    pub fn of(table: &Table, clock: &[usize]) -> Option<Self> {
        clock.first()?;
        let times = row_times(table, clock)?;
        let mut distinct = times.clone();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let moment = |time: &f64| distinct.partition_point(|earlier| earlier < time) as u32;

        Some(Self {
            clock: clock.into(),
            moment_of: times.iter().map(moment).collect(),
            is_sorted: times.is_sorted() || times.iter().rev().is_sorted(),
        })
    }

    /// Whether the time is an input with nothing beside it or in no order, as on a curve's axis.
    pub fn is_axis_among(&self, inputs: &[usize]) -> bool {
        let has_other_inputs = inputs.iter().any(|input| !self.clock.contains(input));
        let is_in_order = self.is_sorted || self.clock.len() > 1;
        inputs.contains(&self.clock[0]) && !(has_other_inputs && is_in_order)
    }

    /// Whether neighbours in time have like targets, by their ranks or by how often they share a
    /// class.
    pub fn drifts(&self, rows: &[usize], targets: &[&[f64]], are_classes: bool) -> bool {
        if self.moment_of.iter().all(|&moment| moment + 1 < FEWEST_MOMENTS) {
            return false;
        }
        // Within a moment the file's own order may follow the target, so it is not used.
        let mut order = rows.to_vec();
        order.sort_by_cached_key(|&row| (self.moment_of[row], mixed(3, row as u64)));
        let least = LEAST_CORRELATION.max(STANDARD_ERRORS / (rows.len() as f64).sqrt());
        targets.iter().any(|target| {
            let values: Vec<f64> = order.iter().map(|&row| target[row]).collect();
            let likeness =
                if are_classes { agreement(&values) } else { rank_autocorrelation(&values) };
            likeness > least
        })
    }
}

/// Each row's time, or minus infinity where it is missing. None if one cannot be read.
fn row_times(table: &Table, clock: &[usize]) -> Option<Vec<f64>> {
    let mut dated: Vec<usize> = (0..table.rows()).collect();
    dated.retain(|&row| clock.iter().all(|&column| table.columns[column].has(row)));
    let columns = clock.iter().map(|&column| {
        let mut column = table.columns[column].clone();
        column.numbers = dated.iter().map(|&row| column.numbers[row]).collect();
        let code = |&row: &usize| column.word_codes.get(row).copied().unwrap_or(0);
        column.word_codes = dated.iter().map(code).collect();
        column
    });
    let only_times =
        Table { columns: columns.collect(), lines: table.lines_of(&dated), ..Table::default() };

    // Where days and months could be swapped, the reading that keeps the best order is right.
    let clock: Vec<usize> = (0..clock.len()).collect();
    let readings =
        DATE_ORDERS.iter().filter_map(|&date_order| times(&only_times, &clock, date_order).ok());
    let reversals = |times: &Vec<f64>| {
        let falls = times.windows(2).filter(|pair| pair[1] < pair[0]).count();
        let rises = times.windows(2).filter(|pair| pair[1] > pair[0]).count();
        falls.min(rises)
    };
    let mut all = vec![f64::NEG_INFINITY; table.rows()];
    for (row, time) in dated.into_iter().zip(readings.min_by_key(reversals)?) {
        all[row] = time;
    }
    Some(all)
}

/// Spearman's correlation of each value with the next.
fn rank_autocorrelation(values: &[f64]) -> f64 {
    let sorted = sorted(values.iter().copied());
    let rank = |value: &f64| {
        (sorted.partition_point(|other| other < value)
            + sorted.partition_point(|other| other <= value)) as f64
    };
    let ranks: Vec<f64> = values.iter().map(rank).collect();
    correlation(ranks.windows(2).map(|pair| (pair[0], pair[1])))
}

/// Cohen's kappa between each row's class and the next row's.
fn agreement(classes: &[f64]) -> f64 {
    let count = classes.len() as f64;
    let sorted = sorted(classes.iter().copied());
    let shares = sorted.chunk_by(|a, b| a == b).map(|class| class.len() as f64 / count);
    let by_chance: f64 = shares.map(|share| share * share).sum();
    let seen = classes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 / (count - 1.0);
    (seen - by_chance) / (1.0 - by_chance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_alike_in_a_trend_and_unlike_in_an_alternation() {
        assert!((rank_autocorrelation(&[1.0, 2.0, 4.0, 80.0, 1600.0]) - 1.0).abs() < 1e-12);
        assert_eq!(agreement(&[0.0, 1.0, 0.0, 1.0]), -1.0);
        // Two of three pairs agree, where half would by chance.
        assert!((agreement(&[0.0, 0.0, 1.0, 1.0]) - 1.0 / 3.0).abs() < 1e-12);
    }
}
