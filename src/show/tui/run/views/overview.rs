//! The first view. A wider window gets more panes, and not wider ones.
//!
//! ```text
//! the verdict, with the baselines as bars
//! loss chart              | worst rows | settings
//! predictions | weights | units | …    | tries, and one more picture
//! ```

use ratatui::layout::Constraint::{self, Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::run::protocol::AnswerKind;
use crate::show::tui::draw::Canvas;
use crate::show::tui::run::ShownRun;
use crate::show::tui::run::pane::{self, Pane};

/// The least width of a pane under the chart.
const PANE_WIDTH: u16 = 34;
/// What the weights get in any case.
const LEAST_WEIGHTS_WIDTH: u16 = 18;
const SERIES_WIDTH: u16 = 84;
const PANE_HEIGHT: u16 = 9;
/// With this much room, the chart shares its row.
const WIDE: u16 = 140;

/// Shows as many of the [`pictures`] as there is room for.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    let panes = layout(area, run);
    super::draw_panes(canvas, area, run, panes);
}

/// The pictures of the model that there are, the most telling first. No score decides that, so they
/// stay where they are.
fn pictures(run: &ShownRun) -> Vec<Pane> {
    let snapshot = &run.latest.snapshot;
    let has_residuals = !run.has_classes() && !snapshot.fits.train.scores.is_empty();
    let all: &[(Pane, bool)] = &[
        (pane::prediction::draw, true),
        (pane::weights::draw, true),
        (pane::thumbnails::draw, snapshot.thumbnails.is_some()),
        (pane::residuals::draw, has_residuals),
        (pane::diagram::draw, pane::diagram::height(&snapshot.tables).is_some()),
    ];
    all.iter().filter(|(_, applies)| *applies).map(|&(pane, _)| pane).collect()
}

/// Every pane in the order in which they fill the window. One that has no room has an empty area.
fn layout(area: Rect, run: &ShownRun) -> Vec<(Pane, Rect)> {
    let verdict_height = match area.height {
        0..10 => 1,
        10..24 => 2,
        24..34 => 5,
        _ => 6,
    };
    let side_width = if area.width >= 64 { (area.width / 4).clamp(28, 36) } else { 0 };
    let [verdict, rest] = Layout::vertical([Length(verdict_height), Fill(1)]).areas(area);
    let [main, side] = Layout::horizontal([Fill(1), Length(side_width)]).areas(rest);

    let lower_height = match main.height {
        0..15 => Length(0),
        _ if pane::class_map::applies(run) => Fill(17),
        _ => Fill(11),
    };
    let [upper, lower] = Layout::vertical([Fill(10), lower_height]).areas(main);
    let has_chart = !run.frame.status.took_no_epochs();
    let has_room = main.width >= WIDE || !has_chart;
    let has_worst = has_room && !run.frame.snapshot.fits.train.worst.is_empty();
    let worst_width = match (has_worst, has_chart) {
        (false, _) => 0,
        (true, true) => 52,
        (true, false) => main.width,
    };
    let [chart, worst] = Layout::horizontal([Fill(1), Length(worst_width)]).areas(upper);

    let pictures = pictures(run);
    let mut places =
        Layout::horizontal(picture_widths(lower, pictures.len(), run)).split(lower).to_vec();
    let [settings, tries, spare] = side_column(side, run, pictures.len() > places.len());
    // Whatever the settings leave goes to the next picture.
    places.push(spare);
    places.resize(pictures.len(), Rect::ZERO);

    let mut panes: Vec<(Pane, Rect)> = vec![(pane::loss::draw, chart)];
    panes.extend(pictures.into_iter().zip(places));
    if has_worst {
        panes.push((pane::worst_rows::draw, worst));
    }
    panes.push((pane::settings::draw, settings));
    if run.this_try().is_some() {
        panes.push((pane::tries::draw, tries));
    }
    panes.push((pane::verdict::draw, verdict));
    panes
}

/// For as many of the `pictures` as fit side by side, and at least the predictions and the weights.
fn picture_widths(area: Rect, pictures: usize, run: &ShownRun) -> Vec<Constraint> {
    let most = area.width.saturating_sub(LEAST_WEIGHTS_WIDTH);
    let first = match run.run_info.answer_kind {
        _ if pane::class_map::applies(run) => Some(pane::class_map::pane_width(area.height)),
        AnswerKind::Series => Some(SERIES_WIDTH.max(area.width / 2)),
        _ => None,
    };
    let first = first.map(|width| width.min(most));
    let count = match first {
        Some(width) => 1 + (area.width - width) / PANE_WIDTH,
        None => area.width / PANE_WIDTH,
    };
    let mut widths = vec![Fill(4); usize::from(count.max(2)).min(pictures)];
    widths[0] = first.map_or(Fill(5), Length);
    widths
}

/// The places of the settings, of the tries, and of a picture if there is one more and room for it.
fn side_column(area: Rect, run: &ShownRun, has_more: bool) -> [Rect; 3] {
    let settings = pane::settings::height(run);
    let tries = if run.this_try().is_some() { pane::tries::height(run) } else { 0 };
    let below_settings = area.height.saturating_sub(settings);
    let spare = below_settings.saturating_sub(tries);
    let heights = if has_more && spare >= PANE_HEIGHT {
        [Length(settings), Length(tries), Fill(1)]
    } else if tries == 0 || spare == 0 {
        let most_for_tries = (area.height / 2).max(below_settings);
        [Fill(1), Length(tries.min(most_for_tries)), Length(0)]
    } else {
        [Length(settings), Fill(1), Length(0)]
    };
    Layout::vertical(heights).areas(area)
}
