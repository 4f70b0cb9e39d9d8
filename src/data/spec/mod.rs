//! What the user says about the data: where it is, how to read it and what to make of it.

mod series;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::column::kind::GivenKind;
use super::error::check_share;
use super::limits::LARGEST;
use super::schema::{Question, Schema, Task};
use super::stage::{Stage, Transform};
use super::{
    DataError, Fold, Group, InputLags, Lags, ReadOptions, Scale, Source, Split, Weighing,
    bare_option,
};
use crate::stored;

/// How much the rows of each class count in the loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClassWeights {
    /// Every class counts as much as any other, however few its rows.
    Balanced,
    /// A weight by label; 1 for the labels not named.
    Given(BTreeMap<String, f64>),
}

/// What is done to a numeric target before it is scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetTransform {
    /// The target is only scaled, and its predictions have no bounds.
    None,
    Log,
}

/// What becomes of a row with a cell far beyond all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OutlierRule {
    Keep,
    Drop,
}

/// The `data` part of a scenario. What is absent is chosen from the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataSpec {
    pub source: Source,
    /// Test rows that come apart from the main table.
    #[serde(default)]
    pub test: Option<Source>,
    /// Holds out rows only to stop on: whoever asks for that scores the model for themselves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_test_rows: bool,
    /// Rows with no target, to predict once training ends.
    #[serde(default)]
    pub unknowns: Option<Source>,
    #[serde(default)]
    pub read: ReadOptions,
    /// Columns by name, by number from 1 or by a range of numbers, as are `inputs` and `ignore`.
    #[serde(default)]
    pub target: Vec<String>,
    #[serde(default)]
    pub inputs: Vec<String>,
    #[serde(default)]
    pub ignore: Vec<String>,
    /// By column, a kind in place of that which would be guessed.
    #[serde(default, rename = "as", skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, GivenKind>,
    /// Inputs that the net does not get. They still tell which rows are copies, so that the split
    /// is the same with them and without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub switched_off: Vec<String>,
    #[serde(default)]
    pub task: Option<Task>,
    #[serde(default)]
    pub lags: Option<Lags>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub input_lags: Vec<InputLags>,
    /// Fit for the free run from the inputs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulate: bool,
    /// Forecast so many rows ahead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub horizon: Option<usize>,
    /// The number of rows in a season; 1 for none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub season: Option<usize>,
    /// The most missing rows on end that a series is carried across.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bridge: Option<usize>,
    /// Whether a series' model, once scored, learns from the held-out rows too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refit: Option<bool>,
    #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// Whether a small table that has no `split` gives up no rows to stop on, nor to test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit_all_rows: Option<bool>,
    /// Whether a wide table keeps only the few inputs that matter, if few do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<bool>,
    /// Makes this the data of one fold of a cross-validation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<Fold>,
    #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
    pub target_transform: Option<TargetTransform>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outliers: Option<OutlierRule>,
    #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
    /// As `scale`, when absent.
    #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
    pub target_scale: Option<Scale>,
    /// The share of the variance to keep, or from 1 up the number of components.
    #[serde(default)]
    pub pca: Option<f64>,
    /// The (off, on) values that stand for classes under squared error.
    #[serde(default)]
    pub coding: Option<(f64, f64)>,
    #[serde(default)]
    pub class_weights: Option<ClassWeights>,
    /// The column that tells how much each row counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
    /// The column of each target's standard deviation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sigma: Option<String>,
    /// The inputs that the answer never falls with, and those that it never rises with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub increasing: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decreasing: Vec<String>,
    /// Of two classes, the one to detect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The probability from which a row is taken for the positive class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The share of the positive class to find, which then chooses the threshold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<f64>,
    /// The inputs are also the targets.
    #[serde(default)]
    pub autoencode: bool,
    /// Keeps the inputs that never vary, as the pixels of a pattern must be kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_constants: bool,
    /// By column, the stages before the scaling that starting weights were trained behind. They
    /// stand in for any that would be fitted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier_stages: BTreeMap<String, Vec<Stage>>,
    /// The features of starting weights, which a fresh guess follows.
    #[serde(skip)]
    pub earlier_features: Option<Vec<String>>,
    /// Those of formats 1 and 2. The targets have no kinds, gaps or limits, and an answer under a log is
    /// a median. A series has no year, known step or unfinished period. A rare code may be a slip, and a
    /// second name for the groups is an input.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_earlier_rules: bool,
    /// The kind of network needs a value for every target of a row, and fits each as it stands.
    #[serde(skip)]
    pub needs_whole_rows: bool,
    /// What was guessed of the table, once it has been.
    #[serde(
        default,
        serialize_with = "stored::spread_out",
        skip_serializing_if = "Option::is_none"
    )]
    pub schema: Option<Arc<Schema>>,
    /// Format 2 wrote these two into the runs of format 1 that it resumed. They mean nothing now.
    #[serde(default, skip_serializing, rename = "counters_are_ids")]
    pub retired_1: IgnoredAny,
    #[serde(default, skip_serializing, rename = "hashes_projected_inputs")]
    pub retired_2: IgnoredAny,
}

