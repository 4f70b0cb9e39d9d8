//! Which columns of a series tell the time, and what time they tell.

use std::collections::HashSet;

use jiff::civil::Time;

use super::kind::ColumnKind;
use crate::data::Table;
use crate::data::cell::dates::{
    DATE_ORDERS, DAY, DateOrder, HOUR, Moment, date, from_digits, month_number, seconds_since_epoch,
};
use crate::data::cell::names::words;
use crate::data::table::{Cell, Column};

/// The columns among `free` that tell the time, the most significant first.
pub fn clock_columns(table: &Table, kinds: &[ColumnKind], free: &[usize]) -> Vec<usize> {
    let find = |test: &dyn Fn(&Column, ColumnKind) -> bool| {
        free.iter().copied().find(|&column| test(&table.columns[column], kinds[column]))
    };
    let called =
        |part: Field| find(&|column, kind| !kind.is_dated() && Field::of(column) == Some(part));
    let time = find(&|column, kind| kind.is_dated() && is_time_of_day(column));
    let hour = time.or(called(Field::Hour));
    if let Some(date) = find(&|column, kind| kind.is_dated() && !is_time_of_day(column)) {
        // A column of hours adds nothing to dates that have their own times.
        let has_time = table.columns[date].words.iter().any(|word| word.contains(':'));
        let mut clock = vec![date];
        clock.extend(if has_time { time } else { hour });
        return clock;
    }
    if let Some(year) = called(Field::Year) {
        let parts = [Some(year), called(Field::Month), called(Field::Day), hour];
        return parts.into_iter().map_while(|part| part).collect();
    }
    let counter = find(&|column, kind| kind.is_numeric() && counts_time(column));
    Vec::from_iter(time.or(counter))
}

/// A part of a date that has a column to itself.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Year,
    Month,
    Day,
    Hour,
}

impl Field {
    fn of(column: &Column) -> Option<Self> {
        let field = match words(&column.name).join(" ").as_str() {
            "year" | "yr" => Self::Year,
            "month" | "mnth" => Self::Month,
            "day" => Self::Day,
            "hour" | "hr" => Self::Hour,
            _ => return None,
        };
        let is_month = |(_, word)| field == Self::Month && month_number(word).is_some();
        (!column.is_empty() && column.word_cells().all(is_month)).then_some(field)
    }
}

/// Whether a column's first cells are times with no date.
pub fn is_time_of_day(column: &Column) -> bool {
    let is_time = |date_order: &DateOrder| {
        let mut first = column.word_cells().take(50);
        first.all(|(_, word)| matches!(date_order.parse(word), Some(Moment::TimeOfDay(_))))
    };
    // `01.02.03` is a date unless some other cell cannot be one.
    let could_be_dates = || {
        let is_dated = |(_, word)| {
            DATE_ORDERS[..3].iter().any(|r| matches!(r.parse(word), Some(Moment::Dated(_))))
        };
        column.word_cells().take(50).all(is_dated)
    };
    DATE_ORDERS.iter().any(is_time) && !could_be_dates()
}

/// A numeric column that is called time. `T` may be a temperature, so it must also be in order.
fn counts_time(column: &Column) -> bool {
    let values = column.present_numbers();
    let is_ordered =
        || values.clone().is_sorted_by(|a, b| a < b) || values.clone().is_sorted_by(|a, b| a > b);
    let all_differ = || {
        let mut seen = HashSet::new();
        values.clone().all(|value| seen.insert(value.to_bits()))
    };
    match words(&column.name).first().map_or("", String::as_str) {
        "date" | "time" | "timestamp" | "datetime" => all_differ(),
        "t" | "second" | "seconds" | "minute" | "hour" | "day" | "week" | "month" | "quarter"
        | "period" | "step" => is_ordered(),
        _ => false,
    }
}

