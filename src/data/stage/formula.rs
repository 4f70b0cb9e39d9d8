//! Arithmetic on a few numbers, in a form that every export can spell and whose slope is known.

use std::f64::consts::FRAC_PI_2;
use std::ops::{Add, Div, Mul, Sub};

/// A function of some numbers, its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// By its place, from 0.
    Operand(usize),
    Constant(f64),
    Call(Function, Vec<Formula>),
}

/// What every export can compute. A new one needs its value and its slope here, and its names in
/// `export/spelling.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Ln,
    Exp,
    Sqrt,
    Tanh,
    Sin,
    Atan,
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
    /// Its third argument if the first is less than the second, and otherwise its fourth.
    IfBelow,
}

impl Function {
    /// Its value at its first argument and any second. That of `IfBelow` is its test, as 1 or 0.
    #[inline]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Ln => a.ln(),
            Self::Exp => a.exp(),
            Self::Sqrt => a.sqrt(),
            Self::Tanh => a.tanh(),
            Self::Sin => a.sin(),
            Self::Atan => a.atan(),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Max => a.at_least(b),
            Self::Min => a.at_most(b),
            Self::IfBelow => f64::from(a < b),
        }
    }

    /// The chain rule: the slope of a call that has this `value`, from its arguments' `slopes`.
    fn slope(self, value: &Formula, arguments: &[Formula], slopes: Vec<Formula>) -> Formula {
        let value = || value.clone();
        let [a, b] = [0, 1].map(|at| move || arguments[at].clone());
        let mut slopes = slopes.into_iter();
        let [da, db, dc, dd] = std::array::from_fn(|_| slopes.next().unwrap_or(Formula::ZERO));
        match self {
            Self::Ln => da / a(),
            Self::Exp => value() * da,
            Self::Sqrt => da * 0.5.into() / value(),
            Self::Tanh => (Formula::from(1.0) - value() * value()) * da,
            Self::Sin => (a() + FRAC_PI_2.into()).sin() * da,
            Self::Atan => da / (a() * a() + 1.0.into()),
            Self::Add => da + db,
            Self::Subtract => da - db,
            Self::Multiply => da * b() + a() * db,
            Self::Divide => (da - value() * db) / b(),
            Self::Max => a().if_below(b(), || db, || da),
            Self::Min => b().if_below(a(), || db, || da),
            Self::IfBelow => a().if_below(b(), || dc, || dd),
        }
    }
}

/// What a stage computes with. Written once for any such type, a stage both works on numbers and
/// lowers itself to a [`Formula`], and the two cannot disagree.
pub trait Real:
    Clone
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    fn ln(self) -> Self;
    fn exp(self) -> Self;
    fn sin(self) -> Self;
    fn atan(self) -> Self;
    fn at_least(self, low: f64) -> Self;
    fn at_most(self, high: f64) -> Self;
    /// An export that works on whole columns computes both sides, so neither may be undefined.
    fn if_below(
        self,
        limit: Self,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self;
}

/// NaN passes through the bounds, so that an answer that has blown up is not hidden.
impl Real for f64 {
    fn ln(self) -> Self {
        f64::ln(self)
    }

    fn exp(self) -> Self {
        f64::exp(self)
    }

    fn sin(self) -> Self {
        f64::sin(self)
    }

    fn atan(self) -> Self {
        f64::atan(self)
    }

    fn at_least(self, low: f64) -> Self {
        if self < low { low } else { self }
    }

    fn at_most(self, high: f64) -> Self {
        if self > high { high } else { self }
    }

    #[inline]
    fn if_below(
        self,
        limit: Self,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self {
        if self < limit { then() } else { otherwise() }
    }
}

impl Real for Formula {
    fn ln(self) -> Self {
        self.through(Function::Ln)
    }

    fn exp(self) -> Self {
        self.through(Function::Exp)
    }

    fn sin(self) -> Self {
        self.through(Function::Sin)
    }

    fn atan(self) -> Self {
        self.through(Function::Atan)
    }

    fn at_least(self, low: f64) -> Self {
        Self::Call(Function::Max, vec![self, low.into()])
    }

    fn at_most(self, high: f64) -> Self {
        Self::Call(Function::Min, vec![self, high.into()])
    }

    fn if_below(
        self,
        limit: Self,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self {
        Self::Call(Function::IfBelow, vec![self, limit, then(), otherwise()])
    }
}

impl Formula {
    /// The first operand.
    pub const X: Self = Self::Operand(0);
    /// The second.
    pub const Y: Self = Self::Operand(1);
    /// The slope of whatever does not move.
    pub const ZERO: Self = Self::Constant(0.0);

    /// A function of one argument, applied to it.
    pub fn through(self, function: Function) -> Self {
        Self::Call(function, vec![self])
    }

