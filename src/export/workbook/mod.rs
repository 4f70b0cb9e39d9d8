//! A program as a workbook: a sheet to type the inputs on, and one of live formulas behind it.

mod formulas;
mod front;

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::program::{Operation, Program};
use super::{ExportError, Format, seal};
use crate::text::thousands;

const FRONT: &str = "Predict";
const BACK: &str = "Network";

/// A sheet has 16,384 columns, and the first holds titles.
const WIDEST: usize = 16_383;
/// A formula has at most 8,192 characters, and the mean's names every member.
const MOST_MEMBERS: usize = 700;

pub fn write(program: &Program) -> Result<Vec<u8>, ExportError> {
    let refusal = |what| ExportError::Inexpressible {
        format: Format::Xlsx.name(),
        what,
        way_out: "export it to another format",
    };
    let widest = (0..=program.steps.len()).map(|vector| program.size_of(vector)).max().unwrap_or(0);
    if widest > WIDEST {
        let [widest, most] = [widest, WIDEST].map(|count| thousands(count as u64));
        return Err(refusal(format!("a layer of {widest} values, as a row holds {most}")));
    }
    for step in &program.steps {
        if matches!(&step.operation, Operation::Mean { of } if of.len() > MOST_MEMBERS) {
            return Err(refusal(format!("a committee of more than {MOST_MEMBERS} nets")));
        }
    }
    build(program).map_err(|error| refusal(format!("this model ({error})")))
}

fn build(program: &Program) -> Result<Vec<u8>, XlsxError> {
    let [mut front, mut back] = [Worksheet::new(), Worksheet::new()];
    for (sheet, name) in [(&mut front, FRONT), (&mut back, BACK)] {
        // LibreOffice trusts a stored result, so there must be none.
        sheet.set_name(name)?.set_formula_result_default("");
    }
    let places = formulas::write(&mut back, program)?;
    front::write(&mut front, program, &places)?;
    let mut workbook = Workbook::new();
    workbook.push_worksheet(front);
    workbook.push_worksheet(back);
    Ok(with_comment(workbook.save_to_buffer()?, seal::BLANK))
}

/// An archive ends with the length of its comment, and then that. No spreadsheet keeps it.
fn with_comment(mut archive: Vec<u8>, comment: &str) -> Vec<u8> {
    archive.truncate(archive.len() - 2);
    archive.extend((comment.len() as u16).to_le_bytes());
    archive.extend(comment.as_bytes());
    archive
}
