//! A model with its data, which answers for points in the user's own units.

use std::sync::OnceLock;

use faer::Mat;

use super::ExploreError;
use super::ratios::RatioRanges;
use crate::data::{Dataset, Input, Task};
use crate::math::stats::mean;
use crate::model::export::Derivatives;
use crate::model::{FAR, IntervalSource, Level, Model};
use crate::text::significant;

/// Of a larger table, an even sample stands for the rows.
const MOST_ROWS: usize = 20_000;

/// A value for each input, or its label's index.
pub type InputPoint = Vec<f64>;

/// A model, ready to be asked about points of the user's choosing.
pub struct Explorer {
    model: Model,
    pub factors: Vec<Factor>,
    /// The numeric targets, or `p(label)` for each class.
    pub outputs: Vec<String>,
    /// Empty where the model's data is out of reach.
    pub rows: Vec<RealRow>,
    /// Points where the data lie: those rows, or else the centres that the model keeps.
    pub(super) known: Vec<InputPoint>,
    ratios: RatioRanges,
    /// Made when a search first needs them.
    derivatives: OnceLock<Option<Derivatives>>,
}

/// A row of the table, with its line in the file.
pub struct RealRow {
    pub line: u32,
    pub point: InputPoint,
    /// For each output, what was measured; for a class, 1 or 0.
    pub measured: Vec<f64>,
}

impl Explorer {
    /// Each class with its column, such as `outcome = failed`. None for numbers.
    pub fn class_names(&self) -> Option<Vec<String>> {
        let target = self.model.codec.target_names().concat();
        Some(self.model.codec.labels()?.iter().map(|label| format!("{target} = {label}")).collect())
    }

    /// Refuses a model whose answers do not follow from its inputs alone. `data` is what it was
    /// trained on, if that is at hand.
    pub fn new(model: Model, data: Option<&Dataset>) -> Result<Self, ExploreError> {
        let codec = &model.codec;
        if codec.lags().is_some() {
            return Err(ExploreError::Series);
        }
        if codec.task() == Task::Clustering || !model.can_be_calibrated() {
            return Err(ExploreError::Kind(model.network.kind_name()));
        }
        let uncertainty = model.uncertainty.as_ref().ok_or(ExploreError::Uncalibrated)?;
        let mut factors = Vec::new();
        for (input, sketch) in codec.inputs.iter().zip(&uncertainty.inputs) {
            factors.push(Factor::new(input, sketch.is_whole, sketch.counts.clone()));
        }
        let outputs = match codec.labels() {
            Some(labels) => labels.iter().map(|label| format!("p({label})")).collect(),
            None => codec.target_names(),
        };
        let rows = data.map(real_rows).unwrap_or_default();
        let mut known: Vec<InputPoint> = rows.iter().map(|row| row.point.clone()).collect();
        let ratios =
            RatioRanges::of(&known, (0..factors.len()).filter(|&at| factors[at].is_number()));
        if known.is_empty() {
            known = codec.points_of(uncertainty.familiarity.centres_as_features().as_ref());
        }
        if known.is_empty() {
            known.push(factors.iter().map(|factor| factor.low).collect());
        }
        Ok(Self { model, factors, outputs, rows, known, ratios, derivatives: OnceLock::new() })
    }

    /// Whether the outputs are probabilities.
    pub fn has_classes(&self) -> bool {
        self.model.codec.labels().is_some()
    }

    /// The output that is asked about first: of two classes, the one to detect.
    pub fn first_output(&self) -> usize {
        self.model.codec.class_rule().and_then(|rule| rule.positive).unwrap_or(0)
    }

    /// The model that answers.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// An answer for each point, from one pass.
    pub fn answers(&self, points: &[InputPoint]) -> Vec<Answer> {
        let features = self.model.codec.features_of(points);
        let predicted = self.model.predict(features.as_ref());
        let (ends, novelty) =
            match self.model.intervals(features.as_ref(), &predicted, Level::USUAL) {
                Ok(intervals) => ([intervals.low, intervals.high], intervals.novelty),
                Err(_) => (
                    [Mat::new(), Mat::new()],
                    self.model.novelty(features.as_ref()).unwrap_or_default(),
                ),
            };
        let values = predicted.into_outputs();
        let answer = |(row, novelty): (usize, f64)| Answer {
            values: values.row(row).iter().copied().collect(),
            intervals: (0..ends[0].ncols())
                .map(|target| ends.each_ref().map(|all| all[(row, target)]))
                .collect(),
            novelty: novelty.max(self.ratios.novelty(&points[row])),
        };
        novelty.into_iter().enumerate().map(answer).collect()
    }

