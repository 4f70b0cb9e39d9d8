//! The rows of a table in time order, record by record, and where they break.

use std::ops::Range;

use super::calendar::Calendar;
use super::delays::Aim;
use super::keys::{Keys, best_times, notation, rows_by_record, steps, usual_step};
use crate::data::error::quoted;
use crate::data::{DataError, Note, Table};
use crate::series::warm_up_for;
use crate::text::counted;

/// Stands for the row of a place that a gap lacks.
const NO_ROW: u32 = u32::MAX;

/// The default is that of a table which is no series: each row's place is its own number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// The row at each place, and the place of each row.
    rows: Vec<u32>,
    places: Vec<u32>,
    /// By place; none without a clock.
    times: Vec<f64>,
    calendar: Option<Calendar>,
    pub records: Vec<Record>,
    /// The places, rising, that no lag reaches back from: the first of a record or after a long gap.
    starts: Vec<usize>,
}

/// One experiment, or one of many series.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its cell in each of the columns that tell records apart.
    pub labels: Vec<String>,
    pub places: Range<usize>,
}

/// The rows that come after something odd, by kind.
#[derive(Default)]
struct Oddities {
    repeats: Vec<usize>,
    clock_changes: Vec<usize>,
    restarts: Vec<usize>,
    short_gaps: Vec<usize>,
    long_gaps: Vec<usize>,
    /// Gaps are so many that they count for nothing.
    uneven: Vec<usize>,
    is_reversed: bool,
}

impl Timeline {
    /// A row on which any of `targets` is missing counts as a gap too. Gaps of up to `bridge` rows
    /// break nothing.
    pub(in crate::data) fn of(
        table: &Table,
        keys: &Keys,
        targets: &[usize],
        bridge: usize,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let mut records = rows_by_record(table, &keys.record);
        let mut timeline = Self { places: vec![0; table.rows()], ..Self::default() };
        let mut odd = Oddities::default();
        let mut times = Vec::new();
        if !keys.clock.is_empty() {
            times = best_times(table, &keys.clock, &records)
                .map_err(|row| unreadable(table, keys, row))?;
            let usual = usual_step(steps(&times, &records)).unwrap_or(1.0);
            timeline.calendar = Some(Calendar::of(notation(table, &keys.clock), &times, usual));
            let count =
                |sign: f64| steps(&times, &records).filter(|step| step * sign > 0.0).count();
            odd.is_reversed = count(-1.0) > count(1.0);
        }
        if odd.is_reversed {
            records.iter_mut().for_each(|rows| rows.reverse());
        }
        let is_uneven = timeline.calendar.is_some_and(|calendar| {
            let pairs = records.iter().flat_map(|rows| rows.windows(2));
            let rows = pairs
                .filter_map(|p| Some(calendar.rows_between(*times.get(p[0])?, *times.get(p[1])?)));
            let gaps = rows.filter(|&rows| rows > 1.5).count();
            // Gaps this frequent are the series' own rhythm; breaking at each would leave nothing.
            gaps > 3 && 10 * gaps > table.rows()
        });

        for rows in &records {
            let label = |&column: &usize| table.columns[column].text(rows[0]).into_owned();
            timeline.begin_record(keys.record.iter().map(label).collect());
            for (at, &row) in rows.iter().enumerate() {
                let time = times.get(row).copied();
                let before = at.checked_sub(1).and_then(|at| times.get(rows[at]).copied());
                if let Some(step) = before.zip(time) {
                    let gaps = (!is_uneven).then_some(bridge);
                    if !timeline.cross(step, row, gaps, &mut odd) {
                        return Err(out_of_order(table, keys, row, rows[at - 1]));
                    }
                }
                timeline.push(Some(row), time);
            }
        }
        timeline.break_at_unknowns(table, targets, bridge, &mut odd);
        notes.extend(odd.notes(table, keys, timeline.records.len()));
        Ok(timeline)
    }

    fn begin_record(&mut self, labels: Vec<String>) {
        let place = self.rows.len();
        self.records.push(Record { labels, places: place..place });
        self.starts.push(place);
    }

    /// With no `time`, the next that is due.
    fn push(&mut self, row: Option<usize>, time: Option<f64>) {
        if let Some(calendar) = self.calendar {
            let due = || self.times.last().map_or(0.0, |&last| calendar.after(last, 1));
            self.times.push(time.unwrap_or_else(due));
        }
        if let Some(row) = row {
            self.places[row] = self.rows.len() as u32;
        }
        self.rows.push(row.map_or(NO_ROW, |row| row as u32));
        self.records.iter_mut().rev().take(1).for_each(|record| record.places.end += 1);
    }