    /// Its value, given each operand's. `call` is [`Function::of`], or that in another precision.
    pub fn value(
        &self,
        operand: &impl Fn(usize) -> f64,
        call: &impl Fn(Function, f64, f64) -> f64,
    ) -> f64 {
        match self {
            Self::Operand(place) => operand(*place),
            Self::Constant(value) => *value,
            Self::Call(function, arguments) => {
                // Most arguments are leaves, and are worth having without a call.
                let argument = |at: usize| match arguments.get(at) {
                    None => 0.0,
                    Some(Self::Operand(place)) => operand(*place),
                    Some(Self::Constant(value)) => *value,
                    Some(inner) => inner.value(operand, call),
                };
                let value = call(*function, argument(0), argument(1));
                match function {
                    Function::IfBelow => argument(if value == 1.0 { 2 } else { 3 }),
                    _ => value,
                }
            }
        }
    }

    /// Its partial derivative by one operand. `known` stands for its own value, which many slopes
    /// contain: the formula itself, or an operand that already holds it.
    pub fn slope(&self, operand: usize, known: &Self) -> Self {
        self.chained(operand, known).simplified()
    }

    fn chained(&self, operand: usize, known: &Self) -> Self {
        let Self::Call(function, arguments) = self else {
            return f64::from(*self == Self::Operand(operand)).into();
        };
        let slopes: Vec<Self> = arguments.iter().map(|own| own.chained(operand, own)).collect();
        if slopes.iter().all(|slope| *slope == Self::ZERO) {
            return Self::ZERO;
        }
        function.slope(known, arguments, slopes)
    }

    /// Without the zeros and ones that the chain rule leaves.
    pub fn simplified(self) -> Self {
        use Function::{Add, Divide, IfBelow, Multiply, Subtract};

        let Self::Call(function, arguments) = self else { return self };
        let mut arguments: Vec<Self> = arguments.into_iter().map(Self::simplified).collect();
        let kept = match (function, &arguments[..]) {
            (_, [Self::Constant(a), Self::Constant(b)]) => return function.of(*a, *b).into(),
            (Multiply | Divide, [Self::Constant(0.0), _] | [_, Self::Constant(1.0)]) => 0,
            (Multiply, [_, Self::Constant(0.0)] | [Self::Constant(1.0), _]) => 1,
            (Add | Subtract, [_, Self::Constant(0.0)]) => 0,
            (Add, [Self::Constant(0.0), _]) => 1,
            (IfBelow, [_, _, then, otherwise]) if then == otherwise => 2,
            _ => return Self::Call(function, arguments),
        };
        arguments.swap_remove(kept)
    }

    /// Whether the two differ in their constants alone.
    pub fn has_form_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Constant(_), Self::Constant(_)) => true,
            (Self::Call(f, own), Self::Call(g, others)) => {
                f == g && own.iter().zip(others).all(|(a, b)| a.has_form_of(b))
            }
            _ => self == other,
        }
    }

    /// Whether this operand occurs in it.
    pub fn uses(&self, operand: usize) -> bool {
        match self {
            Self::Call(_, arguments) => arguments.iter().any(|own| own.uses(operand)),
            _ => *self == Self::Operand(operand),
        }
    }

    /// Its constants, from left to right.
    pub fn constants(&self) -> Vec<f64> {
        match self {
            Self::Operand(_) => Vec::new(),
            Self::Constant(value) => vec![*value],
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::constants).collect(),
        }
    }
}

impl From<f64> for Formula {
    fn from(value: f64) -> Self {
        Self::Constant(value)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $function:ident),*) => {$(
        impl $trait for Formula {
            type Output = Self;

            fn $method(self, right: Self) -> Self {
                Self::Call(Function::$function, vec![self, right])
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_functions_slope_is_the_limit_of_its_differences() {
        let (x, y) = (|| Formula::X, || Formula::Y);
        let formulas = [
            (x() * y()).ln() - x().exp() / y(),
            (x() + y() * y()).through(Function::Sqrt).through(Function::Tanh),
            (x().sin() * y()).atan(),
            (x() * x()).at_least(1.0) + (x() * y()).at_most(2.0),
            x().if_below(y(), || x() * x(), || y() / x()),
        ];
        for formula in formulas {
            for point in [[0.5, 1.5], [3.0, 1.25]] {
                for operand in 0..2 {
                    let moved = |formula: &Formula, step: f64| {
                        let at = |place| point[place] + step * f64::from(place == operand);
                        formula.value(&at, &Function::of)
                    };
                    let difference = (moved(&formula, 1e-6) - moved(&formula, -1e-6)) / 2e-6;
                    let slope = moved(&formula.slope(operand, &formula), 0.0);
                    assert!((slope - difference).abs() < 1e-7, "{formula:?} at {point:?}");
                }
            }
        }
    }

    #[test]
    fn a_straight_lines_slope_is_one_constant() {
        let line = (Formula::X - 3.0.into()) / 4.0.into();
        assert_eq!([0, 1].map(|operand| line.slope(operand, &line)), [0.25.into(), Formula::ZERO]);
    }
}
