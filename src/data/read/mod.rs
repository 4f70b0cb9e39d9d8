//! From a source to a [`Table`]. Text and workbooks become rows of text, and share the way from there.
//!
//! A file is read by guessing, which leaves a `Reading` in the table, or by applying such a reading.
//! Start with `tabulate.rs`, which takes the steps in turn. `stream.rs` takes them a part at a time.

mod body;
mod decimal;
mod delimited;
mod extract;
mod format;
mod formula;
mod header;
mod heading;
mod marks;
mod matlab;
mod notation;
mod packed;
mod pattern;
mod record;
mod stream;
mod summary;
mod tabulate;
mod text;
mod units;
mod vocabulary;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use xxhash_rust::xxh3::xxh3_64;

use self::format::FileFormat;
use self::notation::Notation;
use super::cell::any_number;
use super::source::{ReadOptions, Source};
use super::table::Column;
use super::{DataError, Table, limits};
use crate::cancel::CancelToken;
use crate::text::printable;

pub(super) use self::extract::{GroupNumbers, Kept};
pub use self::packed::Cells;
pub use self::stream::Stream;
pub(super) use self::units::Trained;

impl Table {
    /// Reads the whole of a source.
    pub fn read(
        source: &Source,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        match source {
            Source::File(path) => read_file(path, options, token),
            Source::Formula { y, from, to, step, noise } => {
                let text = format!("{y} {from} {to} {step}");
                let noise = formula::Noise { deviation: *noise, seed: xxh3_64(text.as_bytes()) };
                read_once(noise.added_to(text).as_bytes(), options, |_| {
                    formula::table(y, *from, *to, *step, noise, token)
                })
            }
            Source::Table(text) => read_once(text.as_bytes(), options, |options| {
                text::read("the inline table", text, options, token)
            }),
        }
    }

    /// The format is told by the content; `name` only stands in messages.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        limits::FILE.check(bytes.len(), || name.into())?;
        if FileFormat::of(bytes) == FileFormat::Extract {
            return extract::read(name, bytes, options);
        }
        read_once(bytes, options, |options| {
            if FileFormat::of(bytes) == FileFormat::Gzip {
                let unpacked = drain(name, MultiGzDecoder::new(bytes), token)?;
                return read_unpacked(name, &unpacked, options, token);
            }
            read_unpacked(name, bytes, options, token)
        })
    }
}

/// Has `read` apply the known reading, if that is of these very `bytes`. Otherwise it guesses, and
/// the table records what it decided.
fn read_once(
    bytes: &[u8],
    options: &ReadOptions,
    read: impl FnOnce(&ReadOptions) -> Result<Table, DataError>,
) -> Result<Table, DataError> {
    let digest = xxh3_64(bytes);
    let asked = options.clone().knowing(None);
    let known = options.known.as_deref();
    let Some(known) = known.filter(|known| known.digest == digest && known.asked == asked) else {
        let mut table = read(&asked)?;
        table.reading.digest = digest;
        table.reading.asked = asked;
        table.reading.columns = table.columns.iter().map(Column::reading).collect();
        return Ok(table);
    };
    let mut table = read(options)?;
    let notation = Notation { decimal: known.decimal, markers: options.markers() };
    for (column, decided) in table.columns.iter_mut().zip(&known.columns) {
        if let Some(measures) = &decided.measures {
            notation.convert(column, measures);
        }
        let marks: Vec<f64> = decided.missing.iter().filter_map(|mark| any_number(mark)).collect();
        if !marks.is_empty() {
            column.take_as_missing(|cell| marks.contains(&cell));
        }
        column.name.clone_from(&decided.name);
        column.unnamed = decided.unnamed;
        column.unit.clone_from(&decided.unit);
    }
    table.remove_summaries(known.summaries.clone());
    table.reading = known.clone();
    Ok(table)
}

fn read_unpacked(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    match FileFormat::of(bytes) {
        FileFormat::Text => text::read_bytes(name, bytes, options, token),
        FileFormat::Packed => packed::read(name, bytes, options),
        FileFormat::Zip | FileFormat::Xls => workbook::read(name, bytes, options, token),
        FileFormat::Matlab => matlab::read(name, bytes, options),
        FileFormat::Gzip | FileFormat::Extract => {
            Err(format::foreign(name, "packed twice", "unpack it first"))
        }
        FileFormat::Foreign(what, way_out) => Err(format::foreign(name, what, way_out)),
    }
}

/// The bytes of a stream, such as standard input. It gives up early on one that has no end.
pub fn drain(name: &str, mut stream: impl Read, token: &CancelToken) -> Result<Vec<u8>, DataError> {
    let mut bytes = Vec::new();
    loop {
        let start = bytes.len();
        let mut block = stream.by_ref().take(limits::LINE.most as u64 + 1);
        if block.read_to_end(&mut bytes).map_err(|cause| io_error(name, cause))? == 0 {
            return Ok(bytes);
        }
        token.check()?;
        limits::FILE.check(bytes.len(), || name.into())?;
        let is_text = FileFormat::of(&bytes) == FileFormat::Text;
        if is_text && memchr::memchr2(b'\n', b'\r', &bytes[start..]).is_none() {
            limits::LINE.check(bytes.len() - start, || name.into())?;
        }
    }
}

fn io_error(name: &str, cause: std::io::Error) -> DataError {
    DataError::Io { name: printable(name), cause }
}

fn read_file(path: &Path, options: &ReadOptions, token: &CancelToken) -> Result<Table, DataError> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| io_error(&name, cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    limits::FILE.check(size.try_into().unwrap_or(usize::MAX), || name.clone())?;
    Table::from_bytes(&name, &drain(&name, file, token)?, options, token)
}
