//! The keys of the top and of a race.

use std::path::PathBuf;

use crossbeam_channel::never;

use super::{App, Screen};
use crate::show::tui::action::Action;
use crate::show::tui::catalog::{Request, Section};
use crate::show::tui::overlay::Overlay;

impl App {
    pub(super) fn perform_in_top(&mut self, action: Action) -> Result<(), String> {
        let chosen = self.top.chosen().cloned();
        let folder =
            chosen.as_ref().and_then(|listing| Some(listing.details.as_ref()?.folder.clone()));
        match action {
            Action::Scroll(lines) => self.top.move_by(lines),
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
            Action::Scroll(lines) => race.move_by(lines),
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
