//! Questions to a trained model: what if, and what is best.
//!
//! An [`Explorer`] answers for points in the user's own units, with intervals and novelty. `profile`
//! cuts traces and maps through a point. A [`Request`] becomes a [`Problem`], in which `search` finds
//! optima, fronts and next experiments, from many starts of the local `solver`.

mod error;
mod problem;
mod profile;
mod request;
mod search;
mod solver;
mod suggest;

use faer::Mat;

pub use self::error::ExploreError;
pub use self::problem::Problem;
pub use self::profile::{Map, Shares};
pub use self::request::Request;
use crate::data::{Dataset, Input, Task};
use crate::model::{FAR, Level, Model};
use crate::stats::{evenly, mean};

/// Of a larger table, an even sample stands for the rows.
const MOST_ROWS: usize = 20_000;

/// A value for each input, or its label's index.
pub type Point = Vec<f64>;

pub struct Explorer {
    model: Model,
    pub factors: Vec<Factor>,
    /// The numeric targets, or `p(label)` for each class.
    pub outputs: Vec<String>,
    /// Empty where the model's data is out of reach.
    pub rows: Vec<RealRow>,
    /// Points where the data lie: those rows, or else the centres that the model keeps.
    known: Vec<Point>,
}

/// An input, as something to set.
#[derive(PartialEq)]
pub struct Factor {
    pub name: String,
    /// In the training rows.
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    /// Empty for a number.
    pub labels: Vec<String>,
    /// The rows in each equal part of its range, or with each label.
    pub counts: Vec<u32>,
}

pub struct RealRow {
    pub line: u32,
    pub point: Point,
    /// For each output, what was measured; for a class, 1 or 0.
    pub measured: Vec<f64>,
}

/// The model's answer at one point.
#[derive(Clone, Debug)]
pub struct Answer {
    /// For each output.
    pub values: Vec<f64>,
    /// The ends of each one's 90% interval; empty where the model has none.
    pub intervals: Vec<[f64; 2]>,
    pub novelty: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nearness {
    Familiar,
    BarelyOutside,
    FarOutside,
}

impl Answer {
    pub fn nearness(&self) -> Nearness {
        match self.novelty {
            ..1.0 => Nearness::Familiar,
            1.0..FAR => Nearness::BarelyOutside,
            _ => Nearness::FarOutside,
        }
    }
}

impl Factor {
    pub fn is_number(&self) -> bool {
        self.labels.is_empty()
    }

    /// As a person would write it.
    pub fn shown(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            Some(label) => label.clone(),
            None if self.is_whole && value.fract() == 0.0 => value.to_string(),
            None => {
                let digits = 4.0 + (value.abs() / (self.high - self.low)).log10().clamp(0.0, 8.0);
                crate::text::significant(value, digits as usize)
            }
        }
    }

    /// In shares of its range. Two labels are 1 apart.
    fn gap(&self, a: f64, b: f64) -> f64 {
        if self.is_number() && self.high > self.low {
            (a - b).abs() / (self.high - self.low)
        } else {
            f64::from(a != b)
        }
    }
}

impl Explorer {
    pub fn new(model: Model, data: Option<&Dataset>) -> Result<Self, ExploreError> {
        let codec = &model.columns;
        if codec.lags().is_some() {
            return Err(ExploreError::Series);
        }
        if codec.task() == Task::Clustering || !model.can_be_calibrated() {
            return Err(ExploreError::Kind(model.network.kind_name()));
        }
        let uncertainty = model.uncertainty.as_ref().ok_or(ExploreError::Uncalibrated)?;
        let factors = codec.inputs.iter().zip(&uncertainty.inputs).map(|(input, sketch)| {
            let (low, high, labels) = match input {
                Input::Number(number) => (number.min, number.max, Vec::new()),
                Input::Category(category) => {
                    (0.0, (category.labels.len() - 1) as f64, category.labels.clone())
                }
            };
            let is_whole = sketch.is_whole || !labels.is_empty();
            Factor {
                name: input.name().into(),
                low,
                high,
                is_whole,
                labels,
                counts: sketch.counts.clone(),
            }
        });
        let factors: Vec<Factor> = factors.collect();
        let outputs = match codec.labels() {
            Some(labels) => labels.iter().map(|label| format!("p({label})")).collect(),
            None => codec.target_names(),
        };
        let rows = data.map(real_rows).unwrap_or_default();
        let mut known: Vec<Point> = rows.iter().map(|row| row.point.clone()).collect();
        if known.is_empty() {
            known = codec.points_of(uncertainty.familiarity.centres_as_features().as_ref());
        }
        if known.is_empty() {
            known.push(factors.iter().map(|factor| factor.low).collect());
        }
        Ok(Self { model, factors, outputs, rows, known })
    }