impl DataSpec {
    /// A spec that leaves everything to be chosen from the data.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            test: None,
            no_test_rows: false,
            unknowns: None,
            read: ReadOptions::default(),
            target: Vec::new(),
            inputs: Vec::new(),
            ignore: Vec::new(),
            kinds: BTreeMap::new(),
            switched_off: Vec::new(),
            task: None,
            lags: None,
            input_lags: Vec::new(),
            simulate: false,
            horizon: None,
            season: None,
            bridge: None,
            refit: None,
            split: None,
            group: None,
            fit_all_rows: None,
            screen: None,
            fold: None,
            target_transform: None,
            outliers: None,
            scale: None,
            target_scale: None,
            pca: None,
            coding: None,
            class_weights: None,
            weights: None,
            sigma: None,
            increasing: Vec::new(),
            decreasing: Vec::new(),
            positive: None,
            threshold: None,
            sensitivity: None,
            autoencode: false,
            keep_constants: false,
            earlier_stages: BTreeMap::new(),
            earlier_features: None,
            follows_earlier_rules: false,
            needs_whole_rows: false,
            schema: None,
            retired_1: IgnoredAny,
            retired_2: IgnoredAny,
        }
    }

    /// How to read its source: as its schema says, if that is of the very same file.
    pub fn reading(&self) -> ReadOptions {
        self.read.clone().knowing(self.schema.as_ref().map(|schema| schema.file.clone()))
    }

    /// Whether a share of the main table may be held out for testing.
    pub(super) fn has_test_share(&self) -> bool {
        self.test.is_none() && !self.no_test_rows
    }

    /// How the rows are weighed, if they are.
    pub fn weighing(&self) -> Option<Weighing> {
        self.weights.clone().map(Weighing::Weights).or(self.sigma.clone().map(Weighing::Sigma))
    }

    /// Whether the starting weights read a feature of this name; None if there are none.
    pub(super) fn had_feature(&self, name: &str) -> Option<bool> {
        Some(self.earlier_features.as_ref()?.iter().any(|feature| feature == name))
    }

    /// Whether a row may lack some of its targets, or have only a limit for one.
    pub(super) fn takes_partial_targets(&self) -> bool {
        !(self.follows_earlier_rules
            || self.needs_whole_rows
            || self.is_series()
            || self.autoencode)
    }

    /// Whether the answer must rise or fall with some input.
    pub fn has_trends(&self) -> bool {
        !self.increasing.is_empty() || !self.decreasing.is_empty()
    }

    /// Whether an answer under a log is raised from the median to the mean.
    pub fn answers_means(&self) -> bool {
        !self.follows_earlier_rules && !self.is_series()
    }

    /// All of it that a schema depends on, beside the file.
    pub(super) fn question(&self) -> Question {
        Question {
            target: self.target.clone(),
            inputs: self.inputs.clone(),
            ignore: self.ignore.clone(),
            kinds: self.kinds.clone(),
            task: self.task,
            group: self.group.clone(),
            split_column: self.split.as_ref().and_then(Split::column).cloned(),
            weighing: self.weighing(),
            is_split_by_time: self.split.as_ref().is_some_and(Split::is_by_time),
            is_series: self.is_series(),
            autoencode: self.autoencode,
            keep_constants: self.keep_constants,
            keep_outliers: self.outliers == Some(OutlierRule::Keep),
        }
    }

    /// The paths of those of its sources that are files.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sources = [Some(&mut self.source), self.test.as_mut(), self.unknowns.as_mut()];
        sources.into_iter().flatten().flat_map(Source::paths_mut)
    }

    /// Pins what format 1 did without saying, so that a run or a study of that format finds its
    /// rows split and encoded as they were.
    pub fn migrate_from_format_1(&mut self) {
        self.group.get_or_insert(Group::None);
        self.target_transform.get_or_insert(TargetTransform::None);
        self.outliers.get_or_insert(OutlierRule::Keep);
        if self.is_series() {
            self.bridge.get_or_insert(0);
        }
        let scale = *self.scale.get_or_insert(Scale::Std);
        self.target_scale.get_or_insert(scale);
    }

    /// For the spec of a stored run or study. One with no schema is of format 1 or 2.
    pub fn pin_earlier_rules(&mut self) {
        self.follows_earlier_rules |= self.schema.is_none();
    }

    /// Refuses the settings that no table could satisfy.
    pub fn check(&self) -> Result<(), DataError> {
        self.split.iter().try_for_each(Split::check)?;
        self.fold.iter().try_for_each(Fold::check)?;
        self.kinds.values().try_for_each(GivenKind::check)?;
        if !self.earlier_stages.values().all(|stages| stages.is_sound()) {
            return Err(DataError::setting("earlier_stages make no sense", "leave them out"));
        }
        self.scale.iter().chain(&self.target_scale).try_for_each(Scale::check)?;
        self.class_weights.iter().try_for_each(ClassWeights::check)?;
        if self.weights.is_some() && self.sigma.is_some() {
            return Err(DataError::setting(
                "--weights and --sigma both weigh the rows",
                "keep one",
            ));
        }
        if let Some(weighing) = self.weighing().filter(|_| self.is_series()) {
            let problem = format!("{} is for a table, not a series", weighing.flag());
            return Err(DataError::setting(problem, "leave it out"));
        }
        if self.has_trends() && (self.is_series() || self.pca.is_some()) {
            let problem = "--increasing and --decreasing go with neither a series nor --pca";
            return Err(DataError::setting(problem, "drop one of them"));
        }
        if let Some(share) = self.sensitivity {
            check_share("--sensitivity", share)?;
            if self.threshold.is_some() {
                let way_out = "leave out either it or --threshold";
                return Err(DataError::setting("--sensitivity chooses the threshold", way_out));
            }
        }
        if let Some(pca) = self.pca
            && !(pca > 0.0 && (pca < 1.0 || pca.fract() == 0.0))
        {
            let allowed = "a share of the variance such as 0.95, or a number of components";
            return Err(DataError::value("--pca", pca, allowed));
        }
        if let Some((off, on)) = self.coding
            && !(-LARGEST < off && off < on && on < LARGEST)
        {
            let allowed = "the low value and then the high one, such as (0.1, 0.9)";
            return Err(DataError::value("coding", format!("({off:?}, {on:?})"), allowed));
        }
        if matches!(self.group, Some(Group::Column(_)))
            && self.split.as_ref().is_some_and(Split::is_by_time)
            && !self.is_series()
        {
            let problem = "--group holds out new subjects, and --split time later times";
            return Err(DataError::setting(problem, "keep one of them"));
        }
        self.check_series()
    }
}

