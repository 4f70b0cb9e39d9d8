//! A workbook's sheets, whichever of the four formats it is in.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Dimensions, Reader, Sheets, Xls, XlsOptions, Xlsx, XlsxError};

use super::cell::{Address, Value};
use super::long_texts::LongTexts;
use super::ods;
use super::sheet::{Sheet, SheetCell};
use crate::cancel::CancelToken;
use crate::data::read::format::FileFormat;
use crate::data::{DataError, limits};

/// An open workbook.
pub struct Book<'a> {
    file: &'a str,
    bytes: &'a [u8],
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// Of an ods file, what its reader does not tell of each sheet.
    surveys: Vec<ods::Survey>,
    /// Its sheets have stand-ins for these.
    pub long_texts: LongTexts,
    token: &'a CancelToken,
}

impl<'a> Book<'a> {
    pub fn open(file: &'a str, bytes: &'a [u8], token: &'a CancelToken) -> Result<Self, DataError> {
        let surveys = ods::survey(bytes, limits::UNPACKED_CELLS.most);
        if let Some(last) = surveys.last() {
            let cells = surveys.iter().map(|survey| survey.area).fold(0, usize::saturating_add);
            limits::UNPACKED_CELLS.check(cells, || format!("{file}, cell {}", last.end))?;
        }
        let sheets = if FileFormat::of(bytes) == FileFormat::Zip {
            calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        } else {
            // The old format is unpacked whole, with every empty cell between the filled ones.
            let mut options = XlsOptions::default();
            options.max_cells = limits::UNPACKED_CELLS.most;
            Xls::new_with_options(Cursor::new(bytes), options).map(Sheets::Xls).map_err(Into::into)
        };
        let sheets = sheets.map_err(|cause| unreadable(file, cause))?;
        Ok(Self { file, bytes, sheets, surveys, long_texts: LongTexts::default(), token })
    }

    pub fn sheets(&self) -> Vec<calamine::Sheet> {
        self.sheets.sheets_metadata().to_vec()
    }

    /// Stops after the `most` cells that the caller needs.
    pub fn read(&mut self, name: &str, most: usize) -> Result<Sheet, DataError> {
        let file = self.file;
        let mut sheet = Sheet { name: name.into(), ..Sheet::default() };
        let mut shortened = |data: &DataRef| -> Result<Data, DataError> {
            Ok(match data {
                DataRef::SharedString(text) => {
                    Data::String(self.long_texts.shorten_shared(text, file)?)
                }
                DataRef::String(text) => Data::String(self.long_texts.shorten(text, file)?),
                other => other.clone().into(),
            })
        };
        if let Sheets::Xlsx(book) = &mut self.sheets {
            let mut reader = book.worksheet_cells_reader(name).map_err(|e| unreadable(file, e))?;
            while sheet.cells.len() < most
                && let Some((cell, style)) =
                    reader.next_cell_with_style_id().map_err(|e| unreadable(file, e))?
            {
                self.token.check()?;
                limits::CELLS.check(sheet.cells.len(), || file.into())?;
                let format = reader.styles().get(style).and_then(|s| s.number_format.as_ref());
                let format = format.map_or("", |format| &format.format_code);
                let data = shortened(cell.get_value())?;
                sheet.has_empty_cells |= data == Data::Empty;
                sheet.add(cell.get_position().into(), Value::of(data, format));
            }
        } else if let Sheets::Xlsb(book) = &mut self.sheets {
            let mut reader = book.worksheet_cells_reader(name).map_err(|e| unreadable(file, e))?;
            while sheet.cells.len() < most
                && let Some(cell) = reader.next_cell().map_err(|e| unreadable(file, e))?
            {
                limits::CELLS.check(sheet.cells.len(), || file.into())?;
                sheet.add(cell.get_position().into(), Value::of(shortened(cell.get_value())?, ""));
            }
        } else {
            let range = self.sheets.worksheet_range(name).map_err(|e| unreadable(file, e))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells().take(most) {
                let address = Address { row: top + row as u32, column: left + column as u32 };
                let data = match data {
                    Data::String(text) => Data::String(self.long_texts.shorten(text, file)?),
                    other => other.clone(),
                };
                sheet.add(address, Value::of(data, ""));
            }
        }
        sheet.cells.sort_by_key(|cell| cell.address);
        Ok(sheet)
    }

    /// Adds what takes another pass through the file: merged cells, and formulas with no result.
    pub fn complete(&mut self, sheet: &mut Sheet) -> Result<(), DataError> {
        let file = self.file;
        let name = &sheet.name.clone();
        let Some(index) = self.sheets.sheet_names().iter().position(|other| other == name) else {
            return Ok(());
        };
        let merged: Vec<Dimensions> = match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let asks_to_calculate = asks_to_calculate(self.bytes);
                if sheet.has_empty_cells || asks_to_calculate {
                    let formulas = formulas(book, name).map_err(|e| unreadable(file, e))?;
                    sheet.add_uncalculated(formulas, asks_to_calculate);
                }
                book.merge_cells_by_sheet_name(name).map_err(|e| unreadable(file, e))?
            }
            Sheets::Xlsb(book) => {
                book.merge_cells_by_sheet_name(name).map_err(|e| unreadable(file, e))?
            }
            Sheets::Xls(book) => {
                book.merge_cells_by_sheet_name(name).map_err(|e| unreadable(file, e))?
            }
            Sheets::Ods(_) => {
                let Some(survey) = self.surveys.get(index) else { return Ok(()) };
                for (rows, columns) in &survey.percentages {
                    for row in rows.clone() {
                        for column in columns.clone() {
                            sheet.show_as_percent(Address { row, column });
                        }
                    }
                }
                survey.merged.clone()
            }
        };
        sheet.fill_merged(&merged, file)
    }
}

/// Whether an xlsx file wants its formulas worked out when it is opened.
fn asks_to_calculate(bytes: &[u8]) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return false };
    let Ok(part) = archive.by_name("xl/workbook.xml") else { return false };
    std::io::read_to_string(part.take(1 << 20))
        .is_ok_and(|xml| xml.contains("fullCalcOnLoad=\"1\""))
}

/// The cells of a sheet that hold formulas.
fn formulas(book: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Vec<SheetCell>, XlsxError> {
    let mut reader = book.worksheet_cells_reader(name)?;
    let mut formulas = Vec::new();
    while let Some(cell) = reader.next_cell_with_formula()? {
        if let Some(formula) = cell.formula {
            let is_stored = cell.value != DataRef::Empty;
            let value = Value::Formula { formula, is_stored };
            formulas.push(SheetCell { address: cell.pos.into(), value });
        }
    }
    Ok(formulas)
}

fn unreadable(file: &str, cause: impl std::fmt::Display) -> DataError {
    let way_out = "save it again as xlsx, xls, ods or CSV, with no password and no far-off cells";
    DataError::content(file, format!("this is not a readable workbook ({cause})"), way_out)
}
