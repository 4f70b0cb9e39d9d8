//! `predictions.csv`, `folds.csv` and `summary.json`, which describe the weights in `model.ron`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Folder;
use crate::data::Dataset;
use crate::model::{CsvWriter, Model, Predictions};
use crate::run::train::{Conclusion, Session};
use crate::stored::{self, FileError};

/// One thread spells so many rows at a time.
const PIECE_ROWS: usize = 1024;

pub fn write(folder: &Folder, session: &Session, end: &Conclusion) -> Result<(), FileError> {
    let summary = end.summary(&folder.to_string(), session);
    stored::write(&folder.file(Folder::SUMMARY), crate::text::json(&summary))?;
    let data = &session.present_plan().data;
    stored::write_with(&folder.file(Folder::PREDICTIONS), |out| {
        predictions(&end.model, data, out)
    })?;
    match &end.assessment.folds {
        Some(scores) => stored::write_with(&folder.file(Folder::FOLDS), |out| {
            out_of_fold(end, scores.folds, out)
        }),
        None => Ok(()),
    }
}

/// Each row's answer from the fold that scored it, repeat by repeat in the order of the file.
fn out_of_fold(end: &Conclusion, folds: usize, out: &mut dyn Write) -> io::Result<()> {
    let codec = &end.model.codec;
    let mut csv = CsvWriter::new(out, codec.labels());
    let names =
        ["line", "repeat", "fold"].map(String::from).into_iter().chain(codec.target_names());
    csv.header(names.chain(Predictions::column_names(codec, "predicted ")))?;
    let fits = &end.out_of_fold;
    let mut order = Vec::new();
    for (fit, fold) in fits.iter().enumerate() {
        order.extend(
            fold.lines.iter().enumerate().map(|(row, &line)| (fit / folds, line, fit, row)),
        );
    }
    order.sort_unstable();
    for (repeat, line, fit, row) in order {
        let answers = &fits[fit];
        for count in [line as usize, repeat + 1, fit % folds + 1] {
            csv.number(count as f64)?;
        }
        answers.actual.row(row).iter().try_for_each(|&value| csv.value(value))?;
        csv.prediction(&answers.model, row)?;
        csv.end_row()?;
    }
    csv.finish()
}

/// The lines of the run's own data file that `predictions.csv` has, if that is there.
pub fn predicted_lines(folder: &Folder, has_test_file: bool) -> Option<BTreeSet<u32>> {
    let mut lines = BTreeSet::new();
    for record in csv::Reader::from_path(folder.file(Folder::PREDICTIONS)).ok()?.records() {
        let record = record.ok()?;
        let split = record.get(1)?;
        if split != "unknown" && !(has_test_file && split == "test") {
            lines.insert(record[0].parse().ok()?);
        }
    }
    Some(lines)
}

/// Results of earlier weights would mislead, so they go once training has moved on.
pub fn remove(folder: &Folder) {
    for name in [Folder::SUMMARY, Folder::PREDICTIONS, Folder::FOLDS] {
        std::fs::remove_file(folder.file(name)).ok();
    }
}

fn predictions(model: &Model, data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(&mut *out, model.codec.labels());
    let names = ["line", "split"].map(String::from).into_iter().chain(model.codec.target_names());
    csv.header(names.chain(Predictions::column_names(&model.codec, "predicted ")))?;
    csv.finish()?;

    let parts = [&data.train, &data.validation, &data.fold, &data.test];
    let known = parts.map(|part| (&part.inputs, &part.lines, Some(&part.actual)));
    let unknown = data.unknowns.iter().map(|rows| (&rows.inputs, &rows.lines, None));
    let groups: Vec<_> = known.into_iter().chain(unknown).collect();
    let predictions: Vec<_> = Predictions::of_parts(&model.network, &model.codec, parts)
        .into_iter()
        .chain(data.unknowns.iter().map(|rows| model.predict_rows(rows)))
        .collect();

    // In the order of the file; rows from other files come after it.
    let own_groups = if data.spec.test.is_some() { 3 } else { 4 };
    let mut order = Vec::new();
    for (group, (_, lines, _)) in groups.iter().enumerate() {
        let file = if group < own_groups { 0 } else { group as u8 };
        order.extend(lines.iter().zip(0u32..).map(|(&line, row)| (file, line, group as u8, row)));
    }
    // Each group is in order already, and this sort makes use of that.
    order.sort();
    let spell = |rows: &[(u8, u32, u8, u32)]| -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut csv = CsvWriter::new(&mut text, model.codec.labels());
        for &(_, line, group, row) in rows {
            let group = usize::from(group);
            let row = row as usize;
            csv.text(itoa::Buffer::new().format(line))?;
            csv.text(["train", "validation", "fold", "test", "unknown"][group])?;
            for target in 0..data.train.actual.ncols() {
                csv.value(groups[group].2.map_or(f64::NAN, |actual| actual[(row, target)]))?;
            }
            csv.prediction(&predictions[group], row)?;
            csv.end_row()?;
        }
        csv.finish()?;
        Ok(text)
    };
    for rows in order.chunks(64 * PIECE_ROWS) {
        let pieces: Vec<_> = rows.par_chunks(PIECE_ROWS).map(spell).collect();
        pieces.into_iter().try_for_each(|piece| out.write_all(&piece?))?;
    }
    Ok(())
}
