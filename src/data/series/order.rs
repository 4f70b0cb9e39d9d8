//! The rows of a table in time order, record by record, and where they break.

use std::ops::Range;

use super::calendar::{Calendar, TimeFormat};
use super::irregularities::{Irregularities, out_of_order, unreadable};
use super::times::{best_times, offsets, rows_by_record, steps, time_format, usual_step};
use super::totals::{absent_zeros_note, ends_unfinished, unfinished_note};
use super::{Aim, Keys, Series, Timing};
use crate::data::cell::dates::{DAY, HOUR};
use crate::data::error::quoted;
use crate::data::{DataError, Note, Table};
use crate::math::forecast::Days;
use crate::math::system::warm_up_for;

/// Stands for the row of a place that a gap lacks.
const NO_ROW: u32 = u32::MAX;
/// A step of more rows than this is a gap.
const GAP: f64 = 1.5;

/// The place of each row in a series. The default is that of a table which is no series, where each
/// row's place is its own number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeOrder {
    /// The row at each place, and the place of each row.
    rows: Vec<u32>,
    places: Vec<u32>,
    /// By place; none without a clock.
    times: Vec<f64>,
    calendar: Option<Calendar>,
    /// By row, the offset from UTC that its time has. Long periods go by that clock, others by UTC.
    offsets: Vec<Option<i32>>,
    /// The usual step of each record that has one; none if gaps are the series' rhythm.
    steps: Vec<f64>,
    /// The places, rising, whose periods seem not to have ended. Their targets count as unknown.
    unfinished: Vec<usize>,
    pub records: Vec<Record>,
    /// The places, rising, that no lag reaches back from: the first of a record or after a long
    /// gap.
    starts: Vec<usize>,
}

/// One experiment, or one of many series.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its cell in each of the columns that tell records apart.
    pub labels: Vec<String>,
    pub places: Range<usize>,
}

impl TimeOrder {
    /// Puts a table's rows in order. A row on which any of `targets` is missing counts as a gap
    /// too.
    pub(in crate::data) fn of(
        table: &Table,
        keys: &Keys,
        targets: &[usize],
        timing: Timing,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let Timing { aim, bridge, knows_calendars } = timing;
        let mut records = rows_by_record(table, &keys.record);
        let mut timeline = Self { places: vec![0; table.rows()], ..Self::default() };
        let mut irregular = Irregularities::default();
        let mut times = Vec::new();
        if !keys.clock.is_empty() {
            times = best_times(table, &keys.clock, &records)
                .map_err(|row| unreadable(table, keys, row))?;
            let usual = usual_step(steps(&times, &records)).unwrap_or(1.0);
            let format = time_format(table, &keys.clock);
            if format == TimeFormat::Instant && knows_calendars {
                timeline.offsets = offsets(table, keys.clock[0]);
            }
            // A day is a day, though a change of the clocks makes it an hour shorter.
            if usual >= DAY - HOUR {
                for (time, &offset) in times.iter_mut().zip(&timeline.offsets) {
                    *time += f64::from(offset.unwrap_or(0));
                }
            }
            let usual = usual_step(steps(&times, &records)).unwrap_or(1.0);
            timeline.calendar = Some(Calendar::of(format, &times, usual, knows_calendars));
            let count =
                |sign: f64| steps(&times, &records).filter(|step| step * sign > 0.0).count();
            irregular.is_reversed = count(-1.0) > count(1.0);
        }
        if irregular.is_reversed {
            for rows in &mut records {
                rows.reverse();
            }
        }
        let gaps = timeline.gap_count(&times, &records);
        // Gaps this frequent are the series' own rhythm; breaking at each would leave nothing.
        let is_uneven = gaps > 3 && 10 * gaps > table.rows();
        if !is_uneven {
            let step_of = |rows: &Vec<usize>| usual_step(steps(&times, std::slice::from_ref(rows)));
            timeline.steps.extend(records.iter().filter_map(step_of));
        }
        let longest_bridged = (!is_uneven).then_some(bridge);

        for rows in &records {
            let label = |&column: &usize| table.columns[column].text(rows[0]).into_owned();
            timeline.begin_record(keys.record.iter().map(label).collect());
            for (at, &row) in rows.iter().enumerate() {
                let time = times.get(row).copied();
                let before = at.checked_sub(1).and_then(|at| times.get(rows[at]).copied());
                if let Some(step) = before.zip(time)
                    && !timeline.advance(step, row, longest_bridged, &mut irregular)
                {
                    return Err(out_of_order(table, keys, row, rows[at - 1]));
                }
                timeline.push(Some(row), time);
            }
        }
        timeline.break_at_unknowns(table, targets, bridge, &mut irregular);
        notes.extend(irregular.notes(table, keys, timeline.records.len()));
        if let Some(calendar) = timeline.calendar.filter(Calendar::has_long_periods)
            && let (Aim::Horizon(_), true, &[target, ..]) = (aim, knows_calendars, targets)
        {
            let rows_apart = steps(&times, &records).map(|step| step.abs() / calendar.step());
            let least = rows_apart.clone().filter(|&rows| rows > 0.0).fold(1.0, f64::min);
            let absent = match calendar.is_even() {
                true => {
                    rows_apart.map(|rows| ((rows / least).round() as usize).saturating_sub(1)).sum()
                }
                false => gaps,
            };
            notes.extend(absent_zeros_note(table, keys, target, absent));
            if bridge > 0 {
                timeline.unfinished = timeline.find_unfinished(table, targets);
            }
            if let Some(&place) = timeline.unfinished.first()
                && let Some((row, time)) = timeline.row(place).zip(timeline.time_after(place, 0))
            {
                notes.push(unfinished_note(table, target, row, &time, timeline.unfinished.len()));
            }
        }
        Ok(timeline)
    }

