//! Excel and OpenDocument workbooks: chooses a sheet, and hands its rows on as records.
//!
//! [`book`] reads a file's sheets, each as a [`Sheet`] of [`cell`]s, and [`sheet`] makes the
//! table.

mod book;
mod cell;
mod long_texts;
mod ods;
mod sheet;

use calamine::{SheetType, SheetVisible};

use self::book::Book;
use self::sheet::Sheet;
use super::format::check_zip;
use crate::cancel::CancelToken;
use crate::data::cell::names::Names;
use crate::data::error::quoted;
use crate::data::source::Dialect;
use crate::data::{DataError, Note, ReadOptions, Table};
use crate::text::{listed, suggest};

/// A sheet with this many rows of values is neither a cover nor a page of notes.
const ROWS_OF_A_TABLE: usize = 30;

/// One sheet of an xlsx, xls or ods file.
pub fn read(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    token: &CancelToken,
) -> Result<Table, DataError> {
    check_zip(name, bytes)?;
    long_texts::check_packed(name, bytes)?;
    let mut book = Book::open(name, bytes, token)?;
    let sheets: Vec<String> = book.sheets().into_iter().map(|about| about.name).collect();
    let wanted = match options.known_dialect() {
        Some(Dialect::Sheet(known)) => Some(known),
        _ => options.sheet.as_ref(),
    };
    let mut sheet = match wanted {
        Some(wanted) => {
            let index = Names::new(&sheets).find_or_count(wanted).ok_or_else(|| {
                let problem = format!("there is no sheet {}", quoted(wanted));
                DataError::content(name, problem, suggest(wanted, &sheets))
            })?;
            book.read(&sheets[index], usize::MAX)?
        }
        None => choose_sheet(&mut book)?,
    };
    book.complete(&mut sheet)?;
    let mut table = sheet.tabulate(name, options, token)?;
    book.long_texts.restore(&mut table)?;
    let has_cells = |other: &&String| {
        **other != sheet.name && book.read(other, 1).is_ok_and(|other| !other.cells.is_empty())
    };
    let others = listed(sheets.iter().filter(has_cells), 6);
    if wanted.is_none() && !others.is_empty() {
        let text =
            format!("Read sheet {} only; --sheet picks another: {others}.", quoted(&sheet.name));
        table.reading.notes.push(Note::info(text));
    }
    Ok(table)
}

/// The first sheet that is too long for a cover or a page of notes, or else the fullest. A hidden
/// one is only taken if no other has a table.
fn choose_sheet(book: &mut Book) -> Result<Sheet, DataError> {
    let mut sheets = book.sheets();
    sheets.retain(|about| about.typ == SheetType::WorkSheet);
    sheets.sort_by_key(|about| about.visible != SheetVisible::Visible);
    let mut fullest = Sheet::default();
    let mut shows_table = false;
    for about in sheets {
        let is_visible = about.visible == SheetVisible::Visible;
        if shows_table && !is_visible {
            break;
        }
        let sheet = book.read(&about.name, usize::MAX)?;
        let rows = sheet.rows_of_values();
        if rows >= ROWS_OF_A_TABLE {
            return Ok(sheet);
        }
        shows_table |= is_visible && sheet.has_table();
        if (rows, sheet.cells.len()) > (fullest.rows_of_values(), fullest.cells.len()) {
            fullest = sheet;
        }
    }
    Ok(fullest)
}
