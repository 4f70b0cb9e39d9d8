//! A model's errors on each split, beside those of simpler ways to predict.

use faer::Mat;

use super::baseline::{Baselines, constant};
use super::comparison::{Answers, Comparison};
use super::diagnosis::Diagnosis;
use super::series::Rolling;
use super::{Coverage, Metrics, Model, Prediction};
use crate::data::{Codec, Dataset, Encoded, History};

pub struct Assessment {
    /// For the training, validation and test rows.
    pub metrics: [Option<Metrics>; 3],
    /// Of those three, the least used in training that has rows.
    pub judged: usize,
    /// On the judged split.
    pub comparison: Comparison,
    pub folds: Option<FoldScores>,
    /// On the test rows.
    pub coverage: Option<Coverage>,
    pub free_run: Option<FreeRun>,
    pub rolling: Option<Rolling>,
    pub diagnosis: Diagnosis,
}

/// For a series: the judged rows as they come out when predictions are fed back.
pub struct FreeRun {
    pub values: Mat<f64>,
    pub metrics: Metrics,
    /// Whether it ran away, and was held back.
    pub was_held: bool,
}

/// A cross-validation, in which each answer came from a model that never met its row.
pub struct FoldScores {
    pub folds: usize,
    pub repeats: usize,
    /// Over all the answers together.
    pub pooled: Comparison,
    /// The model's, fold by fold.
    pub each: Vec<Metrics>,
}

impl FoldScores {
    pub fn of(answers: &[&Answers], folds: usize, codec: &Codec, is_in_order: bool) -> Self {
        let score = |fold: &&Answers| {
            Metrics::in_full(codec, fold.actual.as_ref(), &fold.model, &fold.units)
        };
        Self {
            folds,
            repeats: answers.len() / folds,
            pooled: Answers::stacked(answers).compare(codec, is_in_order),
            each: answers.iter().map(score).collect(),
        }
    }

    /// Each is scored once in every repeat.
    pub fn rows(&self) -> usize {
        self.pooled.metrics.rows() / self.repeats.max(1)
    }
}

impl Answers {
    /// For the rows that one fold of a cross-validation scores.
    pub fn of_fold(model: &Model, data: &Dataset) -> Self {
        let parts = [&data.train, &data.validation, &data.fold];
        let [.., predicted] = Prediction::of_parts(&model.network, &model.columns, parts);
        Self {
            lines: data.fold.lines.clone(),
            units: data.fold.units.clone(),
            actual: data.fold.actual.clone(),
            model: predicted,
            baselines: Baselines::fit(data, true).predict(&data.fold),
        }
        .over_series(model, data.fold.history.as_ref())
        .0
    }
}

impl Assessment {
    pub fn of(model: &Model, data: &Dataset) -> Self {
        let codec = &model.columns;
        let parts = data.parts();
        let judged = parts.iter().rposition(|part| !part.is_empty()).unwrap_or(0);
        let part = parts[judged];
        let predicted = Prediction::of_parts(&model.network, codec, parts);
        let mut metrics = [0, 1, 2].map(|at| {
            (!parts[at].is_empty()).then(|| {
                Metrics::in_full(codec, parts[at].actual.as_ref(), &predicted[at], &parts[at].units)
            })
        });

        let coverage = Coverage::of(model, &data.test, &predicted[2]);
        let baselines = Baselines::fit(data, judged == 2);
        let answers = Answers {
            lines: part.lines.clone(),
            units: part.units.clone(),
            actual: part.actual.clone(),
            model: Vec::from(predicted).swap_remove(judged),
            baselines: baselines.predict(part),
        };
        let (answers, rolling) = answers.over_series(model, part.history.as_ref());
        let comparison = answers.compare(codec, data.held_out.is_in_order);
        if rolling.is_some() {
            metrics[judged] = Some(comparison.metrics.clone());
        }
        Self {
            metrics,
            judged,
            comparison,
            folds: None,
            coverage,
            free_run: FreeRun::of(model, part.history.as_ref(), &part.actual),
            rolling,
            diagnosis: Diagnosis::of(model, data, &baselines),
        }
    }

    /// The rows of [`Self::decisive`], as a sentence names them.
    pub fn decisive_rows(&self) -> &'static str {
        match self.judged {
            2 => "test",
            _ if self.folds.is_some() => "out-of-fold",
            1 => "validation",
            _ => "training",
        }
    }

    /// The comparison that the verdict rests on: the folds', unless there are test rows.
    pub fn decisive(&self) -> &Comparison {
        self.folds
            .as_ref()
            .filter(|_| self.judged < 2)
            .map_or(&self.comparison, |folds| &folds.pooled)
    }
}

impl Comparison {
    /// Of rows from another file, if any has its targets.
    pub fn on_new_rows(model: &Model, rows: &Encoded) -> Option<(Self, Option<Rolling>)> {
        let actual = rows.actual.clone()?;
        let mut baselines = vec![constant(&model.columns, actual.as_ref(), actual.nrows())];
        baselines.extend(Prediction::of_persistence(&model.columns, rows.history.as_ref()));
        let answers = Answers {
            lines: rows.lines.clone(),
            units: (0..actual.nrows() as u32).collect(),
            actual,
            model: model.predict_rows(rows),
            baselines,
        };
        let (answers, rolling) = answers.over_series(model, rows.history.as_ref());
        let comparison = answers.compare(&model.columns, model.columns.lags().is_some());
        (comparison.metrics.rows() > 0).then_some((comparison, rolling))
    }
}

impl FreeRun {
    /// None unless the model is of the next row of a series.
    pub fn of(model: &Model, history: Option<&History>, actual: &Mat<f64>) -> Option<Self> {
        let run = model.free_run(history)?;
        let prediction = Prediction { values: run.values, probabilities: None };
        let metrics = Metrics::of(&model.columns, actual.as_ref(), &prediction);
        Some(Self { values: prediction.values, metrics, was_held: run.first_held.is_some() })
    }
}
