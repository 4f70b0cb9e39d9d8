//! From a source to a [`Table`]. Text and workbooks become records, and share the way from there.
//!
//! Start with `tabulate.rs`, which takes those steps in turn. `stream.rs` takes them a part at a
//! time.

mod blocks;
mod body;
mod cell;
mod decimal;
mod delimited;
mod format;
mod formula;
mod header;
mod heading;
mod matlab;
mod measure;
mod notation;
mod number;
mod options;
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

pub use self::cell::Markers;
pub(super) use self::cell::is_placeholder;

use self::format::FileFormat;
pub(super) use self::measure::Measure;
pub(super) use self::number::any_number;
pub use self::options::{Purpose, ReadOptions, Source};
pub use self::packed::Cells;
pub use self::stream::Stream;
pub(super) use self::units::Trained;

use super::{DataError, Table, limits};
use crate::cancel::CancelToken;
use crate::text::printable;

impl Table {
    /// Reads the whole of a source.
    pub fn read(
        source: &Source,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        match source {
            Source::File(path) => read_file(path, options, token),
            Source::Formula { y, from, to, step } => formula::table(y, *from, *to, *step, token),
            Source::Table(text) => text::read("the inline table", text, options, token),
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
        if FileFormat::of(bytes) == FileFormat::Gzip {
            let unpacked = drain(name, MultiGzDecoder::new(bytes), token)?;
            return read_unpacked(name, &unpacked, options, token);
        }
        read_unpacked(name, bytes, options, token)
    }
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
        FileFormat::Gzip => Err(format::foreign(name, "packed twice", "unpack it first")),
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
