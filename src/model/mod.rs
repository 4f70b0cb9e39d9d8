//! What was learnt, with its column handling: predict, score against baselines, save and load.
//!
//! A [`Model`] makes a [`Prediction`], which `score` turns into [`Metrics`]. An [`Assessment`] sets
//! those beside the baselines', and is told in words by `verdict` and as JSON by `summary`.

mod advice;
mod assessment;
mod baseline;
mod comparison;
mod coverage;
mod csv;
mod detection;
mod diagnosis;
mod disagreement;
mod file;
mod influence;
mod init;
mod out_of_fold;
mod prediction;
mod score;
mod series;
mod summary;
mod uncertainty;
mod verdict;

use faer::MatRef;

pub use self::advice::Advice;
pub use self::assessment::{Assessment, FoldScores, FreeRun};
pub use self::baseline::{BaselineKind, Baselines};
pub use self::comparison::{Answers, Comparison};
pub use self::coverage::{Coverage, IntervalRow};
pub use self::csv::CsvWriter;
pub use self::detection::{Detection, DetectionCurves, OperatingPoint};
pub use self::file::FILE_NAME;
pub use self::influence::Influence;
pub use self::init::StartingWeights;
pub use self::prediction::Prediction;
pub use self::score::{Confusion, Metrics, Score};
pub use self::series::{Outlook, Rolling};
pub use self::summary::{Evaluation, Summary};
pub use self::uncertainty::{
    Calibration, FAR, Familiarity, IntervalRecipe, Intervals, Level, Uncertainty, Unmet, Whitening,
};
pub use self::verdict::{Line, Tone};
use crate::data::{Codec, Dataset, Encoded, RowsMet};
use crate::learn::Network;
use crate::series::Spread;

/// All that prediction needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub columns: Codec,
    pub network: Network,
    pub rows_met: RowsMet,
    /// None until training has ended.
    pub uncertainty: Option<Uncertainty>,
    /// Of a series: each target's errors on the rows that were held out, if any were.
    pub spreads: Vec<Spread>,
}

impl Model {
    /// A network that was trained on `data`.
    pub fn new(data: &Dataset, network: Network) -> Self {
        Self {
            columns: data.codec.clone(),
            network,
            rows_met: data.rows_met.clone(),
            spreads: Vec::new(),
            uncertainty: None,
        }
    }

    pub fn predict(&self, inputs: MatRef<f64>) -> Prediction {
        Prediction::of(&self.network, &self.columns, inputs)
    }

    /// For rows from a table, which in a series come with their history.
    pub fn predict_rows(&self, rows: &Encoded) -> Prediction {
        Prediction::of_history(&self.network, &self.columns, rows.history.as_ref(), false)
            .unwrap_or_else(|| self.predict(rows.inputs.as_ref()))
    }
}
