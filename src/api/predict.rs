//! A model's answer to each row of a table.

use std::path::Path;

use super::error::Error;
use super::model::{Model, level};
use super::results::{ResultFile, ResultTable, placed};
use super::table::Table;
use super::unfamiliar::UnfamiliarRows;
use crate::data::{self, InputFindings, Note, Purpose, ReadOptions};
use crate::learn::Network;
use crate::math::linalg::to_rows;
use crate::model::export::Derivatives;
use crate::model::{self, Intervals, Level, Shap};

/// What [`Model::answer`] adds to the predictions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PredictOptions {
    /// The ends of each target's prediction interval at this level, such as 0.9, and `unfamiliar`.
    pub interval: Option<f64>,
    /// The exact slopes `d(TARGET)/d(INPUT)` by each numeric input, in the data's units.
    pub derivatives: bool,
    /// The SHAP values `shap(INPUT)`, and the `base_value` with which they sum to the answer.
    pub shap: bool,
    /// The table's own columns, as text.
    pub keep: bool,
}

/// A model's answer for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prediction {
    /// A value for each of [`Model::targets`]. A map gives its unit, row, column and distance.
    Numbers(Vec<f64>),
    /// The class that the model decides on.
    Class {
        /// As the training table spelt it.
        label: String,
        /// For each of [`Model::labels`].
        probabilities: Vec<f64>,
    },
    /// The row belongs to a series, and lacks the earlier rows that its lags need.
    NoHistory,
}

impl Model {
    /// An answer for each row. Columns are matched by name, and missing cells are filled.
    pub fn predict(&self, table: &Table) -> Result<Vec<Prediction>, Error> {
        let table = table.read(&self.reading(table, PredictOptions::default())?)?;
        let rows = self.inner.codec.encode(&table)?;
        let model::Predictions { values, probabilities } = self.inner.predict_rows(&rows);
        let answer = |at: usize| match &probabilities {
            Some(shares) => Prediction::Class {
                label: self.labels()[values[(at, 0)] as usize].clone(),
                probabilities: shares.row(at).iter().copied().collect(),
            },
            None => Prediction::Numbers(values.row(at).iter().copied().collect()),
        };
        let places = rows.places(&table).into_iter();
        Ok(places.map(|place| place.map_or(Prediction::NoHistory, answer)).collect())
    }

    /// The quick way to ask about a few rows of numbers, each in the order of
    /// [`Self::inputs`]. For each row it gives the targets, or else the probabilities of the labels.
    ///
    /// None unless every input is a plain number and every row familiar. [`Self::answer`] takes any
    /// rows, and says what is odd about them.
    pub fn predict_familiar(&self, rows: &[Vec<f64>]) -> Option<Vec<f64>> {
        let model = &self.inner;
        let are_plain = !rows.is_empty() && rows.iter().all(|own| model.codec.is_plain_point(own));
        let features =
            (are_plain && model.can_be_calibrated()).then(|| model.codec.features_of(rows))?;
        let novelties = model.novelty_beyond_edge(features.as_ref()).unwrap_or_default();
        novelties.iter().all(|&novelty| novelty < 1.0).then(|| {
            let model::Predictions { values, probabilities } = model.predict(features.as_ref());
            to_rows(probabilities.unwrap_or(values)).concat()
        })
    }

    /// The columns that `nntop predict` prints, with notes on any rows in doubt.
    pub fn answer(&self, table: &Table, options: PredictOptions) -> Result<ResultTable, Error> {
        let mut results = ResultTable::default();
        let notes = self.answer_in_parts(table, options, |part| {
            results.append(part);
            Ok(())
        })?;
        results.notes.extend(notes);
        Ok(results)
    }

    /// The same a part at a time: in constant memory from text or Parquet of any length, and from a
    /// pipe as its rows arrive. Gives the notes that must wait for the last row.
    ///
    /// A series is read whole, as its rows must be put in order.
    pub fn answer_in_parts(
        &self,
        table: &Table,
        options: PredictOptions,
        mut take: impl FnMut(ResultTable) -> std::io::Result<()>,
    ) -> Result<Vec<Note>, Error> {
        let codec = &self.inner.codec;
        let mut predictor = Predictor::new(&self.inner, options)?;
        let reading = self.reading(table, options)?;
        if codec.series.is_some() || matches!(self.inner.network, Network::Recurrent(_)) {
            let mut results = predictor.answer(&table.read(&reading)?)?;
            results.notes.extend(predictor.notes());
            take(results)?;
            return Ok(Vec::new());
        }
        let is_answerable = |part: &data::Table| codec.encode(part).is_ok();
        let mut notes = table.read_parts(&reading, is_answerable, |part, is_live| {
            let mut results = predictor.answer(&part)?;
            if is_live && part.is_partial() {
                results.notes.extend(predictor.warnings_so_far());
            }
            Ok(take(results)?)
        })?;
        notes.extend(predictor.notes());
        Ok(notes)
    }

    /// The same into a file, whose ending tells its format: `parquet`, `jsonl` or `json`, and
    /// otherwise CSV. Gives all the notes.
    pub fn answer_to(
        &self,
        table: &Table,
        options: PredictOptions,
        out: impl AsRef<Path>,
    ) -> Result<Vec<Note>, Error> {
        let mut file = ResultFile::new(out.as_ref(), table.paths())?;
        let mut notes = Vec::new();
        let last_notes = self.answer_in_parts(table, options, |mut part| {
            notes.append(&mut part.notes);
            file.write(&part)
        })?;
        file.finish()?;
        notes.extend(last_notes);
        Ok(notes)
    }

