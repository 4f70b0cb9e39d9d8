//! Tells from their values what numeric targets are: counts, amounts, chances or shares of a whole.

use std::ops::Range;

use crate::data::column::kind::ColumnKind;
use crate::data::schema::Schema;
use crate::data::stage::Bounds;
use crate::data::table::Column;
use crate::data::{DataSpec, Source, Table, Task};
use crate::math::net::Known;
use crate::math::stats::{deviation, evenly, mean, quantile, range, skewness, sorted};

const SAMPLE_ROWS: usize = 5000;
/// Fewer values may keep above 0, or to one sum, by chance.
const FEWEST_VALUES: usize = 8;
/// A Poisson likelihood pays where counts are small, and so mostly noise, and there are enough.
const LARGEST_MEAN_COUNT: f64 = 10.0;
const FEWEST_COUNTS: usize = 50;
/// Values lean on 0 if they are at least this skewed.
const SKEWED: f64 = 0.5;
/// Shares are looked for among no more targets than this, in so many rows.
const MOST_SHARES: usize = 64;
const SHARE_ROWS: usize = 300;
/// Rounding and measurement leave a sum of shares this near to its whole.
const SUM_TOLERANCE: f64 = 0.02;

impl Schema {
    /// Gives each target the kind that its values show, unless `--as` has given it one.
    pub(super) fn guess_target_kinds(&mut self, table: &Table, spec: &DataSpec) {
        let is_measured = !matches!(spec.source, Source::Formula { .. }) && !spec.keep_constants;
        if self.task != Task::Regression
            || spec.is_series()
            || spec.follows_earlier_rules
            || !is_measured
        {
            return;
        }
        let mut open = self.targets.clone();
        open.retain(|&target| !self.columns[target].is_kind_given);
        for &target in &open {
            if let Some(kind) = kind_of(&table.columns[target], self.targets.len() > 1) {
                self.columns[target].kind = kind;
            }
        }
        open.retain(|&target| range(&table.columns[target].numbers).0 >= 0.0);
        if let Some((parts, whole)) = shares(table, &open) {
            for &target in &open[parts] {
                self.columns[target].kind = ColumnKind::Share(whole);
            }
        }
    }
}

/// None for a number like any other.
fn kind_of(column: &Column, has_others: bool) -> Option<ColumnKind> {
    let (least, greatest) = range(&column.numbers);
    let rows = evenly(column.numbers.len(), SAMPLE_ROWS);
    let values = sorted(rows.clone().map(|row| column.numbers[row]));
    let is_whole = column.present_numbers().all(|value| value.fract() == 0.0);
    let limits = column.limits();
    if has_others && is_whole && (least, greatest) == (0.0, 1.0) && limits.is_none() {
        return Some(ColumnKind::Chance);
    }
    if least < 0.0 || least == greatest || values.len() < FEWEST_VALUES {
        return None;
    }
    if let Some(limits) = &limits {
        let measured = rows.filter(|&row| limits[row] == Known::Exactly);
        let measured = sorted(measured.map(|row| column.numbers[row]));
        let is_logged = least > 0.0 && varies_by_factors(&measured);
        return Some(if is_logged { ColumnKind::Log } else { ColumnKind::Amount });
    }

    let leans_on_zero = skewness(&values) > SKEWED;
    let is_capped =
        Bounds::fit(&values, least, greatest).is_some_and(|ends| ends.ceiling.is_some());
    let are_small = mean(&values) <= LARGEST_MEAN_COUNT && values.len() >= FEWEST_COUNTS;
    if is_whole && least == 0.0 && greatest > 1.0 && leans_on_zero && are_small && !is_capped {
        return Some(ColumnKind::Count);
    }
    let reach = if is_whole || leans_on_zero { 1.0 } else { 0.25 };
    (least <= reach * deviation(&values)).then_some(ColumnKind::Amount)
}

/// A limit hides part of a target's span, so less of one is asked than of a target without limits.
fn varies_by_factors(rising: &[f64]) -> bool {
    let logs: Vec<f64> = rising.iter().map(|value| value.ln()).collect();
    quantile(rising, 0.98) >= 10.0 * quantile(rising, 0.02)
        && skewness(&logs).abs() < skewness(rising)
}

/// The neighbours among these `targets` that keep most closely to one sum, and that sum.
fn shares(table: &Table, targets: &[usize]) -> Option<(Range<usize>, f64)> {
    if !(2..=MOST_SHARES).contains(&targets.len()) {
        return None;
    }
    let rows = table.rows_with(targets);
    let sample = |&target: &usize| {
        let values = &table.columns[target].numbers;
        Vec::from_iter(evenly(rows.len(), SHARE_ROWS).map(|at| values[rows[at]]))
    };
    let columns: Vec<Vec<f64>> = targets.iter().map(sample).collect();
    let spans =
        (0..targets.len()).flat_map(|first| (first + 2..=targets.len()).map(move |end| first..end));
    let found = spans.filter_map(|span| Some((span.clone(), steady_sum(&columns[span])?)));
    let (span, (whole, _)) = found.min_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b))?;
    Some((span, whole))
}

/// The whole that these columns sum to, and how far their sums stray from it on average.
fn steady_sum(parts: &[Vec<f64>]) -> Option<(f64, f64)> {
    let sums = sorted((0..parts[0].len()).map(|row| parts.iter().map(|part| part[row]).sum()));
    let middle = quantile(&sums, 0.5);
    let strays = sorted(sums.iter().map(|sum| (sum - middle).abs()));
    let stray = quantile(&strays, 0.97);
    // Parts that hardly vary would have a steady sum in any case.
    let varying = parts.iter().filter(|part| deviation(part) > 4.0 * stray).count();
    let is_steady = sums.len() >= FEWEST_VALUES && stray < SUM_TOLERANCE * middle && varying >= 2;
    let round = 10f64.powf(middle.log10().round());
    let whole = if (middle - round).abs() <= stray + 1e-9 * round { round } else { middle };
    is_steady.then(|| (whole, mean(&strays) / middle))
}
