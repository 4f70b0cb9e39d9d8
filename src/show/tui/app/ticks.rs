//! What goes by the clock: progress bars, playback, and reading the top and the tries again.

use std::path::Path;
use std::time::{Duration, Instant};

use super::worker::WorkerResult;
use super::{App, Redraw, Screen};
use crate::show::tui::action::View;
use crate::show::tui::catalog::{Listing, Tries};
use crate::show::tui::race::Race;

/// How often a progress bar or a playback moves.
const TICK: Duration = Duration::from_millis(40);
const TRIES_POLL: Duration = Duration::from_millis(400);
/// Reading long histories takes no more than one part in this many of the time.
const POLL_SHARE: u32 = 10;
const TOP_POLL: Duration = Duration::from_secs(1);

impl App {
    /// When [`Self::tick`] next has something to do.
    pub fn next_tick(&self) -> Option<Instant> {
        let is_playing = self.run.as_ref().is_some_and(|run| run.playback.is_playing());
        let shows_progress = self.pending_pick.as_ref().is_some_and(|pick| pick.title.is_some());
        let is_racing = self.race.as_ref().is_some_and(Race::is_playing);
        let tick = (is_playing || is_racing || shows_progress).then_some(self.last_tick + TICK);
        tick.into_iter().chain(self.next_poll).min()
    }

    /// Does whatever is due.
    pub fn tick(&mut self) -> Redraw {
        self.last_tick = Instant::now();
        if self.next_poll.take_if(|due| *due <= self.last_tick).is_some() {
            self.poll();
            self.refresh_profiler();
        }
        let race = self.race.as_mut().filter(|race| race.is_playing());
        let is_racing = race.map(Race::advance).is_some();
        let Some(run) = self.run.as_mut().filter(|run| run.playback.is_playing()) else {
            return Redraw::soon_if(is_racing || self.pending_pick.is_some());
        };
        run.viewport.cursor =
            run.viewport.cursor.and_then(|at| run.playback.advance(at, &run.latest));
        self.ask_for_more();
        Redraw::Soon
    }

    pub(super) fn poll_soon(&mut self) {
        self.next_poll = Some(Instant::now());
    }

    fn poll(&self) {
        let catalog = self.catalog.clone();
        if self.screen == Screen::Top {
            self.workers.spawn(move || WorkerResult::Listings(catalog.listings()));
        } else if self.screen == Screen::Run
            && let Some(run) = &self.run
        {
            let folder = run.folder.clone();
            self.workers.spawn(move || {
                let began = Instant::now();
                let tries = catalog.tries(&folder);
                WorkerResult::Tries { folder, tries, took: began.elapsed() }
            });
        }
    }

    pub(super) fn take_listings(&mut self, listings: Vec<Listing>) -> Redraw {
        self.next_poll.get_or_insert(Instant::now() + TOP_POLL);
        Redraw::soon_if(self.top.update(listings))
    }

    pub(super) fn take_tries(&mut self, folder: &Path, tries: Tries, took: Duration) -> Redraw {
        let Some(run) = self.run.as_mut().filter(|run| run.folder == folder) else {
            return Redraw::Needless;
        };
        let is_on_show = tries.are_several() || run.view == View::Tries;
        if is_on_show && tries.all.iter().any(|one| one.is_training) {
            self.next_poll.get_or_insert(Instant::now() + TRIES_POLL.max(took * POLL_SHARE));
        }
        let has_changed = tries != run.tries;
        if run.view == View::Tries {
            self.comparing.comparison.take_tries(&tries);
        }
        run.tries = tries;
        Redraw::soon_if(has_changed)
    }
}
