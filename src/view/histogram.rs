//! Counts of values in equal bins.

use super::extent;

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
