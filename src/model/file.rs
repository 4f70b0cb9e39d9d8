//! A model as its file holds it.
//!
//! Format 1 lacks `rows_met`, `spreads` and `uncertainty`, and has a `scaling` in place of stages.
//! In format 2, a blend lacks `has_mixed_centres`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Model, Uncertainty};
use crate::data::{RowsMet, StoredCodec};
use crate::learn::Network;
use crate::math::forecast::Spread;
use crate::stored::{self, FileError};

const VERSION: u32 = 3;
/// A model's name inside a run's folder.
pub const FILE_NAME: &str = "model.ron";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    version: u32,
    columns: StoredCodec,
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
        Self::parse(&stored::read_text(path)?, path)
    }

    /// Reads the text of a model file. Errors name `path` as its origin.
    pub fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        let ModelFile { columns, network, rows_met, spreads, uncertainty, .. } =
            stored::parse_versioned(text, path, VERSION, |file: &ModelFile| file.version)?;
        let model = Self { codec: columns.into(), network, rows_met, spreads, uncertainty };
        model.codec.check().map_err(|error| FileError::invalid(path, error))?;
        match model.damage() {
            Some(fault) => Err(FileError::invalid(path, format!("{fault}; the file is damaged"))),
            None => Ok(model),
        }
    }

    /// What is wrong with a model that was loaded, if its parts do not belong together.
    fn damage(&self) -> Option<&'static str> {
        let codec = &self.codec;
        let network_fits = self.network.fits(codec.feature_count(), codec.output_count());
        if !network_fits || !self.suits_its_series() {
            return Some("its weights are not finite, or do not fit its columns");
        }
        if self.uncertainty.as_ref().is_some_and(|uncertainty| !uncertainty.is_sound(codec)) {
            return Some("its calibration does not fit its columns");
        }
        None
    }

    /// Writes the model in the present format.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        stored::write(path, self.to_ron())
    }

    /// The text of its file.
    pub fn to_ron(&self) -> String {
        let Self { codec, network, rows_met, spreads, uncertainty } = self.clone();
        let file = ModelFile {
            version: VERSION,
            columns: codec.into(),
            network,
            rows_met,
            spreads,
            uncertainty,
        };
        stored::to_ron(&file, 4)
    }
}
