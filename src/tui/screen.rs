//! The whole screen: the top, a race or a run, and whatever is open over it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::app::{App, Place};
use super::draw::{Canvas, gauge, row};
use super::overlay::window;
use super::pane;
use super::theme::Theme;

const SMALLEST: (u16, u16) = (40, 10);

pub fn draw(buffer: &mut Buffer, theme: &Theme, app: &mut App) {
    let area = buffer.area;
    let canvas = &mut Canvas { buffer, theme };
    let (width, height) = SMALLEST;
    if area.width < width || area.height < height {
        return canvas
            .placeholder(area, &format!("The window is too small: nntop needs {width}×{height}."));
    }
    let owns_run = app.owns_run();
    let notice = app.notice.as_ref();
    match (app.place, &mut app.scene, &app.race) {
        (Place::Run, Some(scene), _) => pane::draw(canvas, area, scene, notice, owns_run),
        (Place::Race, _, Some(race)) => race.draw(canvas, area, notice),
        (Place::Model, ..) if let Some(profiler) = &mut app.bare_model => {
            profiler.draw_alone(canvas, area, notice)
        }
        (Place::Top, ..) => app.top.draw(canvas, area, notice),
        _ => canvas.placeholder(area, "Waiting for the trainer…"),
    }
    let over = Rect { y: area.y + 1, height: area.height - 1, ..area };
    if let Some(overlay) = &mut app.overlay {
        overlay.draw(canvas, over);
    }
    if let Some((task, title)) = app.task.as_ref().and_then(|task| Some((task, task.title?))) {
        let inside = window(canvas, over, (36, 1), title, "any key gives up");
        let bar = gauge(task.token.progress(), inside.width.into(), theme.accent(), theme);
        canvas.line(row(inside, 0), Line::from_iter(bar));
    }
}
