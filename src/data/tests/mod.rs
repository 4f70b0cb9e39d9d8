//! Tests of the whole way from bytes to matrices, on made-up tables.

mod binary_files;
mod columns;
mod formats;
mod guesses;
mod inputs;
mod new_rows;
mod preparing;
mod properties;
mod reading;
mod schema;
mod series;
mod targets;

use super::*;
use crate::cancel::CancelToken;

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table, DataError> {
    Table::from_bytes("t.csv", bytes.as_ref(), options, &CancelToken::default())
}

/// The table that a file with these bytes holds.
pub(super) fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &ReadOptions::default()).unwrap()
}

/// The names and then each row, as `a,b | 1,2`.
fn dump(table: &Table) -> String {
    let row = |row| (0..table.columns.len()).map(|c| table.cell_text(row, c)).collect::<Vec<_>>();
    let rows = [table.column_names()].into_iter().chain((0..table.rows()).map(row));
    rows.map(|cells| cells.join(",")).collect::<Vec<_>>().join(" | ")
}

fn from_ron<T: serde::de::DeserializeOwned>(text: &str) -> T {
    ron_options().from_str(text).unwrap()
}

fn ron_options() -> ron::Options {
    use ron::extensions::Extensions;
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions)
}

/// `fields` are those of a scenario's `data`, in RON.
fn try_prepare(text: &str, fields: &str) -> Result<Dataset, DataError> {
    let spec: DataSpec = from_ron(&format!("(source: Table({text:?}), {fields})"));
    Dataset::prepare(&Tables::read(&spec, &CancelToken::default())?, &spec, 1)
}

fn prepare(text: &str, fields: &str) -> Dataset {
    try_prepare(text, fields).unwrap()
}

/// A header and `rows` lines, made from their numbers from 1.
fn lines(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((1..=rows).map(line)).collect::<Vec<_>>().join("\n")
}

/// Values with no pattern, from 0 to 10.
fn noise(row: usize, column: u64) -> f64 {
    (xxhash_rust::xxh3::xxh3_64_with_seed(&row.to_le_bytes(), column) % 1000) as f64 / 100.0
}

#[track_caller]
fn assert_refused<T>(result: Result<T, DataError>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("accepted: {expected}")).to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

#[track_caller]
fn assert_noted(notes: &[Note], expected: &str) {
    assert!(notes.iter().any(|note| note.text.contains(expected)), "{notes:?} lacks `{expected}`");
}

#[track_caller]
fn assert_close(values: &[f64], expected: &[f64]) {
    let is_close = values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(is_close && values.len() == expected.len(), "{values:?} is not {expected:?}");
}