    fn reading(&self, table: &Table, options: PredictOptions) -> Result<ReadOptions, Error> {
        table.options_for(&self.inner.codec, Purpose::Questions { keeps_text: options.keep })
    }
}

/// Answers the parts of a table in turn, and adds up what there is to say of them.
struct Predictor<'a> {
    model: &'a model::Model,
    level: Option<Level>,
    derivatives: Option<Derivatives>,
    shap: Option<Shap<'a>>,
    keeps_columns: bool,
    /// The names of the columns to copy, which the first part settles.
    kept: Option<Vec<String>>,
    findings: InputFindings,
    unfamiliar: UnfamiliarRows,
    last_line: Option<usize>,
    /// The first line after which some lines hold no row.
    line_before_gap: Option<usize>,
    warnings_given: usize,
}

impl<'a> Predictor<'a> {
    fn new(model: &'a model::Model, options: PredictOptions) -> Result<Self, Error> {
        let level = options.interval.map(level).transpose()?;
        if let Some(level) = level {
            model.interval_recipe(level).map_err(Error::input)?;
        }
        let derivatives = options.derivatives.then(|| Derivatives::of(model)).transpose();
        let refusal =
            |what| Error::input(format!("--derivatives cannot take {what}; leave it out"));
        Ok(Self {
            model,
            level,
            derivatives: derivatives.map_err(refusal)?,
            shap: options.shap.then(|| Shap::of(model)).transpose().map_err(Error::input)?,
            keeps_columns: options.keep,
            kept: None,
            findings: InputFindings::default(),
            unfamiliar: UnfamiliarRows::default(),
            last_line: None,
            line_before_gap: None,
            warnings_given: 0,
        })
    }

    fn answer(&mut self, table: &data::Table) -> Result<ResultTable, Error> {
        let codec = &self.model.codec;
        let rows = codec.encode_part(table, &mut self.findings)?;
        self.unfamiliar.add(self.model, &rows);
        self.look_for_gap(table);

        let inputs = rows.inputs.as_ref();
        let places = rows.places(table);
        let prediction = self.model.predict_rows(&rows);
        let mut results = ResultTable::default();
        results.push_prediction(codec, &prediction, &places);
        if let Some(disagreement) = self.model.disagreement(inputs) {
            for (target, name) in disagreement_names(self.model).iter().enumerate() {
                results.push_numbers(name, placed(disagreement.as_ref(), target, &places));
            }
        }
        if let Some(level) = self.level {
            let intervals =
                self.model.intervals(inputs, &prediction, level).map_err(Error::input)?;
            let by_row: Vec<_> =
                places.iter().map(|place| place.map(|at| intervals.row(at))).collect();
            for (column, name) in Intervals::names(codec).iter().enumerate() {
                let cell =
                    |row: &Option<Vec<f64>>| row.as_ref().map_or(f64::NAN, |cells| cells[column]);
                results.push_numbers(name, by_row.iter().map(cell));
            }
        }
        if let Some(derivatives) = &self.derivatives {
            let slopes = derivatives.at(&codec.points_in(table, &rows.rows)?);
            for (column, name) in derivatives.names().enumerate() {
                results.push_numbers(name, placed(slopes.as_ref(), column, &places));
            }
        }
        if let Some(shap) = &self.shap {
            let values = shap.values(inputs);
            for (column, name) in shap.names().iter().enumerate() {
                results.push_numbers(name, placed(values.as_ref(), column, &places));
            }
        }
        if self.keeps_columns {
            let names = self.kept.get_or_insert_with(|| table.column_names());
            for (column, name) in names.iter().enumerate() {
                results
                    .push_copied(name, (0..table.rows()).map(|row| table.cell_text(row, column)));
            }
        }
        results.notes = rows.notes;
        Ok(results)
    }

    fn look_for_gap(&mut self, table: &data::Table) {
        for line in (0..table.rows()).map(|row| table.line(row)) {
            if let Some(last) = self.last_line.replace(line).filter(|last| line > last + 1) {
                self.line_before_gap.get_or_insert(last);
            }
        }
    }

    /// On all the rows so far.
    fn notes(&self) -> Vec<Note> {
        let mut notes = self.findings.notes(&self.model.codec);
        notes.extend(self.unfamiliar.notes());
        if let Some(line) = self.line_before_gap.filter(|_| !self.keeps_columns) {
            notes.push(Note::info(format!(
                "Lines that hold no row get no answer, first after line {line}; --keep shows each \
                 row beside its own."
            )));
        }
        notes
    }

    /// A pipe may never end, so its warnings are also given whenever there is a new kind of one.
    fn warnings_so_far(&mut self) -> Vec<Note> {
        let mut warnings = self.notes();
        warnings.retain(|note| note.warning);
        if warnings.len() == self.warnings_given {
            return Vec::new();
        }
        self.warnings_given = warnings.len();
        warnings.iter().map(|note| Note::warning(format!("So far: {}", note.text))).collect()
    }
}

fn disagreement_names(model: &model::Model) -> Vec<String> {
    match &model.codec.target_names()[..] {
        [_] => vec!["disagreement".into()],
        targets => targets.iter().map(|target| format!("disagreement({target})")).collect(),
    }
}
