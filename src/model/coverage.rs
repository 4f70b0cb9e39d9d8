//! How a model's intervals fared on the test rows.

use serde::{Deserialize, Serialize};

use super::{Level, Model, Predictions};
use crate::data::Part;
use crate::math::stats::{evenly, mean};

/// More rows than this hardly move a coverage.
const MOST_ROWS: usize = 20_000;
/// The most rows that are kept to be drawn.
const MOST_SHOWN: usize = 200;

/// How often the intervals held the true value, and how wide they were.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coverage {
    /// The share of rows that they were meant to hold.
    pub level: f64,
    pub rows: usize,
    /// For each target, the number of rows that have a value.
    pub measured: Vec<usize>,
    /// For each target, the number of rows within their interval.
    pub held: Vec<usize>,
    pub mean_width: Vec<f64>,
    /// For each target, some of the rows, by rising prediction.
    pub shown: Vec<Vec<IntervalRow>>,
}

/// One row's true value, its prediction and the ends of its interval.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct IntervalRow {
    pub actual: f64,
    pub predicted: f64,
    pub low: f64,
    pub high: f64,
}

impl IntervalRow {
    /// Whether the true value lies within the interval.
    pub fn holds(&self) -> bool {
        (self.low..=self.high).contains(&self.actual)
    }
}

impl Coverage {
    /// None without test rows, numeric targets or enough rows to have calibrated on.
    pub fn of(model: &Model, test: &Part, predicted: &Predictions) -> Option<Self> {
        let picked: Vec<usize> = evenly(test.rows(), MOST_ROWS).collect();
        let test = test.select(&picked);
        let predicted = predicted.select(&picked);
        let ends = model.intervals(test.inputs.as_ref(), &predicted, Level::USUAL).ok()?;
        if ends.low.ncols() == 0 || test.is_empty() {
            return None;
        }

        let mut coverage = Self {
            level: Level::USUAL.share(),
            rows: test.rows(),
            measured: Vec::new(),
            held: Vec::new(),
            mean_width: Vec::new(),
            shown: Vec::new(),
        };
        for (target, quantity) in model.codec.quantities().iter().enumerate() {
            let row = |row: usize| IntervalRow {
                actual: quantity
                    .nearest(test.actual[(row, target)], predicted.values[(row, target)]),
                predicted: predicted.values[(row, target)],
                low: ends.low[(row, target)],
                high: ends.high[(row, target)],
            };
            let mut rows: Vec<IntervalRow> = (0..test.rows()).map(row).collect();
            rows.retain(|row| !row.actual.is_nan());
            coverage.measured.push(rows.len());
            rows.sort_by(|a, b| a.predicted.total_cmp(&b.predicted));
            coverage.held.push(rows.iter().filter(|row| row.holds()).count());
            coverage.mean_width.push(mean(rows.iter().map(|row| row.high - row.low)));
            coverage.shown.push(evenly(rows.len(), MOST_SHOWN).map(|at| rows[at]).collect());
        }
        (!coverage.measured.contains(&0)).then_some(coverage)
    }

    /// The share of a target's rows that lay within their interval.
    pub fn share(&self, target: usize) -> f64 {
        self.held[target] as f64 / self.measured[target] as f64
    }
}
