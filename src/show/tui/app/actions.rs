//! Where a key goes, and what it does in the top, in a race, or in a run if it only changes what is
//! on show or opens something.

use std::path::PathBuf;

use crossbeam_channel::never;
use crossterm::event::KeyEvent;
use signal_hook::consts::SIGINT;

use super::{App, ExitCause, PresetUse, Screen};
use crate::run::protocol::{Command, THRESHOLD, Tone};
use crate::setting::StepDirection;
use crate::show::tui::action::{Action, View};
use crate::show::tui::catalog::{OnQuit, Request, Section};
use crate::show::tui::comparison::Comparison;
use crate::show::tui::keys;
use crate::show::tui::overlay::{Overlay, Reply};
use crate::show::tui::run::{ShownRun, neighbour};
use crate::show::view::next_threshold;

impl App {
    /// A key goes to a progress bar, an overlay, the top's filter or the table of keys, in that
    /// order.
    pub fn press(&mut self, key: KeyEvent) {
        if self.leaving.is_none() {
            self.notice = None;
        }
        if keys::is_interrupt(key) {
            self.leave(ExitCause::Signalled(SIGINT));
        } else if let Some(pick) = self.pending_pick.take_if(|pick| pick.title.is_some()) {
            pick.token.cancel();
        } else if let Some(overlay) = &mut self.overlay {
            if let Some(answer) = overlay.press(key) {
                self.overlay = None;
                self.take_answer(answer);
            }
        } else if self.screen == Screen::Top && self.top.takes_as_text(key) {
            self.top.type_in(key);
        } else if let Some(action) = keys::action(key, self.view()) {
            self.perform(action);
        }
        self.ask_for_more();
    }

    fn take_answer(&mut self, answer: Reply) {
        match answer {
            Reply::Close => {}
            Reply::Open(request) => self.open(request),
            Reply::Perform(action, view) => {
                let is_elsewhere = view != self.view();
                if let Some(run) = self.run.as_mut().filter(|_| is_elsewhere) {
                    run.show(view);
                }
                self.last_from_menu = Some(action);
                self.perform(action);
            }
            Reply::Field(field) => self.open_named_field(field),
            Reply::Ask(question) => self.overlay = Some(question()),
            Reply::Algorithm(name) => self.send(Command::Set(vec![("algorithm".into(), name)])),
            Reply::Value(name, value) => self.set(&name, value),
            Reply::Input(value) if let Some(profiler) = self.profiler() => profiler.set(value),
            Reply::Row(line) if let Some(profiler) = self.profiler() => profiler.load_line(line),
            Reply::Input(_) | Reply::Row(_) => {}
            Reply::Edit(edit) => self.edit(edit),
            Reply::SaveAs(name) => self.ask_for_preset(PresetUse::SaveAs(name)),
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Quit if self.is_showing_an_entry() => {
                self.send(Command::Stop);
                self.close_run();
                self.go_back();
            }
            Action::Quit => self.leave(ExitCause::Quit),
            Action::Detach => self.leave(ExitCause::Detached),
            Action::Top => self.go(Screen::Top),
            Action::Help => self.overlay = Some(Overlay::help(self.view())),
            Action::Menu => {
                let run = self.run.as_ref().filter(|_| self.screen == Screen::Run);
                let fields = run.map(ShownRun::all_fields).unwrap_or_default();
                self.overlay = Some(Overlay::actions(self.view(), fields, self.last_from_menu));
            }
            _ => {
                if let Err(why_not) = self.perform_on_screen(action) {
                    self.notify(Tone::Plain, why_not);
                }
            }
        }
    }

    /// Whether the run on show was opened from a race, which quitting it goes back to.
    fn is_showing_an_entry(&self) -> bool {
        let has_entries = self.race.as_ref().is_some_and(|race| !race.board.blends);
        let came_from_race = self.back_stack.last() == Some(&Screen::Race);
        self.screen == Screen::Run && has_entries && came_from_race && self.owns_run()
    }

    /// Here and in all that it calls, an error says why the key does nothing just now.
    fn perform_on_screen(&mut self, action: Action) -> Result<(), String> {
        if let Some(outcome) = self.perform_in_profiler(action) {
            return outcome;
        }
        match self.screen {
            Screen::Top => self.perform_in_top(action),
            Screen::Race => self.perform_in_race(action),
            Screen::Run => match self.perform_inside(action) {
                Some(()) => Ok(()),
                None => self.perform_in_run(action),
            },
            Screen::Model => {
                if action == Action::Back {
                    self.go_back();
                }
                Ok(())
            }
        }
    }

