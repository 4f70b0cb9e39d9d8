//! How much each row counts, as a column of the table says.

use serde::{Deserialize, Serialize};

use crate::data::error::quoted;
use crate::data::limits::LARGEST;
use crate::data::{DataError, Table};

/// The column that weighs the rows, by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Weighing {
    /// It holds the weights themselves.
    Weights(String),
    /// It holds the target's standard deviation σ, and the weight is 1/σ².
    Sigma(String),
}

impl Weighing {
    pub fn column(&self) -> &String {
        let (Self::Weights(name) | Self::Sigma(name)) = self;
        name
    }

    /// The flag that asks for it.
    pub fn flag(&self) -> &'static str {
        match self {
            Self::Weights(_) => "--weights",
            Self::Sigma(_) => "--sigma",
        }
    }

    /// The same for a column of another name.
    pub(in crate::data) fn named(&self, name: &str) -> Self {
        match self {
            Self::Weights(_) => Self::Weights(name.into()),
            Self::Sigma(_) => Self::Sigma(name.into()),
        }
    }

    /// The weights of some `rows`, from this column of the table.
    pub(in crate::data) fn read(
        &self,
        table: &Table,
        column: usize,
        rows: &[usize],
    ) -> Result<Vec<f64>, DataError> {
        let values = table.numbers(column)?;
        let weight = |&row: &usize| match (self, values[row]) {
            (Self::Weights(_), weight) if weight >= 0.0 => Ok(weight),
            (Self::Sigma(_), sigma) if sigma >= 1.0 / LARGEST => Ok(sigma.powi(-2)),
            _ => Err(self.refusal(table, column, row)),
        };
        rows.iter().map(weight).collect()
    }

    fn refusal(&self, table: &Table, column: usize, row: usize) -> DataError {
        let column = &table.columns[column];
        let cell = if column.has(row) { quoted(&column.text(row)) } else { "missing".into() };
        let problem = format!("{}, which {} names, is {cell}", quoted(&column.name), self.flag());
        let way_out = match self {
            Self::Weights(_) => "give each row a weight of 0 or more",
            Self::Sigma(_) => "give each row a standard deviation above 0",
        };
        DataError::content(&table.place(row), problem, way_out)
    }
}
