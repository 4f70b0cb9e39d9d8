//! The entries' median curves overlaid, and where there is room every start of the chosen one.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;

use super::Race;
use crate::run::protocol::{EntryResult, LossCurve};
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::view::race_axes;
use crate::text::{clip, counted};

const WIDTH_FOR_TWO: u16 = 110;
/// More curves than this only blacken a chart.
const MOST_CURVES: usize = 40;

/// Draws one pane, or two where there is room.
pub fn draw(canvas: &mut Canvas, area: Rect, race: &Race) {
    if area.width < WIDTH_FOR_TWO {
        return medians(canvas, area, race);
    }
    let [left, right] = Layout::horizontal([Fill(3), Fill(2)]).areas(area);
    medians(canvas, left, race);
    trials(canvas, right, race);
}

/// The chosen entry and its rivals.
fn medians(canvas: &mut Canvas, area: Rect, race: &Race) {
    let theme = canvas.theme;
    let chosen = race.entry();
    let style_of = race.palette(theme);
    let notes = [&chosen.group, "median of each entry"].into_iter().filter(|note| !note.is_empty());
    let title = format!("{} {}", race.board.basis.word(), race.board.loss);
    let inside = canvas.pane(area, &title, notes.map(|note| span(note, theme.quiet())).collect());
    canvas.quiet_footnote(area, "epoch");

    let others = race.rivals().filter(|entry| entry.number != chosen.number).take(MOST_CURVES);
    let entries: Vec<&EntryResult> = [chosen].into_iter().chain(others).collect();
    let typical = entries.iter().filter_map(|entry| entry.typical_curve());
    let Some(mut plot) = chart(canvas, inside, typical) else { return };
    // The last to be drawn lies on top.
    for entry in entries.iter().rev() {
        entry_curves(&mut plot, entry, style_of(entry));
    }
    for entry in entries {
        let style = style_of(entry);
        if style != theme.faint() {
            let is_chosen = entry.number == chosen.number;
            name_curve(&mut plot, entry, if is_chosen { style.bold() } else { style });
        }
    }
}

fn name_curve(plot: &mut Plot, entry: &EntryResult, style: Style) {
    let end = entry.typical_curve().and_then(|curve| curve.points().last());
    let Some((x, y)) = end.and_then(|(epoch, loss)| plot.cell(epoch, loss)) else { return };
    let rows = [y, y.saturating_sub(1), y + 1, y.saturating_sub(2)];
    plot.annotate(x, rows, span(format!(" {} ", clip(&entry.label, 28)), style));
}

/// Every trial of the chosen entry.
fn trials(canvas: &mut Canvas, area: Rect, race: &Race) {
    let theme = canvas.theme;
    let entry = race.entry();
    let style = race.palette(theme)(entry);
    let count = span(counted(entry.curves.len(), "trial"), theme.quiet());
    let inside = canvas.pane(area, &entry.label, vec![count, span("━ median", style)]);
    canvas.quiet_footnote(area, "epoch");
    let stride = entry.curves.len().div_ceil(MOST_CURVES).max(1);
    let ended = entry.curves.iter().step_by(stride).map(AsRef::as_ref);
    let Some(mut plot) = chart(canvas, inside, ended.clone().chain(&entry.running)) else { return };
    for curve in ended {
        line(&mut plot, curve, Stroke::solid(theme.faint()));
    }
    entry_curves(&mut plot, entry, style);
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

/// An entry's median curve, over its trials under way. Those are dashed, with a dot at their heads.
fn entry_curves(plot: &mut Plot, entry: &EntryResult, style: Style) {
    for curve in &entry.running {
        line(plot, curve, Stroke::dashed(style, 2));
        if let Some((epoch, loss)) = curve.points().last() {
            plot.marker(epoch, loss, '●', style);
        }
    }
    if let Some(curve) = entry.typical_curve() {
        line(plot, curve, Stroke::solid(style));
    }
}
