//! A model as its file holds it. Format 1 lacks `rows_met` and `uncertainty`,
//! and has a `scaling` in place of stages.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Model, Uncertainty};
use crate::data::{Columns, RowsMet};
use crate::learn::Network;
use crate::series::Spread;
use crate::stored::{self, FileError};

const VERSION: u32 = 2;
/// A model's name inside a run's folder.
pub const FILE_NAME: &str = "model.ron";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    version: u32,
    columns: Columns,
    network: Network,
    #[serde(default)]
    rows_met: RowsMet,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spreads: Vec<Spread>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    uncertainty: Option<Uncertainty>,
}

impl Model {
    /// Opens a model file, or the model in a run's folder.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let path = &if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        let ModelFile { columns, network, rows_met, spreads, uncertainty, .. } =
            stored::read_versioned(path, VERSION, |file: &ModelFile| file.version)?;
        let model = Self { columns: columns.into(), network, rows_met, spreads, uncertainty };
        model.columns.check().map_err(|error| FileError::invalid(path, error))?;
        if !model.network.fits(model.columns.feature_count(), model.columns.output_count())
            || !model.suits_its_series()
        {
            let problem =
                "its weights are not finite, or do not fit its columns; the file is damaged";
            return Err(FileError::invalid(path, problem));
        }
        if model.uncertainty.as_ref().is_some_and(|own| !own.is_sound(&model.columns)) {
            return Err(FileError::invalid(
                path,
                "its calibration does not fit its columns; the file is damaged",
            ));
        }
        Ok(model)
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let Self { columns, network, rows_met, spreads, uncertainty } = self.clone();
        let file = ModelFile {
            version: VERSION,
            columns: columns.into(),
            network,
            rows_met,
            spreads,
            uncertainty,
        };
        stored::write(path, stored::to_ron(&file, 4))
    }
}
