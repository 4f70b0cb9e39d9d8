//! Signs that a result could mislead, although the data was read without fault.

use std::collections::BTreeMap;

use super::leaks;
use crate::data::cell::{Markers, any_number};
use crate::data::codec::encode::MatchedTable;
use crate::data::column::moments::Moments;
use crate::data::error::{few, quoted};
use crate::data::resample::FEWEST_TO_SPLIT;
use crate::data::{Classes, Input, Note, Part, Quantity, Table};
use crate::text::{brief, counted};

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
    notes.extend(constant_targets(&targets));
    if let [target] = &targets[..] {
        notes.extend(may_be_classes(target, rows));
    }
    notes.extend(leaks::note(bound, rows));
    if let Some(classes) = bound.codec.classes() {
        notes.extend(absent_classes(classes, class_counts));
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

fn constant_targets(targets: &[NumericColumn]) -> Option<Note> {
    let quantities = targets.iter().map(|target| target.quantity);
    let constant = quantities.filter(|target| target.is_constant());
    let phrases: Vec<String> = constant
        .map(|target| format!("{} is {}", quoted(&target.name), brief(target.mean)))
        .collect();
    let text =
        format!("The target {} in every training row: there is nothing to learn.", few(&phrases));
    (!phrases.is_empty()).then(|| Note::warning(text))
}

fn may_be_classes(column: &NumericColumn, rows: &[usize]) -> Option<Note> {
    let NumericColumn { quantity: target, values } = *column;
    let name = quoted(&target.name);
    let mut distinct = Vec::new();
    for value in rows.iter().map(|&row| values[row]) {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
        if value.fract() != 0.0 || distinct.len() > MOST_WHOLE_VALUES {
            return None;
        }
    }
    (distinct.len() > 1 && rows.len() >= 3 * distinct.len()).then(|| {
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
    let is_nines = [99.0, 999.0, 9999.0, 99999.0].contains(&end.abs()) || end == -9.0;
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

/// Tells of the marks for missing that the user gave, and that no cell has.
pub fn unmatched_marks(table: &Table) -> Option<Note> {
    let columns = &table.reading.columns;
    let is_met = |given: &String| {
        let marker = Markers::new(std::slice::from_ref(given));
        let is_it = |mark: &String| {
            mark.eq_ignore_ascii_case(given.trim())
                || any_number(mark).is_some_and(|mark| marker.has_number(mark))
        };
        columns.iter().flat_map(|column| &column.missing).any(is_it)
    };
    let given = table.reading.asked.missing.iter().filter(|mark| !mark.trim().is_empty());
    let unmet: Vec<String> = given.filter(|mark| !is_met(mark)).map(|mark| quoted(mark)).collect();
    // A mark may have stood before a unit, where it is not recorded.
    let may_be_hidden = table.columns.iter().any(|column| !column.missing_words.is_empty());
    let text = format!("No cell is {}, which --missing names.", few(&unmet));
    (!unmet.is_empty() && !may_be_hidden).then(|| Note::warning(text))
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
