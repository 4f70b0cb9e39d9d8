//! A table of weights laid out for reading, with names on its rows and columns.

use super::extent;
use crate::protocol::{Intro, WeightTable};

pub struct Sheet {
    pub title: String,
    pub activation: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub cells: Vec<Vec<f64>>,
    /// Whether the rows are where the connections come from, and not where they go.
    from_rows: bool,
}

impl Sheet {
    /// Inputs and outputs run down the side, where their names can be read.
    pub fn of(table: &WeightTable, intro: &Intro) -> Self {
        let names = |own: &[String], named: bool, count: usize| -> Vec<String> {
            let name = |at: usize| own.get(at).filter(|_| named).cloned();
            // What follows a recurrent net's inputs is its own units, one row earlier.
            let unit = |at: usize| match named {
                true => format!("context {}", at + 1 - own.len()),
                false => format!("unit {}", at + 1),
            };
            (0..count).map(|at| name(at).unwrap_or_else(|| unit(at))).collect()
        };
        let fan_in = table.weights.first().map_or(0, Vec::len);
        let units = names(&intro.outputs, table.to_outputs, table.weights.len());
        let mut sources = names(&intro.features, table.from_inputs, fan_in);
        if !table.sources.is_empty() {
            sources.clone_from(&table.sources);
        }
        sources.extend((!table.biases.is_empty()).then(|| "bias".into()));
        let weight = |unit: usize, source: usize| {
            *table.weights[unit].get(source).unwrap_or_else(|| &table.biases[unit])
        };
        let from_rows = !table.sources.is_empty()
            || (table.from_inputs && !(table.to_outputs && table.biases.is_empty()));
        let (rows, columns) = if from_rows { (sources, units) } else { (units, sources) };
        let cell = |row, column| if from_rows { weight(column, row) } else { weight(row, column) };
        let cells = (0..rows.len()).map(|row| (0..columns.len()).map(|c| cell(row, c)).collect());
        Self {
            title: table.title.clone(),
            activation: table.activation.clone(),
            cells: cells.collect(),
            rows,
            columns,
            from_rows,
        }
    }

    pub fn all(tables: &[WeightTable], intro: &Intro) -> Vec<Self> {
        tables.iter().map(|table| Self::of(table, intro)).collect()
    }

    /// Where the connection in a cell comes from, and where it goes.
    pub fn ends(&self, row: usize, column: usize) -> [&str; 2] {
        let (row, column) = (self.rows[row].as_str(), self.columns[column].as_str());
        if self.from_rows { [row, column] } else { [column, row] }
    }

    pub fn values(sheets: &[Self]) -> impl Iterator<Item = f64> {
        sheets.iter().flat_map(|sheet| sheet.cells.iter().flatten().copied())
    }

    /// The largest weight, which sets the colour scale.
    pub fn reach(sheets: &[Self]) -> f64 {
        extent(Self::values(sheets).map(f64::abs)).map_or(1.0, |(_, high)| high.max(1e-9))
    }
}
