//! Predictions set against the truth.

use super::extent;
use crate::protocol::Snapshot;

/// The split that is least used in training and has rows.
pub fn held_out(snapshot: &Snapshot) -> usize {
    snapshot.samples.iter().rposition(|sample| sample.rows() > 0).unwrap_or(0)
}

/// Actual less predicted, over the sampled rows of every split.
pub fn errors(snapshot: &Snapshot, target: usize) -> Vec<f64> {
    let pairs = snapshot.samples.iter().flat_map(|sample| sample.pairs(target));
    pairs.map(|(actual, predicted)| actual - predicted).collect()
}

/// One range for actual and predicted values. Wild predictions widen it only so far, so that they
/// do not squeeze the rest into a dot.
pub fn scatter_range(snapshot: &Snapshot, target: usize) -> Option<(f64, f64)> {
    let pairs = || snapshot.samples.iter().flat_map(|sample| sample.pairs(target));
    let (low, high) = extent(pairs().map(|(actual, _)| actual))?;
    let reach = (high - low) / 2.0;
    let predicted = pairs().map(|(_, predicted)| predicted.max(low - reach).min(high + reach));
    extent(predicted.chain([low, high]))
}

/// Whether the errors are too small to show beside the range of the target.
pub fn is_near_perfect(snapshot: &Snapshot, target: usize) -> bool {
    let score = snapshot.fits[held_out(snapshot)].scores.get(target);
    score.and_then(|score| score.r2).is_some_and(|r2| r2 > 0.99)
}

/// Each sampled row's split and place in it, with the splits evenly mixed. Drawn in this order, each
/// split shows in proportion to its rows.
pub fn interleaved(snapshot: &Snapshot) -> Vec<(usize, usize)> {
    let rows = snapshot.samples.each_ref().map(|sample| sample.rows());
    let mut all: Vec<_> =
        (0..3).flat_map(|split| (0..rows[split]).map(move |row| (split, row))).collect();
    let share = |&(split, row): &(usize, usize)| (row as f64 + 0.5) / rows[split] as f64;
    all.sort_by(|a, b| share(a).total_cmp(&share(b)));
    all
}
