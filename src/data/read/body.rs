//! Records to columns: each cell is parsed once, straight to a number where it is one.

use std::collections::{HashMap, HashSet};

use super::cell::Look;
use super::heading::Heading;
use super::number::Decimal;
use super::options::Purpose;
use super::pattern::Pattern;
use super::record::Record;
use crate::data::error::{at_line, quoted};
use crate::data::kind::are_labels;
use crate::data::table::{Column, is_code};
use crate::data::{DataError, Note, Table, limits};
use crate::text::{counted, shell_word};

/// A table whose rows are being added.
pub struct Body<'a> {
    table: Table,
    vocabularies: Vec<Vocabulary>,
    pattern: &'a Pattern<'a>,
    heading: Option<&'a Heading>,
    decimal: Decimal,
    purpose: Purpose,
    /// Lines that are no proper rows. At the end they are a footer; above a row, a fault.
    doubtful: Vec<Record>,
    /// In a table of one column, these are rows if another follows them.
    empty_lines: Vec<usize>,
    passed_over: usize,
    /// The first whole rows behind a comment mark: one that was passed over, and one that was kept.
    marked_rows: [Option<usize>; 2],
}

/// The words met so far in one column.
#[derive(Clone, Default)]
struct Vocabulary {
    codes: HashMap<Box<str>, u32>,
    /// The numbers may be labels, so `1.10` must not become `1.1`.
    keeps_spellings: bool,
    /// The first word that was taken for a missing cell, such as `NA`, and how often it was.
    marker: Option<(Box<str>, usize)>,
}

impl Vocabulary {
    fn has(&self, text: &str) -> bool {
        self.codes.contains_key(text)
    }

    /// 1 + the index of `text` among the column's `words`, to which it is added if it is new.
    fn code(&mut self, text: &str, words: &mut Vec<Box<str>>) -> u32 {
        // Looking through a few words is quicker than hashing one.
        let known = match words.len() {
            ..=8 => words.iter().position(|word| **word == *text).map(|index| index as u32 + 1),
            _ => self.codes.get(text).copied(),
        };
        known.unwrap_or_else(|| {
            words.push(text.into());
            self.codes.insert(text.into(), words.len() as u32);
            words.len() as u32
        })
    }

    fn count_marker(&mut self, text: &str) {
        if text.starts_with(char::is_alphabetic) {
            let (marker, count) = self.marker.get_or_insert_with(|| (text.into(), 0));
            *count += usize::from(**marker == *text);
        }
    }
}

impl<'a> Body<'a> {
    /// The `table` has its columns, and no rows.
    pub fn new(
        table: Table,
        pattern: &'a Pattern<'a>,
        heading: Option<&'a Heading>,
        decimal: Decimal,
        purpose: Purpose,
    ) -> Self {
        Self {
            table,
            vocabularies: vec![Vocabulary::default(); pattern.width()],
            pattern,
            heading,
            decimal,
            purpose,
            doubtful: Vec::new(),
            empty_lines: Vec::new(),
            passed_over: 0,
            marked_rows: [None; 2],
        }
    }

    /// Keeps how numbers are spelt in the columns where the first rows have few enough to be labels.
    pub fn keep_spellings(&mut self, sample: &[Record]) {
        for (column, vocabulary) in self.vocabularies.iter_mut().enumerate() {
            let texts: HashSet<&str> = sample.iter().map(|record| record.text(column)).collect();
            vocabulary.keeps_spellings = texts.len() <= 200;
        }
    }

    pub fn add(&mut self, record: &Record) -> Result<(), DataError> {
        record.check_quotes(&self.table.name)?;
        if record.is_blank() {
            return self.add_blank(record);
        }
        if self.heading.is_some_and(|heading| heading.has(record)) || self.is_comment(record) {
            self.passed_over += 1;
            return Ok(());
        }
        let is_doubtful = !self.pattern.spans(record) || self.is_remark(record);
        const LONGEST_FOOTER: usize = 200;
        if is_doubtful && self.doubtful.len() < LONGEST_FOOTER {
            self.doubtful.push(record.clone());
            return Ok(());
        }
        for line in std::mem::take(&mut self.empty_lines) {
            self.push(&Record::new(line, vec![""].into()))?;
        }
        for earlier in std::mem::take(&mut self.doubtful) {
            self.push(&earlier)?;
        }
        self.push(record)
    }

    /// Among rows to predict, an empty one keeps its place.
    fn add_blank(&mut self, record: &Record) -> Result<(), DataError> {
        let is_empty = record.filled().next().is_none();
        if !is_empty || self.purpose == Purpose::Examples || !self.doubtful.is_empty() {
            return Ok(());
        }
        if self.pattern.spans(record) {
            self.push(record)?;
        } else if self.pattern.width() == 1 {
            self.empty_lines.push(record.line);
        }
        Ok(())
    }

    /// A mark before a whole row comments it out only if a cell like the others stands behind it.
    /// Otherwise the mark is part of the cell, as in the label `# 1` or Excel's `########`.
    fn is_comment(&mut self, record: &Record) -> bool {
        if !self.pattern.is_comment(record) {
            return false;
        }
        let agreement = self.pattern.agreement(record);
        if !self.pattern.spans(record) || agreement.fits == 0 || agreement.misfits > 1 {
            return true;
        }
        let cell = record.text(0).trim_start_matches(['#', '%', '@', '/', ' ']);
        let look = Look::of(cell, self.pattern.markers);
        let is_usual =
            self.vocabularies[0].has(cell) || (look.is_value() && look == self.pattern.columns[0]);
        self.marked_rows[usize::from(!is_usual)].get_or_insert(record.line);
        is_usual
    }

