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
