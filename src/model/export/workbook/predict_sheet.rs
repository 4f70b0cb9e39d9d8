//! The sheet that the user sees.
//!
//! ```text
//! Input    Value        Sample   From   To   Note
//! cement   [ 346 ]      346      102    540
//!
//! Output   Prediction   Sample
//! strength 51.3         51.3
//! ```

use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, Worksheet, XlsxError};

use super::cells::{FIRST_INPUT_ROW, References};
use crate::model::export::program::Program;
use crate::model::export::title;
use crate::text::{listed, printable};

const INPUT_FILL: u32 = 0xFFF4C2;
const RESULT_FILL: u32 = 0xDDEBF7;
const WARNING_TEXT: u32 = 0xB3261E;

/// Fills the sheet, with the sample row typed in.
pub fn write(
    sheet: &mut Worksheet,
    program: &Program,
    references: &References,
) -> Result<(), XlsxError> {
    let title = title(program);
    sheet.write_string_with_format(0, 0, title, &Format::new().set_bold())?;
    let mut help =
        "Type into the yellow cells. An empty one takes its training average.".to_owned();
    if program.series {
        help += " x[-k] is x k rows before the row to predict.";
    }
    if let Some(level) = &program.interval {
        help += &format!(
            " Intervals are at {level}; unfamiliar is 1 for a row unlike those in training."
        );
    }
    sheet.write_string(1, 0, help)?;
    for (column, width) in (0..).zip([40, 18, 18, 14, 14, 40]) {
        sheet.set_column_width(column, width)?;
    }
    write_inputs(sheet, program, references)?;
    write_outputs(sheet, program, references)
}

fn heads(sheet: &mut Worksheet, row: u32, names: &[&str]) -> Result<(), XlsxError> {
    let ruled = Format::new().set_bold().set_border_bottom(FormatBorder::Thin);
    for (column, name) in (0..).zip(names) {
        let side = if (1..5).contains(&column) { FormatAlign::Right } else { FormatAlign::Left };
        sheet.write_string_with_format(row, column, *name, &ruled.clone().set_align(side))?;
    }
    Ok(())
}

fn write_inputs(
    sheet: &mut Worksheet,
    program: &Program,
    references: &References,
) -> Result<(), XlsxError> {
    heads(sheet, FIRST_INPUT_ROW - 1, &["Input", "Value", "Sample", "From", "To", "Note"])?;
    let right = Format::new().set_align(FormatAlign::Right);
    let field = right.clone().set_background_color(INPUT_FILL).set_border(FormatBorder::Hair);
    // Formatted as text, the cell takes a label such as `=1+1` or `1-2` as it is typed.
    let text_field = field.clone().set_num_format("@");
    for (row, (at, input)) in (FIRST_INPUT_ROW..).zip(program.inputs.iter().enumerate()) {
        sheet.write_string(row, 0, printable(&input.name))?;
        let x = references.inputs.qualified_cell(at);
        let line = row + 1;
        let note = if let Some(labels) = references.categories[at] {
            let sample = printable(&input.labels[input.read(input.sample) as usize]);
            sheet.write_string_with_format(row, 1, &sample, &text_field)?;
            sheet.write_string_with_format(row, 2, sample, &right)?;
            sheet.write_string(row, 3, listed(&input.labels, 8))?;
            let choices =
                DataValidation::new().allow_list_formula(labels.qualified_range().as_str().into());
            sheet.add_data_validation(row, 1, row, 1, &choices)?;
            format!("IF({x}=\"\",\"no known label: the average is used\",\"\")")
        } else {
            sheet.write_number_with_format(row, 1, input.sample, &field)?;
            sheet.write_row(row, 2, [input.sample, input.min, input.max])?;
            format!(
                "IF(ISERROR({x}),\"not a number\",IF({x}=\"\",\"missing: the average is used\",\
                 IF(OR({x}<D{line},{x}>E{line}),\"outside the training range\",\"\")))"
            )
        };
        let alert = Format::new().set_font_color(WARNING_TEXT);
        sheet.write_formula_with_format(row, 5, note.as_str(), &alert)?;
    }
    Ok(())
}

fn write_outputs(
    sheet: &mut Worksheet,
    program: &Program,
    references: &References,
) -> Result<(), XlsxError> {
    let first = FIRST_INPUT_ROW + program.inputs.len() as u32 + 2;
    heads(sheet, first - 1, &["Output", "Prediction", "Sample"])?;
    let right = Format::new().set_align(FormatAlign::Right);
    let result = right.clone().set_bold().set_background_color(RESULT_FILL);
    for (row, (at, output)) in (first..).zip(program.outputs.iter().enumerate()) {
        sheet.write_string(row, 0, printable(&output.name))?;
        let mut answer = references.answer.qualified_cell(at);
        if at == 0
            && let Some(labels) = references.labels
        {
            answer = format!("INDEX({},1,{answer}+1)", labels.qualified_range());
            let sample = printable(&program.labels[output.sample as usize]);
            sheet.write_string_with_format(row, 2, sample, &right)?;
        } else {
            sheet.write_number(row, 2, output.sample)?;
        }
        sheet.write_formula_with_format(row, 1, answer.as_str(), &result)?;
    }
    Ok(())
}
