//! The settings pane's keys, and the tries that edits of the options make.

use std::path::PathBuf;

use super::{App, PresetUse};
use crate::run::protocol::{Edit, Tone};
use crate::setting::StepDirection;
use crate::show::tui::action::{Action, View};
use crate::show::tui::catalog::Request;
use crate::show::tui::overlay::Overlay;
use crate::show::tui::run::{Field, ShownRun, chosen_column, neighbour, resize};
use crate::show::view::NextStep;

impl App {
    /// Chooses another line, and says what it is for.
    pub(super) fn select(&mut self, direction: StepDirection) {
        let Some(run) = &mut self.run else { return };
        run.selected = neighbour(&run.fields(), &run.field(), direction);
        let name = run.field().name().to_owned();
        let help = match run.setting(&name).map(|current| current.setting) {
            Some(setting) if setting.adapts => {
                format!(
                    "{}. It adjusts itself; :hold stops that",
                    setting.help.trim_end_matches('.')
                )
            }
            Some(setting) => setting.help.trim_end_matches('.').into(),
            None => run.field().help().into(),
        };
        self.notify(Tone::Plain, format!("{name}: {help}."));
    }

    pub(super) fn step_field(&mut self, direction: StepDirection) -> Result<(), String> {
        let Some(run) = &self.run else { return Ok(()) };
        match (run.field(), run.options()) {
            (Field::Setting(name), _) if let Some(current) = run.setting(&name) => {
                self.nudge(&current, direction);
            }
            (Field::Inputs | Field::Algorithm | Field::More, _) | (_, None) => self.open_field(),
            (field, Some(options)) => {
                let edit = field.step(options, &run.run_info.report, direction);
                self.edit(edit.ok_or("It steps no further; enter takes any value.")?);
            }
        }
        Ok(())
    }

    /// Chooses a line from anywhere, and opens it.
    pub(super) fn open_named_field(&mut self, field: Field) {
        let Some(run) = &mut self.run else { return };
        run.is_unfolded |= !run.fields().contains(&field);
        run.selected = Some(field);
        run.show(View::Overview);
        self.perform(Action::Open);
    }

    /// What Enter does on the chosen line.
    pub(super) fn open_field(&mut self) {
        let Some(run) = &mut self.run else { return };
        match run.field() {
            Field::More => run.is_unfolded = !run.is_unfolded,
            Field::Task => {
                self.step_field(StepDirection::Up).ok();
            }
            Field::Algorithm => {
                let present = &run.frame.status.algorithm;
                self.overlay = Some(Overlay::algorithms(&run.run_info.algorithms, present));
            }
            Field::Setting(name) => self.overlay = run.setting(&name).map(Overlay::value),
            field => {
                let report = &run.run_info.report;
                self.overlay = run.options().map(|options| Overlay::field(field, options, report));
            }
        }
    }

    /// What Enter does in the Data view.
    pub(super) fn open_column(&mut self) -> Result<(), String> {
        let Some(run) = &self.run else { return Ok(()) };
        let options = run.options().ok_or("This kind of network has no tries.")?;
        let column = run.run_info.report.columns.get(chosen_column(run));
        self.overlay = column.map(|column| Overlay::column(column, options));
        Ok(())
    }

    /// Shows the edit at once. Edits that come while a try is being begun go into the next one.
    pub(super) fn edit(&mut self, edit: Edit) {
        let Some(run) = &mut self.run else { return };
        let Some(mut draft) = run.options().cloned() else { return };
        draft.apply(edit.clone());
        if Some(&draft) == run.options() {
            return;
        }
        run.draft = Some(draft);
        self.edits.push(edit);
        if self.visited.last() != Some(&run.folder) {
            self.visited.push(run.folder.clone());
        }
        if !self.is_making_a_try() && self.pending_pick.is_none() {
            self.ask_for_preset(PresetUse::Try);
        }
    }

    pub(super) fn follow_advice(&mut self) -> Result<(), String> {
        let suggestion = self.run.as_ref().and_then(ShownRun::suggestion);
        match suggestion.ok_or("The verdict has no advice just now.")?.step {
            NextStep::Resize(sizes) => self.edit(resize(&sizes)),
            NextStep::TrainOn => self.perform(Action::Pause),
            NextStep::Search => self.perform(Action::Auto),
        }
        Ok(())
    }

    /// The try on show, or the one that is being opened in its place.
    fn chosen_try(&self) -> Option<&PathBuf> {
        match self.pending_pick.as_ref().map(|pick| &pick.request) {
            Some(Request::Run(opening)) => Some(opening),
            _ => self.connection.as_ref().map(|run| &run.folder),
        }
    }

    /// Shows the try that is chosen in their comparison.
    pub(super) fn open_chosen_try(&mut self) {
        let Some(run) = &mut self.run else { return };
        let chosen = run
            .tries
            .all
            .iter()
            .find(|one| Some(&one.contender) == self.comparing.comparison.contender());
        let next = chosen.map(|one| one.folder.clone()).filter(|next| *next != run.folder);
        let now = run.folder.clone();
        run.show(View::Overview);
        if let Some(next) = next.filter(|_| !self.is_making_a_try()) {
            self.visited.push(now);
            self.open_try(Request::Run(next));
        }
        self.poll_soon();
    }

    /// Goes back to the try that was on show before.
    pub(super) fn undo(&mut self) -> Result<(), String> {
        if self.is_making_a_try() {
            return Ok(());
        }
        let now = self.chosen_try().cloned();
        while now.is_some() && self.visited.last() == now.as_ref() {
            self.visited.pop();
        }
        let earlier = self.visited.pop().ok_or("No try was on show before this one.")?;
        self.open_try(Request::Run(earlier));
        Ok(())
    }
}
