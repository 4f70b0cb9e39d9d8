//! From a source to a [`Table`]. Text and workbooks become rows of text, and share the way from there.
//! Parquet, npy and a program's columns become a `frame`.
//!
//! A file is read by guessing, which leaves a `Reading` in the table, or by applying such a reading.
//! Start with `tabulate.rs`, which takes the steps in turn. `stream.rs` takes them a part at a time.

mod body;
mod decimal;
mod delimited;
mod extract;
mod filling;
mod format;
mod formula;
mod frame;
mod header;
mod heading;
mod marks;
mod matlab;
mod notation;
mod numpy;
mod parquet;
mod pattern;
mod plain;
mod record;
mod several;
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

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use self::format::FileFormat;
use self::notation::Notation;
use super::cell::any_number;
use super::source::{Dialect, ReadOptions, Reading, Source};
use super::table::Column;
use super::{DataError, Note, Table, limits};
use crate::cancel::{Activity, CancelToken};
use crate::text::printable;

pub(super) use self::extract::{GroupNumbers, Kept};
pub use self::frame::{Cells, DataFrame};
pub use self::several::is_table_file;
pub use self::stream::Stream;
pub(super) use self::summary::summaries_in_format_2;
pub(super) use self::units::Trained;

/// Enough of a file to tell its format, and how long its rows are.
const START_BYTES: u64 = 1 << 16;

