//! The frequency of a series' rows: how to count the rows between two times, which season goes with
//! it, and how to write the times that come next.

use jiff::civil::{Date, DateTime, Weekday};
use jiff::{SignedDuration, ToSpan};

use crate::data::cell::dates::{DAY, EPOCH, HOUR, seconds_since_epoch};
use crate::data::cell::number::number_text;
use crate::math::forecast::Days;
use crate::math::forecast::YEAR;
use crate::text::{brief, significant};

const MONTH: f64 = YEAR * DAY / 12.0;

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
    Days(DaySet),
}

/// The days of each week, or of each month, that have a row.
#[derive(Clone, Copy, Debug, PartialEq)]
struct DaySet {
    is_monthly: bool,
    /// A bit for each, from Monday's or the 1st's. A month that is too short has its last instead.
    days: u32,
}

impl DaySet {
    const WEEKDAYS: Self = Self { is_monthly: false, days: 0b11111 };

    /// The few days that these times keep to, if they miss hardly any of them.
    fn of(times: &[f64]) -> Option<Self> {
        let dates = || times.iter().map(|&time| moment(time).date());
        let bits = |bits: u32, day: i8| bits | 1 << day;
        let weekly = dates().map(|date| date.weekday().to_monday_zero_offset()).fold(0, bits);
        let (ends, others): (Vec<Date>, Vec<Date>) =
            dates().partition(|&date| date == date.last_of_month());
        let mut monthly = others.iter().map(|date| date.day() - 1).fold(0, bits);
        if ends.iter().any(|end| monthly >> (end.day() - 1) == 0) {
            monthly |= 1 << 30;
        }
        let sets = [(false, weekly, 2..7), (true, monthly, 1..5)].into_iter();
        let sets = sets.filter(|(_, days, counts)| counts.contains(&days.count_ones()));
        sets.map(|(is_monthly, days, _)| Self { is_monthly, days }).find(|set| {
            let places = Vec::from_iter(dates().map(|date| set.place(date)));
            let in_step = places.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) == 1).count();
            times.len() >= 3 * set.count() as usize && 5 * in_step >= 4 * (times.len() - 1)
        })
    }

    fn count(self) -> i64 {
        self.days.count_ones().into()
    }

    /// Which of its days a date is, counted from any one of them.
    fn place(self, date: Date) -> i64 {
        let (cycle, day) = match self.is_monthly {
            true => (
                12 * i64::from(date.year()) + i64::from(date.month() - 1),
                i64::from(date.day() - 1),
            ),
            false => (days_since_monday(date).div_euclid(7), days_since_monday(date).rem_euclid(7)),
        };
        cycle * self.count() + i64::from((self.days & ((1 << day) - 1)).count_ones())
    }

    /// Undoes [`Self::place`].
    fn date(self, place: i64) -> Date {
        let cycle = place.div_euclid(self.count());
        let mut days = (0..31).filter(|day| self.days >> day & 1 == 1);
        let day: i8 = days.nth(place.rem_euclid(self.count()) as usize).unwrap_or(0);
        if !self.is_monthly {
            return Days::MONDAY.saturating_add((7 * cycle + i64::from(day)).min(3_000_000).days());
        }
        let first = Date::ZERO.saturating_add(cycle.clamp(0, 119_999).months());
        first.saturating_add(day.min(first.days_in_month() - 1).days())
    }
}

