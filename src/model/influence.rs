//! How much a model leans on each input, and how it responds to it.
//!
//! A response is an accumulated local effect: each row is moved only across the short step of the
//! input that it lies in, and the mean changes are added up. So the curve passes through no
//! combination of inputs that the data lacks, as it would if every row were set to every value.

use std::ops::Range;

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{Level, Model, Prediction};
use crate::data::{Codec, Dataset, Input};
use crate::stats::{evenly, mean, quantile, sorted, standard_deviation};

/// Each input is shuffled among this many rows, or more where the inputs are few.
const SHUFFLED_ROWS: usize = 1000;
const SHUFFLED_CELLS: usize = 40_000;
const SHUFFLES: usize = 3;
const RESPONSE_ROWS: usize = 1000;
const MOST_STEPS: usize = 20;
const ROWS_IN_A_STEP: usize = 8;
const RUG_MARKS: usize = 100;
/// Every input costs a pass over all the others, so the work grows as the square of their number.
const MOST_FEATURES: usize = 256;
/// A normal error lies within this many deviations nine times in ten.
const Z_90: f64 = 1.645;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Influence {
    pub name: String,
    /// For each target, the RMSE or the log loss that is added when this input's values are
    /// shuffled among the rows, and its standard error.
    pub importance: Vec<f64>,
    pub standard_error: Vec<f64>,
    /// Quantiles of the input, from its least value to its greatest; for categories, their indices.
    pub at: Vec<f64>,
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

/// An input column with the features that it becomes, or a principal component.
struct Column<'a> {
    name: String,
    input: Option<&'a Input>,
    features: Range<usize>,
}

/// Rows, with all that is worked out of them once.
struct Rows<'a> {
    model: &'a Model,
    inputs: Mat<f64>,
    /// A column for each target or class.
    answers: Mat<f64>,
    /// How far each row's interval reaches below and above its answer.
    reaches: Option<[Mat<f64>; 2]>,
}

/// The typical answers at one value of an input, and the rows that lie there.
struct Stop {
    at: f64,
    answers: Vec<f64>,
    rows: Vec<usize>,
}

impl Influence {
    /// Importance is judged on rows that were not trained on, where there are any. The responses are
    /// of the training rows, which reach furthest.
    pub fn all(model: &Model, data: &Dataset) -> Vec<Self> {
        let held_out = [&data.validation, &data.test].into_iter().find(|part| !part.is_empty());
        let part = held_out.unwrap_or(&data.train);
        Self::of(model, part.inputs.as_ref(), part.actual.as_ref(), data.train.inputs.as_ref())
    }

    pub fn on_rows(model: &Model, inputs: MatRef<f64>, actual: MatRef<f64>) -> Vec<Self> {
        Self::of(model, inputs, actual, inputs)
    }

    /// Empty for a model that keeps its own past, or has too many inputs to look at one by one.
    fn of(
        model: &Model,
        inputs: MatRef<f64>,
        actual: MatRef<f64>,
        typical: MatRef<f64>,
    ) -> Vec<Self> {
        if model.columns.is_sequential()
            || inputs.ncols() > MOST_FEATURES
            || inputs.nrows() == 0
            || actual.ncols() == 0
        {
            return Vec::new();
        }
        let most = SHUFFLED_ROWS.max(SHUFFLED_CELLS / inputs.ncols());
        let inputs = thinned(inputs, most);
        let actual = thinned(actual, most);
        let intact = model.predict(inputs.as_ref());
        let typical = Rows::new(model, thinned(typical, RESPONSE_ROWS));
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);

        let influence = |column: Column| {
            let shuffled =
                [(); SHUFFLES].map(|()| model.predict(column.shuffled(&inputs, &mut rng).as_ref()));
            let each = (0..actual.ncols())
                .map(|target| importance(&intact, &shuffled, actual.as_ref(), target));
            let (importance, standard_error) = each.unzip();
            let (stops, categories, rug) = match column.input {
                Some(Input::Category(category)) => {
                    (typical.by_category(&column), category.labels.clone(), Vec::new())
                }
                _ => {
                    let values = column.values(&typical.inputs);
                    let rug = evenly(values.len(), RUG_MARKS).map(|row| values[row]).collect();
                    (typical.accumulated(&column, &values), Vec::new(), rug)
                }
            };
            let [low, response, high] = [-1.0, 0.0, 1.0].map(|side| typical.curves(&stops, side));
            let at = stops.iter().map(|stop| stop.at).collect();
            Self {
                name: column.name,
                importance,
                standard_error,
                at,
                categories,
                response,
                low,
                high,
                rug,
            }
        };
        columns(&model.columns).into_iter().map(influence).collect()
    }
}

