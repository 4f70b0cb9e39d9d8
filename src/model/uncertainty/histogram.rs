//! What a model keeps of each input's values, so that it can be explored without its data.

use serde::{Deserialize, Serialize};

use super::MOST_ROWS;
use crate::data::{Dataset, Input};
use crate::math::stats::sorted;

const BINS: usize = 24;
/// In a smaller table, three or five levels were chosen for an experiment, and are round only for
/// convenience.
const MOST_DESIGNED_ROWS: usize = 100;

/// How the training rows are spread over one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputHistogram {
    /// It counts something, as far as its values show.
    pub is_whole: bool,
    /// The rows in each equal part of its range, or with each label.
    pub counts: Vec<u32>,
}

impl InputHistogram {
    /// One for each input; none for a series.
    pub(super) fn of_inputs(data: &Dataset) -> Vec<Self> {
        if data.codec.series.is_some() {
            return Vec::new();
        }
        let points = data.train.sample(MOST_ROWS).points(&data.codec);
        let of_input = |(at, input): (usize, &Input)| {
            let values: Vec<f64> = points.iter().map(|point| point[at]).collect();
            match input {
                Input::Number(number) => {
                    Self::of(&values, BINS, number.min, number.max, number.mean)
                }
                Input::Category(category) => {
                    let labels = category.labels.len();
                    Self::of(&values, labels, -0.5, labels as f64 - 0.5, 0.0)
                }
            }
        };
        data.codec.inputs.iter().enumerate().map(of_input).collect()
    }

    /// `fill` is the value that stands in for a missing cell.
    fn of(values: &[f64], bins: usize, low: f64, high: f64, fill: f64) -> Self {
        let mut counts = vec![0; bins];
        for value in values {
            let bin = ((value - low) / (high - low) * bins as f64) as usize;
            counts[bin.min(bins - 1)] += 1;
        }
        let is_filled = |value: f64| (value - fill).abs() <= 1e-9 * (high - low);
        let was_given = |&value: &f64| value.fract() == 0.0 || !is_filled(value);
        let mut levels = sorted(values.iter().copied().filter(was_given));
        levels.dedup();
        let is_designed =
            matches!(levels.len(), 3 | 5) && (values.len() < MOST_DESIGNED_ROWS || low < 0.0);
        Self { is_whole: !is_designed && levels.iter().all(|level| level.fract() == 0.0), counts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_stays_whole_beside_a_filled_cell_but_a_designed_level_does_not() {
        let counts = InputHistogram::of(&[0.0, 1.0, 2.25, 4.0, 4.0, 3.0], 2, 0.0, 4.0, 2.25);
        assert_eq!(counts, InputHistogram { is_whole: true, counts: vec![2, 4] });
        assert!(!InputHistogram::of(&[-1.0, 0.0, 1.0], 2, -1.0, 1.0, 0.0).is_whole);
    }
}
