//! The picture that suits the job: a curve, a class map, a series, a scatter or a confusion matrix.

use ratatui::layout::Rect;

use super::{Legend, class_map, confusion, curve, lattice, patterns, scatter, series};
use crate::run::protocol::{AnswerKind, Picture, SplitId};
use crate::show::tui::draw::{Canvas, span};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::show::view::held_out;
use crate::text::{clip, r_squared};

/// The title has the score on the held-out rows.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let snapshot = &run.frame.snapshot;
    match &snapshot.picture {
        Some(Picture::Lattice(lattice)) => return lattice::draw(canvas, area, run, lattice),
        Some(Picture::Patterns(rows)) => return patterns::draw(canvas, area, rows),
        Some(Picture::Centres(_)) | None => {}
    }
    let split = held_out(snapshot);
    let mut notes = Vec::new();
    if let Some(score) = score(run, split) {
        notes.push(span(format!("{} {score}", SHORT_SPLITS[split]), canvas.theme.split(split)));
    }
    let title = if run.targets() > 1 { clip(run.target_name(), 16) } else { "Predictions".into() };
    let inside = canvas.pane(area, &title, notes);
    if snapshot.samples.train.rows() == 0 {
        return canvas.placeholder(inside, "The run's data is out of reach; see 5.");
    }
    let legend = picture(canvas, inside, run, split);
    canvas.footnote(area, legend);
}

fn picture(canvas: &mut Canvas, area: Rect, run: &ShownRun, split: SplitId) -> Legend {
    let snapshot = &run.frame.snapshot;
    if let Some(chart) = &snapshot.series {
        return series::draw(canvas, area, chart, run.target());
    }
    match (&snapshot.surface, run.run_info.answer_kind) {
        (Some(surface), AnswerKind::Regression) if surface.axes.len() == 1 => {
            curve::draw(canvas, area, run, surface)
        }
        (Some(surface), AnswerKind::Classification) if surface.axes.len() == 2 => {
            class_map::draw(canvas, area, run, surface)
        }
        (_, AnswerKind::Classification) => confusion::draw(canvas, area, run, split),
        (_, AnswerKind::Regression | AnswerKind::Series) => {
            // Without colour the splits could not be told apart, so only the one that counts shows.
            let splits = if canvas.theme.has_colour() { &SplitId::ALL[..] } else { &[split] };
            scatter::draw(canvas, area, run, splits)
        }
    }
}

/// A split's R² or accuracy.
pub fn score(run: &ShownRun, split: SplitId) -> Option<String> {
    let fit = &run.frame.snapshot.fits[split];
    let about = if run.frame.snapshot.whole { "" } else { "≈" };
    match &fit.confusion {
        Some(confusion) => Some(format!("{about}{:.1}% right", confusion.accuracy() * 100.0)),
        None => Some(format!("R² {about}{}", r_squared(fit.scores.get(run.target())?.r2?))),
    }
}