    /// The last known place of each record in which every target ends unfinished.
    fn find_unfinished(&self, table: &Table, targets: &[usize]) -> Vec<usize> {
        let season = self.periods().and_then(|periods| periods.first().copied()).unwrap_or(1);
        let of_record = |record: &Record| {
            let value =
                |target: usize, place| Some(table.columns[target].numbers[self.row(place)?]);
            let is_known =
                |&place: &usize| self.row(place).is_some_and(|row| table.has_all(targets, row));
            let last = record.places.clone().rfind(is_known)?;
            let is_unfinished = |&target: &usize| {
                let values =
                    (record.places.start..=last).map(|at| value(target, at).unwrap_or(f64::NAN));
                ends_unfinished(&Vec::from_iter(values), season)
            };
            targets.iter().all(is_unfinished).then_some(last)
        };
        self.records.iter().filter_map(of_record).collect()
    }

    /// Whether the period at a place seems not to have ended.
    pub fn is_unfinished(&self, place: usize) -> bool {
        self.unfinished.binary_search(&place).is_ok()
    }

    /// The time from row to row, if that is even.
    pub fn step(&self) -> Option<f64> {
        self.calendar.filter(|_| !self.steps.is_empty()).map(|calendar| calendar.step())
    }

    /// Refuses to simulate at another step than that of training. Any other model only warns, as a
    /// sparse series may well seem to have one.
    pub(in crate::data) fn check_step(
        &self,
        table: &Table,
        series: &Series,
        clock: &[String],
    ) -> Result<Option<Note>, DataError> {
        let Some((trained, clock)) = series.step.zip(clock.first()) else { return Ok(None) };
        let is_simulator = series.aim == Aim::FreeRun;
        let Some(calendar) = self.calendar else {
            let text = format!(
                "With no column {}, the rows are taken to be as far apart as in training.",
                quoted(clock)
            );
            return Ok(is_simulator.then(|| Note::warning(text)));
        };
        let tolerance: f64 = if is_simulator { 1.05 } else { 1.5 };
        let own = if calendar.is_even() && !self.steps.is_empty() {
            &self.steps[..]
        } else {
            &[calendar.step()]
        };
        let is_other = |step: &&f64| (**step / trained).ln().abs() > tolerance.ln();
        let Some(&other) = own.iter().find(is_other).filter(|_| self.len() > 1) else {
            return Ok(None);
        };
        let [other, trained] = [other, trained].map(|step| calendar.in_words(step));
        let problem = format!(
            "{} moves in steps of {other}, but the model's step is {trained}",
            quoted(clock)
        );
        if is_simulator {
            return Err(DataError::content(
                table.name(),
                problem,
                format!("resample the rows to steps of {trained}"),
            ));
        }
        Ok(Some(Note::warning(format!("{problem}. Its lags and seasons count rows, not time."))))
    }