    fn perform_in_run(&mut self, action: Action) -> Result<(), String> {
        let Some(run) = &mut self.run else { return Ok(()) };
        if action == Action::Show(View::Tries) {
            self.comparing.comparison = Comparison::of_tries(&run.tries, &run.folder);
            run.show(View::Tries);
            self.poll_soon();
            return Ok(());
        }
        if compare(run, &mut self.comparing.comparison, action) || look_about(run, action) {
            return Ok(());
        }
        let frame = run.latest.clone();
        let folder = run.folder.clone();
        match action {
            Action::Back => self.go_back(),
            Action::Scroll(..0) => self.select(StepDirection::Down),
            Action::Scroll(_) => self.select(StepDirection::Up),
            Action::WhatIf(_) => return Err("That is for the profiler, once it is on show.".into()),
            Action::Verdict => {
                let ending =
                    frame.ending.as_ref().ok_or("The verdict comes when training ends.")?;
                self.overlay = Some(Overlay::verdict(ending));
            }
            Action::Open if run.view == View::Tries => self.open_chosen_try(),
            Action::Lesson(direction) => run.step_lesson(direction)?,
            Action::Undo => self.undo()?,
            Action::Keep if run.this_try().is_none_or(|shown| shown.number == 1) => {
                return Err("This is a run of its own already.".into());
            }
            Action::Keep => self.open(Request::Keep(folder)),
            Action::Open if run.view == View::Fit => self.open_worst_row()?,
            Action::Export => self.overlay = Some(Overlay::formats(&folder)),
            Action::Report => self.open(Request::Report(folder)),
            Action::Predict => self.overlay = Some(Overlay::tables(&folder, self.catalog.tables())),
            Action::Compare => self.overlay = Some(Overlay::comparisons(&folder)),
            Action::Auto => self.open(Request::Auto(folder)),
            Action::Reload => self.open(Request::Again(folder)),
            // The keys below need a trainer that takes commands.
            _ if let Some(why) = &frame.status.read_only => self.notify(Tone::Warning, why),
            Action::Stop => {
                if let Some(connection) = &mut self.connection {
                    connection.on_quit = OnQuit::Stop;
                }
                self.leave(ExitCause::Quit);
            }
            Action::Nudge(direction) if run.view == View::Fit => {
                let now = run
                    .threshold()
                    .ok_or("Two classes have a threshold, once training has ended.")?;
                self.set(THRESHOLD, next_threshold(now, direction));
            }
            Action::Nudge(direction) => self.step_field(direction)?,
            Action::Open if run.view == View::Overview => self.open_field(),
            Action::Open if run.view == View::Data => self.open_column()?,
            Action::FollowAdvice => self.follow_advice()?,
            _ => self.steer(action)?,
        }
        Ok(())
    }
}

/// Performs a key that moves about in a comparison. False for any other.
fn compare(run: &mut ShownRun, comparison: &mut Comparison, action: Action) -> bool {
    match action {
        _ if !matches!(run.view, View::Tries | View::Rates) => return false,
        Action::Scroll(lines) => comparison.move_by(lines),
        Action::Across(_) => comparison.is_by_seconds ^= true,
        Action::Back => run.show(View::Overview),
        _ => return false,
    }
    true
}

