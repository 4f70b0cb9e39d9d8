//! Which columns of a series tell the time, and what time they tell.

use std::collections::HashSet;

use jiff::civil::{DateTime, Time};

use super::Table;
use super::dates::{Moment, READINGS, Reading, date, from_digits, month_number};
use super::kind::Kind;
use super::names::words;
use super::table::{Cell, Column};

/// The columns among `free` that tell the time, the most significant first.
pub fn clock_columns(table: &Table, kinds: &[Kind], free: &[usize]) -> Vec<usize> {
    let find = |test: &dyn Fn(&Column, Kind) -> bool| {
        free.iter().copied().find(|&column| test(&table.columns[column], kinds[column]))
    };
    let called =
        |part: Field| find(&|column, kind| kind != Kind::Date && Field::of(column) == Some(part));
    let time = find(&|column, kind| kind == Kind::Date && is_time_of_day(column));
    let hour = time.or(called(Field::Hour));
    if let Some(date) = find(&|column, kind| kind == Kind::Date && !is_time_of_day(column)) {
        return [Some(date), hour].into_iter().flatten().collect();
    }
    if let Some(year) = called(Field::Year) {
        let parts = [Some(year), called(Field::Month), called(Field::Day), hour];
        return parts.into_iter().map_while(|part| part).collect();
    }
    time.or(find(&|column, kind| kind.is_numeric() && counts_time(column))).into_iter().collect()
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

fn is_time_of_day(column: &Column) -> bool {
    let is_time = |reading: &Reading| {
        let mut first = column.word_cells().take(50);
        first.all(|(_, word)| matches!(reading.parse(word), Some(Moment::TimeOfDay(_))))
    };
    // `01.02.03` is a date unless the column's name or some other cell says otherwise.
    let could_be_dates = || {
        let is_dated = |(_, word)| {
            READINGS[..3].iter().any(|r| matches!(r.parse(word), Some(Moment::Dated(_))))
        };
        column.word_cells().take(50).all(is_dated)
    };
    READINGS.iter().any(is_time) && !could_be_dates()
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

/// Each row's time as a number, or else the first row that has none.
pub fn times(table: &Table, clock: &[usize], reading: Reading) -> Result<Vec<f64>, usize> {
    let columns: Vec<&Column> = clock.iter().map(|&column| &table.columns[column]).collect();
    let is_plain = |column: &Column| {
        column.word_cells().next().is_none()
            && column.present_numbers().any(|n| from_digits(n).is_none())
    };
    if let [column] = columns[..]
        && is_plain(column)
    {
        let missing = column.numbers.iter().position(|number| number.is_nan());
        return missing.map_or_else(|| Ok(column.numbers.clone()), Err);
    }
    let fields: Vec<_> = columns.iter().map(|&c| (c, Field::of(c), is_time_of_day(c))).collect();
    let moment = |row: usize| {
        let (mut ymd, mut seconds) = ([2000, 1, 1], 0.0);
        let of_day = |time: Time| time.duration_since(Time::midnight()).as_secs_f64();
        for &(column, field, is_time) in &fields {
            let mut set = |at: DateTime| {
                (ymd, seconds) =
                    ([at.year().into(), at.month().into(), at.day().into()], of_day(at.time()));
            };
            match (column.cell(row), field) {
                (Cell::Number(hour), Some(Field::Hour)) => seconds = 3600.0 * hour,
                (Cell::Number(n), Some(field)) if from_digits(n).is_none() => {
                    ymd[field as usize] = n as i32
                }
                (Cell::Number(digits), _) => set(from_digits(digits)?.into()),
                (Cell::Word(month), Some(_)) => ymd[1] = month_number(month)?,
                (Cell::Word(word), None) => {
                    match reading
                        .parse(word)
                        .filter(|_| !is_time || word.contains(':'))
                        .or_else(|| Reading::Clock.parse(word).filter(|_| is_time))?
                    {
                        Moment::Dated(at) => set(at),
                        Moment::TimeOfDay(time) => seconds = of_day(time),
                    }
                }
                (Cell::Missing, _) => return None,
            }
        }
        Some((date(ymd[0], ymd[1], ymd[2])?, seconds))
    };
    let moments: Vec<_> =
        (0..table.rows()).map(|row| moment(row).ok_or(row)).collect::<Result<_, _>>()?;
    let (origin, _) = moments[0];
    let mut times: Vec<f64> = moments
        .iter()
        .map(|(day, seconds)| day.duration_since(origin).as_secs_f64() + seconds)
        .collect();
    if let [(_, _, true)] = fields[..] {
        // A bare time of day starts again at midnight.
        for row in 1..times.len() {
            times[row] += 86_400.0 * ((times[row - 1] - times[row]) / 86_400.0).round();
        }
    }
    Ok(times)
}
