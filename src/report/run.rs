//! What a report says of a single run.

use super::figures::{MOST_TARGETS, SPLIT_NAMES, Scene};
use super::table::Table;
use super::{Report, methods};
use crate::data::Codec;
use crate::model::{Assessment, Comparison, Metrics};
use crate::protocol::{Frame, Intro, Note, Phase, Stop, Tone};
use crate::run::Review;
use crate::text::{dashed, r_squared, significant, thousands};
use crate::train::{Conclusion, Presenter};

const REPEATS: &str =
    "With the same data, release of nntop and kind of processor, this repeats the run exactly:";

impl Report {
    /// `folder` is the run's, as a command would name it.
    pub fn of_run(name: &str, folder: &str, review: &Review) -> Self {
        let (session, data) = (&review.session, &review.session.present_plan().data);
        let stop = session.ended().unwrap_or(Stop::User);
        let mut end = Conclusion::of(session, stop);
        if session.ended().is_none() {
            let epoch = thousands(session.progress().row.epoch);
            end.reason = Tone::Warning.says(format!(
                "Training had not ended: this describes the best weights up to epoch {epoch}."
            ));
        }
        let mut presenter = Presenter::new(name.into(), review.timeline.clone()).with_every_row();
        let intro = presenter.intro(session);
        let status = session.progress().status(Phase::Ended(stop));
        let frame = presenter.frame(session, status, Some(&end));

        Self {
            // The asides say what the tables say better.
            verdict: end
                .verdict
                .iter()
                .filter(|line| line.tone != Tone::Aside)
                .chain([&end.reason])
                .cloned()
                .collect(),
            tables: Vec::from_iter(
                intro.loss_kind.is_fit().then(|| scores(&scored(&end.assessment), &data.codec)),
            ),
            methods: methods::paragraphs(review, &intro),
            commands: vec![(REPEATS.into(), methods::command(review, folder))],
            ..Self::of_frame(&intro, &frame)
        }
    }

    /// The curves and the weights, of a run whose data is out of reach.
    pub fn without_data(intro: &Intro, frame: &Frame) -> Self {
        let text = "The run's data is out of reach, so this shows only its curves and weights.";
        Self { verdict: vec![Tone::Warning.says(text)], ..Self::of_frame(intro, frame) }
    }

    fn of_frame(intro: &Intro, frame: &Frame) -> Self {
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
        let rows = intro.report.columns.iter();
        let rows = rows.map(|c| [&c.name, &c.role, &c.kind, &c.detail].map(String::clone).into());
        let heads = ["Column", "Role", "Kind", "Values"];
        Self {
            title: if intro.title.is_empty() { name } else { &intro.title }.clone(),
            subtitle: format!("Run {name} · {sizes} network"),
            appendix: vec![Table::new("Data", &heads, heads.len(), rows.collect())],
            figures: Scene { intro, frame }.figures(),
            notes,
            ..Self::default()
        }
    }
}

/// Who predicted, on which rows, and how well.
pub type Scored<'a> = (&'a str, &'a str, &'a Metrics);

pub fn on_each_split(metrics: &[Option<Metrics>; 3]) -> Vec<Scored<'_>> {
    let splits = metrics.iter().zip(SPLIT_NAMES);
    splits.filter_map(|(metrics, split)| Some(("the network", split, metrics.as_ref()?))).collect()
}

/// The network on each split, then its rivals on the rows that it is judged on.
fn scored(assessment: &Assessment) -> Vec<Scored<'_>> {
    fn rivals<'a>(comparison: &'a Comparison, split: &'a str) -> impl Iterator<Item = Scored<'a>> {
        comparison
            .baselines
            .iter()
            .rev()
            .map(move |rival| (rival.kind.phrase(), split, &rival.metrics))
    }
    let judged = SPLIT_NAMES[assessment.judged];
    let mut entries = on_each_split(&assessment.metrics);
    entries.extend(
        assessment.free_run.iter().map(|free| ("the network, running free", judged, &free.metrics)),
    );
    if assessment.judged == 2 || assessment.folds.is_none() {
        entries.extend(rivals(&assessment.comparison, judged));
    }
    if let Some(folds) = &assessment.folds {
        entries.push(("the network", "out of fold", &folds.pooled.metrics));
        entries.extend(rivals(&folds.pooled, "out of fold"));
    }
    entries
}

pub fn scores(entries: &[Scored], codec: &Codec) -> Table {
    let (targets, mut rows) = (codec.target_names(), Vec::new());
    for (target, name) in targets.iter().enumerate() {
        for (at, &(predictor, split, metrics)) in entries.iter().enumerate() {
            let name = if at == 0 { name } else { "" };
            let mut row: Vec<String> = [name, predictor, split].map(Into::into).into();
            row.push(thousands(metrics.rows() as u64));
            match metrics {
                Metrics::Numbers(scores) => {
                    let score = scores[target];
                    row.extend([score.rmse, score.mae].map(|error| significant(error, 4)));
                    row.push(score.r2.map(r_squared).unwrap_or_default());
                }
                Metrics::Classes(all) => {
                    row.push(format!("{:.1}%", all.confusion.accuracy() * 100.0))
                }
            }
            rows.push(row);
        }
    }
    let figures: &[_] =
        if codec.labels().is_some() { &["Accuracy"] } else { &["RMSE", "MAE", "R²"] };
    Table::new("Scores", &[&["Target", "Predicted by", "Split", "Rows"], figures].concat(), 3, rows)
}
