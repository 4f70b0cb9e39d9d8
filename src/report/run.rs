//! What a report says of a single run.

use super::figures::{MOST_TARGETS, Scene};
use super::{Report, data, methods, scores, uncertainty};
use crate::explore::Explorer;
use crate::model::{Answers, Metrics};
use crate::protocol::{Fit, Frame, Intro, Line, Note, Phase, Sample, Snapshot, Stop, Tone};
use crate::run::Review;
use crate::text::{dashed, thousands};
use crate::train::{Conclusion, Presenter};

const REPEATS: &str =
    "With the same data, release of nntop and kind of processor, this repeats the run exactly:";

impl Report {
    /// `folder` is the run's, as a command would name it.
    pub fn of_run(name: &str, folder: &str, review: &Review) -> Self {
        let (session, data) = (&review.session, &review.session.present_plan().data);
        let stop = session.ended().unwrap_or(Stop::User);
        let end = Conclusion::of(session, stop);
        let mut presenter = Presenter::new(name.into(), review.timeline.clone()).with_every_row();
        let intro = presenter.intro(session);
        let status = session.progress().status(Phase::Ended(stop));
        let frame = presenter.frame(session, status, Some(&end));

        let out_of_fold = out_of_fold(&end);
        let explorer = Explorer::new(end.model.clone(), Some(data)).ok();
        let mut report = Self::of_scene(Scene {
            intro: &intro,
            frame: &frame,
            out_of_fold: out_of_fold.as_ref(),
            explorer: explorer.as_ref(),
        });

        // Advice is for the user, and not for a paper's reader. The tables say what the asides do.
        let findings = end.assessment.findings(&end.model, data);
        let has_own_verdict = !intro.loss_kind.is_fit() || findings.first() != end.verdict.first();
        let lines = end.verdict.iter().filter(|line| line.tone != Tone::Aside).cloned();
        let (verdict, advice): (Vec<Line>, Vec<Line>) =
            lines.partition(|line| has_own_verdict || findings.contains(line));
        report.verdict = verdict;
        report.notes.splice(..0, advice);
        if session.ended().is_none() {
            let epoch = thousands(session.progress().row.epoch);
            report.verdict.push(Tone::Warning.says(format!(
                "Training had not ended: this describes the best weights up to epoch {epoch}."
            )));
        }
        report.reason = session.ended().map(|_| end.reason.clone());
        report.tables.extend(
            intro.loss_kind.is_fit().then(|| scores::scores(&end.assessment, &end.model.columns)),
        );
        report.methods = methods::paragraphs(review, &intro);
        report.methods.extend(uncertainty::methods(&end, data));
        report.commands.push((REPEATS.into(), methods::command(review, folder)));
        report
    }

    /// The curves and the weights, of a run whose data is out of reach.
    pub fn without_data(intro: &Intro, frame: &Frame) -> Self {
        let text = "The run's data is out of reach, so this shows only its curves and weights.";
        Self {
            verdict: vec![Tone::Warning.says(text)],
            ..Self::of_scene(Scene { intro, frame, out_of_fold: None, explorer: None })
        }
    }

    fn of_scene(scene: Scene) -> Self {
        let Scene { intro, frame, .. } = scene;
        let (name, sizes) = (&intro.name, dashed(&frame.status.sizes));
        let note =
            |note: &Note| if note.warning { Tone::Warning } else { Tone::Plain }.says(&note.text);
        let mut notes: Vec<_> = intro.report.notes.iter().map(note).collect();
        if intro.targets.len() > MOST_TARGETS && intro.loss_kind.is_fit() {
            notes.push(
                Tone::Plain.says(format!("The figures show the first {MOST_TARGETS} targets.")),
            );
        }
        if intro.report.target_guessed {
            notes.push(Tone::Plain.says("The target was a guess; --target names another."));
        }
        Self {
            title: if intro.title.is_empty() { name } else { &intro.title }.clone(),
            subtitle: format!("Run {name} · {sizes} network"),
            data: data::described(&intro.report.columns),
            figures: scene.results(),
            diagnostics: scene.diagnostics(),
            notes,
            ..Self::default()
        }
    }
}

/// Where no test rows were kept, the folds' answers stand in the second place of a snapshot.
fn out_of_fold(end: &Conclusion) -> Option<Snapshot> {
    let folds = end.assessment.folds.as_ref().filter(|_| end.assessment.judged < 2)?;
    let all = Answers::stacked(&Vec::from_iter(&end.out_of_fold));
    let columns = |all: &faer::Mat<f64>| {
        all.col_iter().map(|column| column.iter().copied().collect()).collect()
    };
    let mut snapshot = Snapshot::default();
    snapshot.samples[1] = Sample {
        inputs: Vec::new(),
        actual: columns(&all.actual),
        predicted: columns(&all.model.values),
    };
    snapshot.fits[1] = match &folds.pooled.metrics {
        Metrics::Numbers(scores) => Fit { scores: scores.clone(), ..Fit::default() },
        Metrics::Classes(score) => {
            Fit { confusion: Some(score.confusion.clone()), ..Fit::default() }
        }
    };
    Some(snapshot)
}
