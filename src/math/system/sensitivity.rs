//! The Jacobian of a free run, by carrying the signals' derivatives forward in time:
//!
//! ```text
//! ds(t)/dw = ∂net/∂w + Σ over feedback taps of ∂net/∂tap · ds(t − delay)/dw
//! ```
//!
//! Williams and Zipser, "A learning algorithm for continually running fully recurrent neural
//! networks", 1989.

use pulp::Simd;

use super::model::{Signals, Stretch};
use super::padded::padded;
use super::simulation::{Simulation, WeightMatrices};
use crate::math::net::lanes::{Lanes, registers, registers_mut, vectorised};
use crate::math::vector::add;

/// Registers that are summed side by side, so that no addition waits for the one before.
const UNROLLED: usize = 4;

/// Shows `see` the derivatives and the error of each output on each free row. Both are 0
/// where the output is not known.
pub fn each_derivative(
    matrices: &WeightMatrices,
    data: Signals,
    stretch: &Stretch,
    see: &mut dyn FnMut(&[f64], f64),
) {
    let wiring = &matrices.system.wiring;
    let weights = wiring.weight_count(matrices.system.units());
    let zeros = vec![0.0; weights];
    let mut simulation = Simulation::new(matrices, data, stretch);
    let mut derivatives = Derivatives::new(matrices);
    vectorised!(|simd| {
        for row in stretch.start..stretch.free.end {
            simulation.step(simd, row);
            derivatives.step(simd, &simulation, row);
            if row < stretch.free.start {
                continue;
            }
            for output in 0..wiring.outputs {
                if data.outputs[(row, output)].is_nan() {
                    see(&zeros, 0.0);
                } else {
                    see(&derivatives.now[output][..weights], simulation.error(row, output));
                }
            }
        }
    });
}

/// The derivatives of the signals by every weight.
struct Derivatives<'a> {
    matrices: &'a WeightMatrices<'a>,
    /// A vector for each signal, on the last row.
    now: Vec<Vec<f64>>,
    /// The same for the rows before it, newest first.
    past: std::collections::VecDeque<Vec<Vec<f64>>>,
    /// For each signal and each hidden weight, the signal's weight on that weight's unit.
    mixing: Vec<Vec<f64>>,
    /// For each hidden weight, the derivative of its unit by it.
    by_hidden: Vec<f64>,
    /// For each feedback tap, the derivative of each signal by it.
    by_taps: Vec<f64>,
    unit_slopes: Vec<f64>,
}

impl<'a> Derivatives<'a> {
    fn new(matrices: &'a WeightMatrices<'a>) -> Self {
        let system = matrices.system;
        let wiring = &system.wiring;
        let width = wiring.taps() + 1;
        let length = wiring.weight_count(system.units()).next_multiple_of(padded(1) * UNROLLED);
        let now = vec![vec![0.0; length]; wiring.signals()];
        let mut mixing = now.clone();
        for (signal, mixing) in mixing.iter_mut().enumerate() {
            for (unit, weights) in mixing.chunks_mut(width).take(system.units()).enumerate() {
                weights.fill(matrices.mixing.column(unit)[signal]);
            }
        }
        Self {
            matrices,
            past: vec![now.clone(); wiring.depth()].into(),
            now,
            mixing,
            by_hidden: vec![0.0; length],
            by_taps: vec![0.0; wiring.feedback.len() * padded(wiring.signals())],
            unit_slopes: vec![0.0; system.units()],
        }
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, simulation: &Simulation, row: usize) {
        let system = self.matrices.system;
        let wiring = &system.wiring;
        let units = &simulation.units[..system.units()];
        let oldest = self.past.pop_back().expect("the depth is at least 1");
        self.past.push_front(std::mem::replace(&mut self.now, oldest));

        for (weights, a) in self.by_hidden.chunks_exact_mut(simulation.taps.len()).zip(units) {
            for (weight, tap) in weights.iter_mut().zip(&simulation.taps) {
                *weight = (1.0 - a * a) * tap;
            }
        }
        let height = padded(wiring.signals());
        for (tap, by_tap) in self.by_taps.chunks_exact_mut(height).enumerate() {
            let weights = self.matrices.hidden.column(tap);
            for ((slope, a), weight) in self.unit_slopes.iter_mut().zip(units).zip(weights) {
                *slope = (1.0 - a * a) * weight;
            }
            by_tap.copy_from_slice(self.matrices.linear.column(tap));
            self.matrices.mixing.add_product(simd, &self.unit_slopes, by_tap);
        }
        for signal in 0..wiring.signals() {
            self.carry(simd, signal);
            let now = &mut self.now[signal];
            add(&mut now[system.unit_weight(signal, 0)..], 1.0, units);
            let (taps, _) = simulation.taps.split_at(wiring.taps());
            add(&mut now[system.linear_weight(signal, 0)..], 1.0, taps);
            now[system.linear_weight(signal, taps.len())] += 1.0;
        }

        let (outputs, states) = self.now.split_at_mut(wiring.outputs);
        for (output, now) in outputs.iter_mut().enumerate() {
            if simulation.sees(row, output) {
                for (state, gains) in states.iter_mut().zip(&system.gains) {
                    add(state, -gains[output], now);
                }
                now.fill(0.0);
            }
        }
        for (now, &is_within_limits) in self.now.iter_mut().zip(&simulation.is_within_limits) {
            if is_within_limits == 0.0 {
                now.fill(0.0);
            }
        }
    }

    /// Overwrites a signal's derivatives with what comes through the hidden units and the past.
    #[inline(always)]
    fn carry<S: Simd>(&mut self, simd: S, signal: usize) {
        let wiring = &self.matrices.system.wiring;
        let height = padded(wiring.signals());
        let mixing = registers::<S>(&self.mixing[signal]).as_chunks::<UNROLLED>().0;
        let by_hidden = registers::<S>(&self.by_hidden).as_chunks::<UNROLLED>().0;
        let now = registers_mut::<S>(&mut self.now[signal]).as_chunks_mut::<UNROLLED>().0;
        for ((now, mixing), by_hidden) in now.iter_mut().zip(mixing).zip(by_hidden) {
            for i in 0..UNROLLED {
                now[i] = (Lanes(simd, mixing[i]) * Lanes(simd, by_hidden[i])).1;
            }
        }
        for (tap, by_tap) in wiring.feedback.iter().zip(self.by_taps.chunks_exact(height)) {
            let earlier = &self.past[tap.delay - 1][tap.source];
            let earlier = registers::<S>(earlier).as_chunks::<UNROLLED>().0;
            let factor = Lanes::splat(simd, by_tap[signal]);
            for (now, earlier) in now.iter_mut().zip(earlier) {
                for i in 0..UNROLLED {
                    now[i] = Lanes(simd, earlier[i]).mul_add(factor, Lanes(simd, now[i])).1;
                }
            }
        }
    }
}
