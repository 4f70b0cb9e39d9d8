//! The figures that suit a run or a study, from what the dashboard would show of it.
//!
//! [`RunData::results`] and [`RunData::diagnostics`] list a run's. The function for a figure gives
//! `None` where that figure does not apply.

mod classes;
mod fit;
mod inputs;
mod maps;
mod series;
mod shap;
pub mod study;
pub mod surface;
mod training;
mod weights;

use super::figure::Figure;
use crate::data::stage::Log;
use crate::data::{Dataset, Quantity};
use crate::math::stats::sorted;
use crate::model::Model;
use crate::model::explore::Explorer;
use crate::run::protocol::{AnswerKind, Frame, PerSplit, RunInfo, Snapshot, SplitId};
use crate::show::view::{Axis, extent};

/// More targets than this are left to the table of scores.
pub const MOST_TARGETS: usize = 4;

/// All that a run's figures are made from.
pub struct RunData<'a> {
    pub run_info: &'a RunInfo,
    pub frame: &'a Frame,
    /// A cross-validation's answers, in the place of the validation rows'.
    pub out_of_fold: Option<&'a Snapshot>,
    /// For the maps; none if the model cannot be asked what if.
    pub explorer: Option<&'a Explorer>,
    /// The model with its data, unless that is out of reach.
    pub fitted: Option<(&'a Model, &'a Dataset)>,
    /// Whether the earlier branches are the folds of a cross-validation.
    pub has_folds: bool,
    /// For each numeric target; none where the data is out of reach.
    pub scales: Vec<TargetScale>,
}

/// The kind of axis that a target is drawn on.
#[derive(Clone, Copy, PartialEq)]
pub enum TargetScale {
    Linear,
    Logarithmic,
}

/// Predictions beside the truth, however the model was made.
#[derive(Clone, Copy)]
struct Predictions<'a> {
    targets: &'a [String],
    labels: &'a [String],
    scales: &'a [TargetScale],
    /// Its samples hold every row.
    snapshot: &'a Snapshot,
    /// The splits as titles name them.
    names: PerSplit<&'static str>,
    /// The splits as the CSV files name them.
    keys: PerSplit<&'static str>,
}

impl<'a> RunData<'a> {
    /// Of a run whose data is out of reach.
    pub fn without_data(run_info: &'a RunInfo, frame: &'a Frame) -> Self {
        Self {
            run_info,
            frame,
            out_of_fold: None,
            explorer: None,
            fitted: None,
            has_folds: false,
            scales: Vec::new(),
        }
    }

    /// The figures on how well the model fits. A map or a memory has none.
    pub fn results(&self) -> Vec<Figure> {
        if !self.run_info.loss_kind.is_fit() {
            return Vec::new();
        }
        let predictions = self.predictions();
        let mut figures = match self.run_info.answer_kind {
            AnswerKind::Classification => classes::detection(self).into_iter().map(Some).collect(),
            AnswerKind::Series => vec![series::forecast(self), series::autocorrelation(self)],
            AnswerKind::Regression => vec![fit::curve(self)],
        };
        if predictions.labels.is_empty() {
            figures.extend([
                fit::scatter(predictions),
                fit::intervals(self),
                fit::errors(predictions),
            ]);
        } else {
            figures.extend([classes::confusion(predictions), classes::map(self)]);
        }
        figures.push(inputs::importance(self));
        figures.push(self.fitted.and_then(|(model, data)| shap::summary(model, data)));
        figures.extend(self.targets().map(|(target, _)| inputs::responses(self, target)));
        figures.push(maps::maps(self));
        drawable(figures)
    }

    /// The figures on how training went.
    pub fn diagnostics(&self) -> Vec<Figure> {
        drawable([training::loss(self), training::state(self), weights::maps(self)])
    }

    fn targets(&self) -> impl Iterator<Item = (usize, &str)> {
        self.predictions().targets()
    }

    fn predictions(&self) -> Predictions<'_> {
        let RunInfo { targets, labels, .. } = self.run_info;
        let (snapshot, names, keys) = match self.out_of_fold {
            Some(snapshot) => (snapshot, ["out-of-fold"; 3].into(), ["folds"; 3].into()),
            None => (
                &*self.frame.snapshot,
                PerSplit::from_fn(SplitId::word),
                PerSplit::from_fn(SplitId::key),
            ),
        };
        Predictions { targets, labels, scales: &self.scales, snapshot, names, keys }
    }
}

impl<'a> Predictions<'a> {
    /// Those that get figures, each with its place.
    fn targets(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.targets.iter().map(String::as_str).enumerate().take(MOST_TARGETS)
    }

    fn scale(self, target: usize) -> TargetScale {
        self.scales.get(target).copied().unwrap_or(TargetScale::Linear)
    }
}

impl TargetScale {
    /// Logarithmic for each target that spans decades, as the fit would judge that.
    pub fn all(data: &Dataset) -> Vec<Self> {
        let scale = |(at, target): (usize, &Quantity)| {
            let values = sorted(data.train.actual.col(at).iter().copied());
            let spans_decades = target.min > 0.0 && (target.is_logged() || Log::suits(&values));
            if spans_decades { Self::Logarithmic } else { Self::Linear }
        };
        data.codec.quantities().iter().enumerate().map(scale).collect()
    }

    /// An axis that holds these values of the target.
    fn axis(self, values: impl IntoIterator<Item = f64>, ticks: usize) -> Option<Axis> {
        match self {
            Self::Linear => Some(padded(extent(values)?, ticks)),
            Self::Logarithmic => log_axis(values.into_iter(), ticks),
        }
    }
}

fn drawable(figures: impl IntoIterator<Item = Option<Figure>>) -> Vec<Figure> {
    figures.into_iter().flatten().filter(|figure| !figure.panels.is_empty()).collect()
}

/// An axis on whose ends no point lies.
fn padded((low, high): (f64, f64), ticks: usize) -> Axis {
    let margin = (high - low) * 0.04;
    Axis::linear((low - margin, high + margin), ticks)
}

/// The name of a figure that there is one of for each target.
fn numbered(name: &str, target: usize, targets: usize) -> String {
    if targets > 1 { format!("{name}-{}", target + 1) } else { name.into() }
}

/// A logarithmic axis, unless no value is above 0.
fn log_axis(values: impl Iterator<Item = f64>, ticks: usize) -> Option<Axis> {
    let values: Vec<f64> = values.collect();
    match extent(values.iter().copied().filter(|&value| value > 0.0)) {
        Some(range) => Some(Axis::logarithmic(range, ticks)),
        None => extent(values).map(|(low, _)| Axis::rounded((low, 1.0), ticks)),
    }
}
