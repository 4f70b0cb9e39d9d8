//! A workbook's cell: where it lies, what it holds, and the text that it is passed on as.

use std::fmt;

use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;

use crate::data::cell::dates::DAY;
use crate::data::cell::number::number_text;

/// In a workbook's count of days, some time after the year 9999.
const LAST_DAY: f64 = 3e6;

/// The content of a cell that is not empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Number(f64),
    /// A number that is shown as a percentage.
    Fraction(f64),
    Seconds(f64),
    /// A date, a time of day, a truth value or an error, spelt out.
    Other(String),
    /// A formula, and whether the file has any result for it.
    Formula {
        formula: String,
        is_stored: bool,
    },
}

impl Value {
    /// `format` is the code of the cell's number format, where the reader tells it.
    pub fn of(data: Data, format: &str) -> Option<Self> {
        Some(match data {
            Data::Empty => return None,
            Data::String(text) if text.trim().is_empty() => return None,
            Data::String(text) => Self::Text(text),
            Data::Float(number) if shows_percent(format) => Self::Fraction(number),
            Data::Float(number) => Self::Number(number),
            Data::DateTime(span) if span.is_duration() || format.starts_with("mm:ss") => {
                Self::Seconds((span.as_f64() * DAY * 1e3).round() / 1e3)
            }
            Data::DateTime(moment) if (0.0..LAST_DAY).contains(&moment.as_f64()) => {
                Self::Other(moment_text(moment))
            }
            Data::DateTime(other) => Self::Number(other.as_f64()),
            Data::DurationIso(text) => Self::Other(text.parse().map_or(text, clock_text)),
            Data::Error(_) => Self::Other("#N/A".into()),
            other => Self::Other(other.to_string()),
        })
    }

    pub fn text(&self, has_decimal_comma: bool) -> String {
        let spell = |number: f64| {
            let text = number_text(number);
            if has_decimal_comma { text.replace('.', ",") } else { text }
        };
        match self {
            Self::Text(text) | Self::Other(text) => text.clone(),
            Self::Number(number) | Self::Fraction(number) => spell(*number),
            Self::Seconds(seconds) => spell(*seconds) + " s",
            Self::Formula { formula, .. } => format!("={formula}"),
        }
    }
}

/// A `%` in quotes, or after a backslash, is only shown and multiplies nothing.
fn shows_percent(format: &str) -> bool {
    let mut outside_quotes = format.split('"').step_by(2);
    format.contains('%') && outside_quotes.any(|code| code.replace("\\%", "").contains('%'))
}

fn moment_text(moment: ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    let time = time.trim_end_matches(".000");
    match moment.as_f64() {
        ..1.0 => time.into(),
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {time}"),
    }
}

/// An ods file has one type for durations and times of day.
fn clock_text(span: SignedDuration) -> String {
    let [minute, second] = [span.as_mins(), span.as_secs()].map(|count| count % 60);
    let time =
        format!("{:02}:{minute:02}:{second:02}.{:03}", span.as_hours(), span.subsec_millis());
    time.trim_end_matches(".000").into()
}

/// A row and a column, from 0. Addresses sort row by row, and are shown as `C7`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

impl Address {
    /// The row's number as a spreadsheet shows it.
    pub fn line(self) -> usize {
        self.row as usize + 1
    }
}

impl From<(u32, u32)> for Address {
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A damaged file may name a cell that no sheet has.
        let row = self.row.min(u32::MAX - 1);
        let column = self.column.min(1 << 15) as u16;
        f.write_str(&rust_xlsxwriter::utility::row_col_to_cell(row, column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_percent_sign_that_multiplies_makes_a_fraction() {
        let value = |format| Value::of(Data::Float(0.25), format);
        assert_eq!(value("0.0%"), Some(Value::Fraction(0.25)));
        assert_eq!(value("0.0\"%\""), Some(Value::Number(0.25)));
        assert_eq!(value("0.0\\%"), Some(Value::Number(0.25)));
    }

    #[test]
    fn an_address_is_shown_as_in_a_spreadsheet() {
        assert_eq!(Address { row: 6, column: 2 }.to_string(), "C7");
        assert_eq!(Address { row: 0, column: 26 }.to_string(), "AA1");
    }
}
