//! A run's progress as its checkpoint holds it. These types fix the format, so that the working
//! types are free to change. A learner and its algorithm have stored forms of their own.
//!
//! Format 1 lacks `folds` and `origin`.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::progress::{FinishedFold, Progress};
use super::state::{Best, Place, StartingPoint, State};
use crate::learn::{AlgorithmChoice, AnyLearner, Network};
use crate::model::{Answers, BaselineKind, Predictions};
use crate::run::protocol::{BestEpoch, Row, Stop};
use crate::run::scenario::Limits;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredProgress {
    row: Row,
    stop: Option<Stop>,
    limits: Limits,
    applied: usize,
    seconds: f64,
    restarted_at: f64,
    retired: Option<StoredBest>,
    state: StoredState,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    folds: Vec<StoredFold>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<StoredStartingPoint>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredState {
    learner: AnyLearner,
    algorithm: AlgorithmChoice,
    earlier: Vec<AlgorithmChoice>,
    seed: u64,
    epoch: u64,
    val_fail: u64,
    ceiling: f64,
    scaled_differs: bool,
    best: StoredBest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBest {
    at: BestEpoch,
    score: f64,
    network: Network,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredStartingPoint {
    algorithm: AlgorithmChoice,
    seed: u64,
    step: u64,
    branch: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredFold {
    best_epoch: u64,
    lines: Vec<u32>,
    units: Vec<u32>,
    actual: Columns,
    model: StoredPrediction,
    baselines: Vec<(BaselineKind, StoredPrediction)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPrediction {
    values: Columns,
    probabilities: Option<Columns>,
}

type Columns = Vec<Vec<f64>>;

fn columns(matrix: &Mat<f64>) -> Columns {
    (0..matrix.ncols()).map(|column| matrix.col_as_slice(column).into()).collect()
}

fn matrix(columns: Columns) -> Mat<f64> {
    let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
    Mat::from_fn(rows, columns.len(), |row, column| columns[column][row])
}

impl StoredProgress {
    pub fn migrate_from_format_1(&mut self) {
        self.state.algorithm.migrate_from_format_1();
        self.state.earlier.iter_mut().for_each(AlgorithmChoice::migrate_from_format_1);
    }
}

/// Converts both ways between a working type and its stored form, field by field.
macro_rules! convert {
    ($working:ident, $stored:ident, $fields:tt) => {
        convert!($working => $stored, $fields);
        convert!($stored => $working, $fields);
    };
    ($from:ident => $to:ident, { $($field:ident),* $(; optional $($optional:ident),*)? $(; each $list:ident)? }) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self {
                    $($field: from.$field.into(),)*
                    $($($optional: from.$optional.map(Into::into),)*)?
                    $($list: from.$list.into_iter().map(Into::into).collect(),)?
                }
            }
        }
    };
}

convert!(Progress, StoredProgress, {
    row, stop, limits, applied, seconds, restarted_at, state; optional retired, origin; each folds
});
convert!(State, StoredState, {
    learner, algorithm, earlier, seed, epoch, val_fail, ceiling, scaled_differs, best
});
convert!(Best, StoredBest, { at, score, network });

impl From<StartingPoint> for StoredStartingPoint {
    fn from(StartingPoint { algorithm, seed, place }: StartingPoint) -> Self {
        Self { algorithm, seed, step: place.step, branch: place.branch }
    }
}

impl From<StoredStartingPoint> for StartingPoint {
    fn from(StoredStartingPoint { algorithm, seed, step, branch }: StoredStartingPoint) -> Self {
        Self { algorithm, seed, place: Place { step, branch } }
    }
}

impl From<Arc<FinishedFold>> for StoredFold {
    fn from(fold: Arc<FinishedFold>) -> Self {
        let FinishedFold { best_epoch, answers } = &*fold;
        let stored = |own: &Predictions| StoredPrediction {
            values: columns(&own.values),
            probabilities: own.probabilities.as_ref().map(columns),
        };
        Self {
            best_epoch: *best_epoch,
            lines: answers.lines.clone(),
            units: answers.units.clone(),
            actual: columns(&answers.actual),
            model: stored(&answers.model),
            baselines: answers.baselines.iter().map(|(kind, own)| (*kind, stored(own))).collect(),
        }
    }
}

impl From<StoredFold> for Arc<FinishedFold> {
    fn from(StoredFold { best_epoch, lines, units, actual, model, baselines }: StoredFold) -> Self {
        let working = |own: StoredPrediction| Predictions {
            values: matrix(own.values),
            probabilities: own.probabilities.map(matrix),
        };
        let baselines = baselines.into_iter().map(|(kind, own)| (kind, working(own))).collect();
        let answers =
            Answers { lines, units, actual: matrix(actual), model: working(model), baselines };
        Arc::new(FinishedFold { best_epoch, answers })
    }
}
