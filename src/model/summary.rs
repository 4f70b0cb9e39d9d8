//! `summary.json`, and what `--json` prints. These types fix its fields and their order.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::{
    Assessment, BaselineKind, Comparison, Coverage, Detection, FoldScores, FreeRun, Influence,
    Line, Metrics, Model, Rolling, Score,
};
use crate::data::{Aim, Codec, Dataset, Note, SplitBy, SplitId};
use crate::math::stats::{mean, standard_deviation};

/// A larger table of confusions would dwarf the rest.
const MOST_CLASSES_IN_TABLE: usize = 100;

/// The whole of `summary.json`. `Training` holds the fields that tell how the model was found.
#[derive(Serialize)]
pub struct Summary<Training> {
    pub run: String,
    #[serde(flatten)]
    pub training: Training,
    pub inputs: Vec<String>,
    pub targets: Vec<String>,
    pub target_guessed: bool,
    pub split: SplitSummary,
    pub metrics: MetricsBySplit,
    baselines: BaselineSummaries,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<IntervalSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub free_run: Option<MetricsSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling: Option<Rolling>,
    pub verdict: Vec<String>,
    pub notes: Vec<String>,
}

/// How the scored rows were parted from the others.
#[derive(Serialize)]
pub struct SplitSummary {
    pub by: SplitBy,
    pub group: Option<String>,
}

/// How the intervals fared on the test rows, as means over the targets.
#[derive(Serialize)]
pub struct IntervalSummary {
    level: f64,
    rows: usize,
    coverage: f64,
    mean_width: f64,
}

impl IntervalSummary {
    fn of(coverage: &Coverage) -> Self {
        Self {
            level: coverage.level,
            rows: coverage.rows,
            coverage: mean((0..coverage.held.len()).map(|target| coverage.share(target))),
            mean_width: mean(coverage.mean_width.iter()),
        }
    }
}

/// The model's metrics on each split that has rows.
#[derive(Serialize)]
pub struct MetricsBySplit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train: Option<MetricsSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validation: Option<MetricsSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<MetricsSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<FoldSummary>,
}

type BaselineSummaries = BTreeMap<BaselineKind, MetricsSummary>;

/// [`Metrics`] under the names of their targets and classes.
#[derive(Serialize)]
pub struct MetricsSummary {
    pub rows: usize,
    #[serde(flatten)]
    figures: Option<Figures>,
    /// The learner's own loss by its name, where that is not among the figures.
    #[serde(flatten)]
    pub loss: BTreeMap<&'static str, Option<f64>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figures {
    /// With several targets these are means over them, but for the largest error, and `targets`
    /// has each one's own.
    Numbers {
        mse: f64,
        rmse: f64,
        mae: f64,
        mape: Option<f64>,
        max_error: f64,
        r2: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        relative_error: Option<f64>,
        #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
        targets: Vec<(String, MetricsSummary)>,
    },
    Classes {
        accuracy: f64,
        log_loss: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        positive: Option<String>,
        #[serde(flatten)]
        detection: Option<Detection>,
        #[serde(serialize_with = "as_object")]
        recall: Vec<(String, Option<f64>)>,
        labels: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        confusion: Option<Vec<Vec<usize>>>,
    },
}

/// The metrics of a cross-validation, over all its answers together.
#[derive(Serialize)]
pub struct FoldSummary {
    #[serde(flatten)]
    pooled: MetricsSummary,
    folds: usize,
    repeats: usize,
    /// How each figure varies between the folds.
    spread: BTreeMap<&'static str, BetweenFolds>,
    baselines: BaselineSummaries,
}

/// The mean and the standard deviation of one figure over the folds.
#[derive(Serialize)]
struct BetweenFolds {
    mean: f64,
    sd: f64,
}

/// What `evaluate --json` prints.
#[derive(Serialize)]
pub struct EvaluationSummary {
    #[serde(flatten)]
    scores: MetricsSummary,
    /// How many of the rows the weights have met, if the model says.
    rows_met: Option<usize>,
    split: SplitSummary,
    baselines: BaselineSummaries,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Influence>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    free_run: Option<MetricsSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling: Option<Rolling>,
}

