//! The rows that a model gives, and their writing as CSV, JSON lines or Parquet.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use faer::MatRef;
use serde_json::{Map, Value};

use super::error::Error;
use super::origin::is_scenario;
use super::parquet::ParquetWriter;
use crate::data::{Cells, Codec, Note};
use crate::model::{CsvWriter, Predictions};
use crate::stored::FileError;
use crate::text::json_line;

/// Named columns of answers, as the `nntop` command prints them. NaN and empty texts stand where
/// there is no answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultTable {
    columns: Vec<Column>,
    pub(super) notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
struct Column {
    name: String,
    cells: Cells,
    /// From the user's own table, and to be written as it was.
    is_copied: bool,
}

impl ResultTable {
    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.rows())
    }

    /// Each column's name and cells, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Cells)> {
        self.columns.iter().map(|column| (column.name.as_str(), &column.cells))
    }

    /// The cells of the first column with this name.
    pub fn column(&self, name: &str) -> Option<&Cells> {
        self.columns().find(|(known, _)| *known == name).map(|(_, cells)| cells)
    }

    /// What was made of the rows, and which answers are in doubt.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Adds the rows and the notes of a table with the same columns.
    pub(super) fn append(&mut self, mut more: Self) {
        self.notes.append(&mut more.notes);
        if self.columns.is_empty() {
            self.columns = more.columns;
            return;
        }
        for (column, more) in self.columns.iter_mut().zip(&more.columns) {
            column.cells.append(&more.cells);
        }
    }

    pub(super) fn push_numbers(&mut self, name: &str, numbers: impl IntoIterator<Item = f64>) {
        self.push(name, Cells::Numbers(numbers.into_iter().collect()), false);
    }

    pub(super) fn push_texts(&mut self, name: &str, texts: impl IntoIterator<Item = String>) {
        self.push(name, Cells::Texts(texts.into_iter().collect()), false);
    }

    /// A column whose name is taken gets `actual` before it.
    pub(super) fn push_copied(&mut self, name: &str, texts: impl IntoIterator<Item = String>) {
        let name = if self.column(name).is_some() { format!("actual {name}") } else { name.into() };
        self.push(&name, Cells::Texts(texts.into_iter().collect()), true);
    }

    fn push(&mut self, name: &str, cells: Cells, is_copied: bool) {
        self.columns.push(Column { name: name.into(), cells, is_copied });
    }

    /// The values of a target: numbers, or the labels that they are the indices of.
    pub(super) fn push_values(&mut self, name: &str, values: Vec<f64>, codec: &Codec) {
        let Some(labels) = codec.labels() else { return self.push_numbers(name, values) };
        let label = |index: f64| labels.get(index as usize).filter(|_| !index.is_nan()).cloned();
        self.push_texts(name, values.into_iter().map(|index| label(index).unwrap_or_default()));
    }

    /// A column for each target, and then one for each class. `places` has each row's place in
    /// the prediction, if it has one.
    pub(super) fn push_prediction(
        &mut self,
        codec: &Codec,
        prediction: &Predictions,
        places: &[Option<usize>],
    ) {
        let names = Predictions::column_names(codec, "");
        let (of_targets, of_classes) = names.split_at(prediction.values.ncols());
        for (column, name) in of_targets.iter().enumerate() {
            self.push_values(name, placed(prediction.values.as_ref(), column, places), codec);
        }
        if let Some(probabilities) = &prediction.probabilities {
            for (column, name) in of_classes.iter().enumerate() {
                self.push_numbers(name, placed(probabilities.as_ref(), column, places));
            }
        }
    }
}

/// A column of a matrix at these places, with NaN where there is none.
pub(super) fn placed(matrix: MatRef<f64>, column: usize, places: &[Option<usize>]) -> Vec<f64> {
    places.iter().map(|place| place.map_or(f64::NAN, |row| matrix[(row, column)])).collect()
}

/// Writes result tables one below the other. Each is flushed at once, for whoever waits on a pipe.
#[derive(Debug)]
pub struct ResultWriter<W> {
    out: W,
    is_json: bool,
    has_header: bool,
}

impl<W: Write> ResultWriter<W> {
    /// As CSV under one header. A text that a spreadsheet would run gets a `'` before it.
    pub fn csv(out: W) -> Self {
        Self { out, is_json: false, has_header: false }
    }

    /// As a JSON object for each row, on a line of its own.
    pub fn json_lines(out: W) -> Self {
        Self { is_json: true, ..Self::csv(out) }
    }

