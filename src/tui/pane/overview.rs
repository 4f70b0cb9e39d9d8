//! The first view. A wider window gets more panes, and not wider ones.
//!
//! ```text
//! the verdict, with the baselines as bars
//! loss chart              | worst rows | settings
//! predictions | units | weights | …    | tries, and one more picture
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::{
    class_map, diagram, fit, loss, prediction, residuals, thumbnails, tries, tuning, verdict,
    weights,
};
use crate::protocol::Job;
use crate::tui::draw::Canvas;
use crate::tui::scene::Scene;
use crate::view::is_near_perfect;

/// The least width of a pane under the chart.
const PANE_WIDTH: u16 = 38;
const SERIES_WIDTH: u16 = 84;
const PANE_HEIGHT: u16 = 9;
/// With this much room, the chart shares its row.
const WIDE: u16 = 140;

#[derive(Clone, Copy, PartialEq)]
enum Pane {
    Loss,
    Predictions,
    Thumbnails,
    Residuals,
    Weights,
    Diagram,
    WorstRows,
    Settings,
    Tries,
    Verdict,
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let (panes, places): (Vec<Pane>, Vec<Rect>) = layout(area, scene).into_iter().unzip();
    for (pane, area) in panes.into_iter().zip(super::filling(area, places, scene)) {
        match pane {
            _ if area.is_empty() => {}
            Pane::Loss => loss::draw(canvas, area, scene),
            Pane::Predictions => prediction::draw(canvas, area, scene),
            Pane::Thumbnails => thumbnails::draw(canvas, area, scene),
            Pane::Residuals => residuals::draw(canvas, area, scene),
            Pane::Weights => weights::summary(canvas, area, scene),
            Pane::Diagram => diagram::draw(canvas, area, &scene.frame.snapshot.tables),
            Pane::WorstRows => fit::worst_rows(canvas, area, scene),
            Pane::Settings => tuning::draw(canvas, area, scene),
            Pane::Tries => tries::draw(canvas, area, scene),
            Pane::Verdict => verdict::draw(canvas, area, scene),
        }
    }
}

/// Every pane in the order in which they fill the window. One that has no room has an empty area.
fn layout(area: Rect, scene: &Scene) -> Vec<(Pane, Rect)> {
    let band = match area.height {
        0..10 => 1,
        10..24 => 2,
        24..34 => 5,
        _ => 6,
    };
    let side = if area.width >= 64 { (area.width / 4).clamp(28, 36) } else { 0 };
    let [band, rest] = Layout::vertical([Length(band), Fill(1)]).areas(area);
    let [main, side] = Layout::horizontal([Fill(1), Length(side)]).areas(rest);

    let is_map = class_map::applies(scene);
    let lower = match main.height {
        0..15 => Length(0),
        _ if is_map => Fill(17),
        _ => Fill(11),
    };
    let [upper, lower] = Layout::vertical([Fill(10), lower]).areas(main);
    let has_worst = main.width >= WIDE && !scene.frame.snapshot.fits[0].worst.is_empty();
    let [chart, worst] =
        Layout::horizontal([Fill(1), Length(if has_worst { 52 } else { 0 })]).areas(upper);

    let mut panes = vec![(Pane::Loss, chart)];
    let pictures = pictures(scene);
    let first = match scene.intro.job {
        _ if is_map => Length(class_map::pane_width(lower.height)),
        Job::Series => Length(lower.width.min(SERIES_WIDTH)),
        _ => Fill(5),
    };
    let count = match first {
        Length(own) if is_map && lower.width >= own + 16 => {
            1 + ((lower.width - own) / PANE_WIDTH).max(1)
        }
        Length(own) => 1 + lower.width.saturating_sub(own) / PANE_WIDTH,
        _ => (lower.width / PANE_WIDTH).max(1),
    };
    let count = usize::from(count).min(pictures.len());
    let mut widths = vec![Fill(4); count];
    if count > 1 {
        widths[0] = first;
    }
    let mut places = Layout::horizontal(widths).split(lower).to_vec();

    let [settings, table, spare] = side_column(side, scene, pictures.len() > count);
    // Whatever the settings leave goes to the next picture.
    places.push(spare);
    panes.extend(pictures.into_iter().zip(places.into_iter().chain(std::iter::repeat(Rect::ZERO))));
    if has_worst {
        panes.push((Pane::WorstRows, worst));
    }
    panes.push((Pane::Settings, settings));
    if scene.own_try().is_some() {
        panes.push((Pane::Tries, table));
    }
    panes.push((Pane::Verdict, band));
    panes
}

/// The places of the settings, of the tries, and of a picture if there is one more and room for it.
fn side_column(area: Rect, scene: &Scene, has_more: bool) -> [Rect; 3] {
    let settings = tuning::height(scene);
    let tries = scene.own_try().map_or(0, |_| tries::height(scene));
    let heights = match area.height.saturating_sub(settings.saturating_add(tries)) {
        spare if spare >= PANE_HEIGHT && has_more => [Length(settings), Length(tries), Fill(1)],
        _ if tries == 0 => [Fill(1), Length(0), Length(0)],
        0 => [
            Fill(1),
            Length(tries.min((area.height / 2).max(area.height.saturating_sub(settings)))),
            Length(0),
        ],
        _ => [Length(settings), Fill(1), Length(0)],
    };
    Layout::vertical(heights).areas(area)
}

/// The pictures of the model that there are, the most telling first.
fn pictures(scene: &Scene) -> Vec<Pane> {
    let snapshot = &scene.latest.snapshot;
    let has_residuals =
        scene.intro.job != Job::Classification && !snapshot.fits[0].scores.is_empty();
    let needs_residuals =
        scene.latest.ending.is_some() && is_near_perfect(snapshot, scene.target());
    // Its scatter is then a bare diagonal, whereas a curve is still worth seeing.
    let is_scatter = scene.intro.job == Job::Regression && snapshot.samples[0].inputs.len() != 1;
    let all = [
        (Pane::Residuals, needs_residuals && is_scatter),
        (Pane::Predictions, true),
        (Pane::Residuals, needs_residuals && !is_scatter),
        (Pane::Thumbnails, snapshot.thumbnails.is_some()),
        (Pane::Weights, true),
        (Pane::Residuals, has_residuals && !needs_residuals),
        (Pane::Diagram, diagram::height(&snapshot.tables).is_some()),
    ];
    all.into_iter().filter_map(|(pane, applies)| applies.then_some(pane)).collect()
}
