//! Records to a table: finds its top and its notation in a sample, then reads the whole body.

use std::borrow::Cow;
use std::ops::Range;

use super::body::Body;
use super::decimal::choose_decimal;
use super::delimited::{Lines, Separator, TextDialect};
use super::filling::Filling;
use super::header::{TableHead, find_top};
use super::heading::name_columns;
use super::marks::{keeping_codes, take_nines};
use super::notation::Notation;
use super::pattern::Pattern;
use super::plain::{self, RowJudge};
use super::record::{TextRow, cells_with_lines, sample, usual_width};
use super::summary::drop_summaries;
use super::vocabulary::Vocabulary;
use crate::cancel::CancelToken;
use crate::data::cell::look::Markers;
use crate::data::cell::number::Decimal;
use crate::data::source::{Dialect, Reading};
use crate::data::table::Column;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::counted;

/// Where records come from.
pub struct RecordSource<'a> {
    pub name: &'a str,
    pub format: String,
    pub dialect: Dialect,
    /// A workbook has none.
    pub separator: Option<Separator>,
    pub last_line: usize,
    /// What follows the records of a long text, and is not split into cells yet.
    pub rest: Option<(Lines<'a>, TextDialect)>,
}

impl RecordSource<'_> {
    /// Hands on each record, and shows how far that has come.
    fn take_each(
        &self,
        records: impl Iterator<Item = TextRow>,
        token: &CancelToken,
        judge: &mut impl RowJudge,
    ) -> Result<(), DataError> {
        token.begin(self.last_line);
        let mut reported = 0;
        for record in records {
            if record.line >= reported + 1024 {
                token.advance(record.line - reported)?;
                reported = record.line;
            }
            judge.add(&record)?;
        }
        if let Some((lines, dialect)) = self.rest {
            plain::read(lines, dialect, judge, token)?;
        }
        Ok(token.advance(self.last_line)?)
    }

    fn is_aligned(&self) -> bool {
        self.separator == Some(Separator::Spaces)
    }
}

/// All that a table's first records settle.
pub struct TableStart<'a> {
    /// With its columns, and no rows.
    table: Table,
    pattern: Pattern<'a>,
    top: TableHead,
    first_rows: Vec<TextRow>,
    decimal: Option<Decimal>,
}

impl<'a> TableStart<'a> {
    /// Finds the heading, the pattern of the rows and the decimal mark.
    pub fn find(
        source: &RecordSource,
        first: &[TextRow],
        markers: &'a Markers,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let name = source.name;
        let mut sample = Vec::from_iter(first.iter().filter(|record| !record.is_blank()).cloned());
        sample.iter().try_for_each(|record| record.check_quotes(name))?;
        let mut pattern = Pattern::of(&sample, markers);
        pattern.has_hash_codes |= options.keeps_every_row();
        limits::COLUMNS.check(pattern.width(), || name.into())?;
        let top = find_top(name, &sample, &pattern, options, source.is_aligned())?;
        let heading = top.heading.as_ref();
        if let Some(heading) = heading.filter(|heading| !pattern.spans(&heading.main)) {
            return Err(heading.main.ragged(name, pattern.width()));
        }

        let reading = Reading {
            dialect: source.dialect.clone(),
            has_header: heading.is_some(),
            first_line: top.first_line,
            ..Reading::default()
        };
        let mut table = Table { name: name.into(), reading, ..Table::default() };
        table.add_fact("format", &source.format);
        describe_top(&mut table, &top, &sample);
        sample.retain(|record| record.line >= top.first_line);
        let decimal =
            choose_decimal(&mut table, cells_with_lines(&sample), source.separator, options)?;
        name_columns(&mut table, heading, &pattern);
        Ok(Self { table, pattern, top, first_rows: sample, decimal })
    }

    /// Whether the record lies below the heading.
    pub fn has_below(&self, record: &TextRow) -> bool {
        record.line >= self.top.first_line
    }

    /// An empty body, ready for the records below the heading.
    pub fn body(&self, options: &ReadOptions) -> Body<'_> {
        let heading = self.top.heading.as_ref();
        Body::new(
            self.table.clone(),
            &self.pattern,
            heading,
            &self.first_rows,
            self.decimal,
            options.purpose,
        )
    }
}

/// The whole table that the records make.
pub fn tabulate(
    source: RecordSource,
    records: impl Iterator<Item = TextRow>,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let markers = options.markers();
    if !options.transpose {
        return tabulate_rows(source, records, &markers, options, token);
    }
    let records = records.filter(|record| !record.is_blank()).collect();
    let records = transposed(source.name, records, &markers)?;
    let format = format!("{}, transposed (a line is a column of the file)", source.format);
    let source = RecordSource { format, last_line: records.len(), ..source };
    tabulate_rows(source, records.into_iter(), &markers, options, token)
}

