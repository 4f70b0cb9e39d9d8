//! The activations and the losses: their names, and their arithmetic on columns of rows.

use std::fmt;
use std::str::FromStr;

use pulp::Simd;
use serde::{Deserialize, Serialize};

use super::NetError;
use super::exponential::{exp, logistic, tanh};
use super::lanes::{Lanes, registers, registers_mut};

/// What a unit makes of its weighted sum n.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    /// tanh n
    Tansig,
    /// 1 / (1 + exp(−n))
    Logsig,
    /// n
    Purelin,
    /// n clamped to 0..=1
    Satlin,
    /// exp(−n²)
    Gaussian,
    /// max(n, 0)
    Relu,
    /// 1 / (1 + exp(−slope·n))
    SlopedLogsig(f64),
    /// exp(n) / Σ exp(n) over the layer, which must be the last
    Softmax,
    /// 1 when n ≥ 0, else 0. Its slope is 0, so no gradient passes through it.
    Hardlim,
    /// n / (1 + exp(−n))
    Silu,
}

/// What training lowers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    /// The mean over rows and outputs of (target − output)².
    Mse,
    /// The mean over rows of −Σ target·ln(output): the loss of a softmax layer, and of no other.
    CrossEntropy,
}

impl Activation {
    /// The names to offer; aliases such as `tanh` are read too.
    pub const NAMES: &[&str] = &[
        "tansig", "logsig", "purelin", "satlin", "gaussian", "relu", "silu", "softmax", "hardlim",
    ];

    /// Those that suit a hidden layer, the most usual first.
    pub const FOR_HIDDEN: [Self; 7] = [
        Self::Tansig,
        Self::Relu,
        Self::Logsig,
        Self::Gaussian,
        Self::Satlin,
        Self::Purelin,
        Self::Silu,
    ];

    /// Whether its output can fall as its sum rises.
    pub fn can_fall(self) -> bool {
        matches!(self, Self::Gaussian | Self::Silu)
    }

    /// Refuses a slope that is not a positive number.
    pub fn check(&self) -> Result<(), NetError> {
        match *self {
            Self::SlopedLogsig(slope) if !(slope > 0.0 && slope.is_finite()) => {
                Err(NetError::Slope(slope.to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::SlopedLogsig(slope) => return f.pad(&format!("logsig:{slope}")),
            Self::Tansig => "tansig",
            Self::Logsig => "logsig",
            Self::Purelin => "purelin",
            Self::Satlin => "satlin",
            Self::Gaussian => "gaussian",
            Self::Relu => "relu",
            Self::Silu => "silu",
            Self::Softmax => "softmax",
            Self::Hardlim => "hardlim",
        })
    }
}

impl FromStr for Activation {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let name = text.trim().to_lowercase();
        if let Some(("logsig" | "sigmoid" | "logistic", slope)) = name.split_once(':') {
            let slope = slope.trim().parse().map_err(|_| NetError::Slope(slope.into()))?;
            let activation = Self::SlopedLogsig(slope);
            return activation.check().map(|()| activation);
        }
        Ok(match name.as_str() {
            "tansig" | "tanh" => Self::Tansig,
            "logsig" | "sigmoid" | "logistic" => Self::Logsig,
            "purelin" | "linear" | "identity" => Self::Purelin,
            "satlin" => Self::Satlin,
            "gaussian" | "radbas" => Self::Gaussian,
            "relu" | "poslin" => Self::Relu,
            "silu" | "swish" => Self::Silu,
            "softmax" => Self::Softmax,
            "hardlim" | "step" => Self::Hardlim,
            _ => {
                let given = text.into();
                return Err(NetError::Unknown { what: "activation", given, known: Self::NAMES });
            }
        })
    }
}

/// Turns a layer's sums into its outputs, and gives the slope of each. Softmax has no slope of one
/// unit alone, and gives the logarithms of its outputs instead.
#[inline(always)]
pub fn activate<S: Simd>(
    simd: S,
    activation: Activation,
    sums: &mut [f64],
    slopes: &mut [f64],
    height: usize,
) {
    let sums = registers_mut::<S>(sums);
    let slopes = registers_mut::<S>(slopes);
    let zero = Lanes::splat(simd, 0.0);
    let one = Lanes::splat(simd, 1.0);
    // The body makes (output, slope) of a sum n. Each activation gets a loop of its own.
    macro_rules! each {
        (|$n:ident| $body:expr) => {
            for (sum, slope) in sums.iter_mut().zip(slopes) {
                let $n = Lanes(simd, *sum);
                (Lanes(_, *sum), Lanes(_, *slope)) = $body;
            }
        };
    }
    match activation {
        Activation::Tansig => each!(|n| {
            let a = tanh(n);
            (a, (a * -1.0).mul_add(a, 1.0))
        }),
        Activation::Logsig => each!(|n| sloped_logsig(n, 1.0)),
        Activation::SlopedLogsig(slope) => each!(|n| sloped_logsig(n, slope)),
        Activation::Gaussian => each!(|n| {
            let a = exp(zero - n * n);
            (a, n * a * -2.0)
        }),
        Activation::Silu => each!(|n| {
            let gate = logistic(n);
            (n * gate, (n * gate).mul_add(one - gate, gate))
        }),
        Activation::Purelin => each!(|n| (n, one)),
        Activation::Satlin => {
            each!(|n| (n.clamp(0.0, 1.0), zero.if_below(n, n.if_below(1.0, 1.0, 0.0), 0.0)));
        }
        Activation::Relu => each!(|n| (n.if_below(0.0, 0.0, n), zero.if_below(n, 1.0, 0.0))),
        // The clamp makes 1 of any number, but leaves NaN.
        Activation::Hardlim => each!(|n| (n.if_below(0.0, 0.0, n.clamp(1.0, 1.0)), zero)),
        Activation::Softmax => softmax(simd, sums, slopes, height / S::F64_LANES),
    }
}

#[inline(always)]
fn sloped_logsig<S: Simd>(n: Lanes<S>, slope: f64) -> (Lanes<S>, Lanes<S>) {
    let a = logistic(n * slope);
    (a, (Lanes::splat(n.0, 1.0) - a) * a * slope)
}

/// The largest sum is taken from all first, so that nothing overflows, and the logarithms come
/// from the sums, so that they stay finite where an output rounds to 0.
#[inline(always)]
fn softmax<S: Simd>(simd: S, sums: &mut [S::f64s], logs: &mut [S::f64s], height: usize) {
    for row in 0..height {
        let units = (row..sums.len()).step_by(height);
        let mut largest = Lanes(simd, sums[row]);
        for at in units.clone() {
            let sum = Lanes(simd, sums[at]);
            largest = largest.if_below(sum, sum, largest);
        }
        let mut total = Lanes::splat(simd, 0.0);
        for at in units.clone() {
            let shifted = Lanes(simd, sums[at]) - largest;
            let power = exp(shifted);
            sums[at] = power.1;
            logs[at] = shifted.1;
            total = total + power;
        }
        let log_total = total.map(f64::ln);
        for at in units {
            sums[at] = (Lanes(simd, sums[at]) / total).1;
            logs[at] = (Lanes(simd, logs[at]) - log_total).1;
        }
    }
}

/// The columns of the output layer that a loss is made of.
pub struct Outputs<'a> {
    pub values: &'a [f64],
    /// As [`activate`] leaves them.
    pub slopes: &'a [f64],
    /// One column.
    pub row_weights: &'a [f64],
}

