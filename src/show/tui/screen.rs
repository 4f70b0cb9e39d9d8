//! The whole screen: the top, a race or a run, and whatever is open over it.

use ratatui::text::Line;

use super::app::{App, Screen};
use super::draw::{Canvas, below, gauge, row};
use super::run;

/// In columns and rows.
const SMALLEST: (u16, u16) = (40, 10);

/// Fills the canvas. It changes the app only to keep scrolling within reach, and to cache.
pub fn draw(canvas: &mut Canvas, app: &mut App) {
    let area = canvas.buffer.area;
    let theme = canvas.theme;
    let (width, height) = SMALLEST;
    if area.width < width || area.height < height {
        return canvas
            .placeholder(area, &format!("The window is too small: nntop needs {width}×{height}."));
    }
    let owns_run = app.owns_run();
    let notice = app.notice.as_ref();
    match (app.screen, &mut app.run, &app.race) {
        (Screen::Run, Some(run), _) => {
            run::draw(canvas, area, run, &app.comparing, notice, owns_run)
        }
        (Screen::Race, _, Some(race)) => race.draw(canvas, area, notice),
        (Screen::Model, ..) if let Some(profiler) = &mut app.bare_model => {
            profiler.draw_alone(canvas, area, notice)
        }
        (Screen::Top, ..) => app.top.draw(canvas, area, notice),
        _ => canvas.placeholder(area, "Waiting for the trainer…"),
    }
    let under_header = below(area, 1);
    if let Some(overlay) = &mut app.overlay {
        overlay.draw(canvas, under_header);
    }
    if let Some(pick) = &app.pending_pick
        && let Some(title) = pick.title
    {
        let inside = canvas.window(under_header, (36, 1), title, "any key gives up");
        let bar = gauge(pick.token.progress(), inside.width.into(), theme.accent(), theme);
        canvas.line(row(inside, 0), Line::from_iter(bar));
    }
}
