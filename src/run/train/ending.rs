//! Turns a conclusion into what viewers are told of it.

use super::conclusion::Conclusion;
use crate::data::{Dataset, SplitBy, SplitId, Tie};
use crate::model::{Advice, Assessment, BaselineKind, Influence, Metrics};
use crate::run::protocol::{Ending, JudgedErrors};

/// `has_own_verdict` is for the networks that give a verdict of themselves in place of scores.
pub fn ending(end: &Conclusion, data: &Dataset, has_own_verdict: bool) -> Ending {
    let targets = if has_own_verdict { 0 } else { data.train.actual.ncols() };
    Ending {
        reason: end.reason.clone(),
        verdict: end.verdict.clone(),
        judged_errors: (targets > 0).then(|| judged_errors(&end.assessment, data, targets)),
        advice: (0..targets).find_map(|at| Advice::of(&end.assessment, at, &end.model, data)),
        influences: Influence::all(&end.model, data),
        coverage: end.assessment.coverage.clone(),
        detection: end.assessment.decisive().curves.clone(),
        scored_on: end.assessment.decisive_rows().into(),
        earlier: None,
    }
}

fn judged_errors(assessment: &Assessment, data: &Dataset, targets: usize) -> JudgedErrors {
    let comparison = assessment.decisive();
    let errors = |metrics: &Metrics| (0..targets).map(|target| metrics.error(target)).collect();
    let (split, rows) = match &assessment.folds {
        Some(folds) if assessment.judged != SplitId::Test => ("Cross-validated", folds.rows()),
        _ => (assessment.judged_title(), comparison.metrics.rows()),
    };
    let baselines = comparison.baselines.iter().rev();
    JudgedErrors {
        question: matches!(data.held_out.by, SplitBy::Groups | SplitBy::Time)
            .then(|| data.held_out.question())
            .filter(|_| data.codec.lags().is_none() && data.held_out.tie != Tie::Copies),
        split: split.into(),
        rows,
        errors: errors(&comparison.metrics),
        r2: match &comparison.metrics {
            Metrics::Numbers(scores) => scores.iter().map(|score| score.r2).collect(),
            Metrics::Classes(_) => vec![None],
        },
        baselines: baselines.map(|own| (short_name(own.kind), errors(&own.metrics))).collect(),
    }
}

fn short_name(kind: BaselineKind) -> String {
    match kind {
        BaselineKind::Persistence => "last value".into(),
        _ => format!("{kind:?}").to_lowercase(),
    }
}