/// Adds Σ w·(y − t)² to each output's total, and turns the targets t into w·(y − t)·slope.
#[inline(always)]
pub fn squared_error<S: Simd>(simd: S, outputs: &Outputs, targets: &mut [f64], totals: &mut [f64]) {
    let [values, slopes, weights] = outputs.registers::<S>();
    let targets = registers_mut::<S>(targets);
    for (output, total) in totals.iter_mut().enumerate() {
        let mut squares = Lanes::splat(simd, 0.0);
        for (at, &weight) in (output * weights.len()..).zip(weights) {
            let error = Lanes(simd, values[at]) - Lanes(simd, targets[at]);
            let weighted = error * Lanes(simd, weight);
            squares = weighted.mul_add(error, squares);
            targets[at] = (weighted * Lanes(simd, slopes[at])).1;
        }
        *total += squares.sum();
    }
}

/// Adds −Σ w·t·ln p to each output's total, and turns the targets t, whose sum over a row is 1,
/// into w·(p − t).
#[inline(always)]
pub fn cross_entropy<S: Simd>(simd: S, outputs: &Outputs, targets: &mut [f64], totals: &mut [f64]) {
    let [values, logs, weights] = outputs.registers::<S>();
    let targets = registers_mut::<S>(targets);
    for (output, total) in totals.iter_mut().enumerate() {
        let mut likelihood = Lanes::splat(simd, 0.0);
        for (at, &weight) in (output * weights.len()..).zip(weights) {
            let target = Lanes(simd, targets[at]);
            let weight = Lanes(simd, weight);
            likelihood = (target * weight).mul_add(Lanes(simd, logs[at]), likelihood);
            targets[at] = ((Lanes(simd, values[at]) - target) * weight).1;
        }
        *total -= likelihood.sum();
    }
}

impl Outputs<'_> {
    #[inline(always)]
    fn registers<S: Simd>(&self) -> [&[S::f64s]; 3] {
        [self.values, self.slopes, self.row_weights].map(registers::<S>)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_and_aliases_are_known() {
        for name in Activation::NAMES.iter().chain(&["logsig:2.5"]) {
            assert_eq!(name.parse::<Activation>().unwrap().to_string(), *name);
        }
        for (alias, name) in [("TanH", "tansig"), (" radbas", "gaussian"), ("poslin", "relu")] {
            assert_eq!(alias.parse::<Activation>(), name.parse());
        }
    }

    #[test]
    fn a_bad_name_or_slope_shows_the_way_out() {
        let message = |text: &str| text.parse::<Activation>().unwrap_err().to_string();
        assert!(message("tansg").contains("did you mean `tansig`"));
        for slope in ["logsig:", "logsig:0", "logsig:-1", "logsig:nan", "logsig:inf"] {
            assert!(message(slope).contains("above 0"), "{slope}");
        }
    }
}
