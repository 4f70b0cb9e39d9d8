//! Dates and times of day, however they are spelt.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

/// In seconds.
pub const HOUR: f64 = 3600.0;
/// In seconds.
pub const DAY: f64 = 24.0 * HOUR;
/// A dated time, as a number, is the seconds since this.
pub const EPOCH: DateTime = jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0);

/// A way to read three bare numbers, such as `01.02.03`. A column must keep to one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
    /// As hours, minutes and seconds.
    Clock,
}

/// Every reading; those of dates come first.
pub const DATE_ORDERS: [DateOrder; 4] =
    [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst, DateOrder::Clock];

/// What a cell says of the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Dated(DateTime),
    TimeOfDay(Time),
}

/// Whether the text is a date or a time in any order of day and month.
pub fn is_date(text: &str) -> bool {
    DATE_ORDERS.iter().any(|date_order| date_order.parse(text).is_some())
}

/// A date written as one number: 20240131.
pub fn from_digits(number: f64) -> Option<Date> {
    let is_in_range = number.fract() == 0.0 && (1700e4..2200e4).contains(&number);
    let digits = is_in_range.then_some(number as i32)?;
    date(digits / 10_000, digits / 100 % 100, digits % 100)
}

/// None if the calendar has no such day.
pub fn date(year: i32, month: i32, day: i32) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// A date or a dated time as a number.
pub fn seconds_since_epoch(moment: impl Into<DateTime>) -> f64 {
    moment.into().duration_since(EPOCH).as_secs_f64()
}

/// The number of a month, from its English name or at least three letters of it.
pub fn month_number(word: &str) -> Option<i32> {
    let months = "january february march april may june july august september october november \
                  december";
    position_of(word, months).map(|index| index as i32 + 1)
}

/// Of the first of the space-separated `names` that begins with `word`.
fn position_of(word: &str, names: &str) -> Option<usize> {
    let word = word.to_lowercase();
    names.split(' ').position(|name| word.len() >= 3 && name.starts_with(&word))
}

impl DateOrder {
    /// None unless the whole text is a date or a time.
    pub fn parse(self, text: &str) -> Option<Moment> {
        if text.len() > 48 || !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        if self == Self::Clock {
            let time = Time::strptime("%H.%M.%S", text).ok();
            return time.filter(|_| text.len() >= "9.00.00".len()).map(Moment::TimeOfDay);
        }
        if let Some(moment) = in_iso_form(text) {
            return Some(Moment::Dated(moment));
        }
        let Some(colon) = text.find(':') else {
            return self.parse_date(text).map(|date| Moment::Dated(date.into()));
        };
        // Only a longer text can have an offset from UTC.
        if text.len() > "2024-01-31T18:30:00".len()
            && let Ok(instant) = text.parse::<Timestamp>()
        {
            return Some(Moment::Dated(Offset::UTC.to_datetime(instant)));
        }
        let hour_at = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let time = parse_time(&text[hour_at..])?;
        match &text[..hour_at] {
            "" => Some(Moment::TimeOfDay(time)),
            date => Some(Moment::Dated(self.parse_date(date)?.to_datetime(time))),
        }
    }

    fn parse_date(self, text: &str) -> Option<Date> {
        const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
        const FILLERS: [&str; 11] =
            ["t", "st", "nd", "rd", "th", "of", "at", "m", "年", "月", "日"];
        let mut month = None;
        let mut is_quarter = false;
        for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            let is_filler = FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word));
            match word {
                "Q" | "q" => is_quarter = true,
                _ if is_filler || position_of(word, DAYS).is_some() => {}
                _ => month = Some(month_number(word)?),
            }
        }
        let fields = text.split(|c: char| !c.is_ascii_digit()).filter(|field| !field.is_empty());
        let fields: Vec<&str> = fields.collect();
        let one_or_two_digits = |field: &str| field.parse().ok().filter(|_| field.len() <= 2);
        let year = |field: &str| match (field.len(), field.parse::<i32>().ok()?) {
            (4, year @ 1000..3000) => Some(year),
            (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
            _ => None,
        };
        match (month, &fields[..]) {
            (None, &[y, part] | &[part, y]) if y.len() == 4 && !text.contains(['.', ',']) => {
                let part: i32 = one_or_two_digits(part)?;
                date(year(y)?, if is_quarter { 3 * part - 2 } else { part }, 1)
            }
            (None, &[a, b, c]) if !text.contains(',') || c.len() == 4 && text.contains('/') => {
                let (y, m, d) = match self {
                    _ if a.len() == 4 => (a, b, c),
                    Self::DayFirst => (c, b, a),
                    Self::MonthFirst => (c, a, b),
                    _ => (a, b, c),
                };
                date(year(y)?, one_or_two_digits(m)?, one_or_two_digits(d)?)
            }
            (Some(month), &[y]) => date(year(y)?, month, 1),
            (Some(month), &[y, d]) if y.len() == 4 => date(year(y)?, month, one_or_two_digits(d)?),
            (Some(month), &[d, y]) => date(year(y)?, month, one_or_two_digits(d)?),
            _ => None,
        }
    }
}

/// `2024-01-31` or `2024-01-31 18:30:00`: what long tables hold, and what every order reads alike.
fn in_iso_form(text: &str) -> Option<DateTime> {
    let is_iso = match text.as_bytes() {
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, time @ ..] => {
            matches!(time, [] | [b' ' | b'T', _, _, b':', _, _, b':', _, _])
        }
        _ => false,
    };
    is_iso.then(|| text.parse().ok())?
}

fn parse_time(text: &str) -> Option<Time> {
    let text = text.trim_end_matches("UTC").trim_end_matches(['Z', ' ']);
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    formats.iter().find_map(|format| Time::strptime(format, text).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_day_in_many_spellings() {
        let day = jiff::civil::date(2024, 1, 31);
        let dates = [
            "2024-01-31",
            "2024/1/31",
            "31/01/2024",
            "31.01.24",
            "31 Jan 2024",
            "31-JAN-24",
            "Wed, January 31st, 2024",
            "2024年1月31日",
        ];
        for text in dates {
            assert_eq!(DateOrder::DayFirst.parse(text), Some(Moment::Dated(day.into())), "{text}");
        }
        for text in ["2024-01-31T18:30", "1/31/2024 6:30 PM", "2024-01-31 19:30:00+01:00"] {
            let expected = Some(Moment::Dated(day.at(18, 30, 0, 0)));
            assert_eq!(DateOrder::MonthFirst.parse(text), expected, "{text}");
        }
    }

    #[test]
    fn months_quarters_and_clocks_are_dates_but_codes_are_not() {
        assert_eq!(["1749-01", "2020Q3", "Mar 2020", "18.00.00", "9:05"].map(is_date), [true; 5]);
        assert_eq!(["10-19", "1.2.3", "N1A1", "PAL0708", "2024-13-01"].map(is_date), [false; 5]);
    }
}
