//! Where a table begins among titles, comments and prose, and which line names its columns.
//!
//! The first line that is plainly data anchors the search. The header is the nearest line above it
//! that has words where the columns have values. Whatever lies between the two is data, so a stray
//! word in the first row is reported and not skipped.

use std::ops::Range;

use super::heading::{Heading, all_differ};
use super::pattern::Pattern;
use super::record::TextRow;
use crate::data::cell::look::{Look, is_placeholder};
use crate::data::cell::number::any_number;
use crate::data::error::{at_line, quoted};
use crate::data::{DataError, ReadOptions};

/// The most lines that a heading has on either side of its names.
const MOST_LINES: usize = 3;

/// What lies above a table's rows.
#[derive(Default)]
pub struct TableHead {
    pub heading: Option<Heading>,
    /// No data lies above this line.
    pub first_line: usize,
}

/// `sample` has the first records that are not blank. `is_aligned` if runs of spaces separate them.
pub fn find_top(
    name: &str,
    sample: &[TextRow],
    pattern: &Pattern,
    options: &ReadOptions,
    is_aligned: bool,
) -> Result<TableHead, DataError> {
    let (comments, rows): (Vec<_>, Vec<_>) = sample.iter().partition(|r| pattern.is_comment(r));
    if rows.is_empty() {
        return Ok(TableHead { first_line: usize::MAX, ..TableHead::default() });
    }
    let search =
        HeaderSearch { name, rows, pattern, is_aligned, may_drop_rows: !options.keeps_every_row() };
    let (start, is_named) = match options.skip {
        Some(_) => (0, search.is_names(0) || search.names_all_but_row_names(0)),
        None => search.start(),
    };
    let first = search.rows[start];
    let headless = TableHead { first_line: first.line, ..TableHead::default() };
    if options.header == Some(false) {
        return Ok(headless);
    }
    if is_named {
        let has_years_below = search.lacks_names(start) && search.has_years(start + 1);
        return Ok(search.named_from(start + usize::from(has_years_below)));
    }
    // NumPy and gnuplot put the names in a comment.
    let comment = comments.into_iter().rfind(|comment| comment.line < first.line);
    if let Some(names) = comment.and_then(|comment| search.names_in(comment)) {
        return Ok(TableHead { heading: Some(Heading::new(&[], names, &[])), ..headless });
    }
    if options.header == Some(true) || search.is_numbered_names(start) {
        return Ok(search.named_from(start));
    }
    search.check_is_data(start).map(|()| headless)
}

struct HeaderSearch<'a> {
    name: &'a str,
    rows: Vec<&'a TextRow>,
    pattern: &'a Pattern<'a>,
    is_aligned: bool,
    /// Among rows to predict, one that has only dashes still gets its answer.
    may_drop_rows: bool,
}

