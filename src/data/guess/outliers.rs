//! Rows with a cell so far from all the others that it must be a slip, such as a lost decimal
//! point.
//!
//! The far cells are few, and stand several ranges clear of the rest. The top of a long tail may do
//! that too. But on a logarithmic scale the gaps in such a tail, each times its rank from the end,
//! are all about one size, so a slip is a gap many times that size.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::data::Table;
use crate::data::column::moments::Moments;
use crate::math::stats::{evenly, mean, quantile, sorted};

const FEWEST_ROWS: usize = 20;
const SAMPLE_ROWS: usize = 2000;
/// At most one cell in this many is far.
const RARITY: usize = 100;
/// A far cell lies this many ranges of the other cells beyond them.
const RANGES_CLEAR: f64 = 3.0;
/// So many gaps at the end of the other cells tell what gap to expect next.
const TAIL_GAPS: usize = 10;
/// A far cell lies this many expected gaps beyond them.
const GAPS_CLEAR: f64 = 8.0;

/// What is made of a rare code in a column that nearly always has one other.
#[derive(Clone, Copy, PartialEq)]
pub enum RareCodes {
    AreValues,
    /// As in the runs of formats 1 and 2.
    AreSlips,
}

/// Searches these numeric columns, in these rows. Gives each such line with the column of its cell.
pub fn find(
    table: &Table,
    rows: &[usize],
    inputs: &[usize],
    targets: &[usize],
    rare_codes: RareCodes,
) -> BTreeMap<u32, usize> {
    let far_in = |columns: &[usize]| -> BTreeMap<usize, usize> {
        let of_column = |&column: &usize| {
            let far = far_rows(&table.columns[column].numbers, rows, rare_codes);
            far.into_iter().map(move |row| (row, column))
        };
        columns.par_iter().flat_map_iter(of_column).collect()
    };
    let mut in_inputs = far_in(inputs);
    let mut in_targets = far_in(targets);
    // A far input with a far target is a trend, followed a long way.
    in_targets.retain(|row, _| in_inputs.remove(row).is_none());
    // Where far inputs are common they are the table's nature, and are clipped instead.
    if in_inputs.len() <= (2 * rows.len() / RARITY).max(2) {
        in_targets.extend(in_inputs);
    }
    in_targets.into_iter().map(|(row, column)| (table.lines[row], column)).collect()
}

fn far_rows(values: &[f64], rows: &[usize], rare_codes: RareCodes) -> Vec<usize> {
    // Nearly every column is cleared by these, without being sorted.
    let is_suspect = |all: &Moments| {
        (all.max - all.mean).max(all.mean - all.min) > 3.0 * all.deviation
            && (all.max - all.min) > 4.0 * all.deviation
    };
    let is_whole = rows.len() == values.len();
    let all = if is_whole { Moments::of_column(values) } else { Moments::of(values, rows) };
    let Some(all) = all.filter(is_suspect) else { return Vec::new() };
    if rows.len() > 5 * SAMPLE_ROWS && !reaches_beyond_sample(&all, values, rows) {
        return Vec::new();
    }
    let rising = sorted(rows.iter().map(|&row| values[row]));
    let falling: Vec<f64> = rising.iter().rev().map(|value| -value).collect();
    let high = last_ordinary(&rising, rare_codes).unwrap_or(f64::INFINITY);
    let low = last_ordinary(&falling, rare_codes).map_or(f64::NEG_INFINITY, |value| -value);
    rows.iter().copied().filter(|&row| values[row] < low || values[row] > high).collect()
}

/// Whether either end is clear of the middle nine tenths, as it must be to be clear of the rest.
fn reaches_beyond_sample(all: &Moments, values: &[f64], rows: &[usize]) -> bool {
    let sample = sorted(evenly(rows.len(), SAMPLE_ROWS).map(|at| values[rows[at]]));
    if sample.len() < SAMPLE_ROWS / 2 {
        return true;
    }
    let [low, high] = [0.05, 0.95].map(|share| quantile(&sample, share));
    (all.max - high).max(low - all.min) > RANGES_CLEAR * (high - low)
}

/// The greatest of the rising values that is not far, if any is.
fn last_ordinary(rising: &[f64], rare_codes: RareCodes) -> Option<f64> {
    let count = rising.len();
    if count < FEWEST_ROWS {
        return None;
    }
    let most = (count / RARITY).max(if count >= 2 * FEWEST_ROWS { 2 } else { 1 });
    let median = quantile(rising, 0.5);
    // The other end may have its own far cells.
    let bottom = rising[most];
    let is_clear = |&kept: &usize| {
        let (ordinary, far) = rising.split_at(kept);
        let top = ordinary[kept - 1];
        if far[0] - top <= RANGES_CLEAR * (top - bottom) {
            return false;
        }
        let unit = mean(ordinary[most..].iter().map(|value| (value - median).abs()));
        let compressed = |value: f64| ((value - median) / unit).asinh();
        let levels = ordinary.chunk_by(|a, b| a == b).rev().map(|level| compressed(level[0]));
        let tail: Vec<f64> = levels.take(TAIL_GAPS + 1).collect();
        let gaps =
            tail.windows(2).zip(1..).map(|(pair, rank)| (pair[0] - pair[1]) * f64::from(rank));
        // Among a few codes, no tail says what to expect, so only an enormous gap counts.
        if tail.len() <= TAIL_GAPS {
            let next_code = ordinary.iter().copied().rfind(|&value| value < top);
            let next_code = next_code.filter(|_| rare_codes == RareCodes::AreValues);
            let spread = top - bottom.min(next_code.unwrap_or(top));
            return tail.len() > 2 && far[0] - top > RANGES_CLEAR.powi(3) * spread;
        }
        let expected = mean(gaps) / far.len() as f64;
        compressed(far[0]) - compressed(top) > GAPS_CLEAR * expected
    };
    (count - most..count).find(is_clear).map(|kept| rising[kept - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn far_among(values: Vec<f64>) -> Vec<usize> {
        far_rows(&values, &Vec::from_iter(0..values.len()), RareCodes::AreValues)
    }

    #[test]
    fn a_lost_decimal_point_is_a_slip_but_the_top_of_a_long_tail_is_not() {
        let mut even: Vec<f64> = (0..200).map(|row| 1.0 + f64::from(row) / 200.0).collect();
        even[17] *= 100.0;
        assert_eq!(far_among(even), [17]);
        // The greatest of these is four times the next.
        let pareto = (1..=200).map(|rank| (200.0 / f64::from(rank)).powf(2.1));
        assert_eq!(far_among(pareto.collect()), [0usize; 0]);
    }

    #[test]
    fn a_rare_code_beside_the_usual_one_is_no_slip() {
        let with = |rare: f64| [&[rare, 1.0, 0.0][..], &[2.0; 500]].concat();
        assert_eq!(far_among(with(3.0)), [0usize; 0]);
        assert_eq!(far_among(with(222.0)), [0]);
    }
}
