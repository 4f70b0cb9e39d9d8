//! A trained model, and its answers.

use std::path::Path;

use super::{Error, Table};
use crate::data::ReadOptions;
use crate::model;

/// A network with its scaling, categories and fills: it takes and gives values in their own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub(super) model::Model);

/// A model's answer for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prediction {
    /// A value for each of [`Model::targets`]. A map gives its unit, row, column and distance.
    Numbers(Vec<f64>),
    /// The likeliest class.
    Class {
        /// As the training table spelt it.
        label: String,
        /// For each of [`Model::labels`].
        probabilities: Vec<f64>,
    },
    /// The row belongs to a series, and lacks the earlier rows that its lags need.
    NoHistory,
}

impl Model {
    /// Opens a model file, or the model in a run's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        model::Model::load(path.as_ref()).map(Self).map_err(Error::new)
    }

    /// Writes a file that `nntop predict` and `nntop export` take, replacing any at `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.0.save(path.as_ref()).map_err(Error::new)
    }

    /// The columns that it needs.
    pub fn inputs(&self) -> Vec<String> {
        self.0.columns.input_names()
    }

    /// The columns that it predicts.
    pub fn targets(&self) -> Vec<String> {
        self.0.columns.target_names()
    }

    /// The classes; empty unless the target is a class.
    pub fn labels(&self) -> &[String] {
        self.0.columns.labels().unwrap_or_default()
    }

    /// An answer for each row. Columns are matched by name, and missing cells are filled.
    pub fn predict(&self, table: &Table) -> Result<Vec<Prediction>, Error> {
        let codec = &self.0.columns;
        let table = table.read(&codec.read_options(&ReadOptions::default().to_predict(false)))?;
        let rows = codec.encode(&table).map_err(Error::new)?;
        let model::Prediction { values, probabilities } = self.0.predict_rows(&rows);
        let answer = |at: usize| match &probabilities {
            Some(shares) => Prediction::Class {
                label: self.labels()[values[(at, 0)] as usize].clone(),
                probabilities: shares.row(at).iter().copied().collect(),
            },
            None => Prediction::Numbers(values.row(at).iter().copied().collect()),
        };
        Ok(rows
            .places(&table)
            .into_iter()
            .map(|at| at.map_or(Prediction::NoHistory, answer))
            .collect())
    }
}
