//! A table's rows as a net's features. Training rows and new rows both come this way.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use faer::Mat;
use rayon::prelude::*;

use super::label_effects::LabelEffects;
use super::records::{History, Records};
use crate::data::cell::names::Names;
use crate::data::column::finding::Matched;
use crate::data::column::labels::indices;
use crate::data::error::{few, quoted};
use crate::data::read::Trained;
use crate::data::series::{Keys, TimeOrder};
use crate::data::{Codec, DataError, Input, Note, Quantity, Table, limits};
use crate::math::net::Known;
use crate::text::{brief, counted, listed};

/// Fewer are not worth waking a thread for.
const CELLS_FOR_A_THREAD: usize = 10_000;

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
    /// For each of those that has limits among its values: what each row's number tells.
    pub(super) limits: Vec<Option<Vec<Known>>>,
    /// Of a series: the columns that order it, and its values in that order.
    pub keys: Keys,
    pub records: Option<Arc<Records>>,
    /// Of the training table, what its training rows see of many labels.
    pub label_effects: Option<&'a LabelEffects>,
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
        let mut notes = table.reading.notes.clone();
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
    pub(in crate::data) fn bind<'a>(
        &'a self,
        table: &'a Table,
        notes: &mut Vec<Note>,
    ) -> Result<MatchedTable<'a>, DataError> {
        let names = self.target_names();
        let matched = self.layout.matched(table, &self.optional_names())?;
        let numbers = |trained: &Quantity, column: usize| {
            let Quantity { name, unit, min, max, has_hours, .. } = trained;
            table.numbers_like(
                column,
                &Trained {
                    name,
                    unit: unit.as_deref(),
                    range: [*min, *max],
                    has_hours: *has_hours,
                },
            )
        };
        let labelled = |labels, column: usize| Cow::Owned(indices(&table.columns[column], labels));
        // Rows that are answered one by one may come one by one, and so lack an input by chance.
        let may_be_empty = table.reading.asked.keeps_every_row() && self.series.is_none();
        let find = if may_be_empty { Matched::find } else { Matched::require };
        let columns = self.inputs.iter().map(|input| find(&matched, table, self.column_of(input)));
        let columns: Vec<usize> = columns.collect::<Result<_, _>>()?;
        let mut moments = BTreeMap::new();
        let inputs = self.inputs.iter().zip(&columns).map(|(input, &column)| {
            match (self.calendar_of(input), input) {
                (Some((stamps, part)), _) => {
                    let read = || stamps.order.moments(&table.columns[column]);
                    Ok(part.of(moments.entry(column).or_insert_with(read)).into())
                }
                (None, Input::Number(number)) => numbers(number, column),
                (None, Input::Category(category)) => Ok(labelled(&category.labels, column)),
            }
        });
        let inputs = inputs.collect::<Result<_, _>>()?;
        let targets = names.iter().map(|name| matched.require(table, name).ok());
        let targets = targets.collect::<Option<Vec<usize>>>().unwrap_or_default();
        let reads_limits = self.takes_partial_targets && self.classes().is_none();
        let limits = |&column: &usize| reads_limits.then(|| table.columns[column].limits())?;
        let limits = targets.iter().map(limits).collect();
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
            limits,
            keys: Keys::default(),
            records: None,
            label_effects: None,
        };
        if let Some(series) = &self.series {
            let present =
                |names: &[String]| names.iter().map_while(|name| matched.get(name)).collect();
            bound.keys = Keys { clock: present(&self.clock), record: present(&series.record) };
            let timeline =
                TimeOrder::of(table, &bound.keys, &present(&names), series.timing(), notes)?;
            notes.extend(timeline.check_step(table, series, &self.clock)?);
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
        let inputs = self.codec.inputs.iter().enumerate();
        let sources =
            inputs.flat_map(|(at, input)| (0..input.width()).map(move |which| (at, which)));
        let columns = Vec::from_iter(sources.zip(features.col_iter_mut()));
        let columns = columns.into_par_iter().with_min_len(CELLS_FOR_A_THREAD / rows.len().max(1));
        columns.for_each(|((at, which), column)| {
            let (input, values) = (&self.codec.inputs[at], &self.inputs[at][..]);
            let fitted = self.label_effects.and_then(|all| all.get(&self.columns[at]));
            let out_of_fold = fitted.map(|fitted| &fitted.out_of_fold[which]);
            for (feature, &row) in column.iter_mut().zip(rows) {
                let own = out_of_fold.map(|all| all[row]).filter(|own| !own.is_nan());
                *feature = own.unwrap_or_else(|| input.feature(which, values[row]));
            }
        });
        Ok(match &self.codec.pca {
            Some(pca) => pca.apply(&features),
            None => features,
        })
    }

    /// For each input that the net sees by its effects, the index of each row's label.
    pub fn many_labels(&self, rows: &[usize]) -> Mat<f64> {
        let inputs = Vec::from_iter(self.codec.inputs_with_effects());
        Mat::from_fn(rows.len(), inputs.len(), |row, at| self.inputs[inputs[at]][rows[row]])
    }

    /// The targets of these rows, in their own units or as class indices. A limit is no value.
    pub fn actual(&self, rows: &[usize]) -> Mat<f64> {
        Mat::from_fn(rows.len(), self.targets.len(), |at, target| {
            match self.known(rows[at], target) {
                Known::Exactly => self.targets[target][rows[at]],
                _ => f64::NAN,
            }
        })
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

const LABELS_SHOWN: usize = 5;
/// No more distinct labels than this are counted, so that memory does not grow with a stream.
const MOST_LABELS_KEPT: usize = 1000;

/// Inputs go by their places in the codec.
#[derive(Default)]
pub struct InputFindings {
    rows: usize,
    cells_filled: BTreeMap<usize, usize>,
    unknown_labels: BTreeMap<usize, UnknownLabels>,
    inputs_outside: BTreeSet<usize>,
    rows_outside: usize,
    first_line_outside: Option<usize>,
}

#[derive(Default)]
struct UnknownLabels {
    rows: usize,
    labels: BTreeSet<String>,
}

impl InputFindings {
    /// Looks at these rows of a table.
    pub(super) fn add(&mut self, bound: &MatchedTable, rows: &[usize]) {
        self.rows += rows.len();
        self.count_filled(bound, rows);
        let mut is_outside = vec![false; bound.table.rows()];
        for (index, (input, values)) in bound.codec.inputs.iter().zip(&bound.inputs).enumerate() {
            let cells = &bound.table.columns[bound.columns[index]];
            let values = &values[..];
            match input {
                Input::Number(own) if own.is_angle() => {}
                Input::Number(own) => {
                    let lies_outside =
                        |&&row: &&usize| values[row] < own.min || values[row] > own.max;
                    for &row in rows.iter().filter(lies_outside) {
                        is_outside[row] = true;
                        self.inputs_outside.insert(index);
                    }
                }
                Input::Category(own) => {
                    for &row in rows.iter().filter(|&&row| values[row] == own.labels.len() as f64) {
                        self.unknown_labels.entry(index).or_default().add(&cells.text(row));
                    }
                }
            }
        }
        self.rows_outside += is_outside.iter().filter(|&&is| is).count();
        if let Some(first) = is_outside.iter().position(|&is| is) {
            self.first_line_outside.get_or_insert(bound.table.line(first));
        }
    }

    /// Counts the missing cells of each input in these rows.
    pub(super) fn count_filled(&mut self, bound: &MatchedTable, rows: &[usize]) {
        let targets = bound.codec.target_names();
        for (index, (input, values)) in bound.codec.inputs.iter().zip(&bound.inputs).enumerate() {
            // The gaps in a series' targets have a note of their own.
            if bound.records.is_some() && targets.iter().any(|name| name == input.name()) {
                continue;
            }
            let missing = rows.iter().filter(|&&row| values[row].is_nan()).count();
            if missing > 0 {
                *self.cells_filled.entry(index).or_default() += missing;
            }
        }
    }

    /// A note on each kind of finding so far.
    pub fn notes(&self, codec: &Codec) -> Vec<Note> {
        let mut notes = Vec::from_iter(self.filled_note(codec));
        notes.extend(self.empty_note(codec));
        for (&index, unknown) in &self.unknown_labels {
            notes.push(unknown.note(&codec.inputs[index]));
        }
        notes.extend(self.outside_note(codec));
        notes
    }

    /// Tells of the missing cells that were counted, if any were.
    pub(super) fn filled_note(&self, codec: &Codec) -> Option<Note> {
        if self.cells_filled.is_empty() {
            return None;
        }
        let cells = counted(self.cells_filled.values().sum(), "missing cell");
        let column = |(&index, count): (&usize, _)| {
            format!("{} ({count})", quoted(codec.inputs[index].name()))
        };
        let columns = few(&Vec::from_iter(self.cells_filled.iter().map(column)));
        let bridged =
            if codec.is_sequential() { "from the rows on either side, or else " } else { "" };
        let is_flagged =
            |&index: &usize| codec.inputs[index].as_number().is_some_and(Quantity::flags_blanks);
        let flagged = match self.cells_filled.keys().any(is_flagged) {
            true => " Where training had many, the net knows them for blanks.",
            false => "",
        };
        Some(Note::info(format!(
            "Filled {cells} {bridged}with the training average: {columns}.{flagged}"
        )))
    }

    fn empty_note(&self, codec: &Codec) -> Option<Note> {
        let empty = self.cells_filled.iter().filter(|&(_, &count)| count == self.rows);
        let names: Vec<String> =
            empty.map(|(&index, _)| quoted(codec.inputs[index].name())).collect();
        if names.is_empty() {
            return None;
        }
        Some(Note::warning(format!(
            "No row has a value for {}, so no answer can depend on it.",
            few(&names)
        )))
    }

    fn outside_note(&self, codec: &Codec) -> Option<Note> {
        let first_line = self.first_line_outside?;
        let mut ranges = Vec::new();
        for &index in &self.inputs_outside {
            if let Input::Number(own) = &codec.inputs[index] {
                let name = quoted(&own.name);
                ranges.push(format!("{name} ({} to {})", brief(own.min), brief(own.max)));
            }
        }
        Some(Note::warning(format!(
            "Inputs lie outside the training range in {}, first on line {first_line}, and \
             predictions there are less sure: {}.",
            counted(self.rows_outside, "row"),
            few(&ranges)
        )))
    }
}

impl UnknownLabels {
    fn add(&mut self, label: &str) {
        self.rows += 1;
        if self.labels.len() < MOST_LABELS_KEPT {
            self.labels.insert(label.into());
        }
    }

    fn note(&self, input: &Input) -> Note {
        let labels = self.labels.iter().map(|label| quoted(label));
        let labels = if self.labels.len() < MOST_LABELS_KEPT {
            listed(labels, LABELS_SHOWN)
        } else {
            listed(labels.take(LABELS_SHOWN), LABELS_SHOWN) + " and many more"
        };
        let has_effects = matches!(input, Input::Category(own) if own.has_effects());
        let seen = if has_effects { "seen twice" } else { "seen" };
        Note::warning(format!(
            "{} has labels not {seen} in training in {}, taken as missing: {labels}.",
            quoted(input.name()),
            counted(self.rows, "row"),
        ))
    }
}
