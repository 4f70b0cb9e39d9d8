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
//! A name is written whole, spaces and all, or in quotes, or as those first words that no other has.

use std::f64::consts::{E, PI};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::error::quoted;
use super::{DataError, limits};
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

/// Python's power, and MATLAB's operators on each element.
const SPELLINGS: [(&str, &str); 6] =
    [("**", "^"), (".^", "^"), (".*", "*"), ("./", "/"), ("−", "-"), ("×", "*")];
/// Each with the sign that makes left − right an excess, which is 0 for an equality.
const COMPARISONS: [(&str, f64); 8] = [
    ("<=", 1.0),
    (">=", -1.0),
    ("==", 0.0),
    ("≤", 1.0),
    ("≥", -1.0),
    ("<", 1.0),
    (">", -1.0),
    ("=", 0.0),
];
const QUOTES: [(char, char); 4] = [('`', '`'), ('"', '"'), ('\'', '\''), ('[', ']')];

#[derive(Clone)]
pub enum Expression {
    /// By its place among the names.
    Variable(usize),
    Number(f64),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
}

impl Expression {
    pub fn parse(formula: &str, names: &[String]) -> Result<Self, DataError> {
        Parser::whole(formula, names, |parser| parser.sum())
    }

    /// For each comparison in a chain: what is at most 0 where it holds, and whether that must be just 0.
    pub fn comparisons(formula: &str, names: &[String]) -> Result<Vec<(Self, bool)>, DataError> {
        Parser::whole(formula, names, |parser| parser.comparisons())
    }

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

fn respelt(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    SPELLINGS.iter().fold(words, |text, (other, plain)| text.replace(other, plain))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a word of `text` ends at this byte.
fn ends_word(text: &str, at: usize) -> bool {
    !(text[..at].ends_with(is_in_word) && text[at..].starts_with(is_in_word))
}

/// The name that `text` begins with, and how many bytes stand for it. `is_whole` asks for all of a name.
fn leading_name(text: &str, names: &[String], is_whole: bool) -> Option<(usize, usize)> {
    let shared = |name: &String| {
        let pairs = text.char_indices().zip(name.char_indices());
        let alike = pairs.take_while(|((_, a), (_, b))| a.to_lowercase().eq(b.to_lowercase()));
        let ends = alike
            .map(|((in_text, a), (in_name, b))| (in_text + a.len_utf8(), in_name + b.len_utf8()));
        let is_cut = |at: usize| {
            !is_whole
                && name[..at].ends_with(is_in_word)
                && !name[at..].starts_with(char::is_alphanumeric)
        };
        let (length, _) = ends
            .filter(|&(in_text, in_name)| {
                ends_word(text, in_text) && (in_name == name.len() || is_cut(in_name))
            })
            .last()?;
        Some((length, text[..length] == **name))
    };
    let mut fits: Vec<_> =
        names.iter().enumerate().filter_map(|(place, name)| Some((shared(name)?, place))).collect();
    fits.sort_unstable();
    let (best @ (length, _), place) = fits.pop()?;
    fits.last().is_none_or(|(next, _)| *next < best).then_some((place, length))
}

struct Parser<'a> {
    place: &'a str,
    names: &'a [String],
    rest: &'a str,
    depth: usize,
}

type Parsed = Result<Expression, DataError>;

impl Parser<'_> {
    fn whole<T>(
        formula: &str,
        names: &[String],
        rule: fn(&mut Parser) -> Result<T, DataError>,
    ) -> Result<T, DataError> {
        let place = format!("the formula {}", quoted(formula));
        limits::FORMULA_LENGTH.check(formula.len(), || place.clone())?;
        let names = Vec::from_iter(names.iter().map(|name| respelt(name)));
        let mut parser = Parser { place: &place, names: &names, rest: &respelt(formula), depth: 0 };
        let parsed = rule(&mut parser)?;
        if parser.rest.is_empty() {
            Ok(parsed)
        } else {
            Err(parser.expected("an operator such as *"))
        }
    }

