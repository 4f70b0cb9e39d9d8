//! A table of weights laid out for reading, with names on its rows and columns.

use super::extent;
use crate::run::protocol::{RunInfo, WeightTable};

/// One layer's weights and biases, as a heat map shows them.
pub struct WeightGrid {
    pub title: String,
    pub activation: String,
    /// The rows' names.
    pub rows: Vec<String>,
    /// The columns' names.
    pub columns: Vec<String>,
    /// Row by row.
    pub cells: Vec<Vec<f64>>,
    /// Whether the rows are where the connections come from, and not where they go.
    from_rows: bool,
}

impl WeightGrid {
    /// A grid for each table.
    pub fn all(tables: &[WeightTable], run_info: &RunInfo) -> Vec<Self> {
        tables.iter().map(|table| Self::of(table, run_info)).collect()
    }

    /// Inputs and outputs run down the side, where their names can be read.
    fn of(table: &WeightTable, run_info: &RunInfo) -> Self {
        let mut cells = table.weights.clone();
        for (weights, &bias) in cells.iter_mut().zip(&table.biases) {
            weights.push(bias);
        }
        let grid = Self {
            title: table.title.clone(),
            activation: table.activation.clone(),
            rows: names(table.to_outputs.then_some(&run_info.outputs), table.weights.len()),
            columns: source_names(table, run_info),
            cells,
            from_rows: false,
        };
        let is_direct = table.to_outputs && table.biases.is_empty();
        let has_named_sources = !table.sources.is_empty() || (table.from_inputs && !is_direct);
        if has_named_sources { grid.transposed() } else { grid }
    }

    fn transposed(self) -> Self {
        let column = |at: usize| self.cells.iter().map(|row| row[at]).collect();
        let cells = (0..self.columns.len()).map(column).collect();
        Self { rows: self.columns, columns: self.rows, cells, from_rows: !self.from_rows, ..self }
    }

    /// Where the connection in a cell comes from, and where it goes.
    pub fn ends(&self, row: usize, column: usize) -> [&str; 2] {
        let row = self.rows[row].as_str();
        let column = self.columns[column].as_str();
        if self.from_rows { [row, column] } else { [column, row] }
    }

    /// Every weight of these grids.
    pub fn values(grids: &[Self]) -> impl Iterator<Item = f64> {
        grids.iter().flat_map(|grid| grid.cells.iter().flatten().copied())
    }

    /// The size of the largest weight in these grids, which sets their colour scale.
    pub fn largest_of(grids: &[Self]) -> f64 {
        extent(Self::values(grids).map(f64::abs)).map_or(1.0, |(_, high)| high.max(1e-9))
    }

    /// The same, of this grid alone.
    pub fn largest(&self) -> f64 {
        Self::largest_of(std::slice::from_ref(self))
    }
}

fn source_names(table: &WeightTable, run_info: &RunInfo) -> Vec<String> {
    let mut sources = table.sources.clone();
    if sources.is_empty() {
        let count = table.weights.first().map_or(0, Vec::len);
        sources = names(table.from_inputs.then_some(&run_info.features), count);
    }
    if !table.biases.is_empty() {
        sources.push("bias".into());
    }
    sources
}

/// Without `known` names, units are numbered. What follows the known inputs of a recurrent net is
/// its own units, one row earlier.
fn names(known: Option<&Vec<String>>, count: usize) -> Vec<String> {
    let name = |at: usize| match known {
        Some(known) if at < known.len() => known[at].clone(),
        Some(known) => format!("context {}", at + 1 - known.len()),
        None => format!("unit {}", at + 1),
    };
    (0..count).map(name).collect()
}
