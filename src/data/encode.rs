//! A table's rows as a net's features. Training rows and new rows both come this way.

use std::borrow::Cow;
use std::collections::BTreeSet;

use faer::Mat;

use super::error::quoted;
use super::labels::indices;
use super::read::Trained;
use super::report::few;
use super::series::Timeline;
use super::{Codec, DataError, Input, Note, Quantity, Table, limits};
use crate::text::{brief, counted, listed};

/// New rows, ready for the net.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub inputs: Mat<f64>,
    /// The table row of each: every row, but of a series those with a full history, in time order.
    pub rows: Vec<usize>,
    pub lines: Vec<u32>,
    /// The targets, if the table has them: NaN where missing, `labels.len()` for an unknown label.
    pub actual: Option<Mat<f64>>,
    /// In a series, the targets of the row before.
    pub persistence: Option<Mat<f64>>,
    pub notes: Vec<Note>,
}

/// A table's columns as a codec needs them: per row a number or a label's index, or NaN if missing.
pub struct Bound<'a> {
    pub codec: &'a Codec,
    pub table: &'a Table,
    /// The table's column for each input.
    columns: Vec<usize>,
    pub inputs: Vec<Cow<'a, [f64]>>,
    /// Empty unless the table has them all.
    pub targets: Vec<Cow<'a, [f64]>>,
    pub timeline: Timeline,
}

impl Encoded {
    /// For each row of the table, its place among these rows if it has one.
    pub fn places(&self, table: &Table) -> Vec<Option<usize>> {
        let mut places = vec![None; table.rows()];
        self.rows.iter().enumerate().for_each(|(at, &row)| places[row] = Some(at));
        places
    }
}

impl Codec {
    /// Columns are matched by name; with no header, by the layout of the training file.
    pub fn encode(&self, table: &Table) -> Result<Encoded, DataError> {
        let mut notes = table.notes.clone();
        let bound = self.bind(table, &mut notes)?;
        let rows = bound.rows_with_history();
        if let Some(lags) = self.lags {
            if rows.is_empty() {
                return Err(too_short(table, lags + 1));
            }
            let lacking = counted(table.rows() - rows.len(), "row");
            notes.push(Note::info(format!(
                "No prediction for {lacking}: each needs the {} before it to be known.",
                counted(lags, "row")
            )));
        }
        bound.review(&bound.rows_read(&rows), &mut notes);
        Ok(Encoded {
            inputs: bound.features(&rows)?,
            lines: table.lines_of(&rows),
            actual: (!bound.targets.is_empty()).then(|| bound.actual(&rows, 0)),
            persistence: self.lags.map(|_| bound.actual(&rows, 1)),
            rows,
            notes,
        })
    }

    pub(super) fn bind<'a>(
        &'a self,
        table: &'a Table,
        notes: &mut Vec<Note>,
    ) -> Result<Bound<'a>, DataError> {
        let names = self.target_names();
        let input_names = self.input_names();
        let optional: Vec<String> =
            names.iter().filter(|n| !input_names.contains(n)).cloned().collect();
        let matched = self.layout.matched(table, &optional)?;
        let numbers = |trained: &Quantity, column: usize| {
            let Quantity { name, unit, min, max, .. } = trained;
            table
                .numbers_like(column, &Trained { name, unit: unit.as_deref(), range: [*min, *max] })
        };
        let labelled = |labels, column: usize| Cow::Owned(indices(&table.columns[column], labels));
        let columns = input_names.iter().map(|name| matched.require(table, name));
        let columns: Vec<usize> = columns.collect::<Result<_, _>>()?;
        let inputs = self.inputs.iter().zip(&columns).map(|(input, &column)| match input {
            Input::Number(number) => numbers(number, column),
            Input::Category(category) => Ok(labelled(&category.labels, column)),
        });
        let inputs = inputs.collect::<Result<_, _>>()?;
        let targets = names.iter().map(|name| matched.require(table, name).ok());
        let targets = targets.collect::<Option<Vec<usize>>>().unwrap_or_default();
        let targets = targets.into_iter().enumerate().map(|(index, column)| match self.labels() {
            Some(labels) => Ok(labelled(labels, column)),
            None => numbers(&self.quantities()[index], column),
        });
        let targets = targets.collect::<Result<_, _>>()?;
        let clock: Vec<usize> =
            self.clock.iter().map_while(|name| matched.require(table, name).ok()).collect();
        let timeline = Timeline::of(table, &clock, notes)?;
        Ok(Bound { codec: self, table, columns, inputs, targets, timeline })
    }
}

pub fn too_short(table: &Table, needed: usize) -> DataError {
    let problem = format!("the lags need {} on end with a known target", counted(needed, "row"));
    DataError::content(&table.name, problem, "give a longer series, or train with fewer --lags")
}

