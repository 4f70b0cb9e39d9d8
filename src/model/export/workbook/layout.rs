//! Where things lie in the workbook, so that each sheet can refer to the other.

use rust_xlsxwriter::utility::{cell_range_absolute, row_col_to_cell};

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
