//! The rows that are furthest off, over all splits, with their lines in the data file.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::picture_box;
use crate::run::protocol::Miss;
use crate::show::tui::action::View;
use crate::show::tui::draw::{Canvas, below, padded, plain, pointer, right_aligned, row, span};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::show::view::worst_rows;
use crate::text::{pad, significant};

/// For the target on show. In the Fit view one row is chosen.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let mut notes = Vec::new();
    if !run.frame.snapshot.whole {
        notes.push(span("of a sample", theme.quiet()));
    }
    let inside = padded(picture_box(canvas, area, run, "Worst rows", notes));
    let width = (usize::from(inside.width).saturating_sub(14) / 3).min(24);
    let columns = |cells: [String; 3]| cells.map(|cell| right_aligned(&cell, width)).concat();

    let predicted = if width > 9 { "predicted" } else { "model" };
    let last = if run.has_classes() { "p(actual)" } else { "error" };
    let heads = columns(["actual", predicted, last].map(Into::into));
    canvas.line(row(inside, 0), span(format!("   line split{heads}"), theme.quiet()));
    let mut lines = Vec::new();
    let worst = worst_rows(&run.frame.snapshot, run.target());
    run.scroll.update(|chosen| chosen.min(worst.len().saturating_sub(1)));
    for (at, (split, miss)) in worst.into_iter().enumerate() {
        let is_chosen = run.view == View::Fit && at == run.scroll.get();
        lines.push(Line::from(vec![
            span(format!("{}{:>6} ", pointer(is_chosen), miss.line), theme.item(is_chosen)),
            span(pad(SHORT_SPLITS[split], 5), theme.split(split)),
            plain(columns(cells(miss, run))),
        ]));
    }
    let list = below(inside, 1);
    canvas.scrolled(list, lines, run.scroll.get().saturating_sub(usize::from(list.height / 2)));
}

fn cells(&Miss { actual, predicted, size, .. }: &Miss, run: &ShownRun) -> [String; 3] {
    if run.has_classes() {
        [run.label(actual).into(), run.label(predicted).into(), format!("{:.3}", 1.0 - size)]
    } else {
        [actual, predicted, actual - predicted].map(|value| significant(value, 4))
    }
}
