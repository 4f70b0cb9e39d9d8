//! How much a model leans on each input, and how it responds to it.
//!
//! An [`Influence`] holds both for one [`Variable`]: its `importance`, found by shuffling it among
//! the rows, and its `response`, the typical prediction along it. Start with `Influence::of`.
//! [`Shap`] does the same for the answer to one row.

mod importance;
mod response;
mod shap;

use std::ops::Range;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use self::importance::Shuffles;
use self::response::{BackgroundRows, ResponseLine};
pub use self::shap::Shap;
use super::Model;
use crate::data::{Category, Codec, Dataset, Input, Part, SplitId};
use crate::math::linalg::select_rows;
use crate::math::stats::evenly;
use crate::model::uncertainty::MOST_FEATURES;

const RUG_MARKS: usize = 100;
/// Of many labels, only the commonest have a response.
const LABELS_SHOWN: usize = 10;

/// What one input does in a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Influence {
    pub name: String,
    /// For each target, the RMSE or the log loss that is added when this input's values are
    /// shuffled among the rows, and its standard error.
    pub importance: Vec<f64>,
    pub standard_error: Vec<f64>,
    /// Quantiles of the input, from its least value to its greatest; for categories, their indices.
    pub at: Vec<f64>,
    /// The labels of an input of categories; empty for a number.
    pub categories: Vec<String>,
    /// For each target, or each class's probability: the typical prediction at each of `at`.
    pub response: Vec<Vec<f64>>,
    /// Around that: the mean 90% interval of the rows there or, of a probability, what so many rows
    /// can tell. Empty for a model that has no intervals.
    pub low: Vec<Vec<f64>>,
    pub high: Vec<Vec<f64>>,
    /// Where the data lie: the input's values in evenly spaced rows.
    pub rug: Vec<f64>,
}

impl Influence {
    /// One for each input. Importance is that of the `folds`, or else is judged on rows that were
    /// set aside. The responses are of the training rows, which reach furthest.
    pub fn all(model: &Model, data: &Dataset, folds: Option<Shuffles>) -> Vec<Self> {
        let training = data.train.inputs.as_ref();
        let Part { inputs, actual, .. } = data.splits()[Self::judged_split(data)];
        let own = || Shuffles::of(model, inputs.as_ref(), actual.as_ref(), training);
        Self::of(model, &folds.unwrap_or_else(own), training)
    }

    /// The rows that [`Self::all`] judges on without folds.
    pub fn judged_split(data: &Dataset) -> SplitId {
        let mut held_out = [SplitId::Validation, SplitId::Test].into_iter();
        held_out.find(|&split| !data.splits()[split].is_empty()).unwrap_or(SplitId::Train)
    }

    /// One for each input, judged on these rows alone.
    pub fn on_rows(model: &Model, inputs: MatRef<f64>, actual: MatRef<f64>) -> Vec<Self> {
        Self::of(model, &Shuffles::of(model, inputs, actual, inputs), inputs)
    }

    fn of(model: &Model, shuffles: &Shuffles, background: MatRef<f64>) -> Vec<Self> {
        if shuffles.is_empty() {
            return Vec::new();
        }
        let background = BackgroundRows::new(model, background);
        let targets = 0..model.codec.target_names().len();

        let influence = |(at, variable): (usize, Variable)| {
            let importance = |target| shuffles.importance(at, target, &model.codec);
            let importances = Vec::from_iter(targets.clone().map(importance));
            let measured = variable.without_blanks(&background.inputs);
            let measured = measured.map(|rows| BackgroundRows::new(model, rows.as_ref()));
            let background = measured.as_ref().unwrap_or(&background);
            let mut categories = Vec::new();
            let mut rug = Vec::new();
            let points = if let Some(Input::Category(category)) = variable.input {
                let labels = commonest(category);
                categories.extend(labels.iter().map(|&label| category.labels[label].clone()));
                background.by_category(&variable, category, &labels)
            } else {
                let values = variable.values(&background.inputs);
                rug.extend(evenly(values.len(), RUG_MARKS).map(|row| values[row]));
                background.accumulated(&variable, &values)
            };
            Self {
                name: variable.name,
                importance: importances.iter().map(|importance| importance.added_loss).collect(),
                standard_error: importances
                    .iter()
                    .map(|importance| importance.standard_error)
                    .collect(),
                at: points.iter().map(|point| point.at).collect(),
                categories,
                response: background.curves(&points, ResponseLine::Response),
                low: background.curves(&points, ResponseLine::Low),
                high: background.curves(&points, ResponseLine::High),
                rug,
            }
        };
        Variable::all(&model.codec).into_iter().enumerate().map(influence).collect()
    }
}

