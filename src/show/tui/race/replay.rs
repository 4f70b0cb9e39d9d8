//! A race at a pace that the eye can follow. The workers go at full speed, and their curves are
//! uncovered epoch by epoch.

use std::time::Instant;

use super::Race;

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

    pub(super) fn last_epoch(&self) -> f64 {
        let ends =
            self.board.entries.iter().filter_map(|entry| entry.typical_curve()?.points().last());
        ends.map(|(epoch, _)| epoch).fold(1.0, f64::max)
    }
}
