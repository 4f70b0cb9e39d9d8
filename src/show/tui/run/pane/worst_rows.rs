//! The rows that are furthest off, over all splits, with their lines in the data file.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::run::protocol::{Miss, SplitId};
use crate::show::tui::draw::{Canvas, below, padded, plain, right_aligned, row, span};
use crate::show::tui::run::{SHORT_SPLITS, ShownRun};
use crate::text::{pad, significant};

const MOST_ROWS: usize = 40;

/// For the target on show. The list scrolls.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let mut notes = Vec::new();
    if !run.frame.snapshot.whole {
        notes.push(span("of a sample", theme.quiet()));
    }
    let inside = padded(canvas.pane(area, "Worst rows", notes));
    let width = (usize::from(inside.width).saturating_sub(14) / 3).min(24);
    let columns = |cells: [String; 3]| cells.map(|cell| right_aligned(&cell, width)).concat();

    let predicted = if width > 9 { "predicted" } else { "net" };
    let last = if run.has_classes() { "p(actual)" } else { "error" };
    let heads = columns(["actual", predicted, last].map(Into::into));
    canvas.line(row(inside, 0), span(format!("   line split{heads}"), theme.quiet()));
    let mut lines = Vec::new();
    for (split, miss) in worst(run) {
        lines.push(Line::from(vec![
            plain(format!("{:>7} ", miss.line)),
            span(pad(SHORT_SPLITS[split], 5), theme.split(split)),
            plain(columns(cells(miss, run))),
        ]));
    }
    run.scroll.update(|scroll| canvas.scrolled(below(inside, 1), lines, scroll));
}

/// Each with its split, the worst first.
fn worst(run: &ShownRun) -> Vec<(SplitId, &Miss)> {
    let mut misses = Vec::new();
    for (split, fit) in run.frame.snapshot.fits.iter() {
        if let Some(of_target) = fit.worst.get(run.target()) {
            misses.extend(of_target.iter().map(|miss| (split, miss)));
        }
    }
    misses.sort_by(|a, b| b.1.size.total_cmp(&a.1.size));
    misses.truncate(MOST_ROWS);
    misses
}

fn cells(&Miss { actual, predicted, size, .. }: &Miss, run: &ShownRun) -> [String; 3] {
    if run.has_classes() {
        [run.label(actual).into(), run.label(predicted).into(), format!("{:.3}", 1.0 - size)]
    } else {
        [actual, predicted, actual - predicted].map(|value| significant(value, 4))
    }
}