/// The rows that lags 1 to `lags` reach from these, and the rows themselves, in file order.
pub fn with_history(rows: &[usize], timeline: &Timeline, lags: usize, table: &Table) -> Vec<usize> {
    let mut is_used = vec![false; table.rows()];
    for &row in rows {
        // The rows come in time order, so the history of one that is marked is marked as well.
        for earlier in (0..=lags).map(|delay| timeline.before(row, delay)) {
            if std::mem::replace(&mut is_used[earlier], true) {
                break;
            }
        }
    }
    (0..table.rows()).filter(|&row| is_used[row]).collect()
}

impl Bound<'_> {
    pub fn has_targets(&self, row: usize) -> bool {
        self.targets.iter().all(|values| !values[row].is_nan())
    }

    pub fn rows_with_history(&self) -> Vec<usize> {
        let lags = self.codec.lags.unwrap_or(0);
        let histories = self.timeline.histories(|row| self.has_targets(row));
        histories.filter(|&(_, history)| history >= lags).map(|(row, _)| row).collect()
    }

    /// The rows whose inputs go into the features of `rows`.
    pub fn rows_read<'r>(&self, rows: &'r [usize]) -> Cow<'r, [usize]> {
        let Some(lags) = self.codec.lags else { return rows.into() };
        let previous: Vec<usize> = rows.iter().map(|&row| self.timeline.before(row, 1)).collect();
        with_history(&previous, &self.timeline, lags - 1, self.table).into()
    }

    pub fn features(&self, rows: &[usize]) -> Result<Mat<f64>, DataError> {
        let width = self.codec.unprojected_count();
        limits::FEATURES.check(width, || self.table.name.clone())?;
        limits::CELLS.check(width.saturating_mul(rows.len()), || self.table.name.clone())?;
        let mut features = Mat::zeros(rows.len(), width);
        let mut columns = features.col_iter_mut();
        for (input, values) in self.codec.inputs.iter().zip(&self.inputs) {
            for which in 0..input.width() {
                let delays = self.codec.lags.map_or(0..=0, |lags| 1..=lags);
                for (delay, column) in delays.zip(&mut columns) {
                    for (feature, &row) in column.iter_mut().zip(rows) {
                        *feature = input.feature(which, values[self.timeline.before(row, delay)]);
                    }
                }
            }
        }
        drop(columns);
        Ok(match &self.codec.pca {
            Some(pca) => pca.apply(&features),
            None => features,
        })
    }

    /// The targets, `delay` rows earlier.
    pub fn actual(&self, rows: &[usize], delay: usize) -> Mat<f64> {
        let value = |i: usize, j: usize| self.targets[j][self.timeline.before(rows[i], delay)];
        Mat::from_fn(rows.len(), self.targets.len(), value)
    }

    /// Tells of the cells in these rows that were filled, are unknown, or lie outside the
    /// training range.
    pub fn review(&self, rows: &[usize], notes: &mut Vec<Note>) {
        notes.extend(self.filled_note(rows));
        let mut outside = Vec::new();
        let mut is_outside = vec![false; self.table.rows()];
        for ((input, values), &column) in
            self.codec.inputs.iter().zip(&self.inputs).zip(&self.columns)
        {
            match input {
                Input::Number(number) => {
                    let beyond =
                        rows.iter().filter(|&&r| values[r] < number.min || values[r] > number.max);
                    if beyond.map(|&row| is_outside[row] = true).count() > 0 {
                        let (min, max) = (brief(number.min), brief(number.max));
                        outside.push(format!("{} ({min} to {max})", quoted(&number.name)));
                    }
                }
                Input::Category(category) => {
                    let unknown =
                        rows.iter().filter(|&&r| values[r] == category.labels.len() as f64);
                    let texts: BTreeSet<_> =
                        unknown.clone().map(|&r| self.table.columns[column].text(r)).collect();
                    if !texts.is_empty() {
                        notes.push(Note::warning(format!(
                            "{} has labels not seen in training in {}, taken as missing: {}.",
                            quoted(&category.name),
                            counted(unknown.count(), "row"),
                            listed(texts.iter().map(|text| quoted(text)), 5)
                        )));
                    }
                }
            }
        }
        if let Some(first) = is_outside.iter().position(|&is| is) {
            notes.push(Note::warning(format!(
                "Inputs lie outside the training range in {}, first on line {}, and predictions \
                 there are less sure: {}.",
                counted(is_outside.iter().filter(|&&is| is).count(), "row"),
                self.table.line(first),
                few(&outside)
            )));
        }
    }

    pub fn filled_note(&self, rows: &[usize]) -> Option<Note> {
        let (mut total, mut columns) = (0, Vec::new());
        for (input, values) in self.codec.inputs.iter().zip(&self.inputs) {
            let missing = rows.iter().filter(|&&row| values[row].is_nan()).count();
            total += missing;
            columns.extend((missing > 0).then(|| format!("{} ({missing})", quoted(input.name()))));
        }
        let (cells, columns) = (counted(total, "missing cell"), few(&columns));
        (total > 0)
            .then(|| Note::info(format!("Filled {cells} with the training average: {columns}.")))
    }
}
