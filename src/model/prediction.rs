//! A network's answers in the user's units, and as CSV in which every name and label stays text.

use std::io::{self, Write};

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::data::{Codec, Part, Task};
use crate::learn::auto::columns;
use crate::learn::{Context, Map, Network};
use crate::math::linalg::{select_rows, stacked};
use crate::text::{copied_text, spreadsheet_text};

/// A model's answers for some rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predictions {
    /// A column per target in its own units, or one column of class indices.
    #[serde(with = "columns")]
    pub values: Mat<f64>,
    /// For classes, a column per label.
    #[serde(with = "columns::optional")]
    pub probabilities: Option<Mat<f64>>,
}

impl Predictions {
    /// A prediction of numeric targets.
    pub fn numbers(values: Mat<f64>) -> Self {
        Self { values, probabilities: None }
    }

    /// Runs a network on rows that `codec` has encoded.
    pub fn of(network: &Network, codec: &Codec, inputs: MatRef<f64>) -> Self {
        Self::decode(network.predict(inputs), codec)
    }

    /// Predicts several parts, which in a series follow one another. The first is of training rows.
    pub fn of_parts<const N: usize>(
        network: &Network,
        codec: &Codec,
        parts: [&Part; N],
    ) -> [Self; N] {
        let mut context = Context::default();
        std::array::from_fn(|at| {
            let Part { inputs, history, .. } = parts[at];
            Self::of_history(network, codec, history.as_ref(), at == 0).unwrap_or_else(|| {
                Self::decode(network.predict_next(inputs.as_ref(), &mut context), codec)
            })
        })
    }

    /// Turns a net's own outputs into the user's units.
    pub fn decode(outputs: Mat<f64>, codec: &Codec) -> Self {
        let probabilities = codec.probabilities(outputs.as_ref());
        let has_targets = codec.task() != Task::Clustering;
        Self {
            values: if has_targets { codec.decode(outputs.as_ref()) } else { outputs },
            probabilities,
        }
    }

    /// Its values, with each angle by whole turns as near as can be to the `actual` one.
    pub fn beside(&self, codec: &Codec, actual: &Mat<f64>) -> Mat<f64> {
        let mut values = self.values.clone();
        for at in codec.angles() {
            for (value, &actual) in
                values.col_as_slice_mut(at).iter_mut().zip(actual.col(at).iter())
            {
                *value = codec.quantities()[at].nearest(*value, actual);
            }
        }
        values
    }

    /// Takes medians to the means that a calibrated `codec` gives.
    pub fn raise_to_means(&mut self, codec: &Codec) {
        for (mut answers, target) in self.values.col_iter_mut().zip(codec.quantities()) {
            answers *= target.mean_factor();
        }
    }

    /// A column for each class's probability, or else for each target.
    pub fn into_outputs(self) -> Mat<f64> {
        self.probabilities.unwrap_or(self.values)
    }

    /// Some of its rows, in the order given.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            values: select_rows(self.values.as_ref(), rows),
            probabilities: self.probabilities.as_ref().map(|all| select_rows(all.as_ref(), rows)),
        }
    }

    /// The rows of several, one below the other.
    pub fn stacked(all: &[&Self]) -> Self {
        let probabilities: Option<Vec<_>> =
            all.iter().map(|one| one.probabilities.as_ref()).collect();
        Self {
            values: stacked(&all.iter().map(|one| &one.values).collect::<Vec<_>>()),
            probabilities: probabilities.as_deref().map(stacked),
        }
    }
}

impl Predictions {
    /// A name for each target, with `prefix` before it, and then one for each class.
    pub fn column_names(codec: &Codec, prefix: &str) -> Vec<String> {
        if codec.task() == Task::Clustering {
            return Map::ANSWERS.map(Into::into).into();
        }
        let targets = codec.target_names().into_iter().map(|name| format!("{prefix}{name}"));
        let labels = codec.labels().unwrap_or_default().iter();
        targets.chain(labels.map(|label| format!("p({label})"))).collect()
    }
}

/// Builds rows cell by cell.
pub struct CsvWriter<'a, W: Write> {
    out: csv::Writer<W>,
    /// Of the target, if it is a class.
    labels: Option<&'a [String]>,
}

impl<'a, W: Write> CsvWriter<'a, W> {
    pub fn new(out: W, labels: Option<&'a [String]>) -> Self {
        Self { out: csv::Writer::from_writer(out), labels }
    }

    /// A cell of text, guarded so that a spreadsheet does not run it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.out.write_field(spreadsheet_text(text)).map_err(plain)
    }

    /// A word of nntop's own, which needs no guard.
    pub fn word(&mut self, word: &'static str) -> io::Result<()> {
        self.out.write_field(word).map_err(plain)
    }

    pub fn count(&mut self, count: usize) -> io::Result<()> {
        self.out.write_field(itoa::Buffer::new().format(count)).map_err(plain)
    }

    /// A cell of the user's own table, as it was written.
    pub fn copied(&mut self, text: &str) -> io::Result<()> {
        self.out.write_field(copied_text(text)).map_err(plain)
    }

    /// At full precision; NaN stands for a missing value, and leaves the cell empty.
    pub fn number(&mut self, value: f64) -> io::Result<()> {
        let mut digits = ryu::Buffer::new();
        let text = if value.is_nan() { "" } else { digits.format(value) };
        self.out.write_field(text.strip_suffix(".0").unwrap_or(text)).map_err(plain)
    }

    /// A target's value: a number, or the label of a class.
    pub fn value(&mut self, value: f64) -> io::Result<()> {
        match self.labels {
            Some(labels) if !value.is_nan() => {
                self.text(labels.get(value as usize).map_or("", String::as_str))
            }
            _ => self.number(value),
        }
    }

    /// A cell per target, then one per class.
    pub fn prediction(&mut self, prediction: &Predictions, row: usize) -> io::Result<()> {
        prediction.values.row(row).iter().try_for_each(|&value| self.value(value))?;
        let Some(probabilities) = &prediction.probabilities else { return Ok(()) };
        probabilities.row(row).iter().try_for_each(|&share| self.number(share))
    }

    /// A whole row of names.
    pub fn header(&mut self, names: impl IntoIterator<Item = String>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(&name))?;
        self.end_row()
    }

    /// Ends the row that the cells so far have made.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.out.write_record(None::<&[u8]>).map_err(plain)
    }

    /// Writes out what is buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Keeps the kind of an I/O error, so that a closed pipe is still known as one.
fn plain(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
