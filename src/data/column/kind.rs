//! What a column holds, judged from its cells and its name.

use std::collections::HashSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::data::DataError;
use crate::data::cell::dates::{DATE_ORDERS, DateOrder, from_digits, is_date};
use crate::data::cell::names::{begins_or_ends_with, words};
use crate::data::cell::{Measure, any_number};
use crate::data::table::Column;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnKind {
    Empty,
    /// Numbers, perhaps with stray words among them, which are refused once the column is used.
    Number,
    /// Positive numbers that vary by factors.
    Log,
    /// Numbers of things or events: 0 or more.
    Count,
    /// A target that runs down towards 0, and never below.
    Amount,
    /// A target of 0 and 1, beside others.
    Chance,
    /// One of several targets that sum to this whole.
    Share(f64),
    /// Numbers that come round again after this period.
    Angle(f64),
    /// Whole numbers that count or identify the rows.
    Serial,
    Date,
    /// Dates or times that tell the hour, the weekday and the time of year.
    Calendar,
    /// Labels, so many different ones.
    Categories(usize),
    /// So many labels that the net sees their effects, and not an indicator for each.
    ManyLabels(usize),
    /// Words that seldom repeat: names, IDs, remarks.
    Text,
}

/// What `--as` says that a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum GivenKind {
    Number,
    Category,
    Log,
    Count,
    /// With its period, which is 360 for degrees.
    Angle(f64),
    Calendar,
}

impl GivenKind {
    /// The kind of a column that is said to hold this.
    pub(in crate::data) fn of(self, column: &Column) -> ColumnKind {
        match self {
            Self::Number => ColumnKind::Number,
            Self::Category => ColumnKind::Categories(column.labels().names.len()),
            Self::Log => ColumnKind::Log,
            Self::Count => ColumnKind::Count,
            Self::Angle(period) => ColumnKind::Angle(period),
            Self::Calendar => ColumnKind::Calendar,
        }
    }

    /// Refuses an angle whose period is not positive.
    pub fn check(&self) -> Result<(), DataError> {
        match self {
            Self::Angle(period) if !(1e-12..=1e12).contains(period) => {
                Err(DataError::value("an angle's period", period, "a positive number such as 24"))
            }
            _ => Ok(()),
        }
    }
}

impl FromStr for GivenKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let allowed = "give COLUMN=number, category, log, count, angle, angle:PERIOD or calendar";
        match text.trim().to_lowercase().as_str() {
            "number" => Ok(Self::Number),
            "category" => Ok(Self::Category),
            "log" => Ok(Self::Log),
            "count" => Ok(Self::Count),
            "angle" => Ok(Self::Angle(360.0)),
            "calendar" => Ok(Self::Calendar),
            other => {
                let period = other.strip_prefix("angle:").ok_or(allowed)?;
                period.trim().parse().map(Self::Angle).map_err(|_| allowed)
            }
        }
    }
}

impl ColumnKind {
    /// An unnamed first column under a header is likely an index, hence the flag.
    pub fn of(column: &Column, is_first_under_header: bool) -> Self {
        let numbers = column.present_numbers().count();
        let words = column.word_cells().count();
        match (numbers, words) {
            (0, 0) => Self::Empty,
            _ if column.is_categorical => Self::Categories(column.labels().names.len()),
            _ if column.lacks_results => Self::Number,
            (_, 0) if column.present_numbers().all(|n| from_digits(n).is_some()) => Self::Date,
            (_, 0) if is_serial(column, is_first_under_header) => Self::Serial,
            (_, 0) => Self::Number,
            _ if words > numbers && has_dates(column) && !has_ratios(column) => Self::Date,
            _ => Self::of_words(column, numbers, words),
        }
    }

