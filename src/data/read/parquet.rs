//! Parquet files, whose columns mean what they do in a data frame.
//!
//! A struct's fields are columns of their own. Lists and maps fit no cell, and are left out.

use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as PhysicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use serde_json::Value;

use super::frame::{Cells, Counting, DataFrame, NANOSECONDS_IN_A_DAY, NANOSECONDS_IN_A_SECOND};
use crate::data::cell::number::number_text;
use crate::data::error::{few, quoted};
use crate::data::{DataError, Note};

/// The columns of a file, which is read only as far as they are asked for.
pub fn open(name: &str, content: impl ChunkReader + 'static) -> Result<DataFrame<'_>, DataError> {
    let file = guarded(name, || SerializedFileReader::new(content))?;
    let about = file.metadata().file_metadata();
    let mut entries = about.key_value_metadata().into_iter().flatten();
    let pandas = entries.find(|entry| entry.key == "pandas").and_then(|entry| entry.value.as_ref());
    let pandas: Value = pandas.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();

    let mut columns = Vec::new();
    let mut unread = Vec::new();
    for (index, column) in about.schema_descr().columns().iter().enumerate() {
        match ParquetColumn::new(index, column, &pandas) {
            Some(column) => columns.push(column),
            None => unread.extend(column.path().parts().first().map(|name| quoted(name))),
        }
    }
    unread.dedup();
    // pandas writes an index last, where it would be taken for the target.
    columns.retain(|column| !column.name.is_empty() || !column.is_index);
    columns.sort_by_key(|column| !column.is_index);
    if columns.is_empty() && !unread.is_empty() {
        let problem = format!("it has only lists or maps: {}", few(&unread));
        return Err(DataError::content(name, problem, "save each value in a column of its own"));
    }
    let note = || Note::omission(format!("Left out the lists or maps in {}.", few(&unread)));
    let groups = file.metadata().row_groups().iter();
    Ok(DataFrame {
        name,
        format: "Parquet",
        names: columns.iter().map(|column| column.name.clone()).collect(),
        rows: groups.fold(0, |rows, group| rows.saturating_add(group.num_rows() as usize)),
        notes: Vec::from_iter((!unread.is_empty()).then(note)),
        fetch: Box::new(move |rows: Range<usize>| {
            guarded(name, || columns.iter_mut().map(|own| own.read(&file, rows.len())).collect())
        }),
    })
}

/// One column, and how far it has been read.
struct ParquetColumn {
    name: String,
    /// Its place in the file's schema.
    index: usize,
    /// It was a pandas frame's index.
    is_index: bool,
    /// It was of pandas' type `category`.
    is_categorical: bool,
    /// What its values count, if they are whole numbers.
    counting: Counting,
    storage: Storage,
    /// The definition level of a cell that is not null.
    full_level: i16,
    reader: Option<ColumnReader>,
    next_group: usize,
}

/// What a column's bits are, where their physical type does not tell.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Usual,
    Unsigned,
    /// Bytes that hold a whole number, the highest first.
    Decimal,
    HalfFloat,
}

/// Some cells of a column, by their kind of value. A null is None.
#[derive(Default)]
struct Values {
    truths: Vec<Option<bool>>,
    counts: Vec<Option<i128>>,
    numbers: Vec<f64>,
    texts: Vec<String>,
}

