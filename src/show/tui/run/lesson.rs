//! A scenario's lesson: one step at a time, in two lines below every view.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::ShownRun;
use crate::show::tui::draw::{Canvas, plain, span, strong};

/// The lines that it takes, which are none without a lesson.
pub fn height(run: &ShownRun) -> u16 {
    if run.run_info.lesson.is_empty() { 0 } else { 2 }
}

/// The step's number and its sentence, and then what to try.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let lesson = &run.run_info.lesson;
    let Some(step) = lesson.get(run.lesson_step) else { return };
    let accent = canvas.theme.accent().bold();
    let number = format!(" {:<5} ", format!("{}/{}", run.lesson_step + 1, lesson.len()));
    let say = Line::from(vec![span(number, accent), plain(&step.say)]);
    let task = Line::from(vec![span(" Try   ", accent), strong(&step.task)]);
    canvas.lines(area, [say, task]);
}
