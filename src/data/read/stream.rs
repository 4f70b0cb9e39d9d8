//! Rows to predict, read a part at a time: in constant memory, and from a pipe as they come.
//!
//! The start of the text settles the separator, the names and the look of a row, as it does for a
//! whole file. What is short, or is neither text nor Parquet, is read whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use flate2::bufread::MultiGzDecoder;

use super::body::Body;
use super::delimited::Lines;
use super::delimited::TextDialect;
use super::format::{self, FileFormat};
use super::plain::{self, RowJudge};
use super::record::sample;
use super::several::{self, Sequence};
use super::tabulate::TableStart;
use super::text::{self, PendingText};
use super::{io_error, open_file, parquet};
use crate::cancel::CancelToken;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::printable;

/// A source that ends within this many bytes is read whole.
const START_BYTES: usize = 4 << 20;
/// How long a pipe is given to supply them.
const START_WAIT: Duration = Duration::from_millis(100);
const PART_BYTES: usize = 1 << 20;
/// The answers to a row may be far longer than the row.
const PART_ROWS: usize = 8192;

/// A file or a pipe that is yet to be read.
pub struct Stream {
    /// What messages call it.
    pub name: String,
    pub reader: Box<dyn Read + Send>,
    /// Whether it may fall silent before its end, as a pipe may and a file does not.
    pub is_live: bool,
}

impl Stream {
    /// Hands `take` the rows in order, a part at a time, and gives the notes on the table's end.
    /// `is_answerable` tells rows from any prose above them, while a pipe has sent little else.
    pub fn read_parts<E: From<DataError>>(
        self,
        options: &ReadOptions,
        is_answerable: impl Fn(&Table) -> bool,
        mut take: impl FnMut(Table) -> Result<(), E>,
    ) -> Result<Vec<Note>, E> {
        let name = &self.name;
        let mut blocks = Blocks::new(name, self.reader, self.is_live);
        let mut start = Vec::new();
        loop {
            let is_text = FileFormat::of(&start) == FileFormat::Text && !options.transpose;
            if is_text && (start.len() >= START_BYTES || has_rows(&start, options, &is_answerable))
            {
                return read_text(name, &start, blocks, options, take);
            }
            blocks.append_to(&mut start, START_BYTES, START_WAIT)?;
            limits::FILE.check(start.len(), || name.clone())?;
            if blocks.has_ended() {
                take(Table::from_bytes(name, &start, options, &CancelToken::default())?)?;
                return Ok(Vec::new());
            }
        }
    }
}

impl Table {
    /// Does what [`Stream::read_parts`] does, for each file that these paths stand for.
    pub fn read_parts<E: From<DataError>>(
        paths: &[PathBuf],
        options: &ReadOptions,
        token: &CancelToken,
        mut take: impl FnMut(Table) -> Result<(), E>,
    ) -> Result<Vec<Note>, E> {
        if let [path] = paths
            && !path.is_dir()
        {
            return read_file_in_parts(path, options, token, &mut take);
        }
        let mut sequence = Sequence::default();
        let mut notes = Vec::new();
        for file in several::files(paths)? {
            sequence.next_file();
            let mut take = |part| match sequence.conform(part, &file) {
                Ok(part) => take(part).map_err(Halt::Other),
                Err(error) => Err(Halt::Reading(error)),
            };
            match read_file_in_parts(&file.path, options, token, &mut take) {
                Ok(of_file) => notes.extend(of_file),
                Err(Halt::Reading(error)) if error.is_lack_of_rows() => {}
                Err(Halt::Reading(error)) => return Err(error.into()),
                Err(Halt::Other(error)) => return Err(error),
            }
        }
        Ok(notes)
    }
}

/// Why one file of several was not read to its end.
enum Halt<E> {
    Reading(DataError),
    Other(E),
}

impl<E> From<DataError> for Halt<E> {
    fn from(error: DataError) -> Self {
        Self::Reading(error)
    }
}

fn read_file_in_parts<E: From<DataError>>(
    path: &Path,
    options: &ReadOptions,
    token: &CancelToken,
    take: &mut impl FnMut(Table) -> Result<(), E>,
) -> Result<Vec<Note>, E> {
    let name = path.display().to_string();
    let (file, start) = open_file(path)?;
    if FileFormat::of(&start) == FileFormat::Parquet {
        parquet::open(&name, file)?.read_parts(options, token, take)?;
        return Ok(Vec::new());
    }
    token.begin(file.metadata().map_err(|cause| io_error(&name, cause))?.len() as usize);
    let reader = Box::new(io::Cursor::new(start).chain(Counted(file, token.clone())));
    Stream { name, reader, is_live: false }.read_parts(options, |_| false, take)
}

