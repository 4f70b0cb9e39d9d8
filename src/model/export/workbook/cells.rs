//! Where things lie in the workbook, so that each sheet can refer to the other, and the text of the
//! formulas that read an input and make a feature.

use rust_xlsxwriter::utility::{cell_range_absolute, row_col_to_cell};

use crate::model::export::program::{Feature, FeatureRule};
use crate::model::export::spelling::number;

/// The name of the sheet that the user types on.
pub const PREDICT_SHEET: &str = "Predict";
/// The name of the sheet that does the arithmetic.
pub const NETWORK_SHEET: &str = "Network";
/// On the predict sheet, counted from 0.
pub const FIRST_INPUT_ROW: u32 = 4;

/// Where an input is typed, as the network sheet names it.
pub fn input_cell(input: usize) -> String {
    format!("{PREDICT_SHEET}!B{}", FIRST_INPUT_ROW as usize + 1 + input)
}

/// Cells side by side on the network sheet, from the second column on.
#[derive(Clone, Copy)]
pub struct CellRow {
    pub row: u32,
    pub size: usize,
}

/// The cells of the network sheet that the predict sheet refers to.
pub struct References {
    /// For each input: its number, or for a category its label's; empty text where it is missing.
    pub inputs: CellRow,
    /// For each input, its labels if it is a category.
    pub categories: Vec<Option<CellRow>>,
    /// The classes, if there are any.
    pub labels: Option<CellRow>,
    pub answer: CellRow,
}

impl CellRow {
    /// Such as `C7`.
    pub fn cell(self, at: usize) -> String {
        row_col_to_cell(self.row, at as u16 + 1)
    }

    /// Such as `$B$7:$D$7`.
    pub fn range(self) -> String {
        cell_range_absolute(self.row, 1, self.row, self.size as u16)
    }

    /// A cell, with the name of its sheet.
    pub fn qualified_cell(self, at: usize) -> String {
        format!("{NETWORK_SHEET}!{}", self.cell(at))
    }

    /// The range, with the name of its sheet.
    pub fn qualified_range(self) -> String {
        format!("{NETWORK_SHEET}!{}", self.range())
    }
}

/// The number in the cell `typed`, or empty text if it is missing.
pub fn read_number(typed: &str, missing_numbers: &[f64]) -> String {
    let is_marked = |&missing: &f64| format!(",{typed}={}", literal(missing));
    let marked: String = missing_numbers.iter().map(is_marked).collect();
    format!("IF(OR(TRIM({typed})=\"\"{marked}),\"\",{typed}*1)")
}

/// The number of the label in the cell `typed`, in its own letter case or else in any; or empty
/// text. Labels are compared with EXACT, since MATCH would take `*` and `?` in them for wildcards.
pub fn read_label(typed: &str, labels: CellRow) -> String {
    let labels = labels.range();
    let lookup = |case: &str, otherwise: &str| {
        let hits = format!("EXACT({case}({labels}),{case}(TRIM({typed})))");
        format!("IF(SUMPRODUCT({hits}*1)=1,SUMPRODUCT({hits}*COLUMN({labels}))-2,{otherwise})")
    };
    lookup("", &lookup("LOWER", "\"\""))
}

/// A feature, from the inputs as they were read and any `effects` of its labels.
pub fn feature(feature: &Feature, inputs: CellRow, effects: Option<CellRow>) -> String {
    let x = inputs.cell(feature.input);
    let if_present = match feature.rule {
        FeatureRule::Number | FeatureRule::Effect { .. } => {
            effects.map_or(x.clone(), |row| format!("INDEX({},1,{x}+1)", row.range()))
        }
        FeatureRule::Indicator { label, off, on, .. } => {
            format!("IF({x}={label},{},{})", literal(on), literal(off))
        }
    };
    format!("IF({x}=\"\",{},{if_present})", literal(feature.fill))
}

/// A number, with a capital before its exponent.
pub fn literal(value: f64) -> String {
    number(value).to_uppercase()
}
