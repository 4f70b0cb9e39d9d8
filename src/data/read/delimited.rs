//! Text to records: which separator it uses, and splitting it there.

use csv::StringRecord;

use super::record::{TextRow, sample, usual_width};
use crate::data::cell::look::{Look, Markers};
use crate::data::cell::number::any_number;
use crate::data::{DataError, limits};

/// What parts the cells of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separator {
    Byte(u8),
    /// Runs of spaces and tabs, as in aligned columns.
    Spaces,
}

/// How a text's lines split into cells.
#[derive(Clone, Copy)]
pub struct TextDialect {
    pub separator: Separator,
    /// The number of cells in a row.
    pub width: usize,
}

impl TextDialect {
    pub fn records(self, lines: Lines<'_>) -> impl Iterator<Item = TextRow> {
        lines.records(self.separator, Some(self.width))
    }
}

const NAMED: [(&str, Separator); 5] = [
    ("tab", Separator::Byte(b'\t')),
    ("semicolon", Separator::Byte(b';')),
    ("bar", Separator::Byte(b'|')),
    ("comma", Separator::Byte(b',')),
    ("space", Separator::Spaces),
];

impl Separator {
    /// Reads the value of `--delimiter`.
    pub fn parse(text: &str) -> Result<Self, DataError> {
        let name = text.to_lowercase();
        let named = NAMED.iter().find(|(known, _)| *known == name.trim_end_matches('s'));
        match (named, text.as_bytes()) {
            (Some((_, separator)), _) => Ok(*separator),
            (_, b" ") => Ok(Self::Spaces),
            (_, b"\\t") => Ok(Self::Byte(b'\t')),
            (_, &[byte]) if !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => Err(DataError::value("--delimiter", text, "one character, `tab` or `space`")),
        }
    }

    /// The length of the records at the start of `text` that have ended: up to the last line end
    /// that is not within a quoted cell.
    pub fn whole_records(self, text: &str) -> usize {
        let bytes = text.as_bytes();
        if memchr::memchr(b'"', bytes).is_none() {
            return memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |at| at + 1);
        }
        let mut length = 0;
        let mut is_quoted = false;
        // A quote straight after the closing one is a quote within the cell.
        let mut after_closing = 0;
        for at in memchr::memchr3_iter(b'"', b'\n', b'\r', bytes) {
            match (bytes[at], self) {
                (b'"', _) if is_quoted => {
                    is_quoted = false;
                    after_closing = at + 1;
                }
                (b'"', Self::Byte(separator)) => {
                    is_quoted = at == after_closing || at == length || bytes[at - 1] == separator;
                }
                (b'"', Self::Spaces) => {}
                _ if is_quoted => {}
                _ => length = at + 1,
            }
        }
        length
    }

    /// As in "separated by tabs".
    pub fn describe(self) -> String {
        match (NAMED.iter().find(|(_, separator)| *separator == self), self) {
            (None, Self::Byte(byte)) => format!("{:?}", char::from(byte)),
            (named, _) => named.map(|(name, _)| format!("{name}s")).unwrap_or_default(),
        }
    }
}

