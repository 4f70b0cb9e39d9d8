//! The quick way through a long text, whose lines are nearly all rows beyond doubt.
//!
//! The text is cut into pieces, and each thread parses one straight to numbers. A piece with any
//! other line in it, such as a comment or a short row, is instead judged a record at a time. The
//! table is the same either way.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::delimited::{Lines, Separator, TextDialect};
use super::filling::Filling;
use super::record::TextRow;
use crate::cancel::CancelToken;
use crate::data::cell::look::trim;
use crate::data::{DataError, limits};

/// A piece's cells stay in the processor's cache.
const PIECE_BYTES: usize = 1 << 18;
const PIECE_BYTES_FOR_A_COLUMN: usize = 1 << 10;

/// Decides which records are rows, and keeps those.
pub trait RowJudge: Sync {
    fn filling(&self) -> &Filling;

    fn add(&mut self, record: &TextRow) -> Result<(), DataError>;

    /// Whether a line may be no row, though it has the table's width and a number in it.
    fn doubts(&self, cells: &[Cow<str>]) -> bool;

    /// Where plain rows on these lines go, unless they must be judged after all.
    fn open_to(&mut self, lines: Range<usize>) -> Option<&mut Filling>;
}

/// Hands `judge` all of a text that begins with a record. `token` counts the lines.
pub fn read(
    mut unread: Lines,
    dialect: TextDialect,
    judge: &mut impl RowJudge,
    token: &CancelToken,
) -> Result<(), DataError> {
    let TextDialect { separator, width } = dialect;
    let piece_bytes = PIECE_BYTES.max(width * PIECE_BYTES_FOR_A_COLUMN);
    let mut line = unread.next_line();
    loop {
        let pieces = std::iter::from_fn(|| unread.take_records(separator, piece_bytes));
        let pieces: Vec<&str> = pieces.take(2 * rayon::current_num_threads()).collect();
        if pieces.is_empty() {
            return Ok(());
        }
        let parsed: Vec<_> =
            pieces.par_iter().map(|piece| PlainRows::parse(piece, separator, judge)).collect();
        for (piece, plain) in pieces.into_iter().zip(parsed) {
            let lines = Lines::after(line - 1, piece);
            let count = plain.as_ref().map_or_else(|| lines.count(), PlainRows::rows);
            match plain.zip(judge.open_to(line..line + count)) {
                Some((plain, filling)) => plain.add_to(filling, line)?,
                None => dialect.records(lines).try_for_each(|record| judge.add(&record))?,
            }
            line += count;
            token.advance(count)?;
        }
    }
}

/// The cells of a piece in which every line is a row.
struct PlainRows<'a> {
    /// Row by row. NaN stands in for the `texts`.
    numbers: Vec<f64>,
    /// For each column, the cells that are more than a number, with their rows.
    texts: Vec<Vec<(usize, Cow<'a, str>)>>,
}

impl<'a> PlainRows<'a> {
    fn parse(piece: &'a str, separator: Separator, judge: &impl RowJudge) -> Option<Self> {
        let vocabularies = &judge.filling().vocabularies;
        let mut plain = Self { numbers: Vec::new(), texts: vec![Vec::new(); vocabularies.len()] };
        let mut cells = Vec::new();
        for (row, (_, line)) in Lines::new(piece).enumerate() {
            split(line, separator, &mut cells)?;
            if cells.len() != vocabularies.len() || judge.doubts(&cells) {
                return None;
            }
            let mut has_number = false;
            for (column, cell) in cells.drain(..).enumerate() {
                let number = vocabularies[column].plain_number(trim(&cell));
                plain.numbers.push(number.unwrap_or(f64::NAN));
                has_number |= number.is_some();
                if number.is_none() {
                    (cell.len() <= limits::CELL.most).then_some(())?;
                    plain.texts[column].push((row, cell));
                }
            }
            has_number.then_some(())?;
        }
        Some(plain)
    }

    fn rows(&self) -> usize {
        self.numbers.len() / self.texts.len()
    }

    fn add_to(self, filling: &mut Filling, first_line: usize) -> Result<(), DataError> {
        let (rows, width) = (self.rows(), self.texts.len());
        filling.add_lines(first_line..first_line + rows)?;
        let columns = filling.table.columns.par_iter_mut().zip(&mut filling.vocabularies);
        columns.enumerate().for_each(|(index, (column, vocabulary))| {
            let numbers = |rows: Range<usize>| rows.map(|row| self.numbers[row * width + index]);
            let mut done = 0;
            for (row, text) in &self.texts[index] {
                column.numbers.extend(numbers(done..*row));
                vocabulary.push(column, trim(text));
                done = row + 1;
            }
            column.numbers.extend(numbers(done..rows));
        });
        Ok(())
    }
}

/// Adds a line's cells to `cells`. None if a quote does anything but enclose one of them.
fn split<'a>(line: &'a str, separator: Separator, cells: &mut Vec<Cow<'a, str>>) -> Option<()> {
    let Separator::Byte(delimiter) = separator else {
        cells.extend(line.split([' ', '\t']).filter(|cell| !cell.is_empty()).map(Cow::from));
        return (!line.contains('"')).then_some(());
    };
    let mut rest = line;
    loop {
        let (cell, after) = match rest.strip_prefix('"') {
            Some(inner) => unquote(inner)?,
            None => {
                let end = find(delimiter, rest.as_bytes());
                let (cell, after) = rest.split_at(end.unwrap_or(rest.len()));
                (cell.into(), after)
            }
        };
        cells.push(cell);
        match after.as_bytes().first() {
            None => return Some(()),
            Some(&byte) if byte == delimiter => rest = &after[1..],
            Some(_) => return None,
        }
    }
}

/// The first place of a byte. A cell is too short for `memchr` to pay, so this takes eight at a time
/// (Mycroft's test for a zero byte).
fn find(byte: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let unlike = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
        let matches = unlike.wrapping_sub(ONES) & !unlike & (ONES << 7);
        if matches != 0 {
            return Some(8 * index + matches.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + rest.iter().position(|&other| other == byte)?)
}

/// The cell that follows an opening quote, and what comes after the closing one.
fn unquote(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let first_quote = memchr::memchr(b'"', text.as_bytes())?;
    let mut end = first_quote;
    while text[end + 1..].starts_with('"') {
        end += 2 + text[end + 2..].find('"')?;
    }
    let cell = &text[..end];
    let cell = if end == first_quote { cell.into() } else { cell.replace("\"\"", "\"").into() };
    Some((cell, &text[end + 1..]))
}