    /// The kind of a column that has so many `numbers` among so many `words`.
    fn of_words(column: &Column, numbers: usize, words: usize) -> Self {
        let labels = column.labels();
        let is_word = |(name, _): &(&String, &usize)| any_number(name).is_none();
        let worded: Vec<_> = labels.names.iter().zip(&labels.counts).filter(is_word).collect();
        let distinct = labels.names.len();
        let filled = numbers + words;

        if numbers > 0 && are_few_codes(distinct, filled, worded.iter().map(|(_, count)| **count)) {
            return Self::Categories(distinct);
        }
        // So are a few whole numbers with a list of them here and there: `5`, `7` and `2,5,8`.
        let is_list = |name: &str| {
            name.split([',', ';', '|', '+']).all(|code| code.trim().parse::<u32>().is_ok())
        };
        let are_whole = column.present_numbers().all(|number| number.fract() == 0.0);
        if are_whole
            && distinct <= 20
            && are_labels(distinct, filled)
            && worded.iter().all(|(name, _)| is_list(name))
        {
            return Self::Categories(distinct);
        }
        // Tickets such as 113803 and A/5 21171 are text, and so is `#12` among whole numbers.
        let has_codes = are_whole
            && ((worded.len() >= 20 && 10 * words > filled)
                || worded.iter().all(|(name, _)| is_hash_code(name)));
        let is_numeric = numbers >= words || distinct - worded.len() > 2 * worded.len() + 2;
        if is_numeric && !has_codes {
            return Self::Number;
        }
        if are_labels(distinct, filled) {
            return Self::Categories(distinct);
        }
        let sample = column.word_cells().take(200);
        let measures = sample.clone().filter(|(_, word)| begins_with_measure(word)).count();
        if 2 * measures > sample.count() { Self::Number } else { Self::Text }
    }

    /// Whether its cells are meant as numbers.
    pub fn is_numeric(self) -> bool {
        !matches!(
            self,
            Self::Empty | Self::Date | Self::Calendar | Self::Categories(_) | Self::Text
        )
    }

    /// Whether its cells are meant as dates or times.
    pub fn is_dated(self) -> bool {
        matches!(self, Self::Date | Self::Calendar)
    }

    /// In a word or two, for a report.
    pub fn describe(self) -> String {
        match self {
            Self::Empty => "empty".into(),
            Self::Number | Self::Serial => "number".into(),
            Self::Log => "log".into(),
            Self::Count => "count".into(),
            Self::Amount => "amount".into(),
            Self::Chance => "0 or 1".into(),
            Self::Share(_) => "share".into(),
            Self::Angle(_) => "angle".into(),
            Self::Date => "date".into(),
            Self::Calendar => "calendar".into(),
            Self::Categories(1) => "1 category".into(),
            Self::Categories(count) | Self::ManyLabels(count) => format!("{count} categories"),
            Self::Text => "text".into(),
        }
    }
}

/// Whether so many `distinct` values in so many `filled` cells repeat enough to be categories.
pub fn are_labels(distinct: usize, filled: usize) -> bool {
    match distinct {
        ..=5 => distinct < filled || distinct == 1,
        6..=12 => 2 * distinct <= filled,
        13..=100 => 3 * distinct <= filled,
        _ => false,
    }
}

/// Whether a few numbers and words are categories, as `ground`, 1, 2 and `3+` are. Each word must
/// be in regular use; a rare one is a slip.
pub fn are_few_codes(
    distinct: usize,
    filled: usize,
    mut word_counts: impl Iterator<Item = usize>,
) -> bool {
    distinct <= 12
        && are_labels(distinct, filled)
        && word_counts.all(|count| count >= 3 && 20 * count >= filled)
}

/// A number that is a name: `#12`.
pub fn is_hash_code(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|digits| digits.parse::<u64>().is_ok())
}

/// Whether a word is a number in some notation that could not be read: `3.5 fl oz`, `1.2-1.4`.
fn begins_with_measure(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let end = digits.find(|c: char| !c.is_ascii_digit() && !".,".contains(c));
    let number = &digits[..end.unwrap_or(digits.len())];
    let is_doi = digits[number.len()..].starts_with('/') && number.starts_with("10.");
    let has_fraction = any_number(number).is_some_and(|number| number.fract() != 0.0);
    (has_fraction && !is_doi) || Measure::parse_any(word).is_some()
}

