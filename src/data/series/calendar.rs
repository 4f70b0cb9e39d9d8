//! The frequency of a series' rows: how to count the rows between two times, which season goes with
//! it, and how to write the times that come next.

use jiff::civil::{DateTime, Weekday};
use jiff::{SignedDuration, ToSpan};

use crate::data::cell::dates::{DAY, EPOCH, HOUR, seconds_since_epoch};
use crate::data::cell::number::number_text;
use crate::text::significant;

const MONTH: f64 = 365.25 * DAY / 12.0;

/// What a time is, and how it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeFormat {
    /// A plain number.
    Count,
    TimeOfDay,
    /// A month and a year, with no day.
    Month,
    Date,
    /// With an offset from UTC.
    Instant,
}

/// The step from one row to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Frequency {
    /// In the times' own unit.
    Even(f64),
    Months(i32),
    /// Monday to Friday.
    Weekdays,
}

/// The arithmetic of a series' times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    format: TimeFormat,
    frequency: Frequency,
}

fn moment(time: f64) -> DateTime {
    let since = SignedDuration::from_millis((1000.0 * time).round() as i64);
    EPOCH.saturating_add(since)
}

impl Calendar {
    /// The calendar of some times, whose median step is `usual`.
    pub fn of(format: TimeFormat, times: &[f64], usual: f64) -> Self {
        let months = (usual / MONTH).round();
        let is_weekday =
            |&time: &f64| !matches!(moment(time).weekday(), Weekday::Saturday | Weekday::Sunday);
        let frequency = match format {
            TimeFormat::Count | TimeFormat::TimeOfDay => Frequency::Even(usual),
            _ if months >= 1.0
                && (usual - months * MONTH).abs() <= 2.5 * DAY
                && times.windows(2).any(|pair| (pair[1] - pair[0]) % (7.0 * DAY) != 0.0) =>
            {
                Frequency::Months(months as i32)
            }
            _ if usual == DAY && times.len() > 5 && times.iter().all(is_weekday) => {
                Frequency::Weekdays
            }
            _ => Frequency::Even(usual),
        };
        Self { format, frequency }
    }

    /// How many rows after `from` the time `to` should come, which need not be whole.
    pub fn rows_between(&self, from: f64, to: f64) -> f64 {
        let weekdays = |time: f64| {
            // The epoch is a Saturday.
            let days = (time / DAY).floor() - 2.0;
            5.0 * days.div_euclid(7.0) + days.rem_euclid(7.0)
        };
        match self.frequency {
            Frequency::Even(step) => (to - from) / step,
            Frequency::Months(months) => (to - from) / (f64::from(months) * MONTH),
            Frequency::Weekdays => weekdays(to) - weekdays(from),
        }
    }

    /// Whether a step is the usual one, but for clocks that were put back or on in the night.
    pub fn is_clock_change(&self, from: f64, to: f64) -> bool {
        let Frequency::Even(step) = self.frequency else { return false };
        let is_local = matches!(self.format, TimeFormat::Date | TimeFormat::TimeOfDay);
        let shift = to - from - step;
        if !is_local || step > HOUR || shift.abs() != HOUR {
            return false;
        }
        let due = moment(from + step);
        let is_in_season = matches!(due.month(), 3 | 4 | 9 | 10 | 11);
        let is_at_night = due.hour() <= 4 && f64::from(due.minute()) * 60.0 < step;
        // An hour that is skipped could as well be a gap, so it must fall on the usual day too.
        is_at_night && (shift < 0.0 || (is_in_season && due.weekday() == Weekday::Sunday))
    }

    /// The time so many rows after another.
    pub fn after(&self, time: f64, rows: usize) -> f64 {
        match self.frequency {
            Frequency::Even(step) => time + step * rows as f64,
            Frequency::Months(months) => {
                let from = moment(time);
                let span = (i64::from(months) * rows as i64).min(100_000).months();
                let to = from.saturating_add(span);
                let to = if from == from.last_of_month() { to.last_of_month() } else { to };
                seconds_since_epoch(to)
            }
            Frequency::Weekdays => {
                let weekday = moment(time).weekday().to_monday_zero_offset() as usize;
                time + DAY * (rows + 2 * ((weekday + rows) / 5)) as f64
            }
        }
    }

    /// The rows in a season, then in any longer cycle; None if the times do not tell. Plain numbers
    /// may be years, as the `first` time shows.
    pub fn periods(&self, first: f64) -> Option<Vec<usize>> {
        let whole = |rows: f64| (rows.fract() == 0.0 && rows <= 1440.0).then_some(rows as usize);
        let periods = match (self.format, self.frequency) {
            (TimeFormat::Count, Frequency::Even(step)) if (1000.0..2200.0).contains(&first) => {
                let in_a_year = (1.0 / step).round().max(1.0);
                let is_years = step == 1.0 || (in_a_year * step - 1.0).abs() < 0.01;
                vec![whole(in_a_year).filter(|rows| is_years && [1, 2, 4, 12].contains(rows))?]
            }
            (TimeFormat::Count, _) => return None,
            (_, Frequency::Months(months)) => vec![whole(12.0 / f64::from(months)).unwrap_or(1)],
            (_, Frequency::Weekdays) => vec![5],
            (_, Frequency::Even(step)) if step == 7.0 * DAY => vec![52],
            (_, Frequency::Even(step)) => whole(DAY / step).map(|day| vec![day, 7 * day])?,
        };
        Some(periods.into_iter().filter(|&period| period > 1).collect())
    }

    /// A time in ISO 8601, to the precision that the series has.
    pub fn written(&self, time: f64) -> String {
        let step = if let Frequency::Even(step) = self.frequency { step } else { DAY };
        let clock = if step % 60.0 == 0.0 && time % 60.0 == 0.0 { "%H:%M" } else { "%H:%M:%S%.f" };
        let pattern = match self.format {
            TimeFormat::Count => return number_text(significant(time, 13).parse().unwrap_or(time)),
            TimeFormat::TimeOfDay => clock.into(),
            TimeFormat::Month => "%Y-%m".into(),
            TimeFormat::Date if step % DAY == 0.0 && time % DAY == 0.0 => "%Y-%m-%d".into(),
            TimeFormat::Date => format!("%Y-%m-%d {clock}"),
            TimeFormat::Instant => "%Y-%m-%dT%H:%M:%S%.fZ".into(),
        };
        moment(time).strftime(&pattern).to_string()
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    /// The next three times after some days of 2024.
    fn next_days(days: &[(i8, i8)], usual: f64) -> [String; 3] {
        let time = |&(month, day): &(i8, i8)| seconds_since_epoch(date(2024, month, day));
        let times: Vec<f64> = days.iter().map(time).collect();
        let calendar = Calendar::of(TimeFormat::Date, &times, usual);
        [1, 2, 3].map(|rows| calendar.written(calendar.after(times[times.len() - 1], rows)))
    }

    #[test]
    fn weekdays_pass_over_a_weekend_and_the_ends_of_months_stay_ends() {
        let weekdays = [(1, 4), (1, 5), (1, 8), (1, 9), (1, 10), (1, 11)];
        assert_eq!(next_days(&weekdays, DAY), ["2024-01-12", "2024-01-15", "2024-01-16"]);
        let ends = [(1, 31), (2, 29)];
        assert_eq!(next_days(&ends, 29.0 * DAY), ["2024-03-31", "2024-04-30", "2024-05-31"]);
    }
}