impl FromStr for TargetTransform {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        match text.trim().to_lowercase().as_str() {
            "log" => Ok(Self::Log),
            "none" => Ok(Self::None),
            _ => Err(DataError::value("--target-transform", text, "log or none")),
        }
    }
}

impl FromStr for OutlierRule {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        match text.trim().to_lowercase().as_str() {
            "keep" => Ok(Self::Keep),
            "drop" => Ok(Self::Drop),
            _ => Err(DataError::value("--outliers", text, "keep or drop")),
        }
    }
}

impl ClassWeights {
    fn check(&self) -> Result<(), DataError> {
        let Self::Given(weights) = self else { return Ok(()) };
        match weights.values().find(|weight| !(1e-9..=1e9).contains(*weight)) {
            Some(weight) => Err(DataError::value("a class weight", weight, "1e-9 to 1e9")),
            None => Ok(()),
        }
    }
}

impl FromStr for ClassWeights {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        if text.trim().eq_ignore_ascii_case("balanced") {
            return Ok(Self::Balanced);
        }
        let pair = |pair: &str| {
            let (label, weight) = pair.rsplit_once('=')?;
            Some((label.trim().to_owned(), weight.trim().parse().ok()?))
        };
        let allowed = "`balanced`, or weights by label such as yes=5,no=1";
        let weights = text.split(',').map(pair).collect::<Option<_>>().map(Self::Given);
        let weights = weights.ok_or_else(|| DataError::value("--class-weights", text, allowed))?;
        weights.check()?;
        Ok(weights)
    }
}
