//! Plain numbers, with a decimal point or a decimal comma.

use serde::{Deserialize, Serialize};

use crate::data::DataError;

/// The mark between a number's whole part and its fraction. The other mark may group thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Decimal {
    #[default]
    Point,
    Comma,
}

impl Decimal {
    /// Checks the value of `--decimal`.
    pub fn from_option(given: Option<char>) -> Result<Option<Self>, DataError> {
        match given {
            None => Ok(None),
            Some('.') => Ok(Some(Self::Point)),
            Some(',') => Ok(Some(Self::Comma)),
            Some(other) => Err(DataError::value("--decimal", other, "`.` or `,`")),
        }
    }

    /// The finite number that `text` spells, if it spells one.
    #[inline]
    pub fn parse(self, text: &str) -> Option<f64> {
        let is_plain = self == Self::Point || !text.contains('.');
        let plain = if is_plain { fast_float2::parse(text).ok() } else { None };
        plain.or_else(|| self.parse_dressed(text)).filter(|number: &f64| number.is_finite())
    }

    /// Decimal commas, groups of thousands, typographic signs and Fortran's `1.0D+03`.
    fn parse_dressed(self, text: &str) -> Option<f64> {
        let is_date = |pair: &[u8]| pair[0].is_ascii_digit() && b"-/:".contains(&pair[1]);
        if text.starts_with(|c: char| c.is_ascii_alphabetic())
            || text.as_bytes().windows(2).any(is_date)
        {
            return None;
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let mut plain = String::with_capacity(text.len().min(32));
        // The digits since the last thousands mark, and whether there has been one.
        let mut digits = 0;
        let mut grouped = false;
        let mut in_whole = true;
        for c in text.chars().map(plain_character) {
            match c {
                '0'..='9' => digits += usize::from(in_whole),
                '+' | '-' => {}
                _ if grouped && digits != 3 => return None,
                _ if in_whole && [other, ' ', '\''].contains(&c) => {
                    let leads_with_zero = plain.trim_start_matches(['+', '-']).starts_with('0');
                    if !(1..=3).contains(&digits) || leads_with_zero {
                        return None;
                    }
                    digits = 0;
                    grouped = true;
                    continue;
                }
                'e' | 'E' => in_whole = false,
                'd' | 'D' if !in_whole => {}
                _ if c == mark => in_whole = false,
                _ => return None,
            }
            plain.push(match c {
                ',' => '.',
                'd' | 'D' => 'e',
                _ => c,
            });
        }
        let is_whole = (!grouped || digits == 3) && !text.ends_with(',');
        fast_float2::parse(&plain).ok().filter(|_| is_whole)
    }
}

fn plain_character(c: char) -> char {
    match c {
        '\u{2212}' | '\u{2013}' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '\u{2019}' => '\'',
        // The full-width forms, which lie in the order of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    }
}

/// The number that `text` spells with either decimal mark.
pub fn any_number(text: &str) -> Option<f64> {
    Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text))
}

/// Digits that would not come back from a number as they were: `007`, or a very long ID.
pub fn is_code(text: &str) -> bool {
    (text.len() > 15 || (text.len() > 1 && text.starts_with('0')))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The shortest text that reads back as the number; nothing for NaN.
pub fn number_text(number: f64) -> String {
    match number.abs() {
        size if size.is_nan() => String::new(),
        size if size == 0.0 || (1e-7..1e16).contains(&size) => (number + 0.0).to_string(),
        _ => format!("{number:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_their_own_notation_only() {
        let cases = [
            ("3504.", Some(3504.0), None),
            ("21.085E0", Some(21.085), Some(21085.0)),
            ("1.5D+02", Some(150.0), None),
            ("-12,5", None, Some(-12.5)),
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("1'234'567", Some(1234567.0), Some(1234567.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,123", None, Some(0.123)),
            ("−３.５", Some(-3.5), None),
            ("1,", None, None),
            ("12,34,5", None, None),
            ("18.00.00", None, None),
            ("10²", None, None),
            ("3d4", None, None),
            ("inf", None, None),
            ("1e999", None, None),
        ];
        for (text, point, comma) in cases {
            assert_eq!((Decimal::Point.parse(text), Decimal::Comma.parse(text)), (point, comma));
        }
    }
}
