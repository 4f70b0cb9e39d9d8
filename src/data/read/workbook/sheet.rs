//! One sheet's cells, and the table that they make.

use std::collections::{BTreeMap, BTreeSet};

use calamine::Dimensions;

use super::value::Value;
use crate::cancel::CancelToken;
use crate::data::error::quoted;
use crate::data::read::decimal::are_with_commas;
use crate::data::read::record::Record;
use crate::data::read::tabulate::{RecordSource, tabulate};
use crate::data::table::FRACTION;
use crate::data::{DataError, Note, ReadOptions, Table, limits};

/// A row and a column, from 0.
pub type Place = (u32, u32);

#[derive(Clone)]
pub struct Cell {
    pub place: Place,
    pub value: Value,
}

/// A sheet's filled cells, row by row. One far-off cell costs nothing.
#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub cells: Vec<Cell>,
    /// Whether the file lists cells that have no value.
    pub has_empty_cells: bool,
    /// The columns that are mostly formulas with no result.
    pub uncalculated_columns: BTreeSet<u32>,
    /// The first such formula in any other column.
    pub stray_formula: Option<Place>,
}

impl Sheet {
    pub fn add(&mut self, place: Place, value: Option<Value>) {
        self.cells.extend(value.map(|value| Cell { place, value }));
    }

    /// Marks a number as one that is shown as a percentage.
    pub fn show_as_percent(&mut self, place: Place) {
        if let Ok(index) = self.cells.binary_search_by_key(&place, |cell| cell.place)
            && let Value::Number(number) = self.cells[index].value
        {
            self.cells[index].value = Value::Fraction(number);
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.place.0 == b.place.0)
    }

    fn at(&self, place: Place) -> Option<&Value> {
        let index = self.cells.binary_search_by_key(&place, |cell| cell.place).ok()?;
        Some(&self.cells[index].value)
    }

    pub fn rows_of_values(&self) -> usize {
        let is_value = |cell: &Cell| !matches!(cell.value, Value::Text(_));
        self.rows().filter(|row| row.len() > 2 || row.iter().any(is_value)).count()
    }

    /// Whether there is more here than a cover's title and date.
    pub fn has_table(&self) -> bool {
        let has_number = |row: &&[Cell]| row.iter().any(|c| matches!(c.value, Value::Number(_)));
        self.rows().filter(|row| row.len() > 2 || has_number(row)).count() >= 2
    }

    /// Of all the sheet's `formulas`, puts in those that have no true result. A program that writes
    /// formulas leaves each result out, or writes a blank or 0 and `asks_to_calculate`.
    pub fn add_uncalculated(&mut self, mut formulas: Vec<Cell>, asks_to_calculate: bool) {
        let is_blank_or_zero = |cell: &Cell| {
            matches!(self.at(cell.place), None | Some(Value::Number(0.0) | Value::Fraction(0.0)))
        };
        if !(asks_to_calculate && formulas.iter().all(is_blank_or_zero)) {
            formulas.retain(|cell| matches!(cell.value, Value::Formula { is_stored: false, .. }));
        }
        let places: BTreeSet<Place> = formulas.iter().map(|cell| cell.place).collect();
        let mut surplus = BTreeMap::<u32, isize>::new();
        for cell in self.cells.iter().filter(|cell| !places.contains(&cell.place)) {
            *surplus.entry(cell.place.1).or_default() -= 1;
        }
        for (_, column) in &places {
            *surplus.entry(*column).or_default() += 1;
        }
        self.stray_formula = places.into_iter().find(|(_, column)| surplus[column] <= 0);
        formulas.retain(|cell| surplus[&cell.place.1] > 0);
        self.uncalculated_columns = formulas.iter().map(|cell| cell.place.1).collect();
        self.overwrite(formulas);
    }

