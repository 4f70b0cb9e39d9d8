//! What the text of one cell means: a number, a measure, a missing value, a date or a word.

use super::dates;
use super::measure::{Measure, MeasureForm};
use super::number::any_number;

/// A cell without its padding, and without quotes that a space after the separator has kept on.
#[inline]
pub fn trim(text: &str) -> &str {
    let bytes = text.as_bytes();
    if bytes.first().is_some_and(u8::is_ascii_graphic)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
    {
        return text;
    }
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}');
    let text = text.trim_matches(is_padding);
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).map_or(text, str::trim)
}

/// Whether the text, if it stands among numbers, only says that there is none. Among labels it may
/// be one.
pub fn is_placeholder(text: &str) -> bool {
    const WORDS: [&str; 6] = ["None", "nil", "missing", "unknown", "n.a.", "n.a"];
    text.chars().all(|c| "-–—−－_./*?…".contains(c))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        || is_usual_marker(text)
}

fn is_usual_marker(text: &str) -> bool {
    // `Na` is sodium.
    text != "Na" && USUAL_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

/// The texts and numbers that stand for a missing value.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    words: Vec<String>,
    numbers: Vec<f64>,
    /// Usual markers that are labels here.
    kept: Vec<String>,
    /// No usual marker counts, unless it is among the `words`.
    is_closed: bool,
}

const USUAL_MARKERS: [&str; 17] = [
    "", "?", "NA", "N/A", "<NA>", "NaN", "-NaN", "NaT", "NULL", "#N/A", "#DIV/0!", "#VALUE!",
    "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
];

impl Markers {
    /// The usual markers, and those `given`.
    pub fn new(given: &[String]) -> Self {
        let words: Vec<String> = given.iter().map(|word| trim(word).to_owned()).collect();
        let numbers = words.iter().filter_map(|word| any_number(word)).collect();
        Self { words, numbers, ..Self::default() }
    }

    /// Just these marks and the empty cell.
    pub fn only(marks: &[String]) -> Self {
        Self { is_closed: true, ..Self::new(marks) }
    }

    /// Without those that are among these `labels`.
    pub fn except(mut self, labels: &[String]) -> Self {
        let labels = labels.iter().map(|label| trim(label)).filter(|label| !label.is_empty());
        self.kept.extend(labels.map(str::to_owned));
        self
    }

    /// Whether the text is a label here, though it usually marks a missing value.
    pub fn keeps(&self, text: &str) -> bool {
        self.kept.iter().any(|label| label.eq_ignore_ascii_case(text))
    }

    /// The numbers that the user named as marks, such as -999.
    pub fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    /// The usual words, and then the user's own.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let usual = USUAL_MARKERS.into_iter().filter(|marker| !self.keeps(marker));
        usual.chain(self.words.iter().map(String::as_str))
    }

    pub fn has_word(&self, text: &str) -> bool {
        if self.is_closed {
            return text.is_empty() || self.words.iter().any(|mark| mark == text);
        }
        (is_usual_marker(text) && !self.keeps(text))
            || self.words.iter().any(|marker| marker.eq_ignore_ascii_case(text))
    }

    /// A mark such as −999.9 is also itself in single precision.
    pub fn has_number(&self, number: f64) -> bool {
        let is_rounded = |mark: f64| {
            !self.is_closed && f64::from(mark as f32) != mark && mark as f32 == number as f32
        };
        self.numbers.iter().any(|&mark| mark == number || is_rounded(mark))
    }

    /// Whether the user said that this number is a value.
    pub fn keeps_number(&self, number: f64) -> bool {
        Self::new(&self.kept).has_number(number)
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
            _ if is_placeholder(text) && !text.contains(char::is_alphabetic) => Self::Missing,
            _ if dates::is_date(text) => Self::Date,
            _ => match Measure::parse_any(text).map(|measure| measure.form) {
                None | Some(MeasureForm::Joined) => Self::Word,
                Some(MeasureForm::Below | MeasureForm::Above) => Self::Number,
                Some(MeasureForm::Duration) => Self::Date,
                Some(_) => Self::Measure,
            },
        }
    }

    /// Whether it is a number, a measure or a date, as no name would be.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Measure | Self::Date | Self::Number)
    }
}
