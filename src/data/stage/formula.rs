//! Arithmetic on one number, in a form that every export can spell.

use std::ops::{Add, Div, Mul, Sub};

/// A function of one number.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// The number itself.
    X,
    Constant(f64),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<Formula>, Box<Formula>),
}

/// The functions of one operand that every export has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Ln,
    Exp,
}

/// The operators that every export has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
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
    fn at_least(self, low: f64) -> Self;
    fn at_most(self, high: f64) -> Self;
}

/// NaN passes through the bounds, so that an answer that has blown up is not hidden.
impl Real for f64 {
    fn ln(self) -> Self {
        // A soft clip asks this of nearly every cell.
        if self == 1.0 { 0.0 } else { f64::ln(self) }
    }

    fn exp(self) -> Self {
        f64::exp(self)
    }

    fn at_least(self, low: f64) -> Self {
        if self < low { low } else { self }
    }

    fn at_most(self, high: f64) -> Self {
        if self > high { high } else { self }
    }
}

impl Real for Formula {
    fn ln(self) -> Self {
        Self::Unary(Unary::Ln, self.into())
    }

    fn exp(self) -> Self {
        Self::Unary(Unary::Exp, self.into())
    }

    fn at_least(self, low: f64) -> Self {
        self.with(Binary::Max, low.into())
    }

    fn at_most(self, high: f64) -> Self {
        self.with(Binary::Min, high.into())
    }
}

impl Formula {
    /// Its value where the number is `x`.
    pub fn value_at(&self, x: f64) -> f64 {
        match self {
            Self::X => x,
            Self::Constant(value) => *value,
            Self::Unary(Unary::Ln, operand) => operand.value_at(x).ln(),
            Self::Unary(Unary::Exp, operand) => operand.value_at(x).exp(),
            Self::Binary(operator, left, right) => {
                let left = left.value_at(x);
                let right = right.value_at(x);
                match operator {
                    Binary::Add => left + right,
                    Binary::Subtract => left - right,
                    Binary::Multiply => left * right,
                    Binary::Divide => left / right,
                    Binary::Max => left.at_least(right),
                    Binary::Min => left.at_most(right),
                }
            }
        }
    }

    /// Whether the two differ in their constants alone.
    pub fn has_form_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::X, Self::X) | (Self::Constant(_), Self::Constant(_)) => true,
            (Self::Unary(f, a), Self::Unary(g, b)) => f == g && a.has_form_of(b),
            (Self::Binary(f, a, b), Self::Binary(g, c, d)) => {
                f == g && a.has_form_of(c) && b.has_form_of(d)
            }
            _ => false,
        }
    }

    /// Its constants, from left to right.
    pub fn constants(&self) -> Vec<f64> {
        match self {
            Self::X => Vec::new(),
            Self::Constant(value) => vec![*value],
            Self::Unary(_, operand) => operand.constants(),
            Self::Binary(_, left, right) => [left.constants(), right.constants()].concat(),
        }
    }

    fn with(self, operator: Binary, right: Self) -> Self {
        Self::Binary(operator, self.into(), right.into())
    }
}

impl From<f64> for Formula {
    fn from(value: f64) -> Self {
        Self::Constant(value)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $operator:ident),*) => {$(
        impl $trait for Formula {
            type Output = Self;

            fn $method(self, right: Self) -> Self {
                self.with(Binary::$operator, right)
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);