    /// One cell of new text, alone in a row of several columns. In a column of labels, it may be all
    /// that is known of a row to predict.
    fn is_remark(&self, record: &Record) -> bool {
        let mut filled = record.texts().enumerate().filter(|(_, text)| !text.is_empty());
        let (Some((column, text)), None) = (filled.next(), filled.next()) else { return false };
        self.pattern.used_columns() > 1
            && (self.purpose == Purpose::Examples || self.pattern.columns[column].is_value())
            && !self.vocabularies[column].has(text)
            && Look::of(text, self.pattern.markers) == Look::Word
    }

    fn push(&mut self, record: &Record) -> Result<(), DataError> {
        let Table { name, columns, lines, written, .. } = &mut self.table;
        if !self.pattern.spans(record) {
            return Err(record.ragged(name, columns.len()));
        }
        let row = lines.len();
        let markers = self.pattern.markers;
        limits::CELLS.check((row + 1) * columns.len(), || name.clone())?;
        lines.push(record.line as u32);
        if self.purpose == (Purpose::Questions { keeps_text: true }) {
            written.push(record.cells.iter().collect());
        }
        let texts = record.texts().chain(std::iter::repeat(""));
        for ((column, vocabulary), text) in
            columns.iter_mut().zip(&mut self.vocabularies).zip(texts)
        {
            let (number, is_spelt) = match self.decimal.parse(text) {
                Some(number) if markers.has_number(number) => (f64::NAN, false),
                Some(number) => {
                    let may_be_label =
                        vocabulary.keeps_spellings && column.words.len() <= limits::LABELS.most;
                    (number, is_code(text) || (may_be_label && has_own_spelling(text)))
                }
                None if markers.has_word(text) => {
                    vocabulary.count_marker(text);
                    (f64::NAN, false)
                }
                None => (f64::NAN, true),
            };
            column.numbers.push(number);
            if is_spelt {
                limits::CELL.check(text.len(), || at_line(name, record.line))?;
                let code = vocabulary.code(text, &mut column.words);
                column.word_codes.resize(row, 0);
                column.word_codes.push(code);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Table, DataError> {
        // A last row that was cut short is no footer.
        let is_row = |record: &&Record| {
            let agreement = self.pattern.agreement(record);
            let first = self.vocabularies.first().is_some_and(|words| words.has(record.text(0)));
            first || agreement.fits > agreement.misfits
        };
        if let Some(record) = self.doubtful.iter().find(is_row) {
            return Err(record.ragged(&self.table.name, self.pattern.width()));
        }
        if let Some(first) = self.doubtful.first() {
            let (lines, text) = (counted(self.doubtful.len(), "line"), first.filled().next());
            self.table.notes.push(Note::info(format!(
                "Passed over {lines} of text below the table, from line {}: {}.",
                first.line,
                quoted(text.unwrap_or(""))
            )));
        }
        let [passed_over, kept] = self.marked_rows;
        self.table.notes.extend(passed_over.map(|line| {
            Note::info(format!("Passed over rows that are commented out, first on line {line}."))
        }));
        self.table.notes.extend(kept.map(|line| {
            Note::warning(format!("Line {line} begins like a comment, but was read as a row. If it is a comment, delete it."))
        }));
        if self.passed_over > 0 {
            let lines = counted(self.passed_over, "line");
            self.table.add_fact("comments", format!("{lines} of comments or repeated names"));
        }
        self.table.notes.extend(self.marker_note());
        Ok(self.table)
    }

    /// `NA` may be a label, unless it also stands among numbers.
    fn marker_note(&self) -> Option<Note> {
        let marked = self.table.columns.iter().zip(&self.vocabularies);
        let marked = marked.filter_map(|(column, words)| Some((column, words.marker.as_ref()?)));
        let has_labels = |column: &Column| {
            column.word_cells().nth(column.filled() / 2).is_some()
                && are_labels(column.words.len(), column.filled())
        };
        let (column, (marker, count)) = marked.clone().find(|(column, _)| has_labels(column))?;
        let mut others = marked.filter(|(_, (other, _))| other == marker);
        if others.any(|(other, _)| !other.has_words() && !other.is_empty()) {
            return None;
        }
        Some(Note::info(format!(
            "Took {} in {} for a missing value ({}). If it is a label, give --not-missing {}.",
            quoted(marker),
            quoted(&column.name),
            counted(*count, "cell"),
            shell_word(marker)
        )))
    }
}

/// Whether a number is written otherwise than it would be printed: `1.10`, `01.5`, `12E3`.
fn has_own_spelling(text: &str) -> bool {
    match text.as_bytes() {
        [b'0', b'0'..=b'9', ..] | [b'+', ..] => true,
        [rest @ .., b'0'] if rest.contains(&b'.') => true,
        bytes => bytes.iter().any(|byte| matches!(byte, b'e' | b'E')),
    }
}
