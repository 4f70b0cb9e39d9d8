//! The table of tries, beside the others' panes.

use ratatui::layout::Rect;

use crate::show::tui::comparison::Comparison;
use crate::show::tui::draw::Canvas;
use crate::show::tui::run::ShownRun;

/// The rows that show every try.
pub fn height(run: &ShownRun) -> u16 {
    Comparison::of_tries(&run.tries, &run.folder).table_height()
}

/// Draws as many of its columns as fit.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let title = if run.tries.are_several() { "Tries" } else { "Branches" };
    Comparison::of_tries(&run.tries, &run.folder).draw_table(canvas, area, title, "c compares");
}
