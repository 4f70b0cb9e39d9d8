//! A table in memory: named columns of numbers and words, and the line that each row came from.

use std::borrow::Cow;

use csv::StringRecord;

use super::cell::measure::{Measure, MeasureForm, seconds};
use super::cell::number::{is_code, number_text};
use super::error::{at_line, quoted};
use super::limits::LARGEST;
use super::source::{ColumnReading, Measures, Reading};
use super::{DataError, ReadOptions};
use crate::math::net::Known;
use crate::text::counted;

/// Cells as a file had them, with no use given to any column.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What messages call the table: its path, as a rule.
    pub(super) name: String,
    pub(super) columns: Vec<Column>,
    pub(super) lines: Vec<u32>,
    pub(super) reading: Reading,
    /// Each row as the file has it, if that was asked for.
    pub(super) written: Vec<StringRecord>,
}

/// A column of plain numbers costs eight bytes a cell; each distinct word is stored once.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub name: String,
    /// The file gave no name, so `name` tells the column's position.
    pub unnamed: bool,
    /// The MATLAB matrix that the column is part of.
    pub variable: Option<String>,
    /// What every cell had beside its number, or a row of units had above it, such as `kg`.
    pub unit: Option<String>,
    /// The marks in it that stood for no value, such as `NA`.
    pub marks: Vec<String>,
    /// How its words were read as numbers, if they were.
    pub measures: Option<Measures>,
    /// NaN where the cell is a word or is missing.
    pub numbers: Vec<f64>,
    /// Per row, 1 + the index of its word, or 0. It ends at the last row that has a word. A number
    /// has a word too where its spelling matters: `007`, `1.10`, `12 kg`.
    pub word_codes: Vec<u32>,
    pub words: Vec<Box<str>>,
    /// The indices of the words that stand for no value here, as `-` does among numbers.
    pub missing_words: Vec<usize>,
    /// The words are a workbook's formulas, whose results were never stored.
    pub lacks_results: bool,
    /// Its source has types, and says that these are categories.
    pub is_categorical: bool,
    /// These are only some of its cells, so it is not known to be empty.
    pub is_partial: bool,
    /// The table is a run's copy, which has only stand-ins for these cells.
    pub is_withheld: bool,
}

/// The unit of a workbook's percentages, which hold 0.5 where they show 50%.
pub(super) const FRACTION: &str = "fractions of 1";

/// What one cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    Word(&'a str),
}

impl Column {
    /// A column in which NaN is a missing cell.
    pub fn of_numbers(name: String, numbers: Vec<f64>) -> Self {
        Self { name, numbers, ..Self::default() }
    }

    /// Records that this text stood for no value in it.
    pub fn note_mark(&mut self, text: &str) {
        if !text.is_empty() && !self.marks.iter().any(|mark| mark == text) {
            self.marks.push(text.into());
        }
    }

    /// Empties the cells whose numbers are marks, and records those.
    pub fn take_as_missing(&mut self, is_mark: impl Fn(f64) -> bool) {
        for row in 0..self.numbers.len() {
            if is_mark(self.numbers[row]) {
                self.note_mark(&number_text(self.numbers[row]));
                self.numbers[row] = f64::NAN;
                if let Some(code) = self.word_codes.get_mut(row) {
                    *code = 0;
                }
            }
        }
    }

    /// The unit that stood above it, and not beside its numbers.
    pub fn written_unit(&self) -> Option<&String> {
        self.unit.as_ref().filter(|_| self.measures.is_none())
    }

    /// What was decided of it.
    pub fn reading(&self) -> ColumnReading {
        ColumnReading {
            name: self.name.clone(),
            unnamed: self.unnamed,
            unit: self.unit.clone(),
            missing: self.marks.clone(),
            measures: self.measures.clone(),
        }
    }

    /// The place among `words` of a row's word, if it has one.
    #[inline]
    pub fn word_index(&self, row: usize) -> Option<usize> {
        (*self.word_codes.get(row)? as usize).checked_sub(1)
    }

