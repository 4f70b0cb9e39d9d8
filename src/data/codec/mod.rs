//! All that a model must know of its columns, to turn rows into features and outputs into answers.
//!
//! The main type is [`Codec`]. The features of a row are made in three steps:
//! 1. each `input` in turn gives its own: a number through its stages, an angle its waves, a flag
//!    for blanks, and labels their indicators or their effects;
//! 2. in a series, each such feature gives way to its value at each of its delays;
//! 3. with `pca`, the features give way to their principal components.
//!
//! Start with `fit.rs`, which makes a codec from the training rows. `encode.rs` then applies it
//! to any table, and `stored.rs` is its form in a file.

mod check;
mod class_rule;
mod columns;
pub mod encode;
pub mod fit;
pub mod future;
mod inputs;
pub mod label_effects;
mod pca;
mod points;
pub mod records;
mod stored;
mod targets;
mod training_values;

use std::collections::BTreeMap;

use faer::{Mat, MatRef};

pub use self::class_rule::ClassRule;
pub use self::columns::{Category, Classes, Input, Output, Quantity};
pub use self::pca::Projection;
pub use self::stored::StoredCodec;
use super::cell::is_placeholder;
use super::stage::Stage;
use super::{Aim, CalendarPart, DataError, Layout, ReadOptions, Series, Stamps, Task, Weighing};
use crate::math::system::Tap;

/// The encoding of a table's rows for a net, and the decoding of its outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Codec {
    /// For the next row of a series the targets come first, since their past is an input.
    pub inputs: Vec<Input>,
    /// The columns of time stamps, whose parts are among the inputs.
    pub stamps: Vec<Stamps>,
    pub series: Option<Series>,
    pub pca: Option<Projection>,
    pub output: Output,
    /// The columns that put the rows of a series in order.
    pub clock: Vec<String>,
    pub layout: Layout,
    /// The training file's own marks for a missing cell.
    pub missing: Vec<String>,
    pub weighing: Option<Weighing>,
    /// A row may lack some of its targets, and `>90` in one is a limit and not a value.
    pub takes_partial_targets: bool,
}

impl Codec {
    /// What its output asks of a net.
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

    /// What a model of a series is fitted for; None for a table.
    pub fn aim(&self) -> Option<Aim> {
        self.series.as_ref().map(|series| series.aim)
    }

    /// Whether its model keeps its own past, so that a row has no answer by itself.
    pub fn is_sequential(&self) -> bool {
        self.aim().is_some_and(|aim| aim != Aim::NextRow)
    }

    /// The delays at which an input is read; in a table, just 0.
    pub fn delays(&self, input: usize) -> &[usize] {
        self.series.as_ref().and_then(|series| series.delays.get(input)).map_or(&[0], Vec::as_slice)
    }

    /// For each feature before any projection: its place among the undelayed ones, and its delay.
    pub fn feature_taps(&self) -> impl Iterator<Item = Tap> {
        let delays_by_source = self
            .inputs
            .iter()
            .enumerate()
            .flat_map(|(at, input)| std::iter::repeat_n(self.delays(at), input.width()));
        delays_by_source
            .enumerate()
            .flat_map(|(source, delays)| delays.iter().map(move |&delay| Tap { source, delay }))
    }

    /// Each numeric input, with the place of its feature before any delay or projection.
    pub(super) fn numeric_inputs(&self) -> impl Iterator<Item = (usize, &Quantity)> {
        let mut next = 0;
        self.inputs.iter().filter_map(move |input| {
            let feature = next;
            next += input.width();
            Some((feature, input.as_number()?))
        })
    }

    /// The target, if it is of classes.
    pub fn classes(&self) -> Option<&Classes> {
        if let Output::Classes(classes) = &self.output { Some(classes) } else { None }
    }

    /// The numeric targets; none for classes.
    pub fn quantities(&self) -> &[Quantity] {
        if let Output::Numbers(targets) = &self.output { targets } else { &[] }
    }

    /// The labels of the classes, if there are classes.
    pub fn labels(&self) -> Option<&[String]> {
        self.classes().map(|classes| &classes.labels[..])
    }

    /// As [`Classes::coding`].
    pub fn coding(&self) -> Option<(f64, f64)> {
        self.classes()?.coding
    }

    /// The rule from outputs to probabilities and a class, if there is one.
    pub fn class_rule(&self) -> Option<&ClassRule> {
        self.classes()?.rule.as_ref()
    }

