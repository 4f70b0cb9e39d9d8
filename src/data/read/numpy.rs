//! NumPy's files. An npy is one array, with a row for each example. An npz holds several, which are
//! joined as a MATLAB file's matrices are.
//!
//! The format is that of `numpy.lib.format`: a Python dict that gives the type, order and shape,
//! and then the bare elements.

use std::io::Cursor;
use std::ops::Range;

use half::f16;
use serde_json::Value;

use super::format::NPY_SIGNATURE;
use super::frame::{Cells, Counting, DataFrame, NANOSECONDS_IN_A_DAY, NANOSECONDS_IN_A_SECOND};
use super::matlab::{self, Array, Container};
use crate::cancel::CancelToken;
use crate::data::{DataError, ReadOptions, Table, limits};

/// NumPy's "not a time".
const NO_TIME: i128 = i64::MIN as i128;

/// The columns of an npy file: by their places, or by name if the array is one of records.
pub fn open<'a>(
    name: &'a str,
    bytes: &'a [u8],
    options: &ReadOptions,
) -> Result<DataFrame<'a>, DataError> {
    let mut array = NumpyArray::parse(bytes).map_err(|fault| fault.error(name))?;
    if options.transpose {
        array.shape.reverse();
        array.is_column_major ^= true;
    }
    limits::COLUMNS.check(array.width() * array.fields.len(), || name.into())?;
    Ok(DataFrame {
        name,
        format: "NumPy array",
        names: array.columns().map(|(field, _)| field.name.clone()).collect(),
        rows: array.rows(),
        notes: Vec::new(),
        fetch: Box::new(move |rows| {
            let cells = |(field, column)| array.cells(field, column..column + 1, rows.clone());
            Ok(array.columns().map(cells).collect())
        }),
    })
}

/// The arrays of an npz file that belong together, side by side.
pub fn read_archive(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let damaged = |_| Fault::Damaged.error(name);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut variables = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(damaged)?;
        let variable = file.name().map_err(damaged)?.trim_end_matches(".npy").to_owned();
        let array = match NumpyArray::parse(&super::drain(name, file, token)?) {
            Ok(array) => array.as_matlab_holds_it(),
            Err(Fault::Unread(what)) => Array::Unread(what.into()),
            Err(fault) => return Err(fault.error(name)),
        };
        variables.push((variable, array));
    }
    matlab::join(name, Container::Numpy, variables, options)
}

/// The nanoseconds in a unit such as `[ms]`.
pub fn tick(unit: &str) -> Option<i128> {
    Some(match unit {
        "[W]" => 7 * NANOSECONDS_IN_A_DAY,
        "[D]" => NANOSECONDS_IN_A_DAY,
        "[h]" => 3600 * NANOSECONDS_IN_A_SECOND,
        "[m]" => 60 * NANOSECONDS_IN_A_SECOND,
        "[s]" => NANOSECONDS_IN_A_SECOND,
        "[ms]" => 1_000_000,
        "[us]" => 1_000,
        "[ns]" => 1,
        _ => return None,
    })
}

enum Fault {
    Damaged,
    /// What it holds, as a phrase.
    Unread(&'static str),
}

impl Fault {
    fn error(self, name: &str) -> DataError {
        match self {
            Self::Damaged => {
                DataError::content(name, "this NumPy file is cut short or damaged", "save it again")
            }
            Self::Unread(what) => {
                let way_out = "save it as numbers or strings, or the table as Parquet or CSV";
                DataError::content(name, format!("this array is of {what}"), way_out)
            }
        }
    }
}

struct NumpyArray<'a> {
    shape: Vec<usize>,
    is_column_major: bool,
    /// One with no name, unless each element is a record.
    fields: Vec<Field>,
    element_bytes: usize,
    content: &'a [u8],
}

struct Field {
    name: String,
    /// Where it lies in an element.
    bytes: Range<usize>,
    is_big_endian: bool,
    scalar: Scalar,
}

#[derive(Clone, Copy)]
enum Scalar {
    Truth,
    Float,
    Signed(Counting),
    Unsigned,
    Bytes,
    Unicode,
}

impl Field {
    /// From a type such as `<f8`, `<U12` or `<M8[ns]`.
    fn parse(name: &str, description: &str, start: usize) -> Result<Self, Fault> {
        let (kind, rest) = description.split_at_checked(2).ok_or(Fault::Damaged)?;
        let (size, unit) = rest.split_at(rest.find('[').unwrap_or(rest.len()));
        let size: usize = size.parse::<u16>().unwrap_or(0).into();
        let tick = tick(unit).ok_or(Fault::Unread("times in a rare unit"));
        let scalar = match (kind.as_bytes()[1], size) {
            (b'b', 1) => Scalar::Truth,
            (b'f', 2 | 4 | 8) => Scalar::Float,
            (b'i', 1..=8) => Scalar::Signed(Counting::Ones),
            (b'u', 1..=8) => Scalar::Unsigned,
            (b'M', 8) => Scalar::Signed(Counting::SinceEpoch { tick: tick? }),
            (b'm', 8) => {
                Scalar::Signed(Counting::Parts(NANOSECONDS_IN_A_SECOND as f64 / tick? as f64))
            }
            (b'S', 1..) => Scalar::Bytes,
            (b'U', 1..) => Scalar::Unicode,
            (b'O', _) => return Err(Fault::Unread("Python objects")),
            (b'c', _) => return Err(Fault::Unread("complex numbers")),
            _ => return Err(Fault::Unread("a rare type")),
        };
        let size = if matches!(scalar, Scalar::Unicode) { 4 * size } else { size };
        let is_big_endian = kind.starts_with('>');
        Ok(Self { name: name.into(), bytes: start..start + size, is_big_endian, scalar })
    }

