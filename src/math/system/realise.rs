//! A linear state-space model from data, as the start of a state-space net.
//!
//! ```text
//! x(t + 1) = A·x(t) + B·u(t)        y(t) = C·x(t) + D·u(t)
//! ```
//!
//! 1. The impulse response of an ARX model is given that many states (Juang
//!    and Pappa, "An eigensystem realization algorithm", 1985).
//! 2. That is refined on the free run.
//! 3. The states are made uncorrelated and of one size, so that tanh units can start on them.
//! 4. A Kalman filter's steady gain lets true outputs correct them during a warm-up.

use faer::{Mat, MatRef};

use super::arx::WIDE_MARGIN;
use super::identification::Identification;
use super::model::{System, Tap, Wiring};
use crate::cancel::Cancelled;
use crate::math::linalg::{Cholesky, Lu, Svd, add_to_diagonal, centred, gram, product, to_rows};
use crate::math::net::Net;
use crate::math::stats::mean_or_zero;

/// The states' standard deviation, like that of a column scaled to ±1.
const STATE_SIZE: f64 = 0.4;
/// Far beyond any state of a sound run.
const STATE_LIMIT: f64 = 1e3;
const REFINING_EPOCHS: usize = 30;

/// [C D; A B], then a column of biases.
type StateMatrices = Mat<f64>;

impl Identification<'_> {
    /// A linear model with this many states, driven by these taps.
    pub fn state_space(&self, states: usize, drive: Vec<Tap>) -> Result<System, Cancelled> {
        let outputs = self.data.outputs.ncols();
        let wiring = Wiring { drive, ..Wiring::state_space(outputs, states, &[]) };
        let mut limits = self.output_limits(WIDE_MARGIN);
        limits.resize(wiring.signals(), (-STATE_LIMIT, STATE_LIMIT));
        let linear = self.realisation(&wiring);
        let mut system =
            System { net: net_of(&wiring, &linear), wiring, gains: Vec::new(), limits };
        system.gains = observer_gains(&system, self.warm_up);
        self.whiten(&mut system);
        self.refine(&mut system, REFINING_EPOCHS)?;
        self.whiten(&mut system);
        Ok(system)
    }

    /// The matrices from the SVD of the impulse response's Hankel matrix, with biases to suit the
    /// means.
    fn realisation(&self, wiring: &Wiring) -> StateMatrices {
        let Wiring { outputs, states, .. } = *wiring;
        let inputs = wiring.drive.len();
        let blocks = (120 / outputs.max(inputs)).clamp(states + 1, 60.max(states + 1));
        let response = self.impulse_response(wiring, 2 * blocks + 1);
        let hankel = |shift: usize| {
            Mat::from_fn(blocks * outputs, blocks * inputs, |i, j| {
                response[i / outputs + j / inputs + shift][(i % outputs, j % inputs)]
            })
        };
        let mut linear = Mat::zeros(wiring.signals(), wiring.taps() + 1);
        linear.get_mut(..outputs, states..wiring.taps()).copy_from(&response[0]);
        if let Some(svd) = Svd::of(hankel(1)) {
            let floor = 1e-9 * svd.values[0] + 1e-30;
            let root = |state: usize| svd.values[state].max(floor).sqrt();
            let left = svd.u.subcols(0, states);
            let right = svd.v.subcols(0, states);
            let shifted = product(product(left.transpose(), hankel(2)), right);
            let a = Mat::from_fn(states, states, |i, j| shifted[(i, j)] / (root(i) * root(j)));
            let b = Mat::from_fn(states, inputs, |i, j| root(i) * right[(j, i)]);
            let c = Mat::from_fn(outputs, states, |i, j| left[(i, j)] * root(j));
            linear.get_mut(outputs.., ..states).copy_from(&a / spectral_radius(&a).max(1.0));
            linear.get_mut(outputs.., states..wiring.taps()).copy_from(b);
            linear.get_mut(..outputs, ..states).copy_from(c);
        }

        // With the inputs at their means, the states stay at 0 and the outputs at their means.
        let mean_of = |values: MatRef<f64>, column: usize| {
            let known = self.fitted_rows().map(|(row, _)| values[(row, column)]);
            let known: Vec<f64> = known.filter(|value| !value.is_nan()).collect();
            mean_or_zero(&known)
        };
        let centre: Vec<f64> =
            wiring.drive.iter().map(|tap| mean_of(self.data.inputs, tap.source)).collect();
        for signal in 0..wiring.signals() {
            let level = if signal < outputs { mean_of(self.data.outputs, signal) } else { 0.0 };
            let driven: f64 = (0..inputs).map(|j| linear[(signal, states + j)] * centre[j]).sum();
            linear[(signal, wiring.taps())] = level - driven;
        }
        linear
    }

    /// For each row after an impulse, outputs × input taps. It is that of an ARX model with no more
    /// poles than states, as spare ones ring and mislead the units.
    fn impulse_response(&self, wiring: &Wiring, rows: usize) -> Vec<Mat<f64>> {
        let outputs = wiring.outputs;
        let longest = wiring.states.div_ceil(outputs);
        let order = (1..=longest).rfind(|&order| self.affords(order)).unwrap_or(1);
        let later = |tap: &Tap| {
            let Tap { source, delay } = *tap;
            (delay..=delay + order).map(move |delay| Tap { source, delay })
        };
        let drive = wiring.drive.iter().flat_map(later).collect();
        let arx = self.arx(Wiring { drive, ..Wiring::narx(outputs, order, &[]) });
        let weights = arx.linear_part();
        let mut response: Vec<Mat<f64>> = Vec::new();
        for row in 0..rows {
            let next = Mat::from_fn(outputs, wiring.drive.len(), |output, input| {
                let (fed_back, driven) = weights[output].split_at(outputs * order);
                let direct = if row <= order { driven[input * (order + 1) + row] } else { 0.0 };
                let taps = arx.wiring.feedback.iter().zip(fed_back);
                let echoes = taps.filter(|(tap, _)| tap.delay <= row);
                let echo =
                    |(tap, w): (&Tap, &f64)| w * response[row - tap.delay][(tap.source, input)];
                (direct + echoes.map(echo).sum::<f64>()).clamp(-1e6, 1e6)
            });
            response.push(next);
        }
        response
    }

    /// Changes the states' coordinates, and nothing of the outputs: x = mean + L·new.
    fn whiten(&self, system: &mut System) {
        let Wiring { outputs, states, .. } = system.wiring;
        let (means, covariance) = self.tap_moments(system);
        let mut covariance = covariance.get(..states, ..states).to_owned();
        let floor = 1e-8 * covariance.norm_max() + 1e-20;
        add_to_diagonal(&mut covariance, floor);
        let Some(factor) = Cholesky::of(covariance) else { return };
        let from_new = factor.lower() / STATE_SIZE;
        let to_new = Lu::of(from_new.clone()).inverse();

        let mut linear = linear_of(system);
        let bias = system.wiring.taps();
        for signal in 0..system.wiring.signals() {
            let shift: f64 = (0..states).map(|j| linear[(signal, j)] * means[j]).sum();
            linear[(signal, bias)] += shift - signal.checked_sub(outputs).map_or(0.0, |i| means[i]);
        }
        let on_states = product(linear.get(.., ..states), from_new);
        linear.get_mut(.., ..states).copy_from(on_states);
        let of_states = product(to_new, linear.get(outputs.., ..));
        linear.get_mut(outputs.., ..).copy_from(of_states);
        if linear.is_all_finite() {
            system.net = net_of(&system.wiring, &linear);
            system.gains = observer_gains(system, self.warm_up);
        }
    }

    /// The means and the covariance of a system's taps, as it runs free.
    pub(super) fn tap_moments(&self, system: &System) -> (Vec<f64>, Mat<f64>) {
        let taps = system.wiring.taps();
        let mut rows = Vec::new();
        for stretch in &self.thinned(5000).stretches {
            system.run(self.data, stretch, None, &mut |row, values, _| {
                if row >= stretch.free.start {
                    rows.extend_from_slice(values);
                }
            });
        }
        let count = rows.len() / taps;
        let (centred, means) = centred(MatRef::from_row_major_slice(&rows, count, taps));
        (means, gram(centred) / count.max(1) as f64)
    }
}

