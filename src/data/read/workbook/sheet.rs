//! One sheet's cells, and the table that they make.

use std::collections::{BTreeMap, BTreeSet};

use calamine::Dimensions;

use super::cell::{Address, Value};
use crate::cancel::CancelToken;
use crate::data::cell::number::Decimal;
use crate::data::error::quoted;
use crate::data::read::decimal::are_with_commas;
use crate::data::read::record::{PlacedCell, TextRow};
use crate::data::read::tabulate::{RecordSource, tabulate};
use crate::data::source::Dialect;
use crate::data::table::FRACTION;
use crate::data::{DataError, Note, ReadOptions, Table, limits};

/// A cell that is not empty.
#[derive(Clone)]
pub struct SheetCell {
    pub address: Address,
    pub value: Value,
}

/// A sheet's filled cells, row by row. One far-off cell costs nothing.
#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub cells: Vec<SheetCell>,
    /// Whether the file lists cells that have no value.
    pub has_empty_cells: bool,
    /// The columns that are mostly formulas with no result.
    pub uncalculated_columns: BTreeSet<u32>,
    /// The first such formula in any other column.
    pub stray_formula: Option<Address>,
}

impl Sheet {
    pub fn add(&mut self, address: Address, value: Option<Value>) {
        if let Some(value) = value {
            self.cells.push(SheetCell { address, value });
        }
    }

    /// Marks a number as one that is shown as a percentage.
    pub fn show_as_percent(&mut self, address: Address) {
        if let Ok(index) = self.cells.binary_search_by_key(&address, |cell| cell.address)
            && let Value::Number(number) = self.cells[index].value
        {
            self.cells[index].value = Value::Fraction(number);
        }
    }

    fn at(&self, address: Address) -> Option<&Value> {
        let index = self.cells.binary_search_by_key(&address, |cell| cell.address).ok()?;
        Some(&self.cells[index].value)
    }

    /// How many rows have three cells, or one that is not text.
    pub fn rows_of_values(&self) -> usize {
        let is_value = |cell: &SheetCell| !matches!(cell.value, Value::Text(_));
        rows_of(&self.cells).filter(|row| row.len() > 2 || row.iter().any(is_value)).count()
    }

    /// Whether there is more here than a cover's title and date.
    pub fn has_table(&self) -> bool {
        let has_number =
            |row: &&[SheetCell]| row.iter().any(|c| matches!(c.value, Value::Number(_)));
        rows_of(&self.cells).filter(|row| row.len() > 2 || has_number(row)).count() >= 2
    }

    /// Of all the sheet's `formulas`, puts in those that have no true result. A program that writes
    /// formulas leaves each result out, or writes a blank or 0 and `asks_to_calculate`.
    pub fn add_uncalculated(&mut self, mut formulas: Vec<SheetCell>, asks_to_calculate: bool) {
        let is_blank_or_zero = |cell: &SheetCell| {
            matches!(self.at(cell.address), None | Some(Value::Number(0.0) | Value::Fraction(0.0)))
        };
        if !(asks_to_calculate && formulas.iter().all(is_blank_or_zero)) {
            formulas.retain(|cell| matches!(cell.value, Value::Formula { is_stored: false, .. }));
        }
        let addresses: BTreeSet<Address> = formulas.iter().map(|cell| cell.address).collect();
        // By how many the formulas of each column outnumber its other cells.
        let mut surplus = BTreeMap::<u32, isize>::new();
        for cell in self.cells.iter().filter(|cell| !addresses.contains(&cell.address)) {
            *surplus.entry(cell.address.column).or_default() -= 1;
        }
        for address in &addresses {
            *surplus.entry(address.column).or_default() += 1;
        }
        self.stray_formula = addresses.into_iter().find(|address| surplus[&address.column] <= 0);
        formulas.retain(|cell| surplus[&cell.address.column] > 0);
        self.uncalculated_columns = formulas.iter().map(|cell| cell.address.column).collect();
        self.overwrite(formulas);
    }

    /// Gives every cell of a merged range the range's value. A title or a footnote stays one cell.
    pub fn fill_merged(&mut self, ranges: &[Dimensions], file: &str) -> Result<(), DataError> {
        let mut filled = Vec::new();
        for range in ranges {
            let start = Address::from(range.start);
            let end = Address::from(range.end);
            let Some(value) = self.at(start) else { continue };
            let first = self.cells.partition_point(|cell| cell.address.row < start.row);
            let is_alone =
                self.cells.get(first + 1).is_none_or(|next| next.address.row != start.row);
            if is_alone && end.column > start.column {
                continue;
            }
            for row in start.row..=end.row {
                for column in start.column..=end.column {
                    let place = || format!("{file}, merged cell {start}");
                    limits::UNPACKED_CELLS.check(filled.len(), place)?;
                    filled
                        .push(SheetCell { address: Address { row, column }, value: value.clone() });
                }
            }
        }
        self.overwrite(filled);
        Ok(())
    }

