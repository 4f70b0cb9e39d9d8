//! Which records below a table's heading are its rows, and which are comments or a footer.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use super::decimal::choose_decimal;
use super::delimited::Separator;
use super::filling::Filling;
use super::heading::Heading;
use super::notation::Notation;
use super::pattern::Pattern;
use super::plain::RowJudge;
use super::record::{TextRow, cells_with_lines};
use super::vocabulary::{Vocabulary, marker_note};
use crate::data::cell::look::{Look, trim};
use crate::data::cell::number::Decimal;
use crate::data::source::{LineKind, Purpose};
use crate::data::{DataError, Note, ReadOptions, Table};
use crate::text::counted;

const LONGEST_FOOTER: usize = 200;

/// A table whose rows are being added.
pub struct Body<'a> {
    filling: Filling,
    pattern: &'a Pattern<'a>,
    heading: Option<&'a Heading>,
    notation: Notation,
    is_decimal_settled: bool,
    purpose: Purpose,
    /// Lines that are no proper rows. At the end they are a footer; above a row, a fault.
    doubtful: Vec<TextRow>,
    /// In a table of one column, these are rows if another follows them.
    empty_lines: Vec<usize>,
    passed_over: usize,
    /// The line of the first whole row behind a comment mark that was passed over.
    first_commented_out: Option<usize>,
    /// And of the first that was kept.
    first_like_a_comment: Option<usize>,
}

impl<'a> Body<'a> {
    /// The `table` has its columns, and no rows. `sample` is of the first rows, which are yet to be
    /// added.
    pub fn new(
        table: Table,
        pattern: &'a Pattern<'a>,
        heading: Option<&'a Heading>,
        sample: &[TextRow],
        decimal: Option<Decimal>,
        purpose: Purpose,
    ) -> Self {
        let notation =
            Notation { decimal: decimal.unwrap_or_default(), markers: pattern.markers.clone() };
        let vocabulary = |column| {
            Vocabulary::new(sample.iter().map(|record| record.text(column)), notation.clone())
        };
        Self {
            filling: Filling::new(table, (0..pattern.width()).map(vocabulary)),
            pattern,
            heading,
            notation,
            is_decimal_settled: decimal.is_some(),
            purpose,
            doubtful: Vec::new(),
            empty_lines: Vec::new(),
            passed_over: 0,
            first_commented_out: None,
            first_like_a_comment: None,
        }
    }

    pub fn rows(&self) -> usize {
        self.filling.table.rows()
    }

    pub fn notation(&self) -> &Notation {
        &self.notation
    }

    pub fn is_decimal_settled(&self) -> bool {
        self.is_decimal_settled
    }

    /// Takes the decimal mark from these records, if no number so far has had one.
    pub fn settle_decimal(
        &mut self,
        records: &[TextRow],
        separator: Option<Separator>,
        options: &ReadOptions,
    ) -> Result<(), DataError> {
        if !self.is_decimal_settled
            && let Some(decimal) = choose_decimal(
                &mut self.filling.table,
                cells_with_lines(records),
                separator,
                options,
            )?
        {
            self.notation.decimal = decimal;
            self.filling.vocabularies.iter_mut().for_each(|own| own.notation.decimal = decimal);
            self.is_decimal_settled = true;
        }
        Ok(())
    }

    /// Takes away the rows and the notes so far. More rows may follow.
    pub fn take_part(&mut self) -> Table {
        self.filling.take_part(&self.notation)
    }

    /// Takes the next record: as a row, or else as a comment or a line of a footer.
    fn judge(&mut self, record: &TextRow) -> Result<(), DataError> {
        record.check_quotes(&self.filling.table.name)?;
        if record.is_blank() {
            return self.add_blank(record);
        }
        let is_names = self.heading.is_some_and(|heading| heading.has(record.texts()));
        if is_names || self.is_comment(record) {
            let why = if is_names { LineKind::Names } else { LineKind::Comment };
            self.filling.table.reading.pass_over(record.line, why);
            self.passed_over += 1;
            return Ok(());
        }
        let is_doubtful = !self.pattern.spans(record) || self.is_remark(record);
        if is_doubtful && self.doubtful.len() < LONGEST_FOOTER {
            self.doubtful.push(record.clone());
            return Ok(());
        }
        for line in take(&mut self.empty_lines) {
            self.push(&TextRow::new(line, vec![""].into()))?;
        }
        for earlier in take(&mut self.doubtful) {
            self.push(&earlier)?;
        }
        self.push(record)
    }

