//! The entries' median curves overlaid, and where there is room every start of the chosen one.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use super::Race;
use crate::protocol::{EntryResult, LossCurve};
use crate::text::{clip, counted};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::view::race_axes;

const WIDTH_FOR_TWO: u16 = 110;
/// More curves than this only blacken a chart.
const MOST_CURVES: usize = 40;

pub fn draw(canvas: &mut Canvas, area: Rect, race: &Race) {
    if area.width < WIDTH_FOR_TWO {
        return field(canvas, area, race);
    }
    let [left, right] = Layout::horizontal([Fill(3), Fill(2)]).areas(area);
    field(canvas, left, race);
    starts(canvas, right, race);
}

fn field(canvas: &mut Canvas, area: Rect, race: &Race) {
    let (theme, board, chosen) = (canvas.theme, &race.board, race.entry());
    let ink = race.palette(theme);
    let notes = [&chosen.group, "median of each entry"].into_iter().filter(|note| !note.is_empty());
    let title = format!("{} {}", board.basis.word(), board.loss);
    let inside = canvas.pane(area, &title, notes.map(|note| span(note, theme.quiet())).collect());
    canvas.footnote(area, span("epoch", theme.quiet()));

    // The last to be drawn lies on top.
    let others = race.rivals().filter(|entry| entry.number != chosen.number).take(MOST_CURVES);
    let mut entries: Vec<&EntryResult> = [chosen].into_iter().chain(others).collect();
    entries.reverse();
    let typical = entries.iter().filter_map(|entry| entry.typical_curve());
    let Some(mut plot) = chart(canvas, inside, typical) else { return };
    for entry in &entries {
        entry.running.iter().for_each(|curve| follow(&mut plot, curve, ink(entry)));
        entry
            .typical_curve()
            .into_iter()
            .for_each(|curve| line(&mut plot, curve, Stroke::solid(ink(entry))));
    }
    for entry in entries.iter().rev().filter(|entry| ink(entry) != theme.faint()) {
        let end = entry.typical_curve().and_then(|curve| curve.points().last());
        if let Some((x, y)) = end.and_then(|(epoch, loss)| plot.cell(epoch, loss)) {
            let style = if entry.number == chosen.number { ink(entry).bold() } else { ink(entry) };
            let rows = [y, y.saturating_sub(1), y + 1, y.saturating_sub(2)];
            plot.annotate(x, rows, span(format!(" {} ", clip(&entry.label, 28)), style));
        }
    }
}

fn starts(canvas: &mut Canvas, area: Rect, race: &Race) {
    let (theme, entry) = (canvas.theme, race.entry());
    let ink = race.palette(theme)(entry);
    let count = span(counted(entry.curves.len(), "trial"), theme.quiet());
    let inside = canvas.pane(area, &entry.label, vec![count, span("━ median", ink)]);
    canvas.footnote(area, span("epoch", theme.quiet()));
    let stride = entry.curves.len().div_ceil(MOST_CURVES).max(1);
    let ended = entry.curves.iter().step_by(stride).map(AsRef::as_ref);
    let Some(mut plot) = chart(canvas, inside, ended.clone().chain(&entry.running)) else { return };
    ended.for_each(|curve| line(&mut plot, curve, Stroke::solid(theme.faint())));
    entry.running.iter().for_each(|curve| follow(&mut plot, curve, ink));
    entry.typical_curve().into_iter().for_each(|curve| line(&mut plot, curve, Stroke::solid(ink)));
}

fn chart<'a, 'b, 'c>(
    canvas: &'a mut Canvas<'b>,
    area: Rect,
    curves: impl Iterator<Item = &'c LossCurve> + Clone,
) -> Option<Plot<'a, 'b>> {
    let Some((x, y)) = race_axes(curves, Plot::ticks(area)) else {
        canvas.placeholder(area, "No epoch has been trained yet.");
        return None;
    };
    Some(Plot::new(canvas, area, x, y))
}

fn line(plot: &mut Plot, curve: &LossCurve, stroke: Stroke) {
    plot.polyline(curve.points().filter(|&(epoch, _)| epoch >= 1.0), stroke);
}

/// A trial under way is dashed, with a dot at its head.
fn follow(plot: &mut Plot, curve: &LossCurve, style: Style) {
    line(plot, curve, Stroke::dashed(style, 2));
    curve
        .points()
        .last()
        .into_iter()
        .for_each(|(epoch, loss)| plot.marker(epoch, loss, '●', style));
}