    /// Gives every cell of a merged range the range's value. A title or a footnote stays one cell.
    pub fn fill_merged(&mut self, ranges: &[Dimensions], file: &str) -> Result<(), DataError> {
        let mut filled = Vec::new();
        for &Dimensions { start, end } in ranges {
            let Some(value) = self.at(start) else { continue };
            let first = self.cells.partition_point(|cell| cell.place.0 < start.0);
            let is_alone = self.cells.get(first + 1).is_none_or(|next| next.place.0 != start.0);
            if is_alone && end.1 > start.1 {
                continue;
            }
            for row in start.0..=end.0 {
                for column in start.1..=end.1 {
                    let place = || format!("{file}, merged cell {}", address(start));
                    limits::UNPACKED_CELLS.check(filled.len(), place)?;
                    filled.push(Cell { place: (row, column), value: value.clone() });
                }
            }
        }
        self.overwrite(filled);
        Ok(())
    }

    fn overwrite(&mut self, cells: Vec<Cell>) {
        self.cells.splice(..0, cells);
        self.cells.sort_by_key(|cell| cell.place);
        self.cells.dedup_by_key(|cell| cell.place);
    }

    pub fn tabulate(
        &self,
        file: &str,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Table, DataError> {
        let skip = options.skip.unwrap_or(0);
        let cells = &self.cells[self.cells.partition_point(|c| (c.place.0 as usize) < skip)..];
        let places = cells.iter().map(|cell| cell.place);
        let left = places.clone().map(|place| place.1).min().unwrap_or(0);
        let rightmost = places.max_by_key(|place| place.1).unwrap_or_default();
        let width = (rightmost.1 - left) as usize + 1;
        let rows = self.rows().count();
        if width > 1000 + 50 * self.cells.len() / rows.max(1)
            || width.saturating_mul(rows) > limits::CELLS.most
        {
            let problem = format!("cell {} lies far from the rest", address(rightmost));
            return Err(DataError::content(file, problem, "delete it, or choose another --sheet"));
        }
        let decimal = options.decimal.or(has_decimal_commas(cells).then_some(','));
        let mut last_line = cells.first().map_or(0, |cell| cell.place.0 as usize);
        let records = cells.chunk_by(|a, b| a.place.0 == b.place.0).flat_map(|row| {
            let line = row[0].place.0 as usize + 1;
            let mut texts = vec![String::new(); width];
            for Cell { place, value } in row {
                texts[(place.1 - left) as usize] = value.text(decimal == Some(','));
            }
            let gap = std::mem::replace(&mut last_line, line) + 1..line;
            let gap = gap.filter(|_| options.keeps_every_row());
            let empty_rows = gap.map(move |line| Record::new(line, vec![""; width].into()));
            empty_rows.chain([Record::new(line, texts.into())])
        });
        let format = format!("workbook, sheet {}", quoted(&self.name));
        let last_line = cells.last().map_or(0, |cell| cell.place.0 as usize + 1);
        let source = RecordSource { name: file, format, separator: None, last_line };
        let options = ReadOptions { decimal, ..options.clone() };
        let mut table = tabulate(source, records, &options, token)?;
        if !options.transpose {
            self.describe_columns(&mut table, left);
        }
        Ok(table)
    }

    /// Passes on what the cells' texts could not say.
    fn describe_columns(&self, table: &mut Table, left: u32) {
        for (column, index) in table.columns.iter_mut().zip(left..) {
            column.lacks_results = self.uncalculated_columns.contains(&index);
            if self.has_percentages(index, &table.lines) {
                column.unit = Some(FRACTION.into());
            }
        }
        if let Some(place) = self.stray_formula {
            table.notes.push(Note::warning(format!(
                "Formulas with no stored result count as missing, the first in cell {}. To store \
                 them, open the workbook in a spreadsheet and save it.",
                address(place)
            )));
        }
    }

    fn has_percentages(&self, column: u32, lines: &[u32]) -> bool {
        let values = lines.iter().filter_map(|line| self.at((line - 1, column)));
        values.take(100).any(|value| matches!(value, Value::Fraction(_)))
    }
}

/// Numbers are written out in the notation of those that the sheet holds as text.
fn has_decimal_commas(cells: &[Cell]) -> bool {
    let texts = cells.iter().take(100_000).filter_map(|cell| match &cell.value {
        Value::Text(text) => Some((cell.place.0 as usize + 1, text.trim())),
        _ => None,
    });
    are_with_commas(texts)
}

/// `C7` for row 6 and column 2.
pub fn address((row, column): Place) -> String {
    rust_xlsxwriter::utility::row_col_to_cell(row.min(u32::MAX - 1), column.min(1 << 15) as u16)
}
