//! Whether a model is within a limit, or no worse than another, so that a job can fail on it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::ScoredRows;
use crate::api::error::Error;
use crate::data::Note;
use crate::math::linalg::select_rows;
use crate::model::{Metrics, Truth};
use crate::text::{clip, counted, listed, significant, suggest};

/// The figures of which less is better, and those of which more is. The latter are at most 1.
const ERRORS: [&str; 8] =
    ["rmse", "mse", "mae", "mape", "max_error", "relative_error", "log_loss", "brier"];
const SHARES: [&str; 6] =
    ["r2", "accuracy", "auc", "average_precision", "sensitivity", "specificity"];

/// A figure beside the worst value that passes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Such as `rmse`, or for one of several targets `TARGET.rmse`.
    pub figure: String,
    /// None if these rows leave it undefined, which fails.
    pub value: Option<f64>,
    /// As it was given, or as it follows from the other model's figure.
    pub limit: f64,
    /// Whether the value is no worse than the limit.
    pub passed: bool,
    /// The outcome, in a sentence.
    pub text: String,
}

/// `summary` is an evaluation's.
pub fn within_limit(summary: &Value, figure: &str, limit: f64) -> Result<Check, Error> {
    let (scores, name) = match figure.rsplit_once('.') {
        Some((target, name)) => (scores_of_target(summary, target)?, name.to_lowercase()),
        None => (summary, figure.to_lowercase()),
    };
    let known: Vec<&str> =
        ERRORS.into_iter().chain(SHARES).filter(|figure| scores.get(figure).is_some()).collect();
    if !known.contains(&name.as_str()) {
        let way_out = suggest(&name, known);
        return Err(Error::input(format!("this model has no `{}`; {way_out}", clip(&name, 40))));
    }
    let is_share = SHARES.contains(&name.as_str());
    if !limit.is_finite() || (is_share && limit > 1.0) || (!is_share && limit < 0.0) {
        let allowed = if is_share { "at most 1, such as 0.9" } else { "0 or more" };
        return Err(Error::input(format!(
            "the limit on {name} cannot be `{limit}`: give {allowed}"
        )));
    }
    let value = scores[&name].as_f64();
    let passed = value.is_some_and(|value| if is_share { value >= limit } else { value <= limit });
    let shown = value.map_or("undefined on these rows".into(), |value| significant(value, 4));
    let bound = if is_share { "at least" } else { "at most" };
    let text = format!("{}: {figure} is {shown}, and must be {bound} {limit}.", outcome(passed));
    Ok(Check { figure: figure.into(), value, limit, passed, text })
}

fn scores_of_target<'a>(summary: &'a Value, target: &str) -> Result<&'a Value, Error> {
    let shown = clip(target, 40);
    let Some(targets) = summary["targets"].as_object() else {
        return Err(Error::input(format!("this model has one target; leave out `{shown}.`")));
    };
    targets.get(target).ok_or_else(|| {
        Error::input(format!("there is no target `{shown}`; {}", suggest(target, targets.keys())))
    })
}

/// A check for each target, on the rows that both models answer.
pub fn no_worse(
    tested: &ScoredRows,
    rival: &ScoredRows,
    tolerance: f64,
) -> Result<Vec<Check>, Error> {
    if !(0.0..=1.0).contains(&tolerance) {
        let way_out = "give a share from 0 to 1, such as 0.02";
        return Err(Error::input(format!("--tolerance cannot be `{tolerance}`: {way_out}")));
    }
    let targets = tested.model.codec.target_names();
    let has_classes = tested.model.codec.labels().is_some();
    let other = &rival.model.codec;
    if other.target_names() != targets || other.labels().is_some() != has_classes {
        let theirs = listed(other.target_names(), 6);
        return Err(Error::input(format!(
            "the other model is a {} of `{theirs}`; give --against one for the same job as this",
            other.task()
        )));
    }
    let rival_places: HashMap<u32, usize> = rival.rows.lines.iter().copied().zip(0..).collect();
    let in_both = tested
        .rows
        .lines
        .iter()
        .zip(0..)
        .filter_map(|(line, place)| Some((place, *rival_places.get(line)?)));
    let (tested_places, rival_places): (Vec<usize>, Vec<usize>) = in_both.unzip();
    // Both are scored by the weights of the one that is tested.
    let weights = tested.weights.as_ref();
    let weights = weights.map(|all| Vec::from_iter(tested_places.iter().map(|&place| all[place])));
    let tested = metrics_at(tested, &tested_places, weights.as_deref())?;
    let rival = metrics_at(rival, &rival_places, weights.as_deref())?;

    let name = if has_classes { "log_loss" } else { "rmse" };
    let rows = counted(tested.rows(), "row");
    let mut checks = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        let figure = if targets.len() > 1 { format!("{target}.{name}") } else { name.into() };
        let value = tested.loss(index);
        let limit = rival.loss(index) * (1.0 + tolerance);
        let passed = value <= limit;
        let text = format!(
            "{}: {figure} is {}, and that of the other model {}, on {rows}.",
            outcome(passed),
            significant(value, 4),
            significant(rival.loss(index), 4),
        );
        checks.push(Check {
            figure,
            value: Some(value).filter(|value| value.is_finite()),
            limit,
            passed,
            text,
        });
    }
    Ok(checks)
}

fn metrics_at(
    scored: &ScoredRows,
    places: &[usize],
    weights: Option<&[f64]>,
) -> Result<Metrics, Error> {
    let actual = scored.rows.actual.as_ref().ok_or_else(|| scored.lack_targets())?;
    let actual = select_rows(actual.as_ref(), places);
    let predicted = scored.model.predict_rows(&scored.rows).select(places);
    let truth = Truth { codec: &scored.model.codec, actual: actual.as_ref(), weights };
    Ok(Metrics::of(truth, &predicted))
}

/// Rows that the other model was trained on flatter it.
pub fn advantage_note(rival: &ScoredRows) -> Option<Note> {
    let rows = rival.rows_met().filter(|&rows| rows > 0)?;
    Some(Note::warning(format!(
        "The other model was trained on {} here, which flatters its score.",
        counted(rows, "row")
    )))
}

fn outcome(passed: bool) -> &'static str {
    if passed { "Passed" } else { "Failed" }
}
