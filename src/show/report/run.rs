//! What a report says of a single run.

use super::figures::{MOST_TARGETS, RunData, TargetScale, surface};
use super::{Report, methods, tables};
use crate::data::Dataset;
use crate::model::explore::Explorer;
use crate::model::{Answers, Metrics};
use crate::run::protocol::{
    Frame, Line, Phase, RunInfo, ShownRows, Snapshot, SplitFit, SplitId, Stop, Tone,
};
use crate::run::store::Review;
use crate::run::train::{Conclusion, Presenter, error_surface};
use crate::text::thousands;

const REPEATS: &str =
    "With the same data, release of nntop and kind of processor, this repeats the run exactly:";

impl Report {
    /// The report of a run. `folder` is as a command would name it, if it has one.
    pub fn of_run(name: &str, folder: Option<&str>, review: &Review) -> Self {
        let session = &review.session;
        let data = &session.present_plan().data;
        let stop = session.ended().unwrap_or(Stop::Interrupted);
        let end = Conclusion::of(session, stop);
        let mut presenter = Presenter::new(name.into(), review.timeline.clone()).with_every_row();
        let run_info = presenter.run_info(session);
        let status = session.progress().status(Phase::Ended(stop));
        let frame = presenter.frame(session, status, Some(&end));

        let out_of_fold = out_of_fold(&end);
        let explorer = Explorer::new(end.model.clone(), Some(data)).ok();
        let mut report = Self::with_figures(&RunData {
            run_info: &run_info,
            frame: &frame,
            out_of_fold: out_of_fold.as_ref(),
            explorer: explorer.as_ref(),
            fitted: Some((&end.model, data)),
            has_folds: !session.progress().folds.is_empty(),
            scales: TargetScale::all(data),
        });

        report.diagnostics.extend(error_surface(session).as_ref().map(surface::figure));
        let (findings, advice) = findings_and_advice(&end, data, &run_info);
        report.verdict = findings;
        report.notes.splice(..0, advice);
        if session.ended().is_some() {
            report.reason = Some(end.reason.clone());
        } else {
            let epoch = thousands(session.progress().row.epoch);
            report.verdict.push(Tone::Warning.says(format!(
                "Training had not ended: this describes the best weights up to epoch {epoch}."
            )));
        }
        if run_info.loss_kind.is_fit() {
            report.tables.push(tables::scores::table(&end.assessment, &end.model.codec));
            let quadratic = end.assessment.quadratic.as_ref();
            report.tables.extend(quadratic.map(|fit| tables::quadratic::table(fit, &data.codec)));
            report.tables.extend(tables::equation::tables(&end.model).into_iter().flatten());
        }
        report.methods = methods::paragraphs(review, &run_info, &end);
        let repeat = |folder| (REPEATS.into(), methods::command(review, folder));
        report.commands.extend(folder.map(repeat));
        report
    }

    /// The curves and the weights, of a run whose data is out of reach.
    pub fn without_data(run_info: &RunInfo, frame: &Frame) -> Self {
        let text = "The run's data is out of reach, so this shows only its curves and weights.";
        Self {
            verdict: vec![Tone::Warning.says(text)],
            ..Self::with_figures(&RunData::without_data(run_info, frame))
        }
    }

    /// All that can be said without the run's data.
    fn with_figures(run: &RunData) -> Self {
        let RunInfo { name, title, report, .. } = run.run_info;
        Self {
            title: if title.is_empty() { name } else { title }.clone(),
            subtitle: format!("Run {name} · model: {}", run.frame.status.outline),
            data: tables::data::table(&report.columns),
            figures: run.results(),
            diagnostics: run.diagnostics(),
            notes: notes(run.run_info),
            ..Self::default()
        }
    }
}

fn notes(run_info: &RunInfo) -> Vec<Line> {
    let mut notes = Vec::new();
    for note in &run_info.report.notes {
        let tone = if note.warning { Tone::Warning } else { Tone::Plain };
        notes.push(tone.says(&note.text));
    }
    if run_info.targets.len() > MOST_TARGETS && run_info.loss_kind.is_fit() {
        notes.push(Tone::Plain.says(format!("The figures show the first {MOST_TARGETS} targets.")));
    }
    if run_info.report.target_guessed {
        notes.push(Tone::Plain.says("The target was a guess; --target names another."));
    }
    notes
}

/// Divides the verdict: findings are for a paper's reader, and advice only for the user. Its asides
/// are left to the tables.
fn findings_and_advice(
    end: &Conclusion,
    data: &Dataset,
    run_info: &RunInfo,
) -> (Vec<Line>, Vec<Line>) {
    let findings = end.assessment.findings(&end.model, data);
    let has_learner_verdict =
        !run_info.loss_kind.is_fit() || findings.first() != end.verdict.first();
    let lines = end.verdict.iter().filter(|line| line.tone != Tone::Aside).cloned();
    lines.partition(|line| has_learner_verdict || findings.contains(line))
}

/// Where no test rows were kept: the folds' answers, in the place of the validation rows'.
fn out_of_fold(end: &Conclusion) -> Option<Snapshot> {
    let folds = end.assessment.folds.as_ref().filter(|_| end.assessment.judged != SplitId::Test)?;
    let all = Answers::stacked(&Vec::from_iter(&end.out_of_fold));
    let columns = |all: &faer::Mat<f64>| {
        all.col_iter().map(|column| column.iter().copied().collect()).collect()
    };
    let mut snapshot = Snapshot::default();
    snapshot.samples.validation = ShownRows {
        inputs: Vec::new(),
        actual: columns(&all.actual),
        predicted: columns(&all.model.beside(&end.model.codec, &all.actual)),
    };
    snapshot.fits.validation = match &folds.pooled.metrics {
        Metrics::Numbers(scores) => SplitFit { scores: scores.clone(), ..SplitFit::default() },
        Metrics::Classes(score) => {
            SplitFit { confusion: Some(score.confusion.clone()), ..SplitFit::default() }
        }
    };
    Some(snapshot)
}
