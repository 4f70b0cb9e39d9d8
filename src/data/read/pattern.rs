//! What a table's rows usually look like, so that any line can be held against it.

use super::record::{TextRow, usual_width};
use crate::data::cell::look::{Look, Markers};
use crate::data::column::kind::is_hash_code;

/// The usual shape of a table's rows.
pub struct Pattern<'a> {
    /// The commonest look of each column's cells.
    pub columns: Vec<Look>,
    /// Per column, whether numbers and measures both occur in it, as `950` and `1.2K` may.
    is_mixed: Vec<bool>,
    /// Whether so many rows begin like `#12` that they cannot all have been commented out.
    pub has_hash_codes: bool,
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
    /// From a table's first records.
    pub fn of(sample: &[TextRow], markers: &'a Markers) -> Self {
        let width = usual_width(sample, markers);
        // A title may be padded to the table's width, so hear only the lower rows of two cells.
        let is_row = |record: &&TextRow| record.width() == width;
        let mut rows: Vec<&TextRow> = sample.iter().filter(is_row).collect();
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
        let is_mixed = counts.iter().map(|[_, measures, _, numbers]| measures * numbers > 0);
        let is_mixed = is_mixed.collect();
        let hash_codes = rows.iter().filter(|record| is_hash_code(record.text(0))).count();
        let has_hash_codes = hash_codes >= 3 && 20 * hash_codes >= rows.len();
        for (column, counts) in columns.iter_mut().zip(counts) {
            let seen = LOOKS.into_iter().zip(counts).filter(|(_, count)| *count > 0);
            *column = seen.max_by_key(|(_, count)| *count).map_or(*column, |(look, _)| look);
        }
        let used_width = columns.iter().rposition(|look| *look != Look::Empty).map_or(0, |i| i + 1);
        Self { columns, is_mixed, has_hash_codes, used_width, markers }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// How many columns have any text.
    pub fn used_columns(&self) -> usize {
        self.columns.iter().filter(|look| **look != Look::Empty).count()
    }

    /// How many hold numbers, measures or dates.
    pub fn value_columns(&self) -> usize {
        self.columns.iter().filter(|look| look.is_value()).count()
    }

    /// Whether the record has the table's width, give or take empty cells at the end.
    pub fn spans(&self, record: &TextRow) -> bool {
        record.width() == self.width()
            || (record.width() >= self.used_width && record.used_width() <= self.width())
    }

    pub fn agreement(&self, record: &TextRow) -> Agreement {
        let mut agreement = Agreement::default();
        let usual = self.columns.iter().zip(&self.is_mixed);
        for (look, (&usual, &is_mixed)) in record.looks(self.markers).into_iter().zip(usual) {
            agreement.filled += usize::from(look != Look::Empty && usual != Look::Empty);
            if !usual.is_value() || matches!(look, Look::Empty | Look::Missing) {
                continue;
            }
            if look == usual || (is_mixed && look.is_value()) {
                agreement.fits += 1;
            } else {
                agreement.misfits += 1;
            }
        }
        agreement
    }

    /// `#` alone does not make a comment: `#N/A` and `#12` may begin rows.
    pub fn is_comment(&self, record: &TextRow) -> bool {
        let first = record.text(0);
        let Some(rest) = first.strip_prefix(['#', '%', '@']).or(first.strip_prefix("//")) else {
            return false;
        };
        if first == "%" && self.spans(record) && record.width() > 1 && record.count_units() > 1 {
            return false;
        }
        let cannot_be_a_cell = rest.is_empty()
            || rest.starts_with([' ', '#', '%'])
            || !self.spans(record)
            || (self.columns.first() == Some(&Look::Number)
                && !(self.has_hash_codes && is_hash_code(first)));
        cannot_be_a_cell && !self.markers.has_word(first)
    }
}
