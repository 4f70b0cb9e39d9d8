//! What a trainer or a study says. Each handler tells whether that is worth drawing at once.

use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::never;

use super::{App, ExitCause, Place, PresetUse};
use crate::protocol::{Event, Frame, Intro, Leaderboard, Phase, Refusal, Still, Tone};
use crate::tui::catalog::Pick;
use crate::tui::scene::Scene;

/// A notice outlasts this many frames of training; at rest it stays until the next key.
const NOTICE_FRAMES: u32 = 80;

impl App {
    /// Takes an event, or none when the trainer has gone.
    pub fn absorb(&mut self, event: Option<Event>) -> bool {
        match event {
            Some(Event::Frame(frame)) => return self.take_frame(frame),
            Some(Event::Still(still)) => return self.take_still(still),
            Some(Event::Intro(intro)) => self.intro = Some(intro),
            Some(Event::Busy(share)) => {
                self.scene.iter_mut().for_each(|scene| scene.busy = Some(share));
                return false;
            }
            Some(Event::Reply(reply)) => self.take_reply(reply),
            Some(Event::Preset(text)) => self.take_preset(text),
            Some(Event::Detail(curve)) => {
                if let Some(scene) = &mut self.scene {
                    scene.chart.take_detail(curve);
                }
                return self.phase() != Some(Phase::Training);
            }
            Some(Event::Status(_)) => return false,
            None => self.lose_link(),
        }
        true
    }

    /// Takes a study's board, or none when there will be no more.
    pub fn absorb_board(&mut self, board: Option<Leaderboard>) -> bool {
        let Some((race, board)) = self.race.as_mut().zip(board) else {
            self.boards = never();
            if self.race.as_ref().is_some_and(|race| !race.board.is_complete()) {
                self.notify(Tone::Warning, "The study's files can no longer be read.");
            }
            return true;
        };
        let has_ended = board.is_complete() && !race.board.is_complete();
        race.board = board;
        if has_ended && race.board.blends && self.place == Place::Race {
            let blend = Pick::Run(race.folder.clone());
            self.open(blend);
        }
        has_ended
    }

    fn take_frame(&mut self, frame: Arc<Frame>) -> bool {
        if let Some(intro) = self.intro.take() {
            self.begin_scene(intro, frame);
            return true;
        }
        let has_changed = self.phase() != Some(frame.status.phase);
        self.notice_age += 1;
        if self.unanswered == 0 && (has_changed || self.notice_age > NOTICE_FRAMES) {
            self.notice = None;
        }
        if has_changed {
            self.next_poll = Some(Instant::now());
        }
        if let Some(scene) = &mut self.scene {
            scene.take_frame(frame);
        }
        self.ask_for_the_past();
        has_changed
    }

    fn begin_scene(&mut self, intro: Arc<Intro>, frame: Arc<Frame>) {
        let Some(run) = &self.run else { return };
        let mut scene = Scene::new(run.folder.clone(), intro, frame);
        match self.scene.take().filter(|_| self.opens_a_try) {
            Some(earlier) => scene.follow_on(earlier),
            None => self.visited.clear(),
        }
        if !self.is_making_a_try() {
            scene.draft = None;
        }
        self.scene = Some(scene);
        self.next_poll = Some(Instant::now());
    }

    fn take_still(&mut self, still: Still) -> bool {
        let Some(scene) = &mut self.scene else { return false };
        scene.playback.take(still, &scene.latest);
        let has_arrived = scene.playback.epoch(&scene.latest) == scene.chart.cursor;
        let answers_a_key = has_arrived && !scene.playback.is_playing();
        self.ask_for_the_past();
        answers_a_key
    }

    /// Asks for whatever the zoom and the cursor need and the frame lacks.
    pub(super) fn ask_for_the_past(&mut self) {
        let Some(scene) = self.scene.as_mut().filter(|_| self.intro.is_none()) else { return };
        let detail = scene.chart.wanted_detail(&scene.latest);
        let still = scene.playback.request(scene.chart.cursor, &scene.latest);
        detail.into_iter().chain(still).for_each(|request| self.send(request));
    }

    fn take_reply(&mut self, reply: Result<(), Refusal>) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 {
            self.scene.iter_mut().for_each(|scene| scene.pending.clear());
            self.notice.take_if(|notice| notice.text.ends_with('…'));
        }
        match reply {
            Ok(()) if self.unanswered == 0 => self.gone = self.leaving,
            Ok(()) => {}
            Err(problem) if self.leaving.is_some() => {
                self.notify(
                    Tone::Warning,
                    format!("{problem}. Press q again to leave all the same."),
                );
            }
            Err(Refusal::Invalid(problem)) => self.notify(Tone::Warning, problem),
            // The frame says so for as long as it lasts.
            Err(Refusal::Unsaved(_)) => {}
        }
    }

    fn take_preset(&mut self, scenario: String) {
        let Some(run) = self.run.as_ref().map(|run| run.folder.clone()) else { return };
        match self.preset_use.take() {
            Some(PresetUse::Try) => {
                let edits = std::mem::take(&mut self.edits);
                let intro = self.intro.as_ref().or(self.scene.as_ref().map(|scene| &scene.intro));
                if let Some(problem) = intro.and_then(|intro| intro.problem.clone()) {
                    self.open_try(Pick::Try { run, scenario, problem, edits });
                }
            }
            Some(PresetUse::SaveAs(name)) => match self.catalog.save(&run, &name, &scenario) {
                Ok(path) => {
                    self.notify(
                        Tone::Good,
                        format!("Saved {}. Edit it, and L runs it.", path.display()),
                    );
                }
                Err(problem) => self.notify(Tone::Warning, problem),
            },
            None => {}
        }
    }

    fn lose_link(&mut self) {
        let Some(run) = self.run.take() else { return };
        self.unanswered = 0;
        self.preset_use = None;
        match self.phase() {
            _ if self.task.is_some() => {}
            Some(Phase::Ended(_)) if self.leaving.is_some() => self.gone = self.leaving,
            // A script's run leaves when it ends. Opening it again lets it be continued.
            Some(Phase::Ended(_)) if self.place == Place::Run => {
                self.open_try(Pick::Run(run.folder))
            }
            _ if self.place == Place::Run || self.leaving.is_some() => {
                self.gone = Some(ExitCause::Lost)
            }
            _ => self.close_run(),
        }
    }

    /// Lets go of the run that is open behind another screen.
    pub(super) fn close_run(&mut self) {
        self.run = None;
        self.scene = None;
        self.trail.retain(|&place| place != Place::Run);
    }
}
