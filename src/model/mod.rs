//! What was learnt, with its column handling: predict, score against baselines, save and load.

mod assessment;
mod disagreement;
mod influence;
mod init;
mod predictions;
mod score;
mod verdict;

use std::cell::RefCell;
use std::path::Path;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use assessment::{Assessment, Baseline};
pub use influence::Influence;
pub use init::starting_weights;
pub use predictions::CsvWriter;
pub use score::{Confusion, Metrics, Score};
pub use verdict::{Line, Tone};

use crate::data::{Codec, DataError, Note, Part, Table, Task};
use crate::learn::{Context, Network};
use crate::stored::{self, FileError};

const VERSION: u32 = 1;
/// A model's name inside a run's folder.
pub const FILE_NAME: &str = "model.ron";

/// All that prediction needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    version: u32,
    pub columns: Codec,
    pub network: Network,
}

/// A model's answers for some rows.
pub struct Prediction {
    /// A column per target in its own units, or one column of class indices.
    pub values: Mat<f64>,
    /// For classes, a column per label.
    pub probabilities: Option<Mat<f64>>,
}

impl Prediction {
    /// `inputs` are rows as `codec` has encoded them.
    pub fn of(network: &Network, codec: &Codec, inputs: MatRef<f64>) -> Self {
        Self::decode(network.predict(inputs), codec)
    }

    /// For the training, validation and test rows, which in a series follow one another.
    pub fn of_parts(network: &Network, codec: &Codec, parts: [&Part; 3]) -> [Self; 3] {
        let mut context = Context::default();
        parts.map(|part| {
            Self::decode(network.predict_next(part.inputs.as_ref(), &mut context), codec)
        })
    }

    fn decode(outputs: Mat<f64>, codec: &Codec) -> Self {
        let probabilities = codec.probabilities(outputs.as_ref());
        let has_targets = codec.task() != Task::Clustering;
        Self {
            values: if has_targets { codec.decode(outputs.as_ref()) } else { outputs },
            probabilities,
        }
    }
}

impl Model {
    pub fn new(columns: Codec, network: Network) -> Self {
        Self { version: VERSION, columns, network }
    }

    /// Opens a model file, or the model in a run's folder.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let path = &if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        let model: Self = stored::read_versioned(path, VERSION, |model: &Self| model.version)?;
        model.check().map_err(|problem| FileError::invalid(path, problem))?;
        Ok(model)
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        stored::write(path, stored::to_ron(self, 4))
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

    fn check(&self) -> Result<(), String> {
        self.columns.check().map_err(|error| error.to_string())?;
        match self.network.fits(self.columns.feature_count(), self.columns.output_count()) {
            true => Ok(()),
            false => {
                Err("its weights are not finite, or do not fit its columns; the file is damaged"
                    .into())
            }
        }
    }
}
