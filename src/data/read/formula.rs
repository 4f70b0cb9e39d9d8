//! A table from a formula in `x`.
//!
//! ```text
//! sum     = product (("+" | "-") product)*
//! product = signed (("*" | "/") signed)*
//! signed  = ("+" | "-") signed | atom ("^" signed)?      so -x^2 is -(x^2), and 2^3^2 is 2^9
//! atom    = number | "x" | "pi" | "e" | "(" sum ")" | name "(" sum ("," sum)? ")"
//! ```

use std::f64::consts::{E, PI};
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::cancel::CancelToken;
use crate::data::error::quoted;
use crate::data::{DataError, Table, limits};
use crate::text::suggest;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 20] = [
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
    ("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("round", f64::round),
];

const BINARY: [(&str, Binary); 5] = [
    ("min", f64::min),
    ("max", f64::max),
    ("pow", f64::powf),
    ("mod", f64::rem_euclid),
    ("atan2", f64::atan2),
];

pub fn table(
    formula: &str,
    from: f64,
    to: f64,
    step: f64,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let place = format!("the formula {}", quoted(formula));
    let term = Parser::parse(formula, &place)?;
    let xs = grid(&place, from, to, step)?;
    token.begin(xs.len());
    let value = |&x: &f64| {
        token.advance(1)?;
        let problem = || format!("it has no finite value at x = {x}");
        let undefined = || DataError::content(&place, problem(), "change `from`, `to` or `step`");
        Some(term.at(x)).filter(|y| y.is_finite()).ok_or_else(undefined)
    };
    let ys = xs.iter().map(value).collect::<Result<_, _>>()?;
    let mut table = Table::of_numbers(place, vec![("x".into(), xs), ("y".into(), ys)])?;
    table.add_fact(
        "format",
        format!("{}, for x from {from} to {to} in steps of {step}", table.name),
    );
    Ok(table)
}

/// The values of x, rounded to the decimals of `from` and `step`: 0.6, not 0.6000000000000001.
fn grid(place: &str, from: f64, to: f64, step: f64) -> Result<Vec<f64>, DataError> {
    if !(from.is_finite() && from <= to && step > 0.0 && step.is_finite()) {
        let problem = format!("x cannot run from {from:?} to {to:?} in steps of {step:?}");
        return Err(DataError::content(
            place,
            problem,
            "give `from` below `to`, and a step above 0",
        ));
    }
    let points = (((to - from) / step + 1e-9) as usize).saturating_add(1);
    limits::FORMULA_POINTS.check(points, || place.into())?;
    let decimals = |value: f64| value.to_string().split_once('.').map_or(0, |(_, tail)| tail.len());
    let unit = 10f64.powi(decimals(from).max(decimals(step)) as i32);
    let is_exact = from.abs().max(to.abs()) * unit < 1e14;
    let clean = |x: f64| if is_exact { (x * unit).round() / unit + 0.0 } else { x };
    Ok((0..points).map(|k| clean(from + k as f64 * step)).collect())
}

enum Term {
    X,
    Number(f64),
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<[Term; 2]>),
}

impl Term {
    fn at(&self, x: f64) -> f64 {
        match self {
            Self::X => x,
            Self::Number(number) => *number,
            Self::Unary(function, term) => function(term.at(x)),
            Self::Binary(function, terms) => function(terms[0].at(x), terms[1].at(x)),
        }
    }
}

struct Parser<'a> {
    place: &'a str,
    rest: &'a str,
    depth: usize,
}

type Parsed = Result<Term, DataError>;

