//! The keys of the top and of a race.

use crossbeam_channel::never;

use super::{App, Place};
use crate::tui::catalog::{Pick, Section};
use crate::tui::keys::Action;
use crate::tui::overlay::Overlay;

impl App {
    /// An error says why the key does nothing just now.
    pub(super) fn perform_in_top(&mut self, action: Action) -> Result<(), String> {
        let chosen = self.top.chosen().cloned();
        let folder = chosen.as_ref().and_then(|own| Some(own.record.as_ref()?.folder.clone()));
        let on_show = self.run.as_ref().map(|run| run.folder.clone());
        match action {
            Action::Scroll(lines) => self.top.move_by(lines),
            Action::Narrow => self.top.filter = Some(String::new()),
            Action::Back if self.top.filter.is_some() => self.top.filter = None,
            Action::Back => self.go_back(),
            Action::Open if folder.is_some() && folder == on_show => self.go(Place::Run),
            Action::Open => chosen.into_iter().for_each(|listing| self.open(listing.pick)),
            Action::Mark => {
                self.top.toggle_mark(folder.ok_or("Only a run or a study has a curve.")?)
            }
            Action::Stop => {
                let is_running = chosen.is_some_and(|listing| listing.section == Section::Running);
                self.open(Pick::Stop(folder.filter(|_| is_running).ok_or("That is not running.")?));
            }
            Action::Remove => {
                let marked = self.top.marked.clone();
                let folders = if marked.is_empty() { Vec::from_iter(folder) } else { marked };
                if folders.is_empty() {
                    return Err("Only runs and studies are removed here.".into());
                }
                // A trainer that is only there to show a run would hold on to it.
                let is_idle =
                    self.scene.as_ref().is_some_and(|scene| scene.latest.ending.is_some());
                if is_idle
                    && on_show.is_some_and(|run| folders.iter().any(|own| run.starts_with(own)))
                {
                    self.close_run();
                }
                if self.race.take_if(|race| folders.contains(&race.folder)).is_some() {
                    self.boards = never();
                    self.trail.retain(|&place| place != Place::Race);
                }
                self.overlay = Some(Overlay::removal(folders));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn perform_in_race(&mut self, action: Action) -> Result<(), String> {
        let Some(race) = &mut self.race else { return Ok(()) };
        let study = race.folder.clone();
        let board = &race.board;
        match action {
            Action::Scroll(lines) => race.move_by(lines),
            Action::Back => self.go_back(),
            Action::Open if board.blends && board.is_complete() => self.open(Pick::Run(study)),
            Action::Open if board.blends => {
                return Err("The blend opens when the search ends.".into());
            }
            Action::Open => {
                let number = race.entry().number;
                self.open(Pick::Entry { study, number });
            }
            Action::Toggle if board.is_complete() => {}
            Action::Toggle if board.workers == 0 => self.open(Pick::Continue(study)),
            Action::Stop if board.workers == 0 => self.perform(Action::Quit),
            Action::Toggle | Action::Stop => {
                self.open(Pick::Stop(study));
                self.task.iter_mut().for_each(|task| task.is_last = action == Action::Stop);
            }
            _ => {}
        }
        Ok(())
    }
}
