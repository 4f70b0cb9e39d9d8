//! The examples that a pass runs over: samples that stand for all of them, and their cutting into
//! blocks for the threads and chunks for the cache.
//!
//! A sum's rounding depends on where it is cut. So the cuts follow from the size of the problem
//! alone, never from the number of threads, and the blocks' sums are added in order.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::CellRules;
use crate::cancel::Cancelled;
use crate::math::linalg::select_rows;

/// The rows that are worth waking a thread for.
const TASK_ROWS: usize = 1 << 14;

/// Examples, one to a row.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub inputs: MatRef<'a, f64>,
    /// Under cross-entropy, each row sums to 1.
    pub targets: MatRef<'a, f64>,
    /// How much each row counts, with a mean of 1.
    pub weights: Option<&'a [f64]>,
    /// None where each cell has the net's own loss.
    pub cells: Option<&'a CellRules>,
}

/// A copy of some rows, with weights of their own.
pub struct PickedRows {
    inputs: Mat<f64>,
    targets: Mat<f64>,
    weights: Vec<f64>,
    cells: Option<CellRules>,
}

impl PickedRows {
    /// The copy, as a pass takes it.
    pub fn rows(&self) -> Rows<'_> {
        let rows = Rows::weighted(self.inputs.as_ref(), self.targets.as_ref(), &self.weights);
        Rows { cells: self.cells.as_ref(), ..rows }
    }
}

impl<'a> Rows<'a> {
    /// Rows that all count alike.
    pub fn new(inputs: MatRef<'a, f64>, targets: MatRef<'a, f64>) -> Self {
        Self { inputs, targets, weights: None, cells: None }
    }

    /// Rows that each have a weight.
    pub fn weighted(inputs: MatRef<'a, f64>, targets: MatRef<'a, f64>, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..Self::new(inputs, targets) }
    }

    /// The rows in `list`, each with its weight multiplied by its factor.
    pub fn pick(&self, list: &[usize], factors: &[f64]) -> PickedRows {
        let weights = list.iter().zip(factors).map(|(&row, factor)| factor * self.weight(row));
        PickedRows {
            inputs: select_rows(self.inputs, list),
            targets: select_rows(self.targets, list),
            weights: weights.collect(),
            cells: self.cells.map(|cells| cells.select(list)),
        }
    }

    /// How far each row stands out: 2 for any row, plus the mean square of its inputs' standard
    /// scores, plus that of its targets'. So each column has a fixed share to give, and a rare
    /// class, a rare category or a few far values get nearly all of their column's.
    pub fn importance(&self) -> Vec<f64> {
        let mut scores = vec![2.0; self.inputs.nrows()];
        add_squared_scores(self.inputs, &mut scores);
        add_squared_scores(self.targets, &mut scores);
        scores
    }

    /// How much a row counts: 1, unless the rows have weights.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

/// Adds to each row's score the mean square of its standard scores in `matrix`.
fn add_squared_scores(matrix: MatRef<f64>, scores: &mut [f64]) {
    let count = matrix.nrows() as f64;
    let columns = (0..matrix.ncols()).into_par_iter();
    let moments = columns.with_min_len(TASK_ROWS / scores.len().max(1)).map(|a| {
        let mean = matrix.col(a).sum() / count;
        let squares: f64 = matrix.col(a).iter().map(|x| (x - mean).powi(2)).sum();
        (mean, count / (squares * matrix.ncols() as f64))
    });
    let moments: Vec<(f64, f64)> = moments.collect();
    scores.par_chunks_mut(TASK_ROWS).enumerate().for_each(|(task, scores)| {
        let block = matrix.subrows(task * TASK_ROWS, scores.len());
        for (column, &(mean, gain)) in block.col_iter().zip(&moments) {
            if gain.is_normal() {
                for (score, x) in scores.iter_mut().zip(column.iter()) {
                    *score += gain * (x - mean).powi(2);
                }
            }
        }
    });
}

/// Three registers of eight rows: the kernels are at their best on multiples of this.
pub const BAND: usize = 24;
/// The additions that are worth waking a thread for.
const TASK_SUMS: usize = 60_000;

/// Cuts `0..rows` into at most `most` blocks of nearly equal size, and at least one. Their number
/// is a power of two, which most counts of cores divide.
pub fn blocks(rows: usize, most: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let bands = rows.div_ceil(BAND);
    let count = 1 << most.min(bands).max(1).ilog2();
    let edge = move |block: usize| (block * bands / count * BAND).min(rows);
    (0..count).map(move |block| edge(block)..edge(block + 1))
}

/// Cuts a block into as few chunks of at most `most` rows as it can, of nearly equal size.
pub fn chunks(block: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    let count = block.len().div_ceil(most).max(1);
    let size = block.len().div_ceil(count).next_multiple_of(BAND).clamp(1, most);
    block.clone().step_by(size).map(move |start| start..block.end.min(start + size))
}

/// Runs the tasks on the current pool, or a lone one on this thread.
pub fn run<T: Send>(
    mut tasks: impl ExactSizeIterator<Item = T>,
    work: impl Fn(T) -> Result<(), Cancelled> + Send + Sync,
) -> Result<(), Cancelled> {
    if tasks.len() == 1 || rayon::current_num_threads() == 1 {
        return tasks.try_for_each(work);
    }
    tasks.collect::<Vec<T>>().into_par_iter().with_max_len(1).try_for_each(work)
}

/// Adds every later run of `size` sums to the first, in order, and drops them.
pub fn add_up(sums: &mut Vec<f64>, size: usize) {
    let (first, later) = sums.split_at_mut(size);
    let add = |start: usize, totals: &mut [f64]| {
        for block in later.chunks(size) {
            for (total, sum) in totals.iter_mut().zip(&block[start..]) {
                *total += sum;
            }
        }
    };
    if later.len() < TASK_SUMS {
        add(0, first);
    } else {
        let width = size.div_ceil(later.len() / TASK_SUMS + 1);
        first.par_chunks_mut(width).enumerate().for_each(|(at, totals)| add(at * width, totals));
    }
    sums.truncate(size);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_stands_out_gets_most_of_its_columns_importance() {
        // The input has the mean 1 and the variance 3. The constant target adds nothing.
        let inputs = faer::mat![[0.0], [0.0], [0.0], [4.0]];
        let targets = Mat::ones(4, 1);
        let rows = Rows::new(inputs.as_ref(), targets.as_ref());
        assert_eq!(rows.importance(), [2.0 + 1.0 / 3.0, 2.0 + 1.0 / 3.0, 2.0 + 1.0 / 3.0, 5.0]);
    }

    #[test]
    fn every_row_is_in_exactly_one_chunk() {
        for rows in [0, 1, 23, 24, 25, 1000, 4097] {
            for (most_blocks, most_rows) in [(0, 8), (1, 264), (7, 120), (1000, 24)] {
                let cut = blocks(rows, most_blocks).flat_map(|block| chunks(block, most_rows));
                let cut = cut.inspect(|chunk| assert!((1..=most_rows).contains(&chunk.len())));
                assert!(cut.flatten().eq(0..rows));
            }
        }
    }
}
