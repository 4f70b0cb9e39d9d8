//! A whole series with a model's answers along it, thinned to what a chart can show.

use serde::{Deserialize, Serialize};

use super::PerSplit;

/// A row's place in time, from 0, and a value there. A NaN value breaks the line.
pub type TimePoint = (f64, f64);

/// One record of a series: its time axis, and each target's lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeriesChart {
    /// Which record this is, if there are others that are not shown.
    pub record: Option<String>,
    /// The last place on the axis.
    pub end: f64,
    /// Evenly spaced places from 0 to `end`, each with its date or its row's number.
    pub times: Vec<(f64, String)>,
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