impl ParquetColumn {
    /// None if it has several values in a row.
    fn new(index: usize, column: &ColumnDescriptor, pandas: &Value) -> Option<Self> {
        if column.max_rep_level() > 0 {
            return None;
        }
        let mut name = column.path().string();
        let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
        let is_index = listed("index_columns").any(|field| *field == name);
        let in_pandas = listed("columns").find(|own| own["field_name"] == name);
        let numpy_type = in_pandas.and_then(|own| own["numpy_type"].as_str());
        let counting = counting(column, numpy_type.unwrap_or_default());
        if is_index && name.starts_with("__index_level_") {
            name = if matches!(counting, Counting::SinceEpoch { .. }) { "date" } else { "" }.into();
        }
        let storage = match column.converted_type() {
            ConvertedType::UINT_32 | ConvertedType::UINT_64 => Storage::Unsigned,
            ConvertedType::DECIMAL => Storage::Decimal,
            _ if column.logical_type_ref() == Some(&LogicalType::Float16) => Storage::HalfFloat,
            _ => Storage::Usual,
        };
        let full_level = column.max_def_level();
        let is_categorical = in_pandas.is_some_and(|own| own["pandas_type"] == "categorical");
        Some(Self {
            name,
            index,
            is_index,
            is_categorical,
            counting,
            storage,
            full_level,
            reader: None,
            next_group: 0,
        })
    }

    /// Its next rows, from as many row groups as it takes.
    fn read(&mut self, file: &impl FileReader, rows: usize) -> Result<Cells, ParquetError> {
        let mut values = Values::default();
        while values.rows() < rows {
            let before = values.rows();
            self.read_in_group(rows - before, &mut values)?;
            if values.rows() > before {
                continue;
            }
            if self.next_group == file.num_row_groups() {
                return Err(ParquetError::EOF(format!("{} lacks some rows", quoted(&self.name))));
            }
            self.reader = Some(file.get_row_group(self.next_group)?.get_column_reader(self.index)?);
            self.next_group += 1;
        }
        let cells = match values {
            Values { truths, .. } if !truths.is_empty() => Cells::of_truths(truths.into_iter()),
            Values { counts, .. } if !counts.is_empty() => self.counting.cells(&counts),
            Values { texts, .. } if !texts.is_empty() => Cells::Texts(texts),
            Values { numbers, .. } => Cells::Numbers(numbers),
        };
        Ok(match cells {
            Cells::Texts(texts) if self.is_categorical => Cells::Labels(texts),
            Cells::Numbers(codes) if self.is_categorical => {
                Cells::Labels(codes.into_iter().map(number_text).collect())
            }
            cells => cells,
        })
    }

    /// Adds at most so many rows to `into`, and none once the row group has ended.
    fn read_in_group(&mut self, rows: usize, into: &mut Values) -> Result<(), ParquetError> {
        let Self { storage, full_level, .. } = *self;
        let is_unsigned = storage == Storage::Unsigned;
        let wanted = Wanted { rows, full_level };
        match &mut self.reader {
            None => Ok(()),
            Some(ColumnReader::BoolColumnReader(reader)) => {
                wanted.each(reader, |value| into.truths.push(value))
            }
            Some(ColumnReader::Int32ColumnReader(reader)) => wanted.each(reader, |value| {
                into.counts
                    .push(value.map(|n| if is_unsigned { (n as u32).into() } else { n.into() }));
            }),
            Some(ColumnReader::Int64ColumnReader(reader)) => wanted.each(reader, |value| {
                into.counts
                    .push(value.map(|n| if is_unsigned { (n as u64).into() } else { n.into() }));
            }),
            Some(ColumnReader::Int96ColumnReader(reader)) => {
                wanted.each(reader, |value| into.counts.push(value.map(|at| at.to_micros().into())))
            }
            Some(ColumnReader::FloatColumnReader(reader)) => {
                wanted.each(reader, |value| into.numbers.push(value.map_or(f64::NAN, f64::from)))
            }
            Some(ColumnReader::DoubleColumnReader(reader)) => {
                wanted.each(reader, |value| into.numbers.push(value.unwrap_or(f64::NAN)))
            }
            Some(ColumnReader::ByteArrayColumnReader(reader)) => {
                wanted.each(reader, |value| into.push_bytes(value, storage))
            }
            Some(ColumnReader::FixedLenByteArrayColumnReader(reader)) => {
                wanted.each(reader, |value| into.push_bytes(value, storage))
            }
        }
    }
}

