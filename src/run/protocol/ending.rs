//! What a viewer is told once training has ended.

use serde::{Deserialize, Serialize};

use super::{Advice, Coverage, DetectionCurves, Influence, Line};

/// The verdict on the branch on show, and the figures behind it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    /// Why training stopped, in a sentence.
    pub reason: Line,
    pub verdict: Vec<Line>,
    /// None for a network that is not judged against baselines.
    pub judged_errors: Option<JudgedErrors>,
    pub advice: Option<Advice>,
    /// How much each input matters, and how the answer responds to it.
    pub influences: Vec<Influence>,
    /// How often the prediction intervals held the test rows.
    pub coverage: Option<Coverage>,
    /// For two classes, on the rows that `scored_on` names.
    pub detection: Option<DetectionCurves>,
    pub scored_on: String,
    /// The saved model, where it is a better one from an earlier branch.
    pub earlier: Option<EarlierBest>,
}

/// The errors that the verdict rests on. Each is an RMSE, or the share of rows in the wrong class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JudgedErrors {
    /// What the score is for, such as `new subjects`, where that is more than new rows.
    pub question: Option<String>,
    /// Which rows they are of, such as `Test`.
    pub split: String,
    pub rows: usize,
    /// For each target.
    pub errors: Vec<f64>,
    pub r2: Vec<Option<f64>>,
    /// Each baseline's short name, and its error for each target.
    pub baselines: Vec<(String, Vec<f64>)>,
}

/// The verdict on a better model than the branch on show has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlierBest {
    pub algorithm: String,
    pub reason: Line,
    pub verdict: Vec<Line>,
}

impl Ending {
    /// The reason and the verdict for the model that is saved.
    pub fn of_saved_model(&self) -> (&Line, &[Line]) {
        match &self.earlier {
            Some(earlier) => (&earlier.reason, &earlier.verdict),
            None => (&self.reason, &self.verdict),
        }
    }
}
