//! A table that comes as typed columns: from a program, or from a Parquet or npy file.
//!
//! Its rows and names are beyond doubt, and so only the rules for cells and columns apply to it. A
//! row's line is its number, from 1.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decimal::choose_decimal;
use super::filling::Filling;
use super::format::PACKED_SIGNATURE;
use super::heading::unique_columns;
use super::marks::{keeping_codes, take_nines};
use super::notation::Notation;
use super::record::{PlacedCell, SAMPLE_ROWS};
use super::summary::drop_summaries;
use super::vocabulary::{Vocabulary, marker_note};
use crate::cancel::CancelToken;
use crate::data::cell::look::trim;
use crate::data::cell::names::tidy;
use crate::data::{DataError, Note, ReadOptions, Table, limits};

/// So many rows are read at once, unless they are very wide.
const BATCH_ROWS: usize = 8192;
const BATCH_CELLS: usize = 4_000_000;
/// From here on a whole number is a code, as it is in a text.
const LEAST_CODE: u128 = 10u128.pow(15);
pub const NANOSECONDS_IN_A_SECOND: i128 = 1_000_000_000;
pub const NANOSECONDS_IN_A_DAY: i128 = 86_400 * NANOSECONDS_IN_A_SECOND;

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
    pub(crate) fn texts(&self) -> &[String] {
        match self {
            Self::Numbers(_) => &[],
            Self::Texts(texts) | Self::Labels(texts) => texts,
        }
    }

    /// Adds cells of the same kind below them.
    pub(crate) fn append(&mut self, more: &Self) {
        match (self, more) {
            (Self::Numbers(numbers), Self::Numbers(more)) => numbers.extend(more),
            (Self::Numbers(_), _) => {}
            (Self::Texts(texts) | Self::Labels(texts), _) => texts.extend_from_slice(more.texts()),
        }
    }

    fn of_rows(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(numbers[rows].into()),
            Self::Texts(texts) => Self::Texts(texts[rows].into()),
            Self::Labels(texts) => Self::Labels(texts[rows].into()),
        }
    }

    pub(super) fn of_texts<T: ToString>(values: impl Iterator<Item = Option<T>>) -> Self {
        Self::Texts(
            values.map(|value| value.map(|own| own.to_string()).unwrap_or_default()).collect(),
        )
    }

    pub(super) fn of_truths(values: impl Iterator<Item = Option<bool>>) -> Self {
        Self::of_texts(values.map(|value| Some(if value? { "True" } else { "False" })))
    }

    fn first_texts(&self) -> impl Iterator<Item = &str> {
        self.texts().iter().take(SAMPLE_ROWS).map(|text| trim(text))
    }
}

/// What a column of whole numbers counts. A *tick* is so many nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counting {
    Ones,
    /// So many of them make 1, as in a decimal, or a duration that is read in seconds.
    Parts(f64),
    SinceEpoch {
        tick: i128,
    },
    SinceMidnight {
        tick: i128,
    },
}

impl Counting {
    /// The cells that a text would have for these counts. A date beyond the calendar is missing.
    pub fn cells(self, counts: &[Option<i128>]) -> Cells {
        let counts = counts.iter().copied();
        let numbers = |parts: f64| {
            let number = |count: Option<i128>| count.map_or(f64::NAN, |count| count as f64 / parts);
            Cells::Numbers(counts.clone().map(number).collect())
        };
        let moments =
            |tick: i128| counts.clone().map(move |count| moment(count?.checked_mul(tick)?));
        match self {
            Self::Ones if counts.clone().flatten().any(|n| n.unsigned_abs() >= LEAST_CODE) => {
                Cells::of_texts(counts)
            }
            Self::Ones => numbers(1.0),
            Self::Parts(parts) => numbers(parts),
            Self::SinceMidnight { tick } => {
                Cells::of_texts(moments(tick).map(|at| Some(at?.time())))
            }
            Self::SinceEpoch { tick }
                if moments(tick).flatten().all(|at| at.time() == Time::midnight()) =>
            {
                Cells::of_texts(moments(tick).map(|at| Some(at?.date())))
            }
            Self::SinceEpoch { tick } => {
                Cells::of_texts(moments(tick).map(|at| Some(at?.to_string().replace('T', " "))))
            }
        }
    }
}