/// A file whose bytes are counted as they are read.
struct Counted(File, CancelToken);

impl Read for Counted {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(into)?;
        self.1.advance(count).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Whether the start of a text has reached the table's rows, or a fault that no more text can mend.
fn has_rows(start: &[u8], options: &ReadOptions, is_answerable: impl Fn(&Table) -> bool) -> bool {
    let mut has_rows = false;
    let read = read_text("", start, Blocks::none(), options, |part| {
        let last = part.rows() - 1;
        let has_number = part.columns.iter().any(|column| !column.numbers[last].is_nan());
        has_rows = has_number || is_answerable(&part);
        Ok::<(), DataError>(())
    });
    has_rows || read.is_err()
}

fn read_text<E: From<DataError>>(
    name: &str,
    start: &[u8],
    mut blocks: Blocks,
    options: &ReadOptions,
    mut take: impl FnMut(Table) -> Result<(), E>,
) -> Result<Vec<Note>, E> {
    let mut pending = PendingText::new(name, options)?;
    pending.push(start, false)?;
    format::check_text(name, pending.whole_lines())?;
    let dialect = TextDialect::of(pending.whole_lines(), options)?;

    let text = pending.take_records(dialect.separator)?;
    let mut last_line = text::check_lines(name, Lines::new(&text))?;
    let mut records = dialect.records(text::below_skipped(&text, options));
    let first = sample(&mut records);
    let markers = options.markers();
    let table = TableStart::find(&dialect.source(name, last_line), &first, &markers, options)?;
    let mut body = table.body(options);
    let mut hand_on = |body: &mut Body, least_rows: usize| {
        if body.rows() >= least_rows { take(body.take_part()) } else { Ok(()) }
    };
    for record in first.into_iter().chain(records).filter(|record| table.has_below(record)) {
        body.add(&record)?;
        hand_on(&mut body, PART_ROWS)?;
    }
    hand_on(&mut body, 1)?;

    let part_bytes = (PART_ROWS * text.len() / last_line.max(1)).clamp(1, PART_BYTES);
    while !blocks.has_ended() {
        let mut bytes = Vec::new();
        blocks.append_to(&mut bytes, part_bytes, Duration::ZERO)?;
        pending.push(&bytes, blocks.has_ended())?;
        let text = if blocks.has_ended() {
            pending.take_all()
        } else {
            pending.take_records(dialect.separator)?
        };
        let lines = Lines::after(last_line, &text);
        last_line = text::check_lines(name, lines)?.max(last_line);
        if !body.is_decimal_settled() {
            let records = Vec::from_iter(dialect.records(lines));
            body.settle_decimal(&records, Some(dialect.separator), options)?;
        }
        plain::read(lines, dialect, &mut body, &CancelToken::default())?;
        hand_on(&mut body, 1)?;
    }
    Ok(body.finish()?.reading.notes)
}

const BLOCK_BYTES: usize = 1 << 16;
const BLOCKS_AHEAD: usize = 16;

type Block = io::Result<Vec<u8>>;

/// The receiving end. The thread keeps only a few blocks ahead of it.
pub struct Blocks {
    name: String,
    /// None once the stream has ended.
    arrivals: Option<Receiver<Block>>,
    is_live: bool,
}

impl Blocks {
    /// gzip is unpacked on the way.
    pub fn new(name: &str, reader: Box<dyn Read + Send>, is_live: bool) -> Self {
        let (sender, arrivals) = bounded(BLOCKS_AHEAD);
        std::thread::spawn(move || {
            if let Err(error) = fetch(reader, &sender) {
                sender.send(Err(error)).ok();
            }
        });
        Self { name: printable(name), arrivals: Some(arrivals), is_live }
    }

    /// Those of a stream that has ended.
    pub fn none() -> Self {
        Self { name: String::new(), arrivals: None, is_live: false }
    }

    pub fn has_ended(&self) -> bool {
        self.arrivals.is_none()
    }

