//! A recursive-descent parser of formulas.

use std::f64::consts::{E, PI};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::names::{Extent, is_in_word, leading_name};
use super::{Binary, Expression, Unary};
use crate::data::error::quoted;
use crate::data::{DataError, limits};
use crate::text::suggest;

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

/// With single spaces, and one spelling of each operator.
fn respelt(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    SPELLINGS.iter().fold(words, |text, (other, plain)| text.replace(other, plain))
}

/// The state of parsing one formula.
pub(super) struct Parser<'a> {
    /// What messages call the formula.
    place: &'a str,
    names: &'a [String],
    rest: &'a str,
    depth: usize,
}

type Parsed = Result<Expression, DataError>;

impl Parser<'_> {
    /// Parses all of a formula by one `rule` of the grammar.
    pub(super) fn whole<T>(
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

    /// The rule of that name, with the result of [`Expression::comparisons`].
    pub(super) fn comparisons(&mut self) -> Result<Vec<(Expression, bool)>, DataError> {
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

    /// Passes over an ASCII symbol, if it comes next.
    fn take(&mut self, symbol: char) -> bool {
        let is_next = self.rest.starts_with(symbol);
        self.advance(usize::from(is_next));
        is_next
    }

    fn expect(&mut self, symbol: char) -> Result<(), DataError> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// A sum after the symbol `before`, and then a closing bracket.
    fn last_operand(&mut self, before: char) -> Parsed {
        self.expect(before)?;
        let operand = self.sum()?;
        self.expect(')')?;
        Ok(operand)
    }

    /// Operands with these operators between them, taken from the left.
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

    /// The rule for a whole formula.
    pub(super) fn sum(&mut self) -> Parsed {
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
            if self.take('^') {
                Expression::Binary(f64::powf, Box::new([base, self.signed()?]))
            } else {
                base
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
        let whole = leading_name(self.rest, self.names, Extent::Whole);
        // A name gives way to a number that is as long, and to a function of that name.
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
            return self.last_operand('(');
        }
        if let Some((_, closing)) = QUOTES.into_iter().find(|(opening, _)| self.take(*opening)) {
            return self.quoted_name(closing);
        }
        if !is_call
            && let Some((place, length)) = leading_name(self.rest, self.names, Extent::FirstWords)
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

    /// The rest of a name whose opening quote has been taken.
    fn quoted_name(&mut self, closing: char) -> Parsed {
        let Some((name, _)) = self.rest.split_once(closing) else {
            return Err(self.expected(&format!("a name and then {closing}")));
        };
        self.advance(name.len() + 1);
        for extent in [Extent::Whole, Extent::FirstWords] {
            if let Some((place, length)) = leading_name(name, self.names, extent)
                && length == name.len()
            {
                return Ok(Expression::Variable(place));
            }
        }
        Err(self.unknown(name))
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
            return Ok(Expression::Unary(function, Box::new(self.last_operand('(')?)));
        }
        if let Some((_, function)) = BINARY.into_iter().find(|(known, _)| *known == name) {
            self.expect('(')?;
            let first = self.sum()?;
            let second = self.last_operand(',')?;
            return Ok(Expression::Binary(function, Box::new([first, second])));
        }
        Err(self.unknown(name))
    }
}
