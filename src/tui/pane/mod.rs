//! The screen, with a file for each pane.
//!
//! ```text
//! header: the run, its state, the epoch and the clock
//! tabs
//! the chosen view
//! message: a notice, why training ended, or a hint
//! key bar
//! ```

mod chrome;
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
mod series;
mod sheets;
mod state;
mod tuning;
mod weights;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::app::App;
use super::catalog::Pick;
use super::draw::{Canvas, gauge, row};
use super::keys::View;
use super::overlay::window;
use super::theme::Theme;

const SMALLEST: (u16, u16) = (40, 10);
/// The splits' names where room is short.
const SHORT_SPLITS: [&str; 3] = ["train", "val", "test"];

pub fn screen(buffer: &mut Buffer, theme: &Theme, app: &mut App) {
    let area = buffer.area;
    let canvas = &mut Canvas { buffer, theme };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (width, height) = SMALLEST;
        return canvas
            .placeholder(area, &format!("The window is too small: nntop needs {width}×{height}."));
    }
    let [header, tabs, rest, key_bar] =
        Layout::vertical([Length(1), Length(1), Fill(1), Length(1)]).areas(area);
    match &mut app.scene {
        Some(scene) => {
            let message = chrome::message(scene, app.notice.as_ref(), theme, area.width);
            let [body, foot] =
                Layout::vertical([Fill(1), Length(message.len().clamp(1, 3) as u16)]).areas(rest);
            chrome::header(canvas, header, scene);
            chrome::tabs(canvas, tabs, scene);
            match scene.view {
                View::Overview => overview::draw(canvas, body, scene),
                View::Fit => fit::draw(canvas, body, scene),
                View::Weights => weights::draw(canvas, body, scene),
                View::State => state::draw(canvas, body, scene),
                View::Data => data::draw(canvas, body, scene),
                View::Inputs => inputs::draw(canvas, body, scene),
            }
            canvas.lines(Rect { x: foot.x + 1, width: foot.width - 1, ..foot }, message);
            chrome::key_bar(canvas, key_bar, scene);
        }
        None => {
            chrome::banner(canvas, header);
            if app.overlay.is_none() && app.task.is_none() {
                canvas.placeholder(rest, "Waiting for the trainer…");
            }
        }
    }
    let over = Rect { y: area.y + 1, height: area.height - 1, ..area };
    if let Some(overlay) = &mut app.overlay {
        overlay.draw(canvas, over);
    }
    if let Some(task) = app.task.as_ref().filter(|task| task.pick != Pick::Same) {
        let inside = window(canvas, over, (32, 1), "Loading", "any key gives up");
        let bar = gauge(task.token.progress(), inside.width.into(), theme.accent(), theme);
        canvas.line(row(inside, 0), Line::from_iter(bar));
    }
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
