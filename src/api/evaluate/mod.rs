//! A model's scores on other rows, and whether they are good enough.

mod checks;

use serde_json::{Value, json};

use super::error::Error;
use super::fit::paragraph;
use super::model::Model;
use super::table::Table;
use super::unfamiliar::UnfamiliarRows;
use crate::data::{self, Encoded, Note, Purpose};
use crate::model::{self, Comparison, Confusion, FreeRun, Influence, Metrics};
use crate::text::{clip, listed, significant};

pub use self::checks::Check;

/// What [`Model::evaluate`] adds to the scores.
#[derive(Clone, Debug, Default)]
pub struct EvaluateOptions {
    /// Each input's permutation importance, and its partial dependence (ALE).
    pub importance: bool,
    /// Figures with the worst value that passes, such as `("rmse", 0.3)` or `("auc", 0.8)`. For
    /// one of several targets, write `TARGET.rmse`.
    pub limits: Vec<(String, f64)>,
    /// A model that this one must be no worse than, by RMSE or by log loss.
    pub against: Option<Model>,
    /// The share by which it may be worse all the same, such as 0.02.
    pub tolerance: f64,
}

/// How a model fares on a table.
#[derive(Clone, Debug)]
pub struct Evaluation {
    verdict: String,
    summary: Value,
    notes: Vec<Note>,
    checks: Vec<Check>,
    confusion: Option<Confusion>,
    /// The most important first.
    influences: Vec<Influence>,
}

impl Evaluation {
    /// The error beside that of simpler ways to predict, in words.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// What `nntop evaluate --json` prints, such as `["rmse"]` or `["accuracy"]`.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// What was made of the rows.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// One for each limit, and one for each target against another model.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// Whether no check failed.
    pub fn has_passed(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }
}

/// The rows of a table that a model is scored on.
struct ScoredRows<'a> {
    model: &'a model::Model,
    table: data::Table,
    rows: Encoded,
    weights: Option<Vec<f64>>,
}

impl<'a> ScoredRows<'a> {
    fn of(model: &'a model::Model, table: &Table) -> Result<Self, Error> {
        let table = table.read(&table.options_for(&model.codec, Purpose::Examples)?)?;
        let mut rows = model.codec.encode(&table)?;
        let mut unfamiliar = UnfamiliarRows::default();
        unfamiliar.add(model, &rows);
        rows.notes.extend(unfamiliar.notes());
        let note = model.keep_rows_to_score(&table, &mut rows);
        rows.notes.extend(note);
        let weights = model.codec.row_weights(&table, &rows.rows)?;
        if let Some(column) = model.codec.weighing.as_ref().map(|weighing| weighing.column()) {
            let column = clip(column, 40);
            rows.notes.push(Note::info(match weights {
                Some(_) => format!("The errors are weighted by `{column}`."),
                None => format!("There is no column `{column}`, so every row counts alike."),
            }));
        }
        Ok(Self { model, table, rows, weights })
    }

    /// How many the weights have met, if the model says.
    fn rows_met(&self) -> Option<usize> {
        if self.model.rows_met.is_unknown() {
            return None;
        }
        let is_met = self.model.rows_met.among(&self.table, &self.model.codec.layout);
        Some(self.rows.rows.iter().filter(|&&row| is_met[row]).count())
    }

    fn lack_targets(&self) -> Error {
        Error::input(format!(
            "{} has no values of {} to score against; `nntop predict` needs none",
            self.table.name(),
            listed(self.model.codec.target_names(), 6)
        ))
    }
}

impl Model {
    /// Scores it on a table that has the targets, as `nntop evaluate` does.
    pub fn evaluate(&self, table: &Table, options: &EvaluateOptions) -> Result<Evaluation, Error> {
        self.check_can_be_scored(options.importance)?;
        let table = &table.repeatable()?;
        let scored = ScoredRows::of(&self.inner, table)?;
        let mut evaluation = score(&scored, options.importance)?;
        for (figure, limit) in &options.limits {
            evaluation.checks.push(checks::within_limit(&evaluation.summary, figure, *limit)?);
        }
        if let Some(rival) = &options.against {
            let rival = ScoredRows::of(&rival.inner, table)?;
            evaluation.checks.extend(checks::no_worse(&scored, &rival, options.tolerance)?);
            evaluation.notes.extend(checks::advantage_note(&rival));
        }
        if !evaluation.checks.is_empty() {
            evaluation.summary["checks"] = json!(evaluation.checks);
            evaluation.summary["passed"] = evaluation.has_passed().into();
        }
        Ok(evaluation)
    }