fn linear_of(system: &System) -> StateMatrices {
    let rows = system.linear_part();
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j])
}

fn net_of(wiring: &Wiring, linear: &StateMatrices) -> Net {
    wiring.net(&[], &to_rows(linear))
}

/// The limit of ‖Aⁿ‖^(1/n), by squaring.
fn spectral_radius(a: &Mat<f64>) -> f64 {
    let mut power = a.clone();
    let mut logarithm = 0.0;
    for squarings in 0..24 {
        let size = power.norm_l2();
        if size == 0.0 {
            return 0.0;
        }
        logarithm += size.ln() / f64::from(1 << squarings);
        let scaled = &power / size;
        power = product(&scaled, &scaled);
    }
    logarithm.exp()
}

/// The weakest gain under which a wrong first state dies away within the warm-up. A stronger one
/// would pour the model's own errors into its states.
fn observer_gains(system: &System, warm_up: usize) -> Vec<Vec<f64>> {
    let Wiring { outputs, states, .. } = system.wiring;
    let linear = linear_of(system);
    let a = linear.get(outputs.., ..states);
    let c = linear.get(..outputs, ..states);
    let mut gains = Mat::zeros(states, outputs);
    for noise in [1e4, 1e3, 1e2, 1e1, 1.0] {
        if spectral_radius(&(a - product(&gains, c))).powf(warm_up as f64) <= 0.03 {
            break;
        }
        gains = kalman_gains(a, c, noise * c.squared_norm_l2() / outputs as f64 + 1e-12);
    }
    if !gains.is_all_finite() {
        gains.fill(0.0);
    }
    to_rows(gains)
}

/// K = A·P·Cᵀ·(C·P·Cᵀ + noise·I)⁻¹, where P = (A − K·C)·P·Aᵀ + I.
fn kalman_gains(a: MatRef<f64>, c: MatRef<f64>, noise: f64) -> Mat<f64> {
    let (outputs, states) = c.shape();
    let mut p = Mat::<f64>::identity(states, states);
    let mut gains = Mat::zeros(states, outputs);
    for _ in 0..100 {
        let mut innovation = product(product(c, &p), c.transpose());
        add_to_diagonal(&mut innovation, noise);
        gains = product(product(product(a, &p), c.transpose()), Lu::of(innovation).inverse());
        p = product(product(a - product(&gains, c), &p), a.transpose());
        add_to_diagonal(&mut p, 1.0);
    }
    gains
}
