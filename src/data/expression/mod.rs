//! Formulas in named values, as users type them.
//!
//! ```text
//! comparisons = sum (("<=" | ">=" | "=") sum)+
//! sum         = product (("+" | "-") product)*
//! product     = signed (("*" | "/") signed)*
//! signed      = ("+" | "-") signed | atom ("^" signed)?      so -x^2 is -(x^2), and 2^3^2 is 2^9
//! atom        = name | number | "pi" | "e" | "(" sum ")" | function "(" sum ("," sum)? ")"
//! ```
//!
//! A name is written whole, spaces and all, or in quotes, or as those first words that no other
//! has. The main type is [`Expression`]; `parser.rs` has a function for each rule above.

mod names;
mod parser;

use self::parser::Parser;
use crate::data::DataError;
use crate::data::error::quoted;
use crate::text::suggest;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// A parsed formula.
#[derive(Clone)]
pub enum Expression {
    /// By its place among the names.
    Variable(usize),
    Number(f64),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
}

impl Expression {
    /// Parses a formula whose variables have these `names`.
    pub fn parse(formula: &str, names: &[String]) -> Result<Self, DataError> {
        Parser::whole(formula, names, |parser| parser.sum())
    }

    /// For each comparison in a chain: what is at most 0 where it holds, and whether that must be
    /// just 0.
    pub fn comparisons(formula: &str, names: &[String]) -> Result<Vec<(Self, bool)>, DataError> {
        Parser::whole(formula, names, |parser| parser.comparisons())
    }

    /// Its value, given a value for each name.
    pub fn at(&self, values: &[f64]) -> f64 {
        match self {
            Self::Variable(place) => values[*place],
            Self::Number(number) => *number,
            Self::Unary(function, operand) => function(operand.at(values)),
            Self::Binary(function, operands) => {
                function(operands[0].at(values), operands[1].at(values))
            }
        }
    }

    /// Whether the variable at this place among the names occurs in it.
    pub fn uses(&self, variable: usize) -> bool {
        match self {
            Self::Variable(place) => *place == variable,
            Self::Number(_) => false,
            Self::Unary(_, operand) => operand.uses(variable),
            Self::Binary(_, operands) => operands.iter().any(|operand| operand.uses(variable)),
        }
    }
}

/// The place of the name that `given` is, as a formula would write it.
pub fn find_name(given: &str, names: &[String]) -> Result<usize, DataError> {
    match Expression::parse(given, names) {
        Ok(Expression::Variable(place)) => Ok(place),
        _ => Err(DataError::setting(
            format!("there is no input {}", quoted(given.trim())),
            suggest(given.trim(), names),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_follow_the_rules_of_mathematics() {
        let cases = [
            ("-x^2", -9.0),
            ("5 - x^2", -4.0),
            ("2^3^2", 512.0),
            ("2^-1 + .5 + 1e-3", 1.001),
            ("12/x/2 - 1 - 1", 0.0),
            ("1 + sin(2*pi/4*x)", 0.0),
            ("x.^2 + X**2", 18.0),
            ("max(log(e), -(x))", 1.0),
        ];
        for (formula, expected) in cases {
            let value = Expression::parse(formula, &["x".into()]).unwrap().at(&[3.0]);
            assert!((value - expected).abs() < 1e-12, "{formula} gave {value}");
        }
    }

    #[test]
    fn names_may_hold_spaces_units_and_signs() {
        let names = ["Fly Ash (kg/m^3)", "Fly rate", "a", "A", "a-b", "28d", "e"].map(String::from);
        let values = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
        let cases = [
            ("Fly Ash (kg/m^3)/2", 0.5),
            ("fly ash+FLY RATE", 3.0),
            ("A-a", 4.0),
            ("a-b - `a`", 12.0),
            ("28d*e/1e1", 204.8),
        ];
        for (formula, expected) in cases {
            assert_eq!(
                Expression::parse(formula, &names).unwrap().at(&values),
                expected,
                "{formula}"
            );
        }
        assert!(Expression::parse("fly", &names).is_err());
        let sides = Expression::comparisons("1 < a ≤ 3 == A", &names).unwrap();
        let excesses = Vec::from_iter(
            sides.iter().map(|(excess, is_equality)| (excess.at(&values), *is_equality)),
        );
        assert_eq!(excesses, [(-3.0, false), (1.0, false), (-5.0, true)]);
    }
}
