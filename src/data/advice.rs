//! Signs that a result could mislead, although the data was read without fault.

use std::collections::BTreeMap;

use super::encode::Bound;
use super::error::quoted;
use super::report::few;
use super::resample::FEWEST_TO_SPLIT;
use super::scale::{Spread, is_flat};
use super::{Input, Note, Part, Quantity, Table};
use crate::stats::correlation;
use crate::text::{brief, counted};

/// `counts` are the training rows of each class.
pub fn on_training_rows(bound: &Bound, rows: &[usize], counts: &[usize]) -> Vec<Note> {
    let numeric_inputs =
        bound.codec.inputs.iter().zip(&bound.inputs).filter_map(|pair| match pair {
            (Input::Number(number), values) => Some((number, &values[..])),
            _ => None,
        });
    let inputs: Vec<Numeric> = numeric_inputs.collect();
    let targets =
        bound.codec.quantities().iter().zip(bound.targets.iter().map(|values| &values[..]));
    // Of a series or an autoencoder, the targets are inputs too.
    let targets: Vec<Numeric> =
        targets.filter(|(t, _)| inputs.iter().all(|(i, _)| i.name != t.name)).collect();

    let mut notes = Vec::from_iter(transposed(bound.table));
    notes.extend(markers(inputs.iter().chain(&targets), rows));
    notes.extend(targets.iter().filter_map(|&target| on_target(target, rows, targets.len() == 1)));
    let mut answers: Vec<_> =
        targets.iter().map(|(target, values)| (&target.name, *values)).collect();
    if let Some(classes) = bound.codec.classes() {
        answers.extend((counts.len() == 2).then(|| (&classes.name, &bound.targets[0][..])));
        let absent = classes.labels.iter().zip(counts).filter(|(_, count)| **count == 0);
        let absent: Vec<String> = absent.map(|(label, _)| quoted(label)).collect();
        if !absent.is_empty() {
            notes.push(Note::warning(format!(
                "No training row is of class {}, so the net cannot learn it. Use a random --split.",
                few(&absent)
            )));
        }
    }
    for (name, answer) in answers.into_iter().take(20) {
        notes.extend(leaks(name, answer, &inputs, rows));
    }
    notes
}

pub fn on_split([_, validation, test]: &[Part; 3], rows: usize) -> Option<Note> {
    match (validation.rows(), test.rows()) {
        (0, 0) if rows < FEWEST_TO_SPLIT => Some(Note::warning(format!(
            "With {} there are too few to hold any out, so the score is of the training rows only.",
            counted(rows, "row")
        ))),
        (0, 0) => {
            Some(Note::info("No rows are held out, so the score is of the training rows only."))
        }
        (_, 0) => {
            Some(Note::info("There are no test rows; the validation score is somewhat hopeful."))
        }
        _ => None,
    }
}

type Numeric<'a> = (&'a Quantity, &'a [f64]);

fn transposed(table: &Table) -> Option<Note> {
    let (rows, columns) = (table.rows(), table.columns.len());
    (columns >= 10 && columns > 2 * rows).then(|| {
        Note::warning(format!(
            "The table has {columns} columns and only {}. If each column is an example, add \
             --transpose.",
            counted(rows, "row")
        ))
    })
}

fn on_target((target, values): Numeric, rows: &[usize], is_alone: bool) -> Option<Note> {
    let name = quoted(&target.name);
    if is_flat(target.min, target.max) {
        let value = brief(target.mean);
        return Some(Note::warning(format!(
            "The target {name} is {value} in every training row: there is nothing to learn."
        )));
    }
    let mut distinct = Vec::new();
    for value in rows.iter().map(|&row| values[row]) {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
        if value.fract() != 0.0 || distinct.len() > 12 {
            return None;
        }
    }
    (is_alone && rows.len() >= 3 * distinct.len()).then(|| {
        Note::info(format!(
            "The target {name} has only {} whole values. If they are classes, use --task \
             classification.",
            distinct.len()
        ))
    })
}

fn markers<'a>(columns: impl Iterator<Item = &'a Numeric<'a>>, rows: &[usize]) -> Vec<Note> {
    let mut suspects = BTreeMap::<i64, Vec<String>>::new();
    for &(column, values) in columns {
        for end in [column.min, column.max].into_iter().filter(|&end| is_marker(end, values, rows))
        {
            suspects.entry(end as i64).or_default().push(quoted(&column.name));
        }
    }
    let note = |(marker, names): (i64, Vec<String>)| {
        Note::warning(format!(
            "{marker} stands apart from the other values of {}. If it marks a missing value, add \
             --missing {marker}.",
            few(&names)
        ))
    };
    suspects.into_iter().map(note).collect()
}

/// Whether a column's lowest or highest value is of the kind that stands for no value: −200 or
/// 9999, far from the rest or the only one below zero.
fn is_marker(end: f64, values: &[f64], rows: &[usize]) -> bool {
    let is_nines = [99.0, 999.0, 9999.0, 99999.0, 999999.0].contains(&end.abs()) || end == -9.0;
    let is_round = end == -1.0 || (end < 0.0 && end > -1e9 && end % 100.0 == 0.0);
    if !is_nines && !is_round {
        return false;
    }
    let others: Vec<usize> = rows.iter().copied().filter(|&row| values[row] != end).collect();
    let Some(rest) = Spread::of(values, &others).filter(|rest| !rest.is_constant()) else {
        return false;
    };
    let gap = (rest.min - end).max(end - rest.max);
    let is_lone_negative =
        end < 0.0 && rest.min >= 0.0 && (end < -1.0 || rest.min > 0.0 || rest.max > 10.0);
    (is_nines || rows.len() > others.len() + 1) && (gap > rest.max - rest.min || is_lone_negative)
}

/// Inputs so like the target that they may have been worked out from it.
fn leaks(target: &str, answer: &[f64], inputs: &[Numeric], rows: &[usize]) -> Option<Note> {
    let close = inputs.iter().filter_map(|(input, values)| {
        let r = correlation(rows.iter().map(|&row| (values[row], answer[row])));
        (r.abs() > 0.95).then(|| format!("{} (r = {r:.3})", quoted(&input.name)))
    });
    let close: Vec<String> = close.collect();
    let text = format!("The target {} closely follows {}.", quoted(target), few(&close));
    // A lone input is meant to explain the target, and a few rows line up by chance.
    let note = match inputs.len() {
        1 => Note::info(text),
        _ => Note::warning(text + " If that is not known beforehand, --ignore it."),
    };
    (!close.is_empty() && rows.len() >= 10).then_some(note)
}