    /// The dates of some places, if they follow one another day by day.
    pub fn days(&self, places: Range<usize>) -> Option<Days> {
        let calendar = self.calendar?;
        let [first, last] =
            [self.times.get(places.start)?, self.times.get(places.clone().last()?)?];
        let is_whole = calendar.rows_between(*first, *last).round() == (places.len() - 1) as f64;
        calendar.days_from(*first).filter(|_| is_whole)
    }

    /// The number of steps in which a row or more is lacking.
    fn gap_count(&self, times: &[f64], records: &[Vec<usize>]) -> usize {
        let Some(calendar) = self.calendar else { return 0 };
        let is_gap = |pair: &&[usize]| {
            let step = times.get(pair[0]).zip(times.get(pair[1]));
            step.is_some_and(|(&from, &to)| calendar.rows_between(from, to) > GAP)
        };
        records.iter().flat_map(|rows| rows.windows(2)).filter(is_gap).count()
    }

    fn begin_record(&mut self, labels: Vec<String>) {
        let place = self.rows.len();
        self.records.push(Record { labels, places: place..place });
        self.starts.push(place);
    }

    /// Adds a place to the last record. With no `time`, it has the next that is due.
    fn push(&mut self, row: Option<usize>, time: Option<f64>) {
        if let Some(calendar) = self.calendar {
            let due = || self.times.last().map_or(0.0, |&last| calendar.after(last, 1));
            self.times.push(time.unwrap_or_else(due));
        }
        if let Some(row) = row {
            self.places[row] = self.rows.len() as u32;
        }
        self.rows.push(row.map_or(NO_ROW, |row| row as u32));
        if let Some(record) = self.records.last_mut() {
            record.places.end += 1;
        }
    }

    /// Deals with whatever lies between two times, before `row`. Without `bridge`, gaps are only
    /// noted. False if the times are out of order.
    fn advance(
        &mut self,
        (from, to): (f64, f64),
        row: usize,
        bridge: Option<usize>,
        irregular: &mut Irregularities,
    ) -> bool {
        let (Some(calendar), Some(record)) = (self.calendar, self.records.last()) else {
            return true;
        };
        let rows = calendar.rows_between(from, to);
        if calendar.is_clock_change(from, to) {
            irregular.clock_changes.push(row);
        } else if rows == 0.0 {
            irregular.repeats.push(row);
        } else if rows < 0.0 {
            let is_restart = to == self.times[record.places.start] && record.places.len() > 2;
            if !is_restart {
                return false;
            }
            irregular.restarts.push(row);
            self.begin_record(record.labels.clone());
        } else if rows > GAP {
            let lacking = rows.round() as usize - 1;
            match bridge {
                None => irregular.uneven.push(row),
                Some(most) if lacking <= most => (0..lacking).for_each(|_| self.push(None, None)),
                Some(_) => {
                    irregular.long_gaps.push(row);
                    self.starts.push(self.rows.len());
                }
            }
        }
        true
    }

    /// Sorts the runs of places with no target, between two that have one, into short and long.
    fn break_at_unknowns(
        &mut self,
        table: &Table,
        targets: &[usize],
        bridge: usize,
        irregular: &mut Irregularities,
    ) {
        let mut last_known = None;
        let mut starts = Vec::new();
        for place in 0..self.len() {
            if self.starts.binary_search(&place).is_ok() {
                last_known = None;
            }
            let is_known = |&row: &usize| table.has_all(targets, row);
            let Some(row) = self.row(place).filter(is_known) else { continue };
            match last_known.replace(place).map(|last| place - last - 1) {
                None | Some(0) => {}
                Some(lacking) if lacking <= bridge => irregular.short_gaps.push(row),
                Some(_) => {
                    irregular.long_gaps.push(row);
                    starts.push(place);
                }
            }
        }
        self.starts.extend(starts);
        self.starts.sort_unstable();
    }

