//! A table's rows as a net's features. Training rows and new rows both come this way.

mod findings;

use std::borrow::Cow;
use std::sync::Arc;

use faer::Mat;

pub use self::findings::InputFindings;
use super::columns::labels::indices;
use super::columns::names::Names;
use super::read::Trained;

use super::series::{History, Keys, Records, TimeOrder};
use super::{Codec, DataError, Input, Note, Quantity, Table, limits};
use crate::text::counted;

/// New rows, ready for the net.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub inputs: Mat<f64>,
    /// The table row of each: every row, but of a series those with a full history, in time order.
    pub rows: Vec<usize>,
    pub lines: Vec<u32>,
    /// The targets, if the table has them: NaN where missing, `labels.len()` for an unknown label.
    pub actual: Option<Mat<f64>>,
    pub history: Option<History>,
    pub notes: Vec<Note>,
}

/// A table's columns as a codec needs them: per row a number or a label's index, or NaN if missing.
pub struct MatchedTable<'a> {
    pub codec: &'a Codec,
    pub table: &'a Table,
    /// The table's column for each input.
    columns: Vec<usize>,
    pub inputs: Vec<Cow<'a, [f64]>>,
    /// Empty unless the table has them all.
    pub targets: Vec<Cow<'a, [f64]>>,
    /// Of a series: the columns that order it, and its values in that order.
    pub keys: Keys,
    pub records: Option<Arc<Records>>,
}

impl Encoded {
    /// For each row of the table, its place among these rows if it has one.
    pub fn places(&self, table: &Table) -> Vec<Option<usize>> {
        let mut places = vec![None; table.rows()];
        for (at, &row) in self.rows.iter().enumerate() {
            places[row] = Some(at);
        }
        places
    }
}

impl Codec {
    /// Columns are matched by name; with no header, by the layout of the training file.
    pub fn encode(&self, table: &Table) -> Result<Encoded, DataError> {
        let mut findings = InputFindings::default();
        let mut rows = self.encode_part(table, &mut findings)?;
        rows.notes.extend(findings.notes(self));
        Ok(rows)
    }

    /// As [`Self::encode`], but what is odd about the inputs is added to `findings`, and not noted.
    pub fn encode_part(
        &self,
        table: &Table,
        findings: &mut InputFindings,
    ) -> Result<Encoded, DataError> {
        let mut notes = table.notes.clone();
        let bound = self.bind(table, &mut notes)?;
        let rows = bound.rows_with_history();
        if let Some(series) = &self.series {
            if rows.is_empty() {
                return Err(too_short(table, series.reach().max(1) + 1));
            }
            notes.extend(series.unanswered_note(table.rows() - rows.len()));
        }
        findings.add(&bound, &bound.rows_read(&rows));
        Ok(Encoded {
            inputs: bound.features(&rows)?,
            lines: table.lines_of(&rows),
            actual: (!bound.targets.is_empty()).then(|| bound.actual(&rows)),
            history: bound.history(&rows),
            rows,
            notes,
        })
    }

    /// The index of the class that a cell with this text would be taken for.
    pub fn class_of(&self, text: &str) -> Option<usize> {
        Names::of_labels(self.labels()?).find(text)
    }

    /// Finds the codec's columns in a table, and reads each as numbers or as labels.
    pub(super) fn bind<'a>(
        &'a self,
        table: &'a Table,
        notes: &mut Vec<Note>,
    ) -> Result<MatchedTable<'a>, DataError> {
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
        let mut bound = MatchedTable {
            codec: self,
            table,
            columns,
            inputs,
            targets,
            keys: Keys::default(),
            records: None,
        };
        if let Some(series) = &self.series {
            let present =
                |names: &[String]| names.iter().map_while(|name| matched.get(name)).collect();
            bound.keys = Keys { clock: present(&self.clock), record: present(&series.record) };
            let timeline =
                TimeOrder::of(table, &bound.keys, &present(&names), series.bridge, notes)?;
            bound.records =
                Some(Arc::new(Records::new(self, series, timeline, &bound.inputs, &bound.targets)));
        }
        Ok(bound)
    }
}

/// The error for a series with fewer than `needed` known rows on end.
pub fn too_short(table: &Table, needed: usize) -> DataError {
    let problem = format!("the lags need {} on end with a known target", counted(needed, "row"));
    DataError::content(&table.name, problem, "give a longer series, or train with fewer --lags")
}

impl MatchedTable<'_> {
    /// Where these rows lie in their series, if they are of one.
    pub fn history(&self, rows: &[usize]) -> Option<History> {
        self.records.as_ref().map(|records| History::of(records, rows))
    }

    /// The rows that can be predicted: all of a table, and of a series those with enough rows
    /// before them.
    pub fn rows_with_history(&self) -> Vec<usize> {
        let Some((series, records)) = self.codec.series.as_ref().zip(self.records.as_ref()) else {
            return (0..self.table.rows()).collect();
        };
        let timeline = &records.timeline;
        timeline
            .predictable(series.aim, series.reach(), |row| records.is_known(timeline.place(row)))
    }

    /// The rows whose inputs go into the features of `rows`.
    pub fn rows_read<'r>(&self, rows: &'r [usize]) -> Cow<'r, [usize]> {
        match self.records.as_ref().zip(self.codec.lags()) {
            Some((records, reach)) => records.timeline.with_history(rows, reach).into(),
            None => rows.into(),
        }
    }

    /// The net's inputs for these rows.
    pub fn features(&self, rows: &[usize]) -> Result<Mat<f64>, DataError> {
        let width = self.codec.unprojected_count();
        limits::FEATURES.check(width, || self.table.name.clone())?;
        limits::CELLS.check(width.saturating_mul(rows.len()), || self.table.name.clone())?;
        if let Some(history) = self.history(rows) {
            return Ok(history.features(self.codec));
        }
        let mut features = Mat::zeros(rows.len(), width);
        let mut columns = features.col_iter_mut();
        for (input, values) in self.codec.inputs.iter().zip(&self.inputs) {
            for (which, column) in (0..input.width()).zip(&mut columns) {
                for (feature, &row) in column.iter_mut().zip(rows) {
                    *feature = input.feature(which, values[row]);
                }
            }
        }
        drop(columns);
        Ok(match &self.codec.pca {
            Some(pca) => pca.apply(&features),
            None => features,
        })
    }

    /// The targets of these rows, in their own units or as class indices.
    pub fn actual(&self, rows: &[usize]) -> Mat<f64> {
        Mat::from_fn(rows.len(), self.targets.len(), |i, j| self.targets[j][rows[i]])
    }

    /// Tells of the cells in these rows that were filled, are unknown, or lie outside the
    /// training range.
    pub fn review(&self, rows: &[usize], notes: &mut Vec<Note>) {
        let mut findings = InputFindings::default();
        findings.add(self, rows);
        notes.extend(findings.notes(self.codec));
    }

    /// Tells only of the cells that were filled.
    pub fn filled_note(&self, rows: &[usize]) -> Option<Note> {
        let mut findings = InputFindings::default();
        findings.count_filled(self, rows);
        findings.filled_note(self.codec)
    }
}
