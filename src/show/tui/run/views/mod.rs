//! A run's seven views. Each file sketches its layout, divides the area and calls on panes to fill
//! it.

pub mod data;
mod fit;
mod inputs;
mod inside;
mod overview;
mod state;
mod weights;

use ratatui::layout::Rect;

use super::ShownRun;
use super::pane::Pane;
use crate::show::tui::action::View;
use crate::show::tui::draw::Canvas;

/// Draws the view that is on show.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    match run.view {
        View::Fit => fit::draw(canvas, area, run),
        View::Weights => weights::draw(canvas, area, run),
        View::State => state::draw(canvas, area, run),
        View::Data => data::draw(canvas, area, run),
        View::Inputs => inputs::draw(canvas, area, run),
        View::Inside => inside::draw(canvas, area, run),
        _ => overview::draw(canvas, area, run),
    }
}

fn draw_panes(canvas: &mut Canvas, area: Rect, run: &mut ShownRun, panes: Vec<(Pane, Rect)>) {
    for (pane, place) in on_show(area, panes, run) {
        pane(canvas, place, run);
    }
}

/// The panes that have room; or, if one fills the window, that alone with the whole area.
fn on_show<P>(area: Rect, mut panes: Vec<(P, Rect)>, run: &mut ShownRun) -> Vec<(P, Rect)> {
    // After the last pane, the key that counts them comes back to all.
    run.filled.take_if(|filled| *filled >= panes.len());
    if let Some(filled) = run.filled {
        let (pane, _) = panes.swap_remove(filled);
        return vec![(pane, area)];
    }
    panes.retain(|(_, place)| !place.is_empty());
    panes
}
