//! `predictions.csv`, `folds.csv` and `summary.json`, which describe the weights in `model.ron`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;

use super::Folder;
use crate::data::{Codec, Dataset};
use crate::model::{CsvWriter, Predictions};
use crate::run::train::{Conclusion, Session};
use crate::stored::{self, FileError};

/// One thread spells so many rows at a time.
const PIECE_ROWS: usize = 1024;

pub fn write(folder: &Folder, session: &Session, end: &Conclusion) -> Result<(), FileError> {
    let summary = end.summary(&folder.to_string(), session);
    stored::write(&folder.file(Folder::SUMMARY), crate::text::json(&summary))?;
    let data = &session.present_plan().data;
    stored::write_with(&folder.file(Folder::PREDICTIONS), |out| predictions(end, data, out))?;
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
    write_header(&["line", "repeat", "fold"], codec, out)?;
    let fits = &end.out_of_fold;
    let mut order = Vec::new();
    for (fit, fold) in fits.iter().enumerate() {
        order.extend(
            fold.lines.iter().enumerate().map(|(row, &line)| (fit / folds, line, fit, row)),
        );
    }
    order.sort_unstable();
    write_rows(&order, codec, out, |&(repeat, line, fit, row), csv| {
        let answers = &fits[fit];
        for count in [line as usize, repeat + 1, fit % folds + 1] {
            csv.count(count)?;
        }
        answers.actual.row(row).iter().try_for_each(|&value| csv.value(value))?;
        csv.prediction(&answers.model, row)
    })
}

/// The `leading` names, then those of the targets and of the answers.
fn write_header(leading: &[&str], codec: &Codec, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out, None);
    let names = leading.iter().map(ToString::to_string).chain(codec.target_names());
    csv.header(names.chain(Predictions::column_names(codec, "predicted ")))?;
    csv.finish()
}

/// A line for each of `rows`, whose cells are spelt on every core.
fn write_rows<Row: Sync>(
    rows: &[Row],
    codec: &Codec,
    out: &mut dyn Write,
    cells: impl Fn(&Row, &mut CsvWriter<&mut Vec<u8>>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let spell = |rows: &[Row]| -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut csv = CsvWriter::new(&mut text, codec.labels());
        for row in rows {
            cells(row, &mut csv)?;
            csv.end_row()?;
        }
        csv.finish()?;
        Ok(text)
    };
    for rows in rows.chunks(64 * PIECE_ROWS) {
        let pieces: Vec<_> = rows.par_chunks(PIECE_ROWS).map(spell).collect();
        pieces.into_iter().try_for_each(|piece| out.write_all(&piece?))?;
    }
    Ok(())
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

fn predictions(end: &Conclusion, data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let Conclusion { model, assessment, .. } = end;
    write_header(&["line", "split"], &model.codec, out)?;
    let parts = [&data.train, &data.validation, &data.fold, &data.test];
    let known = parts.map(|part| (&part.inputs, &part.lines, Some(&part.actual)));
    let unknown = data.unknowns.iter().map(|rows| (&rows.inputs, &rows.lines, None));
    let groups: Vec<_> = known.into_iter().chain(unknown).collect();
    let of_unknowns = data.unknowns.as_ref().map(|rows| model.predict_rows(rows));
    let predictions = Vec::from_iter(assessment.predicted.iter().chain(&of_unknowns));

    // In the order of the file; rows from other files come after it.
    let own_groups = if data.spec.test.is_some() { 3 } else { 4 };
    let mut order = Vec::new();
    for (group, (_, lines, _)) in groups.iter().enumerate() {
        let file = if group < own_groups { 0 } else { group as u8 };
        order.extend(lines.iter().zip(0u32..).map(|(&line, row)| (file, line, group as u8, row)));
    }
    // Each group is in order already, and this sort makes use of that.
    order.sort();
    write_rows(&order, &model.codec, out, |&(_, line, group, row), csv| {
        let (group, row) = (usize::from(group), row as usize);
        csv.count(line as usize)?;
        csv.word(["train", "validation", "fold", "test", "unknown"][group])?;
        for target in 0..data.train.actual.ncols() {
            csv.value(groups[group].2.map_or(f64::NAN, |actual| actual[(row, target)]))?;
        }
        csv.prediction(predictions[group], row)
    })
}
