//! Hashes of cells and rows, by which equal ones are found. Such a *key* is the same in every
//! release.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::data::Table;
use crate::data::cell::names::fold;
use crate::data::table::Column;
use crate::math::net::lanes::vectorised;

const CHUNK_ROWS: usize = 4096;
const SLOTS_FOR_A_KEY: usize = 8;

/// A hash of a number. A missing one is 0.
#[inline(always)]
fn number_key(number: f64) -> u64 {
    if number.is_nan() { 0 } else { mixed(1, (number + 0.0).to_bits()) }
}

/// A hash of a label, however that is spelt.
fn word_key(word: &str) -> u64 {
    xxh3_64(fold(word).as_bytes())
}

/// From a row to the key of its cell, given the keys of the column's words.
fn cell_key(column: &Column, row: usize, of_word: impl Fn(usize) -> u64) -> u64 {
    match column.numbers[row] {
        number if number.is_nan() => {
            column.word_index(row).filter(|_| column.has(row)).map_or(0, of_word)
        }
        number => number_key(number),
    }
}

fn word_keys(column: &Column) -> Vec<u64> {
    column.words.par_iter().map(|word| word_key(word)).collect()
}

/// The key of each cell.
pub fn cell_keys(column: &Column) -> impl Iterator<Item = u64> {
    let of_words = word_keys(column);
    (0..column.numbers.len()).map(move |row| cell_key(column, row, |word| of_words[word]))
}

/// Whether the cells of two rows have one key.
pub fn are_same(column: &Column, rows: [usize; 2]) -> bool {
    let key = |row| cell_key(column, row, |word| word_key(&column.words[word]));
    column.cell(rows[0]) == column.cell(rows[1]) || key(rows[0]) == key(rows[1])
}

/// For each row, a key of its cells in these columns.
pub fn row_keys(table: &Table, columns: &[usize]) -> Vec<u64> {
    let columns = columns.iter().map(|&column| &table.columns[column]);
    let columns = Vec::from_iter(columns.map(|column| (column, word_keys(column))));
    let mut keys = vec![0; table.rows()];
    keys.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(chunk, keys)| {
        let start = chunk * CHUNK_ROWS;
        for (column, of_words) in &columns {
            if of_words.is_empty() {
                vectorised!(|_simd| for (key, &number) in
                    keys.iter_mut().zip(&column.numbers[start..])
                {
                    *key = mixed(*key, number_key(number));
                });
                continue;
            }
            for (row, key) in (start..).zip(&mut *keys) {
                *key = mixed(*key, cell_key(column, row, |word| of_words[word]));
            }
        }
    });
    keys
}

/// A key of both values, in this order.
#[inline(always)]
pub fn mixed(key: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), key)
}

/// For each place, the first place that has its key.
pub fn first_with_same(keys: impl Iterator<Item = u64>) -> Vec<u32> {
    let keys: Vec<u64> = keys.collect();
    // Most keys are alone in their slot, which tells that they are first without a search.
    let words = (SLOTS_FOR_A_KEY * keys.len() / 64).next_power_of_two();
    let slot = |key: u64| ((key >> 6) as usize & (words - 1), 1u64 << (key % 64));
    let mut slots_taken = vec![[0; 2]; words];
    for (word, bit) in keys.iter().copied().map(slot) {
        let [once, twice] = &mut slots_taken[word];
        *twice |= *once & bit;
        *once |= bit;
    }
    let is_shared = |&place: &u32| {
        let (word, bit) = slot(keys[place as usize]);
        slots_taken[word][1] & bit != 0
    };
    let mut firsts = Vec::from_iter(0..keys.len() as u32);
    let mut first_of_key = HashMap::with_hasher(RandomState::default());
    for place in Vec::from_iter((0..keys.len() as u32).filter(is_shared)) {
        firsts[place as usize] = *first_of_key.entry(keys[place as usize]).or_insert(place);
    }
    firsts
}

/// How many different keys lie behind the result of [`first_with_same`].
pub fn distinct_count(firsts: &[u32]) -> usize {
    firsts.iter().zip(0..).filter(|&(&first, place)| first == place).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::tests::read;

    #[test]
    fn rows_are_equal_whatever_the_spelling_of_their_cells() {
        let table = read("x,wood\n0,Oak\n1,oak\n-0.0,OAK\n1,ash\n1.0,oak\n");
        let firsts = first_with_same(row_keys(&table, &[0, 1]).into_iter());
        assert_eq!(firsts, [0, 1, 0, 3, 1]);
        assert_eq!(distinct_count(&firsts), 3);
    }
}
