//! Predictions as CSV, in which every name and label stays text.

use std::io::{self, Write};

use super::Predictions;
use crate::data::{Codec, Task};
use crate::learn::Map;
use crate::text::{copied_text, spreadsheet_text};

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
