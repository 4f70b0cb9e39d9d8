//! Where a cell lies in a sheet.

use std::fmt;

/// A row and a column, from 0. Addresses sort row by row, and are shown as `C7`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

impl Address {
    /// The row's number as a spreadsheet shows it.
    pub fn line(self) -> usize {
        self.row as usize + 1
    }
}

impl From<(u32, u32)> for Address {
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A damaged file may name a cell that no sheet has.
        let row = self.row.min(u32::MAX - 1);
        let column = self.column.min(1 << 15) as u16;
        f.write_str(&rust_xlsxwriter::utility::row_col_to_cell(row, column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_as_in_a_spreadsheet() {
        assert_eq!(Address { row: 6, column: 2 }.to_string(), "C7");
        assert_eq!(Address { row: 0, column: 26 }.to_string(), "AA1");
    }
}
