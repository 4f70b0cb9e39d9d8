//! What was learnt, with its column handling: predict, score against baselines, save and load.
//!
//! A [`Model`] makes a [`Prediction`], which `score` turns into [`Metrics`]. An [`Assessment`] sets
//! those beside the baselines', and is told in words by `verdict` and as JSON by `summary`.

mod advice;
mod assessment;
mod baseline;
mod comparison;
mod csv;
mod diagnosis;
mod disagreement;
mod file;
mod influence;
mod init;
mod out_of_fold;
mod prediction;
mod score;
mod summary;
mod verdict;

use std::cell::RefCell;

use faer::{Mat, MatRef};

pub use self::assessment::{Assessment, FoldScores};
pub use self::baseline::BaselineKind;
pub use self::comparison::{Answers, Comparison};
pub use self::csv::CsvWriter;
pub use self::file::FILE_NAME;
pub use self::influence::Influence;
pub use self::init::StartingWeights;
pub use self::prediction::{Prediction, stacked};
pub use self::score::{Confusion, Metrics, Score};
pub use self::summary::{Evaluation, Summary};
pub use self::verdict::{Line, Tone};
use crate::data::{Codec, DataError, Dataset, Note, RowsMet, Table};
use crate::learn::{Context, Network};

/// All that prediction needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub columns: Codec,
    pub network: Network,
    pub rows_met: RowsMet,
}

impl Model {
    /// A network that was trained on `data`.
    pub fn new(data: &Dataset, network: Network) -> Self {
        Self { columns: data.codec.clone(), network, rows_met: data.rows_met.clone() }
    }

    pub fn predict(&self, inputs: MatRef<f64>) -> Prediction {
        Prediction::of(&self.network, &self.columns, inputs)
    }

    /// The `steps` rows of a series that follow the last known one in `table`.
    pub fn forecast(
        &self,
        table: &Table,
        steps: usize,
    ) -> Result<(Mat<f64>, Vec<Note>), DataError> {
        let past = self.columns.encode(table).ok().and_then(|rows| {
            let actual = rows.actual?;
            let known = (0..actual.nrows()).rposition(|row| !actual[(row, 0)].is_nan())?;
            Some(rows.inputs.subrows(0, known + 1).to_owned())
        });
        self.columns.forecast(table, steps, &self.after(past.iter()))
    }

    /// Predicts rows one after another, having first been through these earlier ones.
    fn after<'a>(
        &self,
        earlier: impl Iterator<Item = &'a Mat<f64>>,
    ) -> impl Fn(MatRef<f64>) -> Mat<f64> {
        let context = RefCell::new(Context::default());
        let next =
            move |inputs: MatRef<f64>| self.network.predict_next(inputs, &mut context.borrow_mut());
        earlier
            .filter(|_| self.columns.lags.is_some())
            .for_each(|inputs| drop(next(inputs.as_ref())));
        next
    }
}
