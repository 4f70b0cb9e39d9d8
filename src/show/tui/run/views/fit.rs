//! The Fit view.
//!
//! ```text
//! train          | validation     | test
//! the errors' histogram, or a ROC curve | the worst rows
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::run::protocol::{PerSplit, Picture, SplitId};
use crate::show::tui::draw::{Canvas, histogram, plain, span, tiles};
use crate::show::tui::run::pane::{self, Pane};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::show::tui::theme::Shade;
use crate::show::view::errors;
use crate::text::{clip, counted, significant};

const SPLIT_PANES: PerSplit<Pane> = PerSplit::new(
    |canvas, area, run| split_fit(canvas, area, run, SplitId::Train),
    |canvas, area, run| split_fit(canvas, area, run, SplitId::Validation),
    |canvas, area, run| split_fit(canvas, area, run, SplitId::Test),
);

/// A map or a memory has its own picture instead.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    match &run.frame.snapshot.picture {
        Some(Picture::Lattice(lattice)) => pane::lattice::draw_all(canvas, area, run, lattice),
        Some(Picture::Patterns(rows)) => pane::patterns::draw(canvas, area, run, rows),
        Some(Picture::Centres(_)) | None => {
            let panes = layout(area, run);
            super::draw_panes(canvas, area, run, panes);
        }
    }
}

fn layout(area: Rect, run: &ShownRun) -> Vec<(Pane, Rect)> {
    let classes = run.run_info.labels.len() as u16;
    // A matrix needs its full size, so the splits that matter least make room for it.
    let least_width = (classes * 4 + 14).max(24);
    let most_splits = usize::from(area.width / least_width).max(1);
    let mut splits: Vec<Pane> =
        run.frame.snapshot.splits().map(|(split, _)| SPLIT_PANES[split]).collect();
    splits.drain(..splits.len().saturating_sub(most_splits));

    let mut upper_height = Fill(1);
    if run.has_classes() {
        upper_height = Length((classes + 3).max(area.height / 4).min(area.height * 3 / 4));
    }
    let summary: Option<Pane> = match classes {
        _ if !run.has_classes() => Some(error_histogram),
        2 => Some(pane::roc::draw),
        _ => None,
    };
    let worst_width = if summary.is_some() { (area.width / 2).clamp(44, 60) } else { area.width };
    let [upper, lower] = Layout::vertical([upper_height, Fill(1)]).areas(area);
    let [left, right] = Layout::horizontal([Fill(1), Length(worst_width)]).areas(lower);
    let places = tiles(upper, splits.len(), 1);
    let mut panes: Vec<(Pane, Rect)> = splits.into_iter().zip(places).collect();
    panes.push((pane::worst_rows::draw, right));
    panes.extend(summary.map(|pane| (pane, left)));
    panes
}

/// One split's scores, over its confusion matrix or its scatter.
fn split_fit(canvas: &mut Canvas, area: Rect, run: &ShownRun, split: SplitId) {
    let snapshot = &run.frame.snapshot;
    let scores = snapshot.fits[split].scores.get(run.target());
    let rmse =
        scores.map(|score| format!("RMSE {}{}", snapshot.about(), significant(score.rmse, 3)));
    let notes = pane::prediction::score(snapshot, split, run.target()).into_iter().chain(rmse);
    let notes = notes.map(|text| span(text, canvas.theme.split(split))).collect();
    let name = if area.width >= 30 { split.key() } else { SHORT_SPLITS[split] };
    let inside = pane::picture_box(canvas, area, run, name, notes);
    let legend = if run.has_classes() {
        pane::confusion::draw(canvas, inside, run, split)
    } else {
        pane::scatter::draw(canvas, inside, run, &[split])
    };
    canvas.footnote(area, legend);
}

fn error_histogram(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let errors = errors(&run.frame.snapshot, run.target());
    let name = plain(clip(run.target_name(), 24));
    let rows = span(counted(errors.len(), "row"), canvas.theme.quiet());
    let inside = pane::picture_box(canvas, area, run, "Errors", vec![name, rows]);
    histogram(canvas, inside, &errors, Some(Shade::VIOLET));
    canvas.quiet_footnote(area, "actual - predicted →");
}