/// What a column's whole numbers count. Only pandas' own description tells a duration.
fn counting(column: &ColumnDescriptor, numpy_type: &str) -> Counting {
    let tick = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(own)), _) => Counting::SinceEpoch { tick: tick(&own.unit) },
        (Some(LogicalType::Time(own)), _) => Counting::SinceMidnight { tick: tick(&own.unit) },
        (_, ConvertedType::DATE) => Counting::SinceEpoch { tick: NANOSECONDS_IN_A_DAY },
        (_, ConvertedType::TIMESTAMP_MILLIS) => Counting::SinceEpoch { tick: 1_000_000 },
        (_, ConvertedType::TIMESTAMP_MICROS) => Counting::SinceEpoch { tick: 1_000 },
        (_, ConvertedType::TIME_MILLIS) => Counting::SinceMidnight { tick: 1_000_000 },
        (_, ConvertedType::TIME_MICROS) => Counting::SinceMidnight { tick: 1_000 },
        (_, ConvertedType::DECIMAL) if column.type_scale() > 0 => {
            Counting::Parts(10f64.powi(column.type_scale()))
        }
        _ if column.physical_type() == PhysicalType::INT96 => Counting::SinceEpoch { tick: 1_000 },
        _ => match numpy_type.strip_prefix("timedelta64").and_then(super::numpy::tick) {
            Some(tick) => Counting::Parts(NANOSECONDS_IN_A_SECOND as f64 / tick as f64),
            None => Counting::Ones,
        },
    }
}

/// The rows to take from a column's reader.
struct Wanted {
    rows: usize,
    full_level: i16,
}

impl Wanted {
    /// Hands `take` each cell, with None for a null.
    fn each<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        take: impl FnMut(Option<T::T>),
    ) -> Result<(), ParquetError> {
        let mut levels = Vec::new();
        let mut values = Vec::new();
        let (rows, ..) = reader.read_records(self.rows, Some(&mut levels), None, &mut values)?;
        // A column that cannot be null has no levels.
        levels.resize(rows, self.full_level);
        let mut values = values.into_iter();
        let cell = |level| if level == self.full_level { values.next() } else { None };
        levels.into_iter().map(cell).for_each(take);
        Ok(())
    }
}

impl Values {
    fn rows(&self) -> usize {
        self.truths.len() + self.counts.len() + self.numbers.len() + self.texts.len()
    }

    /// Bytes that are no text, such as a UUID's, are spelt with escapes.
    fn push_bytes(&mut self, value: Option<impl AsBytes>, storage: Storage) {
        let bytes = value.as_ref().map_or(&[][..], AsBytes::as_bytes);
        match storage {
            Storage::Decimal => self.counts.push(bytes.split_first().and_then(|(&first, rest)| {
                let append = |count: i128, &byte| Some(count.checked_mul(256)? + i128::from(byte));
                rest.iter().try_fold(i128::from(first as i8), append)
            })),
            Storage::HalfFloat => {
                let number = bytes.try_into().map(|bits| f16::from_le_bytes(bits).to_f64());
                self.numbers.push(number.unwrap_or(f64::NAN));
            }
            Storage::Usual | Storage::Unsigned => self.texts.push(match str::from_utf8(bytes) {
                Ok(text) => text.into(),
                Err(_) => bytes.escape_ascii().to_string(),
            }),
        }
    }
}

/// Does some `reading`, in which the `parquet` crate meets damage with an error or with a panic.
fn guarded<T>(
    name: &str,
    reading: impl FnOnce() -> Result<T, ParquetError>,
) -> Result<T, DataError> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(reading));
    IS_GUARDED.set(false);
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => format!(" ({cause})"),
        Err(_) => String::new(),
    };
    let problem = format!("this Parquet file is cut short, damaged or of a rare kind{cause}");
    Err(DataError::content(name, problem, "write it again, packed with snappy, zstd, gzip or lz4"))
}