/// Some text, and the number of its first line.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    text: &'a str,
    line: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a str);

    /// Lines end in LF, CR or both.
    fn next(&mut self) -> Option<Self::Item> {
        if self.text.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', self.text.as_bytes()).unwrap_or(self.text.len());
        let (text, rest) = self.text.split_at(end);
        self.text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or("");
        self.line += 1;
        Some((self.line - 1, text))
    }
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::after(0, text)
    }

    /// For text that goes on from the line with this number.
    pub fn after(line: usize, text: &'a str) -> Self {
        Self { text, line: line + 1 }
    }

    /// The number of the line that comes next.
    pub fn next_line(&self) -> usize {
        self.line
    }

    /// Parts it just before the line with this number.
    pub fn split_at(self, line: usize) -> (Self, Self) {
        let mut rest = self;
        rest.by_ref().take(line - self.line).for_each(drop);
        (Self { text: &self.text[..self.text.len() - rest.text.len()], ..self }, rest)
    }

    /// Takes away whole records, of about so many bytes. Their lines are not counted.
    pub fn take_records(&mut self, separator: Separator, bytes: usize) -> Option<&'a str> {
        let sizes =
            (0..).map(|doublings| bytes << doublings).take_while(|&size| size < self.text.len());
        let starts = sizes.map(|size| &self.text[..self.text.floor_char_boundary(size)]);
        let mut ends = starts.map(|start| separator.whole_records(start));
        let mut end = ends.find(|&end| end > 0).unwrap_or(self.text.len());
        if self.text[..end].ends_with('\r') && self.text[end..].starts_with('\n') {
            end += 1;
        }
        let (taken, rest) = self.text.split_at(end);
        self.text = rest;
        (!taken.is_empty()).then_some(taken)
    }

    /// `width` helps to tell words from cells in aligned text.
    pub fn records(
        self,
        separator: Separator,
        width: Option<usize>,
    ) -> Box<dyn Iterator<Item = TextRow> + 'a> {
        match separator {
            Separator::Byte(byte) => Box::new(self.delimited(byte)),
            Separator::Spaces => {
                Box::new(self.map(move |(line, text)| TextRow::new(line, aligned(text, width))))
            }
        }
    }

    /// Whole lines from all through the text, so that a long preamble cannot outvote the body.
    fn stretches(self) -> Vec<Self> {
        const LATER_BYTES: usize = 20_000;
        let first = &self.text[..self.text.floor_char_boundary(2 * limits::LINE.most)];
        let mut stretches = vec![Self { text: first, ..self }];
        if self.text.len() < 8 * LATER_BYTES {
            return stretches;
        }
        for quarter in 1..=4 {
            let end = self.text.floor_char_boundary(self.text.len() / 4 * quarter);
            let text = &self.text[self.text.floor_char_boundary(end - LATER_BYTES)..end];
            let whole =
                text.split_once(['\n', '\r']).and_then(|(_, t)| t.rsplit_once(['\n', '\r']));
            stretches.extend(whole.map(|(text, _)| Self { text, ..self }));
        }
        stretches
    }

    fn delimited(mut self, delimiter: u8) -> impl Iterator<Item = TextRow> + 'a {
        let text = self.text;
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut cells = StringRecord::new();
        std::iter::from_fn(move || {
            // The text is in memory and valid, and rows may be of any length: no error can come.
            reader.read_record(&mut cells).ok().filter(|&found| found)?;
            // The reader counts neither bare CRs nor blank lines, so follow it line by line.
            let unread = text.len() - reader.position().byte() as usize;
            let (line, first) = self.find(|(_, text)| !text.is_empty())?;
            let has_open_quote = self.text.len() > unread && {
                while self.text.len() > unread && self.next().is_some() {}
                let start = first.as_ptr().addr() - text.as_ptr().addr();
                !closes_its_quotes(&text[start..text.len() - self.text.len()], &cells)
            };
            Some(TextRow { line, cells: cells.clone(), has_open_quote })
        })
    }

    /// The separator, unless it is given, and the number of cells that it makes of a row.
    pub fn dialect(self, given: Option<Separator>, markers: &Markers) -> (Separator, usize) {
        let stretches = self.stretches();
        let try_out = |separator| {
            let rows =
                stretches.iter().flat_map(|lines| sample(&mut lines.records(separator, None)));
            let sample: Vec<TextRow> = rows.filter(|record| !record.is_blank()).collect();
            SeparatorAttempt { separator, width: usual_width(&sample, markers), sample }
        };
        let trial = given.map(try_out).unwrap_or_else(|| {
            let [tab, semicolon, bar, comma, spaces] = NAMED.map(|(_, sep)| try_out(sep));
            let one_column = spaces.width == 1 && comma.has_decimal_commas();
            let score = |trial: &SeparatorAttempt| trial.score(markers);
            // Leaving every line whole is always consistent, and so proves little.
            let floor = if spaces.width == 1 { 0.4 * score(&spaces) } else { score(&spaces) };
            let rivals = [(!one_column).then_some(comma), Some(bar), Some(semicolon), Some(tab)];
            let rivals = rivals.into_iter().flatten().filter(|trial| trial.width > 1);
            let best = rivals.map(|t| (score(&t), t)).max_by(|a, b| a.0.total_cmp(&b.0));
            best.filter(|(score, _)| *score >= floor).map_or(spaces, |(_, t)| t)
        });
        (trial.separator, trial.width)
    }
}

