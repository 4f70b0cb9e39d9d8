//! A network's weights and predictions at one moment, and its answers along a series, in a bounded
//! size.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Confusion, DetectionCurves, PerSplit, Picture, Score, SplitId, WeightTable};

/// What the pictures of a network are drawn from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The epoch that the weights are from.
    pub epoch: u64,
    /// The weights, layer by layer.
    pub tables: Vec<WeightTable>,
    /// Their title, where they are not the whole model's.
    pub part_in_tables: Option<String>,
    pub samples: PerSplit<ShownRows>,
    pub fits: PerSplit<SplitFit>,
    /// Whether `fits` count every row, and not only the samples.
    pub whole: bool,
    pub surface: Option<Surface>,
    /// The untrained network's surface, where there is one input.
    pub untrained: Option<Surface>,
    /// Its points are in original units where [`ShownRows::inputs`] has any.
    pub picture: Option<Picture>,
    /// Rows that came without a target: their inputs, as in [`ShownRows::inputs`].
    pub unknowns: Vec<Vec<f64>>,
    pub series: Option<SeriesChart>,
    /// Of two classes, on the rows that are most held out.
    pub detection: Option<DetectionCurves>,
    /// Where there is a surface and a hidden layer.
    pub thumbnails: Option<Thumbnails>,
}

/// The network at an earlier row of the history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastSnapshot {
    pub step: u64,
    pub snapshot: Arc<Snapshot>,
}

/// What the hidden units give over the range of a [`Surface`], on a coarser grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thumbnails {
    /// The grid's points along each axis.
    pub side: usize,
    /// By layer and by unit, a value per grid point, the first axis running fastest.
    pub layers: Vec<Vec<Vec<f32>>>,
}

/// Some rows of one split, by column, in original units. A class is its index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShownRows {
    /// Empty unless there are just one or two numeric inputs.
    pub inputs: Vec<Vec<f64>>,
    pub actual: Vec<Vec<f64>>,
    pub predicted: Vec<Vec<f64>>,
}

/// How well one split is predicted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SplitFit {
    /// For each target; empty for classes.
    pub scores: Vec<Score>,
    pub confusion: Option<Confusion>,
    /// For each target, the rows that are furthest off, worst first.
    pub worst: Vec<Vec<Miss>>,
}

/// A row that is badly predicted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Miss {
    /// In the data file.
    pub line: u32,
    pub actual: f64,
    pub predicted: f64,
    /// The absolute error, or for classes the probability withheld from the right one.
    pub size: f64,
    /// Its inputs, as the profiler takes them. Empty where they are very many, or a series's past.
    pub point: Vec<f64>,
}

/// The predictions over a regular grid of one or two inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Surface {
    pub axes: Vec<Grid>,
    /// For each target, a value per grid point, the first axis running fastest.
    pub values: Vec<Vec<f64>>,
    /// Likewise the ends of the 90% interval, over one input, once training has ended.
    #[serde(default)]
    pub low: Vec<Vec<f64>>,
    #[serde(default)]
    pub high: Vec<Vec<f64>>,
    /// For classes, the likeliest one's lead in probability over the next, per grid point.
    pub confidence: Vec<f32>,
}

/// Evenly spaced values of one input, both ends included.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grid {
    pub low: f64,
    pub high: f64,
    pub points: usize,
}

impl Snapshot {
    /// What stands before a score of `fits`: `≈` if it is only an estimate.
    pub fn about(&self) -> &'static str {
        if self.whole { "" } else { "≈" }
    }

    /// The samples of the splits that have rows, each with its split.
    pub fn splits(&self) -> impl DoubleEndedIterator<Item = (SplitId, &ShownRows)> {
        self.samples.iter().filter(|(_, sample)| sample.rows() > 0)
    }

    /// How many rows were sampled, over all splits.
    pub fn sampled_rows(&self) -> usize {
        self.splits().map(|(_, sample)| sample.rows()).sum()
    }

    /// The actual and the predicted value of each sampled row, over all splits.
    pub fn pairs(&self, target: usize) -> impl Iterator<Item = (f64, f64)> {
        self.splits().flat_map(move |(_, sample)| sample.pairs(target))
    }
}

