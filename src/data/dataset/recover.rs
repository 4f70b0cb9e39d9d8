//! The data of a run that stored no schema, as those of formats 1 and 2 did not.
//!
//! The rules that read its file may have changed since. Its model still names the columns with
//! their kinds, and its predictions name the lines. What those leave open has only a few answers,
//! and the stored fingerprint tells which is right.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::tables::options_for;
use crate::cancel::CancelToken;
use crate::data::cell::names::{begins_or_ends_with, words};
use crate::data::column::kind::{ColumnKind, counts_rows};
use crate::data::read::summaries_in_format_2;
use crate::data::schema::{Reason, Role, Schema, TargetChoice, Together};
use crate::data::source::Reading;
use crate::data::table::Column;
use crate::data::{Codec, DataSpec, Dataset, Input, ReadOptions, Sampling, Source, Table, Tables};

/// A bare row was taken for a summary only this near to either end of a table.
const MOST_ROWS_AT_AN_END: usize = 2;

/// What is left of the decisions that were made about a file.
#[derive(Default)]
pub struct Traces {
    pub codec: Option<Codec>,
    /// The lines that were trained on or scored, if the run came to an end.
    pub lines: Option<BTreeSet<u32>>,
}

impl Traces {
    /// The first dataset that the traces allow and `is_right` accepts. Its spec has its schema.
    pub fn recover(
        &self,
        spec: &DataSpec,
        sampling: &Sampling,
        is_right: impl Fn(&Dataset) -> bool,
        token: &CancelToken,
    ) -> Option<Dataset> {
        let whole = as_format_2_read(&spec.source, &spec.read, self.codec.as_ref(), token)?;
        let test = match &spec.test {
            Some(source) => {
                Some(as_format_2_read(source, &options_for(source, spec), None, token)?)
            }
            None => None,
        };
        let mut others = Tables::from_table(
            whole.table.clone(),
            &DataSpec { test: None, ..spec.clone() },
            token,
        )
        .ok()?;
        others.test = test.map(|WholeTable { mut table, summaries }| {
            table.remove_summaries(summaries);
            table
        });
        let pinned = self.pinned(spec, &whole.table);
        for summaries in self.possible_summaries(&whole, &pinned[0]) {
            let mut table = whole.table.clone();
            table.remove_summaries(summaries);
            let tables = Tables { main: table.into(), ..others.clone() };
            for pinned in &pinned {
                token.check().ok()?;
                let schema = self.schema(&tables, spec, pinned).map(Arc::new);
                let spec = DataSpec { schema, ..spec.clone() };
                let data = Dataset::prepare(&tables, &spec, sampling.clone());
                if let Some(data) = data.ok().filter(&is_right) {
                    return Some(data);
                }
            }
        }
        None
    }

    /// Specs that name the columns, and so leave no rule anything to say of them.
    fn pinned(&self, spec: &DataSpec, table: &Table) -> Vec<DataSpec> {
        let mut pinned = spec.clone();
        let Some(codec) = &self.codec else {
            // A study has no model.
            let counters = table.columns.iter().filter(|column| was_id_in_format_1(column));
            pinned.ignore.extend(counters.map(|column| column.name.clone()));
            return vec![spec.clone(), pinned];
        };
        if !spec.autoencode {
            pinned.target = codec.target_names();
        }
        let inputs = [codec.input_names(), spec.switched_off.clone()].concat();
        // An input that was constant in the training rows is not in the model, but told copies apart.
        vec![DataSpec { inputs, ..pinned.clone() }, pinned]
    }

