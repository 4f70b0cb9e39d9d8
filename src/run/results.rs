//! `predictions.csv` and `summary.json`, which describe the weights in `model.ron`.

use std::io::{self, Write};

use super::Folder;
use crate::data::Dataset;
use crate::model::{CsvWriter, Model, Prediction};
use crate::protocol::SPLITS;
use crate::stored::{self, FileError};
use crate::train::{Conclusion, Session};

pub fn write(folder: &Folder, session: &Session, end: &Conclusion) -> Result<(), FileError> {
    let summary = end.summary(&folder.to_string(), session);
    write_results(folder, &end.model, &session.plan().data, &summary)
}

pub fn write_results(
    folder: &Folder,
    model: &Model,
    data: &Dataset,
    summary: &serde_json::Value,
) -> Result<(), FileError> {
    stored::write_with(&folder.file(Folder::PREDICTIONS), |out| predictions(model, data, out))?;
    stored::write(&folder.file(Folder::SUMMARY), format!("{summary:#}\n"))
}

/// Results of earlier weights would mislead, so they go once training has moved on.
pub fn withdraw(folder: &Folder) {
    for name in [Folder::SUMMARY, Folder::PREDICTIONS] {
        std::fs::remove_file(folder.file(name)).ok();
    }
}

fn predictions(model: &Model, data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out, &model.columns);
    let names = ["line", "split"].map(String::from).into_iter().chain(model.columns.target_names());
    csv.header(names.chain(csv.prediction_names("predicted ")))?;

    let known = data.parts().map(|part| (&part.inputs, &part.lines, Some(&part.actual)));
    let unknown = data.unknowns.iter().map(|rows| (&rows.inputs, &rows.lines, None));
    let groups: Vec<_> = known.into_iter().chain(unknown).collect();
    let predictions: Vec<_> = Prediction::of_parts(&model.network, &model.columns, data.parts())
        .into_iter()
        .chain(data.unknowns.iter().map(|rows| model.predict(rows.inputs.as_ref())))
        .collect();

    // In the order of the file; rows from other files come after it.
    let own_groups = if data.spec.test.is_some() { 2 } else { 3 };
    let mut order = Vec::new();
    for (group, (_, lines, _)) in groups.iter().enumerate() {
        let file = if group < own_groups { 0 } else { group as u8 };
        order.extend(lines.iter().zip(0u32..).map(|(&line, row)| (file, line, group as u8, row)));
    }
    order.sort_unstable();
    for (_, line, group, row) in order {
        let (group, row) = (usize::from(group), row as usize);
        csv.text(itoa::Buffer::new().format(line))?;
        csv.text(SPLITS.get(group).unwrap_or(&"unknown"))?;
        for target in 0..data.train.actual.ncols() {
            csv.value(groups[group].2.map_or(f64::NAN, |actual| actual[(row, target)]))?;
        }
        csv.prediction(&predictions[group], Some(row))?;
        csv.end_row()?;
    }
    csv.finish()
}
