//! The order of a time series: which way its rows run, and where they break.

use super::clock::times;
use super::dates::READINGS;
use super::error::quoted;
use super::{DataError, Note, Table};
use crate::text::counted;

/// The rows of a table in time order.
#[derive(Default)]
pub struct Timeline {
    rows: usize,
    is_reversed: bool,
    /// The places in time order, rising, that come straight after a gap.
    breaks: Vec<usize>,
}

impl Timeline {
    pub fn of(table: &Table, clock: &[usize], notes: &mut Vec<Note>) -> Result<Self, DataError> {
        let Some(&first) = clock.first() else {
            return Ok(Self { rows: table.rows(), ..Self::default() });
        };
        // Where days and months could be swapped, the reading that keeps the best order is right.
        let mut readings = READINGS.iter().map(|&reading| times(table, clock, reading));
        let mut best = readings.next().unwrap_or(Err(0)).map(|times| Steps::of(&times));
        let is_spelt = table.columns[first].has_words();
        for times in readings.take(if is_spelt { 2 } else { 0 }) {
            if best.as_ref().is_ok_and(|steps| steps.faults() == (0, 0)) {
                break;
            }
            best = match (best, times.map(|times| Steps::of(&times))) {
                (Ok(best), Ok(other)) => {
                    Ok(if other.faults() < best.faults() { other } else { best })
                }
                (Err(a), Err(b)) => Err(a.max(b)),
                (best, other) => best.or(other),
            };
        }
        let (column, name) = (&table.columns[first], quoted(&table.columns[first].name));
        let refuse = |row: usize, problem: String, way_out: &str| {
            let way_out =
                format!("{way_out}, or train with --ignore {name} to take the rows as they lie");
            DataError::content(&table.place(row), problem, way_out)
        };
        let when = |row: usize| {
            let parts: Vec<_> = clock.iter().map(|&part| table.columns[part].text(row)).collect();
            quoted(&parts.join(" "))
        };
        let steps = best.map_err(|row| match column.has(row) {
            true => refuse(
                row,
                format!("{} is not a date or time like the others", when(row)),
                "correct it",
            ),
            false => refuse(row, format!("{name} is missing"), "fill it in"),
        })?;
        if let Some(&row) = steps.backward.first() {
            let problem = format!("{} comes after {}, out of time order", when(row), when(row - 1));
            return Err(refuse(row, problem, "sort the rows"));
        }
        Ok(steps.timeline(table, &name, notes))
    }

    /// The row at a place in time order; also the place of a row.
    pub fn row(&self, place: usize) -> usize {
        if self.is_reversed { self.rows - 1 - place } else { place }
    }

    pub fn before(&self, row: usize, delay: usize) -> usize {
        if self.is_reversed { row + delay } else { row - delay }
    }

    /// Each row in time order, with the number of `known` rows that lead up to it without a gap.
    pub fn histories(&self, known: impl Fn(usize) -> bool) -> impl Iterator<Item = (usize, usize)> {
        let mut run = 0;
        (0..self.rows).map(move |place| {
            let history = if self.breaks.binary_search(&place).is_ok() { 0 } else { run };
            run = if known(self.row(place)) { history + 1 } else { 0 };
            (self.row(place), history)
        })
    }
}

/// The steps from each row to the next. A step goes by its later row in the file.
struct Steps {
    is_reversed: bool,
    backward: Vec<usize>,
    repeats: Vec<usize>,
    gaps: Vec<usize>,
}

impl Steps {
    fn of(times: &[f64]) -> Self {
        let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let count = |sign: f64| steps.iter().filter(|&&step| step * sign > 0.0).count();
        let is_reversed = count(-1.0) > count(1.0);
        if is_reversed {
            steps.iter_mut().for_each(|step| *step = -*step);
        }
        let mut forward: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
        forward.sort_by(f64::total_cmp);
        let usual = forward.get(forward.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
        let rows = |test: &dyn Fn(f64) -> bool| {
            (1..times.len()).filter(|row| test(steps[row - 1])).collect()
        };
        Self {
            is_reversed,
            backward: rows(&|step| step < 0.0),
            repeats: rows(&|step| step == 0.0),
            // Months of 28 to 31 days are even enough.
            gaps: rows(&|step| step > 1.5 * usual),
        }
    }

    fn faults(&self) -> (usize, usize) {
        (self.backward.len(), self.gaps.len())
    }

    fn timeline(self, table: &Table, name: &str, notes: &mut Vec<Note>) -> Timeline {
        let (rows, is_reversed) = (table.rows(), self.is_reversed);
        if is_reversed {
            notes.push(Note::info(format!(
                "The rows run newest first by {name}, so they were reversed."
            )));
        }
        if let Some(&row) = self.repeats.first() {
            notes.push(Note::warning(format!(
                "{name} repeats the time of the row above in {}, first on line {}. Lags take the \
                 rows as one series.",
                counted(self.repeats.len(), "row"),
                table.line(row)
            )));
        }
        // Gaps as frequent as weekends are the series' own rhythm; breaking at each would
        // leave nothing.
        let is_rhythm = self.gaps.len() > 3 && 10 * self.gaps.len() > rows;
        if let Some(&row) = self.gaps.first() {
            let (gaps, line) = (counted(self.gaps.len(), "gap"), table.line(row));
            let effect = match is_rhythm {
                true => "They are so many that lags count rows, not time",
                false => "No lag reaches across a gap",
            };
            notes.push(Note::warning(format!(
                "{name} has {gaps}, the first above line {line}. {effect}."
            )));
        }
        let gaps = self.gaps.into_iter().filter(|_| !is_rhythm);
        let breaks =
            if is_reversed { gaps.rev().map(|row| rows - row).collect() } else { gaps.collect() };
        Timeline { rows, is_reversed, breaks }
    }
}
