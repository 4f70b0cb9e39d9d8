//! A model beside its baselines on the same rows: their metrics, and which leads are clear.

use std::cmp::Ordering;

use super::detection::Cases;
use super::significance::SignFlipTest;
use super::{Answers, BaselineKind, DetectionCurves, Metrics, Predictions};
use crate::data::Codec;

/// A model whose loss is within this share of a baseline's ties with it.
const TIE: f64 = 1e-3;

/// The scores of some [`Answers`].
#[derive(Clone)]
pub struct Comparison {
    /// The model's own.
    pub metrics: Metrics,
    pub baselines: Vec<ScoredBaseline>,
    /// For each target, whether the model or any baseline does clearly better than a constant.
    pub has_signal: Vec<bool>,
    /// Of two classes.
    pub curves: Option<DetectionCurves>,
}

/// A baseline, scored on the same rows as the model.
#[derive(Clone)]
pub struct ScoredBaseline {
    pub kind: BaselineKind,
    pub metrics: Metrics,
    /// For each target, whether the model's lead is more than chance.
    pub clearly_beaten: Vec<bool>,
    /// For each target, whether this baseline's lead is.
    pub clearly_ahead: Vec<bool>,
}

impl Answers {
    /// Scores the model and its baselines. `is_in_order` tells that the units follow one another in
    /// time.
    pub fn compare(&self, codec: &Codec, is_in_order: bool) -> Comparison {
        let actual = self.actual.as_ref();
        let targets = || 0..actual.ncols();
        let test = SignFlipTest::new(&self.units, is_in_order);
        let leads = |one: &Predictions, other: &Predictions, target: usize| {
            let loss = |prediction: &Predictions, row| prediction.row_loss(actual, row, target);
            test.is_significant(|row| loss(other, row) - loss(one, row))
        };
        // Where a record drifts, any guess may happen to lie nearer than the mean for a whole
        // stretch. Only following the stretch's own ups and downs shows skill.
        let shows_skill = |metrics: &Metrics, target: usize| match metrics {
            Metrics::Numbers(scores) if is_in_order => scores[target].r2.is_some_and(|r2| r2 > 0.0),
            _ => true,
        };

        let metrics = self.metrics_of(&self.model, codec);
        let mut baselines = Vec::new();
        for (kind, rival) in &self.baselines {
            let is_beaten =
                |target| shows_skill(&metrics, target) && leads(&self.model, rival, target);
            baselines.push(ScoredBaseline {
                kind: *kind,
                metrics: self.metrics_of(rival, codec),
                clearly_beaten: targets().map(is_beaten).collect(),
                clearly_ahead: targets().map(|target| leads(rival, &self.model, target)).collect(),
            });
        }

        let mut predictors = vec![(&self.model, &metrics)];
        for ((_, prediction), scored) in self.baselines.iter().zip(&baselines) {
            predictors.push((prediction, &scored.metrics));
        }
        let constant = self.baselines.iter().find(|(kind, _)| kind.is_constant());
        let has_signal = |target: usize| {
            let Some((_, constant)) = constant else { return false };
            predictors.iter().any(|(prediction, metrics)| {
                shows_skill(metrics, target) && leads(prediction, constant, target)
            })
        };
        let has_signal = targets().map(has_signal).collect();

        let cases = Cases::of(codec, actual, &self.model, &self.units);
        let curves = cases.as_ref().and_then(DetectionCurves::of);
        Comparison { metrics, baselines, has_signal, curves }
    }

    /// The metrics of one prediction of these rows.
    pub(super) fn metrics_of(&self, prediction: &Predictions, codec: &Codec) -> Metrics {
        Metrics::in_full(codec, self.actual.as_ref(), prediction, &self.units)
    }
}

impl Comparison {
    /// Whether the model's loss is less than a baseline's, level with it or greater. NaN is greater
    /// than any.
    pub(super) fn compare_loss(&self, rival: &ScoredBaseline, target: usize) -> Ordering {
        let loss = self.metrics.loss(target);
        let rival = rival.metrics.loss(target);
        if (loss - rival).abs() <= TIE * rival {
            return Ordering::Equal;
        }
        loss.partial_cmp(&rival).unwrap_or(Ordering::Greater)
    }

    /// Whether the model is ahead of every baseline, if only by chance, or makes no error.
    pub(super) fn beats_all(&self, target: usize) -> bool {
        self.metrics.error(target) == 0.0
            || self.baselines.iter().all(|rival| self.compare_loss(rival, target).is_lt())
    }
}