impl Table {
    /// Reads the whole of a source.
    pub fn read(
        source: &Source,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        token.turn_to(Activity::Reading);
        match source {
            Source::Files(paths) => several::read(paths, options, token),
            Source::File(path) if path.is_dir() => {
                several::read(std::slice::from_ref(path), options, token)
            }
            Source::File(path) => read_file(path, options, token),
            Source::Formula { y, from, to, step, noise } => {
                let text = format!("{y} {from} {to} {step}");
                let noise = formula::Noise { deviation: *noise, seed: xxh3_64(text.as_bytes()) };
                read_once(xxh3_64(noise.added_to(text).as_bytes()), options, |_| {
                    formula::table(y, *from, *to, *step, noise, token)
                })
            }
            Source::Table(text) => read_once(xxh3_64(text.as_bytes()), options, |options| {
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
        if FileFormat::of(bytes) == FileFormat::Extract {
            return extract::read(name, bytes, options);
        }
        read_once(xxh3_64(bytes), options, |options| {
            if FileFormat::of(bytes) == FileFormat::Gzip {
                let unpacked = drain(name, MultiGzDecoder::new(bytes), token)?;
                return read_unpacked(name, &unpacked, options, token);
            }
            read_unpacked(name, bytes, options, token)
        })
    }
}

/// Has `read` apply the known reading, if that is of the bytes with this `digest`. Otherwise it guesses, and
/// the table records what it decided.
fn read_once(
    digest: u64,
    options: &ReadOptions,
    read: impl FnOnce(&ReadOptions) -> Result<Table, DataError>,
) -> Result<Table, DataError> {
    let asked = options.clone().knowing(None);
    let known = options.known.as_deref();
    let Some(known) = known.filter(|known| known.digest == digest && known.asked == asked) else {
        let mut table = read(&asked)?;
        table.reading.digest = digest;
        table.reading.notes.extend(idle_flags(&table.reading, &asked));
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

/// A warning for each flag that means nothing for the kind of file that was read.
fn idle_flags(reading: &Reading, asked: &ReadOptions) -> Vec<Note> {
    // Several files may be of several kinds, and a model brings the flags of its training file.
    if !reading.files.is_empty() || asked.keeps_every_row() {
        return Vec::new();
    }
    let is_text = matches!(reading.dialect, Dialect::Text { .. });
    let is_sheet = matches!(reading.dialect, Dialect::Sheet(_));
    let has_matrices = matches!(reading.dialect, Dialect::Matrices(_));
    let has_lines = is_text || is_sheet;
    let flags = [
        ("--sheet", asked.sheet.is_some() && !is_sheet, "a workbook"),
        ("--variables", !asked.variables.is_empty() && !has_matrices, "a MATLAB or npz file"),
        ("--delimiter", asked.delimiter.is_some() && !is_text, "a text"),
        ("--encoding", asked.encoding.is_some() && !is_text, "a text"),
        ("--skip", asked.skip.is_some() && !has_lines, "a text or a workbook"),
        ("--header", asked.header.is_some() && !has_lines, "a text or a workbook"),
    ];
    let warning =
        |(flag, _, kind)| Note::warning(format!("{flag} does nothing here: it is for {kind}."));
    flags.into_iter().filter(|&(_, is_idle, _)| is_idle).map(warning).collect()
}

fn read_unpacked(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    match FileFormat::of(bytes) {
        FileFormat::Text => text::read_bytes(name, bytes, options, token),
        FileFormat::Packed => frame::read_packed(name, bytes, options, token),
        FileFormat::Parquet => {
            parquet::open(name, Bytes::copy_from_slice(bytes))?.table(options, token)
        }
        FileFormat::Npy => numpy::open(name, bytes, options)?.table(options, token),
        FileFormat::Zip if format::is_npz(bytes) => {
            numpy::read_archive(name, bytes, options, token)
        }
        FileFormat::Zip | FileFormat::Xls => workbook::read(name, bytes, options, token),
        FileFormat::Matlab => matlab::read(name, bytes, options),
        FileFormat::Gzip | FileFormat::Extract => {
            Err(format::foreign(name, "packed twice", "unpack it first"))
        }
        FileFormat::Foreign(what, way_out) => Err(format::foreign(name, what, way_out)),
    }
}

/// The bytes of a stream, such as standard input. It gives up early on one that has no end.
pub fn drain(name: &str, stream: impl Read, token: &CancelToken) -> Result<Vec<u8>, DataError> {
    drain_after(Vec::new(), name, stream, token)
}

/// The same, after the `bytes` that have been read already.
fn drain_after(
    mut bytes: Vec<u8>,
    name: &str,
    mut stream: impl Read,
    token: &CancelToken,
) -> Result<Vec<u8>, DataError> {
    loop {
        let start = bytes.len();
        let mut block = stream.by_ref().take(limits::LINE.most as u64 + 1);
        if block.read_to_end(&mut bytes).map_err(|cause| io_error(name, cause))? == 0 {
            return Ok(bytes);
        }
        token.advance(bytes.len() - start)?;
        // Its cells will need about as much again.
        limits::FILE.check(2 * bytes.len(), || name.into())?;
        let is_text = FileFormat::of(&bytes) == FileFormat::Text;
        if is_text && memchr::memchr2(b'\n', b'\r', &bytes[start..]).is_none() {
            limits::LINE.check(bytes.len() - start, || name.into())?;
        }
    }
}

fn io_error(name: &str, cause: std::io::Error) -> DataError {
    DataError::Io { name: printable(name), cause }
}

/// A file, and its first bytes. It is left just after them.
fn open_file(path: &Path) -> Result<(File, Vec<u8>), DataError> {
    let mut start = Vec::new();
    let file = File::open(path).and_then(|file| {
        (&file).take(START_BYTES).read_to_end(&mut start)?;
        Ok(file)
    });
    Ok((file.map_err(|cause| io_error(&path.display().to_string(), cause))?, start))
}

fn read_file(path: &Path, options: &ReadOptions, token: &CancelToken) -> Result<Table, DataError> {
    let name = &path.display().to_string();
    let (file, mut bytes) = open_file(path)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
    token.begin(size);
    let format = FileFormat::of(&bytes);
    if format == FileFormat::Parquet {
        let copy = file.try_clone().map_err(|cause| io_error(name, cause))?;
        let digest = digest(name, bytes, &file, token)?;
        return read_once(digest, options, |options| {
            parquet::open(name, copy)?.table(options, token)
        });
    }
    if format == FileFormat::Text && size > limits::SURELY_FITS / limits::CELLS.bytes_each {
        let cells = text::estimate_cells(&bytes, size, options);
        let to_read = size.saturating_add(cells.saturating_mul(size_of::<f64>()));
        limits::check_memory(to_read.max(cells.saturating_mul(limits::CELLS.bytes_each)), name)?;
    }
    limits::FILE.check(size, || name.clone())?;
    bytes.reserve_exact(size.saturating_sub(bytes.len()) + 1);
    Table::from_bytes(name, &drain_after(bytes, name, file, token)?, options, token)
}

/// The hash of a file that begins with this `block`, without holding the rest.
fn digest(
    name: &str,
    mut block: Vec<u8>,
    rest: &File,
    token: &CancelToken,
) -> Result<u64, DataError> {
    let mut hash = Xxh3::new();
    while !block.is_empty() {
        hash.update(&block);
        token.advance(block.len())?;
        block.clear();
        rest.take(START_BYTES).read_to_end(&mut block).map_err(|cause| io_error(name, cause))?;
    }
    Ok(hash.digest())
}