fn days_since_monday(date: Date) -> i64 {
    date.duration_since(Days::MONDAY).as_hours() / 24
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
    /// The calendar of some times, whose median step is `usual`. Formats 1 and 2 knew no set of
    /// days but Monday to Friday.
    pub fn of(format: TimeFormat, times: &[f64], usual: f64, knows_day_sets: bool) -> Self {
        let months = (usual / MONTH).round();
        let is_weekday =
            |&time: &f64| !matches!(moment(time).weekday(), Weekday::Saturday | Weekday::Sunday);
        let frequency = match format {
            TimeFormat::Count | TimeFormat::TimeOfDay => Frequency::Even(usual),
            _ if knows_day_sets
                && usual >= DAY
                && let Some(set) = DaySet::of(times) =>
            {
                Frequency::Days(set)
            }
            _ if months >= 1.0
                && (usual - months * MONTH).abs() <= 2.5 * DAY
                && times.windows(2).any(|pair| (pair[1] - pair[0]) % (7.0 * DAY) != 0.0) =>
            {
                Frequency::Months(months as i32)
            }
            _ if usual == DAY && times.len() > 5 && times.iter().all(is_weekday) => {
                Frequency::Days(DaySet::WEEKDAYS)
            }
            _ => Frequency::Even(usual),
        };
        Self { format, frequency }
    }

    /// How many rows after `from` the time `to` should come, which need not be whole.
    pub fn rows_between(&self, from: f64, to: f64) -> f64 {
        match self.frequency {
            Frequency::Even(step) => (to - from) / step,
            Frequency::Months(months) => (to - from) / (f64::from(months) * MONTH),
            Frequency::Days(set) => {
                (set.place(moment(to).date()) - set.place(moment(from).date())) as f64
            }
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
            Frequency::Days(set) => {
                let from = moment(time);
                let date = set.date(set.place(from.date()) + rows as i64);
                seconds_since_epoch(date.to_datetime(from.time()))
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
            (_, Frequency::Days(set)) => {
                vec![set.count() as usize * if set.is_monthly { 12 } else { 1 }]
            }
            (_, Frequency::Even(step)) if step == 7.0 * DAY => vec![52],
            (_, Frequency::Even(step)) => whole(DAY / step).map(|day| vec![day, 7 * day])?,
        };
        Some(periods.into_iter().filter(|&period| period > 1).collect())
    }

    /// The usual time from one row to the next.
    pub fn step(&self) -> f64 {
        match self.frequency {
            Frequency::Even(step) => step,
            Frequency::Months(months) => f64::from(months) * MONTH,
            Frequency::Days(set) if set.is_monthly => MONTH / set.count() as f64,
            Frequency::Days(_) => DAY,
        }
    }

    /// Whether every step is as long as any other.
    pub fn is_even(&self) -> bool {
        matches!(self.frequency, Frequency::Even(_))
    }

    /// Whether each row stands for a day or longer.
    pub fn has_long_periods(&self) -> bool {
        !matches!(self.format, TimeFormat::Count | TimeFormat::TimeOfDay) && self.step() >= DAY
    }

    /// The dates from a time on, if the rows are daily.
    pub fn days_from(&self, time: f64) -> Option<Days> {
        let weekdays = match self.frequency {
            Frequency::Even(DAY) if self.has_long_periods() => 0b111_1111,
            Frequency::Days(DaySet { is_monthly: false, days }) => days,
            _ => return None,
        };
        Some(Days { first: days_since_monday(moment(time).date()), weekdays })
    }

    /// A step with its unit, unless the times are plain numbers.
    pub fn in_words(&self, step: f64) -> String {
        let units = [(MONTH, "months"), (DAY, "days"), (HOUR, "h"), (60.0, "min")];
        let (size, unit) = units.into_iter().find(|&(size, _)| step >= size).unwrap_or((1.0, "s"));
        match self.format {
            TimeFormat::Count => brief(step),
            _ if step == size => format!(
                "1 {}",
                unit.strip_suffix('s').filter(|own| !own.is_empty()).unwrap_or(unit)
            ),
            _ => format!("{} {unit}", brief(step / size)),
        }
    }

    /// A time in ISO 8601, to the precision that the series has. An instant is given as its clock
    /// showed it, with that clock's `offset` from UTC in seconds.
    pub fn written(&self, time: f64, offset: i32) -> String {
        let step = if let Frequency::Even(step) = self.frequency { step } else { DAY };
        let clock = if step % 60.0 == 0.0 && time % 60.0 == 0.0 { "%H:%M" } else { "%H:%M:%S%.f" };
        let pattern = match self.format {
            TimeFormat::Count => return number_text(significant(time, 13).parse().unwrap_or(time)),
            TimeFormat::TimeOfDay => clock.into(),
            TimeFormat::Month => "%Y-%m".into(),
            TimeFormat::Date if step % DAY == 0.0 && time % DAY == 0.0 => "%Y-%m-%d".into(),
            TimeFormat::Date => format!("%Y-%m-%d {clock}"),
            TimeFormat::Instant if offset == 0 => "%Y-%m-%dT%H:%M:%S%.fZ".into(),
            TimeFormat::Instant => {
                let sign = if offset < 0 { '-' } else { '+' };
                let minutes = offset.abs() / 60;
                format!("%Y-%m-%dT%H:%M:%S%.f{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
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
        let calendar = Calendar::of(TimeFormat::Date, &times, usual, true);
        [1, 2, 3].map(|rows| calendar.written(calendar.after(times[times.len() - 1], rows), 0))
    }

    #[test]
    fn weekdays_pass_over_a_weekend_and_the_ends_of_months_stay_ends() {
        let weekdays = [(1, 4), (1, 5), (1, 8), (1, 9), (1, 10), (1, 11)];
        assert_eq!(next_days(&weekdays, DAY), ["2024-01-12", "2024-01-15", "2024-01-16"]);
        let ends = [(1, 31), (2, 29)];
        assert_eq!(next_days(&ends, 29.0 * DAY), ["2024-03-31", "2024-04-30", "2024-05-31"]);
    }

    #[test]
    fn rows_keep_to_their_days_of_the_month_or_of_the_week() {
        let twice = |days: [i8; 2]| {
            Vec::from_iter((1..=6).flat_map(|month| {
                days.map(|day| (month, day.min(date(2024, month, 1).days_in_month())))
            }))
        };
        assert_eq!(
            next_days(&twice([14, 28]), 14.0 * DAY),
            ["2024-07-14", "2024-07-28", "2024-08-14"]
        );
        assert_eq!(
            next_days(&twice([15, 31]), 15.0 * DAY),
            ["2024-07-15", "2024-07-31", "2024-08-15"]
        );
        assert_eq!(
            next_days(&twice([15, 30]), 15.0 * DAY),
            ["2024-07-15", "2024-07-30", "2024-08-15"]
        );
        let but_sundays = Vec::from_iter((1..=26).filter(|day| day % 7 != 0).map(|day| (1, day)));
        assert_eq!(next_days(&but_sundays, DAY), ["2024-01-27", "2024-01-29", "2024-01-30"]);
        let fortnights = [(1, 1), (1, 15), (1, 29), (2, 12), (2, 26), (3, 11)];
        assert_eq!(next_days(&fortnights, 14.0 * DAY), ["2024-03-25", "2024-04-08", "2024-04-22"]);
    }
}
