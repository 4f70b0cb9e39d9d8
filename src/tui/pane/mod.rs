//! A run's screen, with a file for each pane.
//!
//! ```text
//! header: the run, its state, the epoch and the clock
//! tabs
//! the chosen view
//! message: a notice, why training ended, or a hint
//! key bar
//! ```

mod chrome;
mod class_map;
mod confusion;
mod data;
mod diagram;
mod fit;
mod inputs;
mod lattice;
mod loss;
mod overview;
mod patterns;
mod prediction;
mod residuals;
mod series;
mod sheets;
mod state;
mod thumbnails;
mod tries;
mod tuning;
mod verdict;
mod weights;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::widgets::{Clear, Widget};

use super::draw::Canvas;
use super::keys::View;
use super::scene::Scene;
use crate::protocol::Line;

/// The splits' names where room is short.
const SHORT_SPLITS: [&str; 3] = ["train", "val", "test"];

/// `owns_run` tells whether quitting stops it.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    scene: &mut Scene,
    notice: Option<&Line>,
    owns_run: bool,
) {
    let [header, tabs, body, _, key_bar] =
        Layout::vertical([Length(1), Length(1), Fill(1), Length(1), Length(1)]).areas(area);
    chrome::header(canvas, header, scene);
    chrome::tabs(canvas, tabs, scene);
    match scene.view {
        View::Fit => fit::draw(canvas, body, scene),
        View::Weights => weights::draw(canvas, body, scene),
        View::State => state::draw(canvas, body, scene),
        View::Data => data::draw(canvas, body, scene),
        View::Inputs => inputs::draw(canvas, body, scene),
        View::Overview | View::Race | View::Model | View::Top => {
            overview::draw(canvas, body, scene)
        }
    }
    // A long message lies over the panes, so that they hold still.
    let message = chrome::message(scene, notice, canvas.theme, area.width);
    let height = message.len().min(3) as u16;
    let foot = Rect { y: key_bar.y - height, height, ..area };
    Clear.render(foot, canvas.buffer);
    canvas.lines(Rect { x: foot.x + 1, width: foot.width - 1, ..foot }, message);
    chrome::key_bar(canvas, key_bar, scene, owns_run);
}

/// The panes' places, or the whole area for the one that fills the window and none for the others.
fn filling(area: Rect, places: Vec<Rect>, scene: &mut Scene) -> Vec<Rect> {
    scene.filled.take_if(|pane| *pane >= places.len());
    let Some(filled) = scene.filled else { return places };
    (0..places.len()).map(|pane| if pane == filled { area } else { Rect::ZERO }).collect()
}

/// Cuts an area into `count` panes of about one size, as many across as are `least` wide.
fn tiles(area: Rect, count: usize, least: u16) -> Vec<Rect> {
    let rows = count.div_ceil(usize::from(area.width / least).max(1));
    let bands = Layout::vertical(vec![Fill(1); rows]).split(area);
    let in_band = |band: usize| (count + rows - 1 - band) / rows;
    let cut = |(band, &area): (usize, &Rect)| {
        Layout::horizontal(vec![Fill(1); in_band(band)]).split(area).to_vec()
    };
    bands.iter().enumerate().flat_map(cut).collect()
}
