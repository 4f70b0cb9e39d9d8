//! What the text of one cell means: a number in either notation, a missing value, a date or a word.

use crate::data::{DataError, dates};
use crate::text::clip;

/// The mark between a number's whole part and its fraction. The other mark may group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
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
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let mut plain = String::with_capacity(text.len().min(32));
        // The digits since the last thousands mark, and whether there has been one.
        let (mut digits, mut grouped, mut in_whole) = (0, false, true);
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
                    (digits, grouped) = (0, true);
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

pub fn any_number(text: &str) -> Option<f64> {
    Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text))
}

/// A cell without its padding, and without quotes that a space after the separator has kept on.
#[inline]
pub fn trim(text: &str) -> &str {
    if let [first, .., last] = text.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_digit()
    {
        return text;
    }
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}');
    let text = text.trim_matches(is_padding);
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).map_or(text, str::trim)
}

/// Parts `$1,200`, `45%` or `3.5 kg` into its number and its unit.
pub fn split_unit(text: &str) -> Option<(&str, &str)> {
    const SIGNS: [char; 7] = ['$', '€', '£', '¥', '%', '°', '℃'];
    let (number, unit) = match text.strip_prefix(SIGNS) {
        Some(number) => (number, &text[..text.len() - number.len()]),
        None => text.split_at(text.find(|c: char| c.is_alphabetic() || SIGNS.contains(&c))?),
    };
    // `4WD` and `2nd` are labels, but `2.5kg` is a measure.
    let stands_apart = unit.starts_with(SIGNS) || !number.bytes().all(|b| b.is_ascii_digit());
    let is_unit = stands_apart && unit.len() <= 12 && !unit.contains(char::is_whitespace);
    (is_unit && any_number(number.trim()).is_some()).then_some((number.trim(), unit))
}

/// The texts and numbers that stand for a missing value.
#[derive(Debug, Default)]
pub struct Markers {
    words: Vec<String>,
    numbers: Vec<f64>,
}

const USUAL_MARKERS: [&str; 17] = [
    "", "?", "NA", "N/A", "<NA>", "NaN", "-NaN", "NaT", "NULL", "#N/A", "#DIV/0!", "#VALUE!",
    "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
];

impl Markers {
    pub fn new(given: &[String]) -> Self {
        let words: Vec<String> = given.iter().map(|word| trim(word).to_owned()).collect();
        Self { numbers: words.iter().filter_map(|word| any_number(word)).collect(), words }
    }

    pub fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    /// The usual words, and then the user's own.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        USUAL_MARKERS.into_iter().chain(self.words.iter().map(String::as_str))
    }

    pub fn has_word(&self, text: &str) -> bool {
        // `Na` is sodium.
        let is_usual = text != "Na" && USUAL_MARKERS.iter().any(|m| m.eq_ignore_ascii_case(text));
        is_usual || self.words.iter().any(|marker| marker.eq_ignore_ascii_case(text))
    }

    pub fn has_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }
}

/// What a cell appears to be, before the table's notation is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Empty,
    Missing,
    Word,
    Measure,
    Date,
    Number,
}

impl Look {
    pub fn of(text: &str, markers: &Markers) -> Self {
        match text {
            "" => Self::Empty,
            _ if any_number(text).is_some() => Self::Number,
            _ if markers.has_word(text) => Self::Missing,
            _ if dates::is_date(text) => Self::Date,
            _ if split_unit(text).is_some() => Self::Measure,
            _ => Self::Word,
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Measure | Self::Date | Self::Number)
    }
}

/// What a sample of cells says of the decimal mark.
pub enum Evidence {
    Clear(Decimal),
    /// Every number with a mark is like `1.234` or `1,234`, and this one has the mark given.
    Unclear {
        mark: Decimal,
        line: usize,
        cell: String,
    },
}

pub fn weigh_decimal<'a>(cells: impl Iterator<Item = (usize, &'a str)>) -> Evidence {
    let (mut points, mut commas, mut unclear) = (0, 0, None);
    for (line, cell) in cells.filter(|(_, cell)| cell.contains(['.', ','])) {
        let number = split_unit(cell).map_or(cell, |(number, _)| number);
        let has_comma = number.contains(',');
        match (Decimal::Point.parse(number), Decimal::Comma.parse(number)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) if has_comma => commas += 1,
            (Some(a), Some(b)) if a != b && (has_comma || unclear.is_none()) => {
                let mark = if has_comma { Decimal::Comma } else { Decimal::Point };
                if unclear.is_none_or(|(first, _, _)| first != mark) {
                    unclear = Some((mark, line, cell));
                }
            }
            _ => {}
        }
    }
    match unclear {
        Some((mark, line, cell)) if points + commas == 0 => {
            Evidence::Unclear { mark, line, cell: clip(cell, 40) }
        }
        _ => Evidence::Clear(if commas > points { Decimal::Comma } else { Decimal::Point }),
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

    #[test]
    fn units_part_from_numbers_but_labels_stay_whole() {
        assert_eq!(split_unit("$1,200"), Some(("1,200", "$")));
        assert_eq!(split_unit("3.5 kg/m3"), Some(("3.5", "kg/m3")));
        assert_eq!(["4WD", "2nd", "A1", "12 Main Street"].map(split_unit), [None; 4]);
    }
}