/// Whether each cell of several lines stands in the `source` between a proper pair of quotes.
fn closes_its_quotes(source: &str, cells: &StringRecord) -> bool {
    let mut long_cells = cells.iter().filter(|cell| cell.contains(['\n', '\r']));
    long_cells.all(|cell| source.contains(&format!("\"{}\"", cell.replace('"', "\"\""))))
}

/// Stretches of a text as one separator splits it.
struct SeparatorAttempt {
    separator: Separator,
    width: usize,
    sample: Vec<TextRow>,
}

impl SeparatorAttempt {
    /// High when many rows have the same width and their cells need no more splitting.
    fn score(&self, markers: &Markers) -> f64 {
        let rows = self.sample.iter().filter(|record| record.width() == self.width);
        let row_score = |record: &TextRow| {
            let looks = record.looks(markers);
            let cells = record.texts().zip(&looks).map(|(text, look)| match look {
                Look::Word if self.is_glued(text) => 0.1,
                // Any prose falls into words at its spaces.
                Look::Word if self.separator == Separator::Spaces => 0.7,
                _ => 1.0,
            });
            let weight = if looks.iter().any(|look| look.is_value()) { 1.0 } else { 0.3 };
            weight * cells.sum::<f64>() / self.width as f64
        };
        // Settings above a table can be many and alike, but they do not reach its end.
        let mut last = self.sample.iter().rev().take(20);
        let reach = if last.any(|record| record.width() == self.width) { 1.0 } else { 0.1 };
        reach * rows.map(row_score).sum::<f64>()
    }

    /// Whether a cell holds another separator, or several numbers.
    fn is_glued(&self, text: &str) -> bool {
        let is_other = |b: u8| b"\t;|,".contains(&b) && Separator::Byte(b) != self.separator;
        text.bytes().any(is_other) || has_several_numbers(text)
    }

    /// Whether what the commas split is one column, `12,5`: some lines have no comma, and none
    /// has two names.
    fn has_decimal_commas(&self) -> bool {
        let is_one_number = |record: &TextRow| {
            any_number(&record.cells.iter().collect::<Vec<_>>().join(",")).is_some()
        };
        let (single, split): (Vec<_>, Vec<_>) = self.sample.iter().partition(|r| r.width() == 1);
        let is_cell = |record: &&TextRow| !record.text(0).starts_with('#');
        single.iter().any(is_cell) && split.into_iter().all(is_one_number)
    }
}

fn has_several_numbers(cell: &str) -> bool {
    cell.split(' ').filter(|part| any_number(part).is_some()).count() > 1
}

/// Splits a line at its spaces or, where only that gives `width` cells, at its wider gaps.
fn aligned(line: &str, width: Option<usize>) -> StringRecord {
    let words = split_at_spaces(line);
    let Some(width) = width.filter(|&width| words.len() > width) else { return words };
    // Names may follow a label or a comment sign: `Data: y x`, `# x y`.
    let is_sign = ["#", "%", "//"].contains(&&words[0]);
    let has_numbers = words.iter().any(|word| any_number(word).is_some());
    let mut labelled: Vec<String> = words.iter().skip(1).map(String::from).collect();
    if labelled.len() == width && width > 0 && (is_sign || words[0].ends_with(':') && !has_numbers)
    {
        if is_sign {
            labelled[0].insert_str(0, "# ");
        }
        return labelled.into();
    }
    let phrases = line.split('\t').flat_map(|part| part.split("  ")).map(str::trim);
    let phrases: StringRecord = phrases.filter(|phrase| !phrase.is_empty()).collect();
    // A unit belongs to the name before it: `time (s) force (N)`.
    let joined = line.replace(" (", "\u{a0}(").replace(" [", "\u{a0}[");
    [phrases, split_at_spaces(&joined)]
        .into_iter()
        .find(|cells| cells.len() == width && !cells.iter().any(has_several_numbers))
        .unwrap_or(words)
}

fn split_at_spaces(line: &str) -> StringRecord {
    let mut cells = StringRecord::with_capacity(line.len(), 16);
    let mut rest = line.trim_ascii();
    while !rest.is_empty() {
        let in_quotes = rest.strip_prefix('"').and_then(|inner| inner.split_once('"'));
        let end = || memchr::memchr2(b' ', b'\t', rest.as_bytes()).unwrap_or(rest.len());
        let (cell, after) = in_quotes.unwrap_or_else(|| rest.split_at(end()));
        cells.push_field(cell);
        rest = after.trim_ascii_start();
    }
    cells
}
