//! Ratios of inputs, such as water to cement, that no row comes near.
//!
//! Two inputs can each lie within its range, and the pair not far from some row, while their ratio
//! is twice any that was tried. A search for an optimum goes straight to such a corner.

use crate::math::stats::range;

/// The pairs of more inputs than this would slow a search.
const MOST_INPUTS: usize = 40;
/// A ratio may pass its range by this share of it, both as logarithms, but by a factor in these bounds.
const MARGIN: f64 = 0.1;
const FACTORS: [f64; 2] = [1.1, 2.0];

/// For each pair of positive inputs, the range of the logarithm of their ratio.
pub struct RatioRanges(Vec<RatioRange>);

struct RatioRange {
    inputs: [usize; 2],
    /// The least value of each.
    floors: [f64; 2],
    low: f64,
    high: f64,
}

impl RatioRanges {
    /// Of the `numbers` among the inputs of some rows.
    pub fn of(rows: &[Vec<f64>], numbers: impl Iterator<Item = usize>) -> Self {
        let floors = numbers.map(|input| (input, range(rows.iter().map(|row| row[input])).0));
        let positive = floors.filter(|&(_, floor)| floor > 0.0 && floor.is_finite());
        let positive = Vec::from_iter(positive.take(MOST_INPUTS));
        let mut ranges = Vec::new();
        for (at, &(a, floor_of_a)) in positive.iter().enumerate() {
            for &(b, floor_of_b) in &positive[..at] {
                let (low, high) = range(rows.iter().map(|row| row[a] / row[b]));
                let floors = [floor_of_a, floor_of_b];
                ranges.push(RatioRange { inputs: [a, b], floors, low: low.ln(), high: high.ln() });
            }
        }
        Self(ranges)
    }

    /// 0 where every ratio is within its range, and 1 where one is a whole margin beyond it.
    pub fn novelty(&self, point: &[f64]) -> f64 {
        let novelty = |&RatioRange { inputs, floors, low, high }: &RatioRange| {
            // An input below its own range is counted as such, and may have no logarithm.
            let [a, b] = [0, 1].map(|side| point[inputs[side]].max(floors[side]));
            let log = (a / b).ln();
            let margin = (MARGIN * (high - low)).clamp(FACTORS[0].ln(), FACTORS[1].ln());
            (low - log).max(log - high) / margin
        };
        self.0.iter().map(novelty).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_ratio_of_positive_inputs_far_beyond_the_rows_is_new() {
        let rows = [vec![1.0, 2.0, 0.0], vec![10.0, 5.0, 1.0], vec![10.0, 20.0, -1.0]];
        let ranges = RatioRanges::of(&rows, 0..3);
        assert_eq!(ranges.novelty(&[5.0, 5.0, 1e-9]), 0.0);
        assert!(ranges.novelty(&[10.0, 4.8, 1.0]) < 1.0);
        assert!(ranges.novelty(&[10.0, 2.0, 1.0]) > 2.0);
        assert_eq!(RatioRanges::of(&[], 0..3).novelty(&[10.0, 2.0, 1.0]), 0.0);
    }
}