    /// Appends about `wanted` bytes. Of a live stream, only those that come within `wait` of the
    /// first.
    pub fn append_to(
        &mut self,
        bytes: &mut Vec<u8>,
        wanted: usize,
        wait: Duration,
    ) -> Result<(), DataError> {
        let enough = bytes.len() + wanted;
        let mut deadline = None;
        while let Some(arrivals) = self.arrivals.as_ref().filter(|_| bytes.len() < enough) {
            let arrival = match deadline {
                Some(deadline) => arrivals.recv_deadline(deadline),
                None => arrivals.recv().map_err(Into::into),
            };
            match arrival {
                Ok(Ok(block)) => bytes.extend(block),
                Ok(Err(cause)) => return Err(DataError::Io { name: self.name.clone(), cause }),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => self.arrivals = None,
            }
            if self.is_live {
                deadline.get_or_insert_with(|| Instant::now() + wait);
            }
        }
        Ok(())
    }
}

/// Returns at the stream's end, or when nobody wants any more of it.
fn fetch(reader: Box<dyn Read + Send>, sender: &Sender<Block>) -> io::Result<()> {
    let mut raw = BufReader::with_capacity(BLOCK_BYTES, reader);
    let mut unpacked: Box<dyn BufRead> = match FileFormat::of(raw.fill_buf()?) {
        FileFormat::Gzip => {
            Box::new(BufReader::with_capacity(BLOCK_BYTES, MultiGzDecoder::new(raw)))
        }
        _ => Box::new(raw),
    };
    loop {
        let block = unpacked.fill_buf()?.to_vec();
        unpacked.consume(block.len());
        if block.is_empty() || sender.send(Ok(block)).is_err() {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::read::notation::Notation;

    /// Sends a few bytes at a time, as a slow pipe does.
    struct Trickle(std::vec::IntoIter<u8>, usize);

    impl Read for Trickle {
        fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
            std::thread::sleep(Duration::from_micros(200));
            let sent = into.iter_mut().take(self.1).zip(&mut self.0);
            Ok(sent.map(|(place, byte)| *place = byte).count())
        }
    }

    /// Each row's line, and its cells as a model would take them: a lone `<0,5` does not show that
    /// it is a number.
    fn rows(table: &Table) -> Vec<String> {
        let as_numbers = |column| Notation::of(table).as_numbers(column);
        let columns =
            Vec::from_iter(table.columns.iter().map(|own| as_numbers(own).unwrap_or(own.clone())));
        let row = |row| {
            let cells = columns.iter().map(|column| format!("{:?}", column.cell(row)));
            format!("{} {}", table.line(row), Vec::from_iter(cells).join(" "))
        };
        (0..table.rows()).map(row).collect()
    }

    #[test]
    fn text_that_trickles_in_gives_the_rows_of_the_whole() {
        let cases = [
            ("a,b\r\n1,x\r\n", "2,\"two\r\nlines, \"\"quoted\"\"\"\r\n\r\n,é\r\n4,5\" pipe\r\n5,x"),
            ("Made by hand\n\nd;t\n1;2\n", "3,5;<0,5\n# a comment\n4;NA\nd;t\n1,25;7\nThe end\n"),
            ("x\r1\r", "2\r\r3\r"),
            ("a b\n1 2\n", "3   4\n5\t6\n"),
        ];
        let options = ReadOptions::default().to_predict(false);
        for (start, rest) in cases {
            let text = [start, rest].concat();
            let whole = text::read("", &text, &options, &CancelToken::default()).unwrap();
            for step in [1, 2, 7] {
                let reader = Trickle(Vec::from(rest).into_iter(), step);
                let blocks = Blocks::new("", Box::new(reader), true);
                let mut found = Vec::new();
                read_text("", start.as_bytes(), blocks, &options, |part| {
                    assert_eq!(part.column_names(), whole.column_names());
                    found.extend(rows(&part));
                    Ok::<(), DataError>(())
                })
                .unwrap();
                assert_eq!(found, rows(&whole), "{text:?} by {step}");
            }
        }
    }

    #[test]
    fn titles_names_and_units_are_not_yet_rows() {
        let has_rows = |text: &str| has_rows(text.as_bytes(), &ReadOptions::default(), |_| false);
        for text in ["", "a,b", "Made by hand\n", "a,b\n", "a,b\nkg,m\n", "a,b\n1,2"] {
            assert!(!has_rows(text), "{text:?}");
        }
        assert!(has_rows("a,b\n1,2\n") && has_rows("1,2\n"));
    }
}
