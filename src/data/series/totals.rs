//! What a series of totals, such as sales by day or month, may have that looks like data and is not.

use super::Keys;
use crate::data::error::quoted;
use crate::data::{Note, Table};
use crate::math::stats::{differences, mean, quantile, sorted};
use crate::text::{brief, counted};

/// With fewer changes before it, no fall is known to be unusual.
const FEWEST_CHANGES: usize = 8;
/// A finished period has at least this share of what was due, or is as near as usual to it.
const LEAST_SHARE: f64 = 0.8;
/// In robust standard deviations.
const FAR: f64 = 4.0;

/// Whether the last of some totals falls short as no earlier one did, the `season` allowed for.
pub fn ends_unfinished(values: &[f64], season: usize) -> bool {
    let Some((&last, earlier)) = values.split_last() else { return false };
    let first = earlier.iter().rposition(|&value| value <= 0.0).map_or(0, |zero| zero + 1);
    let logs = Vec::from_iter(values[first..].iter().map(|value| value.ln()));
    if last < 0.0 || logs.len() < FEWEST_CHANGES + 2 || 2 * first > values.len() {
        return false;
    }
    let changes = differences(&logs, 1);
    let has_season = season > 1 && changes.len() > season + FEWEST_CHANGES;
    let surprise = |at: usize| {
        let in_earlier_cycles = changes[..=at].iter().rev().step_by(season).skip(1).take(5);
        changes[at] - if has_season { mean(in_earlier_cycles) } else { 0.0 }
    };
    let usual = sorted((0..changes.len() - 1).map(|at| surprise(at).abs()));
    // A few earlier shocks, or their echoes, set no bar.
    let rare = quantile(&usual, (1.0 - 4.0 / usual.len() as f64).max(0.9));
    let bar = (FAR * 1.48 * quantile(&usual, 0.5)).max(1.25 * rare).max(-LEAST_SHARE.ln());
    last < earlier[earlier.len() - 1] && -surprise(changes.len() - 1) > bar
}

/// Names the first of so many `records`' last rows that were taken for unfinished, and its `time`.
pub fn unfinished_note(
    table: &Table,
    target: usize,
    row: usize,
    time: &str,
    records: usize,
) -> Note {
    let others = match records - 1 {
        0 => String::new(),
        more => format!(" So does that of {}.", counted(more, "more record")),
    };
    Note::warning(format!(
        "The last row, {time} on line {}, looks like an unfinished period: {} falls to {}.{others} \
         It is not fitted or followed; if it is complete, train with --bridge 0.",
        table.line(row),
        quoted(&table.columns[target].name),
        brief(table.columns[target].numbers[row])
    ))
}

/// Warns if many dates are `absent` from a series that comes near 0, and is never 0.
pub fn absent_zeros_note(table: &Table, keys: &Keys, target: usize, absent: usize) -> Option<Note> {
    let column = &table.columns[target];
    let values = sorted(column.present_numbers());
    let least = *values.first()?;
    let is_small_count = least <= 5.0 && values.iter().all(|value| value.fract() == 0.0);
    let comes_near_zero = least > 0.0 && (is_small_count || 5.0 * least < quantile(&values, 0.5));
    (comes_near_zero && absent >= 3 && 20 * absent >= values.len()).then(|| {
        Note::warning(format!(
            "{} lacks {}, and {} is never 0. If those absent dates are zeros, the forecast is too \
             high: say so by adding a row with 0 for each, as `asfreq(\"D\", fill_value=0)` does for \
             days in pandas.",
            quoted(&table.columns[keys.clock[0]].name),
            counted(absent, "date"),
            quoted(&column.name)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fall_is_unfinished_unless_its_season_or_the_noise_has_such_falls() {
        let totals = |of: fn(usize) -> f64| Vec::from_iter((0..48).map(of));
        let steady = totals(|month| 1000.0 + (month * 7 % 11) as f64 * 5.0);
        assert!(!ends_unfinished(&steady, 12));
        assert!(ends_unfinished(&[&steady[..], &[600.0]].concat(), 12));
        assert!(ends_unfinished(&[&steady[..], &[0.0]].concat(), 12));
        assert!(!ends_unfinished(&totals(|month| if month % 12 == 11 { 300.0 } else { 1e3 }), 12));
        assert!(!ends_unfinished(&totals(|month| if month % 5 == 2 { 300.0 } else { 1e3 }), 12));
    }
}
