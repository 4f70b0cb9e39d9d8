//! Records to a table: finds its top and its notation in a sample, then reads the whole body.

use std::collections::HashSet;

use super::body::{Body, strip_unit};
use super::cell::{Decimal, Evidence, Markers, weigh_decimal};
use super::delimited::Separator;
use super::header::{Top, find_top};
use super::pattern::Pattern;
use super::record::{Record, sample, usual_width};
use super::totals::drop_totals;
use crate::cancel::CancelToken;
use crate::data::error::at_line;
use crate::data::names::tidy;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::counted;

/// Where records come from.
pub struct Origin<'a> {
    pub name: &'a str,
    pub format: String,
    /// A workbook has none.
    pub separator: Option<Separator>,
    pub last_line: usize,
}

pub fn tabulate(
    origin: Origin,
    records: impl Iterator<Item = Record>,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let markers = Markers::new(&options.missing);
    if !options.transpose {
        return tabulate_rows(origin, records, &markers, options, token);
    }
    let records = transposed(origin.name, records.collect(), &markers)?;
    let format = format!("{}, transposed (a line is a column of the file)", origin.format);
    let origin = Origin { format, last_line: records.len(), ..origin };
    tabulate_rows(origin, records.into_iter(), &markers, options, token)
}

fn tabulate_rows(
    origin: Origin,
    mut records: impl Iterator<Item = Record>,
    markers: &Markers,
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let name = origin.name;
    let sample = sample(&mut records);
    sample.iter().try_for_each(|record| record.check_quotes(name))?;
    let pattern = Pattern::of(&sample, markers);
    limits::COLUMNS.check(pattern.width(), || name.into())?;
    let is_aligned = origin.separator == Some(Separator::Spaces);
    let top = find_top(name, &sample, &pattern, options, is_aligned)?;
    if let Some(header) = top.header.as_ref().filter(|header| !pattern.spans(header)) {
        return Err(header.ragged(name, pattern.width()));
    }

    let mut table =
        Table { name: name.into(), has_header: top.header.is_some(), ..Table::default() };
    table.add_fact("format", &origin.format);
    describe_top(&mut table, &top, &sample);
    let rows: Vec<Record> = sample.into_iter().filter(|r| r.line >= top.first_line).collect();
    let decimal = choose_decimal(&mut table, &rows, origin.separator, options)?;

    token.begin(origin.last_line);
    let mut body = Body::new(table, &pattern, top.header.as_ref(), decimal);
    let mut reported = 0;
    for record in rows.into_iter().chain(records) {
        if record.line >= reported + 1024 {
            token.advance(record.line - std::mem::replace(&mut reported, record.line))?;
        }
        body.add(record)?;
    }
    token.advance(origin.last_line)?;
    let mut table = body.finish()?;
    if table.rows() == 0 {
        let way_out = "check the file, and --skip, --header and --sheet if they are set";
        return Err(DataError::content(name, "there are no rows of data", way_out));
    }
    name_columns(&mut table, top.header.as_ref());
    for column in &mut table.columns {
        table.notes.extend(strip_unit(column, &pattern, decimal));
    }
    drop_totals(&mut table);
    table.notes.extend(empty_line_note(&table));
    let is_guess = options.decimal.is_none() && options.delimiter.is_none();
    if is_aligned && is_guess && decimal == Decimal::Comma && table.columns.len() == 1 {
        let text = "Read one column with decimal commas. If it is two, give --delimiter comma.";
        table.notes.push(Note::warning(text));
    }
    Ok(table)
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

fn describe_top(table: &mut Table, top: &Top, sample: &[Record]) {
    let start = top.header.as_ref().map_or(top.first_line, |header| header.line);
    if sample.first().is_some_and(|first| first.line < start) {
        let lines = counted(start - 1, "line");
        table.add_fact("skipped", format!("{lines} above the table"));
        if top.header.is_none() {
            let text = format!("Passed over {lines} above the data, and found no names there.");
            table.notes.push(Note::info(text));
        }
    }
    match &top.header {
        Some(header) => table.add_fact("header", format!("line {}", header.line)),
        None => table.add_fact("header", "none: the columns go by their numbers"),
    }
    if let Some(line) = top.units_line {
        let text = format!("Passed over line {line}, which has units or other words for numbers.");
        table.notes.push(Note::info(text));
    }
}

fn choose_decimal(
    table: &mut Table,
    rows: &[Record],
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Result<Decimal, DataError> {
    let cells = rows.iter().flat_map(|record| record.texts().map(|text| (record.line, text)));
    let given = Decimal::from_option(options.decimal)?;
    let decimal = match given.map_or_else(|| weigh_decimal(cells), Evidence::Clear) {
        Evidence::Clear(decimal) => decimal,
        Evidence::Unclear { mark: Decimal::Comma, line, cell } => {
            let problem = format!("the comma in `{cell}` may mark decimals or thousands");
            let way_out = "give --decimal , for decimals or --decimal . for thousands";
            return Err(DataError::content(&at_line(&table.name, line), problem, way_out));
        }
        Evidence::Unclear { line, cell, .. } => {
            // Semicolons come from the countries where a point marks thousands.
            if separator == Some(Separator::Byte(b';')) {
                table.notes.push(Note::warning(format!(
                    "Read the point in `{cell}` (line {line}) as a decimal point. \
                     If it marks thousands, give --decimal ,"
                )));
            }
            Decimal::Point
        }
    };
    if decimal == Decimal::Comma {
        table.add_fact("decimal mark", "comma");
    }
    Ok(decimal)
}

/// Gives every column a name of its own, and drops those that only a trailing separator made.
fn name_columns(table: &mut Table, header: Option<&Record>) {
    let mut taken = HashSet::new();
    for (index, column) in table.columns.iter_mut().enumerate() {
        let given = header.map_or("", |header| header.text(index));
        let mut name = tidy(given.strip_prefix("# ").filter(|_| index == 0).unwrap_or(given));
        column.unnamed = name.is_empty();
        if column.unnamed {
            name = format!("column {}", index + 1);
        }
        while !taken.insert(name.clone()) {
            name = format!("{name} ({})", index + 1);
        }
        column.name = name;
    }
    while header.is_some() && table.columns.pop_if(|last| last.unnamed && last.is_empty()).is_some()
    {
    }
}

fn transposed(
    name: &str,
    records: Vec<Record>,
    markers: &Markers,
) -> Result<Vec<Record>, DataError> {
    let width = usual_width(&records[..records.len().min(100)], markers);
    let is_title = |record: &&Record| record.width() != width && record.filled().count() == 1;
    let rows = &records[records.iter().take_while(is_title).count()..];
    rows.iter().try_for_each(|record| record.check_quotes(name))?;
    if let Some(record) = rows.iter().find(|record| record.width() != width) {
        return Err(record.ragged(name, width));
    }
    let column = |index| Record::new(index + 1, rows.iter().map(|r| &r.cells[index]).collect());
    Ok((0..width).map(column).filter(|record| !record.is_blank()).collect())
}
