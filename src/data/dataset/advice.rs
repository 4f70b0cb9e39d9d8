//! Signs that a result could mislead, although the data was read without fault.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::data::codec::encode::MatchedTable;
use crate::data::column::moments::{Moments, is_flat};
use crate::data::error::{few, quoted};
use crate::data::resample::FEWEST_TO_SPLIT;
use crate::data::{Classes, Input, Note, Part, Quantity, Table};
use crate::math::stats::correlation;
use crate::text::{brief, counted};

/// No more targets than this are searched for inputs that give them away.
const MOST_TARGETS: usize = 20;
/// An input that correlates more with a target may have been worked out from it.
const LEAK_CORRELATION: f64 = 0.95;
/// A target with more whole values than this is no set of classes.
const MOST_WHOLE_VALUES: usize = 12;

/// A numeric column, with its value in every row of the table.
#[derive(Clone, Copy)]
struct NumericColumn<'a> {
    quantity: &'a Quantity,
    values: &'a [f64],
}

/// What to beware of in the training `rows`. `class_counts` has the number of them in each class.
pub fn on_training_rows(bound: &MatchedTable, rows: &[usize], class_counts: &[usize]) -> Vec<Note> {
    let mut inputs = Vec::new();
    for (input, values) in bound.codec.inputs.iter().zip(&bound.inputs) {
        if let Input::Number(quantity) = input {
            inputs.push(NumericColumn { quantity, values });
        }
    }
    let mut targets = Vec::new();
    for (quantity, values) in bound.codec.quantities().iter().zip(&bound.targets) {
        // Of a series or an autoencoder, the targets are inputs too.
        if inputs.iter().all(|input| input.quantity.name != quantity.name) {
            targets.push(NumericColumn { quantity, values });
        }
    }

    let mut notes = Vec::from_iter(transposed(bound.table));
    notes.extend(markers(inputs.iter().chain(&targets), rows));
    for target in &targets {
        notes.extend(on_target(target, rows, targets.len() == 1));
    }
    for target in targets.iter().take(MOST_TARGETS) {
        notes.extend(leaks(&target.quantity.name, target.values, &inputs, rows));
    }
    if let Some(classes) = bound.codec.classes() {
        notes.extend(absent_classes(classes, class_counts));
        if class_counts.len() == 2 {
            notes.extend(leaks(&classes.name, &bound.targets[0], &inputs, rows));
        }
    }
    notes
}

fn absent_classes(classes: &Classes, counts: &[usize]) -> Option<Note> {
    let absent = classes.labels.iter().zip(counts).filter(|(_, count)| **count == 0);
    let absent: Vec<String> = absent.map(|(label, _)| quoted(label)).collect();
    if absent.is_empty() {
        return None;
    }
    Some(Note::warning(format!(
        "No training row is of class {}, so the net cannot learn it. Use a random --split.",
        few(&absent)
    )))
}

/// What a split of so many `rows` leaves the score to rest on, if it has no test rows.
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

fn transposed(table: &Table) -> Option<Note> {
    let rows = table.rows();
    let columns = table.columns.len();
    (columns >= 10 && columns > 2 * rows).then(|| {
        Note::warning(format!(
            "The table has {columns} columns and only {}. If each column is an example, add \
             --transpose.",
            counted(rows, "row")
        ))
    })
}

/// Tells of a target that is constant, or that may be classes.
fn on_target(column: &NumericColumn, rows: &[usize], is_alone: bool) -> Option<Note> {
    let NumericColumn { quantity: target, values } = *column;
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
        if value.fract() != 0.0 || distinct.len() > MOST_WHOLE_VALUES {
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

/// Warns of numbers that seem to stand for a missing value.
fn markers<'a>(columns: impl Iterator<Item = &'a NumericColumn<'a>>, rows: &[usize]) -> Vec<Note> {
    let mut suspects = BTreeMap::<i64, Vec<String>>::new();
    for NumericColumn { quantity, values } in columns {
        for end in [quantity.min, quantity.max] {
            if is_marker(end, values, rows) {
                suspects.entry(end as i64).or_default().push(quoted(&quantity.name));
            }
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
    let Some(rest) = Moments::of(values, &others).filter(|rest| !rest.is_constant()) else {
        return false;
    };
    let gap = (rest.min - end).max(end - rest.max);
    let is_lone_negative =
        end < 0.0 && rest.min >= 0.0 && (end < -1.0 || rest.min > 0.0 || rest.max > 10.0);
    (is_nines || rows.len() > others.len() + 1) && (gap > rest.max - rest.min || is_lone_negative)
}

/// Tells of inputs so like the target that they may have been worked out from it.
fn leaks(name: &str, target: &[f64], inputs: &[NumericColumn], rows: &[usize]) -> Option<Note> {
    let if_close = |input: &NumericColumn| {
        let r = correlation(rows.iter().map(|&row| (input.values[row], target[row])));
        let is_close = r.abs() > LEAK_CORRELATION;
        is_close.then(|| format!("{} (r = {r:.3})", quoted(&input.quantity.name)))
    };
    let close: Vec<String> = inputs.par_iter().filter_map(if_close).collect();
    // A few rows line up by chance.
    if close.is_empty() || rows.len() < 10 {
        return None;
    }
    let text = format!("The target {} closely follows {}.", quoted(name), few(&close));
    // A lone input is meant to explain the target.
    if inputs.len() == 1 {
        return Some(Note::info(text));
    }
    Some(Note::warning(text + " If that is not known beforehand, --ignore it."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_a_telltale_number_that_stands_apart() {
        let is_marker =
            |values: &[f64]| is_marker(values[0], values, &Vec::from_iter(0..values.len()));
        assert!(is_marker(&[9999.0, 12.0, 15.0, 11.0]));
        assert!(is_marker(&[-200.0, -200.0, 900.0, 15.0]));
        assert!(!is_marker(&[99.0, 98.0, 60.0, 45.0]));
        assert!(!is_marker(&[-1.0, -1.0, 0.0, 1.0]));
    }
}
