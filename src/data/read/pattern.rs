//! What a table's rows usually look like, so that any line can be held against it.

use super::cell::{Look, Markers};
use super::record::{Record, usual_width};

pub struct Pattern<'a> {
    /// The commonest look of each column's cells.
    pub columns: Vec<Look>,
    /// The width without the empty columns at the end.
    used_width: usize,
    pub markers: &'a Markers,
}

/// How a record's cells agree with the columns that hold values (numbers, dates or measures).
#[derive(Clone, Copy, Default)]
pub struct Agreement {
    pub fits: usize,
    pub misfits: usize,
    /// The cells with any text, in the columns that are in use.
    pub filled: usize,
}

impl<'a> Pattern<'a> {
    pub fn of(sample: &[Record], markers: &'a Markers) -> Self {
        let width = usual_width(sample, markers);
        // A title may be padded to the table's width, so hear only the lower rows of two cells.
        let is_row = |record: &&Record| record.width() == width;
        let mut rows: Vec<&Record> = sample.iter().filter(is_row).collect();
        if rows.iter().filter(|record| record.filled().count() > 1).count() > 1 {
            rows.retain(|record| record.filled().count() > 1);
        }
        const LOOKS: [Look; 4] = [Look::Word, Look::Measure, Look::Date, Look::Number];
        let mut columns = vec![Look::Empty; width];
        let mut counts = vec![[0; 4]; width];
        for record in &rows[rows.len().div_ceil(3).min(rows.len().saturating_sub(1))..] {
            for (column, look) in record.looks(markers).into_iter().enumerate() {
                match LOOKS.iter().position(|known| *known == look) {
                    Some(index) => counts[column][index] += 1,
                    None if look == Look::Missing => columns[column] = look,
                    None => {}
                }
            }
        }
        for (column, counts) in columns.iter_mut().zip(counts) {
            let seen = LOOKS.into_iter().zip(counts).filter(|(_, count)| *count > 0);
            *column = seen.max_by_key(|(_, count)| *count).map_or(*column, |(look, _)| look);
        }
        let used_width = columns.iter().rposition(|look| *look != Look::Empty).map_or(0, |i| i + 1);
        Self { columns, used_width, markers }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn used_columns(&self) -> usize {
        self.columns.iter().filter(|look| **look != Look::Empty).count()
    }

    pub fn value_columns(&self) -> usize {
        self.columns.iter().filter(|look| look.is_value()).count()
    }

    /// Whether the record has the table's width, give or take empty cells at the end.
    pub fn spans(&self, record: &Record) -> bool {
        record.width() == self.width()
            || (record.width() >= self.used_width && record.used_width() <= self.width())
    }

    pub fn agreement(&self, record: &Record) -> Agreement {
        let mut agreement = Agreement::default();
        for (look, &usual) in record.looks(self.markers).into_iter().zip(&self.columns) {
            agreement.filled += usize::from(look != Look::Empty && usual != Look::Empty);
            if usual.is_value() && !matches!(look, Look::Empty | Look::Missing) {
                *if look == usual { &mut agreement.fits } else { &mut agreement.misfits } += 1;
            }
        }
        agreement
    }

    /// `#` alone does not make a comment: `#N/A` and `#12` may begin rows.
    pub fn is_comment(&self, record: &Record) -> bool {
        let first = record.text(0);
        let Some(rest) = first.strip_prefix(['#', '%', '@']).or(first.strip_prefix("//")) else {
            return false;
        };
        let cannot_be_a_cell = rest.is_empty()
            || rest.starts_with([' ', '#', '%'])
            || !self.spans(record)
            || self.columns.first() == Some(&Look::Number);
        cannot_be_a_cell && !self.markers.has_word(first)
    }
}
