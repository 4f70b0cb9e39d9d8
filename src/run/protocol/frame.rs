//! A run as a viewer sees it: what never changes, how things stand now, and how it ended.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Advice, Coverage, DataReport, DetectionCurves, Influence, LessonStep, Line, OptionValues,
    PerSplit, Row, Snapshot, Stop, Timeline,
};
use crate::learn::LossKind;
use crate::setting::SettingValue;

/// What never changes in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunInfo {
    pub name: String,
    pub title: String,
    pub about: String,
    pub lesson: Vec<LessonStep>,
    pub answer_kind: AnswerKind,
    /// The loss as a chart names it, such as `MSE`.
    pub loss: String,
    pub loss_kind: LossKind,
    /// The network's own inputs and outputs, which label its weights.
    pub features: Vec<String>,
    pub outputs: Vec<String>,
    pub targets: Vec<String>,
    /// The classes; empty for any other kind of answer.
    pub labels: Vec<String>,
    /// How many rows each split has.
    pub rows: PerSplit<usize>,
    /// How the data was read.
    pub report: DataReport,
    /// The choices that were made for the user, each with its reason.
    pub defaults: Vec<String>,
    /// Those that the run can switch to.
    pub algorithms: Vec<Choice>,
    /// None where there is nothing to edit.
    pub options: Option<OptionValues>,
}

/// What kind of answer the network gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AnswerKind {
    Regression,
    Classification,
    Series,
}

/// An entry of a menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    pub about: String,
}

/// All that a viewer needs to draw a run as it is now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub status: Status,
    pub timeline: Timeline,
    pub marks: Vec<ChangeMark>,
    /// The best of the branch on show.
    pub branch_best: BestEpoch,
    /// A linear fit's loss on the rows that choose the best epoch, once it is known.
    pub linear_loss: Option<f64>,
    /// Of the present weights while training goes on, and of the branch's best once it has ended.
    pub snapshot: Arc<Snapshot>,
    pub ending: Option<Arc<Ending>>,
}

/// The small part of a frame: the latest epoch and the settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub phase: Phase,
    /// Of the network's layers, from the inputs to the outputs.
    pub sizes: Vec<usize>,
    /// The model in a word, such as `8-20-1` or `forecaster`.
    pub outline: String,
    pub algorithm: String,
    /// The stage before training proper, while it lasts.
    pub prelude: Option<String>,
    /// The algorithm's.
    pub settings: Vec<SettingValue>,
    /// A few words to show beside them.
    pub remark: Option<String>,
    /// The stop rules' settings, and the pace.
    pub limits: Vec<SettingValue>,
    pub row: Row,
    /// Over all branches.
    pub best: BestEpoch,
    /// To the limits on epochs and time, at the present speed; none until that is known.
    pub seconds_left: Option<u64>,
    /// Why the run cannot be saved just now.
    pub trouble: Option<String>,
    /// Why the run takes no commands from here.
    pub read_only: Option<String>,
}

/// Whether a run is going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Training,
    Paused,
    Ended(Stop),
}

/// Where the best weights were found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BestEpoch {
    pub step: u64,
    pub branch: u64,
    pub epoch: u64,
    pub losses: PerSplit,
    /// The loss that made it the best, on the chart's scale: validation if there is any.
    pub criterion: f64,
}

/// A live change, at the last epoch before it held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeMark {
    pub epoch: u64,
    pub label: String,
}

impl Status {
    /// A setting of the algorithm or of the stop rules.
    pub fn setting(&self, name: &str) -> Option<&SettingValue> {
        self.settings.iter().chain(&self.limits).find(|current| current.setting.name == name)
    }

    /// Whether the network was whole before any epoch, as a blend is, and so has no history to draw.
    pub fn took_no_epochs(&self) -> bool {
        self.phase == Phase::Ended(Stop::NoStep) && self.row.step == 0
    }

    /// The present value of such a setting.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.setting(name).map(|current| current.value)
    }
}

/// The verdict on the branch on show, and the figures behind it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    /// Why training stopped, in a sentence.
    pub reason: Line,
    pub verdict: Vec<Line>,
    /// Of the model that is kept, as the verdict measures them.
    pub losses: PerSplit,
    /// None for a network that is not judged against baselines.
    pub judged_errors: Option<JudgedErrors>,
    pub advice: Option<Advice>,
    /// How much each input matters, and how the answer responds to it.
    pub influences: Vec<Influence>,
    /// The rows that importance is judged on, such as `validation`.
    #[serde(default)]
    pub shuffled_on: String,
    /// How often the prediction intervals held the test rows.
    pub coverage: Option<Coverage>,
    /// For two classes, on the rows that `scored_on` names.
    pub detection: Option<DetectionCurves>,
    pub scored_on: String,
    /// The saved model, where it is a better one from an earlier branch.
    pub earlier: Option<EarlierBest>,
}

/// The errors that the verdict rests on. Each is an RMSE, or of classes a log loss.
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
    /// Of classes.
    pub accuracy: Option<f64>,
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