    /// The number of places.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The table row at a place; None where a gap lacks it.
    pub fn row(&self, place: usize) -> Option<usize> {
        self.rows.get(place).filter(|&&row| row != NO_ROW).map(|&row| row as usize)
    }

    /// The place of a table row.
    pub fn place(&self, row: usize) -> usize {
        self.places.get(row).map_or(row, |&place| place as usize)
    }

    /// The unbroken run of places that a place is in.
    pub fn run_around(&self, place: usize) -> Range<usize> {
        let next = self.starts.partition_point(|&start| start <= place);
        self.starts[next - 1]..self.starts.get(next).copied().unwrap_or(self.len())
    }

    /// Every unbroken run of places.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.iter().map(|&start| self.run_around(start))
    }

    /// The rows, by place, that have enough known rows before them to be predicted. `reach` is the
    /// longest delay.
    pub(in crate::data) fn predictable(
        &self,
        aim: Aim,
        reach: usize,
        is_known: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut rows = Vec::new();
        for run in self.runs() {
            let mut known = run.clone().filter(|&place| self.row(place).is_some_and(&is_known));
            let first = known.next();
            let end = known.next_back().or(first).map_or(run.start, |last| last + 1);
            let places = match (aim, first) {
                (Aim::FreeRun, None) => run,
                (Aim::FreeRun, Some(first)) => {
                    let warm_up = warm_up_for(self.len()).min(run.len().div_ceil(4));
                    end.min(first + warm_up)..run.end
                }
                (_, None) => continue,
                (_, Some(first)) => first + reach.max(1)..run.end.min(end + 1),
            };
            rows.extend(places.filter_map(|place| self.row(place)));
        }
        rows
    }

    /// These rows with those that delays of up to `reach` read, in file order.
    pub(in crate::data) fn with_history(&self, rows: &[usize], reach: usize) -> Vec<usize> {
        if self.starts.is_empty() {
            return rows.into();
        }
        let mut read = Vec::new();
        let mut unread = 0;
        for place in rows.iter().map(|&row| self.place(row)) {
            let first = place.saturating_sub(reach).max(self.run_around(place).start).max(unread);
            read.extend((first..=place).filter_map(|place| self.row(place)));
            unread = unread.max(place + 1);
        }
        read.sort_unstable();
        read
    }

    /// The time so many rows after a place, in words; None without a clock.
    pub fn time_after(&self, place: usize, rows: usize) -> Option<String> {
        let calendar = self.calendar?;
        let record = &self.records[self.records.partition_point(|own| own.places.end <= place)];
        let known = (place + rows).min(record.places.end - 1);
        let timed = (record.places.start..=known).rev().filter_map(|place| self.row(place));
        let offset =
            timed.map_while(|row| self.offsets.get(row)).flatten().next().map_or(0, |own| *own);
        let to_clock = if calendar.has_long_periods() { 0.0 } else { offset.into() };
        let time = calendar.after(self.times[known], place + rows - known);
        Some(calendar.written(time + to_clock, offset))
    }

    /// The rows in a season, then in any longer cycle; None if the times do not tell.
    pub fn periods(&self) -> Option<Vec<usize>> {
        self.calendar?.periods(*self.times.first()?)
    }

    /// For each row, a rank that rises through its record. The records' ends have the same rank, so
    /// that holding out the latest rows takes the same share of each.
    pub(in crate::data) fn ranks(&self) -> Vec<u32> {
        let longest = self.records.iter().map(|record| record.places.len()).max().unwrap_or(0);
        let mut ranks = vec![0; self.places.len()];
        for Record { places, .. } in &self.records {
            for (place, row) in places.clone().filter_map(|place| Some((place, self.row(place)?))) {
                ranks[row] = ((place - places.start + 1) * longest / places.len() - 1) as u32;
            }
        }
        ranks
    }
}