    /// Among rows to predict, an empty one keeps its place.
    fn add_blank(&mut self, record: &TextRow) -> Result<(), DataError> {
        let is_empty = record.filled().next().is_none();
        if !is_empty {
            self.filling.table.reading.pass_over(record.line, LineKind::Ruled);
        }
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
    fn is_comment(&mut self, record: &TextRow) -> bool {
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
            self.filling.knows(0, cell) || (look.is_value() && look == self.pattern.columns[0]);
        let first =
            if is_usual { &mut self.first_commented_out } else { &mut self.first_like_a_comment };
        first.get_or_insert(record.line);
        is_usual
    }

    /// One cell of new text, alone in a row of several columns. In a column of labels, it may be
    /// all that is known of a row to predict.
    fn is_remark(&self, record: &TextRow) -> bool {
        let mut filled = record.texts().enumerate().filter(|(_, text)| !text.is_empty());
        let (Some((column, text)), None) = (filled.next(), filled.next()) else { return false };
        self.pattern.used_columns() > 1
            && (self.purpose == Purpose::Examples || self.pattern.columns[column].is_value())
            && !self.filling.knows(column, text)
            && Look::of(text, self.pattern.markers) == Look::Word
    }

    fn push(&mut self, record: &TextRow) -> Result<(), DataError> {
        if !self.pattern.spans(record) {
            return Err(record.ragged(&self.filling.table.name, self.pattern.width()));
        }
        if self.keeps_text() {
            self.filling.table.written.push(record.cells.iter().collect());
        }
        self.filling.add_record(record)
    }

    fn keeps_text(&self) -> bool {
        self.purpose == Purpose::Questions { keeps_text: true }
    }

    /// Ends the table, with notes on the lines that were no rows.
    pub fn finish(mut self) -> Result<Table, DataError> {
        // A last row that was cut short is no footer.
        let is_row = |record: &&TextRow| {
            let agreement = self.pattern.agreement(record);
            let first = self.filling.knows(0, record.text(0));
            first || agreement.fits > agreement.misfits
        };
        if let Some(record) = self.doubtful.iter().find(is_row) {
            return Err(record.ragged(&self.filling.table.name, self.pattern.width()));
        }
        for record in &self.doubtful {
            self.filling.table.reading.pass_over(record.line, LineKind::Footer);
        }
        self.filling.table.reading.passed_over.sort_by_key(|&(first, ..)| first);
        if let Some(first) = self.doubtful.first() {
            let lines = counted(self.doubtful.len(), "line");
            self.filling.table.reading.notes.push(Note::info(format!(
                "Passed over {lines} of text below the table, from line {}.",
                first.line
            )));
        }
        self.filling.table.reading.notes.extend(self.first_commented_out.map(|line| {
            Note::info(format!("Passed over rows that are commented out, first on line {line}."))
        }));
        self.filling.table.reading.notes.extend(self.first_like_a_comment.map(|line| {
            Note::warning(format!("Line {line} begins like a comment, but was read as a row. If it is a comment, delete it."))
        }));
        if self.passed_over > 0 {
            let lines = counted(self.passed_over, "line");
            self.filling
                .table
                .add_fact("comments", format!("{lines} of comments or repeated names"));
        }
        self.filling
            .table
            .reading
            .notes
            .extend(marker_note(&self.filling.table.columns, &self.filling.vocabularies));
        Ok(self.filling.table)
    }
}

impl RowJudge for Body<'_> {
    fn filling(&self) -> &Filling {
        &self.filling
    }

    fn add(&mut self, record: &TextRow) -> Result<(), DataError> {
        self.judge(record)
    }

    fn doubts(&self, cells: &[Cow<str>]) -> bool {
        let texts = cells.iter().map(|cell| trim(cell));
        let begins_oddly = trim(&cells[0]).starts_with(['#', '%', '@', '/', '`']);
        self.keeps_text() || begins_oddly || self.heading.is_some_and(|heading| heading.has(texts))
    }

    fn open_to(&mut self, _: Range<usize>) -> Option<&mut Filling> {
        (self.doubtful.is_empty() && self.empty_lines.is_empty()).then_some(&mut self.filling)
    }
}