impl Parser<'_> {
    fn parse(formula: &str, place: &str) -> Parsed {
        limits::FORMULA_LENGTH.check(formula.len(), || place.into())?;
        // Python's power, and MATLAB's operators on each element.
        let spellings = [("**", "^"), (".^", "^"), (".*", "*"), ("./", "/"), ("−", "-")];
        let plain = spellings.iter().fold(formula.to_lowercase(), |text, s| text.replace(s.0, s.1));
        let mut parser = Parser { place, rest: plain.trim(), depth: 0 };
        let term = parser.sum()?;
        if parser.rest.is_empty() {
            Ok(term)
        } else {
            Err(parser.expected("an operator such as *"))
        }
    }

    fn expected(&self, what: &str) -> DataError {
        let found = if self.rest.is_empty() { "its end".into() } else { quoted(self.rest) };
        DataError::content(
            self.place,
            format!("it breaks off at {found}"),
            format!("put {what} there"),
        )
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn take(&mut self, symbol: char) -> bool {
        let is_next = self.rest.starts_with(symbol);
        self.advance(usize::from(is_next));
        is_next
    }

    fn sum_between(&mut self, before: char, after: Option<char>) -> Parsed {
        let expect = |parser: &mut Self, symbol| match parser.take(symbol) {
            true => Ok(()),
            false => Err(parser.expected(&format!("`{symbol}`"))),
        };
        expect(self, before)?;
        let term = self.sum()?;
        after.map_or(Ok(()), |after| expect(self, after)).map(|()| term)
    }

    fn chain(
        &mut self,
        operators: [(char, Binary); 2],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut term = operand(self)?;
        while let Some((_, function)) = operators.into_iter().find(|(symbol, _)| self.take(*symbol))
        {
            term = Term::Binary(function, Box::new([term, operand(self)?]));
        }
        Ok(term)
    }

    fn sum(&mut self) -> Parsed {
        self.chain([('+', f64::add), ('-', f64::sub)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([('*', f64::mul), ('/', f64::div)], Self::signed)
    }

    /// Every nesting passes through here, so here it is bounded.
    fn signed(&mut self) -> Parsed {
        self.depth += 1;
        limits::FORMULA_NESTING.check(self.depth, || self.place.into())?;
        let term = if self.take('-') {
            Term::Unary(f64::neg, Box::new(self.signed()?))
        } else if self.take('+') {
            self.signed()?
        } else {
            let base = self.atom()?;
            match self.take('^') {
                true => Term::Binary(f64::powf, Box::new([base, self.signed()?])),
                false => base,
            }
        };
        self.depth -= 1;
        Ok(term)
    }

    fn atom(&mut self) -> Parsed {
        if self.rest.starts_with('(') {
            return self.sum_between('(', Some(')'));
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && let Ok((number, length)) = fast_float2::parse_partial(self.rest)
        {
            self.advance(length);
            return Ok(Term::Number(number));
        }
        let length = self.rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(self.rest.len());
        let name = &self.rest[..length];
        self.advance(length);
        match name {
            "" => Err(self.expected("a number, x or a function")),
            "x" => Ok(Term::X),
            "pi" | "π" => Ok(Term::Number(PI)),
            "e" => Ok(Term::Number(E)),
            _ => self.call(name),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        if let Some((_, function)) = UNARY.into_iter().find(|(known, _)| *known == name) {
            return Ok(Term::Unary(function, Box::new(self.sum_between('(', Some(')'))?)));
        }
        if let Some((_, function)) = BINARY.into_iter().find(|(known, _)| *known == name) {
            let terms = [self.sum_between('(', None)?, self.sum_between(',', Some(')'))?];
            return Ok(Term::Binary(function, Box::new(terms)));
        }
        let known =
            ["x", "pi", "e"].into_iter().chain(UNARY.map(|f| f.0)).chain(BINARY.map(|f| f.0));
        Err(DataError::content(
            self.place,
            format!("{} is unknown", quoted(name)),
            suggest(name, known),
        ))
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
            let value = Parser::parse(formula, "").unwrap().at(3.0);
            assert!((value - expected).abs() < 1e-12, "{formula} gave {value}");
        }
    }

    #[test]
    fn the_grid_is_clean_and_reaches_its_end() {
        let xs = grid("", -2.0, 2.0, 0.2).unwrap();
        assert_eq!((xs.len(), xs[13], xs[10].to_bits(), xs[20]), (21, 0.6, 0, 2.0));
        assert_eq!(grid("", 0.0, 0.3, 0.1).unwrap(), [0.0, 0.1, 0.2, 0.3]);
    }

    #[test]
    fn faults_are_named() {
        let deep = "(".repeat(500);
        let cases = [
            ("2x", 1.0, "breaks off at `x`; put an operator"),
            ("(x", 1.0, "put `)`"),
            ("sine(x)", 1.0, "did you mean `sin"),
            ("1/x", 1.0, "no finite value at x = 0"),
            (&deep, 1.0, "100 levels"),
            ("x", 1e-12, "2,000,000 points"),
            ("x", f64::NAN, "a step above 0"),
        ];
        for (formula, step, expected) in cases {
            let error =
                table(formula, 0.0, 1.0, step, &CancelToken::default()).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
