//! A table that a program hands over as columns, such as a data frame.
//!
//! It travels as bytes, so a run can keep it as it keeps piped data. Its rows and names are beyond
//! doubt, and so only the rules for cells and columns apply to it.

use serde::{Deserialize, Serialize};

use super::decimal::choose_decimal;
use super::format::PACKED_SIGNATURE;
use super::heading::unique_columns;
use super::marks::{keeping_codes, take_nines};
use super::notation::Notation;
use super::record::{PlacedCell, SAMPLE_ROWS};
use super::summary::drop_summaries;
use super::vocabulary::{Vocabulary, marker_note};
use crate::data::cell::look::trim;
use crate::data::cell::names::tidy;
use crate::data::cell::number::number_text;
use crate::data::table::Column;
use crate::data::{DataError, ReadOptions, Table, limits};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Labels, dates, or anything else that a file could hold. An empty text is a missing value.
    Texts(Vec<String>),
    /// Texts that are categories whatever they look like, as codes are. No result has them.
    Labels(Vec<String>),
}

impl From<Vec<f64>> for Cells {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers)
    }
}

impl Cells {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) | Self::Labels(texts) => texts.len(),
        }
    }

    /// None of them, if they are numbers.
    fn texts(&self) -> &[String] {
        match self {
            Self::Numbers(_) => &[],
            Self::Texts(texts) | Self::Labels(texts) => texts,
        }
    }

    fn first_texts(&self) -> impl Iterator<Item = &str> {
        self.texts().iter().take(SAMPLE_ROWS).map(|text| trim(text))
    }

    /// Adds them all to an empty column.
    fn fill(self, column: &mut Column, notation: &Notation) -> Vocabulary {
        let mut vocabulary = Vocabulary::new(self.first_texts());
        column.is_categorical = matches!(self, Self::Labels(_));
        match self {
            Self::Numbers(numbers) => {
                column.numbers.reserve_exact(numbers.len());
                for number in numbers {
                    if number.is_infinite() {
                        vocabulary.push(column, &number.to_string(), notation);
                    } else if notation.markers.has_number(number) {
                        column.note_mark(&number_text(number));
                        column.numbers.push(f64::NAN);
                    } else {
                        column.numbers.push(number);
                    }
                }
            }
            Self::Texts(texts) | Self::Labels(texts) => {
                for text in &texts {
                    vocabulary.push(column, trim(text), notation);
                }
            }
        }
        vocabulary
    }
}

impl Table {
    /// The bytes that [`Table::from_bytes`] reads as these columns. If no column has a name, they
    /// go by their places, as in a file with no header.
    pub fn pack(name: &str, columns: &[(String, Cells)]) -> Result<Vec<u8>, DataError> {
        check_shape(name, columns)?;
        let packed = postcard::to_extend(columns, PACKED_SIGNATURE.to_vec());
        Ok(packed.expect("postcard takes any numbers and texts"))
    }
}

/// A row's line is its number, from 1.
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table, DataError> {
    let columns: Vec<(String, Cells)> = postcard::from_bytes(&bytes[PACKED_SIGNATURE.len()..])
        .map_err(|_| DataError::content(name, "this table is damaged", "train again"))?;
    let rows = check_shape(name, &columns)?;
    let mut table = Table {
        name: name.into(),
        columns: unique_columns(columns.iter().map(|(name, _)| tidy(name))),
        lines: (1..=rows as u32).collect(),
        ..Table::default()
    };
    if let Some(known) = &options.known {
        let columns = columns.into_iter().zip(&mut table.columns);
        for (((_, cells), column), notation) in columns.zip(Notation::of_columns(known)) {
            cells.fill(column, &notation);
        }
        return Ok(table);
    }
    table.reading.has_header = columns.iter().any(|(name, _)| !name.is_empty());
    table.add_fact("format", "columns from a program");

    let first_texts = columns.iter().enumerate().flat_map(|(column, (_, cells))| {
        (1..).zip(cells.first_texts()).map(move |(line, text)| PlacedCell { line, column, text })
    });
    let decimal = choose_decimal(&mut table, first_texts, None, options)?;
    let mut markers = options.markers();
    if !options.keeps_every_row() {
        markers =
            keeping_codes(markers, columns.iter().map(|(_, cells)| cells.first_texts().collect()));
    }
    let notation = Notation { decimal: decimal.unwrap_or_default(), markers };
    let mut vocabularies = Vec::new();
    for ((_, cells), column) in columns.into_iter().zip(&mut table.columns) {
        vocabularies.push(cells.fill(column, &notation));
    }
    table.reading.notes.extend(marker_note(&table.columns, &vocabularies));
    let conversions = notation.apply(&mut table);
    table.reading.notes.extend(conversions.into_values());
    if options.keeps_every_row() {
        // A program asks in batches, down to one row.
        table.columns.iter_mut().for_each(|column| column.is_partial = true);
    } else {
        take_nines(&mut table, &notation.markers);
        drop_summaries(&mut table);
    }
    Ok(table)
}

/// Gives the number of rows.
fn check_shape(name: &str, columns: &[(String, Cells)]) -> Result<usize, DataError> {
    let rows = columns.first().map_or(0, |(_, cells)| cells.rows());
    if rows == 0 {
        return Err(DataError::content(name, "there are no rows of data", "give at least one"));
    }
    if columns.iter().any(|(_, cells)| cells.rows() != rows) {
        let way_out = "give each as many rows as the others";
        return Err(DataError::content(name, "its columns differ in length", way_out));
    }
    limits::COLUMNS.check(columns.len(), || name.into())?;
    limits::CELLS.check(rows * columns.len(), || name.into())?;
    let texts = columns.iter().flat_map(|(_, cells)| cells.texts());
    limits::CELL.check(texts.map(String::len).max().unwrap_or(0), || name.into())?;
    Ok(rows)
}
