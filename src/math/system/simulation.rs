//! A system taken through rows one at a time, and the simulator that keeps several.

use faer::Mat;
use pulp::Simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::{MOST_DELAY, Signals, Stretch, System};
use super::padded::{PaddedMatrix, padded};
use crate::math::net::lanes::{Lanes, registers_mut, vectorised};
use crate::math::net::tanh;
use crate::math::stats::{mean_or_zero, median};

/// A system's weights as three matrices. With z the taps and a 1, the units are a =
/// tanh(`hidden`·z) and the signals are `linear`·z + `mixing`·a.
pub struct WeightMatrices<'a> {
    pub system: &'a System,
    pub hidden: PaddedMatrix,
    pub linear: PaddedMatrix,
    pub mixing: PaddedMatrix,
}

impl<'a> WeightMatrices<'a> {
    /// With the weights `w` in place of the system's own.
    pub fn new(system: &'a System, w: &[f64]) -> Self {
        let units = system.units();
        let signals = system.wiring.signals();
        let width = system.wiring.taps() + 1;
        Self {
            system,
            hidden: PaddedMatrix::from_fn(units, width, |unit, tap| {
                w[system.hidden_weight(unit, tap)]
            }),
            linear: PaddedMatrix::from_fn(signals, width, |s, tap| w[system.linear_weight(s, tap)]),
            mixing: PaddedMatrix::from_fn(signals, units, |s, unit| w[system.unit_weight(s, unit)]),
        }
    }
}

/// A run in progress. Its public fields tell of the last row.
pub struct Simulation<'a> {
    matrices: &'a WeightMatrices<'a>,
    data: Signals<'a>,
    stretch: &'a Stretch,
    /// The signals of the last rows, newest first.
    past: Vec<f64>,
    earlier_inputs: Vec<f64>,
    /// The taps, then a 1.
    pub taps: Vec<f64>,
    pub units: Vec<f64>,
    /// For each signal, 0 if a limit held it and otherwise 1.
    pub is_within_limits: Vec<f64>,
    sums: Vec<f64>,
}

impl<'a> Simulation<'a> {
    /// Before the stretch, inputs and outputs count as having stood at their first values.
    pub fn new(matrices: &'a WeightMatrices<'a>, data: Signals<'a>, stretch: &'a Stretch) -> Self {
        let wiring = &matrices.system.wiring;
        let mut first = vec![0.0; wiring.signals()];
        if stretch.start < stretch.free.start {
            for (output, value) in first[..wiring.outputs].iter_mut().enumerate() {
                let known = data.outputs[(stretch.start, output)];
                *value = if known.is_nan() { 0.0 } else { known };
            }
        }
        Self {
            matrices,
            data,
            stretch,
            past: first.repeat(wiring.depth()),
            earlier_inputs: data.inputs.row(stretch.start).iter().copied().collect(),
            taps: vec![1.0; wiring.taps() + 1],
            units: vec![0.0; padded(matrices.system.units())],
            is_within_limits: vec![1.0; wiring.signals()],
            sums: vec![0.0; padded(wiring.signals())],
        }
    }

    /// Whether the true value of an output corrects the signals on a row.
    #[inline(always)]
    pub fn sees(&self, row: usize, output: usize) -> bool {
        row < self.stretch.free.start && !self.data.outputs[(row, output)].is_nan()
    }

    /// Whether the error of an output counts on a row.
    #[inline(always)]
    pub fn scores(&self, row: usize, output: usize) -> bool {
        row >= self.stretch.free.start && !self.data.outputs[(row, output)].is_nan()
    }

    /// The true value of an output less the run's; NaN where it is not known.
    #[inline(always)]
    pub fn error(&self, row: usize, output: usize) -> f64 {
        self.data.outputs[(row, output)] - self.past[output]
    }

    /// Takes the next row: reads the taps, runs the net, and lets any true outputs correct it.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, row: usize) {
        let WeightMatrices { system, hidden, linear, mixing } = self.matrices;
        let wiring = &system.wiring;
        let signals = wiring.signals();
        let (fed_back, driven) = self.taps.split_at_mut(wiring.feedback.len());
        for (value, tap) in fed_back.iter_mut().zip(&wiring.feedback) {
            *value = self.past[(tap.delay - 1) * signals + tap.source];
        }
        for (value, tap) in driven.iter_mut().zip(&wiring.drive) {
            *value = if row >= self.stretch.start + tap.delay {
                self.data.inputs[(row - tap.delay, tap.source)]
            } else {
                self.earlier_inputs[tap.source]
            };
        }

        self.units.fill(0.0);
        hidden.add_product(simd, &self.taps, &mut self.units);
        for register in registers_mut::<S>(&mut self.units) {
            *register = tanh(Lanes(simd, *register)).1;
        }
        self.sums.fill(0.0);
        linear.add_product(simd, &self.taps, &mut self.sums);
        mixing.add_product(simd, &self.units[..system.units()], &mut self.sums);

        for output in 0..wiring.outputs {
            if self.sees(row, output) {
                let error = self.data.outputs[(row, output)] - self.sums[output];
                self.sums[output] += error;
                for (state, gains) in self.sums[wiring.outputs..].iter_mut().zip(&system.gains) {
                    *state += gains[output] * error;
                }
            }
        }
        let kept = self.past.len() - signals;
        self.past.copy_within(..kept, signals);
        for (signal, &(low, high)) in system.limits.iter().enumerate() {
            let sum = self.sums[signal];
            self.past[signal] = sum.clamp(low, high);
            self.is_within_limits[signal] = f64::from(low <= sum && sum <= high);
        }
    }
}

impl System {
    /// Runs through a stretch, and shows `see` each row with its taps and then its signals.
    /// With `rest`, the inputs have stood at those values for a long time before it.
    pub fn run(
        &self,
        data: Signals,
        stretch: &Stretch,
        rest: Option<&[f64]>,
        see: &mut impl FnMut(usize, &[f64], &[f64]),
    ) {
        let matrices = WeightMatrices::new(self, &self.net.weights);
        let mut simulation = Simulation::new(&matrices, data, stretch);
        if let Some(rest) = rest {
            simulation.past = self.settled(rest).repeat(self.wiring.depth());
            simulation.earlier_inputs = rest.to_vec();
        }
        vectorised!(|simd| {
            for row in stretch.start..stretch.free.end {
                simulation.step(simd, row);
                see(
                    row,
                    &simulation.taps[..self.wiring.taps()],
                    &simulation.past[..self.wiring.signals()],
                );
            }
        });
    }

    /// The signals once the inputs have stood at these values for a long time.
    pub fn settled(&self, inputs: &[f64]) -> Vec<f64> {
        const ROWS: usize = 2000;
        let inputs = faer::Mat::from_fn(ROWS, inputs.len(), |_, input| inputs[input]);
        let outputs = faer::Mat::zeros(0, self.wiring.outputs);
        let data = Signals { inputs: inputs.as_ref(), outputs: outputs.as_ref() };
        let mut last = vec![0.0; self.wiring.signals()];
        self.run(data, &Stretch::whole(0..ROWS), None, &mut |_, _, now| last.copy_from_slice(now));
        last
    }
}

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
