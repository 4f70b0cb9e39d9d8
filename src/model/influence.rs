//! How much a model leans on each input, and how it responds to it.

use std::ops::Range;

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{Metrics, Model};
use crate::data::{Codec, Dataset, Input};

const SHUFFLED_ROWS: usize = 1000;
const SHUFFLES: usize = 3;
const AVERAGED_ROWS: usize = 64;
const CURVE_POINTS: usize = 25;
/// Every input costs a pass over all the others, so the work grows as the square of their number.
const MOST_FEATURES: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Influence {
    pub name: String,
    /// For each target, the RMSE that is added, or the accuracy that is lost, when this input's
    /// values are shuffled among the rows.
    pub importance: Vec<f64>,
    /// The values that the input was given, across its training range; for categories, their indices.
    pub at: Vec<f64>,
    pub categories: Vec<String>,
    /// For each target, or each class's probability: the mean prediction at each of `at`, with the
    /// other inputs as the rows have them.
    pub response: Vec<Vec<f64>>,
}

/// An input column with the features that it becomes, or a principal component.
struct Group<'a> {
    name: String,
    input: Option<&'a Input>,
    features: Range<usize>,
}

impl Influence {
    /// Judged on rows that were not trained on, where there are any.
    pub fn all(model: &Model, data: &Dataset) -> Vec<Self> {
        let held_out = [&data.validation, &data.test].into_iter().find(|part| !part.is_empty());
        let part = held_out.unwrap_or(&data.train);
        Self::on_rows(model, part.inputs.as_ref(), part.actual.as_ref())
    }

    /// Empty for a model with too many inputs to look at one by one.
    pub fn on_rows(model: &Model, inputs: MatRef<f64>, actual: MatRef<f64>) -> Vec<Self> {
        if model.columns.is_sequential() {
            return Vec::new();
        }
        if inputs.ncols() > MOST_FEATURES || inputs.nrows() == 0 || actual.ncols() == 0 {
            return Vec::new();
        }
        let (inputs, actual) = (thinned(inputs, SHUFFLED_ROWS), thinned(actual, SHUFFLED_ROWS));
        let errors = |inputs: &Mat<f64>| {
            let predicted = model.predict(inputs.as_ref());
            let metrics = Metrics::of(&model.columns, actual.as_ref(), &predicted);
            (0..actual.ncols()).map(move |target| metrics.error(target))
        };
        let intact: Vec<f64> = errors(&inputs).collect();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut order: Vec<usize> = (0..inputs.nrows()).collect();
        let influence = |group: Group| {
            let mut importance = vec![0.0; intact.len()];
            for _ in 0..SHUFFLES {
                order.shuffle(&mut rng);
                let source =
                    |row, feature| if group.features.contains(&feature) { order[row] } else { row };
                let shuffled =
                    Mat::from_fn(inputs.nrows(), inputs.ncols(), |i, j| inputs[(source(i, j), j)]);
                for (target, error) in errors(&shuffled).enumerate() {
                    importance[target] += (error - intact[target]) / SHUFFLES as f64;
                }
            }
            let (at, categories) = group.levels(&inputs);
            let response = group.response(model, thinned(inputs.as_ref(), AVERAGED_ROWS), &at);
            Self { name: group.name, importance, at, categories, response }
        };
        groups(&model.columns).into_iter().map(influence).collect()
    }
}

fn thinned(all: MatRef<f64>, most: usize) -> Mat<f64> {
    let rows = all.nrows().min(most);
    Mat::from_fn(rows, all.ncols(), |row, column| all[(row * all.nrows() / rows, column)])
}

fn groups(codec: &Codec) -> Vec<Group<'_>> {
    if codec.pca.is_some() {
        let component = |(at, name)| Group { name, input: None, features: at..at + 1 };
        return codec.feature_names().into_iter().enumerate().map(component).collect();
    }
    let mut end = 0;
    let groups = codec.inputs.iter().enumerate().map(|(at, input)| {
        let start = end;
        end += input.width() * codec.delays(at).len();
        Group { name: input.name().into(), input: Some(input), features: start..end }
    });
    groups.collect()
}

impl Group<'_> {
    fn levels(&self, inputs: &Mat<f64>) -> (Vec<f64>, Vec<String>) {
        let (low, high) = match self.input {
            Some(Input::Category(category)) => {
                return (
                    (0..category.labels.len()).map(|at| at as f64).collect(),
                    category.labels.clone(),
                );
            }
            Some(Input::Number(number)) => (number.min, number.max),
            None => {
                let values = inputs.col(self.features.start);
                (values.min().unwrap_or(0.0), values.max().unwrap_or(0.0))
            }
        };
        let level = |at: usize| low + (high - low) * at as f64 / (CURVE_POINTS - 1) as f64;
        ((0..CURVE_POINTS).map(level).collect(), Vec::new())
    }

    /// In a series the input is held at each level through all its lags.
    fn response(&self, model: &Model, mut rows: Mat<f64>, levels: &[f64]) -> Vec<Vec<f64>> {
        let lags = self.features.len() / self.input.map_or(1, Input::width);
        let mut response = Vec::new();
        for &level in levels {
            for (at, feature) in self.features.clone().enumerate() {
                rows.col_mut(feature)
                    .fill(self.input.map_or(level, |input| input.feature(at / lags, level)));
            }
            let prediction = model.predict(rows.as_ref());
            let answers = prediction.probabilities.unwrap_or(prediction.values);
            response.resize(answers.ncols(), Vec::new());
            for (curve, answers) in response.iter_mut().zip(answers.col_iter()) {
                curve.push(answers.sum() / rows.nrows() as f64);
            }
        }
        response
    }
}