fn thinned(all: MatRef<f64>, most: usize) -> Mat<f64> {
    let rows: Vec<usize> = evenly(all.nrows(), most).collect();
    Mat::from_fn(rows.len(), all.ncols(), |row, column| all[(rows[row], column)])
}

/// With its standard error over the rows.
fn importance(
    intact: &Prediction,
    shuffled: &[Prediction],
    actual: MatRef<f64>,
    target: usize,
) -> (f64, f64) {
    let rows = (0..actual.nrows()).filter(|&row| !actual[(row, target)].is_nan());
    let before = |row| intact.row_loss(actual, row, target);
    let rise =
        |row| mean(shuffled.iter().map(|own| own.row_loss(actual, row, target))) - before(row);
    let rises: Vec<f64> = rows.clone().map(rise).collect();
    let added = mean(rises.iter().copied());
    let error = (standard_deviation(&rises) / (rises.len() as f64).sqrt()).max(0.0);
    if intact.probabilities.is_some() {
        return (added, error);
    }
    let mse = mean(rows.map(before));
    let rmse = (mse + added).max(0.0).sqrt();
    (rmse - mse.sqrt(), (error / (2.0 * rmse)).max(0.0))
}

fn columns(codec: &Codec) -> Vec<Column<'_>> {
    if codec.pca.is_some() {
        let component = |(at, name)| Column { name, input: None, features: at..at + 1 };
        return codec.feature_names().into_iter().enumerate().map(component).collect();
    }
    let mut end = 0;
    let columns = codec.inputs.iter().enumerate().map(|(at, input)| {
        let start = end;
        end += input.width() * codec.delays(at).len();
        Column { name: input.name().into(), input: Some(input), features: start..end }
    });
    columns.filter(|column| !column.features.is_empty()).collect()
}

impl Column<'_> {
    fn shuffled(&self, inputs: &Mat<f64>, rng: &mut Xoshiro256PlusPlus) -> Mat<f64> {
        let mut order: Vec<usize> = (0..inputs.nrows()).collect();
        order.shuffle(rng);
        let source =
            |row: usize, feature| if self.features.contains(&feature) { order[row] } else { row };
        Mat::from_fn(inputs.nrows(), inputs.ncols(), |row, feature| {
            inputs[(source(row, feature), feature)]
        })
    }

    /// Of a number, in its own units; in a series, at its first lag.
    fn values(&self, inputs: &Mat<f64>) -> Vec<f64> {
        let value = |&feature: &f64| match self.input {
            Some(Input::Number(number)) => number.decode(feature),
            _ => feature,
        };
        inputs.col_as_slice(self.features.start).iter().map(value).collect()
    }

    /// The rows with this input at `value(row)`. In a series a number's other lags move with it.
    fn moved(&self, inputs: &Mat<f64>, value: impl Fn(usize) -> f64) -> Mat<f64> {
        let mut moved = inputs.clone();
        let lags = self.features.len() / self.input.map_or(1, Input::width);
        for row in 0..inputs.nrows() {
            for (at, feature) in self.features.clone().enumerate() {
                let level =
                    self.input.map_or(value(row), |input| input.feature(at / lags, value(row)));
                let is_category = matches!(self.input, Some(Input::Category(_)));
                let lead = if is_category {
                    0.0
                } else {
                    inputs[(row, feature)] - inputs[(row, self.features.start)]
                };
                moved[(row, feature)] = level + lead;
            }
        }
        moved
    }
}

impl<'a> Rows<'a> {
    fn new(model: &'a Model, inputs: Mat<f64>) -> Self {
        let predicted = model.predict(inputs.as_ref());
        let intervals = model.intervals(inputs.as_ref(), &predicted, Level::USUAL).ok();
        let intervals = intervals.filter(|_| predicted.probabilities.is_none());
        let answers = Self::on_curve_scale(model, predicted);
        let reaches = intervals.map(|ends| {
            [ends.low, ends.high].map(|values| {
                Self::on_curve_scale(model, Prediction { values, probabilities: None }) - &answers
            })
        });
        Self { model, inputs, answers, reaches }
    }

    /// Effects add up on the net's own scale, where a log keeps the curve positive.
    fn on_curve_scale(model: &Model, Prediction { values, probabilities }: Prediction) -> Mat<f64> {
        let targets = model.columns.quantities();
        probabilities.unwrap_or_else(|| {
            Mat::from_fn(values.nrows(), values.ncols(), |row, at| {
                targets[at].encode(values[(row, at)])
            })
        })
    }

    fn answer(&self, inputs: &Mat<f64>) -> Mat<f64> {
        Self::on_curve_scale(self.model, self.model.predict(inputs.as_ref()))
    }

