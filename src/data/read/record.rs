//! A row of text cells, as every text format and workbook yields them.

use std::collections::BTreeMap;

use csv::StringRecord;

use crate::data::DataError;
use crate::data::cell::look::{Look, Markers, trim};
use crate::data::cell::measure::is_common_unit;
use crate::data::error::at_line;
use crate::text::counted;

/// How many rows a table is judged by.
pub const SAMPLE_ROWS: usize = 1000;

/// The cells of one row as text, with the line that it begins on.
#[derive(Clone, Debug, Default)]
pub struct TextRow {
    pub line: usize,
    pub cells: StringRecord,
    /// A quote that opens here swallows the lines below.
    pub has_open_quote: bool,
}

impl TextRow {
    pub fn new(line: usize, cells: StringRecord) -> Self {
        Self { line, cells, has_open_quote: false }
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cells, without their padding.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.cells.iter().map(trim)
    }

    /// Empty beyond the record's end.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trim)
    }

    /// Those that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|text| !text.is_empty())
    }

    /// The width without the empty cells at the end.
    pub fn used_width(&self) -> usize {
        self.width() - self.texts().rev().take_while(|text| text.is_empty()).count()
    }

    pub fn looks(&self, markers: &Markers) -> Vec<Look> {
        self.texts().map(|text| Look::of(text, markers)).collect()
    }

    /// Nothing but separators, a ruled line or a code fence.
    pub fn is_blank(&self) -> bool {
        let is_rule = |text: &str| text.len() >= 3 && text.bytes().all(|b| b"-=+:_ ".contains(&b));
        self.text(0).starts_with("```") || self.filled().all(is_rule)
    }

    /// How many of the cells read as units.
    pub fn count_units(&self) -> usize {
        let is_unit = |text: &&str| {
            text.starts_with(['(', '['])
                || (text.len() <= 10
                    && text.contains(['/', '%', '°', '^', 'µ', '²', '³', '$', '€']))
                || *text == "-"
                || is_common_unit(text)
        };
        self.filled().filter(is_unit).count()
    }

    /// Whether at least half of the cells read as units.
    pub fn has_units(&self) -> bool {
        2 * self.count_units() >= self.filled().count()
    }

    /// The error for a record that does not have the table's `width`.
    pub fn ragged(&self, file: &str, width: usize) -> DataError {
        let problem = format!("{} where other rows have {width}", counted(self.width(), "cell"));
        let way_out = "give every row the same number, with quotes around a cell that holds the \
                       separator, or set --delimiter or --skip";
        DataError::content(&at_line(file, self.line), problem, way_out)
    }

    /// Refuses a quote that is never closed.
    pub fn check_quotes(&self, file: &str) -> Result<(), DataError> {
        if !self.has_open_quote {
            return Ok(());
        }
        let way_out = "close it or remove it, or --skip the line if it lies above the table";
        Err(DataError::content(&at_line(file, self.line), "a quote is never closed", way_out))
    }
}

/// The first records: enough to judge a table by, however wide it is. Blank ones do not count.
pub fn sample(records: &mut impl Iterator<Item = TextRow>) -> Vec<TextRow> {
    let mut sample = Vec::new();
    let mut rows = 0;
    let mut cells = 0;
    for record in records {
        if !record.is_blank() {
            rows += 1;
            cells += record.width();
        }
        sample.push(record);
        if rows >= SAMPLE_ROWS || (rows >= 8 && cells > 100_000) || sample.len() >= 100_000 {
            break;
        }
    }
    sample
}

/// The number of cells in the table's rows. Rows of values outvote prose, which may be longer.
pub fn usual_width(sample: &[TextRow], markers: &Markers) -> usize {
    let mut votes = BTreeMap::<usize, f64>::new();
    for record in sample {
        let values = record.looks(markers).into_iter().filter(|look| look.is_value()).count();
        let presence = if record.width() > 1 { 0.05 } else { 0.001 };
        *votes.entry(record.width()).or_default() +=
            presence + values as f64 / record.width().max(1) as f64;
    }
    votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(width, _)| width)
}

/// A cell's text, and where it lies.
pub struct PlacedCell<'a> {
    pub line: usize,
    pub column: usize,
    pub text: &'a str,
}

/// Every cell of the records.
pub fn cells_with_lines(records: &[TextRow]) -> impl Iterator<Item = PlacedCell<'_>> {
    records.iter().flat_map(|record| {
        record.texts().enumerate().map(|(column, text)| PlacedCell {
            line: record.line,
            column,
            text,
        })
    })
}
