//! Which rows of a table are to be forecast.

use std::ops::Range;
use std::sync::Arc;

use super::encode::too_short;
use super::records::Records;
use crate::data::error::{few, quoted};
use crate::data::series::{Aim, Record, Series};
use crate::data::{Codec, DataError, Note, Table, limits};
use crate::text::counted;

/// A table's series, with the places after the last known one in each record.
pub struct RowsToForecast {
    pub records: Arc<Records>,
    /// The places to forecast in each record. They may reach beyond its end.
    pub places: Vec<Range<usize>>,
    /// The names of the columns that tell the records apart.
    pub label_names: Vec<String>,
    /// The name of the time, if the table tells it.
    pub time_name: Option<String>,
    pub notes: Vec<Note>,
}

impl RowsToForecast {
    /// Whether a numeric input lies outside its training range at a place.
    pub fn has_strange_inputs(&self, codec: &Codec, place: usize) -> bool {
        let targets = codec.target_names();
        codec.numeric_inputs().any(|(feature, number)| {
            let range = number.encode(number.min)..=number.encode(number.max);
            !targets.contains(&number.name)
                && !number.is_angle()
                && !range.contains(&self.records.inputs[(place, feature)])
        })
    }
}

impl Codec {
    /// `steps` places for each record; by default the rows that it supplies with their targets
    /// empty, or else the horizon. Inputs count from `least_delay` rows after their own.
    pub fn future(
        &self,
        table: &Table,
        steps: Option<usize>,
        least_delay: Option<usize>,
    ) -> Result<RowsToForecast, DataError> {
        let mut notes = table.reading.notes.clone();
        let bound = self.bind(table, &mut notes)?;
        let (Some(series), Some(records)) = (&self.series, bound.records.clone()) else {
            let way_out = "train it with --horizon H, --simulate or --lags N";
            return Err(DataError::setting("this model is not of a time series", way_out));
        };
        let timeline = &records.timeline;
        let mut places = Vec::new();
        let mut rows_read = Vec::new();
        for record in &timeline.records {
            let first = first_unknown(table, series, &records, record)?;
            let supplied = record.places.end - first;
            let usual = if let Aim::Horizon(rows) = series.aim { rows } else { 1 };
            let steps = steps.unwrap_or(if supplied > 0 { supplied } else { usual });
            if steps > supplied {
                let in_all = steps.saturating_mul(timeline.records.len());
                limits::FORECAST.check(in_all, || "the forecast".into())?;
            }
            if let Some(delay) = least_delay.filter(|delay| supplied + delay < steps) {
                return Err(self.lacks_inputs(table, steps, supplied, delay));
            }
            places.push(first..first + steps);

            let start = first.saturating_sub(series.reach()).max(record.places.start);
            let end = (first + steps).saturating_sub(least_delay.unwrap_or(0));
            rows_read.extend((start..end.min(record.places.end)).filter_map(|at| timeline.row(at)));
        }
        bound.review(&rows_read, &mut notes);
        let name = |&column: &usize| table.columns[column].name.clone();
        let time_name = match &bound.keys.clock[..] {
            [] => None,
            [only] => Some(name(only)),
            _ => Some("date".into()),
        };
        let label_names = bound.keys.record.iter().map(name).collect();
        Ok(RowsToForecast { records, places, label_names, time_name, notes })
    }

    fn lacks_inputs(
        &self,
        table: &Table,
        steps: usize,
        supplied: usize,
        delay: usize,
    ) -> DataError {
        let targets = self.target_names();
        let others = self.input_columns().into_iter().filter(|name| !targets.contains(name));
        let others: Vec<String> = others.map(|name| quoted(&name)).collect();
        let verb = if steps == 1 { "needs" } else { "need" };
        let problem = format!(
            "{} {verb} {} for {} after the last known target, and the table has {supplied}",
            counted(steps, "step"),
            few(&others),
            counted(steps - delay, "row"),
        );
        let mut way_out = String::from("add such rows with the target empty");
        if supplied + delay > 0 {
            way_out += &format!(", or give --steps {}", supplied + delay);
        }
        DataError::content(&table.name, problem, way_out)
    }
}

/// The place after a record's last known row. Enough known rows must lead up to it.
fn first_unknown(
    table: &Table,
    series: &Series,
    records: &Records,
    record: &Record,
) -> Result<usize, DataError> {
    let known = records.known_in(records.timeline.run_around(record.places.end - 1));
    let needed = match series.aim {
        Aim::NextRow => series.reach(),
        Aim::FreeRun => 0,
        Aim::Horizon(_) => 2,
    };
    if known.len() < needed {
        return Err(too_short(table, needed));
    }
    Ok(known.end + usize::from(records.timeline.is_unfinished(known.end)))
}