    /// Does nothing unless the target is of classes.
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
        let labels = self.labels().ok_or_else(DataError::needs_two_classes)?;
        let mut rule = self.class_rule().cloned().unwrap_or_else(|| ClassRule::plain(labels.len()));
        rule.decide_by(labels, positive, threshold)?;
        self.set_class_rule(rule);
        Ok(())
    }

    /// The columns that the inputs are read from. One of time stamps may give several.
    pub fn input_columns(&self) -> Vec<String> {
        let column = |input: &Input| self.column_of(input).into();
        let mut columns: Vec<String> = self.inputs.iter().map(column).collect();
        columns.dedup();
        columns
    }

    pub(in crate::data) fn column_of<'a>(&'a self, input: &'a Input) -> &'a str {
        self.calendar_of(input).map_or(input.name(), |(stamps, _)| &stamps.column)
    }

    /// The stamps that an input is a part of, if it is one.
    pub fn calendar_of(&self, input: &Input) -> Option<(&Stamps, CalendarPart)> {
        self.stamps.iter().find_map(|stamps| {
            let part =
                stamps.parts.iter().find(|part| part.named(&stamps.column) == input.name())?;
            Some((stamps, *part))
        })
    }

    /// The names of the inputs, which are those of their columns or such as `hour(time)`.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name().into()).collect()
    }

    /// The net's inputs: `age`, `sex=male`, `y[-1]`, `PC1`.
    pub fn feature_names(&self) -> Vec<String> {
        if let Some(pca) = &self.pca {
            return (1..=pca.components.len()).map(|k| format!("PC{k}")).collect();
        }
        let names: Vec<String> = self.inputs.iter().flat_map(Input::feature_names).collect();
        self.feature_taps().map(|tap| tap.named(&names[tap.source])).collect()
    }

    /// The names of the target columns.
    pub fn target_names(&self) -> Vec<String> {
        let numbers = self.quantities().iter().map(|target| target.name.clone());
        numbers.chain(self.classes().map(|classes| classes.name.clone())).collect()
    }

    /// The columns that rows to be predicted need not have.
    fn optional_names(&self) -> Vec<String> {
        let inputs = self.input_names();
        let mut names = self.target_names();
        names.retain(|name| !inputs.contains(name));
        names.extend(self.weighing.iter().map(|weighing| weighing.column().clone()));
        names
    }

    /// The net's outputs: the targets, or the labels that have an output.
    pub fn output_names(&self) -> Vec<String> {
        match self.labels() {
            Some(labels) => labels[..self.output_count()].to_vec(),
            None => {
                let name = |&at: &usize| format!("{} (second)", self.quantities()[at].name);
                [self.target_names(), self.angles().iter().map(name).collect()].concat()
            }
        }
    }

    /// The number of the net's inputs.
    pub fn feature_count(&self) -> usize {
        self.pca.as_ref().map_or_else(|| self.unprojected_count(), |pca| pca.components.len())
    }

    /// The number of features before they give way to principal components.
    pub(super) fn unprojected_count(&self) -> usize {
        self.inputs
            .iter()
            .enumerate()
            .map(|(at, input)| input.width() * self.delays(at).len())
            .sum()
    }

    /// The number of the net's outputs.
    pub fn output_count(&self) -> usize {
        let of_numbers = self.quantities().len() + self.angles().len();
        self.classes().map_or(of_numbers, Classes::output_count)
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
        if let Some(classes) = self.classes() {
            return classes.decide(outputs);
        }
        self.answers(outputs)
    }

    /// Numeric targets in their own units, on the scale of their stages.
    pub fn encode_targets(&self, values: MatRef<f64>) -> Mat<f64> {
        let targets = self.quantities();
        Mat::from_fn(values.nrows(), values.ncols(), |row, at| {
            targets[at].encode(values[(row, at)])
        })
    }

    /// For classes, a column per label, with each row summing to 1.
    pub fn probabilities(&self, outputs: MatRef<f64>) -> Option<Mat<f64>> {
        Some(self.classes()?.probabilities(outputs))
    }

    /// The inputs, if each is a number and one feature.
    pub fn plain_inputs(&self) -> Option<Vec<Quantity>> {
        let is_plain = self.series.is_none() && self.pca.is_none();
        self.inputs
            .iter()
            .map(|input| input.as_number().filter(|_| is_plain && input.width() == 1).cloned())
            .collect()
    }

    /// Makes each feature of a clipped input a straight function of that input again.
    pub fn undo_clipping(&self, features: &mut Mat<f64>) {
        if self.series.is_some() || self.pca.is_some() {
            return;
        }
        for (feature, number) in self.numeric_inputs() {
            for value in features.col_as_slice_mut(feature) {
                *value = number.unclipped(*value);
            }
        }
    }

    /// By column, the stages before its scaling. Weights can be carried over to another scaling,
    /// but not to another log or clip.
    pub fn stages_before_scaling(&self) -> BTreeMap<String, Vec<Stage>> {
        let numbers = self.inputs.iter().filter_map(Input::as_number);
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
}
