//! The chart: the chosen contender's curve and its rivals', each named at its end.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::ranking::comparison_axes;
use super::{Comparison, Entrant, MOST_CURVES};
use crate::run::protocol::{Trace, Waypoint};
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::text::{clip, thousands};

impl Comparison {
    /// Draws the chart alone. In a play, each curve goes only as far as the epoch `played_to`.
    pub fn draw_chart(&self, canvas: &mut Canvas, area: Rect, played_to: Option<u64>) {
        let theme = canvas.theme;
        let mut rivals = self.rivals();
        rivals.truncate(MOST_CURVES);
        let Some(&chosen) = rivals.first() else {
            let inside = canvas.pane(area, "Curves", Vec::new());
            return canvas.placeholder(inside, "Nothing to draw yet.");
        };
        let remark = match played_to {
            Some(epoch) => format!("Epoch {}", thousands(epoch)),
            None if chosen.ended.len() > 1 => "medians, and its trials in grey".into(),
            None => String::new(),
        };
        let notes = [&chosen.contender.question, &remark].into_iter();
        let notes = notes.filter(|note| !note.is_empty()).map(|note| span(note, theme.quiet()));
        let inside = canvas.pane(area, &chosen.contender.measure, notes.collect());
        let unit = if self.is_by_seconds {
            "seconds · ←→ epochs"
        } else {
            "epochs · ←→ seconds"
        };
        canvas.quiet_footnote(area, played_to.map_or(unit, |_| "p skips to the results"));

        let curves: Vec<_> =
            rivals.iter().map(|rival| self.points(&rival.contender.trace)).collect();
        let Some((x, y)) = comparison_axes(&curves, !self.is_by_seconds, Plot::ticks(inside))
        else {
            return canvas.placeholder(inside, "No epoch has been trained yet.");
        };
        let plot = &mut Plot::new(canvas, inside, x, y.on_rows(Plot::rows(inside)));
        let style_of = self.palette(theme);
        if let Some(epoch) = played_to {
            return self.play(plot, &rivals, epoch, style_of);
        }
        for trial in &chosen.ended {
            self.line(plot, trial, Stroke::solid(theme.faint()));
        }
        // The last to be drawn lies on top.
        for rival in rivals.iter().rev() {
            self.curves(plot, rival, style_of(rival));
        }
        for (rival, curve) in rivals.iter().zip(&curves) {
            let style = style_of(rival);
            if style != theme.faint() {
                let is_chosen = rival.number == chosen.number;
                name_curve(plot, curve, &rival.label, if is_chosen { style.bold() } else { style });
            }
        }
    }

    /// Each curve has a mark and its name at its head.
    fn play(
        &self,
        plot: &mut Plot,
        rivals: &[&Entrant],
        epoch: u64,
        style_of: impl Fn(&Entrant) -> Style,
    ) {
        let mut heads = Vec::new();
        for rival in rivals {
            let whole = &rival.contender.trace.0;
            let played = Trace(whole[..whole.partition_point(|point| point.epoch <= epoch)].into());
            self.line(plot, &played, Stroke::solid(style_of(rival)));
            let mark = if played.0.len() == whole.len() { '■' } else { '●' };
            heads.extend(self.points(&played).pop().map(|head| (rival, head, mark)));
        }
        for (rival, head, mark) in heads {
            plot.marker(head.0, head.1, mark, style_of(rival));
            name_curve(plot, &[head], &rival.label, style_of(rival));
        }
    }

    fn points(&self, trace: &Trace) -> Vec<(f64, f64)> {
        let point = |&Waypoint { epoch, seconds, error }| {
            (if self.is_by_seconds { seconds } else { epoch as f64 }, error)
        };
        trace.0.iter().map(point).collect()
    }

    fn line(&self, plot: &mut Plot, trace: &Trace, stroke: Stroke) {
        let first = plot.x.low;
        plot.polyline(self.points(trace).into_iter().filter(|&(x, _)| x >= first), stroke);
    }

    /// Its curve, over its trials under way. Those are dashed, with a dot at their heads.
    fn curves(&self, plot: &mut Plot, entrant: &Entrant, style: Style) {
        for trial in &entrant.under_way {
            self.line(plot, trial, Stroke::dashed(style, 2));
            if let Some(&(x, error)) = self.points(trial).last() {
                plot.marker(x, error, '●', style);
            }
        }
        self.line(plot, &entrant.contender.trace, Stroke::solid(style));
    }
}

/// Beside its last point that is on the chart.
fn name_curve(plot: &mut Plot, curve: &[(f64, f64)], label: &str, style: Style) {
    let Some((x, y)) = curve.iter().rev().find_map(|&(x, y)| plot.cell(x, y)) else { return };
    let rows = [y, y.saturating_sub(1), y + 1, y.saturating_sub(2)];
    plot.annotate(x, rows, span(format!(" {} ", clip(label, 32)), style));
}
