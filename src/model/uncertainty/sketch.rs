//! What a model keeps of each input's values, so that it can be explored without its data.

use serde::{Deserialize, Serialize};

use super::sample;
use crate::data::{Dataset, Input};
use crate::stats::sorted;

const BINS: usize = 24;
/// In a smaller table, three or five levels were chosen for an experiment, and are round only for convenience.
const MOST_DESIGNED_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// It counts something, as far as its values show.
    pub is_whole: bool,
    /// The rows in each equal part of its range, or with each label.
    pub counts: Vec<u32>,
}

impl Sketch {
    /// None for a series.
    pub(super) fn of_inputs(data: &Dataset) -> Vec<Self> {
        if data.codec.lags().is_some() {
            return Vec::new();
        }
        let points = data.codec.points_of(sample(&data.train).inputs.as_ref());
        let sketch = |(at, input): (usize, &Input)| {
            let values = points.iter().map(|point| point[at]);
            let (bins, low, high, fill) = match input {
                Input::Number(number) => (BINS, number.min, number.max, number.mean),
                Input::Category(category) => {
                    (category.labels.len(), -0.5, category.labels.len() as f64 - 0.5, 0.0)
                }
            };
            let mut counts = vec![0; bins];
            values.clone().for_each(|value| {
                counts[(((value - low) / (high - low) * bins as f64) as usize).min(bins - 1)] += 1
            });
            let is_filled = |value: f64| (value - fill).abs() <= 1e-9 * (high - low);
            let mut levels =
                sorted(values.filter(|&value| value.fract() == 0.0 || !is_filled(value)));
            levels.dedup();
            let is_designed =
                matches!(levels.len(), 3 | 5) && (points.len() < MOST_DESIGNED_ROWS || low < 0.0);
            Self {
                is_whole: !is_designed && levels.iter().all(|level| level.fract() == 0.0),
                counts,
            }
        };
        data.codec.inputs.iter().enumerate().map(sketch).collect()
    }
}
