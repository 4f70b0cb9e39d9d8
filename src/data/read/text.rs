//! Bytes to text, and text to a table.

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::delimited::{Lines, Separator, TextDialect};
use super::format;
use super::record::sample;
use super::tabulate::{RecordSource, tabulate};
use crate::cancel::CancelToken;
use crate::data::error::at_line;
use crate::data::source::Dialect;
use crate::data::{DataError, ReadOptions, Table, limits};

const ENCODINGS: &str = "an encoding such as windows-1252, gbk, shift_jis or utf-16";

fn encoding(options: &ReadOptions) -> Result<&'static Encoding, DataError> {
    let label = options.encoding.as_deref().unwrap_or(UTF_8.name());
    Encoding::for_label(label.as_bytes())
        .ok_or_else(|| DataError::value("--encoding", label, ENCODINGS))
}

/// The refusal of bytes that are not text in this encoding.
fn undecodable(name: &str, bytes: &[u8], encoding: &'static Encoding) -> DataError {
    if bytes.windows(3).take(100).any(|three| three == [0; 3]) {
        return format::foreign(name, "a binary file of some other kind", "save it as CSV");
    }
    let problem = format!("this is not {} text", encoding.name());
    DataError::content(name, problem, format!("use --encoding with {ENCODINGS}"))
}

/// Reads the whole of a text file's content.
pub fn read_bytes(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let (text, encoding, had_errors) = encoding(options)?.decode(bytes);
    format::check_text(name, &text)?;
    if had_errors {
        return Err(undecodable(name, bytes, encoding));
    }
    read(name, &text, options, token)
}

/// Reads delimited or aligned text.
pub fn read(
    name: &str,
    text: &str,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let last_line = check_lines(name, Lines::new(text))?;
    let dialect = TextDialect::of(text, options)?;
    let mut source = dialect.source(name, last_line);
    let mut lines = below_skipped(text, options);
    let mut records = dialect.records(lines);
    sample(&mut records);
    if let Some(next) = records.next().filter(|_| !options.transpose) {
        let (start, rest) = lines.split_at(next.line);
        lines = start;
        source.rest = Some((rest, dialect));
    }
    tabulate(source, dialect.records(lines), options, token)
}

/// About how many cells a text of so many `bytes` has, by its `start`.
pub fn estimate_cells(start: &[u8], bytes: usize, options: &ReadOptions) -> usize {
    let text = String::from_utf8_lossy(start);
    let width = TextDialect::of(&text, options).map_or(1, |dialect| dialect.width);
    (Lines::new(&text).count() * width).saturating_mul(bytes / start.len().max(1))
}

/// Refuses a line that is too long. Gives the number of the last, or 0 if there is none.
pub fn check_lines(name: &str, lines: Lines) -> Result<usize, DataError> {
    let mut last_line = 0;
    for (line, text) in lines {
        limits::LINE.check(text.len(), || at_line(name, line))?;
        last_line = line;
    }
    Ok(last_line)
}

/// The lines that `--skip` leaves.
pub fn below_skipped<'a>(text: &'a str, options: &ReadOptions) -> Lines<'a> {
    let mut lines = Lines::new(text);
    lines.by_ref().take(options.skip.unwrap_or(0)).for_each(drop);
    lines
}

impl TextDialect {
    pub fn of(text: &str, options: &ReadOptions) -> Result<Self, DataError> {
        if let Some(&Dialect::Text { delimiter, width }) = options.known_dialect() {
            return Ok(Self { separator: Separator::parse(&delimiter.to_string())?, width });
        }
        let given = options.delimiter.as_deref().map(Separator::parse).transpose()?;
        let (separator, width) = below_skipped(text, options).dialect(given, &options.markers());
        Ok(Self { separator, width })
    }

    pub fn source(self, name: &str, last_line: usize) -> RecordSource<'_> {
        let format = match self.width {
            0 | 1 => "text, one column".into(),
            _ => format!("text, separated by {}", self.separator.describe()),
        };
        let delimiter = match self.separator {
            Separator::Byte(byte) => byte.into(),
            Separator::Spaces => ' ',
        };
        let dialect = Dialect::Text { delimiter, width: self.width };
        RecordSource {
            name,
            format,
            dialect,
            separator: Some(self.separator),
            last_line,
            rest: None,
        }
    }
}

/// The text of a stream, which is decoded as it arrives and taken away in whole records.
pub struct PendingText<'a> {
    name: &'a str,
    decoder: Decoder,
    text: String,
    /// What was last taken ended in CR, whose LF may be yet to come.
    awaits_line_feed: bool,
}

impl<'a> PendingText<'a> {
    pub fn new(name: &'a str, options: &ReadOptions) -> Result<Self, DataError> {
        let decoder = encoding(options)?.new_decoder();
        Ok(Self { name, decoder, text: String::new(), awaits_line_feed: false })
    }

    /// Decodes more bytes. They may end in the middle of a character.
    pub fn push(&mut self, bytes: &[u8], is_last: bool) -> Result<(), DataError> {
        self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (_, _, had_errors) = self.decoder.decode_to_string(bytes, &mut self.text, is_last);
        if had_errors {
            return Err(undecodable(self.name, bytes, self.decoder.encoding()));
        }
        if !self.text.is_empty()
            && std::mem::take(&mut self.awaits_line_feed)
            && self.text.starts_with('\n')
        {
            self.text.remove(0);
        }
        Ok(())
    }

    /// All that has arrived, less any line that has not ended.
    pub fn whole_lines(&self) -> &str {
        &self.text[..Separator::Spaces.whole_records(&self.text)]
    }

    /// Takes away the records that have ended.
    pub fn take_records(&mut self, separator: Separator) -> Result<String, DataError> {
        let rest = self.text.split_off(separator.whole_records(&self.text));
        limits::LINE.check(rest.len(), || self.name.into())?;
        let records = std::mem::replace(&mut self.text, rest);
        if !records.is_empty() {
            self.awaits_line_feed = records.ends_with('\r') && self.text.is_empty();
        }
        Ok(records)
    }

    /// At the end of the stream, where the last line needs no line end.
    pub fn take_all(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}
