//! How sure a model's answers are, fitted once its training has ended.
//!
//! `familiarity` measures how far a row lies from the training rows. `intervals` gives each numeric
//! target a width, and `classes` makes probabilities mean what they say. Both are calibrated on
//! [`CalibrationRows`] rows, which did not fit the weights that answered them. None of this looks
//! inside a network, so it serves every kind alike. The main type is [`Uncertainty`]; start with
//! [`Model::calibrate`].

mod background;
mod classes;
mod familiarity;
mod histogram;
mod intervals;
mod means;
mod whitening;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub(super) use self::background::MOST_FEATURES;
pub use self::classes::{TooFewCases, check_sensitivity};
pub use self::familiarity::{FAR, Familiarity};
use self::histogram::InputHistogram;
pub use self::intervals::Calibration;
pub(super) use self::means::with_means;
pub use self::whitening::Whitening;
use super::{Model, Predictions};
use crate::data::{Codec, Dataset, Part};
use crate::learn::Network;
use crate::math::stats::evenly;
use crate::text::{brief, counted};

/// More rows than this hardly move a calibration.
const MOST_ROWS: usize = 5000;

/// All that calibration has fitted. Its fields, and theirs, are what a model stores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uncertainty {
    pub familiarity: Familiarity,
    /// The features of the made-up rows that SHAP values are taken against.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    background: Vec<Vec<f64>>,
    /// One for each input; none in a series.
    pub inputs: Vec<InputHistogram>,
    /// Of numeric targets, where any rows were held out.
    pub intervals: Option<Calibration>,
    /// The number of rows that it was calibrated on.
    pub rows: usize,
    /// Those were training rows answered out of fold, and not validation rows.
    pub is_out_of_fold: bool,
}

/// The rows to calibrate on, with the answers of weights that they did not fit.
pub struct CalibrationRows {
    part: Part,
    predicted: Predictions,
    /// They are the training rows, answered out of fold.
    are_out_of_fold: bool,
}

/// What intervals at a level are made from. Classes have a familiarity alone.
#[derive(Clone, Copy)]
pub struct IntervalSource<'a> {
    pub familiarity: &'a Familiarity,
    pub calibration: Option<&'a Calibration>,
    pub level: Level,
}

/// What `--interval` adds to a prediction.
pub struct Intervals {
    /// A column for each numeric target, in its own units.
    pub low: Mat<f64>,
    pub high: Mat<f64>,
    /// Above 1, the row is unfamiliar.
    pub novelty: Vec<f64>,
}

impl CalibrationRows {
    /// The training rows on these `lines`, each `predicted` by a fit that left it out.
    pub fn out_of_fold(data: &Dataset, lines: &[u32], predicted: &Predictions) -> Self {
        let row_of_line: HashMap<u32, usize> = data.train.lines.iter().copied().zip(0..).collect();
        let mut answers = Vec::new();
        let mut rows = Vec::new();
        for at in evenly(lines.len(), Self::most(data)) {
            if let Some(&row) = row_of_line.get(&lines[at]) {
                answers.push(at);
                rows.push(row);
            }
        }
        Self {
            part: data.train.select(&rows),
            predicted: predicted.select(&answers),
            are_out_of_fold: true,
        }
    }

    /// A threshold needs every case of a rare class.
    fn most(data: &Dataset) -> usize {
        if data.spec.sensitivity.is_some() { usize::MAX } else { MOST_ROWS }
    }

    /// A row that was answered in several repeats counts once.
    fn rows(&self) -> usize {
        HashSet::<&u32>::from_iter(&self.part.lines).len()
    }

    fn validation(model: &Model, data: &Dataset) -> Self {
        let part = data.validation.sample(Self::most(data));
        Self { predicted: model.predict(part.inputs.as_ref()), part, are_out_of_fold: false }
    }
}

impl Model {
    /// Whether each answer follows from its own row alone, and is of a target.
    pub fn can_be_calibrated(&self) -> bool {
        !self.codec.is_sequential()
            && !matches!(self.network, Network::Recurrent(_) | Network::Map(_) | Network::Memory(_))
    }

    /// Fits the model's uncertainty. Without `out_of_fold` answers, the validation rows serve.
    pub fn calibrate(&mut self, data: &Dataset, out_of_fold: Option<CalibrationRows>) {
        if !self.can_be_calibrated() {
            return;
        }
        let unmet = out_of_fold.unwrap_or_else(|| CalibrationRows::validation(self, data));
        let (familiarity, centre_units) = Familiarity::fit(data);
        let has_numbers = !self.codec.quantities().is_empty();
        let has_values = |part: &Part| {
            part.actual.col_iter().all(|target| target.iter().any(|value| !value.is_nan()))
        };
        let intervals =
            (has_numbers && has_values(&unmet.part) && has_values(&data.train)).then(|| {
                let novelty = familiarity.novelty_apart(&unmet.part, &centre_units);
                Calibration::fit(self, data, &unmet, &novelty, familiarity.radius)
            });
        self.calibrate_classes(data, &unmet);
        self.calibrate_means(data, &unmet);
        self.uncertainty = Some(Uncertainty {
            background: background::fit(data, &familiarity),
            familiarity,
            inputs: InputHistogram::of_inputs(data),
            intervals,
            rows: unmet.rows(),
            is_out_of_fold: unmet.are_out_of_fold,
        });
    }

