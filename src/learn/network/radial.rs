//! A layer of Gaussian units under a linear one.
//!
//! A unit gives exp(−ln 2 · ‖x − centre‖² / spread²), which is 0.5 at a distance of `spread`.

use std::f64::consts::LN_2;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

/// A radial basis network whose units share one spread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Radial {
    pub inputs: usize,
    pub spread: f64,
    /// A row for each unit.
    pub centres: Vec<Vec<f64>>,
    /// A row for each output, with a weight for each unit.
    pub weights: Vec<Vec<f64>>,
    pub biases: Vec<f64>,
}

impl Radial {
    /// The output of a unit at `centre` for one row of `inputs`.
    pub fn response(spread: f64, centre: &[f64], inputs: MatRef<f64>, row: usize) -> f64 {
        let squares = centre.iter().enumerate().map(|(at, c)| (inputs[(row, at)] - c).powi(2));
        (-LN_2 * squares.sum::<f64>() / (spread * spread)).exp()
    }

    /// The outputs for each row.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let mut outputs = Mat::from_fn(inputs.nrows(), self.biases.len(), |_, k| self.biases[k]);
        for (unit, centre) in self.centres.iter().enumerate() {
            for row in 0..inputs.nrows() {
                let response = Self::response(self.spread, centre, inputs, row);
                for (output, weights) in self.weights.iter().enumerate() {
                    outputs[(row, output)] += weights[unit] * response;
                }
            }
        }
        outputs
    }

    /// Whether its parts fit together and every number is finite.
    pub(super) fn is_sound(&self) -> bool {
        let numbers = self.centres.iter().chain(&self.weights).chain([&self.biases]).flatten();
        self.centres.iter().all(|centre| centre.len() == self.inputs)
            && self.weights.iter().all(|row| row.len() == self.centres.len())
            && self.weights.len() == self.biases.len()
            && self.spread > 0.0
            && numbers.chain([&self.spread]).all(|number| number.is_finite())
    }
}
