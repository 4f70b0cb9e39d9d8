//! The table that describes the data.

use super::PrintedTable;
use crate::data::{ColumnReport, ColumnStatistics};
use crate::text::{percent, significant, thousands};

const MOST_LABELS: usize = 12;
const HEADS: [&str; 8] =
    ["Column", "Role", "Rows", "Missing", "Mean or share", "SD", "Least", "Greatest"];

/// None for a run that has kept no statistics.
pub fn table(columns: &[ColumnReport]) -> Option<PrintedTable> {
    let mut rows: Vec<Vec<String>> = columns.iter().flat_map(rows_of).collect();
    if rows.is_empty() {
        return None;
    }
    for row in &mut rows {
        row.resize(HEADS.len(), String::new());
    }
    let caption =
        "The inputs and targets, over all the table's rows. SD is the standard deviation.";
    Some(PrintedTable::new("Data", &HEADS, 2, rows).captioned(caption))
}

/// A row for the column, and for a category one more for each label.
fn rows_of(ColumnReport { name, role, statistics, .. }: &ColumnReport) -> Vec<Vec<String>> {
    let first_cells =
        |present, missing| vec![name.clone(), role.name().into(), count(present), count(missing)];
    match statistics {
        &Some(ColumnStatistics::Numbers { present, missing, mean, deviation, least, greatest }) => {
            let mut row = first_cells(present, missing);
            row.extend([mean, deviation, least, greatest].map(figure));
            vec![row]
        }
        Some(ColumnStatistics::Labels { labels, missing }) => {
            let present = labels.iter().map(|(_, rows)| rows).sum();
            let mut rows = vec![first_cells(present, *missing)];
            for (label, with_label) in pooled(labels) {
                let share = percent(with_label as f64 / present as f64);
                rows.push(vec![
                    format!("{name}: {label}"),
                    String::new(),
                    count(with_label),
                    String::new(),
                    share,
                ]);
            }
            rows
        }
        None => Vec::new(),
    }
}

/// Labels with their counts of rows. Of too many, the last are counted together.
fn pooled(labels: &[(String, usize)]) -> Vec<(String, usize)> {
    let mut shown = labels.to_vec();
    if shown.len() > MOST_LABELS {
        let others = shown.split_off(MOST_LABELS - 1);
        let rows = others.iter().map(|(_, rows)| rows).sum();
        shown.push((format!("{} others", others.len()), rows));
    }
    shown
}

fn count(count: usize) -> String {
    thousands(count as u64)
}

fn figure(value: f64) -> String {
    if value.is_finite() { significant(value, 4) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_beyond_the_limit_are_counted_together() {
        let labels = |count: usize| Vec::from_iter((0..count).map(|at| (at.to_string(), 2)));
        assert_eq!(pooled(&labels(12)), labels(12));
        assert_eq!(pooled(&labels(14))[11..], [("3 others".to_owned(), 6)]);
    }
}