/// The labels to show, in their own order.
fn commonest(category: &Category) -> Vec<usize> {
    let mut labels = Vec::from_iter(0..category.labels.len());
    if category.has_effects() {
        labels.sort_by(|&a, &b| category.shares[b].total_cmp(&category.shares[a]));
        labels.truncate(LABELS_SHOWN);
        labels.sort_unstable();
    }
    labels
}

/// False for a model that keeps its own past, or has too many inputs to look at one by one.
fn has_influences(codec: &Codec) -> bool {
    codec.output_count() > 0 && !codec.is_sequential() && codec.feature_count() <= MOST_FEATURES
}

/// At most `most` rows, evenly spaced.
fn sample_rows(all: MatRef<f64>, most: usize) -> Mat<f64> {
    select_rows(all, &Vec::from_iter(evenly(all.nrows(), most)))
}

/// An input column, or a principal component.
pub struct Variable<'a> {
    pub name: String,
    /// None for a principal component.
    pub input: Option<&'a Input>,
    pub features: Range<usize>,
}

impl<'a> Variable<'a> {
    /// The principal components if the codec has any, or else its inputs.
    pub fn all(codec: &'a Codec) -> Vec<Self> {
        if codec.pca.is_some() {
            let component = |(at, name)| Self { name, input: None, features: at..at + 1 };
            return codec.feature_names().into_iter().enumerate().map(component).collect();
        }
        let mut all = Vec::new();
        let mut start = 0;
        for (at, input) in codec.inputs.iter().enumerate() {
            let features = start..start + input.width() * codec.delays(at).len();
            start = features.end;
            if !features.is_empty() {
                all.push(Self { name: input.name().into(), input: Some(input), features });
            }
        }
        all
    }

    /// Each row's value of a number, in its own units; in a series, at its first lag.
    pub fn values(&self, inputs: &Mat<f64>) -> Vec<f64> {
        let value = |row: usize| {
            let at_first_lag = self.features.clone().step_by(self.lags());
            let features = Vec::from_iter(at_first_lag.map(|feature| inputs[(row, feature)]));
            self.input.and_then(Input::as_number).map_or(features[0], |own| own.value_of(&features))
        };
        (0..inputs.nrows()).map(value).collect()
    }

    fn lags(&self) -> usize {
        self.features.len() / self.input.map_or(1, Input::width)
    }

    /// Of a number that flags its blanks, the rows that have a value, if any do.
    fn without_blanks(&self, inputs: &Mat<f64>) -> Option<Mat<f64>> {
        let (off, _) = self.input?.as_number()?.features.blank_levels?;
        let flags = inputs.col_as_slice(self.features.end - 1);
        let rows = Vec::from_iter((0..flags.len()).filter(|&row| flags[row] == off));
        (!rows.is_empty()).then(|| select_rows(inputs.as_ref(), &rows))
    }

    /// The rows with this variable at `value(row)`. In a series a number's other lags move with it.
    pub fn moved(&self, inputs: &Mat<f64>, value: impl Fn(usize) -> f64) -> Mat<f64> {
        let lags = self.lags();
        let is_category = matches!(self.input, Some(Input::Category(_)));
        let mut moved = inputs.clone();
        for row in 0..inputs.nrows() {
            let value = value(row);
            for (at, feature) in self.features.clone().enumerate() {
                let at_first_lag = inputs[(row, feature - at % lags)];
                let level = self.input.map_or(value, |input| input.feature(at / lags, value));
                let offset = if is_category { 0.0 } else { inputs[(row, feature)] - at_first_lag };
                moved[(row, feature)] = level + offset;
            }
        }
        moved
    }
}
