//! What a report says of a single run.

use std::sync::Arc;

use faer::Mat;

use super::figures::{MOST_TARGETS, SPLIT_NAMES, Scene};
use super::table::Table;
use super::{Report, methods};
use crate::data::{Codec, Dataset};
use crate::model::{Assessment, Metrics, Model};
use crate::protocol::{Frame, Intro, Note, Phase, Sample, Stop, Tone};
use crate::run::Review;
use crate::text::{r_squared, significant, thousands};
use crate::train::{Conclusion, Stage};

const REPEATS: &str =
    "With the same data, release of nntop and kind of processor, this repeats the run exactly:";

impl Report {
    /// `folder` is the run's, as a command would name it.
    pub fn of_run(name: &str, folder: &str, review: &Review) -> Self {
        let (session, data) = (&review.session, &review.session.plan().data);
        let stop = session.ended().unwrap_or(Stop::User);
        let mut end = Conclusion::of(session, stop);
        if session.ended().is_none() {
            let epoch = thousands(session.progress().row.epoch);
            end.reason = Tone::Warning.says(format!(
                "Training had not ended: this describes the best weights up to epoch {epoch}."
            ));
        }
        let mut stage = Stage::new(name.into(), review.timeline.clone());
        let intro = stage.intro(session);
        let status = session.progress().status(Phase::Ended(stop));
        let mut frame = stage.frame(session, status, Some(&end));
        Arc::make_mut(&mut frame.snapshot).samples = every_row(&end.model, data);
        let held_out = data.parts()[end.assessment.judged];
        let free_run = data.free_run(held_out, &|inputs| end.model.network.predict(inputs));
        let free_run = free_run.as_ref().map(columns).unwrap_or_default();
        Self {
            // The asides say what the tables say better.
            verdict: end
                .verdict
                .iter()
                .filter(|line| line.tone != Tone::Aside)
                .chain([&end.reason])
                .cloned()
                .collect(),
            tables: vec![scores(&end.assessment, &data.codec)],
            methods: methods::paragraphs(review, &intro),
            commands: vec![(REPEATS.into(), methods::command(review, folder))],
            ..Self::of_frame(&intro, &frame, &free_run)
        }
    }

    /// The curves and the weights, of a run whose data is out of reach.
    pub fn without_data(intro: &Intro, frame: &Frame) -> Self {
        let text = "The run's data is out of reach, so this shows only its curves and weights.";
        Self { verdict: vec![Tone::Warning.says(text)], ..Self::of_frame(intro, frame, &[]) }
    }

    fn of_frame(intro: &Intro, frame: &Frame, free_run: &[Vec<f64>]) -> Self {
        let sizes: Vec<String> = frame.status.sizes.iter().map(usize::to_string).collect();
        let (name, sizes) = (&intro.name, sizes.join("-"));
        let note =
            |note: &Note| if note.warning { Tone::Warning } else { Tone::Plain }.says(&note.text);
        let mut notes: Vec<_> = intro.report.notes.iter().map(note).collect();
        if intro.targets.len() > MOST_TARGETS {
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
            subtitle: format!("Run {name} · {sizes}  network"),
            appendix: vec![Table::new("Data", &heads, heads.len(), rows.collect())],
            figures: Scene { intro, frame, free_run }.figures(),
            notes,
            ..Self::default()
        }
    }
}

pub fn columns(matrix: &Mat<f64>) -> Vec<Vec<f64>> {
    (0..matrix.ncols().min(MOST_TARGETS)).map(|j| matrix.col_as_slice(j).to_vec()).collect()
}

/// The dashboard makes do with a sample, which could miss the very rows that a reader should see.
fn every_row(model: &Model, data: &Dataset) -> [Sample; 3] {
    let plain = data.codec.plain_inputs().filter(|inputs| inputs.len() <= 2).unwrap_or_default();
    data.parts().map(|part| {
        let inputs = plain.iter().zip(part.inputs.col_iter());
        let inputs =
            inputs.map(|((gain, offset), x)| x.iter().map(|x| x * gain + offset).collect());
        Sample {
            inputs: inputs.collect(),
            actual: columns(&part.actual),
            predicted: columns(&model.predict(part.inputs.as_ref()).values),
        }
    })
}

/// The network on each split, then its rivals on the rows that it is judged on.
pub fn scores(assessment: &Assessment, codec: &Codec) -> Table {
    let judged = SPLIT_NAMES[assessment.judged];
    let own = assessment.metrics.iter().zip(SPLIT_NAMES);
    let mut entries: Vec<_> = own
        .filter_map(|(metrics, split)| Some(("the network", split, metrics.as_ref()?)))
        .collect();
    entries
        .extend(assessment.free_run.iter().map(|free| ("the network, running free", judged, free)));
    entries.extend(assessment.baselines.iter().rev().map(|b| (b.phrase, judged, &b.metrics)));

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
                Metrics::Classes(all) => row.push(format!("{:.1}%", all.accuracy() * 100.0)),
            }
            rows.push(row);
        }
    }
    let figures: &[_] =
        if codec.labels().is_some() { &["Accuracy"] } else { &["RMSE", "MAE", "R²"] };
    Table::new("Scores", &[&["Target", "Predicted by", "Split", "Rows"], figures].concat(), 3, rows)
}
