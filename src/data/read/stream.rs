//! Rows to predict, read a part at a time: in constant memory, and from a pipe as they come.
//!
//! The start of the text settles the separator, the names and the look of a row, as it does for a
//! whole file. What is short, or is no text, is read whole.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use flate2::bufread::MultiGzDecoder;

use super::body::Body;
use super::delimited::Lines;
use super::format::{self, FileFormat};
use super::record::{TextRow, sample};
use super::tabulate::TableStart;
use super::text::{self, PendingText, TextDialect};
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
    take: impl FnMut(Table) -> Result<(), E>,
) -> Result<Vec<Note>, E> {
    let mut pending = PendingText::new(name, options)?;
    pending.push(start, false)?;
    format::check_text(name, pending.whole_lines())?;
    let dialect = TextDialect::of(pending.whole_lines(), options)?;
    let split =
        |lines: Lines| Vec::from_iter(lines.records(dialect.separator, Some(dialect.width)));

    let text = pending.take_records(dialect.separator)?;
    let mut last_line = text::check_lines(name, Lines::new(&text))?;
    let lines = text::below_skipped(&text, options);
    let mut records = lines.records(dialect.separator, Some(dialect.width));
    let first = sample(&mut records);
    let markers = options.markers();
    let table = TableStart::find(&dialect.source(name, last_line), &first, &markers, options)?;
    let mut parts = Parts { body: table.body(options), columns_noted: BTreeSet::new(), take };
    parts.add(first.into_iter().chain(records).filter(|record| table.has_below(record)))?;

    while !blocks.has_ended() {
        let mut bytes = Vec::new();
        blocks.append_to(&mut bytes, PART_BYTES, Duration::ZERO)?;
        pending.push(&bytes, blocks.has_ended())?;
        let text = if blocks.has_ended() {
            pending.take_all()
        } else {
            pending.take_records(dialect.separator)?
        };
        let lines = Lines::after(last_line, &text);
        last_line = text::check_lines(name, lines)?.max(last_line);
        let records = split(lines);
        parts.body.settle_decimal(&records, Some(dialect.separator), options)?;
        parts.add(records.into_iter())?;
    }
    Ok(parts.body.finish()?.reading.notes)
}

/// Gathers records, and hands them on as tables.
struct Parts<'a, Take> {
    body: Body<'a>,
    /// How a column's words are read as numbers is said once.
    columns_noted: BTreeSet<usize>,
    take: Take,
}

impl<E: From<DataError>, Take: FnMut(Table) -> Result<(), E>> Parts<'_, Take> {
    fn add(&mut self, records: impl Iterator<Item = TextRow>) -> Result<(), E> {
        for record in records {
            self.body.add(&record)?;
            if self.body.rows() >= PART_ROWS {
                self.hand_on()?;
            }
        }
        self.hand_on()
    }

    fn hand_on(&mut self) -> Result<(), E> {
        if self.body.rows() == 0 {
            return Ok(());
        }
        let mut part = self.body.take_rows();
        for (column, note) in self.body.notation().apply(&mut part) {
            if self.columns_noted.insert(column) {
                part.reading.notes.push(note);
            }
        }
        (self.take)(part)
    }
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
