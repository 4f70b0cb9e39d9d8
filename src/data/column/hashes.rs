//! Hashes of cells and rows, by which equal ones are found. Such a *key* is the same in every
//! release.

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::data::Table;
use crate::data::cell::names::fold;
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

/// The key of each cell.
pub fn cell_keys(column: &Column) -> impl Iterator<Item = u64> {
    (0..column.numbers.len()).map(cell_key(column))
}

/// For each row, a key of its cells in these columns.
pub fn row_keys(table: &Table, columns: &[usize]) -> Vec<u64> {
    let cell_keys = Vec::from_iter(columns.iter().map(|&column| cell_key(&table.columns[column])));
    let mut keys = vec![0; table.rows()];
    keys.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(chunk, keys)| {
        for cell_key in &cell_keys {
            for (row, key) in (chunk * CHUNK_ROWS..).zip(&mut *keys) {
                *key = mixed(*key, cell_key(row));
            }
        }
    });
    keys
}

/// A key of both values, in this order.
pub fn mixed(key: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), key)
}

/// For each place, the first place that has its key.
pub fn first_with_same(keys: impl Iterator<Item = u64>) -> Vec<u32> {
    let mut keyed: Vec<(u64, u32)> = keys.zip(0..).collect();
    keyed.par_sort_unstable();
    let mut firsts = vec![0; keyed.len()];
    for same in keyed.chunk_by(|a, b| a.0 == b.0) {
        let (_, first) = same[0];
        for &(_, place) in same {
            firsts[place as usize] = first;
        }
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
