//! An extract: a table as it was read, less the cells that a run has no use for.
//!
//! It is what a run keeps of its data. It carries the original's [`Reading`], so a schema that held
//! for that holds for it too, and gives the very same dataset.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::format::EXTRACT_SIGNATURE;
use crate::data::column::hashes::cell_keys;
use crate::data::source::{ColumnReading, Reading};
use crate::data::table::Column;
use crate::data::{DataError, ReadOptions, Table};
use crate::stored;

/// What an extract keeps of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    Cells,
    /// Which of its cells are equal.
    Groups,
    /// Which of its cells are missing.
    Gaps,
}

/// The number that stands for each group, by its key. Tables that share groups must share this.
#[derive(Default)]
pub struct GroupNumbers(HashMap<u64, usize>);

#[derive(Serialize, Deserialize)]
struct Extract {
    /// In RON, as postcard cannot leave fields out.
    reading: String,
    lines: Vec<u32>,
    columns: Vec<StoredColumn>,
}

/// The fields of a [`Column`] that its [`ColumnReading`] lacks.
#[derive(Default, Serialize, Deserialize)]
struct StoredColumn {
    variable: Option<String>,
    /// Empty if it is withheld.
    numbers: Vec<f64>,
    word_codes: Vec<u32>,
    words: Vec<Box<str>>,
    missing_words: Vec<usize>,
    is_withheld: bool,
}

impl Table {
    /// The bytes that [`Table::from_bytes`] reads as this table, with so much `kept` of each column.
    pub(in crate::data) fn extract(&self, kept: &[Kept], groups: &mut GroupNumbers) -> Vec<u8> {
        let stored = |(column, kept): (&Column, &Kept)| match kept {
            Kept::Cells => StoredColumn::whole(column),
            Kept::Groups => StoredColumn::numbered(column, |key| groups.number(key)),
            Kept::Gaps => StoredColumn::numbered(column, |_| 0),
        };
        let extract = Extract {
            reading: stored::to_ron(&self.reading, 0),
            lines: self.lines.clone(),
            columns: self.columns.iter().zip(kept).map(stored).collect(),
        };
        let bytes = postcard::to_extend(&extract, EXTRACT_SIGNATURE.to_vec());
        bytes.expect("postcard takes any numbers and texts")
    }
}

impl GroupNumbers {
    /// From 1, in the order in which groups are first met.
    fn number(&mut self, key: u64) -> usize {
        let next = self.0.len() + 1;
        *self.0.entry(key).or_insert(next)
    }
}

impl StoredColumn {
    fn whole(column: &Column) -> Self {
        let Column { variable, numbers, word_codes, words, missing_words, is_withheld, .. } =
            column.clone();
        Self { variable, numbers, word_codes, words, missing_words, is_withheld }
    }

    /// In place of each cell, a label with the number of its key.
    fn numbered(column: &Column, mut number_of: impl FnMut(u64) -> usize) -> Self {
        let variable = column.variable.clone();
        let mut stored = Self { variable, is_withheld: true, ..Self::default() };
        let mut codes = HashMap::new();
        for (row, key) in cell_keys(column).enumerate() {
            let mut code_of = |number: usize| {
                *codes.entry(number).or_insert_with(|| {
                    stored.words.push(format!("#{number}").into());
                    stored.words.len() as u32
                })
            };
            let code = if column.has(row) { code_of(number_of(key)) } else { 0 };
            stored.word_codes.push(code);
        }
        stored
    }

    /// None if it is not of so many rows.
    fn into_column(self, reading: &ColumnReading, rows: usize) -> Option<Column> {
        let Self { variable, mut numbers, word_codes, words, missing_words, is_withheld } = self;
        if is_withheld {
            numbers = vec![f64::NAN; word_codes.len()];
        }
        let is_sound = numbers.len() == rows
            && word_codes.len() <= rows
            && word_codes.iter().all(|&code| code as usize <= words.len());
        is_sound.then(|| Column {
            name: reading.name.clone(),
            unnamed: reading.unnamed,
            unit: reading.unit.clone(),
            marks: reading.missing.clone(),
            measures: reading.measures.clone(),
            variable,
            numbers,
            word_codes,
            words,
            missing_words,
            is_withheld,
            ..Column::default()
        })
    }
}

/// Its text is gone, so it cannot be read in another way than it was.
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table, DataError> {
    let way_out = "name the data that the run was given";
    let table = parse(name, &bytes[EXTRACT_SIGNATURE.len()..])
        .ok_or_else(|| DataError::content(name, "this copy of a run's data is damaged", way_out))?;
    let asked = ReadOptions { purpose: table.reading.asked.purpose, ..options.clone() };
    if asked.knowing(None) != table.reading.asked {
        let problem = "a run's copy of its data can be read only as the run read it";
        return Err(DataError::content(name, problem, way_out));
    }
    let reading = Reading { asked: options.clone().knowing(None), ..table.reading };
    Ok(Table { reading, ..table })
}

fn parse(name: &str, bytes: &[u8]) -> Option<Table> {
    let Extract { reading, lines, columns } = postcard::from_bytes(bytes).ok()?;
    let reading: Reading = stored::from_ron(&reading, name).ok()?;
    let columns = columns.into_iter().zip(&reading.columns);
    let columns = columns.map(|(stored, reading)| stored.into_column(reading, lines.len()));
    let columns: Vec<Column> = columns.collect::<Option<_>>()?;
    let is_table = !lines.is_empty() && !columns.is_empty() && lines.is_sorted();
    is_table.then(|| Table { name: name.into(), columns, lines, reading, ..Table::default() })
}
