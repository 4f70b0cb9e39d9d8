//! One system or several, as they are kept and used.

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::{MOST_DELAY, System};
use super::signals::{Signals, Stretch};
use crate::math::stats::{mean_or_zero, median};

/// Systems that each run free by themselves. The answer is their median, which one that goes
/// astray does not move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Simulator {
    pub members: Vec<System>,
    /// The linear model that they are judged against.
    pub arx: System,
    /// The rows of true outputs that a run starts from, where there are so many.
    pub warm_up: usize,
    /// Where the inputs stand before a run that has no true outputs to start from.
    pub rest: Vec<f64>,
}

impl Simulator {
    /// The outputs on the free rows.
    pub fn simulate(&self, data: Signals, stretch: &Stretch) -> Mat<f64> {
        let runs: Vec<_> =
            self.members.iter().map(|system| self.run(system, data, stretch)).collect();
        let mut values = vec![0.0; runs.len()];
        Mat::from_fn(stretch.free.len(), self.arx.wiring.outputs, |row, output| {
            for (value, run) in values.iter_mut().zip(&runs) {
                *value = run[(row, output)];
            }
            median(&mut values)
        })
    }

    /// Each output's mean squared error over some stretches.
    pub fn losses(&self, data: Signals, stretches: &[Stretch]) -> Vec<f64> {
        let runs: Vec<_> =
            stretches.par_iter().map(|stretch| self.simulate(data, stretch)).collect();
        let loss = |output: usize| {
            let mut squares = Vec::new();
            for (stretch, run) in stretches.iter().zip(&runs) {
                for (at, row) in stretch.free.clone().enumerate() {
                    let actual = data.outputs[(row, output)];
                    if !actual.is_nan() {
                        squares.push((actual - run[(at, output)]).powi(2));
                    }
                }
            }
            mean_or_zero(&squares)
        };
        (0..data.outputs.ncols()).map(loss).collect()
    }

    /// The outputs of the linear model on the free rows.
    pub fn simulate_arx(&self, data: Signals, stretch: &Stretch) -> Mat<f64> {
        self.run(&self.arx, data, stretch)
    }

    fn run(&self, system: &System, data: Signals, stretch: &Stretch) -> Mat<f64> {
        let mut outputs = Mat::zeros(stretch.free.len(), system.wiring.outputs);
        let rest = (stretch.start == stretch.free.start).then_some(&self.rest[..]);
        system.run(data, stretch, rest, &mut |row, _, signals| {
            if let Some(row) = row.checked_sub(stretch.free.start) {
                for (y, signal) in outputs.row_mut(row).iter_mut().zip(signals) {
                    *y = *signal;
                }
            }
        });
        outputs
    }

    /// For one that was loaded: whether its parts fit together and every number is finite.
    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        !self.members.is_empty()
            && self.members.iter().chain([&self.arx]).all(|system| system.fits(inputs, outputs))
            && self.warm_up <= MOST_DELAY
            && self.rest.len() == inputs
            && self.rest.iter().all(|value| value.is_finite())
    }
}
