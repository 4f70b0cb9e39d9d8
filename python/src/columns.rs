//! Tables in and results out. A column crosses as the bytes of its doubles, or as a list of texts.

use std::path::PathBuf;

use nntop::{Cells, ResultTable};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::{Notes, call, notes};

#[derive(FromPyObject)]
enum ColumnIn {
    Numbers(PyBackedBytes),
    Labels { labels: Vec<String> },
    Texts(Vec<String>),
}

#[derive(IntoPyObject)]
pub enum ColumnOut {
    Numbers(Vec<u8>),
    Texts(Vec<String>),
}

pub type Results = (Vec<(String, ColumnOut)>, Notes);

#[pyclass(frozen, module = "nntop._core")]
pub struct Table(pub nntop::Table);

#[pymethods]
impl Table {
    #[staticmethod]
    fn from_file(path: PathBuf) -> Self {
        Self(nntop::Table::from_file(path))
    }

    #[staticmethod]
    fn from_columns(py: Python, name: &str, columns: Vec<(String, ColumnIn)>) -> PyResult<Self> {
        call(py, Some(1), || {
            let columns = columns.into_iter().map(|(name, column)| (name, column.into_cells()));
            nntop::Table::from_cells(name, Vec::from_iter(columns)).map(Self)
        })
    }

    fn with_options(&self, options: Vec<(String, String)>) -> Self {
        let set = |table: nntop::Table, (name, value): (String, String)| table.option(&name, value);
        Self(options.into_iter().fold(self.0.clone(), set))
    }
}

impl ColumnIn {
    fn into_cells(self) -> Cells {
        match self {
            Self::Numbers(bytes) => Cells::Numbers(doubles(&bytes)),
            Self::Labels { labels } => Cells::Labels(labels),
            Self::Texts(texts) => Cells::Texts(texts),
        }
    }
}

pub fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
}

pub fn bytes(doubles: &[f64]) -> Vec<u8> {
    Vec::from_iter(doubles.iter().map(|double| double.to_ne_bytes())).into_flattened()
}

pub fn results(table: &ResultTable) -> Results {
    let column = |(name, cells): (&str, &Cells)| {
        let column = match cells {
            Cells::Numbers(numbers) => ColumnOut::Numbers(bytes(numbers)),
            Cells::Texts(texts) | Cells::Labels(texts) => ColumnOut::Texts(texts.clone()),
        };
        (name.to_owned(), column)
    };
    (table.columns().map(column).collect(), notes(table.notes()))
}
