//! How a model's intervals fared on the test rows.

use serde::{Deserialize, Serialize};

use super::{Level, Model, Prediction};
use crate::data::Part;
use crate::stats::{evenly, mean};

const MOST_ROWS: usize = 20_000;
const MOST_SHOWN: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub level: f64,
    pub rows: usize,
    /// For each target.
    pub held: Vec<usize>,
    pub mean_width: Vec<f64>,
    /// For each target, some of the rows, by rising prediction.
    pub shown: Vec<Vec<IntervalRow>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IntervalRow {
    pub actual: f64,
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
}

impl IntervalRow {
    pub fn holds(&self) -> bool {
        (self.low..=self.high).contains(&self.actual)
    }
}

impl Coverage {
    /// None without test rows, numeric targets or enough rows to have calibrated on.
    pub fn of(model: &Model, test: &Part, predicted: &Prediction) -> Option<Self> {
        let picked: Vec<usize> = evenly(test.rows(), MOST_ROWS).collect();
        let test = test.select(&picked);
        let predicted = predicted.select(&picked);
        let ends = model.intervals(test.inputs.as_ref(), &predicted, Level::USUAL).ok()?;
        let of_target = |target: usize| {
            let row = |row: usize| IntervalRow {
                actual: test.actual[(row, target)],
                predicted: predicted.values[(row, target)],
                low: ends.low[(row, target)],
                high: ends.high[(row, target)],
            };
            let mut rows: Vec<IntervalRow> = (0..test.rows()).map(row).collect();
            rows.sort_by(|a, b| a.predicted.total_cmp(&b.predicted));
            rows
        };
        let all: Vec<Vec<IntervalRow>> = (0..ends.low.ncols()).map(of_target).collect();
        (!all.is_empty() && !test.is_empty()).then(|| Self {
            level: Level::USUAL.share(),
            rows: test.rows(),
            held: all.iter().map(|rows| rows.iter().filter(|row| row.holds()).count()).collect(),
            mean_width: all
                .iter()
                .map(|rows| mean(rows.iter().map(|row| row.high - row.low)))
                .collect(),
            shown: all
                .iter()
                .map(|rows| evenly(rows.len(), MOST_SHOWN).map(|at| rows[at]).collect())
                .collect(),
        })
    }

    pub fn share(&self, target: usize) -> f64 {
        self.held[target] as f64 / self.rows as f64
    }
}
