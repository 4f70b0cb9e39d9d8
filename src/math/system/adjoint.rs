//! The gradient of a free run's squared errors, by backpropagation through time.

use super::model::{Signals, Stretch, System};
use super::padded::{PaddedMatrix, padded};
use super::simulation::{Simulation, WeightMatrices};
use crate::math::net::lanes::vectorised;

/// The sum of the squared errors of a stretch, and its gradient.
/// With `moved`, the errors are at those weights, and only the derivatives are at `matrices`.
pub fn squares_and_gradient(
    matrices: &WeightMatrices,
    moved: Option<&WeightMatrices>,
    data: Signals,
    stretch: &Stretch,
) -> (f64, Vec<f64>) {
    let system = matrices.system;
    let wiring = &system.wiring;
    let units = system.units();
    let signals = wiring.signals();
    let width = wiring.taps() + 1;
    let fed_back = wiring.feedback.len();
    let rows = stretch.start..stretch.free.end;

    let from_units =
        PaddedMatrix::from_fn(fed_back, units, |tap, unit| matrices.hidden.column(tap)[unit]);
    let from_signals =
        PaddedMatrix::from_fn(fed_back, signals, |tap, s| matrices.linear.column(tap)[s]);
    let to_units = PaddedMatrix::from_fn(units, signals, |unit, s| matrices.mixing.column(unit)[s]);
    let mut by_hidden = PaddedMatrix::zeros(units, width);
    let mut by_linear = PaddedMatrix::zeros(signals, width);
    let mut by_mixing = PaddedMatrix::zeros(signals, units);

    let mut simulation = Simulation::new(matrices, data, stretch);
    let mut moved = moved.map(|moved| Simulation::new(moved, data, stretch));
    let mut squares = 0.0;
    let record_size = width + units + signals;
    let mut records = Vec::with_capacity(rows.len() * record_size);
    // The derivative of the sum by each row's signals.
    let mut by_signals = vec![0.0; rows.len() * signals];
    let mut signal_deltas = vec![0.0; padded(signals)];
    let mut unit_deltas = vec![0.0; padded(units)];
    let mut tap_deltas = vec![0.0; padded(fed_back)];
    vectorised!(|simd| {
        // Forward, keeping what the way back needs of each row.
        for (at, row) in rows.clone().enumerate() {
            simulation.step(simd, row);
            records.extend_from_slice(&simulation.taps);
            records.extend_from_slice(&simulation.units[..units]);
            records.extend_from_slice(&simulation.is_within_limits);
            if let Some(moved) = &mut moved {
                moved.step(simd, row);
            }
            for output in 0..wiring.outputs {
                let error = moved.as_ref().unwrap_or(&simulation).error(row, output);
                if simulation.scores(row, output) {
                    squares += error * error;
                    by_signals[at * signals + output] = -2.0 * error;
                }
            }
        }
        // Back, from the last row to the first.
        for (at, record) in records.chunks_exact(record_size).enumerate().rev() {
            let (taps, rest) = record.split_at(width);
            let (activations, is_within_limits) = rest.split_at(units);
            for signal in 0..signals {
                signal_deltas[signal] =
                    by_signals[at * signals + signal] * is_within_limits[signal];
            }
            for output in 0..wiring.outputs {
                if simulation.sees(rows.start + at, output) {
                    let states = signal_deltas[wiring.outputs..].iter().zip(&system.gains);
                    signal_deltas[output] =
                        -states.map(|(d, gains)| d * gains[output]).sum::<f64>();
                }
            }
            unit_deltas.fill(0.0);
            to_units.add_product(simd, &signal_deltas[..signals], &mut unit_deltas);
            for (delta, a) in unit_deltas.iter_mut().zip(activations) {
                *delta *= 1.0 - a * a;
            }
            by_hidden.add_outer(simd, &unit_deltas, taps);
            by_linear.add_outer(simd, &signal_deltas, taps);
            by_mixing.add_outer(simd, &signal_deltas, activations);

            tap_deltas.fill(0.0);
            from_units.add_product(simd, &unit_deltas[..units], &mut tap_deltas);
            from_signals.add_product(simd, &signal_deltas[..signals], &mut tap_deltas);
            for (tap, delta) in wiring.feedback.iter().zip(&tap_deltas) {
                if let Some(then) = at.checked_sub(tap.delay) {
                    by_signals[then * signals + tap.source] += delta;
                }
            }
        }
    });

    (squares, in_weight_order(system, &by_hidden, &by_linear, &by_mixing))
}

/// The derivatives by each of the three matrices, as one vector in the order of the net's weights.
fn in_weight_order(
    system: &System,
    by_hidden: &PaddedMatrix,
    by_linear: &PaddedMatrix,
    by_mixing: &PaddedMatrix,
) -> Vec<f64> {
    let units = system.units();
    let signals = system.wiring.signals();
    let width = system.wiring.taps() + 1;
    let mut gradient = vec![0.0; system.wiring.weight_count(units)];
    for tap in 0..width {
        for unit in 0..units {
            gradient[system.hidden_weight(unit, tap)] = by_hidden.column(tap)[unit];
        }
        for signal in 0..signals {
            gradient[system.linear_weight(signal, tap)] = by_linear.column(tap)[signal];
        }
    }
    for unit in 0..units {
        for signal in 0..signals {
            gradient[system.unit_weight(signal, unit)] = by_mixing.column(unit)[signal];
        }
    }
    gradient
}
