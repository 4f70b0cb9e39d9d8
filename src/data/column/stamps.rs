//! What time stamps tell of a row: its hour, its weekday and its day of the year.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::data::cell::dates::{
    DATE_ORDERS, DateOrder, HOUR, Moment, from_digits, seconds_since_epoch,
};
use crate::data::table::{Cell, Column};
use crate::math::effects::Grouping;
use crate::math::stats::evenly;

/// The labels of [`CalendarPart::Weekday`].
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// Something that a stamp tells, and that comes round again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CalendarPart {
    /// From 0 to 24.
    Hour,
    /// From 0 for Monday.
    Weekday,
    /// From 1.
    DayOfYear,
}

impl CalendarPart {
    /// From the shortest cycle to the longest.
    pub const ALL: [Self; 3] = [Self::Hour, Self::Weekday, Self::DayOfYear];

    /// The name of the input that it makes of a column, such as `hour(time)`.
    pub fn named(self, column: &str) -> String {
        match self {
            Self::Hour => format!("hour({column})"),
            Self::Weekday => format!("weekday({column})"),
            Self::DayOfYear => format!("day_of_year({column})"),
        }
    }

    /// In words.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Hour => "the hour",
            Self::Weekday => "the weekday",
            Self::DayOfYear => "the time of year",
        }
    }

    /// Its value at each moment, or NaN where that does not tell it.
    pub fn of(self, moments: &[Option<Moment>]) -> Vec<f64> {
        let hours = |time: Time| Moment::TimeOfDay(time).seconds() / HOUR;
        let value = |moment: &Option<Moment>| match (self, *moment) {
            (Self::Hour, Some(Moment::Dated(at))) => hours(at.time()),
            (Self::Hour, Some(Moment::TimeOfDay(time))) => hours(time),
            (Self::Weekday, Some(Moment::Dated(at))) => at.weekday().to_monday_zero_offset().into(),
            (Self::DayOfYear, Some(Moment::Dated(at))) => at.day_of_year().into(),
            _ => f64::NAN,
        };
        moments.iter().map(value).collect()
    }

    /// The moments by their hour, their weekday or about their month.
    pub(in crate::data) fn grouping(self, moments: &[Option<Moment>]) -> Grouping {
        let width = if self == Self::DayOfYear { 31.0 } else { 1.0 };
        Grouping::new(self.of(moments).iter().map(|value| (value / width) as u32).collect())
    }
}

/// A column of time stamps, with the inputs that it gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stamps {
    pub column: String,
    /// New rows are read as the training rows were, though they may be too few to show it.
    pub order: DateOrder,
    pub parts: Vec<CalendarPart>,
}

impl DateOrder {
    /// The order that reads most of a column's words, and of those the one that jumps about least.
    pub(in crate::data) fn of_column(column: &Column) -> Self {
        let sample = evenly(column.words.len(), 500).map(|word| &*column.words[word]);
        let faults = |order: &Self| {
            let moments = sample.clone().filter_map(|word| order.parse(word));
            let times: Vec<i64> = moments.map(|moment| moment.seconds() as i64).collect();
            let jumps = times.windows(2).map(|pair| pair[0].abs_diff(pair[1]));
            (std::cmp::Reverse(times.len()), *order == Self::Clock, jumps.sum::<u64>())
        };
        DATE_ORDERS.into_iter().min_by_key(faults).unwrap_or(Self::DayFirst)
    }

    /// What the clocks showed at each row, whatever their offset from UTC. A number is a date such
    /// as 20240131, or the seconds since 1970.
    pub(in crate::data) fn moments(self, column: &Column) -> Vec<Option<Moment>> {
        let of_word = |word: &str| {
            word.parse::<DateTime>().ok().map(Moment::Dated).or_else(|| self.parse(word))
        };
        let of_words = Vec::from_iter(column.words.iter().map(|word| of_word(word)));
        let of_seconds = |seconds: f64| {
            let instant = Timestamp::from_second(seconds as i64).ok().filter(|_| seconds >= 1e8)?;
            Some(Offset::UTC.to_datetime(instant))
        };
        let of_row = |row: usize| match column.cell(row) {
            Cell::Missing => None,
            Cell::Word(_) => of_words[column.word_index(row)?],
            Cell::Number(number) => {
                from_digits(number).map(DateTime::from).or(of_seconds(number)).map(Moment::Dated)
            }
        };
        (0..column.numbers.len()).map(of_row).collect()
    }
}

impl Moment {
    /// Since the epoch, or for a time of day since midnight.
    pub fn seconds(self) -> f64 {
        match self {
            Self::Dated(at) => seconds_since_epoch(at),
            Self::TimeOfDay(time) => time.duration_since(Time::midnight()).as_secs_f64(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::tests::read;

    fn parts_of(cells: &str) -> [Vec<f64>; 3] {
        let column = &read(format!("at;y\n{};1", cells.replace('|', ";1\n"))).columns[0];
        let moments = DateOrder::of_column(column).moments(column);
        CalendarPart::ALL.map(|part| part.of(&moments))
    }

    #[test]
    fn a_stamp_tells_its_own_clock_whatever_its_zone() {
        let stamps = "2024-02-01T00:30:00+09:00|2024-12-31T23:00:00Z";
        assert_eq!(parts_of(stamps), [[0.5, 23.0], [3.0, 1.0], [32.0, 366.0]]);
    }

    #[test]
    fn days_and_months_are_read_in_the_order_that_keeps_the_dates_together() {
        assert_eq!(parts_of("02/01/2024|02/02/2024|02/03/2024")[2], [32.0, 33.0, 34.0]);
        assert_eq!(parts_of("01/02/2024|02/02/2024|03/02/2024")[2], [32.0, 33.0, 34.0]);
    }
}
