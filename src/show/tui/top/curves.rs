//! The curves of the marked runs overlaid, or else of the chosen one.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Top;
use crate::show::tui::catalog::Details;
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, extent};
use crate::text::clip;

struct RunCurve<'a> {
    name: String,
    details: &'a Details,
    style: Style,
}

impl RunCurve<'_> {
    /// Log axes set six epochs beside a million, and have no place for 0.
    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.details.curve.iter().copied().filter(|&(epoch, loss)| epoch >= 1.0 && loss > 0.0)
    }
}

/// Both axes are logarithmic, and each curve is named at its end.
pub fn draw(canvas: &mut Canvas, area: Rect, top: &Top) {
    let curves = curves(top, canvas.theme);
    let mut measures: Vec<&str> = curves.iter().map(|curve| &*curve.details.measure).collect();
    measures.sort_unstable();
    measures.dedup();
    let title = if measures.is_empty() { "Curves".into() } else { measures.join(", ") };
    let legend = curves.iter().map(|curve| span(&curve.name, curve.style));
    let inside = canvas.pane(area, &title, legend.collect());

    let (epochs, losses): (Vec<f64>, Vec<f64>) = curves.iter().flat_map(RunCurve::points).unzip();
    let Some(((_, last_epoch), losses)) = extent(epochs).zip(extent(losses)) else {
        return canvas.placeholder(inside, "Choose a run, or mark several with *.");
    };
    canvas.quiet_footnote(area, "epoch");
    let (across, down) = Plot::ticks(inside);
    let x = Axis::logarithmic((1.0, last_epoch.max(10.0)), across);
    let y = Axis::logarithmic(losses, down).on_rows(Plot::rows(inside));
    let plot = &mut Plot::new(canvas, inside, x, y);
    for curve in &curves {
        plot.polyline(curve.points(), Stroke::solid(curve.style));
    }
    for RunCurve { name, details, style } in &curves {
        let end = details.curve.last().and_then(|&(epoch, loss)| plot.cell(epoch, loss));
        if let Some((x, y)) = end {
            plot.annotate(x, [y, y.saturating_sub(1), y + 1], span(format!(" {name} "), *style));
        }
    }
}

fn curves<'a>(top: &'a Top, theme: &Theme) -> Vec<RunCurve<'a>> {
    let chosen = top.chosen().map(|listing| &listing.request);
    let mut curves = Vec::new();
    for listing in &top.listings {
        let Some(details) = &listing.details else { continue };
        let style = match top.marked.iter().position(|folder| *folder == details.folder) {
            Some(mark) => theme.fg(Shade::class(mark)),
            None if top.marked.is_empty() && Some(&listing.request) == chosen => theme.accent(),
            None => continue,
        };
        curves.push(RunCurve { name: clip(&listing.choice.name, 24), details, style });
    }
    curves
}
