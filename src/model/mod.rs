//! A trained model: what it predicts, how sure it is, how well it scores, and its file.
//!
//! The main type is [`Model`], a network with the codec that encodes its rows.
//!
//! ```text
//! Model ─► Prediction ─► Answers ─► Comparison ─► Assessment ─┬─► verdict, in words
//!          Baselines ───────┘       of Metrics                └─► Summary, as JSON
//! ```
//!
//! Start with `assessment.rs`, which takes these steps in turn. `uncertainty` adds intervals and
//! calibrated probabilities, `influence` tells what each input does, and `series` holds all that
//! differs for a time series.

mod assessment;
mod baseline;
mod comparison;
mod coverage;
mod detection;
mod diagnosis;
pub mod explore;
pub mod export;
mod file;
mod influence;
mod prediction;
mod quadratic;
mod score;
mod series;
mod significance;
mod starting_weights;
mod summary;
mod uncertainty;
mod verdict;

use faer::{Mat, MatRef};

pub use self::assessment::{Assessment, FoldScores, FreeRun};
pub use self::baseline::{BaselineKind, Baselines};
pub use self::comparison::{Answers, Comparison};
pub use self::coverage::{Coverage, IntervalRow};
pub use self::detection::{Cases, Confusion, Detection, DetectionCurves, OperatingPoint};
pub use self::file::FILE_NAME;
pub use self::influence::{Influence, Shap, Shuffles};
pub use self::prediction::{CsvWriter, Predictions};
pub use self::quadratic::Quadratic;
pub use self::score::{Metrics, Score, Truth};
pub use self::series::{RecordForecast, Rolling};
pub use self::starting_weights::StartingWeights;
pub use self::summary::{EvaluationSummary, Summary};
pub use self::uncertainty::{
    Calibration, CalibrationRows, FAR, Familiarity, IntervalSource, Intervals, Level, TooFewCases,
    Uncertainty, Whitening, check_sensitivity,
};
pub use self::verdict::{Advice, Line, Tone};
use crate::data::{Codec, Dataset, Encoded, RowsMet};
use crate::learn::Network;
use crate::math::forecast::Spread;

/// A trained network with all else that prediction needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Turns rows into the network's inputs, and its outputs into the user's units.
    pub codec: Codec,
    pub network: Network,
    /// The rows that fitted or stopped the weights, and so cannot test them.
    pub rows_met: RowsMet,
    /// None until training has ended.
    pub uncertainty: Option<Uncertainty>,
    /// Of a series: each target's errors on the rows that were held out, if any were.
    pub spreads: Vec<Spread>,
}

impl Model {
    /// The model of a network that was trained on `data`, not yet calibrated.
    pub fn new(data: &Dataset, network: Network) -> Self {
        Self {
            codec: data.codec.clone(),
            network,
            rows_met: data.rows_met.clone(),
            spreads: Vec::new(),
            uncertainty: None,
        }
    }

    /// Predicts each row of encoded `inputs`.
    pub fn predict(&self, inputs: MatRef<f64>) -> Predictions {
        Predictions::of(&self.network, &self.codec, inputs)
    }

    /// Predicts rows from a table, which in a series come with their history.
    pub fn predict_rows(&self, rows: &Encoded) -> Predictions {
        Predictions::of_history(&self.network, &self.codec, rows.history.as_ref(), false)
            .unwrap_or_else(|| self.predict(rows.inputs.as_ref()))
    }

    /// How far the members of a committee or a blend are from agreeing, in a column per target: the
    /// standard deviation of their predictions, or the share of them that name another class. None
    /// for a single network.
    ///
    /// It marks rows that are unlike those in training. It is no interval: it knows nothing of
    /// noise in the target, nor of an error that all the members share.
    pub fn disagreement(&self, inputs: MatRef<f64>) -> Option<Mat<f64>> {
        let members = self.network.member_outputs(inputs)?;
        let agreed = self.predict(inputs).values;
        let has_classes = self.codec.labels().is_some();
        let mut means = Mat::<f64>::zeros(agreed.nrows(), agreed.ncols());
        for (share, outputs) in members {
            let gaps = self.codec.decode(outputs.as_ref()) - &agreed;
            faer::zip!(&mut means, &gaps).for_each(|faer::unzip!(mean, gap)| {
                *mean += share * if has_classes { gap.abs().min(1.0) } else { gap * gap };
            });
        }
        if !has_classes {
            faer::zip!(&mut means).for_each(|faer::unzip!(mean)| *mean = mean.sqrt());
        }
        Some(means)
    }
}
