//! Records to columns: each cell is parsed once, straight to a number where it is one.

use std::collections::HashMap;

use super::cell::{Decimal, Look, split_unit};
use super::pattern::Pattern;
use super::record::Record;
use crate::data::error::{at_line, quoted};
use crate::data::table::Column;
use crate::data::{DataError, Note, Table, limits};
use crate::text::counted;

pub struct Body<'a> {
    table: Table,
    /// Per column, the code of each word met so far.
    codes: Vec<HashMap<Box<str>, u32>>,
    pattern: &'a Pattern<'a>,
    header: Option<&'a Record>,
    decimal: Decimal,
    /// Lines that are no proper rows. At the end they are a footer; above a row, a fault.
    doubtful: Vec<Record>,
    passed_over: usize,
    /// The first whole rows behind a comment mark: one that was passed over, and one that was kept.
    marked_rows: [Option<usize>; 2],
}

impl<'a> Body<'a> {
    pub fn new(
        mut table: Table,
        pattern: &'a Pattern<'a>,
        header: Option<&'a Record>,
        decimal: Decimal,
    ) -> Self {
        table.columns = vec![Column::default(); pattern.width()];
        let codes = vec![HashMap::new(); pattern.width()];
        Self {
            table,
            codes,
            pattern,
            header,
            decimal,
            doubtful: Vec::new(),
            passed_over: 0,
            marked_rows: [None; 2],
        }
    }

    pub fn add(&mut self, record: Record) -> Result<(), DataError> {
        record.check_quotes(&self.table.name)?;
        let repeats_header = self.header.is_some_and(|header| header.texts().eq(record.texts()));
        if repeats_header || self.is_comment(&record) {
            self.passed_over += 1;
            return Ok(());
        }
        let is_doubtful = !self.pattern.spans(&record) || self.is_remark(&record);
        const LONGEST_FOOTER: usize = 200;
        if is_doubtful && self.doubtful.len() < LONGEST_FOOTER {
            self.doubtful.push(record);
            return Ok(());
        }
        for earlier in std::mem::take(&mut self.doubtful) {
            self.push(&earlier)?;
        }
        self.push(&record)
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
        let is_usual = self.codes[0].contains_key(cell)
            || (look.is_value() && look == self.pattern.columns[0]);
        self.marked_rows[usize::from(!is_usual)].get_or_insert(record.line);
        is_usual
    }

    /// One cell of new text, alone in a row of several columns.
    fn is_remark(&self, record: &Record) -> bool {
        let mut filled = record.texts().enumerate().filter(|(_, text)| !text.is_empty());
        let (Some((column, text)), None) = (filled.next(), filled.next()) else { return false };
        self.pattern.used_columns() > 1
            && !self.codes[column].contains_key(text)
            && Look::of(text, self.pattern.markers) == Look::Word
    }

    fn push(&mut self, record: &Record) -> Result<(), DataError> {
        let Table { name, columns, lines, .. } = &mut self.table;
        if !self.pattern.spans(record) {
            return Err(record.ragged(name, columns.len()));
        }
        let (row, markers) = (lines.len(), self.pattern.markers);
        limits::CELLS.check((row + 1) * columns.len(), || name.clone())?;
        lines.push(record.line as u32);
        let texts = record.texts().chain(std::iter::repeat(""));
        for ((column, codes), text) in columns.iter_mut().zip(&mut self.codes).zip(texts) {
            let (number, is_spelt) = match self.decimal.parse(text) {
                Some(number) if markers.has_number(number) => (f64::NAN, false),
                Some(number) => (number, is_code(text)),
                None => (f64::NAN, !markers.has_word(text)),
            };
            column.numbers.push(number);
            if is_spelt {
                limits::CELL.check(text.len(), || at_line(name, record.line))?;
                let code = codes.get(text).copied().unwrap_or_else(|| {
                    codes.insert(text.into(), codes.len() as u32 + 1);
                    codes.len() as u32
                });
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
            let first = self.codes.first().is_some_and(|codes| codes.contains_key(record.text(0)));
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
        for (column, codes) in self.table.columns.iter_mut().zip(self.codes) {
            column.words = vec![Box::default(); codes.len()];
            for (word, code) in codes {
                column.words[code as usize - 1] = word;
            }
        }
        Ok(self.table)
    }
}

/// Digits that would not come back from a number as they were: `007`, or a very long ID.
fn is_code(text: &str) -> bool {
    (text.len() > 15 || (text.len() > 1 && text.starts_with('0')))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Turns a column whose every cell has the same unit, such as `3.5 kg`, into numbers.
pub fn strip_unit(column: &mut Column, pattern: &Pattern, decimal: Decimal) -> Option<Note> {
    let unit = split_unit(column.word_cells().next()?.1)?.1.to_owned();
    if column.present_numbers().any(|number| number != 0.0) {
        return None;
    }
    let measure = |(row, word): (usize, &str)| {
        let (number, _) = split_unit(word).filter(|(_, other)| *other == unit)?;
        Some((row, decimal.parse(number)?))
    };
    for (row, number) in column.word_cells().map(measure).collect::<Option<Vec<_>>>()? {
        match pattern.markers.has_number(number) {
            true => column.word_codes[row] = 0,
            false => column.numbers[row] = number,
        }
    }
    let unit = quoted(column.unit.insert(unit));
    Some(Note::info(format!("Read {} as numbers in {unit}.", quoted(&column.name))))
}
