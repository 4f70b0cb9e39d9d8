//! Numbers that stand for no value, as −999 does, and labels that only look as if they did.

use rayon::prelude::*;

use crate::data::cell::number::number_text;
use crate::data::cell::{Look, Markers};
use crate::data::column::moments::Moments;
use crate::data::error::{few, quoted};
use crate::data::table::Column;
use crate::data::{Note, Table};
use crate::math::stats::range;
use crate::text::{brief, counted};

/// Takes for missing each run of nines that is repeated, and stands clear of its column's other
/// values.
pub fn take_nines(table: &mut Table, markers: &Markers) {
    let clear_ends = |column: &Column| {
        let ends = Moments::of_column(&column.numbers).map(|all| [all.min, all.max]);
        let is_mark =
            |&end: &f64| is_nines(end) && stands_clear(end, column) && !markers.keeps_number(end);
        ends.into_iter().flatten().filter(is_mark).collect::<Vec<f64>>()
    };
    let found: Vec<Vec<f64>> = table.columns.par_iter().map(clear_ends).collect();
    let mut marks = found.concat();
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    for mark in marks {
        let marked = table.columns.iter_mut().zip(&found).filter(|(_, ends)| ends.contains(&mark));
        let mut columns: Vec<&mut Column> = marked.map(|(column, _)| column).collect();
        let cells =
            columns.iter().flat_map(|column| &column.numbers).filter(|&&cell| cell == mark).count();
        if cells < 2 {
            continue;
        }
        columns.iter_mut().for_each(|column| column.take_as_missing(|cell| cell == mark));
        let names: Vec<String> = columns.iter().map(|column| quoted(&column.name)).collect();
        let could_be_value = |column: &Column| {
            let (least, greatest) = range(&column.numbers);
            (least..=greatest).contains(&mark)
        };
        let is_plain_mark = !table.columns.iter().any(could_be_value);
        let mark = short_text(mark);
        if is_plain_mark {
            table.reading.marks_found.push(mark.clone());
        }
        table.reading.notes.push(Note::omission(format!(
            "Took {mark} in {} for a missing value ({}). If it is a value, give --not-missing {mark}.",
            few(&names),
            counted(cells, "cell")
        )));
    }
}

/// Three nines or more, with any sign and fraction: 999, −9999, −999.25.
fn is_nines(value: f64) -> bool {
    (3..=9).any(|digits| value.abs().floor() == 10f64.powi(digits) - 1.0)
}

/// Whether it lies further from the other values than they spread, or is the only one below zero.
fn stands_clear(end: f64, column: &Column) -> bool {
    let (least, greatest) = range(column.present_numbers().filter(|&value| value != end));
    let gap = (least - end).max(end - greatest);
    least <= greatest && (gap > greatest - least || (end < 0.0 && least >= 0.0))
}

/// A number that was kept in single precision, as it was typed.
fn short_text(number: f64) -> String {
    (number as f32).to_string().parse().map_or_else(|_| brief(number), number_text)
}

/// These markers, less `NA` if every column of the sample that has it is of such codes as `EU` and
/// `APAC`.
pub fn keeping_codes<'a>(markers: Markers, columns: impl Iterator<Item = Vec<&'a str>>) -> Markers {
    let is_code = |text: &&str| {
        (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let are_codes = |cells: &Vec<&str>| {
        // The first may be the column's name.
        let labels = cells.iter().skip(1).filter(|text| Look::of(text, &markers) == Look::Word);
        let has_values = cells.iter().any(|text| Look::of(text, &markers).is_value());
        let is_truth = |text: &&str| ["NO", "YES"].contains(text);
        !has_values
            && labels.clone().all(is_code)
            && labels.clone().any(|text| text.len() == 2 && !is_truth(text))
    };
    let with_mark: Vec<Vec<&str>> = columns.filter(|cells| cells.contains(&"NA")).collect();
    if with_mark.is_empty() || !with_mark.iter().all(are_codes) {
        return markers;
    }
    markers.except(&["NA".into()])
}
