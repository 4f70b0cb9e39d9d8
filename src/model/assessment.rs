//! A model's errors on each split, beside those of simpler ways to predict.

use faer::Mat;

use super::diagnosis::Diagnosis;
use super::{
    Answers, Baselines, Comparison, Coverage, Metrics, Model, Predictions, Quadratic, Rolling,
    Truth,
};
use crate::data::{Codec, Dataset, Encoded, History, Part, PerSplit, SplitId};

/// All that is measured of a trained model. The verdict and the summary are both told from it.
pub struct Assessment {
    /// Of the training rows, the validation rows, those that a fold scores and the test rows.
    pub predicted: [Predictions; 4],
    /// None for a split that has none.
    pub metrics: PerSplit<Option<Metrics>>,
    /// The last split that has rows, which is the one least used in training.
    pub judged: SplitId,
    /// The model beside its baselines on the judged split.
    pub comparison: Comparison,
    pub folds: Option<FoldScores>,
    /// How the intervals fared on the test rows.
    pub coverage: Option<Coverage>,
    pub free_run: Option<FreeRun>,
    pub rolling: Option<Rolling>,
    pub diagnosis: Diagnosis,
    /// The baseline of that name, for its coefficients.
    pub quadratic: Option<Quadratic>,
}

/// The judged rows of a series, as they come out when predictions are fed back.
pub struct FreeRun {
    /// A column for each target, in its own units.
    pub values: Mat<f64>,
    pub metrics: Metrics,
    /// Whether it ran away, and was held back.
    pub was_held: bool,
}

/// The scores of a cross-validation, in which each answer came from a model that never met its row.
pub struct FoldScores {
    pub folds: usize,
    pub repeats: usize,
    /// Over all the answers together.
    pub pooled: Comparison,
    /// The model's metrics, fold by fold.
    pub each: Vec<Metrics>,
}

impl Assessment {
    /// Scores a model on the data that it was trained on. A cross-validation adds its `folds`.
    pub fn of(model: &Model, data: &Dataset) -> Self {
        let codec = &model.codec;
        let parts = data.splits();
        let in_turn = [&data.train, &data.validation, &data.fold, &data.test];
        let all_predicted = Predictions::of_parts(&model.network, codec, in_turn);
        let [train, validation, _, test] = &all_predicted;
        let predicted = PerSplit::new(train, validation, test);
        let score = |part: &Part, predicted| {
            Metrics::in_full(Truth::of(codec, part), predicted, &part.units)
        };
        let judged = parts.most_held_out(|part| !part.is_empty());
        let (mut metrics, baselines) = rayon::join(
            || {
                PerSplit::from_fn(|split| {
                    (!parts[split].is_empty()).then(|| score(parts[split], predicted[split]))
                })
            },
            || Baselines::fit(data, judged == SplitId::Test),
        );
        let coverage = Coverage::of(model, &data.test, predicted.test);

        let part = parts[judged];
        let answers = Answers::of_part(part, predicted[judged].clone(), &baselines);
        let (answers, rolling) = answers.over_series(model, part.history.as_ref());
        let comparison = answers.compare(codec, data.held_out.is_in_order);
        if rolling.is_some() {
            metrics[judged] = Some(comparison.metrics.clone());
        }
        Self {
            predicted: all_predicted,
            metrics,
            judged,
            comparison,
            folds: None,
            coverage,
            free_run: FreeRun::of(model, part.history.as_ref(), &part.actual),
            rolling,
            diagnosis: Diagnosis::of(model, data, &baselines),
            quadratic: baselines.quadratic,
        }
    }

    /// The comparison that the verdict rests on: the folds', unless there are test rows.
    pub fn decisive(&self) -> &Comparison {
        match &self.folds {
            Some(folds) if self.judged != SplitId::Test => &folds.pooled,
            _ => &self.comparison,
        }
    }

    /// The judged split, as a headline names it.
    pub fn judged_title(&self) -> &'static str {
        PerSplit::new("Training-only", "Validation", "Test")[self.judged]
    }

    /// The rows of [`Self::decisive`], as a sentence names them.
    pub fn decisive_rows(&self) -> &'static str {
        match self.judged {
            SplitId::Train | SplitId::Validation if self.folds.is_some() => "out-of-fold",
            judged => judged.word(),
        }
    }
}

impl FoldScores {
    /// Scores the `answers` of every fold in every repeat.
    pub fn of(answers: &[&Answers], folds: usize, codec: &Codec, is_in_order: bool) -> Self {
        Self {
            folds,
            repeats: answers.len() / folds,
            pooled: Answers::stacked(answers).compare(codec, is_in_order),
            each: answers.iter().map(|fold| fold.metrics_of(&fold.model, codec)).collect(),
        }
    }

    /// The number of different rows, each of which is scored once in every repeat.
    pub fn rows(&self) -> usize {
        self.pooled.metrics.rows() / self.repeats.max(1)
    }
}

impl Answers {
    /// The answers for the rows that one fold of a cross-validation scores.
    pub fn of_fold(model: &Model, data: &Dataset) -> Self {
        let parts = [&data.train, &data.validation, &data.fold];
        let [.., predicted] = Predictions::of_parts(&model.network, &model.codec, parts);
        let answers = Self::of_part(&data.fold, predicted, &Baselines::fit(data, true));
        let (answers, _) = answers.over_series(model, data.fold.history.as_ref());
        answers
    }
}

impl Comparison {
    /// Scores a model on rows from another file. None if no row has its targets.
    pub fn on_new_rows(
        model: &Model,
        rows: &Encoded,
        weights: Option<Vec<f64>>,
    ) -> Option<(Self, Option<Rolling>)> {
        let answers = Answers::of_new_rows(model, rows, weights)?;
        let (answers, rolling) = answers.over_series(model, rows.history.as_ref());
        let comparison = answers.compare(&model.codec, model.codec.series.is_some());
        (comparison.metrics.rows() > 0).then_some((comparison, rolling))
    }
}

impl FreeRun {
    /// None unless the model is of the next row of a series.
    pub fn of(model: &Model, history: Option<&History>, actual: &Mat<f64>) -> Option<Self> {
        let run = model.free_run(history)?;
        let prediction = Predictions::numbers(run.values);
        let metrics = Metrics::of(Truth::unweighted(&model.codec, actual.as_ref()), &prediction);
        Some(Self { values: prediction.values, metrics, was_held: run.first_held.is_some() })
    }
}