    fn comparisons(&mut self) -> Result<Vec<(Expression, bool)>, DataError> {
        let mut left = self.sum()?;
        let mut all = Vec::new();
        while let Some((symbol, sign)) =
            COMPARISONS.into_iter().find(|(symbol, _)| self.rest.starts_with(symbol))
        {
            self.advance(symbol.len());
            let right = self.sum()?;
            let sides = if sign < 0.0 { [right.clone(), left] } else { [left, right.clone()] };
            all.push((Expression::Binary(f64::sub, Box::new(sides)), sign == 0.0));
            left = right;
        }
        if all.is_empty() { Err(self.expected("<=, >= or =")) } else { Ok(all) }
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
            term = Expression::Binary(function, Box::new([term, operand(self)?]));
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
            Expression::Unary(f64::neg, Box::new(self.signed()?))
        } else if self.take('+') {
            self.signed()?
        } else {
            let base = self.atom()?;
            match self.take('^') {
                true => Expression::Binary(f64::powf, Box::new([base, self.signed()?])),
                false => base,
            }
        };
        self.depth -= 1;
        Ok(term)
    }

    fn atom(&mut self) -> Parsed {
        let starts_as_number = self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let number =
            fast_float2::parse_partial::<f64, _>(self.rest).ok().filter(|_| starts_as_number);
        let word = &self.rest[..self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len())];
        let is_call = self.rest[word.len()..].starts_with('(');
        let whole = leading_name(self.rest, self.names, true);
        let whole = whole.filter(|&(_, length)| {
            number.is_none_or(|(_, digits)| length > digits) && !(is_call && length == word.len())
        });
        if let Some((place, length)) = whole {
            self.advance(length);
            return Ok(Expression::Variable(place));
        }
        if let Some((number, length)) = number {
            self.advance(length);
            return Ok(Expression::Number(number));
        }
        if self.rest.starts_with('(') {
            return self.sum_between('(', Some(')'));
        }
        if let Some((_, closing)) = QUOTES.into_iter().find(|(opening, _)| self.take(*opening)) {
            let (name, _) = self
                .rest
                .split_once(closing)
                .ok_or_else(|| self.expected(&format!("a name and then {closing}")))?;
            self.advance(name.len() + 1);
            let found = [true, false]
                .into_iter()
                .filter_map(|is_whole| leading_name(name, self.names, is_whole))
                .find(|&(_, length)| length == name.len());
            return found
                .map(|(place, _)| Expression::Variable(place))
                .ok_or_else(|| self.unknown(name));
        }
        if let Some((place, length)) =
            leading_name(self.rest, self.names, false).filter(|_| !is_call)
        {
            self.advance(length);
            return Ok(Expression::Variable(place));
        }
        self.advance(word.len());
        match &*word.to_lowercase() {
            "" => Err(self.expected("a number, a name or a function")),
            "pi" | "π" => Ok(Expression::Number(PI)),
            "e" => Ok(Expression::Number(E)),
            function => self.call(function),
        }
    }

    fn unknown(&self, name: &str) -> DataError {
        let functions = UNARY.map(|(name, _)| name).into_iter().chain(BINARY.map(|(name, _)| name));
        let way_out = if self.rest.starts_with('(') {
            suggest(name, functions)
        } else {
            suggest(name, self.names)
        };
        DataError::content(self.place, format!("{} is unknown", quoted(name)), way_out)
    }

    fn call(&mut self, name: &str) -> Parsed {
        if let Some((_, function)) = UNARY.into_iter().find(|(known, _)| *known == name) {
            return Ok(Expression::Unary(function, Box::new(self.sum_between('(', Some(')'))?)));
        }
        if let Some((_, function)) = BINARY.into_iter().find(|(known, _)| *known == name) {
            let terms = [self.sum_between('(', None)?, self.sum_between(',', Some(')'))?];
            return Ok(Expression::Binary(function, Box::new(terms)));
        }
        Err(self.unknown(name))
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