fn moment(nanoseconds: i128) -> Option<DateTime> {
    let seconds = (nanoseconds / NANOSECONDS_IN_A_SECOND).try_into().ok()?;
    let since = SignedDuration::new(seconds, (nanoseconds % NANOSECONDS_IN_A_SECOND) as i32);
    DateTime::from(date(1970, 1, 1)).checked_add(since).ok()
}

/// Gives each column's cells in some rows. It is asked for all the rows in turn.
pub type Fetch<'a> = Box<dyn FnMut(Range<usize>) -> Result<Vec<Cells>, DataError> + 'a>;

/// Columns that are yet to be read.
pub struct DataFrame<'a> {
    /// What messages call it.
    pub(super) name: &'a str,
    pub(super) format: &'static str,
    /// If all are empty, the columns go by their places, as in a file with no header.
    pub(super) names: Vec<String>,
    pub(super) rows: usize,
    pub(super) notes: Vec<Note>,
    pub(super) fetch: Fetch<'a>,
}

impl<'a> DataFrame<'a> {
    /// Of the columns that a program hands over.
    pub fn of(name: &'a str, columns: &'a [(String, Cells)]) -> Result<Self, DataError> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.rows());
        if columns.iter().any(|(_, cells)| cells.rows() != rows) {
            let way_out = "give each as many rows as the others";
            return Err(DataError::content(name, "its columns differ in length", way_out));
        }
        let fetch = |rows: Range<usize>| {
            Ok(columns.iter().map(|(_, cells)| cells.of_rows(rows.clone())).collect())
        };
        let frame = Self {
            name,
            format: "columns from a program",
            names: columns.iter().map(|(name, _)| name.clone()).collect(),
            rows,
            notes: Vec::new(),
            fetch: Box::new(fetch),
        };
        frame.check_shape()?;
        Ok(frame)
    }

    fn check_shape(&self) -> Result<(), DataError> {
        if self.rows == 0 || self.names.is_empty() {
            return Err(DataError::no_rows(self.name, "give at least one"));
        }
        limits::ROWS.check(self.rows, || self.name.into())?;
        limits::COLUMNS.check(self.names.len(), || self.name.into())
    }

    /// All of it.
    pub(super) fn table(
        self,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Table, DataError> {
        limits::CELLS.check(self.rows.saturating_mul(self.names.len()), || self.name.into())?;
        let (filling, notation) = self.fill(options, token, |_, _| Ok::<(), DataError>(()))?;
        let Filling { mut table, vocabularies, .. } = filling;
        if options.known.is_some() {
            return Ok(table);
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

    /// Hands `take` its rows in order, a part at a time.
    pub fn read_parts<E: From<DataError>>(
        self,
        options: &ReadOptions,
        token: &CancelToken,
        mut take: impl FnMut(Table) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.rows <= self.batch_rows() {
            return take(self.table(options, token)?);
        }
        self.fill(options, token, |filling, notation| take(filling.take_part(notation))).map(drop)
    }

    fn batch_rows(&self) -> usize {
        (BATCH_CELLS / self.names.len().max(1)).clamp(SAMPLE_ROWS, BATCH_ROWS)
    }

    /// Adds the rows in batches, and calls `after_batch` on each.
    fn fill<E: From<DataError>>(
        mut self,
        options: &ReadOptions,
        token: &CancelToken,
        mut after_batch: impl FnMut(&mut Filling, &Notation) -> Result<(), E>,
    ) -> Result<(Filling, Notation), E> {
        self.check_shape()?;
        token.begin(self.rows);
        let batch_rows = self.batch_rows();
        let mut rows = 0..batch_rows.min(self.rows);
        let mut batch = (self.fetch)(rows.clone())?;
        let (mut filling, notation) = self.start(&batch, options)?;
        loop {
            add_batch(&mut filling, rows.clone(), &batch)?;
            after_batch(&mut filling, &notation)?;
            token.advance(rows.len()).map_err(DataError::from)?;
            rows = rows.end..(rows.end + batch_rows).min(self.rows);
            if rows.is_empty() {
                return Ok((filling, notation));
            }
            batch = (self.fetch)(rows.clone())?;
        }
    }

    /// An empty table, and the notation of its `first` cells.
    fn start(
        &self,
        first: &[Cells],
        options: &ReadOptions,
    ) -> Result<(Filling, Notation), DataError> {
        let mut columns = unique_columns(self.names.iter().map(|name| tidy(name)));
        for (column, cells) in columns.iter_mut().zip(first) {
            column.is_categorical = matches!(cells, Cells::Labels(_));
        }
        let mut table = Table { name: self.name.into(), columns, ..Table::default() };
        let vocabulary =
            |(cells, notation): (&Cells, _)| Vocabulary::new(cells.first_texts(), notation);
        if let Some(known) = &options.known {
            let vocabularies = first.iter().zip(Notation::of_columns(known)).map(vocabulary);
            return Ok((Filling::new(table, vocabularies), Notation::default()));
        }
        table.reading.has_header = self.names.iter().any(|name| !name.is_empty());
        table.reading.notes.clone_from(&self.notes);
        table.reading.asked = options.clone();
        table.add_fact("format", self.format);

        let first_texts = first.iter().enumerate().flat_map(|(column, cells)| {
            (1..).zip(cells.first_texts()).map(move |(line, text)| PlacedCell {
                line,
                column,
                text,
            })
        });
        let decimal = choose_decimal(&mut table, first_texts, None, options)?;
        let mut markers = options.markers();
        if !options.keeps_every_row() {
            markers =
                keeping_codes(markers, first.iter().map(|cells| cells.first_texts().collect()));
        }
        let notation = Notation { decimal: decimal.unwrap_or_default(), markers };
        let vocabularies = first.iter().map(|cells| vocabulary((cells, notation.clone())));
        Ok((Filling::new(table, vocabularies), notation))
    }
}

fn add_batch(filling: &mut Filling, rows: Range<usize>, batch: &[Cells]) -> Result<(), DataError> {
    filling.add_lines(rows.start + 1..rows.end + 1)?;
    let Table { name, columns, .. } = &mut filling.table;
    let columns = columns.par_iter_mut().zip(&mut filling.vocabularies).zip(batch);
    // Other threads are not worth waking for a few cells.
    let columns = columns.with_min_len(BATCH_ROWS.div_ceil(rows.len()));
    columns.try_for_each(|((column, vocabulary), cells)| match cells {
        Cells::Numbers(numbers) => {
            vocabulary.push_numbers(column, numbers);
            Ok(())
        }
        Cells::Texts(texts) | Cells::Labels(texts) => texts.iter().try_for_each(|text| {
            vocabulary.push(column, trim(text));
            limits::CELL.check(text.len(), || name.clone())
        }),
    })
}

impl Table {
    /// The bytes that [`Table::from_bytes`] reads as these columns. A run can keep them, as it
    /// keeps piped data.
    pub fn pack(columns: &[(String, Cells)]) -> Vec<u8> {
        let packed = postcard::to_extend(columns, PACKED_SIGNATURE.to_vec());
        packed.expect("postcard takes any numbers and texts")
    }
}

/// Reads what [`Table::pack`] made.
pub fn read_packed(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let columns: Vec<(String, Cells)> = postcard::from_bytes(&bytes[PACKED_SIGNATURE.len()..])
        .map_err(|_| DataError::content(name, "this table is damaged", "train again"))?;
    DataFrame::of(name, &columns)?.table(options, token)
}
