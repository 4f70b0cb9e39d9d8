//! Excel and OpenDocument workbooks: chooses a sheet, and hands its rows on as records.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, Xls, XlsOptions};

use super::cell::{Decimal, Evidence, weigh_decimal};
use super::record::Record;
use super::tabulate::{Origin, tabulate};
use crate::cancel::CancelToken;
use crate::data::error::quoted;
use crate::data::names::Names;
use crate::data::table::number_text;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::{listed, suggest};

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

/// A sheet's filled cells as (row, column, value), row by row. One far-off cell costs nothing.
struct Sheet {
    name: String,
    cells: Vec<(u32, u32, Data)>,
}

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const XLS_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_SIGNATURE) || bytes.starts_with(XLS_SIGNATURE)
}

fn open(bytes: &[u8]) -> Result<Book<'_>, calamine::Error> {
    if bytes.starts_with(ZIP_SIGNATURE) {
        return calamine::open_workbook_auto_from_rs(Cursor::new(bytes));
    }
    // The old format is unpacked whole, with every empty cell between the filled ones.
    let mut options = XlsOptions::default();
    options.max_cells = limits::UNPACKED_CELLS.most;
    Ok(Sheets::Xls(Xls::new_with_options(Cursor::new(bytes), options)?))
}

pub fn read(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    if let Some((cells, (row, column))) = super::ods::extent(bytes, limits::UNPACKED_CELLS.most) {
        let corner = address(row.saturating_sub(1) as u32, column.saturating_sub(1) as u32);
        limits::UNPACKED_CELLS.check(cells, || format!("{name}, cell {corner}"))?;
    }
    let mut book = open(bytes).map_err(|cause| unreadable(name, cause))?;
    let sheets = book.sheet_names();
    let sheet = match &options.sheet {
        Some(wanted) => {
            let index = Names::new(&sheets).find_or_count(wanted).ok_or_else(|| {
                let problem = format!("there is no sheet {}", quoted(wanted));
                DataError::content(name, problem, suggest(wanted, &sheets))
            })?;
            Sheet::read(name, &mut book, &sheets[index], usize::MAX, token)?
        }
        None => Sheet::first_with_data(name, &mut book, token)?,
    };
    let mut table = sheet.tabulate(name, options, token)?;
    let has_cells = |other: &&String| {
        **other != sheet.name
            && Sheet::read(name, &mut book, other, 1, token).is_ok_and(|s| !s.cells.is_empty())
    };
    let others = listed(sheets.iter().filter(has_cells), 6);
    if options.sheet.is_none() && !others.is_empty() {
        let text =
            format!("Read sheet {} only; --sheet picks another: {others}.", quoted(&sheet.name));
        table.notes.push(Note::info(text));
    }
    Ok(table)
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> DataError {
    let way_out = "save it again as xlsx, xls, ods or CSV, with no password and no far-off cells";
    DataError::content(name, format!("this is not a readable workbook ({cause})"), way_out)
}

impl Sheet {
    /// Stops after the `most` cells that the caller needs.
    fn read(
        file: &str,
        book: &mut Book,
        name: &str,
        most: usize,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        let mut cells = Vec::new();
        if let Sheets::Xlsx(book) = book {
            let mut reader = book.worksheet_cells_reader(name).map_err(|e| unreadable(file, e))?;
            while cells.len() < most
                && let Some(cell) = reader.next_cell().map_err(|e| unreadable(file, e))?
            {
                token.check()?;
                limits::CELLS.check(cells.len(), || file.into())?;
                let ((row, column), value) = (cell.get_position(), cell.get_value().clone().into());
                cells.extend((value != Data::Empty).then_some((row, column, value)));
            }
        } else {
            let range = book.worksheet_range(name).map_err(|e| unreadable(file, e))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells().take(most) {
                cells.push((top + row as u32, left + column as u32, value.clone()));
            }
        }
        cells.retain(|cell| !matches!(&cell.2, Data::String(text) if text.trim().is_empty()));
        cells.sort_by_key(|&(row, column, _)| (row, column));
        Ok(Self { name: name.into(), cells })
    }

    /// The first sheet that is too long for a cover or a page of notes, or else the fullest.
    fn first_with_data(
        file: &str,
        book: &mut Book,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        let mut fullest = Self { name: String::new(), cells: Vec::new() };
        for about in book.sheets_metadata().to_vec() {
            if about.typ != SheetType::WorkSheet || about.visible != SheetVisible::Visible {
                continue;
            }
            let sheet = Self::read(file, book, &about.name, usize::MAX, token)?;
            if sheet.rows_of_values() >= 30 {
                return Ok(sheet);
            }
            let size = |sheet: &Self| (sheet.rows_of_values(), sheet.cells.len());
            if size(&sheet) > size(&fullest) {
                fullest = sheet;
            }
        }
        Ok(fullest)
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, u32, Data)]> {
        self.cells.chunk_by(|a, b| a.0 == b.0)
    }

    fn rows_of_values(&self) -> usize {
        let is_value = |cell: &(u32, u32, Data)| !matches!(cell.2, Data::String(_));
        self.rows().filter(|row| row.len() > 2 || row.iter().any(is_value)).count()
    }

    fn tabulate(
        &self,
        file: &str,
        options: &ReadOptions,
        token: &CancelToken,
    ) -> Result<Table, DataError> {
        let skip = options.skip.unwrap_or(0);
        let cells = || self.cells.iter().filter(|cell| cell.0 as usize >= skip);
        let left = cells().map(|cell| cell.1).min().unwrap_or(0);
        let (last_row, right) = cells().max_by_key(|cell| cell.1).map_or((0, 0), |c| (c.0, c.1));
        let width = (right - left) as usize + 1;
        let area = width.saturating_mul(self.rows().count());
        if width > 1000 + 50 * self.cells.len() / self.rows().count().max(1)
            || area > limits::CELLS.most
        {
            let problem = format!("cell {} lies far from the rest", address(last_row, right));
            return Err(DataError::content(file, problem, "delete it, or choose another --sheet"));
        }
        // Numbers are written out in the notation of those that the sheet holds as text.
        let texts = cells().take(100_000).filter_map(|(row, _, value)| match value {
            Data::String(text) => Some((*row as usize + 1, text.trim())),
            _ => None,
        });
        let decimal = match weigh_decimal(texts) {
            Evidence::Clear(Decimal::Comma) => options.decimal.or(Some(',')),
            _ => options.decimal,
        };
        let rows = self.rows().filter(|row| row[0].0 as usize >= skip);
        let records = rows.map(|row| {
            let mut texts = vec![String::new(); width];
            for (_, column, value) in row {
                texts[(column - left) as usize] = cell_text(value, decimal == Some(','));
            }
            Record::new(row[0].0 as usize + 1, texts.into())
        });
        let format = format!("workbook, sheet {}", quoted(&self.name));
        let last_line = self.cells.last().map_or(0, |cell| cell.0 as usize + 1);
        let origin = Origin { name: file, format, separator: None, last_line };
        let options = ReadOptions { decimal, ..options.clone() };
        tabulate(origin, records.filter(|record| !record.is_blank()), &options, token)
    }
}

fn cell_text(value: &Data, has_decimal_comma: bool) -> String {
    let number = |number: f64| match has_decimal_comma {
        true => number_text(number).replace('.', ","),
        false => number_text(number),
    };
    match value {
        Data::Float(value) => number(*value),
        Data::DateTime(span) if span.is_duration() || !(0.0..3e6).contains(&span.as_f64()) => {
            number(span.as_f64())
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
            let time = time.trim_end_matches(".000");
            match moment.as_f64() {
                ..1.0 => time.into(),
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        Data::Error(_) => "#N/A".into(),
        other => other.to_string(),
    }
}

/// `C7` for row 6 and column 2.
fn address(row: u32, column: u32) -> String {
    rust_xlsxwriter::utility::row_col_to_cell(row.min(u32::MAX - 1), column.min(1 << 15) as u16)
}
