//! What a column holds, judged from its cells and its name.

use std::collections::HashSet;

use super::dates::{READINGS, Reading, from_digits};
use super::labels::Tally;
use super::names::words;
use super::read::any_number;
use super::table::Column;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Empty,
    /// Numbers, perhaps with stray words among them, which are refused once the column is used.
    Number,
    /// Whole numbers that count or identify the rows.
    Serial,
    Date,
    Categories(usize),
    /// Words that seldom repeat: names, IDs, remarks.
    Text,
}

impl Kind {
    pub fn of(column: &Column, is_first_under_header: bool) -> Self {
        let (numbers, words) = (column.present_numbers().count(), column.word_cells().count());
        match (numbers, words) {
            (0, 0) => Self::Empty,
            (_, 0) if column.present_numbers().all(|n| from_digits(n).is_some()) => Self::Date,
            (_, 0) if is_serial(column, is_first_under_header) => Self::Serial,
            (_, 0) => Self::Number,
            _ if words > numbers && has_dates(column) => Self::Date,
            _ => Self::of_words(column, numbers, words),
        }
    }

    fn of_words(column: &Column, numbers: usize, words: usize) -> Self {
        let labels = Tally::of(column, 0..column.numbers.len()).labels();
        let is_word = |(name, _): &(&String, &usize)| any_number(name).is_none();
        let worded: Vec<_> = labels.names.iter().zip(&labels.counts).filter(is_word).collect();
        let (distinct, filled) = (labels.names.len(), numbers + words);

        // Bands such as 0, 1, 2, 3+ are categories, and tickets such as 113803, A/5 21171 are text.
        let is_band = |(name, count): &(&String, &usize)| {
            name.contains(|c: char| c.is_ascii_digit()) && **count >= 3 && 20 * **count >= filled
        };
        let has_bands = distinct <= 12 && !worded.is_empty() && worded.iter().all(is_band);
        let has_codes = worded.len() >= 20 && 10 * words > filled;
        let is_numeric = numbers >= words || distinct - worded.len() > 2 * worded.len() + 2;
        if is_numeric && !has_bands && !has_codes {
            return Self::Number;
        }
        match distinct {
            ..=5 if distinct < filled || distinct == 1 => Self::Categories(distinct),
            ..=12 if 2 * distinct <= filled => Self::Categories(distinct),
            ..=100 if 3 * distinct <= filled => Self::Categories(distinct),
            _ => Self::Text,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Serial)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Empty => "empty".into(),
            Self::Number | Self::Serial => "number".into(),
            Self::Date => "date".into(),
            Self::Categories(1) => "1 category".into(),
            Self::Categories(count) => format!("{count} categories"),
            Self::Text => "text".into(),
        }
    }
}

/// Whether nearly all of the first words are dates, read in one way.
fn has_dates(column: &Column) -> bool {
    let sample = column.word_cells().take(50).map(|(_, word)| word);
    let dates =
        |reading: &Reading| sample.clone().filter(|word| reading.parse(word).is_some()).count();
    READINGS.iter().any(|reading| 5 * dates(reading) >= 4 * sample.clone().count())
}

/// A run of 1, 2, 3 may be a true input, so a short one needs a telling name as well.
fn is_serial(column: &Column, is_first_under_header: bool) -> bool {
    const IDS: [&str; 6] = ["id", "uid", "idx", "rowid", "rownames", "unnamed"];
    const COUNTERS: [&str; 13] = [
        "index", "no", "nr", "num", "number", "row", "obs", "sample", "serial", "case", "record",
        "序号", "编号",
    ];
    const AXES: [&str; 10] = ["x", "x1", "y", "t", "time", "hour", "day", "week", "month", "age"];

    let values = column.present_numbers();
    let rows = values.clone().count();
    if rows < 3 || values.clone().any(|value| value.fract() != 0.0) {
        return false;
    }
    let words = words(&column.name);
    let is_called = |names: &[&str]| {
        words.first().into_iter().chain(words.last()).any(|word| names.contains(&word.as_str()))
    };
    let steps = values.clone().zip(values.clone().skip(1)).map(|(a, b)| b - a);
    let unit_steps = steps.clone().filter(|&step| step == 1.0).count();
    let distinct = || values.clone().map(f64::to_bits).collect::<HashSet<_>>().len();
    let all_differ = || 10 * distinct() >= 9 * rows;
    let counts_up = 5 * unit_steps >= 4 * (rows - 1);
    if is_called(&IDS) {
        // A few repeated IDs are the codes of categories.
        return counts_up || all_differ() || distinct() > 20;
    }
    if words.is_empty() || (column.unnamed && is_first_under_header) {
        return counts_up || all_differ();
    }
    // `Sample number` counts the rows, and `number of layers` does not.
    if words.last().is_some_and(|last| COUNTERS.contains(&last.as_str())) {
        return counts_up || (words.len() == 1 && rows >= 20 && all_differ());
    }
    let starts_low = values.clone().next().is_some_and(|first| first == 0.0 || first == 1.0);
    rows >= 20 && unit_steps == rows - 1 && starts_low && !is_called(&AXES)
}

pub fn is_constant(column: &Column, kind: Kind) -> bool {
    let mut values = column.present_numbers();
    let first = values.next();
    match kind {
        Kind::Number => values.all(|value| Some(value) == first) && !column.has_words(),
        _ => kind == Kind::Categories(1),
    }
}