    /// Deals with whatever lies between two times, before `row`. False if they are out of order.
    fn cross(
        &mut self,
        (from, to): (f64, f64),
        row: usize,
        bridge: Option<usize>,
        odd: &mut Oddities,
    ) -> bool {
        let (Some(calendar), Some(record)) = (self.calendar, self.records.last()) else {
            return true;
        };
        let rows = calendar.rows_between(from, to);
        if calendar.is_clock_change(from, to) {
            odd.clock_changes.push(row);
        } else if rows == 0.0 {
            odd.repeats.push(row);
        } else if rows < 0.0 {
            let is_restart = to == self.times[record.places.start] && record.places.len() > 2;
            if !is_restart {
                return false;
            }
            odd.restarts.push(row);
            self.begin_record(record.labels.clone());
        } else if rows > 1.5 {
            let lacking = rows.round() as usize - 1;
            match bridge {
                None => odd.uneven.push(row),
                Some(most) if lacking <= most => (0..lacking).for_each(|_| self.push(None, None)),
                Some(_) => {
                    odd.long_gaps.push(row);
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
        odd: &mut Oddities,
    ) {
        let mut last_known = None;
        let mut starts = Vec::new();
        for place in 0..self.len() {
            if self.starts.binary_search(&place).is_ok() {
                last_known = None;
            }
            let is_known =
                |&row: &usize| targets.iter().all(|&column| table.columns[column].has(row));
            let Some(row) = self.row(place).filter(is_known) else { continue };
            match last_known.replace(place).map(|last| place - last - 1) {
                None | Some(0) => {}
                Some(lacking) if lacking <= bridge => odd.short_gaps.push(row),
                Some(_) => {
                    odd.long_gaps.push(row);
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

    /// None where a gap lacks it.
    pub fn row(&self, place: usize) -> Option<usize> {
        self.rows.get(place).filter(|&&row| row != NO_ROW).map(|&row| row as usize)
    }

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
        Some(calendar.written(calendar.after(self.times[known], place + rows - known)))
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

impl Oddities {
    fn notes(self, table: &Table, keys: &Keys, records: usize) -> Vec<Note> {
        let name = |columns: &[usize]| {
            let names: Vec<_> = columns.iter().map(|&c| quoted(&table.columns[c].name)).collect();
            names.join(" and ")
        };
        let clock = name(&keys.clock[..keys.clock.len().min(1)]);
        let mut notes = Vec::new();
        if records > 1 && !keys.record.is_empty() {
            let record = name(&keys.record);
            notes.push(Note::info(format!(
                "Each of the {records} values of {record} is a record of its own."
            )));
        }
        if self.is_reversed {
            notes.push(Note::info(format!(
                "The rows run newest first by {clock}, so they were reversed."
            )));
        }
        let tell = |rows: &[usize], noun: &str| {
            Some((counted(rows.len(), noun), table.line(*rows.iter().min()?)))
        };
        if let Some((rows, line)) = tell(&self.repeats, "row") {
            notes.push(Note::warning(format!(
                "{clock} repeats the time of the row above in {rows}, first on line {line}. Lags \
                 take the rows as one series; if they are several, name the column with --group."
            )));
        }
        if let Some((times, line)) = tell(&self.restarts, "time") {
            notes.push(Note::info(format!(
                "{clock} starts again {times}, first on line {line}; each is a new record."
            )));
        }
        if let Some((changes, line)) = tell(&self.clock_changes, "clock change") {
            notes.push(Note::info(format!(
                "{clock} has {changes}, first on line {line}; the rows are read in file order."
            )));
        }
        if let Some((gaps, line)) = tell(&self.short_gaps, "short gap") {
            notes.push(Note::info(format!("Bridged {gaps}, the first next to line {line}. No filled value is fitted or scored.")));
        }
        if let Some((gaps, line)) = tell(&self.long_gaps, "gap") {
            notes.push(Note::warning(format!(
                "The series has {gaps} too long to bridge, the first next to line {line}. No lag \
                 reaches across such a gap; see --bridge."
            )));
        }
        if let Some((gaps, line)) = tell(&self.uneven, "gap") {
            notes.push(Note::warning(format!(
                "{clock} has {gaps}, the first above line {line}. They are so many that lags count rows, not time."
            )));
        }
        notes
    }
}

fn refusal(table: &Table, keys: &Keys, row: usize, problem: String, way_out: &str) -> DataError {
    let name = quoted(&table.columns[keys.clock[0]].name);
    let way_out = format!("{way_out}, or train with --ignore {name} to take the rows as they lie");
    DataError::content(&table.place(row), problem, way_out)
}

fn when(table: &Table, keys: &Keys, row: usize) -> String {
    let parts: Vec<_> = keys.clock.iter().map(|&part| table.columns[part].text(row)).collect();
    quoted(&parts.join(" "))
}

fn unreadable(table: &Table, keys: &Keys, row: usize) -> DataError {
    let column = &table.columns[keys.clock[0]];
    if column.has(row) {
        let problem = format!("{} is not a date or time like the others", when(table, keys, row));
        return refusal(table, keys, row, problem, "correct it");
    }
    refusal(table, keys, row, format!("{} is missing", quoted(&column.name)), "fill it in")
}

fn out_of_order(table: &Table, keys: &Keys, row: usize, other: usize) -> DataError {
    let [above, below] = [row.min(other), row.max(other)].map(|row| when(table, keys, row));
    let problem = format!("{below} comes after {above}, out of time order");
    refusal(table, keys, row.max(other), problem, "sort the rows, name their records with --group")
}
