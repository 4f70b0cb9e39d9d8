//! All that a model must know of its columns, to turn rows into features and outputs into answers.
//!
//! The features of a row are made in three steps:
//! 1. each of `inputs` in turn gives one feature through its stages if it is a number, or its indicators;
//! 2. in a `series`, each such feature gives way to its value at each of its delays;
//! 3. with `pca`, the features give way to their principal components.

use std::collections::BTreeMap;
use std::ops::Range;

use faer::{Mat, MatRef};

use super::probabilities::needs_two_classes;
use super::read::is_placeholder;
use super::stage::Stage;
use super::{
    Aim, ClassRule, DataError, Layout, Projection, Quantity, ReadOptions, Series, Task, limits,
};
use crate::series::Tap;

#[derive(Clone, Debug, PartialEq)]
pub struct Codec {
    /// For the next row of a series the targets come first, since their past is an input.
    pub inputs: Vec<Input>,
    pub series: Option<Series>,
    pub pca: Option<Projection>,
    pub output: Output,
    /// The columns that put the rows of a series in order.
    pub clock: Vec<String>,
    pub layout: Layout,
    /// The training file's own marks for a missing cell.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Number(Quantity),
    Category(Category),
}

/// A column of labels. Each has an indicator, but of two labels only the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Category {
    pub name: String,
    pub labels: Vec<String>,
    /// Each label's share of the training rows. For a missing or unknown label, each indicator is
    /// that share of the way from off to on.
    pub shares: Vec<f64>,
    /// An indicator's (off, on) values.
    pub levels: (f64, f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// No target, as in clustering.
    Nothing,
    Numbers(Vec<Quantity>),
    Classes(Classes),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Classes {
    pub name: String,
    pub labels: Vec<String>,
    /// The outputs' (off, on) values; two classes then share one output, on for the first.
    /// Without it there is an output per class, which is its probability.
    pub coding: Option<(f64, f64)>,
    /// A model of format 1 has none.
    pub rule: Option<ClassRule>,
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
            Self::Number(number) => number.encode(if value.is_nan() { number.mean } else { value }),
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

    /// Coded outputs are clamped to their range first.
    fn probabilities(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let labels = self.labels.len();
        let support = |row, label| self.support(outputs, row, label).clamp(0.0, 1.0);
        let sums: Vec<f64> = (0..outputs.nrows())
            .map(|row| (0..labels).map(|label| support(row, label)).sum())
            .collect();
        let mut shares = Mat::from_fn(outputs.nrows(), labels, |row, label| {
            if sums[row] > 0.0 { support(row, label) / sums[row] } else { 1.0 / labels as f64 }
        });
        self.rule.iter().for_each(|rule| rule.apply(&mut shares));
        shares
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

    /// Of a series, the longest delay among the features.
    pub fn lags(&self) -> Option<usize> {
        self.series.as_ref().map(Series::reach)
    }

    pub fn aim(&self) -> Option<Aim> {
        self.series.as_ref().map(|series| series.aim)
    }

    /// Whether its model keeps its own past, so that a row has no answer by itself.
    pub fn is_sequential(&self) -> bool {
        self.aim().is_some_and(|aim| aim != Aim::NextRow)
    }

    /// Those at which an input is read; in a table, just 0.
    pub fn delays(&self, input: usize) -> &[usize] {
        self.series.as_ref().and_then(|series| series.delays.get(input)).map_or(&[0], Vec::as_slice)
    }

    /// For each feature before any projection: its place among the undelayed ones, and its delay.
    pub fn feature_taps(&self) -> impl Iterator<Item = Tap> {
        let inputs = self.inputs.iter().enumerate();
        let delays =
            inputs.flat_map(|(at, input)| std::iter::repeat_n(self.delays(at), input.width()));
        delays
            .enumerate()
            .flat_map(|(source, delays)| delays.iter().map(move |&delay| Tap { source, delay }))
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

    pub fn class_rule(&self) -> Option<&ClassRule> {
        self.classes()?.rule.as_ref()
    }

    pub fn set_class_rule(&mut self, rule: ClassRule) {
        if let Output::Classes(classes) = &mut self.output {
            classes.rule = Some(rule);
        }
    }

    /// Of two classes, takes another to detect, or another threshold for it.
    pub fn decide_by(
        &mut self,
        positive: Option<&str>,
        threshold: Option<f64>,
    ) -> Result<(), DataError> {
        if positive.is_none() && threshold.is_none() {
            return Ok(());
        }
        let labels = self.labels().ok_or_else(needs_two_classes)?;
        let mut rule = self.class_rule().cloned().unwrap_or_else(|| ClassRule::plain(labels.len()));
        rule.decide_by(labels, positive, threshold)?;
        self.set_class_rule(rule);
        Ok(())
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
        let names: Vec<String> = names.collect();
        self.feature_taps().map(|tap| tap.named(&names[tap.source])).collect()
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
        self.inputs
            .iter()
            .enumerate()
            .map(|(at, input)| input.width() * self.delays(at).len())
            .sum()
    }

    pub fn output_count(&self) -> usize {
        self.classes().map_or(self.quantities().len(), Classes::output_count)
    }

    /// Per output, the original units in one scaled unit; 1 for classes. None if a target has no
    /// such fixed rate, as under a log.
    pub fn target_gains(&self) -> Option<Vec<f64>> {
        let gain = |output: usize| match self.quantities().get(output) {
            Some(target) => target.as_affine().map(|affine| affine.gain),
            None => Some(1.0),
        };
        (0..self.output_count()).map(gain).collect()
    }

    /// The net's outputs in original units, or as one column of class indices.
    pub fn decode(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let (rows, targets) = (outputs.nrows(), self.quantities());
        let Some(classes) = self.classes() else {
            return Mat::from_fn(rows, targets.len(), |i, j| targets[j].decode(outputs[(i, j)]));
        };
        if let Some(rule) = classes.rule.as_ref().filter(|rule| rule.decision_weights.is_some()) {
            return rule.decide(&classes.probabilities(outputs));
        }
        Mat::from_fn(rows, 1, |row, _| {
            let support = |label| classes.support(outputs, row, label);
            let better = |best, label| if support(label) > support(best) { label } else { best };
            (1..classes.labels.len()).fold(0, better) as f64
        })
    }

    /// Numeric targets in their own units, as the net would give them.
    pub fn encode_targets(&self, values: MatRef<f64>) -> Mat<f64> {
        let targets = self.quantities();
        Mat::from_fn(values.nrows(), values.ncols(), |row, at| {
            targets[at].encode(values[(row, at)])
        })
    }

    /// Rows × labels, each row summing to 1.
    pub fn probabilities(&self, outputs: MatRef<f64>) -> Option<Mat<f64>> {
        Some(self.classes()?.probabilities(outputs))
    }

    /// The inputs, if each is a number and one feature.
    pub fn plain_inputs(&self) -> Option<Vec<Quantity>> {
        let is_plain = self.series.is_none() && self.pca.is_none();
        let plain = |input: &Input| match input {
            Input::Number(number) if is_plain => Some(number.clone()),
            _ => None,
        };
        self.inputs.iter().map(plain).collect()
    }

    /// Makes each feature of a clipped input a straight function of that input again.
    pub fn undo_clipping(&self, features: &mut Mat<f64>) {
        if self.series.is_some() || self.pca.is_some() {
            return;
        }
        let mut first = 0;
        for input in &self.inputs {
            if let Input::Number(number) = input {
                features.col_as_slice_mut(first).iter_mut().for_each(|x| *x = number.unclipped(*x));
            }
            first += input.width();
        }
    }

    /// By column, the stages before its scaling. Weights can be carried over to another scaling, but
    /// not to another log or clip.
    pub fn stages_before_scaling(&self) -> BTreeMap<String, Vec<Stage>> {
        let numbers = self.inputs.iter().filter_map(|input| match input {
            Input::Number(number) => Some(number),
            Input::Category(_) => None,
        });
        // Bounds bear on no weight, and new rows may lie beyond them.
        let is_kept = |stage: &Stage| !matches!(stage, Stage::Affine(_) | Stage::Bounds(_));
        let kept = |number: &Quantity| number.stages.iter().copied().filter(is_kept).collect();
        numbers.chain(self.quantities()).map(|number| (number.name.clone(), kept(number))).collect()
    }

    /// How to read new rows: as `given`, and with the training file's marks for a missing cell.
    pub fn read_options(&self, given: &ReadOptions) -> ReadOptions {
        let categories = self.inputs.iter().filter_map(|input| match input {
            Input::Category(category) => Some(&category.labels[..]),
            Input::Number(_) => None,
        });
        let labels = categories.chain(self.labels()).flatten();
        let kept = labels.filter(|label| is_placeholder(label)).chain(&given.not_missing);
        let missing = [&given.missing[..], &self.missing].concat();
        ReadOptions { missing, not_missing: kept.cloned().collect(), ..given.clone() }
    }

    /// For a codec that was loaded: whether its sizes agree and its numbers are finite.
    pub fn check(&self) -> Result<(), DataError> {
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        let rises = |(off, on): (f64, f64)| off < on && (on - off).is_finite();
        let inputs = self.inputs.iter().all(|input| match input {
            Input::Number(number) => number.is_sound(),
            Input::Category(c) => {
                c.labels.len() > 1
                    && c.shares.len() == c.labels.len()
                    && finite(&c.shares)
                    && rises(c.levels)
            }
        });
        let output = match &self.output {
            Output::Nothing => true,
            Output::Numbers(targets) => {
                !targets.is_empty() && targets.iter().all(Quantity::is_sound)
            }
            Output::Classes(classes) => {
                classes.labels.len() > 1
                    && classes.coding.is_none_or(rises)
                    && classes.rule.as_ref().is_none_or(|rule| rule.is_sound(classes.labels.len()))
            }
        };
        let width = self.unprojected_count();
        let pca = self.pca.as_ref().is_none_or(|pca| {
            let mut vectors = pca.components.iter().chain([&pca.means]);
            pca.variance_kept.is_finite() && vectors.all(|v| v.len() == width && finite(v))
        });
        let targets = self.quantities();
        let leads = |(t, i): (&Quantity, &Input)| matches!(i, Input::Number(n) if n.name == t.name);
        let leading = targets.iter().zip(&self.inputs).filter(|&pair| leads(pair)).count();
        let series = self.series.as_ref().is_none_or(|series| {
            self.pca.is_none()
                && !targets.is_empty()
                && series.fits(self.inputs.len(), targets.len())
                && (self.is_sequential() || leading == targets.len())
        });
        let claims = [
            (
                width <= limits::FEATURES.most
                    && (self.feature_count() > 0 || self.is_sequential()),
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
