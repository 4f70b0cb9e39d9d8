//! Counts of values in equal bins.

use super::extent;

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

    #[test]
    fn the_bins_are_centred_on_zero_and_hold_every_finite_value() {
        let histogram = Histogram::about_zero(&[-0.5, 0.0, 0.9, 3.0, f64::NAN], 3);
        assert_eq!(histogram, Some(Histogram { low: -3.0, high: 3.0, counts: vec![0, 3, 1] }));
    }
}