    fn accumulated(&self, column: &Column, values: &[f64]) -> Vec<Stop> {
        let rising = sorted(values.iter().copied());
        let steps = (values.len() / ROWS_IN_A_STEP).clamp(4, MOST_STEPS);
        let mut edges: Vec<f64> =
            (0..=steps).map(|step| quantile(&rising, step as f64 / steps as f64)).collect();
        edges.dedup_by(|a, b| *a - *b <= 1e-9 * (rising[rising.len() - 1] - rising[0]));
        if let [only] = edges[..] {
            edges.push(only);
        }
        let step_of =
            |row: usize| edges[1..edges.len() - 1].partition_point(|&edge| edge < values[row]);
        let [before, after] = [0, 1]
            .map(|end| self.answer(&column.moved(&self.inputs, |row| edges[step_of(row) + end])));

        let outputs = 0..self.answers.ncols();
        let mut stops =
            vec![Stop { at: edges[0], answers: vec![0.0; outputs.len()], rows: Vec::new() }];
        for (step, &at) in edges[1..].iter().enumerate() {
            let rows: Vec<usize> = (0..values.len()).filter(|&row| step_of(row) == step).collect();
            let change = |output| {
                rows.iter().map(|&row| after[(row, output)] - before[(row, output)]).sum::<f64>()
                    / rows.len().max(1) as f64
            };
            let answers = outputs
                .clone()
                .map(|output| stops[step].answers[output] + change(output))
                .collect();
            stops[step].rows.extend(&rows);
            stops.push(Stop { at, answers, rows });
        }

        // The curve is raised until its mean over the rows is the mean prediction.
        for output in outputs {
            let on_curve = |row: usize| {
                let [from, to] = [&stops[step_of(row)], &stops[step_of(row) + 1]];
                let share = ((values[row] - from.at) / (to.at - from.at)).max(0.0);
                from.answers[output] + share.min(1.0) * (to.answers[output] - from.answers[output])
            };
            let gap =
                mean((0..values.len()).map(|row| self.answers[(row, output)] - on_curve(row)));
            stops.iter_mut().for_each(|stop| stop.answers[output] += gap);
        }
        stops
    }

    /// Each category is given to the rows that stay familiar with it.
    fn by_category(&self, column: &Column) -> Vec<Stop> {
        let Some(Input::Category(category)) = column.input else { return Vec::new() };
        // A column of many categories shares out the rows that one of few would get.
        let inputs = thinned(
            self.inputs.as_ref(),
            (4 * RESPONSE_ROWS / category.labels.len()).max(ROWS_IN_A_STEP),
        );
        let stop = |label: usize| {
            let moved = column.moved(&inputs, |_| label as f64);
            let novelty = self.model.novelty(moved.as_ref()).unwrap_or(vec![0.0; moved.nrows()]);
            let limit = novelty.iter().copied().fold(f64::INFINITY, f64::min).max(1.0);
            let familiar = (0..moved.nrows()).filter(|&row| novelty[row] <= limit);
            let answers = self.answer(&moved);
            let has_label = |&row: &usize| {
                column.features.clone().all(|at| self.inputs[(row, at)] == moved[(0, at)])
            };
            Stop {
                at: label as f64,
                answers: answers
                    .col_iter()
                    .map(|all| mean(familiar.clone().map(|row| all[row])))
                    .collect(),
                rows: (0..self.inputs.nrows()).filter(has_label).collect(),
            }
        };
        (0..category.labels.len()).map(stop).collect()
    }

    /// For each target or class, in its own units: the curve, or at a `side` of ±1 an edge of its band.
    fn curves(&self, stops: &[Stop], side: f64) -> Vec<Vec<f64>> {
        let targets = self.model.columns.quantities();
        if side != 0.0 && !targets.is_empty() && self.reaches.is_none() {
            return Vec::new();
        }
        let value = |stop: &Stop, output: usize| {
            let answer = stop.answers[output];
            let Some(target) = targets.get(output) else {
                let rows = stop.rows.len() as f64;
                let share = (answer.clamp(0.0, 1.0) * rows + 1.0) / (rows + 2.0);
                return (answer + side * Z_90 * (share * (1.0 - share) / (rows + 2.0)).sqrt())
                    .clamp(0.0, 1.0);
            };
            let reach = self.reaches.as_ref().filter(|_| side != 0.0).map_or(0.0, |reaches| {
                let all = reaches[usize::from(side > 0.0)].col_as_slice(output);
                if stop.rows.is_empty() {
                    mean(all.iter().copied())
                } else {
                    mean(stop.rows.iter().map(|&row| all[row]))
                }
            });
            target.decode(answer + reach)
        };
        (0..self.answers.ncols())
            .map(|output| stops.iter().map(|stop| value(stop, output)).collect())
            .collect()
    }
}