    /// The sets of lines that may have been left out as summaries, the likeliest first.
    fn possible_summaries(&self, whole: &WholeTable, pinned: &DataSpec) -> Vec<Vec<u32>> {
        let WholeTable { table, summaries } = whole;
        let mut possible = Vec::new();
        if let Some(used) = &self.lines
            && let Ok(schema) = Schema::guess(table, None, pinned)
        {
            let lines = table.rows_with(&schema.targets).into_iter().map(|row| table.lines[row]);
            let is_summary = |line: &u32| {
                !used.contains(line)
                    && (summaries.contains(line) || !schema.outliers.contains_key(line))
            };
            possible.push(lines.filter(is_summary).collect());
        }
        let mut rows = table.lines.clone();
        rows.retain(|line| !summaries.contains(line));
        let most = MOST_ROWS_AT_AN_END.min(rows.len() / 2);
        for first in 0..=most {
            for last in 0..=most {
                let mut lines = [summaries, &rows[..first], &rows[rows.len() - last..]].concat();
                lines.sort_unstable();
                possible.push(lines);
            }
        }
        possible.push(Vec::new());
        possible
    }

    /// The schema that `spec` would have had, if it came to the columns that `pinned` names.
    fn schema(&self, tables: &Tables, spec: &DataSpec, pinned: &DataSpec) -> Option<Schema> {
        let table = &*tables.main;
        let mut schema = Schema::guess(table, None, pinned).ok()?;
        schema.question = spec.question();
        schema.test_file = tables.test.as_ref().map(|table| table.reading.clone());
        if let Together::Group { parts_blanks, .. } = &mut schema.together {
            *parts_blanks = true;
        }
        if spec.target.is_empty() && !pinned.target.is_empty() {
            schema.target_choice = TargetChoice::Last;
        }
        if let Some(used) = &self.lines {
            schema.outliers.retain(|line, _| !used.contains(line));
        }
        let Some(codec) = &self.codec else { return Some(schema) };
        for input in &codec.inputs {
            let column = schema.columns.iter_mut().find(|column| column.name == input.name())?;
            column.kind = match input {
                Input::Number(_) => ColumnKind::Number,
                Input::Category(category) => ColumnKind::Categories(category.labels.len()),
            };
        }
        if let Some(series) = &codec.series {
            schema.keys.clock = table.select("the clock", &codec.clock).ok()?;
            schema.keys.record = table.select("the records", &series.record).ok()?;
            schema.assign(&schema.keys.clock.clone(), Role::LeftOut(Reason::Clock));
            schema.assign(&schema.keys.record.clone(), Role::LeftOut(Reason::Record));
        }
        Some(schema)
    }
}

/// A table under the names of its model, with just the marks for missing that formats 1 and 2 knew.
fn as_format_2_read(
    source: &Source,
    options: &ReadOptions,
    codec: Option<&Codec>,
    token: &CancelToken,
) -> Option<WholeTable> {
    let read = |options: &ReadOptions| Table::read(source, options, token).ok();
    // Where a number could be read in two ways, they took its point for a decimal one.
    let guessed =
        read(options).or_else(|| read(&ReadOptions { decimal: Some('.'), ..options.clone() }))?;
    let mut reading = Reading { asked: options.clone(), ..guessed.reading };
    reading.summaries.clear();
    let markers = options.markers();
    for column in &mut reading.columns {
        column.missing.retain(|mark| markers.has_word(mark));
        column.missing.extend(markers.words().map(String::from));
    }
    if let Some(Codec { layout, .. }) = codec {
        reading.has_header = layout.has_header;
        for (column, name) in reading.columns.iter_mut().zip(&layout.columns) {
            column.unnamed &= column.name == *name;
            column.name.clone_from(name);
        }
    }
    // Today's notes are of today's decisions.
    reading.notes.clear();
    reading.marks_found.clear();
    let table = read(&options.clone().knowing(Some(reading)))?;
    Some(WholeTable { summaries: table.lines_of(&summaries_in_format_2(&table)), table })
}

/// A table with even those rows that were taken for `summaries`.
struct WholeTable {
    table: Table,
    summaries: Vec<u32>,
}

/// Format 1 took every column that counts the rows for an ID, unless it was named like an axis.
fn was_id_in_format_1(column: &Column) -> bool {
    const AXES: [&str; 10] = ["x", "x1", "y", "t", "time", "hour", "day", "week", "month", "age"];
    counts_rows(column) && !begins_or_ends_with(&words(&column.name), &AXES)
}
