//! Cutting rows into blocks for the threads, and blocks into chunks for the cache.
//!
//! A sum's rounding depends on where it is cut. So the cuts follow from the size of the problem
//! alone, never from the number of threads, and the blocks' sums are added in order.

use std::ops::Range;

use rayon::prelude::*;

use crate::cancel::Cancelled;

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