fn tabulate_rows(
    source: RecordSource,
    mut records: impl Iterator<Item = TextRow>,
    markers: &Markers,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let first = sample(&mut records);
    if let Some(known) = &options.known {
        return apply(&source, first, records, known, token);
    }
    let mut markers = markers.clone();
    if !options.keeps_every_row() {
        let width = usual_width(&first, &markers);
        let rows = first.iter().filter(|record| record.width() == width);
        let cells = |column| rows.clone().map(|record| record.text(column)).collect();
        markers = keeping_codes(markers, (0..width).map(cells));
    }
    let start = TableStart::find(&source, &first, &markers, options)?;
    let mut body = start.body(options);
    let below = first.into_iter().chain(records).filter(|record| start.has_below(record));
    source.take_each(below, token, &mut body)?;
    let notation = body.notation().clone();
    let mut table = body.finish()?;
    if table.rows() == 0 {
        let way_out = "check the file, and --skip, --header and --sheet if they are set";
        return Err(DataError::no_rows(source.name, way_out));
    }
    table.remove_trailing_blank_columns();
    let conversions = notation.apply(&mut table);
    table.reading.notes.extend(conversions.into_values());
    if !options.keeps_every_row() {
        take_nines(&mut table, &markers);
        drop_summaries(&mut table);
    }
    table.reading.notes.extend(empty_line_note(&table));
    let is_guess = options.decimal.is_none() && options.delimiter.is_none();
    if source.is_aligned()
        && is_guess
        && table.reading.decimal == Decimal::Comma
        && table.columns.len() == 1
    {
        let text = "Read one column with decimal commas. If it is two, give --delimiter comma.";
        table.reading.notes.push(Note::warning(text));
    }
    Ok(table)
}

/// The cells of the rows that a reading names. The `first` records are the sample of them.
fn apply(
    source: &RecordSource,
    first: Vec<TextRow>,
    rest: impl Iterator<Item = TextRow>,
    known: &Reading,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let sample =
        first.iter().filter(|record| record.line >= known.first_line && !record.is_blank());
    let vocabulary = |(column, notation)| {
        Vocabulary::new(sample.clone().map(|record| record.text(column)), notation)
    };
    let columns = vec![Column::default(); known.columns.len()];
    let table = Table { name: source.name.into(), columns, ..Table::default() };
    let filling = Filling::new(table, Notation::of_columns(known).enumerate().map(vocabulary));
    let mut rows = KnownRows { known, filling };
    source.take_each(first.into_iter().chain(rest), token, &mut rows)?;
    Ok(rows.filling.table)
}

/// Takes for rows just the lines that a reading names.
struct KnownRows<'a> {
    known: &'a Reading,
    filling: Filling,
}

impl RowJudge for KnownRows<'_> {
    fn filling(&self) -> &Filling {
        &self.filling
    }

    fn add(&mut self, record: &TextRow) -> Result<(), DataError> {
        if self.known.has_row_at(record.line) && record.filled().next().is_some() {
            self.filling.add_record(record)?;
        }
        Ok(())
    }

    fn doubts(&self, _: &[Cow<str>]) -> bool {
        false
    }

    fn open_to(&mut self, mut lines: Range<usize>) -> Option<&mut Filling> {
        lines.all(|line| self.known.has_row_at(line)).then_some(&mut self.filling)
    }
}

/// In a table of one column, an empty line and a missing value look the same.
fn empty_line_note(table: &Table) -> Option<Note> {
    let gap = table.lines.windows(2).find(|pair| pair[1] > pair[0] + 1);
    let line = gap.filter(|_| table.columns.len() == 1)?[0] + 1;
    Some(Note::warning(format!(
        "Passed over lines with no value, the first being line {line}. Write NA for a \
         missing value."
    )))
}

fn describe_top(table: &mut Table, top: &TableHead, sample: &[TextRow]) {
    let start = top.heading.as_ref().map_or(top.first_line, |heading| heading.first_line);
    if sample.first().is_some_and(|first| first.line < start) {
        let lines = counted(start - 1, "line");
        table.add_fact("skipped", format!("{lines} above the table"));
        if top.heading.is_none() {
            let text = format!("Passed over {lines} above the data, and found no names there.");
            table.reading.notes.push(Note::info(text));
        }
    }
    match &top.heading {
        Some(heading) => heading.describe(table),
        None => table.add_fact("header", "none: the columns go by their numbers"),
    }
}

fn transposed(
    name: &str,
    records: Vec<TextRow>,
    markers: &Markers,
) -> Result<Vec<TextRow>, DataError> {
    let width = usual_width(&records[..records.len().min(100)], markers);
    let is_title = |record: &&TextRow| record.width() != width && record.filled().count() == 1;
    let rows = &records[records.iter().take_while(is_title).count()..];
    rows.iter().try_for_each(|record| record.check_quotes(name))?;
    if let Some(record) = rows.iter().find(|record| record.width() != width) {
        return Err(record.ragged(name, width));
    }
    let column = |index| TextRow::new(index + 1, rows.iter().map(|r| &r.cells[index]).collect());
    Ok((0..width).map(column).filter(|record| !record.is_blank()).collect())
}