    /// Up to eight bytes as one number.
    fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.is_big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        }
    }

    fn cells<'a>(&self, values: impl Iterator<Item = &'a [u8]>) -> Cells {
        let bits = |bytes| self.bits(bytes);
        let unpadded = |text: String| Some(text.trim_end_matches('\0').to_owned());
        match self.scalar {
            Scalar::Truth => Cells::of_truths(values.map(|bytes| Some(bits(bytes) != 0))),
            Scalar::Float => {
                Cells::Numbers(Vec::from_iter(values.map(|bytes| match bytes.len() {
                    2 => f16::from_bits(bits(bytes) as u16).to_f64(),
                    4 => f32::from_bits(bits(bytes) as u32).into(),
                    _ => f64::from_bits(bits(bytes)),
                })))
            }
            Scalar::Signed(counting) => {
                let unused = 64 - 8 * self.bytes.len();
                let counts =
                    values.map(|bytes| i128::from((bits(bytes) << unused) as i64 >> unused));
                counting.cells(&Vec::from_iter(counts.map(|n| (n != NO_TIME).then_some(n))))
            }
            Scalar::Unsigned => {
                Counting::Ones.cells(&Vec::from_iter(values.map(|bytes| Some(bits(bytes).into()))))
            }
            Scalar::Bytes => {
                Cells::of_texts(values.map(|bytes| unpadded(String::from_utf8_lossy(bytes).into())))
            }
            Scalar::Unicode => Cells::of_texts(values.map(|bytes| {
                unpadded(
                    bytes.chunks(4).filter_map(|unit| char::from_u32(bits(unit) as u32)).collect(),
                )
            })),
        }
    }
}

impl<'a> NumpyArray<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        let (header, content) = split_header(bytes).ok_or(Fault::Damaged)?;
        let mut fields: Vec<Field> = Vec::new();
        let mut element_bytes = 0;
        let plain = [serde_json::json!(["", header["descr"]])];
        for entry in header["descr"].as_array().map_or(&plain[..], Vec::as_slice) {
            let Some([Value::String(name), Value::String(description)]) =
                entry.as_array().map(Vec::as_slice)
            else {
                return Err(Fault::Unread("records with arrays or records in them"));
            };
            let field = Field::parse(name, description, element_bytes)?;
            element_bytes = field.bytes.end;
            fields.push(field);
        }
        let lengths = header["shape"].as_array().into_iter().flatten();
        let shape: Option<Vec<usize>> = lengths.map(|n| n.as_u64()?.try_into().ok()).collect();
        let shape = shape.ok_or(Fault::Damaged)?;
        let size = shape.iter().try_fold(element_bytes, |size, &length| size.checked_mul(length));
        if size != Some(content.len()) || fields.is_empty() {
            return Err(Fault::Damaged);
        }
        if content.is_empty() {
            return Err(Fault::Unread("no values"));
        }
        let is_column_major = header["fortran_order"] == true;
        Ok(Self { shape, is_column_major, fields, element_bytes, content })
    }

    fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The elements in a row. An image's pixels make one row.
    fn width(&self) -> usize {
        self.shape.iter().skip(1).product()
    }

    /// Each column's field, and the place of its element in a row.
    fn columns(&self) -> impl Iterator<Item = (&Field, usize)> {
        (0..self.width()).flat_map(|column| self.fields.iter().map(move |field| (field, column)))
    }

    /// A field of these elements, column by column.
    fn cells(&self, field: &Field, columns: Range<usize>, rows: Range<usize>) -> Cells {
        let (down, across) =
            if self.is_column_major { (1, self.rows()) } else { (self.width(), 1) };
        let places = columns.flat_map(|column| {
            let start = self.stored_column(column) * across;
            rows.clone().map(move |row| (start + row * down) * self.element_bytes)
        });
        field.cells(places.map(|place| &self.content[place..][field.bytes.clone()]))
    }

    /// Columns are counted with the last axis running fastest, whichever way they are stored.
    fn stored_column(&self, mut column: usize) -> usize {
        if !self.is_column_major {
            return column;
        }
        self.shape.iter().skip(1).rev().fold(0, |stored, &length| {
            let index = column % length;
            column /= length;
            stored * length + index
        })
    }

    fn as_matlab_holds_it(&self) -> Array {
        let matrix = |field: &Field| match self.cells(field, 0..self.width(), 0..self.rows()) {
            Cells::Numbers(values) => {
                Array::Numbers { size: vec![self.rows(), self.width()], values }
            }
            cells if self.width() == 1 => Array::Text(cells.texts().into()),
            cells => Array::Cells {
                size: vec![self.rows(), self.width()],
                cells: cells.texts().chunks(1).map(|text| Array::Text(text.into())).collect(),
            },
        };
        match &self.fields[..] {
            [only] if only.name.is_empty() => matrix(only),
            fields => Array::Struct(Vec::from_iter(
                fields.iter().map(|field| (field.name.clone(), vec![matrix(field)])),
            )),
        }
    }
}

/// The header's dict, and the bytes after it.
fn split_header(bytes: &[u8]) -> Option<(Value, &[u8])> {
    let ([major, _minor], rest) = bytes.strip_prefix(NPY_SIGNATURE)?.split_first_chunk()?;
    let (length, rest) = rest.split_at_checked(if *major == 1 { 2 } else { 4 })?;
    let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    let (header, content) = rest.split_at_checked(length)?;
    let header: String = match major {
        1 | 2 => header.iter().copied().map(char::from).collect(),
        _ => str::from_utf8(header).ok()?.into(),
    };
    // But for these, Python's literal is RON.
    let header =
        header.replace('\'', "\"").replace(": True", ": true").replace(": False", ": false");
    Some((ron::from_str(&header).ok()?, content))
}
