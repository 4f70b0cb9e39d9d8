//! Rows of totals and averages below a table, which would pass for its largest examples.

use crate::data::dates::is_date;
use crate::data::scale::Spread;
use crate::data::table::{Cell, Column};
use crate::data::{Note, Table};

const LABELS: [&str; 20] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "max",
    "count",
    "sd",
    "std",
    "stdev",
    "summe",
    "gesamt",
    "totale",
    "итого",
    "合计",
    "合計",
];

pub fn drop_totals(table: &mut Table) {
    while table.rows() > 2 && is_summary(table, table.rows() - 1) {
        let line = table.lines.pop().unwrap_or_default();
        for column in &mut table.columns {
            column.numbers.pop();
            column.word_codes.truncate(table.lines.len());
        }
        let text = format!("Left out line {line}, which sums up the rows above it.");
        table.notes.push(Note::info(text));
    }
    let is_total = |word: &str| {
        ["total", "subtotal", "sub-total"].iter().any(|t| t.eq_ignore_ascii_case(word))
    };
    let totals =
        table.columns.iter().filter_map(|column| column.word_cells().find(|cell| is_total(cell.1)));
    if let Some(line) = totals.map(|(row, _)| table.line(row)).min() {
        let text = format!("Line {line} says it is a total. If it sums up other rows, delete it.");
        table.notes.push(Note::warning(text));
    }
}

fn is_summary(table: &Table, row: usize) -> bool {
    let numeric = table.columns.iter().filter(|column| !column.numbers[row].is_nan());
    let (numbers, sums) = (numeric.clone().count(), numeric.filter(|c| is_sum(c, row)).count());
    let first = table.columns.iter().find(|column| column.has(row));
    let label = first.and_then(|column| match column.cell(row) {
        Cell::Word(word) if column.word_cells().filter(|cell| cell.1 == word).count() == 1 => {
            Some((column, word.trim_end_matches(':').to_lowercase()))
        }
        _ => None,
    });
    match label {
        // `max` or `average` may be a label like any other, so among labels it must prove itself.
        Some((column, label)) if LABELS.contains(&label.as_str()) => {
            let is_among_labels = column.word_cells().any(|(_, word)| !is_label(word));
            let above: Vec<_> = (0..row)
                .filter(|&row| !matches!(column.cell(row), Cell::Word(word) if is_label(word)))
                .collect();
            let bears_it_out = |other: &Column| is_statistic(&label, other, &above, row);
            numbers > 0 && (!is_among_labels || table.columns.iter().any(bears_it_out))
        }
        Some((_, label)) => !is_date(&label) && sums > 0 && 2 * sums >= numbers,
        None => {
            sums > 0
                && sums == numbers
                && (sums > 1 || table.columns.iter().any(|column| !column.has(row)))
        }
    }
}

fn is_label(word: &str) -> bool {
    LABELS.contains(&word.trim_end_matches(':').to_lowercase().as_str())
}

/// Whether the cell is what the label says of the rows `above`, give or take rounding. A total is
/// taken at its word.
fn is_statistic(label: &str, column: &Column, above: &[usize], row: usize) -> bool {
    let Some(spread) = Spread::of(&column.numbers, above) else { return false };
    let mut sorted: Vec<f64> =
        above.iter().map(|&row| column.numbers[row]).filter(|x| !x.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let expected = match label {
        "min" => spread.min,
        "max" => spread.max,
        "mean" | "average" | "avg" => spread.mean,
        "median" => sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]),
        "sd" | "std" | "stdev" => spread.deviation,
        "count" => sorted.len() as f64,
        _ => return true,
    };
    (column.numbers[row] - expected).abs() <= 0.01 * expected.abs().min(spread.deviation)
}

/// Whether the cell equals the sum of those above it, in a way that is unlikely to be chance.
fn is_sum(column: &Column, row: usize) -> bool {
    let terms = column.numbers[..row].iter().filter(|number| number.abs() > 0.0);
    let sum: f64 = terms.clone().sum();
    let is_close = (column.numbers[row] - sum).abs() <= 1e-6 * sum.abs();
    is_close
        && terms.clone().count() >= 4
        && terms.map(|term| term.abs()).all(|t| 2.0 * t < sum.abs())
}