    /// A cell that is both a number and a word counts as the number.
    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        let number = self.numbers[row];
        if !number.is_nan() {
            return Cell::Number(number);
        }
        let word = self.word_index(row).filter(|word| !self.missing_words.contains(word));
        word.map_or(Cell::Missing, |word| Cell::Word(&self.words[word]))
    }

    /// The first of its words that is a duration in two parts, such as `6:00`.
    pub fn short_duration(&self) -> Option<&str> {
        let mut words = self.words.iter().map(|word| &**word);
        words.find(|word| word.matches(':').count() == 1 && seconds(word).is_some())
    }

    /// Whether it holds durations, of which none is in two parts.
    pub fn has_hours(&self) -> bool {
        self.measures.is_some()
            && self.words.iter().any(|word| word.contains(':'))
            && self.short_duration().is_none()
    }

    /// Whether a row's cell is not missing.
    #[inline]
    pub fn has(&self, row: usize) -> bool {
        !self.numbers[row].is_nan() || !matches!(self.cell(row), Cell::Missing)
    }

    /// The number of cells that are not missing.
    pub fn filled(&self) -> usize {
        self.present_numbers().count() + self.word_cells().count()
    }

    /// Whether every cell is missing.
    pub fn is_empty(&self) -> bool {
        !self.is_partial && !(0..self.numbers.len()).any(|row| self.has(row))
    }

    /// The cells that are numbers, in the order of their rows.
    pub fn present_numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().copied().filter(|number| !number.is_nan())
    }

    /// The cells that are words and not numbers, each with its row.
    pub fn word_cells(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let numbers = self.numbers[..self.word_codes.len()].iter().enumerate();
        numbers.filter(|(_, number)| number.is_nan()).filter_map(|(row, _)| match self.cell(row) {
            Cell::Word(word) => Some((row, word)),
            _ => None,
        })
    }

    /// What each row's number tells, if any is written as a limit, such as `<0.01`.
    pub fn limits(&self) -> Option<Vec<Known>> {
        let told_by = |word: &str| match Measure::parse_any(word).map(|measure| measure.form) {
            Some(MeasureForm::Below) => Known::AtMost,
            Some(MeasureForm::Above) => Known::AtLeast,
            _ => Known::Exactly,
        };
        let of_word: Vec<Known> = self.words.iter().map(|word| told_by(word)).collect();
        let of_row = |row| self.word_index(row).map_or(Known::Exactly, |word| of_word[word]);
        let has_limits = of_word.iter().any(|&known| known != Known::Exactly);
        has_limits.then(|| (0..self.numbers.len()).map(of_row).collect())
    }

    /// Whether any cell is a word and not a number.
    pub fn has_words(&self) -> bool {
        self.word_cells().next().is_some()
    }

    /// The cell as a label: as it was spelt, and empty if it is missing.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match self.word_index(row).filter(|_| self.has(row)) {
            Some(word) => Cow::Borrowed(&self.words[word]),
            None => number_text(self.numbers[row]).into(),
        }
    }
}

