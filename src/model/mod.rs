//! What was learnt, with its column handling: predict, score against baselines, save and load.

mod assessment;
mod disagreement;
mod influence;
mod init;
mod predictions;
mod score;
mod verdict;

use std::path::Path;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use assessment::{Assessment, Baseline};
pub use influence::Influence;
pub use init::starting_weights;
pub use predictions::CsvWriter;
pub use score::{Confusion, Metrics, Score};
pub use verdict::{Line, Tone, r_squared};

use crate::data::Codec;
use crate::learn::Network;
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
        let outputs = network.predict(inputs);
        let probabilities = codec.probabilities(outputs.as_ref());
        Self { values: codec.decode(outputs.as_ref()), probabilities }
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

    fn check(&self) -> Result<(), String> {
        self.columns.check().map_err(|error| error.to_string())?;
        let sizes = self.network.sizes();
        let ends = [self.columns.feature_count(), self.columns.output_count()];
        if [sizes.first(), sizes.last()] != ends.each_ref().map(Some) {
            return Err("the network's size does not fit its columns; the file is damaged".into());
        }
        match self.network.is_sound() {
            true => Ok(()),
            false => {
                Err("its weights do not fit together, or are not finite; the file is damaged"
                    .into())
            }
        }
    }
}
