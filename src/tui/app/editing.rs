//! The settings pane's keys, and the tries that edits of the problem make.

use std::path::PathBuf;

use super::{App, PresetUse};
use crate::knob::Direction;
use crate::protocol::{Edit, Tone};
use crate::tui::catalog::Pick;
use crate::tui::field::{Field, neighbour};
use crate::tui::keys::Action;
use crate::tui::overlay::Overlay;
use crate::view::NextStep;

impl App {
    pub(super) fn select(&mut self, direction: Direction) {
        let Some(scene) = &mut self.scene else { return };
        scene.selected = neighbour(&scene.fields(), &scene.field(), direction).unwrap_or_default();
        let name = scene.selected.name();
        let help = match scene.setting(&name).map(|setting| setting.knob) {
            Some(knob) if knob.adapts => {
                format!("{}. It adjusts itself; h holds it", knob.help.trim_end_matches('.'))
            }
            Some(knob) => knob.help.trim_end_matches('.').into(),
            None => scene.selected.help().into(),
        };
        self.notify(Tone::Plain, format!("{name}: {help}."));
    }

    pub(super) fn step_field(&mut self, direction: Direction) -> Result<(), String> {
        let Some(scene) = &self.scene else { return Ok(()) };
        match (scene.field(), scene.problem()) {
            (Field::Knob(name), _) if let Some(setting) = scene.setting(&name) => {
                self.nudge(&setting, direction);
            }
            (Field::Inputs | Field::Algorithm | Field::More, _) | (_, None) => self.open_field(),
            (field, Some(problem)) => {
                let edit = field.step(problem, &scene.intro.report, direction);
                self.edit(edit.ok_or("It steps no further; enter takes any value.")?);
            }
        }
        Ok(())
    }

    pub(super) fn open_field(&mut self) {
        let Some(scene) = &mut self.scene else { return };
        let (intro, status) = (&scene.intro, &scene.frame.status);
        self.overlay = match scene.field() {
            Field::More => return scene.is_unfolded ^= true,
            Field::Task => {
                let other = Edit::Classes(scene.problem().is_some_and(|own| !own.has_classes));
                return self.edit(other);
            }
            Field::Algorithm => Some(Overlay::algorithms(&intro.algorithms, &status.algorithm)),
            Field::Knob(name) => scene.setting(&name).map(Overlay::value),
            field => scene.problem().map(|problem| Overlay::field(field, problem, &intro.report)),
        };
    }

    /// Shows the edit at once. Edits that come while a try is being begun go into the next one.
    pub(super) fn edit(&mut self, edit: Edit) {
        let Some(scene) = &mut self.scene else { return };
        let Some(mut draft) = scene.problem().cloned() else { return };
        draft.apply(&edit);
        if Some(&draft) == scene.problem() {
            return;
        }
        scene.draft = Some(draft);
        self.edits.push(edit);
        if self.visited.last() != Some(&scene.folder) {
            self.visited.push(scene.folder.clone());
        }
        if !self.is_making_a_try() && self.task.is_none() {
            self.ask_for_preset(PresetUse::Try);
        }
    }

    pub(super) fn follow_advice(&mut self) -> Result<(), String> {
        let advice = self.scene.as_ref().and_then(|scene| scene.advice());
        match advice.ok_or("The verdict has no advice just now.")?.0 {
            NextStep::Try(edit) => self.edit(edit),
            NextStep::TrainOn => self.perform(Action::Toggle),
            NextStep::Search => self.perform(Action::Auto),
        }
        Ok(())
    }

    /// The try on show, or the one that is being opened in its place.
    pub fn chosen_try(&self) -> Option<&PathBuf> {
        match self.task.as_ref().map(|task| &task.pick) {
            Some(Pick::Run(opening)) => Some(opening),
            _ => self.run.as_ref().map(|run| &run.folder),
        }
    }

    pub(super) fn next_try(&mut self, direction: Direction) -> Result<(), String> {
        let Some((scene, now)) = self.scene.as_ref().zip(self.chosen_try()) else { return Ok(()) };
        let ranked: Vec<PathBuf> =
            scene.tries.ranked().iter().map(|own| own.folder.clone()).collect();
        let next = neighbour(&ranked, now, direction).filter(|next| next != now);
        let next = next.ok_or("There is one try so far; , and . on a setting make another.")?;
        if !self.is_making_a_try() {
            self.visited.push(now.clone());
            self.open_try(Pick::Run(next));
        }
        Ok(())
    }

    pub(super) fn undo(&mut self) -> Result<(), String> {
        if self.is_making_a_try() {
            return Ok(());
        }
        let now = self.chosen_try().cloned();
        while self.visited.pop_if(|last| Some(&*last) == now.as_ref()).is_some() {}
        let earlier = self.visited.pop().ok_or("No try was on show before this one.")?;
        self.open_try(Pick::Run(earlier));
        Ok(())
    }
}