impl Table {
    /// What messages call the table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether reading its source again with these options would give this table.
    pub fn was_read_with(&self, options: &ReadOptions) -> bool {
        let is_as_known = options.known.as_ref().is_none_or(|known| **known == self.reading);
        is_as_known && options.clone().knowing(None) == self.reading.asked
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Whether it is one part of a stream.
    pub fn is_partial(&self) -> bool {
        self.columns.iter().any(|column| column.is_partial)
    }

    /// From left to right.
    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The line of the file, or the row of the sheet, counting from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    /// The cell as it was written, if the table kept that. Otherwise a missing cell is empty, and a
    /// number that is no code has a decimal point and no unit.
    pub fn cell_text(&self, row: usize, column: usize) -> String {
        if let Some(cells) = self.written.get(row) {
            return cells.get(column).unwrap_or_default().into();
        }
        let column = &self.columns[column];
        let text = column.text(row);
        match column.cell(row) {
            Cell::Number(number) if !is_code(&text) => number_text(number),
            _ => text.into_owned(),
        }
    }

    /// Whether a row has a value in each of these columns.
    pub(super) fn has_all(&self, columns: &[usize], row: usize) -> bool {
        columns.iter().all(|&column| self.columns[column].has(row))
    }

    /// The rows that have a value in each of these columns.
    pub(super) fn rows_with(&self, columns: &[usize]) -> Vec<usize> {
        (0..self.rows()).filter(|&row| self.has_all(columns, row)).collect()
    }

    /// The rows that have all of these targets, or any of them if they `may_be_partial`.
    pub(super) fn rows_with_targets(&self, targets: &[usize], may_be_partial: bool) -> Vec<usize> {
        if !may_be_partial || targets.is_empty() {
            return self.rows_with(targets);
        }
        let has_any = |&row: &usize| targets.iter().any(|&target| self.columns[target].has(row));
        (0..self.rows()).filter(has_any).collect()
    }

    /// Takes out the rows on these lines, which rise, and records them as summaries.
    pub(super) fn remove_summaries(&mut self, lines: Vec<u32>) {
        fn remove<T>(cells: &mut Vec<T>, is_removed: &[bool]) {
            let mut is_removed = is_removed.iter();
            cells.retain(|_| is_removed.next() == Some(&false));
        }
        if lines.is_empty() {
            return;
        }
        let is_removed =
            &Vec::from_iter(self.lines.iter().map(|line| lines.binary_search(line).is_ok()));
        self.reading.summaries = lines;
        remove(&mut self.lines, is_removed);
        remove(&mut self.written, is_removed);
        for column in &mut self.columns {
            remove(&mut column.numbers, is_removed);
            remove(&mut column.word_codes, is_removed);
        }
    }

    /// Records something of how the table was read, for the report.
    pub(super) fn add_fact(&mut self, name: &str, value: impl Into<String>) {
        self.reading.facts.push((name.into(), value.into()));
    }

    /// A separator at the end of each line makes a column that is none.
    pub(super) fn remove_trailing_blank_columns(&mut self) {
        let is_blank = |column: &mut Column| column.unnamed && column.filled() == 0;
        while self.reading.has_header && self.columns.pop_if(is_blank).is_some() {}
    }

    /// A row's file and line, as the place of an error.
    pub(super) fn place(&self, row: usize) -> String {
        let line = self.line(row);
        match self.reading.files.iter().rfind(|file| file.lines_before < line) {
            Some(file) => at_line(&file.name, line - file.lines_before),
            None => at_line(&self.name, line),
        }
    }

    /// The line of each of these rows.
    pub(super) fn lines_of(&self, rows: &[usize]) -> Vec<u32> {
        rows.iter().map(|&row| self.lines[row]).collect()
    }

    /// A column that must hold numbers, with NaN for its missing cells.
    pub(super) fn numbers(&self, column: usize) -> Result<&[f64], DataError> {
        let column = &self.columns[column];
        let refuse = |row: usize, why: String, way_out: &str| {
            let name = quoted(&column.name);
            let cell = quoted(&column.text(row));
            let problem = format!("{cell} in column {name} is {why}");
            let way_out = format!(
                "{way_out}, name it with --missing if it marks a missing value, \
                 or --ignore the column"
            );
            Err(DataError::content(&self.place(row), problem, way_out))
        };
        if let Some((row, word)) = column.word_cells().next() {
            if column.lacks_results {
                let name = quoted(&column.name);
                let problem = format!("column {name} has formulas whose results are not stored");
                let way_out =
                    "open the workbook in a spreadsheet and save it, or --ignore the column";
                return Err(DataError::content(&self.place(row), problem, way_out));
            }
            let unit = column.unit.as_ref().map_or(String::new(), |u| format!(" in {}", quoted(u)));
            let why = match column.word_cells().count() {
                1 => format!("not a number{unit}"),
                words => {
                    format!("not a number{unit} ({} like it)", counted(words - 1, "more cell"))
                }
            };
            let has_mark = word.contains([',', '.']) && !word.contains(char::is_alphabetic);
            return refuse(row, why, if has_mark { "set --decimal" } else { "correct it" });
        }
        match column.numbers.iter().position(|number| number.abs() > LARGEST) {
            Some(row) => refuse(row, format!("beyond ±{LARGEST:e}"), "use larger units"),
            None => Ok(&column.numbers),
        }
    }
}