impl HeaderSearch<'_> {
    /// The table's first row, and whether that holds names.
    fn start(&self) -> (usize, bool) {
        if self.pattern.value_columns() == 0 {
            let is_full = |&row: &usize| self.is_full(self.rows[row]);
            let first = (0..self.rows.len()).find(is_full).unwrap_or(0);
            return (first, self.is_names(first));
        }
        let mut start = self.anchor();
        for row in (0..start).rev() {
            if self.names_all_but_row_names(row) {
                return (row, true);
            }
            if self.is_names(row) {
                let upper = self.lines_above(row).find(|&upper| self.heads(upper, row));
                let is_units = self.rows[row].has_units() && self.rows[row].count_units() > 1;
                let above =
                    self.lines_above(row).last().filter(|&up| is_units && self.is_names(up));
                return (upper.or(above).unwrap_or(row), true);
            }
            let record = self.rows[row];
            let agreement = self.pattern.agreement(record);
            let is_title = agreement.fits == 0 && record.filled().count() == 1;
            let is_apart = agreement.misfits > 0 && !self.touches_next(row);
            if !self.pattern.spans(record) || is_apart {
                break;
            }
            let is_missing = !record.looks(self.pattern.markers).contains(&Look::Word);
            if !is_title || is_missing {
                start = row;
            }
        }
        (start, false)
    }

    /// The first row of data. A few such rows, a gap and then new names are details of the export.
    fn anchor(&self) -> usize {
        let data_from = |from: usize| (from..self.rows.len()).filter(|&row| self.is_data(row));
        let first = data_from(0).next().unwrap_or(0);
        let is_new_header = |&row: &usize| {
            let follows_gap = (first..row)
                .any(|above| !self.touches_next(above) || !self.pattern.spans(self.rows[above]));
            let is_repeat = self.rows[..row].iter().any(|r| r.cells == self.rows[row].cells);
            follows_gap && !is_repeat && self.is_names(row)
        };
        let reach = data_from(first).nth(10).unwrap_or(self.rows.len());
        let header = (first + 1..reach).rfind(is_new_header);
        let is_longer = |&row: &usize| 2 * data_from(row).count() > data_from(0).count();
        header.filter(is_longer).and_then(|row| data_from(row).next()).unwrap_or(first)
    }

    fn touches_next(&self, row: usize) -> bool {
        self.rows.get(row + 1).is_some_and(|next| next.line == self.rows[row].line + 1)
    }

    fn is_full(&self, record: &TextRow) -> bool {
        let filled = self.pattern.agreement(record).filled;
        let used = self.pattern.used_columns();
        let lacks_only_first = filled + 1 == used && record.text(0).is_empty();
        self.pattern.spans(record) && (2 * filled > used || lacks_only_first)
    }

    fn is_data(&self, row: usize) -> bool {
        let agreement = self.pattern.agreement(self.rows[row]);
        agreement.fits > agreement.misfits && self.is_full(self.rows[row])
    }

    fn could_name(&self, record: &TextRow) -> bool {
        let agreement = self.pattern.agreement(record);
        let is_wordy = agreement.misfits > agreement.fits || self.pattern.value_columns() == 0;
        is_wordy && self.is_full(record)
    }

    /// The names in a comment, if they fit the columns. The sign itself is never a name: at most it
    /// heads the numbers of the rows.
    fn names_in(&self, comment: &TextRow) -> Option<TextRow> {
        let mut names = comment.clone();
        if !comment.text(0).contains(char::is_alphanumeric) {
            let counts = |pair: &[&TextRow]| {
                let [one, next] = [0, 1].map(|at| any_number(pair[at].text(0)));
                one.is_some_and(|one| next == Some(one + 1.0))
            };
            if self.is_aligned && !self.rows.windows(2).all(counts) {
                return None;
            }
            names.cells = [""].into_iter().chain(comment.cells.iter().skip(1)).collect();
        }
        self.could_name(comment).then_some(names)
    }

    fn is_names(&self, row: usize) -> bool {
        self.could_name(self.rows[row]) && !self.has_a_label(row)
    }

    /// Whether a cell of the row is one of the labels of its column, as no name would be.
    fn has_a_label(&self, row: usize) -> bool {
        let record = self.rows[row];
        let others = || self.rows[row + 1..].iter().filter(|other| other.cells != record.cells);
        let is_label = |column: usize| {
            let text = record.text(column);
            !text.is_empty() && others().any(|other| other.text(column) == text)
        };
        let is_text = |&column: &usize| self.pattern.columns[column] == Look::Word;
        let labels = (0..self.pattern.width()).filter(is_text).filter(|&column| is_label(column));
        // Many misfits outweigh one coincidence, such as a column `male` that holds `male`.
        labels.count() >= self.pattern.agreement(record).misfits.max(1)
    }

    /// R's `write.table` gives no name to its first column, which holds the names of the rows.
    fn names_all_but_row_names(&self, row: usize) -> bool {
        let record = self.rows[row];
        let below = &self.rows[row + 1..];
        let is_numbered = || below.iter().zip(1..).all(|(r, n)| r.text(0).parse() == Ok(n));
        let is_named =
            || self.pattern.columns[0] == Look::Word && all_differ(below.iter().map(|r| r.text(0)));
        record.width() + 1 == self.pattern.width()
            && record.width() > 1
            && !self.pattern.spans(record)
            && self.touches_next(row)
            && record.looks(self.pattern.markers).iter().all(|look| *look == Look::Word)
            && (is_numbered() || is_named())
    }

    /// Of two lines that could be names, whether the upper one is.
    fn heads(&self, upper: usize, lower: usize) -> bool {
        let filled = |row: usize| self.pattern.agreement(self.rows[row]).filled;
        let is_complete = filled(upper) >= filled(lower) && all_differ(self.rows[upper].filled());
        // A title or a detail of the export can fill two cells, or any number of aligned ones.
        let is_no_title = !self.is_aligned
            && (self.pattern.used_columns() > 2 || self.pattern.value_columns() == 1 && upper == 0);
        // A logger's first line, with its serial numbers, can be as wide as its table.
        let has_values = self.rows[upper].looks(self.pattern.markers).iter().any(|l| l.is_value());
        (upper + 1 == lower || !has_values)
            && self.is_names(upper)
            && is_complete
            && (is_no_title || self.rows[lower].has_units())
    }

    /// The lines straight above `row` that could belong to a heading, from the top.
    fn lines_above(&self, row: usize) -> Range<usize> {
        let belongs = |&above: &usize| {
            let record = self.rows[above];
            let agreement = self.pattern.agreement(record);
            self.touches_next(above)
                && self.pattern.spans(record)
                && (agreement.fits == 0 || agreement.misfits > agreement.fits)
        };
        row - (0..row).rev().take(MOST_LINES).take_while(belongs).count()..row
    }

    /// Whether the line leaves a column without a name of its own.
    fn lacks_names(&self, row: usize) -> bool {
        let record = self.rows[row];
        let lacking = self.pattern.used_columns() - self.pattern.agreement(record).filled;
        lacking > usize::from(record.text(0).is_empty()) || !all_differ(record.filled())
    }

    fn named_from(&self, row: usize) -> TableHead {
        let mut names = self.rows[row].clone();
        if self.names_all_but_row_names(row) {
            names.cells = [""].into_iter().chain(&names.cells).collect();
        }
        let is_heading = |below: &&&TextRow| {
            let agreement = self.pattern.agreement(below);
            let is_wordy = agreement.misfits > 1 || (agreement.misfits == 1 && below.has_units());
            let says_more = below.filled().any(|text| !is_placeholder(text));
            let has_only_dashes =
                below.filled().all(|text| text.chars().all(|c| "-–—".contains(c)));
            let is_units = (is_wordy && says_more) || (has_only_dashes && self.may_drop_rows);
            self.pattern.spans(below) && agreement.fits == 0 && is_units
        };
        let count = self.rows[row + 1..].iter().take(MOST_LINES).take_while(is_heading).count();
        let below = &self.rows[row + 1..][..count];
        let above = if self.is_aligned { &[] } else { &self.rows[self.lines_above(row)] };
        let first_line = self.rows[row + count].line + 1;
        TableHead { heading: Some(Heading::new(above, names, below)), first_line }
    }

    /// Whether the row's numbers are all years, in order or in repeats, above columns that are not.
    fn has_years(&self, row: usize) -> bool {
        let is_year = |number: f64| number.fract() == 0.0 && (1800.0..2200.0).contains(&number);
        let years = self.numbers(row);
        let is_step = |pair: &[f64]| (1.0..=10.0).contains(&(pair[1] - pair[0]).abs());
        let steps = years.windows(2).filter(|pair| is_step(pair)).count();
        let heads_others = |column: usize| {
            let below = self.rows[row + 1..].iter().filter_map(|r| any_number(r.text(column)));
            2 * below.clone().filter(|&number| is_year(number)).count() < below.count()
        };
        let is_named = |&column: &usize| any_number(self.rows[row].text(column)).is_some();
        years.iter().all(|&year| is_year(year))
            && steps > 0
            && 2 * steps >= years.len()
            && (0..self.pattern.width()).filter(is_named).all(heads_others)
    }

    fn numbers(&self, row: usize) -> Vec<f64> {
        self.rows.get(row).iter().flat_map(|record| record.texts()).filter_map(any_number).collect()
    }

    /// Names that are numbers: years, a run beside a word, wavelengths far from what lies below
    /// them, or the 0, 1, 2, 3 of pandas.
    fn is_numbered_names(&self, row: usize) -> bool {
        let names = self.numbers(row);
        let is_ordered = names.is_sorted_by(|a, b| a < b) || names.is_sorted_by(|a, b| a > b);
        let is_run = names.len() > 1 && names.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        let has_word = self.pattern.agreement(self.rows[row]).misfits > 0;
        let stand_apart = || {
            let apart = (0..self.pattern.width()).filter(|&column| self.stands_apart(row, column));
            5 * apart.count() >= 4 * names.len()
        };
        (is_run && has_word)
            || self.has_years(row)
            || (names.len() > 3 && (self.counts_columns(row) || is_ordered && stand_apart()))
    }

    /// 0, 1, 2 and so on, above a row with fractions.
    fn counts_columns(&self, row: usize) -> bool {
        self.numbers(row).into_iter().zip(0..).all(|(name, index)| name == f64::from(index))
            && self.numbers(row + 1).iter().any(|number| number.fract() != 0.0)
    }

    /// Whether a number is further from those below it than they are from each other.
    fn stands_apart(&self, row: usize, column: usize) -> bool {
        let mut numbers = self.rows[row..].iter().map(|record| any_number(record.text(column)));
        let Some(first) = numbers.next().flatten() else { return false };
        let below: Vec<f64> = numbers.flatten().collect();
        let [min, max] = [f64::min, f64::max].map(|end| below.iter().copied().fold(f64::NAN, end));
        below.len() >= 5 && (min - first).max(first - max) > max - min
    }

    /// With no header found, refuses a start that could have been meant as one.
    fn check_is_data(&self, start: usize) -> Result<(), DataError> {
        let first = self.rows[start];
        let looks = first.looks(self.pattern.markers);
        let mut cells = first.texts().zip(looks).zip(&self.pattern.columns);
        let misfit = cells.find(|((_, look), usual)| *look == Look::Word && usual.is_value());
        let doubt = match misfit {
            Some(((word, _), _)) => Some(format!("{} is no number", quoted(word))),
            None => (self.numbers(start).len() == 3 && self.counts_columns(start))
                .then(|| "0, 1, 2 count the columns".into()),
        };
        if let Some(doubt) = doubt {
            let problem = format!("{doubt}, so this may be names or data");
            let way_out = "say which with --header yes or --header no, or --skip the line";
            return Err(DataError::content(&at_line(self.name, first.line), problem, way_out));
        }
        let mut touching = (0..start).rev().take_while(|&row| self.touches_next(row));
        let Some(above) = touching.next().map(|row| self.rows[row]) else { return Ok(()) };
        let values =
            above.looks(self.pattern.markers).iter().filter(|look| look.is_value()).count();
        let is_row = if self.is_aligned {
            2 * values >= above.width()
        } else {
            values > 0 || above.filled().count() > 1
        };
        // A title may have numbers in it, but has words where a row that was cut short has none.
        let is_title = values > 0 && self.pattern.agreement(above).misfits > 0;
        let is_under_names = !self.is_aligned && touching.take(3).any(|row| self.is_names(row));
        if !self.pattern.spans(above) && ((is_row && !is_title) || is_under_names) {
            return Err(above.ragged(self.name, self.pattern.width()));
        }
        Ok(())
    }
}