impl Grid {
    /// Each grid point's input with its entry of `values`.
    pub fn points_of(&self, values: &[f64]) -> Vec<(f64, f64)> {
        values.iter().enumerate().map(|(at, &y)| (self.value(at), y)).collect()
    }
    /// The input's value at a grid point.
    pub fn value(&self, index: usize) -> f64 {
        self.low + (self.high - self.low) * index as f64 / (self.points - 1) as f64
    }

    /// The grid point nearest to `value`.
    pub fn index(&self, value: f64) -> usize {
        let share = (value - self.low) / (self.high - self.low);
        ((share * (self.points - 1) as f64).round() as usize).min(self.points - 1)
    }
}

impl ShownRows {
    /// The actual and the predicted value of each row.
    pub fn pairs(&self, target: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        let actual = self.actual.get(target).map_or(&[][..], Vec::as_slice);
        let predicted = self.predicted.get(target).map_or(&[][..], Vec::as_slice);
        actual.iter().copied().zip(predicted.iter().copied())
    }

    /// How many rows were sampled.
    pub fn rows(&self) -> usize {
        self.actual.first().map_or(0, Vec::len)
    }
}

/// A row's place in time, from 0, and a value there. A NaN value breaks the line.
pub type TimePoint = (f64, f64);

/// One record of a series: its time axis, and each target's lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeriesChart {
    /// Which record this is, if there are others that are not shown.
    pub record: Option<String>,
    /// The first and the last place on the axis.
    pub start: f64,
    pub end: f64,
    /// Evenly spaced places from `start` to `end`, each with its date or its row's number.
    pub times: Vec<(f64, String)>,
    /// The date or the number of each row that is forecast.
    pub fan_times: Vec<String>,
    /// Where the validation and the test rows begin.
    pub borders: Vec<f64>,
    /// What the predictions are, in a few words.
    pub kind: String,
    pub targets: Vec<TargetChart>,
}

/// One target's lines over time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetChart {
    pub actual: Vec<TimePoint>,
    pub predicted: PerSplit<Vec<TimePoint>>,
    /// Of a net of the next row: the held-out rows when its predictions are fed back.
    pub free_run: Vec<TimePoint>,
    /// A forecast with its 90% interval: the low, the forecast itself and the high.
    pub fan: [Vec<TimePoint>; 3],
    /// Of the errors, at lags 1, 2, 3 and so on.
    pub autocorrelation: Vec<f64>,
    /// Independent errors stay within ± this 19 times in 20.
    pub chance: f64,
}

impl SeriesChart {
    /// Whether it is of a forecaster.
    pub fn has_fan(&self) -> bool {
        !self.fan_times.is_empty()
    }

    /// At most `most` of its times, evenly spaced, with the first and the last.
    pub fn ticks(&self, most: usize) -> impl Iterator<Item = &(f64, String)> {
        let gaps = self.times.len().saturating_sub(1).max(1);
        let fits = |stride: &usize| gaps.is_multiple_of(*stride) && gaps / stride < most;
        self.times.iter().step_by((1..gaps).find(fits).unwrap_or(gaps))
    }
}

impl TargetChart {
    /// The values that the vertical axis must take in. A prediction that strays is left to be cut.
    pub fn anchors(&self) -> impl Iterator<Item = f64> {
        self.actual.iter().chain(self.fan.iter().flatten()).map(|point| point.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinned_ticks_stay_even_and_keep_both_ends() {
        let times = (0..=12).map(|place| (f64::from(place), String::new())).collect();
        let chart = SeriesChart { times, ..SeriesChart::default() };
        let places = |most| Vec::from_iter(chart.ticks(most).map(|(place, _)| *place));
        assert_eq!(places(6), [0.0, 3.0, 6.0, 9.0, 12.0]);
        assert_eq!(places(2), [0.0, 12.0]);
    }
}
