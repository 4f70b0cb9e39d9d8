//! What a trainer or a study says, and how soon that is worth drawing.

use std::sync::Arc;

use crossbeam_channel::never;

use super::{App, ExitCause, PresetUse, Redraw, Screen};
use crate::run::protocol::{
    Event, Frame, Leaderboard, PastSnapshot, Phase, Refusal, RunInfo, Status, Stop, Tone,
};
use crate::show::tui::action::View;
use crate::show::tui::catalog::Request;
use crate::show::tui::run::ShownRun;

/// A notice outlasts this many frames of training; at rest it stays until the next key.
const NOTICE_FRAMES: u32 = 80;

/// A run that ends sooner than this has kept nobody waiting.
const SECONDS_FOR_BELL: f64 = 1.0;

fn calls_for_bell(status: &Status) -> bool {
    match status.phase {
        Phase::Ended(Stop::Diverged) => true,
        Phase::Ended(Stop::User) | Phase::Training | Phase::Paused => false,
        Phase::Ended(_) => status.row.seconds >= SECONDS_FOR_BELL,
    }
}

impl App {
    /// Takes an event, or none when the trainer has gone.
    pub fn take_event(&mut self, event: Option<Event>) -> Redraw {
        match event {
            Some(Event::Frame(frame)) => return self.take_frame(frame),
            Some(Event::PastSnapshot(past_snapshot)) => {
                return self.take_past_snapshot(past_snapshot);
            }
            Some(Event::Inside(answer)) => return self.take_inside(answer),
            Some(Event::RunInfo(run_info)) => self.run_info = Some(run_info),
            Some(Event::Busy(share)) => {
                if let Some(run) = &mut self.run {
                    run.busy = Some(share);
                }
                return Redraw::Soon;
            }
            Some(Event::Reply(reply)) => self.take_reply(reply),
            Some(Event::Preset(text)) => self.take_preset(text),
            Some(Event::Detail(curve)) => {
                if let Some(run) = &mut self.run {
                    run.viewport.take_detail(curve);
                }
                return Redraw::now_if(self.phase() != Some(Phase::Training));
            }
            Some(Event::RateRace(race)) => {
                if self.view() != View::Rates {
                    return Redraw::Needless;
                }
                self.comparing.take_race(race);
                return Redraw::Soon;
            }
            Some(Event::Status(_)) => return Redraw::Soon,
            None => self.lose_connection(),
        }
        Redraw::Now
    }

    /// Takes a study's board, or none when there will be no more.
    pub fn take_board(&mut self, board: Option<Leaderboard>) -> Redraw {
        let Some((race, board)) = self.race.as_mut().zip(board) else {
            self.boards = never();
            if self.race.as_ref().is_some_and(|race| !race.board.is_complete()) {
                self.notify(Tone::Warning, "The study's files can no longer be read.");
            }
            return Redraw::Now;
        };
        let has_just_ended = board.is_complete() && !race.board.is_complete();
        race.take_board(board);
        self.owes_bell |= has_just_ended;
        if has_just_ended && race.board.blends && self.screen == Screen::Race {
            let blend = Request::Run(race.folder.clone());
            self.open(blend);
        }
        Redraw::now_if(has_just_ended)
    }

    fn take_frame(&mut self, frame: Arc<Frame>) -> Redraw {
        if let Some(run_info) = self.run_info.take() {
            self.take_first_frame(run_info, frame);
            self.ask_for_more();
            return Redraw::Now;
        }
        let is_new_phase = self.phase() != Some(frame.status.phase);
        self.notice_age += 1;
        if self.unanswered == 0 && (is_new_phase || self.notice_age > NOTICE_FRAMES) {
            self.notice = None;
        }
        if is_new_phase {
            self.owes_bell |=
                self.phase() == Some(Phase::Training) && calls_for_bell(&frame.status);
            self.poll_soon();
        }
        if let Some(run) = &mut self.run {
            run.take_frame(frame);
        }
        self.ask_for_more();
        Redraw::now_if(is_new_phase)
    }

