//! How alike the values of neighbouring rows are, in some order of the rows.

use std::borrow::Cow;

use crate::data::column::labels::indices;
use crate::data::table::Column;
use crate::math::stats::{correlation, evenly, rank, sorted};

/// More pairs of rows than this tell no more.
const MOST_PAIRS: usize = 20_000;

/// A column's numbers, or the indices of its classes.
pub struct Values<'a> {
    of_row: Cow<'a, [f64]>,
    are_classes: bool,
}

impl<'a> Values<'a> {
    pub fn of(column: &'a Column, are_classes: bool) -> Self {
        let classes = || indices(column, &column.labels().names);
        let of_row = if are_classes { classes().into() } else { column.numbers[..].into() };
        Self { of_row, are_classes }
    }

    /// Each value of a sample, with that `lag` rows later in the `order`.
    pub fn pairs(&self, order: &[usize], lag: usize) -> Vec<(f64, f64)> {
        let pair = |at: usize| (self.of_row[order[at]], self.of_row[order[at + lag]]);
        let pairs = evenly(order.len().saturating_sub(lag), MOST_PAIRS).map(pair);
        pairs.filter(|(a, b)| !(a + b).is_nan()).collect()
    }

    /// 0 if such pairs are no more alike than any, and 1 if they are the same: Spearman's
    /// correlation, or for classes Cohen's kappa.
    pub fn likeness(&self, order: &[usize], lag: usize) -> f64 {
        let pairs = self.pairs(order, lag);
        let count = pairs.len() as f64;
        let rising = sorted(pairs.iter().map(|pair| pair.0));
        if self.are_classes {
            let shares = rising.chunk_by(|a, b| a == b).map(|class| class.len() as f64 / count);
            let by_chance: f64 = shares.map(|share| share * share).sum();
            let seen = pairs.iter().filter(|(a, b)| a == b).count() as f64 / count;
            return (seen - by_chance) / (1.0 - by_chance);
        }
        let ranks: Vec<_> =
            pairs.iter().map(|&(a, b)| (rank(&rising, a), rank(&rising, b))).collect();
        correlation(ranks.iter().copied())
    }

    /// Whether they only rise or only fall in this order, or each class lies in one block.
    pub fn are_sorted(&self, order: &[usize]) -> bool {
        let values = order.iter().map(|&row| self.of_row[row]).filter(|value| !value.is_nan());
        if !self.are_classes {
            return values.clone().is_sorted() || values.rev().is_sorted();
        }
        let mut blocks: Vec<f64> = values.collect();
        blocks.dedup();
        sorted(blocks).windows(2).all(|pair| pair[0] != pair[1])
    }
}

/// The number of different values.
pub fn count_distinct(values: impl IntoIterator<Item = f64>) -> usize {
    sorted(values).chunk_by(|a, b| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likeness(values: &[f64], are_classes: bool) -> f64 {
        let column = Column::of_numbers("x".into(), values.into());
        Values::of(&column, are_classes).likeness(&Vec::from_iter(0..values.len()), 1)
    }

    #[test]
    fn neighbours_are_alike_in_a_ramp_or_in_blocks_and_unlike_in_turns() {
        assert!(likeness(&Vec::from_iter((0..50).map(f64::from)), false) > 0.99);
        assert!(likeness(&[[0.0; 20], [1.0; 20]].concat(), true) > 0.9);
        assert!(likeness(&[0.0, 1.0].repeat(20), true) < -0.9);
    }
}