    /// Puts these cells in place of any at the same addresses.
    fn overwrite(&mut self, cells: Vec<SheetCell>) {
        self.cells.splice(..0, cells);
        self.cells.sort_by_key(|cell| cell.address);
        self.cells.dedup_by_key(|cell| cell.address);
    }

    /// The sheet as a table, by the same rules as a file of text.
    pub fn tabulate(
        &self,
        file: &str,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Table, DataError> {
        let skipped_lines = options.skip.unwrap_or(0);
        let first = self.cells.partition_point(|cell| cell.address.line() <= skipped_lines);
        let cells = &self.cells[first..];
        let span = self.span_of(cells, file)?;
        let has_commas = match &options.known {
            Some(known) => known.decimal == Decimal::Comma,
            None => has_decimal_commas(cells),
        };
        let decimal = options.decimal.or(has_commas.then_some(','));
        let options = ReadOptions { decimal, ..options.clone() };
        let source = RecordSource {
            name: file,
            format: format!("workbook, sheet {}", quoted(&self.name)),
            dialect: Dialect::Sheet(self.name.clone()),
            separator: None,
            last_line: cells.last().map_or(0, |cell| cell.address.line()),
            rest: None,
        };
        let mut table = tabulate(source, records(cells, span, &options), &options, token)?;
        if !options.transpose {
            self.describe_columns(&mut table, span.left);
        }
        Ok(table)
    }

    /// Refuses a span that would be nearly all empty cells, or too many to hold.
    fn span_of(&self, cells: &[SheetCell], file: &str) -> Result<ColumnSpan, DataError> {
        let addresses = cells.iter().map(|cell| cell.address);
        let left = addresses.clone().map(|address| address.column).min().unwrap_or(0);
        let rightmost = addresses.max_by_key(|address| address.column).unwrap_or_default();
        let width = (rightmost.column - left) as usize + 1;
        let rows = rows_of(&self.cells).count();
        let widest_likely = 1000 + 50 * self.cells.len() / rows.max(1);
        if width > widest_likely || width.saturating_mul(rows) > limits::CELLS.most() {
            let problem = format!("cell {rightmost} lies far from the rest");
            return Err(DataError::content(file, problem, "delete it, or choose another --sheet"));
        }
        Ok(ColumnSpan { left, width })
    }

    /// Passes on what the cells' texts could not say.
    fn describe_columns(&self, table: &mut Table, left: u32) {
        for (column, index) in table.columns.iter_mut().zip(left..) {
            column.lacks_results = self.uncalculated_columns.contains(&index);
            if self.has_percentages(index, &table.lines) {
                column.unit = Some(FRACTION.into());
            }
        }
        if let Some(address) = self.stray_formula {
            table.reading.notes.push(Note::warning(format!(
                "Formulas with no stored result count as missing, the first in cell {address}. \
                 To store them, open the workbook in a spreadsheet and save it."
            )));
        }
    }

    fn has_percentages(&self, column: u32, lines: &[u32]) -> bool {
        let values = lines.iter().filter_map(|line| self.at(Address { row: line - 1, column }));
        values.take(100).any(|value| matches!(value, Value::Fraction(_)))
    }
}

/// The columns from the leftmost filled cell to the rightmost.
#[derive(Clone, Copy)]
struct ColumnSpan {
    left: u32,
    width: usize,
}

/// A record for each row that has cells, and for the empty rows between if those are to be kept.
fn records<'a>(
    cells: &'a [SheetCell],
    ColumnSpan { left, width }: ColumnSpan,
    options: &'a ReadOptions,
) -> impl Iterator<Item = TextRow> {
    let mut next_line = cells.first().map_or(0, |cell| cell.address.line());
    rows_of(cells).flat_map(move |row| {
        let mut texts = vec![String::new(); width];
        for SheetCell { address, value } in row {
            texts[(address.column - left) as usize] = value.text(options.decimal == Some(','));
        }
        let line = row[0].address.line();
        let empty_lines = if options.keeps_every_row() { next_line..line } else { line..line };
        next_line = line + 1;
        let empty_rows = empty_lines.map(move |line| TextRow::new(line, vec![""; width].into()));
        empty_rows.chain([TextRow::new(line, texts.into())])
    })
}

fn rows_of(cells: &[SheetCell]) -> impl Iterator<Item = &[SheetCell]> {
    cells.chunk_by(|a, b| a.address.row == b.address.row)
}

/// Numbers are written out in the notation of those that the sheet holds as text.
fn has_decimal_commas(cells: &[SheetCell]) -> bool {
    let texts = cells.iter().take(100_000).filter_map(|cell| match &cell.value {
        Value::Text(text) => Some(PlacedCell {
            line: cell.address.line(),
            column: cell.address.column as usize,
            text: text.trim(),
        }),
        _ => None,
    });
    are_with_commas(texts)
}
