//! From a source to a [`Table`]. Text and workbooks become records, and share the way from there.

mod body;
mod cell;
mod delimited;
mod formula;
mod header;
mod matlab;
mod ods;
mod options;
mod pattern;
mod record;
mod tabulate;
mod totals;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

pub use self::cell::Markers;
pub(super) use self::cell::any_number;
use self::delimited::{Lines, Separator};
pub use self::options::{ReadOptions, Source};
use self::tabulate::{Origin, tabulate};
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
        if workbook::is_workbook(bytes) {
            return workbook::read(name, bytes, options, token);
        }
        if matlab::is_matlab(bytes) {
            return matlab::read(name, bytes, options);
        }
        let label = options.encoding.as_deref().unwrap_or(UTF_8.name());
        let examples = "an encoding such as windows-1252, gbk, shift_jis or utf-16";
        let encoding = Encoding::for_label(label.as_bytes())
            .ok_or_else(|| DataError::value("--encoding", label, examples))?;
        let (text, encoding, had_errors) = encoding.decode(bytes);
        if had_errors {
            let problem = format!("this is not {} text", encoding.name());
            return Err(DataError::content(
                name,
                problem,
                format!("use --encoding with {examples}"),
            ));
        }
        read_text(name, &text, options, token)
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
        let is_text = !workbook::is_workbook(&bytes) && !matlab::is_matlab(&bytes);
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
    let (separator, width) = lines.dialect(given, &Markers::new(&options.missing));
    let format = match width {
        0 | 1 => "text, one column".into(),
        _ => format!("text, separated by {}", separator.describe()),
    };
    let origin = Origin { name, format, separator: Some(separator), last_line };
    tabulate(origin, lines.records(separator, Some(width)), options, token)
}