    pub fn has_classes(&self) -> bool {
        self.model.columns.labels().is_some()
    }

    /// The output that is asked about first: of two classes, the one to detect.
    pub fn first_output(&self) -> usize {
        self.model.columns.class_rule().and_then(|rule| rule.positive).unwrap_or(0)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn answers(&self, points: &[Point]) -> Vec<Answer> {
        let features = self.model.columns.features_of(points);
        let predicted = self.model.predict(features.as_ref());
        let (ends, novelty) =
            match self.model.intervals(features.as_ref(), &predicted, Level::USUAL) {
                Ok(intervals) => ([intervals.low, intervals.high], intervals.novelty),
                Err(_) => (
                    [Mat::new(), Mat::new()],
                    self.model.novelty(features.as_ref()).unwrap_or_default(),
                ),
            };
        let values = predicted.probabilities.unwrap_or(predicted.values);
        let answer = |(row, novelty): (usize, f64)| Answer {
            values: values.row(row).iter().copied().collect(),
            intervals: (0..ends[0].ncols())
                .map(|target| ends.each_ref().map(|all| all[(row, target)]))
                .collect(),
            novelty,
        };
        novelty.into_iter().enumerate().map(answer).collect()
    }

    pub fn answer(&self, point: &Point) -> Answer {
        self.answers(std::slice::from_ref(point)).swap_remove(0)
    }

    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        self.factors
            .iter()
            .zip(a.iter().zip(b))
            .map(|(factor, (&a, &b))| factor.gap(a, b).powi(2))
            .sum::<f64>()
            .sqrt()
    }

    pub fn nearest_row(&self, point: &[f64]) -> Option<&RealRow> {
        let distances = self.rows.iter().map(|row| (self.distance(&row.point, point), row));
        Some(distances.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// The known point that is nearest to the means and the commonest labels.
    pub fn typical(&self) -> Point {
        let middle = |(at, factor): (usize, &Factor)| {
            let commonest = (0..factor.labels.len()).max_by_key(|&label| factor.counts.get(label));
            commonest.map_or_else(
                || mean(self.known.iter().map(|point| point[at])),
                |label| label as f64,
            )
        };
        let middle: Point = self.factors.iter().enumerate().map(middle).collect();
        let distances = self.known.iter().map(|point| (self.distance(point, &middle), point));
        let nearest =
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&middle, |(_, point)| point);
        self.factors
            .iter()
            .zip(nearest)
            .map(|(factor, &value)| if factor.is_whole { value.round() } else { value })
            .collect()
    }
}

fn real_rows(data: &Dataset) -> Vec<RealRow> {
    let classes = data.codec.labels().map(<[String]>::len);
    let mut rows = Vec::new();
    // The lines of a test file are not lines of the table.
    let own_parts = if data.spec.test.is_some() { 2 } else { 3 };
    for part in data.parts().into_iter().take(own_parts) {
        let part = part.select(&Vec::from_iter(evenly(part.rows(), MOST_ROWS)));
        for (row, point) in data.codec.points_of(part.inputs.as_ref()).into_iter().enumerate() {
            let measured = match classes {
                Some(classes) => (0..classes)
                    .map(|class| f64::from(part.actual[(row, 0)] == class as f64))
                    .collect(),
                None => part.actual.row(row).iter().copied().collect(),
            };
            rows.push(RealRow { line: part.lines[row], point, measured });
        }
    }
    rows.sort_by_key(|row| row.line);
    rows
}
