//! Hashes of cells and rows, by which equal ones are found. They are the same in every release.

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::data::Table;
use crate::data::names::fold;
use crate::data::table::Column;

const CHUNK_ROWS: usize = 4096;

/// From a row to a hash of its number, or of its label however that is spelt. Missing cells are 0.
fn cell_key(column: &Column) -> impl Fn(usize) -> u64 + Sync {
    let of_words: Vec<u64> = column.words.iter().map(|w| xxh3_64(fold(w).as_bytes())).collect();
    move |row| match column.numbers[row] {
        number if number.is_nan() => {
            column.word_index(row).filter(|_| column.has(row)).map_or(0, |word| of_words[word])
        }
        number => mixed(1, (number + 0.0).to_bits()),
    }
}

pub fn cell_keys(column: &Column) -> impl Iterator<Item = u64> {
    (0..column.numbers.len()).map(cell_key(column))
}

pub fn row_keys(table: &Table, columns: &[usize]) -> Vec<u64> {
    let cell_keys = Vec::from_iter(columns.iter().map(|&column| cell_key(&table.columns[column])));
    let mut keys = vec![0; table.rows()];
    keys.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(chunk, keys)| {
        for cell_key in &cell_keys {
            (chunk * CHUNK_ROWS..)
                .zip(&mut *keys)
                .for_each(|(row, key)| *key = mixed(*key, cell_key(row)));
        }
    });
    keys
}

pub fn mixed(key: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), key)
}

/// For each place, the first place that has its key.
pub fn first_with_same(keys: impl Iterator<Item = u64>) -> Vec<u32> {
    let mut keyed: Vec<(u64, u32)> = keys.zip(0..).collect();
    keyed.par_sort_unstable();
    let mut firsts = vec![0; keyed.len()];
    for same in keyed.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, place)| firsts[place as usize] = same[0].1);
    }
    firsts
}

/// How many different keys lie behind the result of [`first_with_same`].
pub fn distinct_count(firsts: &[u32]) -> usize {
    firsts.iter().zip(0..).filter(|&(&first, place)| first == place).count()
}