    /// The answers at points very `near` one, along the model's exact slopes there.
    pub(super) fn answers_near(&self, point: &[f64], near: &[InputPoint]) -> Vec<Answer> {
        let derivatives = self.derivatives.get_or_init(|| {
            let source = IntervalSource {
                familiarity: &self.model.uncertainty.as_ref()?.familiarity,
                calibration: self
                    .model
                    .interval_recipe(Level::USUAL)
                    .ok()
                    .and_then(|source| source.calibration),
                level: Level::USUAL,
            };
            Derivatives::with_doubt(&self.model, source).ok()
        });
        let Some(derivatives) = derivatives else { return self.answers(near) };
        let answer = |(mut values, point): (Vec<f64>, &InputPoint)| {
            let novelty = values.pop().unwrap_or_default().max(0.0).sqrt();
            let novelty = novelty.max(self.ratios.novelty(point));
            let ends = values.split_off(self.outputs.len());
            Answer { values, intervals: ends.as_chunks().0.into(), novelty }
        };
        derivatives.along_tangents(point, near).into_iter().zip(near).map(answer).collect()
    }

    /// For one point; many are quicker through [`Self::answers`].
    pub fn answer(&self, point: &InputPoint) -> Answer {
        self.answers(std::slice::from_ref(point)).swap_remove(0)
    }

    /// Euclidean, with each input in shares of its range.
    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let square = |(at, factor): (usize, &Factor)| factor.gap(a[at], b[at]).powi(2);
        self.factors.iter().enumerate().map(square).sum::<f64>().sqrt()
    }

    /// None if the data is out of reach.
    pub fn nearest_row(&self, point: &[f64]) -> Option<&RealRow> {
        let distances = self.rows.iter().map(|row| (self.distance(&row.point, point), row));
        Some(distances.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// The known point that is nearest to the means and the commonest labels.
    pub fn typical(&self) -> InputPoint {
        let middle: InputPoint = (0..self.factors.len()).map(|input| self.middle(input)).collect();
        let distances = self.known.iter().map(|point| (self.distance(point, &middle), point));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        let mut typical = nearest.map_or(&middle, |(_, point)| point).clone();
        for (value, factor) in typical.iter_mut().zip(&self.factors) {
            if factor.is_whole {
                *value = value.round();
            }
        }
        typical
    }

    /// An input's commonest label, or its mean over the known points.
    fn middle(&self, input: usize) -> f64 {
        let factor = &self.factors[input];
        match (0..factor.labels.len()).max_by_key(|&label| factor.counts.get(label)) {
            Some(commonest) => commonest as f64,
            None => mean(self.known.iter().map(|point| point[input])),
        }
    }
}

fn real_rows(data: &Dataset) -> Vec<RealRow> {
    let classes = data.codec.labels().map(<[String]>::len);
    let mut rows = Vec::new();
    // The lines of a test file are not lines of the table.
    let parts_of_table = if data.spec.test.is_some() { 2 } else { 3 };
    for part in data.parts().into_iter().take(parts_of_table) {
        let part = part.sample(MOST_ROWS);
        for (row, point) in part.points(&data.codec).into_iter().enumerate() {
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

/// The model's answer at one point.
#[derive(Clone, Debug)]
pub struct Answer {
    /// For each output.
    pub values: Vec<f64>,
    /// The ends of each one's 90% interval; empty where the model has none.
    pub intervals: Vec<[f64; 2]>,
    /// Below 1 among the training rows, and greater the further it is from them.
    pub novelty: f64,
}

/// Where a point lies, beside the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nearness {
    Familiar,
    BarelyOutside,
    FarOutside,
}

impl Answer {
    /// Its novelty in three grades.
    pub fn nearness(&self) -> Nearness {
        match self.novelty {
            ..1.0 => Nearness::Familiar,
            1.0..FAR => Nearness::BarelyOutside,
            _ => Nearness::FarOutside,
        }
    }
}

/// An input's name and range. A category's values are the indices of its labels.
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

impl Factor {
    /// `is_whole` and `counts` are what the training rows showed of the input.
    pub(super) fn new(input: &Input, is_whole: bool, counts: Vec<u32>) -> Self {
        let name = input.name().into();
        match input {
            Input::Number(number) => Self {
                name,
                low: number.min,
                high: number.max,
                is_whole,
                labels: Vec::new(),
                counts,
            },
            Input::Category(category) => {
                let labels = category.labels.clone();
                let high = (labels.len() - 1) as f64;
                Self { name, low: 0.0, high, is_whole: true, labels, counts }
            }
        }
    }

    /// False for a category.
    pub fn is_number(&self) -> bool {
        self.labels.is_empty()
    }

    /// A value as a person would write it.
    pub fn shown(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            Some(label) => label.clone(),
            None if self.is_whole && value.fract() == 0.0 => value.to_string(),
            None => {
                let digits = 4.0 + (value.abs() / (self.high - self.low)).log10().clamp(0.0, 8.0);
                significant(value, digits as usize)
            }
        }
    }

    /// The value at the middle of one of `cells` equal parts of its range.
    pub fn in_cell(&self, cell: usize, cells: usize) -> f64 {
        self.low + (self.high - self.low) * (cell as f64 + 0.5) / cells as f64
    }

    /// The distance between two values, in shares of its range. Two labels are 1 apart.
    pub(super) fn gap(&self, a: f64, b: f64) -> f64 {
        if self.is_number() && self.high > self.low {
            (a - b).abs() / (self.high - self.low)
        } else {
            f64::from(a != b)
        }
    }
}
