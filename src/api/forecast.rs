//! The rows that follow a series: a forecast, or a system's simulation.

use faer::Mat;

use super::error::Error;
use super::model::Model;
use super::results::ResultTable;
use super::table::Table;
use crate::data::{Codec, Note, Purpose, RowsToForecast};
use crate::model::RecordForecast;
use crate::text::printable;

/// How far [`Model::forecast`] looks, and what it adds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ForecastOptions {
    /// How many rows. By default those that the table supplies with no target, or else the horizon.
    pub steps: Option<usize>,
    /// Adds the bounds that hold this share of the true values, such as 0.9, and `unfamiliar`.
    pub interval: Option<f64>,
}

impl Model {
    /// Continues each record of a series from its last row with a target, as `nntop forecast`
    /// does. A model of a system runs free on the inputs of the rows that follow.
    pub fn forecast(&self, table: &Table, options: ForecastOptions) -> Result<ResultTable, Error> {
        if let Some(share) = options.interval.filter(|share| !(0.01..=0.999).contains(share)) {
            let way_out = "give a share from 0.01 to 0.999, such as 0.9";
            return Err(Error::input(format!("--interval cannot be `{share}`: {way_out}")));
        }
        let codec = &self.inner.codec;
        let table = table.read(&table.options_for(codec, Purpose::Examples)?)?;
        let (future, outlooks) = self.inner.forecast(&table, options.steps, options.interval)?;

        let mut results = ResultTable::default();
        for (target, name) in codec.target_names().iter().enumerate() {
            results.push_numbers(
                name,
                stacked(outlooks.iter().map(|outlook| &outlook.values), target),
            );
        }
        if options.interval.is_some() {
            push_intervals(&mut results, codec, &future, &outlooks);
        }
        push_keys(&mut results, &future, &outlooks);
        results.notes = notes(&future, &outlooks);
        Ok(results)
    }
}

/// One column of each matrix, one below the other.
fn stacked<'a>(matrices: impl Iterator<Item = &'a Mat<f64>>, column: usize) -> Vec<f64> {
    matrices.flat_map(|matrix| matrix.col_as_slice(column)).copied().collect()
}

fn push_intervals(
    results: &mut ResultTable,
    codec: &Codec,
    future: &RowsToForecast,
    outlooks: &[RecordForecast],
) {
    for (target, name) in codec.target_names().iter().enumerate() {
        for (side, end) in ["low", "high"].iter().enumerate() {
            let bounds =
                outlooks.iter().flat_map(|outlook| &outlook.bounds).map(|both| &both[side]);
            results.push_numbers(&format!("{name}_{end}"), stacked(bounds, target));
        }
    }
    let mut unfamiliar = Vec::new();
    for (record, outlook) in future.records.timeline.records.iter().zip(outlooks) {
        for (step, place) in outlook.places.clone().enumerate() {
            let is_strange = place < record.places.end && future.has_strange_inputs(codec, place);
            unfamiliar.push(f64::from(step >= outlook.unfamiliar_from || is_strange));
        }
    }
    results.push_numbers("unfamiliar", unfamiliar);
}

/// Each row's time and record, as far as the table tells them.
fn push_keys(results: &mut ResultTable, future: &RowsToForecast, outlooks: &[RecordForecast]) {
    let timeline = &future.records.timeline;
    let mut rows = Vec::new();
    for (record, outlook) in timeline.records.iter().zip(outlooks) {
        rows.extend(outlook.places.clone().map(|place| (record, place)));
    }
    if let Some(name) = &future.time_name {
        let times = rows.iter().map(|&(record, place)| {
            let known = place.min(record.places.end - 1);
            timeline.time_after(known, place - known).unwrap_or_default()
        });
        results.push_texts(name, times);
    }
    for (index, name) in future.label_names.iter().enumerate() {
        results.push_texts(name, rows.iter().map(|(record, _)| record.labels[index].clone()));
    }
}

/// Of several records, a warning names its own.
fn notes(future: &RowsToForecast, outlooks: &[RecordForecast]) -> Vec<Note> {
    let records = &future.records.timeline.records;
    let mut notes = future.notes.clone();
    for (record, outlook) in records.iter().zip(outlooks) {
        for mut note in outlook.notes.iter().cloned() {
            if note.warning && records.len() > 1 {
                note.text = format!("{}: {}", printable(&record.labels.join(" ")), note.text);
            }
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
}
