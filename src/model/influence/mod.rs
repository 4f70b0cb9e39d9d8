//! How much a model leans on each input, and how it responds to it.
//!
//! An [`Influence`] holds both for one `variable`: its `importance`, found by shuffling it among
//! the rows, and its `response`, the typical prediction along it. Start with `Influence::of`.

mod importance;
mod response;
mod variable;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use self::importance::Shuffler;
use self::response::{BackgroundRows, ResponseLine};
use self::variable::Variable;
use super::Model;
use crate::data::{Dataset, Input};
use crate::math::linalg::select_rows;
use crate::math::stats::evenly;

const RUG_MARKS: usize = 100;
/// Every input costs a pass over all the others, so the work grows as the square of their number.
const MOST_FEATURES: usize = 256;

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
    /// One for each input. Importance is judged on rows that were not trained on, where there are
    /// any. The responses are of the training rows, which reach furthest.
    pub fn all(model: &Model, data: &Dataset) -> Vec<Self> {
        let held_out = [&data.validation, &data.test].into_iter().find(|part| !part.is_empty());
        let part = held_out.unwrap_or(&data.train);
        Self::of(model, part.inputs.as_ref(), part.actual.as_ref(), data.train.inputs.as_ref())
    }

    /// One for each input, judged on these rows alone.
    pub fn on_rows(model: &Model, inputs: MatRef<f64>, actual: MatRef<f64>) -> Vec<Self> {
        Self::of(model, inputs, actual, inputs)
    }

    /// Empty for a model that keeps its own past, or has too many inputs to look at one by one.
    fn of(
        model: &Model,
        inputs: MatRef<f64>,
        actual: MatRef<f64>,
        background: MatRef<f64>,
    ) -> Vec<Self> {
        let has_targets = inputs.nrows() > 0 && actual.ncols() > 0;
        if !has_targets || model.codec.is_sequential() || inputs.ncols() > MOST_FEATURES {
            return Vec::new();
        }
        let mut shuffler = Shuffler::new(model, inputs, actual);
        let background = BackgroundRows::new(model, background);

        let influence = |variable: Variable| {
            let importances = shuffler.importances(&variable);
            let mut categories = Vec::new();
            let mut rug = Vec::new();
            let points = if let Some(Input::Category(category)) = variable.input {
                categories.clone_from(&category.labels);
                background.by_category(&variable, category)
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
        Variable::all(&model.codec).into_iter().map(influence).collect()
    }
}

/// At most `most` rows, evenly spaced.
fn sample_rows(all: MatRef<f64>, most: usize) -> Mat<f64> {
    select_rows(all, &Vec::from_iter(evenly(all.nrows(), most)))
}
