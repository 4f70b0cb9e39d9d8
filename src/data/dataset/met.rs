//! Rows that a model's weights have already met, which can never test them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::column::hashes::{mixed, row_keys};
use crate::data::resample::FEWEST_COMBINATIONS;
use crate::data::{Codec, Layout, Part, Table};
use crate::math::net::lanes::vectorised;

/// With these, a new row is taken for a met one about six times in a million.
const BITS_PER_ROW: usize = 32;
const PROBES: u64 = 8;
const CHUNK_ROWS: usize = 4096;
/// Beyond half a million rows a filter gets no larger, and errs more often.
const MOST_BITS: usize = 1 << 24;
/// In a series a value may well recur, so a row is known by the rows above it too.
const MOST_ROWS_ABOVE: usize = 8;

/// The rows that fitted or stopped some weights, through all the runs that led to them. It holds
/// hashes in Bloom filters, from which no row can be read back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RowsMet(Vec<Arc<Filter>>);

/// A Bloom filter of the rows of one run.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Filter {
    /// The columns that a row is known by.
    columns: Vec<String>,
    rows_above: usize,
    /// Four bits to a hexadecimal digit.
    bits: String,
}

impl RowsMet {
    /// Whether nothing is known, as of weights from another program.
    pub fn is_unknown(&self) -> bool {
        self.0.is_empty()
    }

    /// These rows, and some `rows` of a table too.
    pub(in crate::data) fn with_rows(
        &self,
        codec: &Codec,
        table: &Table,
        rows: &[&[usize]],
    ) -> Self {
        let filter = Filter::of(codec, table, &rows.concat());
        let mut filters = self.0.clone();
        if filters.iter().all(|known| **known != filter) {
            filters.push(Arc::new(filter));
        }
        Self(filters)
    }

    /// For each row of a table, whether it was met. The table's columns are found as those of
    /// `layout` are.
    pub fn among(&self, table: &Table, layout: &Layout) -> Vec<bool> {
        let mut is_met = vec![false; table.rows()];
        for filter in &self.0 {
            let keys = filter.keys(table, layout).unwrap_or_default();
            for (is_met, key) in is_met.iter_mut().zip(keys) {
                *is_met |= filter.holds(key);
            }
        }
        is_met
    }
}

impl Filter {
    fn of(codec: &Codec, table: &Table, rows: &[usize]) -> Self {
        let mut filter = Self {
            columns: [codec.input_columns(), codec.target_names()].concat(),
            rows_above: codec.lags().map_or(0, |lags| lags.clamp(2, MOST_ROWS_ABOVE)),
            bits: String::new(),
        };
        let keys = filter.keys(table, &codec.layout).unwrap_or_default();
        let bits = (BITS_PER_ROW * rows.len()).clamp(256, MOST_BITS);
        let mut bytes = vec![0u8; bits.div_ceil(8)];
        for rows in rows.chunks(CHUNK_ROWS) {
            let keys = Vec::from_iter(rows.iter().filter_map(|&row| keys.get(row).copied()));
            for probe in 0..PROBES {
                let mut hashes = keys.clone();
                vectorised!(|_simd| for hash in &mut hashes {
                    *hash = mixed(*hash, probe);
                });
                for bit in hashes.into_iter().map(|hash| bit_of(hash, bits)) {
                    bytes[bit / 8] |= 1 << (bit % 8);
                }
            }
        }
        let digits = bytes.into_iter().flat_map(|byte| [byte & 15, byte >> 4]);
        filter.bits =
            digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect();
        filter
    }

    /// The key of each row; None if the table lacks a column.
    fn keys(&self, table: &Table, layout: &Layout) -> Option<Vec<u64>> {
        let matched = layout.matched(table, &[]).ok()?;
        let columns = self.columns.iter().map(|name| matched.get(name));
        let own = row_keys(table, &columns.collect::<Option<Vec<usize>>>()?);
        let with_above = |row: usize| {
            own[row.saturating_sub(self.rows_above)..=row].iter().copied().fold(0, mixed)
        };
        Some((0..own.len()).map(with_above).collect())
    }

    fn holds(&self, key: u64) -> bool {
        let digit = |at: usize| char::from(self.bits.as_bytes()[at]).to_digit(16).unwrap_or(0);
        let is_set = |bit: usize| digit(bit / 4) >> (bit % 4) & 1 == 1;
        let bit = |probe| bit_of(mixed(key, probe), 4 * self.bits.len());
        !self.bits.is_empty() && (0..PROBES).map(bit).all(is_set)
    }
}

/// The bit that stands for a hash, among so many.
fn bit_of(hash: u64, bits: usize) -> usize {
    // A long table's filter has a size that needs no division.
    (if bits == MOST_BITS { hash % MOST_BITS as u64 } else { hash % bits as u64 }) as usize
}

/// For each row of a test file, whether it is a row of `seen` over again, inputs and targets alike.
///
/// Where the inputs take few values, new rows equal old ones by chance. They are then new after
/// all, so long as that happens no more often than among the old rows themselves.
pub fn repeated_rows(test: &Part, seen: [&Part; 2]) -> Vec<bool> {
    let input_keys = |part: &Part| mixed_with_rows(vec![0; part.rows()], &part.inputs);
    let mut combinations = HashSet::new();
    let mut counts = HashMap::<u64, usize>::new();
    for part in seen {
        let keys = input_keys(part);
        combinations.extend(keys.iter().copied());
        for key in mixed_with_rows(keys, &part.actual) {
            *counts.entry(key).or_default() += 1;
        }
    }
    let test_keys = mixed_with_rows(input_keys(test), &test.actual);
    let is_repeated: Vec<bool> = test_keys.iter().map(|key| counts.contains_key(key)).collect();

    let seen_rows = seen[0].rows() + seen[1].rows();
    let is_coarse =
        combinations.len() < FEWEST_COMBINATIONS || seen_rows >= 10 * combinations.len();
    let with_copies: usize = counts.values().filter(|&&count| count > 1).sum();
    let repeated = is_repeated.iter().filter(|&&is| is).count();
    let is_as_by_chance = with_copies > 0
        && repeated as f64 / test.rows() as f64 <= with_copies as f64 / seen_rows as f64 + 0.1;
    if (is_coarse || test.history.is_some()) && is_as_by_chance {
        return vec![false; test.rows()];
    }
    is_repeated
}

/// Each key, mixed with its row of a matrix.
fn mixed_with_rows(mut keys: Vec<u64>, matrix: &Mat<f64>) -> Vec<u64> {
    for column in matrix.col_iter() {
        for (key, value) in keys.iter_mut().zip(column.iter()) {
            *key = mixed(*key, value.to_bits());
        }
    }
    keys
}
