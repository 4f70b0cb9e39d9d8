//! Which columns of a series tell the time, and what time they tell.

use std::collections::HashSet;

use jiff::civil::Time;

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
        let has_time = table.columns[date].words.iter().any(|word| word.contains(':'));
        return [Some(date), time.or(hour.filter(|_| !has_time))].into_iter().flatten().collect();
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

pub fn is_time_of_day(column: &Column) -> bool {
    let is_time = |reading: &Reading| {
        let mut first = column.word_cells().take(50);
        first.all(|(_, word)| matches!(reading.parse(word), Some(Moment::TimeOfDay(_))))
    };
    // `01.02.03` is a date unless some other cell cannot be one.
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

/// Each row's time as a number, or else the first row that has none. Rows at the end may lack
/// one, as those added for a forecast do, and are then left off.
pub fn times(table: &Table, clock: &[usize], reading: Reading) -> Result<Vec<f64>, usize> {
    let first = &table.columns[clock[0]];
    let rows = (0..table.rows()).rfind(|&row| first.has(row)).ok_or(0usize)? + 1;
    let is_count = !first.has_words() && first.present_numbers().any(|n| from_digits(n).is_none());
    if is_count && clock.len() == 1 {
        return (0..rows)
            .map(|row| first.has(row).then(|| first.numbers[row]).ok_or(row))
            .collect();
    }
    let hands: Vec<Hand> = clock.iter().map(|&column| Hand::new(&table.columns[column])).collect();
    let time = |row: usize| {
        let mut time = Reckoning { ymd: [2000, 1, 1], seconds: 0.0 };
        hands.iter().try_for_each(|hand| hand.read(row, reading, &mut time))?;
        let [year, month, day] = time.ymd;
        Some(date(year, month, day)?.duration_since(date(2000, 1, 1)?).as_secs_f64() + time.seconds)
    };
    let mut times: Vec<f64> =
        (0..rows).map(|row| time(row).ok_or(row)).collect::<Result<_, _>>()?;
    if let [Hand { is_time_of_day: true, .. }] = hands[..] {
        // A bare time of day starts again at midnight.
        const DAY: f64 = 86_400.0;
        for row in 1..rows {
            times[row] += DAY * ((times[row - 1] - times[row]) / DAY).round();
        }
    }
    Ok(times)
}

/// One of the clock's columns.
struct Hand<'a> {
    column: &'a Column,
    field: Option<Field>,
    is_time_of_day: bool,
}

/// A row's time, as far as the columns read so far tell it.
struct Reckoning {
    ymd: [i32; 3],
    seconds: f64,
}

impl<'a> Hand<'a> {
    fn new(column: &'a Column) -> Self {
        Self { column, field: Field::of(column), is_time_of_day: is_time_of_day(column) }
    }

    fn read(&self, row: usize, reading: Reading, time: &mut Reckoning) -> Option<()> {
        let of_day = |time: Time| time.duration_since(Time::midnight()).as_secs_f64();
        let moment = match (self.column.cell(row), self.field) {
            (Cell::Missing, _) => return None,
            (Cell::Number(number), Some(field)) if from_digits(number).is_none() => {
                match field {
                    Field::Hour => time.seconds = 3600.0 * number,
                    _ => time.ymd[field as usize] = number as i32,
                }
                return Some(());
            }
            (Cell::Word(month), Some(_)) => {
                return month_number(month).map(|month| time.ymd[1] = month);
            }
            (Cell::Number(digits), _) => Moment::Dated(from_digits(digits)?.into()),
            (Cell::Word(word), None) if self.is_time_of_day && !word.contains(':') => {
                Reading::Clock.parse(word)?
            }
            (Cell::Word(word), None) => reading.parse(word)?,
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
