//! The arithmetic of `--float32`, as the C export does it.

use serde::Serialize;

use crate::data::stage::{Formula, Function};
use crate::math::vector::{dot, squared_distance};

/// tanh x = x · P(x²) / Q(x²), up to [`TANH_LIMIT`]. These are P and Q, from the highest power
/// down: a minimax fit of the relative error, which rounding raises to 4e-7. On a microcontroller
/// it takes a fraction of the time and the flash of the C library's `tanhf`.
pub const TANH: [[f64; 5]; 2] = [
    [1.3419825e-8, 2.0661264e-5, 0.0034989961, 0.1338398, 1.0],
    [7.8047304e-7, 0.00032910384, 0.025890207, 0.467173, 1.0],
];
/// From here on, tanh is 1 in single precision.
pub const TANH_LIMIT: f64 = 9.0;

/// The numbers that an export computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Precision {
    #[default]
    Double,
    Single,
}

impl Precision {
    /// The nearest such number. No other becomes 0 or infinite, as it may be a limit that keeps a
    /// logarithm or a square finite.
    pub fn round(self, value: f64) -> f64 {
        if self == Self::Double || value == 0.0 {
            return value;
        }
        (value.abs() as f32).clamp(f32::MIN_POSITIVE, f32::MAX).copysign(value as f32).into()
    }

    /// A formula's value, given each operand's.
    pub fn value(self, formula: &Formula, operand: &impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Double => formula.value(operand, &Function::of),
            Self::Single => formula.value(operand, &single_call),
        }
    }

    /// start + a·b
    pub fn add_dot(self, start: f64, a: &[f64], b: &[f64]) -> f64 {
        let add = |sum: f32, (&a, &b): (&f64, &f64)| sum + a as f32 * b as f32;
        match self {
            Self::Double => start + dot(a, b),
            Self::Single => a.iter().zip(b).fold(start as f32, add).into(),
        }
    }

    /// ‖a − b‖²
    pub fn squared_distance(self, a: &[f64], b: &[f64]) -> f64 {
        let square = |(&a, &b): (&f64, &f64)| (a as f32 - b as f32).powi(2);
        match self {
            Self::Double => squared_distance(a, b),
            Self::Single => a.iter().zip(b).map(square).sum::<f32>().into(),
        }
    }
}

/// As [`Function::of`], in single precision.
fn single_call(function: Function, a: f64, b: f64) -> f64 {
    let round = |value| Precision::Single.round(value);
    match function {
        Function::Tanh => single_tanh(a as f32).into(),
        _ => round(function.of(round(a), round(b))),
    }
}

fn single_tanh(x: f32) -> f32 {
    let x = x.clamp(-TANH_LIMIT as f32, TANH_LIMIT as f32);
    let [p, q] = TANH.map(|terms| terms.iter().fold(0.0, |sum, &term| sum * (x * x) + term as f32));
    x * p / q
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rational_tanh_is_right_to_a_few_bits_of_its_value() {
        for x in (-12_000..12_000).map(|step| (step as f32 + 0.5) / 1e3).chain([1e-20, f32::MAX]) {
            let ratio = f64::from(single_tanh(x)) / f64::from(x).tanh();
            assert!((ratio - 1.0).abs() < 4e-7, "{x}");
        }
    }
}
