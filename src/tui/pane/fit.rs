//! The Fit view.
//!
//! ```text
//! train          | validation     | test
//! the errors' histogram | the worst rows
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::{SHORT_SPLITS, confusion, filling, lattice, patterns, prediction, tiles};
use crate::protocol::{Miss, Picture, SPLITS};
use crate::text::{clip, counted, pad, significant};
use crate::tui::draw::{Canvas, histogram, plain, row, span};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::errors;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let (theme, snapshot) = (canvas.theme, scene.frame.snapshot.clone());
    match &snapshot.picture {
        Some(Picture::Lattice(grid)) => return lattice::in_full(canvas, area, scene, grid),
        Some(Picture::Patterns(rows)) => return patterns::draw(canvas, area, rows),
        Some(Picture::Centres(_)) | None => {}
    }
    let mut splits: Vec<usize> =
        (0..3).filter(|&split| snapshot.samples[split].rows() > 0).collect();
    let classes = scene.intro.labels.len() as u16;
    // A matrix needs its full size, so the splits that matter least make room for it.
    let least = (classes * 4 + 14).max(24);
    splits.drain(..splits.len().saturating_sub(usize::from(area.width / least).max(1)));
    let upper = if scene.has_classes() {
        Length((classes + 3).max(area.height / 3).min(area.height * 3 / 4))
    } else {
        Fill(1)
    };
    let [upper, lower] = Layout::vertical([upper, Fill(1)]).areas(area);
    let worst = if scene.has_classes() {
        area.width
    } else {
        (area.width / 2).clamp(44, 60).min(area.width)
    };
    let [left, right] = Layout::horizontal([Fill(1), Length(worst)]).areas(lower);
    let mut places = tiles(upper, splits.len(), 1);
    places.push(right);
    if !scene.has_classes() {
        places.push(left);
    }
    let places = filling(area, places, scene);
    for (&split, &tile) in splits.iter().zip(&places).filter(|(_, tile)| !tile.is_empty()) {
        let ink = theme.ink(Ink::SPLITS[split]);
        let rmse = snapshot.fits[split]
            .scores
            .get(scene.target())
            .map(|s| format!("RMSE {}", significant(s.rmse, 3)));
        let notes =
            prediction::score(scene, split).into_iter().chain(rmse).map(|text| span(text, ink));
        let names = if tile.width >= 30 { SPLITS } else { SHORT_SPLITS };
        let inside = canvas.pane(tile, names[split], notes.collect());
        let legend = if scene.has_classes() {
            confusion::draw(canvas, inside, scene, split);
            "actual ↓ predicted →"
        } else {
            prediction::scatter(canvas, inside, scene, split..split + 1);
            "predicted ↑ actual →"
        };
        canvas.footnote(tile, span(legend, theme.quiet()));
    }
    if !places[splits.len()].is_empty() {
        worst_rows(canvas, places[splits.len()], scene);
    }
    let Some(&left) = places.get(splits.len() + 1).filter(|place| !place.is_empty()) else {
        return;
    };
    let (errors, name) = (errors(&snapshot, scene.target()), clip(scene.target_name(), 24));
    let inside = canvas.pane(
        left,
        "Errors",
        vec![plain(name), span(counted(errors.len(), "row"), theme.quiet())],
    );
    histogram(canvas, inside, &errors, Some(Ink::VIOLET));
    canvas.footnote(left, span("actual - predicted →", theme.quiet()));
}

pub fn worst_rows(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let (theme, snapshot) = (canvas.theme, &scene.frame.snapshot);
    let notes = (!snapshot.whole).then(|| span("of a sample", theme.quiet())).into_iter().collect();
    let inside = canvas.pane(area, "Worst rows", notes).inner(Margin::new(1, 0));
    let of_split = |split: usize| {
        snapshot.fits[split]
            .worst
            .get(scene.target())
            .into_iter()
            .flatten()
            .map(move |miss| (split, miss))
    };
    let mut misses: Vec<(usize, &Miss)> = (0..3).flat_map(of_split).collect();
    misses.sort_by(|a, b| b.1.size.total_cmp(&a.1.size));
    misses.truncate(40);

    let width = (usize::from(inside.width).saturating_sub(14) / 3).min(24);
    let columns = |cells: [String; 3]| -> String {
        let right = |cell: &String| " ".repeat(width.saturating_sub(plain(cell).width())) + cell;
        cells.map(|cell| clip(&cell, width.saturating_sub(1))).iter().map(right).collect()
    };
    let last = if scene.has_classes() { "p(actual)" } else { "error" };
    let predicted = if width > 9 { "predicted" } else { "net" };
    let heads = format!("   line split{}", columns(["actual", predicted, last].map(Into::into)));
    canvas.line(row(inside, 0), span(heads, theme.quiet()));
    let line = |&(split, miss): &(usize, &Miss)| {
        let cells = match scene.has_classes() {
            true => [
                scene.label(miss.actual).into(),
                scene.label(miss.predicted).into(),
                format!("{:.3}", 1.0 - miss.size),
            ],
            false => [miss.actual, miss.predicted, miss.actual - miss.predicted]
                .map(|value| significant(value, 4)),
        };
        let split = span(pad(SHORT_SPLITS[split], 5), theme.ink(Ink::SPLITS[split]));
        Line::from(vec![plain(format!("{:>7} ", miss.line)), split, plain(columns(cells))])
    };
    let lines = misses.iter().map(line).collect();
    canvas.scrolled(
        Rect { y: row(inside, 1).y, height: inside.height.saturating_sub(1), ..inside },
        lines,
        &mut scene.scroll,
    );
}
