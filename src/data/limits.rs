//! Sizes well above real use, past which data is refused before it costs time or memory.

use super::DataError;
use crate::text::{printable, thousands};

/// The most that is accepted of something, with the way out for more.
pub struct Limit {
    pub most: usize,
    unit: &'static str,
    way_out: &'static str,
}

impl Limit {
    const fn new(most: usize, unit: &'static str, way_out: &'static str) -> Self {
        Self { most, unit, way_out }
    }

    /// Refuses a `count` above the limit, and names the `place` where it was met.
    pub fn check(&self, count: usize, place: impl FnOnce() -> String) -> Result<(), DataError> {
        if count <= self.most {
            return Ok(());
        }
        Err(DataError::Limit {
            place: printable(&place()),
            limit: format!("{} {}", thousands(self.most as u64), self.unit),
            way_out: self.way_out.into(),
        })
    }
}

const USE_A_SAMPLE: &str = "use a sample of the rows";
const CHECK_IT_IS_A_TABLE: &str = "check that this is a table, with a line for each row";

pub const FILE: Limit = Limit::new(2_000_000_000, "bytes in a file", USE_A_SAMPLE);
pub const LINE: Limit = Limit::new(4_000_000, "bytes in a line", CHECK_IT_IS_A_TABLE);
pub const CELL: Limit = Limit::new(100_000, "bytes in a cell", CHECK_IT_IS_A_TABLE);
pub const COLUMNS: Limit =
    Limit::new(20_000, "columns", "if each column is an example, add --transpose");
pub const CELLS: Limit = Limit::new(250_000_000, "values", USE_A_SAMPLE);
pub const LABELS: Limit = Limit::new(
    1_000,
    "categories or classes",
    "choose other columns with --target and --inputs, or another --task",
);
pub const MANY_LABELS: Limit = Limit::new(200_000, "labels", "--ignore the column");
pub const FEATURES: Limit =
    Limit::new(50_000, "inputs to the net", "use fewer --inputs or fewer --lags");
pub const PCA_FEATURES: Limit = Limit::new(2_000, "inputs to --pca", "use fewer --inputs");
pub const FORECAST: Limit = Limit::new(1_000_000, "steps", "ask for fewer --steps");
pub const FORMULA_LENGTH: Limit = Limit::new(2_000, "characters", "write it shorter");
pub const FORMULA_NESTING: Limit = Limit::new(100, "levels of nesting", "write it flatter");
pub const FORMULA_POINTS: Limit = Limit::new(2_000_000, "points", "take a larger step");

pub const UNPACKED_CELLS: Limit = Limit::new(
    10_000_000,
    "cells in an xls or ods file, the empty ones between included",
    "delete any cell that lies far from the rest, or save the sheet as xlsx or CSV",
);

pub const UNPACKED_TEXT: Limit = Limit::new(
    250_000_000,
    "bytes of long texts in a workbook",
    "delete the columns of long texts, or save the sheet as CSV",
);

/// The largest size of a number. Sums of squares of such numbers are still finite.
pub const LARGEST: f64 = 1e100;
