//! The table that describes the data.

use super::table::Table;
use crate::data::{ColumnReport, ColumnStatistics};
use crate::text::{significant, thousands};

const MOST_LABELS: usize = 12;
const HEADS: [&str; 8] =
    ["Column", "Role", "Rows", "Missing", "Mean or share", "SD", "Least", "Greatest"];

/// None for a run that has kept no statistics.
pub fn described(columns: &[ColumnReport]) -> Option<Table> {
    let count = |count: usize| thousands(count as u64);
    let mut rows = Vec::new();
    let mut add = |mut cells: Vec<String>| {
        cells.resize(HEADS.len(), String::new());
        rows.push(cells);
    };
    for ColumnReport { name, role, statistics, .. } in columns {
        let lead = |present: usize, missing: usize| {
            vec![name.clone(), role.clone(), count(present), count(missing)]
        };
        match statistics {
            &Some(ColumnStatistics::Numbers {
                present,
                missing,
                mean,
                deviation,
                least,
                greatest,
            }) => {
                let figures = [mean, deviation, least, greatest].map(|value| {
                    if value.is_finite() { significant(value, 4) } else { String::new() }
                });
                add([lead(present, missing), figures.into()].concat());
            }
            Some(ColumnStatistics::Labels { labels, missing }) => {
                let present = labels.iter().map(|(_, rows)| rows).sum();
                add(lead(present, *missing));
                let (shown, rest) = labels.split_at(if labels.len() > MOST_LABELS {
                    MOST_LABELS - 1
                } else {
                    labels.len()
                });
                let rest = (!rest.is_empty()).then(|| {
                    (format!("{} others", rest.len()), rest.iter().map(|(_, rows)| rows).sum())
                });
                for (label, rows) in shown.iter().chain(&rest) {
                    let share = format!("{:.1}%", 100.0 * *rows as f64 / present as f64);
                    add(vec![
                        format!("{name}: {label}"),
                        String::new(),
                        count(*rows),
                        String::new(),
                        share,
                    ]);
                }
            }
            None => {}
        }
    }
    let caption =
        "The inputs and targets, over all the table's rows. SD is the standard deviation.";
    (!rows.is_empty()).then(|| Table::new("Data", &HEADS, 2, rows).captioned(caption))
}