/// Writes pairs as a JSON object, in their own order.
fn as_object<S: Serializer, T: Serialize>(pairs: &[(String, T)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl<Training> Summary<Training> {
    /// The summary of the run called `run`.
    pub fn new(
        run: &str,
        training: Training,
        data: &Dataset,
        assessment: &Assessment,
        verdict: &[Line],
        notes: &[Note],
    ) -> Self {
        let codec = &data.codec;
        let [train, validation, test] = SplitId::ALL.map(|split| {
            let scores = MetricsSummary::of(assessment.metrics[split].as_ref()?, codec);
            // Without targets no row is scored, but they are still counted.
            Some(MetricsSummary { rows: scores.rows.max(data.splits()[split].rows()), ..scores })
        });
        let folds = assessment.folds.as_ref().map(|folds| FoldSummary::of(folds, codec));
        Self {
            run: run.into(),
            training,
            inputs: codec.input_columns(),
            targets: codec.target_names(),
            target_guessed: data.report.target_guessed,
            split: SplitSummary {
                by: data.held_out.by,
                group: data.held_out.group().map(Into::into),
            },
            metrics: MetricsBySplit { train, validation, test, folds },
            baselines: baseline_summaries(assessment.decisive(), codec),
            interval: assessment.coverage.as_ref().map(IntervalSummary::of),
            free_run: free_run_summary(codec, &assessment.comparison, assessment.free_run.as_ref()),
            rolling: assessment.rolling.clone(),
            verdict: verdict.iter().map(|line| line.text.clone()).collect(),
            notes: notes.iter().map(|note| note.text.clone()).collect(),
        }
    }
}

impl EvaluationSummary {
    /// The summary of a model's `comparison` on rows from another file.
    pub fn new(
        model: &Model,
        comparison: &Comparison,
        rows_met: Option<usize>,
        free_run: Option<&FreeRun>,
    ) -> Self {
        Self {
            scores: MetricsSummary::of(&comparison.metrics, &model.codec),
            rows_met,
            split: SplitSummary { by: SplitBy::Given, group: None },
            baselines: baseline_summaries(comparison, &model.codec),
            inputs: None,
            free_run: free_run_summary(&model.codec, comparison, free_run),
            rolling: None,
        }
    }
}

fn free_run_summary(
    codec: &Codec,
    comparison: &Comparison,
    free_run: Option<&FreeRun>,
) -> Option<MetricsSummary> {
    // A simulator's ordinary score is that of its free run.
    let is_simulator = codec.aim() == Some(Aim::FreeRun);
    let metrics = if is_simulator { &comparison.metrics } else { &free_run?.metrics };
    Some(MetricsSummary::of(metrics, codec))
}

fn baseline_summaries(comparison: &Comparison, codec: &Codec) -> BaselineSummaries {
    comparison
        .baselines
        .iter()
        .map(|rival| (rival.kind, MetricsSummary::of(&rival.metrics, codec)))
        .collect()
}

impl MetricsSummary {
    fn of(metrics: &Metrics, codec: &Codec) -> Self {
        let figures = match metrics {
            Metrics::Numbers(scores) if scores.is_empty() => None,
            Metrics::Numbers(scores) => Some(Figures::of_numbers(scores, codec)),
            Metrics::Classes(score) => {
                let labels = codec.labels().unwrap_or_default();
                let recalls = (0..labels.len()).map(|class| score.confusion.recall(class));
                let is_small = labels.len() <= MOST_CLASSES_IN_TABLE;
                Some(Figures::Classes {
                    accuracy: score.accuracy,
                    log_loss: score.log_loss,
                    positive: score.detection.as_ref().map(|found| labels[found.class].clone()),
                    detection: score.detection.clone(),
                    recall: labels.iter().cloned().zip(recalls).collect(),
                    labels: labels.into(),
                    confusion: is_small.then(|| score.confusion.0[..labels.len()].into()),
                })
            }
        };
        Self { rows: metrics.rows(), figures, loss: BTreeMap::new() }
    }

    /// The figures that one number can stand for, by name.
    fn headline_figures(&self) -> Vec<(&'static str, Option<f64>)> {
        match self.figures {
            Some(Figures::Numbers { mse, rmse, mae, mape, r2, .. }) => vec![
                ("mse", Some(mse)),
                ("rmse", Some(rmse)),
                ("mae", Some(mae)),
                ("mape", mape),
                ("r2", r2),
            ],
            Some(Figures::Classes { accuracy, log_loss, ref detection, .. }) => {
                let mut figures = vec![("accuracy", Some(accuracy)), ("log_loss", Some(log_loss))];
                if let Some(detection) = detection {
                    figures.extend([
                        ("auc", detection.auc),
                        ("brier", Some(detection.brier)),
                        ("sensitivity", detection.sensitivity),
                        ("specificity", detection.specificity),
                    ]);
                }
                figures
            }
            None => Vec::new(),
        }
    }

    /// Adds the learner's own loss, unless a figure of that name is there already.
    pub fn add_loss(&mut self, name: &'static str, loss: Option<f64>) {
        if self.headline_figures().iter().all(|(known, _)| *known != name) {
            self.loss.insert(name, loss);
        }
    }
}

impl Figures {
    fn of_numbers(scores: &[Score], codec: &Codec) -> Self {
        let over_targets = |figure: fn(&Score) -> Option<f64>| {
            scores.iter().map(figure).collect::<Option<Vec<f64>>>().map(mean)
        };
        let mut targets = Vec::new();
        if scores.len() > 1 {
            let each = scores
                .iter()
                .map(|&score| MetricsSummary::of(&Metrics::Numbers(vec![score]), codec));
            targets.extend(codec.target_names().into_iter().zip(each));
        }
        let mse = mean(scores.iter().map(|score| score.mse));
        Self::Numbers {
            mse,
            rmse: mse.sqrt(),
            mae: mean(scores.iter().map(|score| score.mae)),
            mape: over_targets(|score| score.mape),
            max_error: scores.iter().map(|score| score.max_error).fold(f64::NAN, f64::max),
            r2: over_targets(|score| score.r2),
            relative_error: over_targets(|score| score.relative_error),
            targets,
        }
    }
}

impl FoldSummary {
    fn of(folds: &FoldScores, codec: &Codec) -> Self {
        let mut by_figure = BTreeMap::<_, Vec<f64>>::new();
        for metrics in &folds.each {
            for (name, value) in MetricsSummary::of(metrics, codec).headline_figures() {
                by_figure.entry(name).or_default().extend(value);
            }
        }
        Self {
            pooled: MetricsSummary {
                rows: folds.rows(),
                ..MetricsSummary::of(&folds.pooled.metrics, codec)
            },
            folds: folds.folds,
            repeats: folds.repeats,
            spread: by_figure
                .into_iter()
                .map(|(name, values)| (name, BetweenFolds::of(&values)))
                .collect(),
            baselines: baseline_summaries(&folds.pooled, codec),
        }
    }
}

impl BetweenFolds {
    fn of(values: &[f64]) -> Self {
        Self { mean: mean(values), sd: standard_deviation(values) }
    }
}
