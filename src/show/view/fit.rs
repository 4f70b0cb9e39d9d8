//! How well a model fits: its predictions against the truth, and the inputs that they rest on.

use super::extent;
use crate::run::protocol::{Influence, Miss, Snapshot, SplitId};
use crate::setting::StepDirection;

/// The split that is least used in training and has rows.
pub fn held_out(snapshot: &Snapshot) -> SplitId {
    snapshot.samples.most_held_out(|sample| sample.rows() > 0)
}

/// Actual less predicted, over the sampled rows of every split.
pub fn errors(snapshot: &Snapshot, target: usize) -> Vec<f64> {
    let measured = snapshot.pairs(target).filter(|(actual, _)| !actual.is_nan());
    measured.map(|(actual, predicted)| actual - predicted).collect()
}

/// One range for actual and predicted values. Wild predictions widen it only so far, so that they
/// do not squeeze the rest into a dot.
pub fn scatter_range(snapshot: &Snapshot, target: usize) -> Option<(f64, f64)> {
    let (low, high) = extent(snapshot.pairs(target).map(|(actual, _)| actual))?;
    let margin = (high - low) / 2.0;
    let predicted = snapshot.pairs(target).map(|(_, y)| y.max(low - margin).min(high + margin));
    extent(predicted.chain([low, high]))
}

/// Each sampled row's split and place in it, with the splits evenly mixed. Drawn in this order,
/// each split shows in proportion to its rows.
pub fn interleaved(snapshot: &Snapshot) -> Vec<(SplitId, usize)> {
    let mut rows = Vec::new();
    for (split, sample) in snapshot.splits() {
        rows.extend((0..sample.rows()).map(|row| (split, row)));
    }
    let share = |&(split, row): &(SplitId, usize)| {
        (row as f64 + 0.5) / snapshot.samples[split].rows() as f64
    };
    rows.sort_by(|a, b| share(a).total_cmp(&share(b)));
    rows
}

/// Over all splits, the worst first.
pub fn worst_rows(snapshot: &Snapshot, target: usize) -> Vec<(SplitId, &Miss)> {
    const MOST_ROWS: usize = 40;
    let mut misses = Vec::new();
    for (split, fit) in snapshot.fits.iter() {
        misses.extend(fit.worst.get(target).into_iter().flatten().map(|miss| (split, miss)));
    }
    misses.sort_by(|a, b| b.1.size.total_cmp(&a.1.size));
    misses.truncate(MOST_ROWS);
    misses
}

/// The next round threshold. They lie closer towards either end, where a rare class needs them.
pub fn next_threshold(now: f64, direction: StepDirection) -> f64 {
    let lower = [1, 2, 5].into_iter().chain((10..100).step_by(10)).chain((100..=500).step_by(50));
    let thousandths = lower.flat_map(|lower| [lower, 1000 - lower]);
    let all = thousandths.map(|thousandths| f64::from(thousandths) / 1000.0);
    let next = match direction {
        StepDirection::Up => all.filter(|&next| next > now + 1e-9).reduce(f64::min),
        StepDirection::Down => all.filter(|&next| next < now - 1e-9).reduce(f64::max),
    };
    next.unwrap_or(now)
}

/// The inputs, with the one that matters most to a target first.
pub fn by_importance(influences: &[Influence], target: usize) -> Vec<&Influence> {
    let mut ranked: Vec<&Influence> = influences.iter().collect();
    ranked.sort_by(|a, b| b.importance[target].total_cmp(&a.importance[target]));
    ranked
}

/// What an input's importance is, when its values are shuffled.
pub fn importance_measure(has_classes: bool) -> &'static str {
    if has_classes { "log loss added" } else { "RMSE added" }
}

/// Equal bins from `low` to `high`.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<usize>,
}

impl Histogram {
    /// Bins that lie evenly about zero, as suits errors and weights.
    pub fn about_zero(values: &[f64], bins: usize) -> Option<Self> {
        let (_, reach) = extent(values.iter().map(|value| value.abs()))?;
        let reach = if reach > 0.0 { reach } else { 1.0 };
        let mut counts = vec![0; bins];
        for value in values.iter().filter(|value| value.is_finite()) {
            let bin = ((value / reach + 1.0) / 2.0 * bins as f64) as usize;
            *counts.get_mut(bin.min(bins.checked_sub(1)?))? += 1;
        }
        Some(Self { low: -reach, high: reach, counts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::protocol::ShownRows;

    fn sample(actual: &[f64], predicted: &[f64]) -> ShownRows {
        ShownRows {
            inputs: Vec::new(),
            actual: vec![actual.into()],
            predicted: vec![predicted.into()],
        }
    }

    #[test]
    fn a_threshold_steps_to_round_values_and_stays_within_0_and_1() {
        let down = |now| next_threshold(now, StepDirection::Down);
        assert_eq!([0.5, 0.213, 0.1, 0.01, 0.001].map(down), [0.45, 0.2, 0.09, 0.005, 0.001]);
        assert_eq!([0.9, 0.999].map(|now| next_threshold(now, StepDirection::Up)), [0.91, 0.999]);
    }

    #[test]
    fn a_wild_prediction_widens_the_range_by_half_at_most() {
        let mut snapshot = Snapshot::default();
        snapshot.samples.train = sample(&[0.0, 10.0], &[-1.0, 1e9]);
        assert_eq!(scatter_range(&snapshot, 0), Some((-1.0, 15.0)));
    }

    #[test]
    fn a_small_split_is_drawn_amid_a_large_one() {
        let mut snapshot = Snapshot::default();
        snapshot.samples.train = sample(&[0.0; 4], &[0.0; 4]);
        snapshot.samples.validation = sample(&[0.0], &[0.0]);
        use SplitId::{Train, Validation};
        let expected = [(Train, 0), (Train, 1), (Validation, 0), (Train, 2), (Train, 3)];
        assert_eq!(interleaved(&snapshot), expected);
        assert_eq!(held_out(&snapshot), Validation);
    }

    #[test]
    fn the_bins_are_centred_on_zero_and_hold_every_finite_value() {
        let histogram = Histogram::about_zero(&[-0.5, 0.0, 0.9, 3.0, f64::NAN], 3);
        assert_eq!(histogram, Some(Histogram { low: -3.0, high: 3.0, counts: vec![0, 3, 1] }));
    }
}