/// Performs a key that only changes what is on show. False for any other.
fn look_about(run: &mut ShownRun, action: Action) -> bool {
    let viewport = &mut run.viewport;
    match action {
        Action::Show(view) => run.show(view),
        Action::NextView(direction) => {
            run.show(neighbour(&View::OF_A_RUN, &run.view, direction).unwrap_or_default());
        }
        Action::Back if viewport.cursor.is_some() || viewport.zoom.is_some() => viewport.reset(),
        Action::Back if run.filled.is_some() => run.filled = None,
        Action::Across(StepDirection::Up) if run.view == View::Weights => run.move_cell(0, 1),
        Action::Across(StepDirection::Down) if run.view == View::Weights => run.move_cell(0, -1),
        // No profiler is on show, or it would have taken the key.
        Action::Across(_) if run.view == View::Inputs => {}
        Action::Across(direction) => {
            run.playback.pause();
            viewport.move_cursor(direction, &run.latest);
        }
        Action::Play | Action::Pause if run.playback.is_playing() => run.playback.pause(),
        Action::Play if run.latest.status.read_only.is_none() => {
            viewport.reset();
            viewport.cursor = Some(0);
            run.playback.play(&run.latest);
        }
        Action::Zoom(direction) => viewport.zoom(direction, &run.latest),
        Action::Pan(direction) => viewport.pan(direction, &run.latest),
        Action::LogAxis => viewport.linear = !viewport.linear,
        Action::Squared => viewport.squared = !viewport.squared,
        Action::Fill => run.filled = Some(run.filled.map_or(0, |pane| pane + 1)),
        Action::Target => run.target += 1,
        Action::MeanResponses => run.what_if.shows_means = !run.what_if.shows_means,
        Action::Scroll(lines) if run.view == View::Weights => run.move_cell(lines, 0),
        Action::Scroll(lines) if run.view != View::Overview => {
            run.scroll.update(|scroll| scroll.saturating_add_signed(lines));
        }
        _ => return false,
    }
    true
}

impl App {
    pub(super) fn perform_in_top(&mut self, action: Action) -> Result<(), String> {
        let chosen = self.top.chosen().cloned();
        let folder =
            chosen.as_ref().and_then(|listing| Some(listing.details.as_ref()?.folder.clone()));
        match action {
            Action::Scroll(lines) => self.top.move_by(lines),
            Action::Across(_) => self.top.is_by_seconds ^= true,
            Action::Narrow => self.top.filter = Some(String::new()),
            Action::Back if self.top.filter.is_some() => self.top.filter = None,
            Action::Back => self.go_back(),
            Action::Open if folder.is_some() && folder == self.connected_folder() => {
                self.go(Screen::Run)
            }
            Action::Open if let Some(listing) = &chosen => self.open(listing.request.clone()),
            Action::Mark => {
                self.top.toggle_mark(folder.ok_or("Only a run or a study has a curve.")?)
            }
            Action::Stop => {
                let is_running = chosen.is_some_and(|listing| listing.section == Section::Running);
                let folder = folder.filter(|_| is_running).ok_or("That is not running.")?;
                self.open(Request::Stop(folder));
            }
            Action::Remove if !self.top.marked.is_empty() => {
                self.ask_to_remove(self.top.marked.clone())
            }
            Action::Remove => {
                let folder = folder.ok_or("Only runs and studies are removed here.")?;
                self.ask_to_remove(vec![folder]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Closes what is open in those folders first, as a trainer that only shows a run would hold on
    /// to it.
    fn ask_to_remove(&mut self, folders: Vec<PathBuf>) {
        let is_idle = self.run.as_ref().is_some_and(|run| run.latest.ending.is_some());
        let lies_within = |run: PathBuf| folders.iter().any(|folder| run.starts_with(folder));
        if is_idle && self.connected_folder().is_some_and(lies_within) {
            self.close_run();
        }
        if self.race.take_if(|race| folders.contains(&race.folder)).is_some() {
            self.boards = never();
            self.back_stack.retain(|&screen| screen != Screen::Race);
        }
        self.overlay = Some(Overlay::removal(folders));
    }

    pub(super) fn perform_in_race(&mut self, action: Action) -> Result<(), String> {
        let Some(race) = &mut self.race else { return Ok(()) };
        let study = race.folder.clone();
        let board = &race.board;
        match action {
            Action::Scroll(lines) => race.comparison.move_by(lines),
            Action::Across(_) => race.comparison.is_by_seconds ^= true,
            Action::Play => race.toggle_play(),
            Action::Back => self.go_back(),
            Action::Open if board.blends && board.is_complete() => self.open(Request::Run(study)),
            Action::Open if board.blends => {
                return Err("The blend opens when the search ends.".into());
            }
            Action::Open => {
                let number = race.entry().number;
                self.open(Request::Entry { study, number });
            }
            Action::Pause if board.is_complete() => {}
            Action::Pause if board.workers == 0 => self.open(Request::Continue(study)),
            Action::Stop if board.workers == 0 => self.perform(Action::Quit),
            Action::Pause | Action::Stop => {
                self.open(Request::Stop(study));
                if let Some(pick) = &mut self.pending_pick {
                    pick.is_last = action == Action::Stop;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
