//! The curves of the marked runs overlaid, or else of the chosen one.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Top;
use crate::text::clip;
use crate::tui::catalog::{Listing, Record};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

pub fn draw(canvas: &mut Canvas, area: Rect, top: &Top) {
    let theme = canvas.theme;
    let chosen = top.chosen().map(|listing| &listing.pick);
    let mut curves: Vec<(&Listing, &Record, Style)> = Vec::new();
    for listing in &top.listings {
        let Some(record) = &listing.record else { continue };
        match top.marked.iter().position(|folder| *folder == record.folder) {
            Some(mark) => curves.push((listing, record, theme.ink(Ink::class(mark)))),
            None if top.marked.is_empty() && Some(&listing.pick) == chosen => {
                curves.push((listing, record, theme.accent()))
            }
            None => {}
        }
    }
    let mut measures: Vec<&str> = curves.iter().map(|(_, record, _)| &*record.measure).collect();
    measures.sort_unstable();
    measures.dedup();
    let title = if measures.is_empty() { "Curves".into() } else { measures.join(", ") };
    let legend =
        curves.iter().map(|(listing, _, style)| span(clip(&listing.choice.name, 24), *style));
    let inside = canvas.pane(area, &title, legend.collect());

    // A log axis of epochs sets six of them beside a million, and has no place for epoch 0.
    let is_drawn = |&(epoch, loss): &(f64, f64)| epoch >= 1.0 && loss > 0.0;
    let points =
        || curves.iter().flat_map(|(_, record, _)| record.curve.iter().copied().filter(is_drawn));
    let ranges = extent(points().map(|point| point.0)).zip(extent(points().map(|point| point.1)));
    let Some(((_, last), losses)) = ranges else {
        return canvas.placeholder(inside, "Choose a run, or mark several with space.");
    };
    canvas.footnote(area, span("epoch", theme.quiet()));
    let (across, down) = Plot::ticks(inside);
    let x = Axis::logarithmic((1.0, last.max(10.0)), across);
    let y = Axis::logarithmic(losses, down).on_rows(Plot::rows(inside));
    let plot = &mut Plot::new(canvas, inside, x, y);
    for (_, record, style) in &curves {
        plot.polyline(record.curve.iter().copied().filter(is_drawn), Stroke::solid(*style));
    }
    for (listing, record, style) in &curves {
        if let Some((x, y)) = record.curve.last().and_then(|&(epoch, loss)| plot.cell(epoch, loss))
        {
            let name = span(format!(" {} ", clip(&listing.choice.name, 24)), *style);
            plot.annotate(x, [y, y.saturating_sub(1), y + 1], name);
        }
    }
}
