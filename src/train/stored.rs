//! A run's progress as its checkpoint holds it. These types fix the format, so that the working
//! types are free to change. A learner and its algorithm have stored forms of their own.
//!
//! Format 1 lacks `folds` and `origin`.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::progress::{FinishedFold, Progress};
use super::state::{Best, Origin, Place, State};
use crate::learn::{Algorithm, AnyLearner, Network};
use crate::model::{Answers, BaselineKind, Prediction};
use crate::protocol::{Milestone, Row, Stop};
use crate::scenario::Limits;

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
    origin: Option<StoredOrigin>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredState {
    learner: AnyLearner,
    algorithm: Algorithm,
    earlier: Vec<Algorithm>,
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
    at: Milestone,
    score: f64,
    network: Network,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredOrigin {
    algorithm: Algorithm,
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
        let state = &mut self.state;
        state
            .earlier
            .iter_mut()
            .chain([&mut state.algorithm])
            .for_each(Algorithm::migrate_from_format_1);
    }
}

impl From<Progress> for StoredProgress {
    fn from(progress: Progress) -> Self {
        let Progress {
            row,
            stop,
            limits,
            applied,
            seconds,
            restarted_at,
            retired,
            state,
            folds,
            origin,
        } = progress;
        let State {
            learner,
            algorithm,
            earlier,
            seed,
            epoch,
            val_fail,
            ceiling,
            scaled_differs,
            best,
        } = state;
        let stored_best = |Best { at, score, network }| StoredBest { at, score, network };
        let best = stored_best(best);
        let stored_origin = |Origin { algorithm, seed, place: Place { step, branch } }| {
            StoredOrigin { algorithm, seed, step, branch }
        };
        Self {
            row,
            stop,
            limits,
            applied,
            seconds,
            restarted_at,
            retired: retired.map(stored_best),
            state: StoredState {
                learner,
                algorithm,
                earlier,
                seed,
                epoch,
                val_fail,
                ceiling,
                scaled_differs,
                best,
            },
            folds: folds.iter().map(|fold| StoredFold::of(fold)).collect(),
            origin: origin.map(stored_origin),
        }
    }
}

impl From<StoredProgress> for Progress {
    fn from(stored: StoredProgress) -> Self {
        let StoredProgress {
            row,
            stop,
            limits,
            applied,
            seconds,
            restarted_at,
            retired,
            state,
            folds,
            origin,
        } = stored;
        let StoredState {
            learner,
            algorithm,
            earlier,
            seed,
            epoch,
            val_fail,
            ceiling,
            scaled_differs,
            best,
        } = state;
        let working_best = |StoredBest { at, score, network }| Best { at, score, network };
        let best = working_best(best);
        let working_origin = |StoredOrigin { algorithm, seed, step, branch }| Origin {
            algorithm,
            seed,
            place: Place { step, branch },
        };
        Self {
            row,
            stop,
            limits,
            applied,
            seconds,
            restarted_at,
            retired: retired.map(working_best),
            state: State {
                learner,
                algorithm,
                earlier,
                seed,
                epoch,
                val_fail,
                ceiling,
                scaled_differs,
                best,
            },
            folds: folds.into_iter().map(|fold| Arc::new(fold.into())).collect(),
            origin: origin.map(working_origin),
        }
    }
}

impl StoredFold {
    fn of(FinishedFold { best_epoch, answers }: &FinishedFold) -> Self {
        let stored = |own: &Prediction| StoredPrediction {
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

impl From<StoredFold> for FinishedFold {
    fn from(StoredFold { best_epoch, lines, units, actual, model, baselines }: StoredFold) -> Self {
        let working = |own: StoredPrediction| Prediction {
            values: matrix(own.values),
            probabilities: own.probabilities.map(matrix),
        };
        let baselines = baselines.into_iter().map(|(kind, own)| (kind, working(own))).collect();
        let answers =
            Answers { lines, units, actual: matrix(actual), model: working(model), baselines };
        Self { best_epoch, answers }
    }
}
