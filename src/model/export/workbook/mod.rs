//! A program as a workbook: a sheet to type the inputs on, and one of live formulas behind it.

mod cells;
mod network_sheet;
mod predict_sheet;

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use self::cells::{NETWORK_SHEET, PREDICT_SHEET};
use super::program::{Operation, Program};
use super::{ExportError, Format, checksum};
use crate::text::thousands;

/// A sheet has 16,384 columns, and the first holds titles.
const WIDEST: usize = 16_383;
/// A formula has at most 8,192 characters, and the mean's names every member.
const MOST_MEMBERS: usize = 700;

/// The bytes of an `.xlsx` file, unless the program is too large for a sheet.
pub fn write(program: &Program) -> Result<Vec<u8>, ExportError> {
    let refusal = |what: String| Format::Xlsx.cannot_express(what, "export it to another format");
    let widest = (0..=program.steps.len()).map(|vector| program.size_of(vector)).max().unwrap_or(0);
    if widest > WIDEST {
        let [widest, most] = [widest, WIDEST].map(|count| thousands(count as u64));
        return Err(refusal(format!("a layer of {widest} values, as a row holds {most}")));
    }
    for step in &program.steps {
        if let Operation::Formulas { elements } = &step.operation
            && elements.iter().any(|element| element.operands.len() > MOST_MEMBERS)
        {
            return Err(refusal(format!("a committee of more than {MOST_MEMBERS} nets")));
        }
    }
    build(program).map_err(|error| refusal(format!("this model ({error})")))
}

fn build(program: &Program) -> Result<Vec<u8>, XlsxError> {
    let mut predict = sheet_named(PREDICT_SHEET)?;
    let mut network = sheet_named(NETWORK_SHEET)?;
    let references = network_sheet::write(&mut network, program)?;
    predict_sheet::write(&mut predict, program, &references)?;
    let mut workbook = Workbook::new();
    workbook.push_worksheet(predict);
    workbook.push_worksheet(network);
    Ok(with_comment(workbook.save_to_buffer()?, checksum::BLANK))
}

fn sheet_named(name: &str) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.set_name(name)?;
    // LibreOffice trusts a stored result, so there must be none.
    sheet.set_formula_result_default("");
    Ok(sheet)
}

/// Gives a zip archive a comment, which no spreadsheet keeps when it saves. An archive ends with
/// the comment's length in two bytes, and then the comment.
fn with_comment(mut archive: Vec<u8>, comment: &str) -> Vec<u8> {
    archive.truncate(archive.len() - 2);
    archive.extend((comment.len() as u16).to_le_bytes());
    archive.extend(comment.as_bytes());
    archive
}
