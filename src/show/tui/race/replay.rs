//! A race at a pace that the eye can follow. The workers go at full speed, and their curves are
//! uncovered epoch by epoch.

use std::time::Instant;

use ratatui::layout::Rect;

use super::Race;
use crate::show::tui::draw::{Canvas, Plot, Stroke, span};
use crate::show::view::race_axes;
use crate::text::{clip, thousands};

/// The seconds in which a study that has no pace is played.
const LENGTH: f64 = 6.0;

impl Race {
    /// Whether the curves are being uncovered.
    pub fn is_playing(&self) -> bool {
        self.played_from.is_some()
    }

    /// Plays it from its first epoch, or else skips to the results.
    pub fn toggle_play(&mut self) {
        self.played_from = self.played_from.is_none().then(Instant::now);
    }

    /// Ends the play a second after the last curve has ended.
    pub fn advance(&mut self) {
        let is_at_rest = self.board.is_complete() || self.board.workers == 0;
        let is_over = |epoch| epoch > self.last_epoch() + self.pace();
        if is_at_rest && self.epoch().is_some_and(is_over) {
            self.played_from = None;
        }
    }

    /// How far the play has come.
    pub(super) fn epoch(&self) -> Option<f64> {
        Some(1.0 + self.played_from?.elapsed().as_secs_f64() * self.pace())
    }

    fn pace(&self) -> f64 {
        self.board.pace.unwrap_or(self.last_epoch() / LENGTH)
    }

    fn last_epoch(&self) -> f64 {
        let ends = self.rivals().filter_map(|entry| entry.typical_curve()?.points().last());
        ends.map(|(epoch, _)| epoch).fold(1.0, f64::max)
    }
}

/// Each entry's median curve as far as `epoch`, with its name at its head.
pub fn draw(canvas: &mut Canvas, area: Rect, race: &Race, epoch: f64) {
    let theme = canvas.theme;
    let style_of = race.palette(theme);
    let title = format!("Epoch {}", thousands(epoch.min(race.last_epoch()) as u64));
    let note = format!("median {} {}", race.board.basis.word(), race.board.loss);
    let inside = canvas.pane(area, &title, vec![span(note, theme.quiet())]);
    canvas.quiet_footnote(area, "p skips to the results");
    let curves = race.rivals().filter_map(|entry| Some((entry, entry.typical_curve()?)));
    let Some((x, y)) = race_axes(curves.clone().map(|(_, curve)| curve), Plot::ticks(inside))
    else {
        return canvas.placeholder(inside, "No epoch has been trained yet.");
    };
    let plot = &mut Plot::new(canvas, inside, x, y);
    let mut heads = Vec::new();
    for (entry, curve) in curves {
        let points = curve.points().filter(|point| (1.0..=epoch).contains(&point.0));
        plot.polyline(points.clone(), Stroke::solid(style_of(entry)));
        let head = points.last();
        heads.extend(head.map(|head| (entry, head, Some(head) == curve.points().last())));
    }
    for (entry, (epoch, loss), has_ended) in heads {
        plot.marker(epoch, loss, if has_ended { '■' } else { '●' }, style_of(entry));
        if let Some((x, y)) = plot.cell(epoch, loss) {
            let name = span(format!(" {} ", clip(&entry.label, 28)), style_of(entry));
            plot.annotate(
                x,
                [0, -1, 1, -2, -3, -4].map(|down| y.saturating_add_signed(down)),
                name,
            );
        }
    }
}
