//! What a model and its baselines answered for the same rows, their metrics, and which leads are
//! clear.

use std::cmp::Ordering;

use faer::Mat;

use super::baseline::{Baselines, constant, persistence};
use super::detection::Cases;
use super::significance::SignFlipTest;
use super::{BaselineKind, DetectionCurves, Metrics, Model, Predictions, Quadratic, Truth};
use crate::data::{Codec, Dataset, Encoded, Part};
use crate::learn::auto::Library;
use crate::learn::loss_for;
use crate::math::linalg::stacked;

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
        let truth = self.truth(codec);
        let actual = truth.actual;
        let targets = || 0..actual.ncols();
        let test = SignFlipTest::new(&self.units, is_in_order);
        let leads = |one: &Predictions, other: &Predictions, target: usize| {
            let loss = |prediction: &Predictions, row| truth.row_loss(prediction, row, target);
            test.is_significant(|row| truth.weight(row) * (loss(other, row) - loss(one, row)))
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
        Metrics::in_full(self.truth(codec), prediction, &self.units)
    }

    fn truth<'a>(&'a self, codec: &'a Codec) -> Truth<'a> {
        Truth { codec, actual: self.actual.as_ref(), weights: self.weights.as_deref() }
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

    /// The loss of the mean, or of the commonest class.
    pub(super) fn constant_loss(&self, target: usize) -> f64 {
        let constant = self.baselines.iter().find(|rival| rival.kind.is_constant());
        constant.map_or(f64::NAN, |constant| constant.metrics.loss(target))
    }

    /// Of so many targets, those of which the most is left unlearnt come first.
    pub(super) fn worst_first(&self, targets: usize) -> Vec<usize> {
        let left = |&target: &usize| match self.constant_loss(target) {
            to_learn if to_learn > 0.0 => self.metrics.loss(target) / to_learn,
            _ => 0.0,
        };
        let mut order: Vec<usize> = (0..targets).collect();
        order.sort_by(|a, b| left(b).total_cmp(&left(a)));
        order
    }

    /// Whether the model is ahead of every baseline, if only by chance, or makes no error.
    pub(super) fn beats_all(&self, target: usize) -> bool {
        self.metrics.error(target) == 0.0
            || self.baselines.iter().all(|rival| self.compare_loss(rival, target).is_lt())
    }
}

/// The true targets of some rows, beside every prediction of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    /// Each row's line in its file.
    pub lines: Vec<u32>,
    /// Each row's unit, as in [`Part::units`].
    pub units: Vec<u32>,
    pub actual: Mat<f64>,
    /// As in [`Part::score_weights`].
    pub weights: Option<Vec<f64>>,
    pub model: Predictions,
    pub baselines: Vec<(BaselineKind, Predictions)>,
}

impl Answers {
    /// The answers for a part that a model has `predicted`.
    pub(super) fn of_part(part: &Part, predicted: Predictions, baselines: &Baselines) -> Self {
        Self {
            lines: part.lines.clone(),
            units: part.units.clone(),
            actual: part.actual.clone(),
            weights: part.score_weights.clone(),
            model: predicted,
            baselines: baselines.predict(part),
        }
    }

    /// The answers for rows from another file; None if it lacks the targets.
    pub(super) fn of_new_rows(
        model: &Model,
        rows: &Encoded,
        weights: Option<Vec<f64>>,
    ) -> Option<Self> {
        let actual = rows.actual.clone()?;
        let truth =
            Truth { codec: &model.codec, actual: actual.as_ref(), weights: weights.as_deref() };
        let mut baselines = vec![constant(truth, actual.nrows())];
        baselines.extend(persistence(&model.codec, rows.history.as_ref()));
        Some(Self {
            lines: rows.lines.clone(),
            units: (0..actual.nrows() as u32).collect(),
            actual,
            weights,
            model: model.predict_rows(rows),
            baselines,
        })
    }

    /// A blend's answers for the rows that each of its folds held out.
    ///
    /// No row had a say in its own answer, so these score the blend as new rows would, but for its
    /// having only one member of each recipe.
    pub fn of_blend(library: &Library, data: &Dataset) -> Vec<Self> {
        let blend = library.blend(data.codec.feature_count(), loss_for(&data.codec));
        let decode = |outputs: Mat<f64>| Predictions::decode(blend.finish(outputs), &data.codec);
        let outputs = library.out_of_fold(data).into_iter().zip(library.answers_of(0));
        let of_fold = |(rows, (blended, linear)): (&Vec<usize>, _)| {
            let part = data.train.select(rows);
            let mut baselines = vec![
                constant(Truth::of(&data.codec, &data.train), part.rows()),
                (BaselineKind::Linear, decode(linear)),
            ];
            let others = (0..data.train.rows()).filter(|row| !rows.contains(row));
            if let Some(quadratic) = Quadratic::fit(data, others.map(|row| (&data.train, row))) {
                baselines.push((BaselineKind::Quadratic, quadratic.predict(&data.codec, &part)));
            }
            baselines.extend(persistence(&data.codec, part.history.as_ref()));
            let Part { lines, units, actual, score_weights: weights, .. } = part;
            Self { lines, units, actual, weights, model: decode(blended), baselines }
        };
        library.folds.iter().zip(outputs).map(of_fold).collect()
    }

    fn baseline(&self, kind: BaselineKind) -> Option<&Predictions> {
        self.baselines.iter().find(|(known, _)| *known == kind).map(|(_, prediction)| prediction)
    }

    /// The rows of several, one below the other, with the baselines that all of them have.
    pub fn stacked(all: &[&Self]) -> Self {
        let mut baselines = Vec::new();
        let of_first = all.first().into_iter().flat_map(|first| &first.baselines);
        for &(kind, _) in of_first {
            let predictions: Option<Vec<_>> = all.iter().map(|one| one.baseline(kind)).collect();
            if let Some(predictions) = predictions {
                baselines.push((kind, Predictions::stacked(&predictions)));
            }
        }
        let weights: Option<Vec<_>> = all.iter().map(|one| one.weights.as_deref()).collect();
        let actuals: Vec<_> = all.iter().map(|one| &one.actual).collect();
        let predictions: Vec<_> = all.iter().map(|one| &one.model).collect();
        Self {
            lines: all.iter().flat_map(|one| one.lines.iter().copied()).collect(),
            units: all.iter().flat_map(|one| one.units.iter().copied()).collect(),
            actual: stacked(&actuals),
            weights: weights.map(|each| each.concat()),
            model: Predictions::stacked(&predictions),
            baselines,
        }
    }
}