    fn take_first_frame(&mut self, run_info: Arc<RunInfo>, frame: Arc<Frame>) {
        let Some(folder) = self.connected_folder() else { return };
        let mut run = ShownRun::new(folder, run_info, frame);
        match self.run.take() {
            Some(earlier) if self.opens_a_try => run.follow_on(earlier),
            _ => self.visited.clear(),
        }
        if !self.is_making_a_try() {
            run.draft = None;
        }
        self.run = Some(run);
        self.poll_soon();
    }

    fn take_past_snapshot(&mut self, past_snapshot: PastSnapshot) -> Redraw {
        let Some(run) = &mut self.run else { return Redraw::Soon };
        run.playback.take(past_snapshot, &run.latest);
        let is_at_cursor = run.playback.epoch(&run.latest) == run.viewport.cursor;
        let answers_a_key = is_at_cursor && !run.playback.is_playing();
        self.ask_for_more();
        Redraw::now_if(answers_a_key)
    }

    /// Asks for whatever the zoom, the cursor and the view need and the frame lacks.
    pub(super) fn ask_for_more(&mut self) {
        let Some(run) = self.run.as_mut().filter(|_| self.run_info.is_none()) else { return };
        let detail = run.viewport.wanted_detail(&run.latest);
        let past_snapshot = run.playback.request(run.viewport.cursor, &run.latest);
        let looks_inside = run.view == View::Inside && run.latest.status.read_only.is_none();
        let step = run.step_at_cursor();
        let inside = looks_inside.then(|| run.walk.request(step)).flatten();
        for request in detail.into_iter().chain(past_snapshot).chain(inside) {
            self.send(request);
        }
    }

    fn take_reply(&mut self, reply: Result<(), Refusal>) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 {
            if let Some(run) = &mut self.run {
                run.pending.clear();
            }
            if self.notice_awaits_reply {
                self.notice = None;
            }
        }
        match reply {
            Ok(()) if self.unanswered == 0 => self.exit_cause = self.leaving,
            Ok(()) => {}
            Err(problem) if self.leaving.is_some() => {
                let text = format!("{problem}. Press q again to leave all the same.");
                self.notify(Tone::Warning, text);
            }
            Err(Refusal::Invalid(problem)) => self.notify(Tone::Warning, problem),
            // The frame says so for as long as it lasts.
            Err(Refusal::Unsaved(_)) => {}
        }
    }

    fn take_preset(&mut self, scenario: String) {
        let Some(folder) = self.connected_folder() else { return };
        match self.preset_use.take() {
            Some(PresetUse::Try) => {
                let edits = std::mem::take(&mut self.edits);
                let run_info =
                    self.run_info.as_ref().or(self.run.as_ref().map(|run| &run.run_info));
                if let Some(options) = run_info.and_then(|run_info| run_info.options.as_ref()) {
                    let inputs = options.texts("inputs").to_vec();
                    self.open_try(Request::Try { run: folder, scenario, inputs, edits });
                }
            }
            Some(PresetUse::SaveAs(name)) => match self.catalog.save(&folder, &name, &scenario) {
                Ok(path) => {
                    let text = format!("Saved {}. Edit it, and :reload runs it.", path.display());
                    self.notify(Tone::Good, text);
                }
                Err(problem) => self.notify(Tone::Warning, problem),
            },
            None => {}
        }
    }

    fn lose_connection(&mut self) {
        let Some(lost) = self.connection.take() else { return };
        self.unanswered = 0;
        self.preset_use = None;
        if self.pending_pick.is_some() {
            return;
        }
        let has_ended = matches!(self.phase(), Some(Phase::Ended(_)));
        let is_on_show = self.screen == Screen::Run;
        if has_ended && self.leaving.is_some() {
            self.exit_cause = self.leaving;
        } else if has_ended && is_on_show {
            // A script's run leaves when it ends. Opening it again lets it be continued.
            self.open_try(Request::Run(lost.folder));
        } else if is_on_show || self.leaving.is_some() {
            self.exit_cause = Some(ExitCause::Lost);
        } else {
            self.close_run();
        }
    }
}