    fn check_can_be_scored(&self, with_importance: bool) -> Result<(), Error> {
        if self.targets().is_empty() {
            let way_out = "`nntop predict` gives each row's unit and its distance from it";
            return Err(Error::input(format!("a map has no target to be scored on; {way_out}")));
        }
        if with_importance && self.inner.codec.is_sequential() {
            let problem = "shuffling an input would break the series";
            let way_out = "train with and without an input, by --ignore, and compare the scores";
            return Err(Error::input(format!("{problem}; {way_out}")));
        }
        Ok(())
    }
}

fn score(scored: &ScoredRows, with_importance: bool) -> Result<Evaluation, Error> {
    let ScoredRows { model, rows, .. } = scored;
    let actual = rows.actual.as_ref().ok_or_else(|| scored.lack_targets())?;
    let (comparison, rolling) = Comparison::on_new_rows(model, rows, scored.weights.clone())
        .ok_or_else(|| scored.lack_targets())?;
    let rows_met = scored.rows_met();
    let free_run = FreeRun::of(model, rows.history.as_ref(), actual);
    let of_series = |target| {
        Vec::from_iter(comparison.series_line(target, free_run.as_ref(), rolling.as_ref()))
    };
    let verdict = paragraph(&comparison.verdict(&model.codec, rows_met, of_series));

    let mut summary =
        model::EvaluationSummary::new(model, &comparison, rows_met, free_run.as_ref());
    summary.rolling = rolling;
    let mut influences = Vec::new();
    if with_importance {
        influences = Influence::on_rows(model, rows.inputs.as_ref(), actual.as_ref());
        influences.sort_by(|a, b| b.importance[0].total_cmp(&a.importance[0]));
        summary.inputs = Some(influences.clone());
    }
    let confusion = match comparison.metrics {
        Metrics::Classes(score) => Some(score.confusion),
        Metrics::Numbers(_) => None,
    };
    let notes = rows.notes.clone();
    Ok(Evaluation {
        verdict,
        summary: json!(summary),
        notes,
        checks: Vec::new(),
        confusion,
        influences,
    })
}

/// More cannot be read across a terminal.
const MOST_CLASSES_SHOWN: usize = 20;

impl Evaluation {
    /// The confusion of classes and the inputs' influences, as far as it has them: rows of cells,
    /// under their heads.
    pub(crate) fn tables(&self, model: &Model) -> Vec<Vec<Vec<String>>> {
        let confusion =
            self.confusion.as_ref().filter(|_| model.labels().len() <= MOST_CLASSES_SHOWN);
        let confusion = confusion.map(|confusion| of_confusion(confusion, model.labels()));
        let influences =
            (!self.influences.is_empty()).then(|| of_influences(&self.influences, model));
        confusion.into_iter().chain(influences).collect()
    }
}

fn of_confusion(confusion: &Confusion, labels: &[String]) -> Vec<Vec<String>> {
    let labels: Vec<String> = labels.iter().map(|label| clip(label, 20)).collect();
    let mut rows = vec![[&["actual \\ predicted".into()], &labels[..]].concat()];
    for (label, counts) in labels.iter().zip(&confusion.0) {
        rows.push([label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect());
    }
    rows
}

/// For the first target or class; the JSON has them all.
fn of_influences(influences: &[Influence], model: &Model) -> Vec<Vec<String>> {
    let (measure, answer) = match model.labels().first() {
        Some(label) => ("LOG LOSS", format!("p({label})")),
        None => ("RMSE", model.targets().swap_remove(0)),
    };
    let heads = [
        "INPUT".into(),
        format!("{measure} ADDED IF SHUFFLED"),
        format!("PARTIAL DEPENDENCE OF {answer}"),
    ];
    let row = |input: &Influence| {
        [input.name.clone(), significant(input.importance[0], 3), response(input)]
    };
    [heads].into_iter().chain(influences.iter().map(row)).map(Vec::from).collect()
}

/// At each category, or at five values of a number.
fn response(input: &Influence) -> String {
    let stride = if input.categories.is_empty() { ((input.at.len() - 1) / 4).max(1) } else { 1 };
    let point = |index: usize| {
        let number = || significant(input.at[index], 3);
        let value = input.categories.get(index).cloned().unwrap_or_else(number);
        format!("{value}: {}", significant(input.response[0][index], 3))
    };
    listed((0..input.at.len()).step_by(stride).map(point), 8)
}