    /// For each row: 1 at the edge of what the model knows, and more beyond it.
    pub fn novelty(&self, inputs: MatRef<f64>) -> Option<Vec<f64>> {
        Some(self.uncertainty.as_ref()?.familiarity.novelty(inputs))
    }

    /// The same, but only those of 1 or more are exact.
    pub fn novelty_beyond_edge(&self, inputs: MatRef<f64>) -> Option<Vec<f64>> {
        Some(self.uncertainty.as_ref()?.familiarity.novelty_from(1.0, inputs))
    }

    /// What intervals at a level are made from, or why this model has none.
    pub fn interval_recipe(&self, level: Level) -> Result<IntervalSource<'_>, IntervalError> {
        if self.codec.is_sequential() {
            return Err(IntervalError::Sequential);
        }
        let uncertainty = self.uncertainty.as_ref().ok_or(IntervalError::Uncalibrated)?;
        let source = IntervalSource {
            familiarity: &uncertainty.familiarity,
            calibration: uncertainty.intervals.as_ref(),
            level,
        };
        match (source.calibration, self.codec.quantities().len()) {
            (_, 0) => Ok(source),
            (Some(calibration), _) => {
                calibration.check(level)?;
                Ok(source)
            }
            (None, _) if uncertainty.rows == 0 => Err(IntervalError::NothingHeldOut),
            (None, _) => Err(IntervalError::EarlierRelease),
        }
    }

    /// The interval around each prediction. `predicted` are the model's answers to `inputs`.
    pub fn intervals(
        &self,
        inputs: MatRef<f64>,
        predicted: &Predictions,
        level: Level,
    ) -> Result<Intervals, IntervalError> {
        let IntervalSource { familiarity, calibration, .. } = self.interval_recipe(level)?;
        let novelty = familiarity.novelty(inputs);
        let [low, high] = match calibration {
            Some(calibration) => calibration.ends(&self.codec, inputs, predicted, &novelty, level),
            None => std::array::from_fn(|_| Mat::zeros(inputs.nrows(), 0)),
        };
        Ok(Intervals { low, high, novelty })
    }
}

impl Intervals {
    /// The columns that `--interval` adds, in order.
    pub fn names(codec: &Codec) -> Vec<String> {
        let ends = codec
            .quantities()
            .iter()
            .flat_map(|target| ["low", "high"].map(|end| format!("{}_{end}", target.name)));
        ends.chain(["unfamiliar".into()]).collect()
    }

    /// A row's values under [`Self::names`].
    pub fn row(&self, row: usize) -> Vec<f64> {
        let ends = (0..self.low.ncols())
            .flat_map(|target| [self.low[(row, target)], self.high[(row, target)]]);
        ends.chain([f64::from(self.novelty[row] >= 1.0)]).collect()
    }
}

impl Uncertainty {
    /// Whether one that was loaded fits the codec, and has finite numbers.
    pub(super) fn is_sound(&self, codec: &Codec) -> bool {
        let is_row = |row: &Vec<f64>| {
            row.len() == codec.feature_count() && row.iter().all(|value| value.is_finite())
        };
        self.familiarity.is_sound(codec.feature_count())
            && self.background.iter().all(is_row)
            && (codec.series.is_some() || self.inputs.len() == codec.inputs.len())
            && self.intervals.as_ref().is_none_or(|calibration| calibration.is_sound(codec))
    }
}

/// A new unit lies within the most extreme of n with a chance of n / (n + 1). So this many vouch
/// for a share.
fn units_needed(share: f64) -> usize {
    (share / (1.0 - share) - 1e-9).ceil() as usize
}

/// The share that so many units vouch for, rounded down.
fn highest_share(units: usize) -> f64 {
    (1000 * units / (units + 1)) as f64 / 1000.0
}

/// The share of rows that an interval is to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(f64);

/// Why a model gives no interval at a level.
#[derive(Debug, thiserror::Error)]
pub enum IntervalError {
    #[error(
        "this model holds no calibration, as it is from nntop 0.1, is still training or is of a \
         kind that has none; stop its run, or train its scenario.ron again"
    )]
    Uncalibrated,
    #[error(
        "this model's errors grow with the rows that it looks ahead; `nntop forecast --interval` \
         gives its intervals"
    )]
    Sequential,
    #[error(
        "no rows were held out to calibrate this model on; train it with validation rows, --folds \
         or --members"
    )]
    NothingHeldOut,
    #[error(
        "an earlier nntop fitted no intervals to so many targets; train its scenario.ron again"
    )]
    EarlierRelease,
    #[error(
        "a {level} interval needs {} to be calibrated on, and this model had {has}; ask for at \
         most {highest}, or train with --folds 5 or --members 5, which calibrate on every row",
        counted(*.needs, .unit)
    )]
    TooFewRows { level: Level, needs: usize, has: usize, unit: &'static str, highest: String },
}

impl Level {
    /// The one that verdicts and figures use.
    pub const USUAL: Self = Self(0.9);

    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.0
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        match share {
            Ok(share) if share > 0.0 && share < 1.0 => Ok(Self(share)),
            _ => Err("give a share between 0 and 1, such as 0.9"),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", brief(100.0 * self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_a_share_or_a_percentage_short_of_certainty() {
        assert_eq!(["0.9", " 90% "].map(str::parse), [Ok(Level::USUAL); 2]);
        for text in ["90", "1", "0", "100%", "NaN", ""] {
            assert!(text.parse::<Level>().is_err(), "{text}");
        }
    }
}
