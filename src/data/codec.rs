//! All that a model must know of its columns, to turn rows into features and outputs into answers.
//!
//! The features of a row are made in three steps:
//! 1. each of `inputs` in turn gives one feature if it is a number, or its indicators;
//! 2. with `lags`, each such feature gives way to its values 1, 2, … `lags` rows earlier;
//! 3. with `pca`, the features give way to their principal components.

use std::ops::Range;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{DataError, Layout, Projection, ReadOptions, Scaling, Task, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Codec {
    /// In a series the targets come first, since their past is an input.
    pub inputs: Vec<Input>,
    pub lags: Option<usize>,
    pub pca: Option<Projection>,
    pub output: Output,
    /// The columns that put the rows of a series in order.
    pub clock: Vec<String>,
    pub layout: Layout,
    /// The training file's own marks for a missing cell.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Number(Quantity),
    Category(Category),
}

/// A numeric column, as the training rows had it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    pub name: String,
    pub min: f64,
    pub max: f64,
    /// Fills the missing cells of an input.
    pub mean: f64,
    pub scaling: Scaling,
    /// What its cells had beside their numbers, such as `kg`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

/// A column of labels. Each has an indicator, but of two labels only the second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    pub name: String,
    pub labels: Vec<String>,
    /// Each label's share of the training rows. For a missing or unknown label, each indicator is
    /// that share of the way from off to on.
    pub shares: Vec<f64>,
    /// An indicator's (off, on) values.
    pub levels: (f64, f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Output {
    /// No target, as in clustering.
    Nothing,
    Numbers(Vec<Quantity>),
    Classes(Classes),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    pub name: String,
    pub labels: Vec<String>,
    /// The outputs' (off, on) values; two classes then share one output, on for the first.
    /// Without it there is an output per class, which is its probability.
    pub coding: Option<(f64, f64)>,
}

impl Category {
    /// The labels that have an indicator.
    pub fn indicated(&self) -> Range<usize> {
        usize::from(self.labels.len() == 2)..self.labels.len()
    }
}

impl Input {
    pub fn name(&self) -> &str {
        match self {
            Self::Number(Quantity { name, .. }) | Self::Category(Category { name, .. }) => name,
        }
    }

    /// The number of features that the column gives, before lags.
    pub fn width(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Category(category) => category.indicated().len(),
        }
    }

    /// One of those features, from the number or the label's index; NaN is a missing cell.
    #[inline]
    pub fn feature(&self, which: usize, value: f64) -> f64 {
        match self {
            Self::Number(number) => {
                number.scaling.scale(if value.is_nan() { number.mean } else { value })
            }
            Self::Category(category) => {
                let (label, (off, on)) = (category.indicated().start + which, category.levels);
                match value {
                    _ if value == label as f64 => on,
                    _ if value >= 0.0 && value < category.labels.len() as f64 => off,
                    _ => off + (on - off) * category.shares[label],
                }
            }
        }
    }

    fn feature_name(&self, which: usize) -> String {
        match self {
            Self::Number(number) => number.name.clone(),
            Self::Category(c) => format!("{}={}", c.name, c.labels[c.indicated().start + which]),
        }
    }
}

impl Classes {
    pub fn output_count(&self) -> usize {
        if self.coding.is_some() && self.labels.len() == 2 { 1 } else { self.labels.len() }
    }

    /// How strongly a row's outputs speak for a label: 0 at off and 1 at on.
    fn support(&self, outputs: MatRef<f64>, row: usize, label: usize) -> f64 {
        let (off, on) = self.coding.unwrap_or((0.0, 1.0));
        let level = |output: usize| (outputs[(row, output)] - off) / (on - off);
        if label < self.output_count() { level(label) } else { 1.0 - level(0) }
    }
}

impl Codec {
    pub fn task(&self) -> Task {
        match self.output {
            Output::Nothing => Task::Clustering,
            Output::Numbers(_) => Task::Regression,
            Output::Classes(_) => Task::Classification,
        }
    }

    pub fn lags(&self) -> Option<usize> {
        self.lags
    }

    pub fn classes(&self) -> Option<&Classes> {
        if let Output::Classes(classes) = &self.output { Some(classes) } else { None }
    }

    /// The numeric targets; none for classes.
    pub fn quantities(&self) -> &[Quantity] {
        if let Output::Numbers(targets) = &self.output { targets } else { &[] }
    }

    pub fn labels(&self) -> Option<&[String]> {
        self.classes().map(|classes| &classes.labels[..])
    }

    pub fn coding(&self) -> Option<(f64, f64)> {
        self.classes()?.coding
    }

    pub fn input_names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name().into()).collect()
    }

    /// The net's inputs: `age`, `sex=male`, `y[-1]`, `PC1`.
    pub fn feature_names(&self) -> Vec<String> {
        if let Some(pca) = &self.pca {
            return (1..=pca.components.len()).map(|k| format!("PC{k}")).collect();
        }
        let names =
            self.inputs.iter().flat_map(|i| (0..i.width()).map(|which| i.feature_name(which)));
        match self.lags {
            Some(lags) => {
                names.flat_map(|n| (1..=lags).map(move |d| format!("{n}[-{d}]"))).collect()
            }
            None => names.collect(),
        }
    }

    pub fn target_names(&self) -> Vec<String> {
        let numbers = self.quantities().iter().map(|target| target.name.clone());
        numbers.chain(self.classes().map(|classes| classes.name.clone())).collect()
    }

    /// The net's outputs: the targets, or the labels that have an output.
    pub fn output_names(&self) -> Vec<String> {
        self.labels()
            .map_or_else(|| self.target_names(), |labels| labels[..self.output_count()].to_vec())
    }

    pub fn feature_count(&self) -> usize {
        self.pca.as_ref().map_or_else(|| self.unprojected_count(), |pca| pca.components.len())
    }

    pub(super) fn unprojected_count(&self) -> usize {
        self.inputs.iter().map(Input::width).sum::<usize>().saturating_mul(self.lags.unwrap_or(1))
    }

    pub fn output_count(&self) -> usize {
        self.classes().map_or(self.quantities().len(), Classes::output_count)
    }

    /// Per output, the original units in one scaled unit; 1 for classes.
    pub fn target_gains(&self) -> Vec<f64> {
        let gain = |output: usize| self.quantities().get(output).map_or(1.0, |t| t.scaling.gain);
        (0..self.output_count()).map(gain).collect()
    }

    /// The net's outputs in original units, or as one column of class indices.
    pub fn decode(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let (rows, targets) = (outputs.nrows(), self.quantities());
        let Some(classes) = self.classes() else {
            return Mat::from_fn(rows, targets.len(), |i, j| {
                targets[j].scaling.unscale(outputs[(i, j)])
            });
        };
        Mat::from_fn(rows, 1, |row, _| {
            let support = |label| classes.support(outputs, row, label);
            let better = |best, label| if support(label) > support(best) { label } else { best };
            (1..classes.labels.len()).fold(0, better) as f64
        })
    }

    /// Rows × labels, each row summing to 1. Coded outputs are clamped to their range first.
    pub fn probabilities(&self, outputs: MatRef<f64>) -> Option<Mat<f64>> {
        let classes = self.classes()?;
        let (rows, labels) = (outputs.nrows(), classes.labels.len());
        let support = |row, label| classes.support(outputs, row, label).clamp(0.0, 1.0);
        let sums: Vec<f64> =
            (0..rows).map(|row| (0..labels).map(|k| support(row, k)).sum()).collect();
        Some(Mat::from_fn(rows, labels, |row, label| match sums[row] > 0.0 {
            true => support(row, label) / sums[row],
            false => 1.0 / labels as f64,
        }))
    }

    /// If each feature is just a scaled column, its (gain, offset): value = feature · gain +
    /// offset.
    pub fn plain_inputs(&self) -> Option<Vec<(f64, f64)>> {
        let plain = |input: &Input| match input {
            Input::Number(number) if self.lags.is_none() && self.pca.is_none() => {
                Some((number.scaling.gain, number.scaling.offset))
            }
            _ => None,
        };
        self.inputs.iter().map(plain).collect()
    }

    /// How to read new rows: as `given`, and with the training file's marks for a missing cell.
    pub fn read_options(&self, given: &ReadOptions) -> ReadOptions {
        ReadOptions { missing: [&given.missing[..], &self.missing].concat(), ..given.clone() }
    }

    /// For a codec that was loaded: whether its sizes agree and its numbers are finite.
    pub fn check(&self) -> Result<(), DataError> {
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        let rises = |(off, on): (f64, f64)| off < on && (on - off).is_finite();
        let is_sound = |q: &Quantity| {
            finite(&[q.min, q.max, q.mean, q.scaling.gain, q.scaling.offset])
                && q.scaling.gain > 0.0
        };
        let inputs = self.inputs.iter().all(|input| match input {
            Input::Number(number) => is_sound(number),
            Input::Category(c) => {
                c.labels.len() > 1
                    && c.shares.len() == c.labels.len()
                    && finite(&c.shares)
                    && rises(c.levels)
            }
        });
        let output = match &self.output {
            Output::Nothing => true,
            Output::Numbers(targets) => !targets.is_empty() && targets.iter().all(is_sound),
            Output::Classes(classes) => {
                classes.labels.len() > 1 && classes.coding.is_none_or(rises)
            }
        };
        let width = self.unprojected_count();
        let pca = self.pca.as_ref().is_none_or(|pca| {
            let mut vectors = pca.components.iter().chain([&pca.means]);
            pca.variance_kept.is_finite() && vectors.all(|v| v.len() == width && finite(v))
        });
        let targets = self.quantities();
        let leads = |(t, i): (&Quantity, &Input)| matches!(i, Input::Number(n) if n.name == t.name);
        let series = self.lags.is_none()
            || (self.pca.is_none()
                && !targets.is_empty()
                && targets.iter().zip(&self.inputs).filter(|&pair| leads(pair)).count()
                    == targets.len());
        let claims = [
            (
                width <= limits::FEATURES.most && self.feature_count() > 0,
                "it has no inputs, or too many",
            ),
            (inputs, "an input's scaling or categories make no sense"),
            (output, "a target's scaling or classes make no sense"),
            (pca, "the principal components do not fit the inputs"),
            (series, "the lags do not fit the targets"),
        ];
        claims
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, fault)| Err(DataError::Damaged(fault)))
    }
}
