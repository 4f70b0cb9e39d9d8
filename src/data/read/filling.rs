//! A table whose rows are being added, whichever format they come in.

use std::collections::BTreeSet;
use std::mem::take;

use super::notation::Notation;
use super::record::TextRow;
use super::vocabulary::Vocabulary;
use crate::data::error::at_line;
use crate::data::{DataError, Table, limits};

const FEWEST_NEW_ROWS: usize = 16;

/// The table so far, and the words that each of its columns has met.
pub struct Filling {
    pub table: Table,
    pub vocabularies: Vec<Vocabulary>,
    /// In a stream, how a column's words are read as numbers is said once.
    columns_noted: BTreeSet<usize>,
}

impl Filling {
    /// The `table` has its columns, and no rows.
    pub fn new(table: Table, vocabularies: impl Iterator<Item = Vocabulary>) -> Self {
        Self { table, vocabularies: vocabularies.collect(), columns_noted: BTreeSet::new() }
    }

    /// Whether a column has met this word.
    pub fn knows(&self, column: usize, text: &str) -> bool {
        let words = self.vocabularies.get(column).zip(self.table.columns.get(column));
        words.is_some_and(|(vocabulary, column)| vocabulary.has(column, text))
    }

    /// Begins rows on these lines. Each column must then be given as many cells.
    pub fn add_lines(
        &mut self,
        lines: impl ExactSizeIterator<Item = usize>,
    ) -> Result<(), DataError> {
        let Table { name, columns, lines: known, .. } = &mut self.table;
        limits::CELLS.check((known.len() + lines.len()) * columns.len(), || name.clone())?;
        limits::ROWS.check(known.len() + lines.len(), || name.clone())?;
        if known.capacity() < known.len() + lines.len() {
            // Left to double, the columns could set aside twice the memory that was checked.
            let more = lines.len().max(known.len() / 8).max(FEWEST_NEW_ROWS);
            known.reserve_exact(more);
            columns.iter_mut().for_each(|column| column.numbers.reserve_exact(more));
        }
        known.extend(lines.map(|line| line as u32));
        Ok(())
    }

    /// Cells beyond the record's end are missing.
    pub fn add_record(&mut self, record: &TextRow) -> Result<(), DataError> {
        self.add_lines([record.line].into_iter())?;
        let Table { name, columns, .. } = &mut self.table;
        let texts = record.texts().chain(std::iter::repeat(""));
        for ((column, vocabulary), text) in
            columns.iter_mut().zip(&mut self.vocabularies).zip(texts)
        {
            limits::CELL.check(text.len(), || at_line(name, record.line))?;
            vocabulary.push(column, text);
        }
        Ok(())
    }

    /// Takes away the rows and the notes so far, as one part of a stream. More rows may follow.
    pub fn take_part(&mut self, notation: &Notation) -> Table {
        let table = &mut self.table;
        let reading = table.reading.clone();
        table.reading.facts.clear();
        table.reading.notes.clear();
        table.reading.passed_over.clear();
        let columns = self.vocabularies.iter_mut().zip(&mut table.columns);
        let mut part = Table {
            name: table.name.clone(),
            columns: columns.map(|(vocabulary, column)| vocabulary.take_cells(column)).collect(),
            lines: take(&mut table.lines),
            reading,
            written: take(&mut table.written),
        };
        part.remove_trailing_blank_columns();
        for (column, note) in notation.apply(&mut part) {
            if self.columns_noted.insert(column) {
                part.reading.notes.push(note);
            }
        }
        part
    }
}