/// Each row's time as a number, or else the first row that has none. A date is in seconds since
/// 2000. Rows at the end may lack a time, as those added for a forecast do, and are then left off.
pub fn times(table: &Table, clock: &[usize], date_order: DateOrder) -> Result<Vec<f64>, usize> {
    let first = &table.columns[clock[0]];
    let Some(last) = (0..table.rows()).rfind(|&row| first.has(row)) else { return Err(0) };
    let is_count = !first.has_words() && first.present_numbers().any(|n| from_digits(n).is_none());
    if is_count && clock.len() == 1 {
        let count = |row| if first.has(row) { Ok(first.numbers[row]) } else { Err(row) };
        return (0..=last).map(count).collect();
    }

    let columns: Vec<_> = clock.iter().map(|&at| ClockColumn::new(&table.columns[at])).collect();
    let time = |row: usize| {
        let mut time = PartialTime { ymd: [2000, 1, 1], seconds: 0.0 };
        for column in &columns {
            column.read(row, date_order, &mut time)?;
        }
        let [year, month, day] = time.ymd;
        Some(seconds_since_epoch(date(year, month, day)?) + time.seconds)
    };
    let mut times: Vec<f64> =
        (0..=last).map(|row| time(row).ok_or(row)).collect::<Result<_, _>>()?;
    if let [ClockColumn { is_time_of_day: true, .. }] = columns[..] {
        // A bare time of day starts again at midnight.
        for row in 1..=last {
            times[row] += DAY * ((times[row - 1] - times[row]) / DAY).round();
        }
    }
    Ok(times)
}

/// One of the clock's columns.
struct ClockColumn<'a> {
    column: &'a Column,
    field: Option<Field>,
    is_time_of_day: bool,
}

/// A row's time, as far as the columns read so far tell it.
struct PartialTime {
    ymd: [i32; 3],
    seconds: f64,
}

impl<'a> ClockColumn<'a> {
    fn new(column: &'a Column) -> Self {
        Self { column, field: Field::of(column), is_time_of_day: is_time_of_day(column) }
    }

    /// Adds what this column says of a row to `time`. None if the cell cannot be read.
    fn read(&self, row: usize, date_order: DateOrder, time: &mut PartialTime) -> Option<()> {
        let of_day = |time: Time| Moment::TimeOfDay(time).seconds();
        let moment = match (self.column.cell(row), self.field) {
            (Cell::Missing, _) => return None,
            (Cell::Number(number), Some(field)) if from_digits(number).is_none() => {
                match field {
                    Field::Hour => time.seconds = HOUR * number,
                    _ => time.ymd[field as usize] = number as i32,
                }
                return Some(());
            }
            (Cell::Word(month), Some(_)) => {
                time.ymd[1] = month_number(month)?;
                return Some(());
            }
            (Cell::Number(digits), _) => Moment::Dated(from_digits(digits)?.into()),
            (Cell::Word(word), None) if self.is_time_of_day && !word.contains(':') => {
                DateOrder::Clock.parse(word)?
            }
            (Cell::Word(word), None) => date_order.parse(word)?,
        };
        match moment {
            Moment::Dated(at) => {
                time.ymd = [at.year().into(), at.month().into(), at.day().into()];
                time.seconds = of_day(at.time());
            }
            Moment::TimeOfDay(at) => time.seconds = of_day(at),
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::tests::read;

    fn times_of(text: &str, clock: &[usize]) -> Result<Vec<f64>, usize> {
        times(&read(text), clock, DateOrder::DayFirst)
    }

    #[test]
    fn a_date_may_be_spread_over_columns() {
        let text = "year,month,day,hour\n2000,Jan,1,6\n2000,Mar,1,0\n";
        assert_eq!(times_of(text, &[0, 1, 2, 3]), Ok(vec![6.0 * HOUR, 60.0 * DAY]));
        assert_eq!(times_of("year,month,day\n2001,2,28\n2001,2,29\n", &[0, 1, 2]), Err(1));
    }

    #[test]
    fn a_time_of_day_runs_on_through_midnight() {
        let times = times_of("at,y\n22:00,1\n23:00,2\n00:00,3\n01:00,4\n", &[0]);
        assert_eq!(times, Ok([22.0, 23.0, 24.0, 25.0].map(|hours| hours * HOUR).into()));
    }
}
