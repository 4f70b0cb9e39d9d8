//! From a source to a [`Table`]. Text and workbooks become records, and share the way from there.

mod body;
mod cell;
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
mod pattern;
mod record;
mod summary;
mod tabulate;
mod units;
mod workbook;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

pub use self::cell::Markers;
pub(super) use self::cell::is_placeholder;
use self::delimited::{Lines, Separator};
use self::format::Format;
pub(super) use self::measure::Measure;
pub(super) use self::number::any_number;
pub use self::options::{Purpose, ReadOptions, Source};
use self::tabulate::{Origin, tabulate};
pub(super) use self::units::Trained;
use super::error::at_line;
use super::{DataError, Table, limits};
use crate::cancel::CancelToken;
use crate::text::printable;

impl Table {
    pub fn read(
        source: &Source,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        match source {
            Source::File(path) => read_file(path, options, token),
            Source::Formula { y, from, to, step } => formula::table(y, *from, *to, *step, token),
            Source::Table(text) => read_text("the inline table", text, options, token),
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
        if Format::of(bytes) == Format::Gzip {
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
    match Format::of(bytes) {
        Format::Text => read_text(name, &decode(name, bytes, options)?, options, token),
        Format::Zip | Format::Xls => workbook::read(name, bytes, options, token),
        Format::Matlab => matlab::read(name, bytes, options),
        Format::Gzip => Err(format::foreign(name, "packed twice", "unpack it first")),
        Format::Foreign(what, way_out) => Err(format::foreign(name, what, way_out)),
    }
}

fn decode<'a>(
    name: &str,
    bytes: &'a [u8],
    options: &ReadOptions,
) -> Result<Cow<'a, str>, DataError> {
    let label = options.encoding.as_deref().unwrap_or(UTF_8.name());
    let examples = "an encoding such as windows-1252, gbk, shift_jis or utf-16";
    let encoding = Encoding::for_label(label.as_bytes())
        .ok_or_else(|| DataError::value("--encoding", label, examples))?;
    let (text, encoding, had_errors) = encoding.decode(bytes);
    format::check_text(name, &text)?;
    if had_errors && bytes.windows(3).take(100).any(|three| three == [0; 3]) {
        return Err(format::foreign(name, "a binary file of some other kind", "save it as CSV"));
    }
    if had_errors {
        let problem = format!("this is not {} text", encoding.name());
        return Err(DataError::content(name, problem, format!("use --encoding with {examples}")));
    }
    Ok(text)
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
        let is_text = Format::of(&bytes) == Format::Text;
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

fn read_text(
    name: &str,
    text: &str,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let mut last_line = 0;
    for (line, text) in Lines::new(text) {
        limits::LINE.check(text.len(), || at_line(name, line))?;
        last_line = line;
    }
    let mut lines = Lines::new(text);
    lines.by_ref().take(options.skip.unwrap_or(0)).for_each(drop);
    let given = options.delimiter.as_deref().map(Separator::parse).transpose()?;
    let (separator, width) = lines.dialect(given, &options.markers());
    let format = match width {
        0 | 1 => "text, one column".into(),
        _ => format!("text, separated by {}", separator.describe()),
    };
    let origin = Origin { name, format, separator: Some(separator), last_line };
    tabulate(origin, lines.records(separator, Some(width)), options, token)
}
