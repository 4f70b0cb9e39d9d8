//! The picture that suits the job: a curve, a class map, a series, a scatter or a confusion matrix.

use ratatui::layout::Rect;

use super::{Legend, class_map, confusion, curve, lattice, patterns, picture_box, scatter, series};
use crate::run::protocol::{AnswerKind, Picture, SeriesChart, Snapshot, SplitId};
use crate::show::tui::draw::{Canvas, span};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::show::view::held_out;
use crate::text::{clip, percent, r_squared, significant};

/// The title has the score on the held-out rows.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let snapshot = &run.frame.snapshot;
    match &snapshot.picture {
        Some(Picture::Lattice(lattice)) => return lattice::draw(canvas, area, run, lattice),
        Some(Picture::Patterns(rows)) => return patterns::draw(canvas, area, run, rows),
        Some(Picture::Centres(_)) | None => {}
    }
    let split = held_out(snapshot);
    let mut notes = Vec::new();
    if let Some(score) = score(snapshot, split, run.target()) {
        notes.push(span(format!("{} {score}", SHORT_SPLITS[split]), canvas.theme.split(split)));
    }
    let forecast = snapshot.series.as_ref().and_then(|chart| next_forecast(chart, run.target()));
    let title = match &forecast {
        _ if run.targets() > 1 => clip(run.target_name(), 16),
        Some(_) => "Forecast".into(),
        None => "Predictions".into(),
    };
    notes.splice(..0, forecast.map(|forecast| span(forecast, canvas.theme.accent())));
    let inside = picture_box(canvas, area, run, &title, notes);
    if snapshot.samples.train.rows() == 0 {
        return canvas.placeholder(inside, "The run's data is out of reach; see 5.");
    }
    let legend = picture(canvas, inside, run, split);
    canvas.footnote(area, legend);
}

/// Even a pane with no room for a table has one number.
fn next_forecast(chart: &SeriesChart, target: usize) -> Option<String> {
    let (_, value) = chart.targets.get(target)?.fan[1].first()?;
    Some(format!("{}: {}", chart.fan_times.first()?, significant(*value, 4)))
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
pub fn score(snapshot: &Snapshot, split: SplitId, target: usize) -> Option<String> {
    let fit = &snapshot.fits[split];
    let about = snapshot.about();
    match &fit.confusion {
        Some(confusion) => Some(format!("{about}{} right", percent(confusion.accuracy()))),
        None => Some(format!("R² {about}{}", r_squared(fit.scores.get(target)?.r2?))),
    }
}