/// Whether what could be times are ratios: `1:10` and `1:20`, which have one side in common or
/// stand beside such as `1:5`.
fn has_ratios(column: &Column) -> bool {
    let mut ratios = Vec::new();
    let mut are_all_times = true;
    for (_, word) in column.word_cells() {
        let Some(ratio) = parse_ratio(word) else { return false };
        ratios.push(ratio);
        are_all_times &= is_date(word);
    }
    let distinct = ratios.iter().collect::<HashSet<_>>().len();
    let has_common_side = ratios.iter().all(|(left, _)| *left == ratios[0].0);
    are_labels(distinct, ratios.len()) && (has_common_side || !are_all_times)
}

fn parse_ratio(word: &str) -> Option<(u32, u32)> {
    let (left, right) = word.split_once(':').filter(|_| !word.starts_with('0'))?;
    Some((left.parse().ok()?, right.parse().ok()?))
}

/// Whether nearly all of the first words are dates, read in one way.
fn has_dates(column: &Column) -> bool {
    let sample = column.word_cells().take(50).map(|(_, word)| word);
    let dates = |date_order: &DateOrder| {
        sample.clone().filter(|word| date_order.parse(word).is_some()).count()
    };
    DATE_ORDERS.iter().any(|date_order| 5 * dates(date_order) >= 4 * sample.clone().count())
}

/// A run of 1, 2, 3 may be a true input, such as a cycle or an angle, so the name must tell too.
fn is_serial(column: &Column, is_first_under_header: bool) -> bool {
    const IDS: [&str; 6] = ["id", "uid", "idx", "rowid", "rownames", "unnamed"];
    const COUNTERS: &str = "index no nr num number row obs observation sample specimen serial case \
                            record entry run patient subject participant 序号 编号";

    let values = column.present_numbers();
    let rows = values.clone().count();
    if rows < 3 || values.clone().any(|value| value.fract() != 0.0) {
        return false;
    }
    let words = words(&column.name);

    let steps = values.clone().zip(values.clone().skip(1)).map(|(a, b)| b - a);
    let unit_steps = steps.clone().filter(|&step| step == 1.0).count();
    let distinct = || values.clone().map(f64::to_bits).collect::<HashSet<_>>().len();
    let all_differ = || 10 * distinct() >= 9 * rows;
    let counts_up = 5 * unit_steps >= 4 * (rows - 1);
    if begins_or_ends_with(&words, &IDS) {
        // A few repeated IDs are the codes of categories.
        return counts_up || all_differ() || distinct() > 20;
    }
    if words.is_empty() || (column.unnamed && is_first_under_header) {
        return counts_up || all_differ();
    }
    // `Sample number` counts the rows, and `number of layers` does not.
    if words.last().is_some_and(|last| COUNTERS.split(' ').any(|counter| counter == last)) {
        return counts_up || (words.len() == 1 && rows >= 20 && all_differ());
    }
    column.unnamed && counts_rows(column)
}

/// Whether a long column runs 0, 1, 2 or 1, 2, 3 from its first row to its last.
pub fn counts_rows(column: &Column) -> bool {
    let mut values = column.present_numbers();
    let Some(first @ (0.0 | 1.0)) = values.next() else { return false };
    values.clone().zip(1..).all(|(value, step)| value == first + f64::from(step))
        && values.count() >= 19
}

/// Whether a column of numbers or categories has just one value.
pub fn is_constant(column: &Column, kind: ColumnKind) -> bool {
    let mut values = column.present_numbers();
    let first = values.next();
    match kind {
        ColumnKind::Categories(labels) => labels == 1,
        ColumnKind::Serial => false,
        _ => kind.is_numeric() && values.all(|value| Some(value) == first) && !column.has_words(),
    }
}