    /// The table must have the columns of any before it.
    pub fn write(&mut self, table: &ResultTable) -> io::Result<()> {
        if self.is_json { self.write_json(table) } else { self.write_csv(table) }
    }

    fn write_csv(&mut self, table: &ResultTable) -> io::Result<()> {
        let mut csv = CsvWriter::new(&mut self.out, None);
        if !self.has_header {
            csv.header(table.columns.iter().map(|column| column.name.clone()))?;
            self.has_header = true;
        }
        for row in 0..table.rows() {
            for column in &table.columns {
                match &column.cells {
                    Cells::Numbers(numbers) => csv.number(numbers[row])?,
                    Cells::Texts(texts) if column.is_copied => csv.copied(&texts[row])?,
                    Cells::Texts(texts) | Cells::Labels(texts) => csv.text(&texts[row])?,
                }
            }
            csv.end_row()?;
        }
        csv.finish()
    }

    fn write_json(&mut self, table: &ResultTable) -> io::Result<()> {
        let mut out = io::BufWriter::new(&mut self.out);
        for row in 0..table.rows() {
            let cell = |column: &Column| (column.name.clone(), json_cell(&column.cells, row));
            out.write_all(json_line(&Map::from_iter(table.columns.iter().map(cell))).as_bytes())?;
        }
        out.flush()
    }
}

/// So many cells make a row group.
const GROUP_CELLS: usize = 500_000;

/// A file of results. It is not touched until there are some, and is removed unless it is finished.
pub(super) struct ResultFile<'a> {
    path: &'a Path,
    format: Option<FileWriter>,
}

enum FileWriter {
    Text(ResultWriter<File>),
    /// With the rows that do not yet fill a row group.
    Parquet(Box<ParquetWriter>, File, ResultTable),
}

impl<'a> ResultFile<'a> {
    /// Refuses a place that would spoil a model, or any of the `sources` of the rows.
    pub fn new(path: &'a Path, sources: &[PathBuf]) -> Result<Self, Error> {
        let folder = std::path::absolute(path)?.parent().and_then(|own| own.canonicalize().ok());
        let places = [path.canonicalize().ok(), folder];
        let is_spoilt =
            |source: &PathBuf| source.canonicalize().is_ok_and(|own| places.contains(&Some(own)));
        if sources.iter().any(is_spoilt) || is_scenario(path) {
            let path = path.display();
            return Err(Error::input(format!(
                "--out {path} would spoil the data or a model; name another file"
            )));
        }
        Ok(Self { path, format: None })
    }

    pub fn write(&mut self, table: &ResultTable) -> io::Result<()> {
        let format = match self.format.take() {
            Some(format) => format,
            None => self.create(table)?,
        };
        match self.format.insert(format) {
            FileWriter::Text(writer) => writer.write(table),
            FileWriter::Parquet(writer, file, pending) => {
                if pending.rows() * pending.columns.len() >= GROUP_CELLS {
                    writer
                        .write(std::mem::take(pending).columns().map(|(_, cells)| cells), file)?;
                }
                pending.append(table.clone());
                Ok(())
            }
        }
    }

    fn create(&self, first: &ResultTable) -> io::Result<FileWriter> {
        let file = File::create(self.path).map_err(FileError::writing(self.path));
        let file = file.map_err(io::Error::other)?;
        let ending = self.path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match ending.to_str() {
            Some("parquet" | "pq") => {
                let writer = ParquetWriter::new(first.columns())?;
                FileWriter::Parquet(writer.into(), file, ResultTable::default())
            }
            Some("json" | "jsonl" | "ndjson") => FileWriter::Text(ResultWriter::json_lines(file)),
            _ => FileWriter::Text(ResultWriter::csv(file)),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        if let Some(FileWriter::Parquet(mut writer, mut file, pending)) = self.format.take() {
            writer.write(pending.columns().map(|(_, cells)| cells), &mut file)?;
            writer.finish(&mut file)?;
        }
        Ok(())
    }
}

impl Drop for ResultFile<'_> {
    fn drop(&mut self) {
        if self.format.is_some() && self.path.symlink_metadata().is_ok_and(|own| own.is_file()) {
            std::fs::remove_file(self.path).ok();
        }
    }
}

fn json_cell(cells: &Cells, row: usize) -> Value {
    match cells {
        Cells::Numbers(numbers) => numbers[row].into(),
        Cells::Texts(texts) if texts[row].is_empty() => Value::Null,
        Cells::Texts(texts) | Cells::Labels(texts) => texts[row].as_str().into(),
    }
}
