//! The keys of the Inside view.

use std::sync::Arc;

use super::{App, Redraw};
use crate::run::protocol::{Command, Inside, Phase, RowChoice};
use crate::show::tui::action::{Action, InsideAction, View};
use crate::show::tui::overlay::Overlay;

impl App {
    /// None for an action that is not this view's, or while another is on show.
    pub(super) fn perform_inside(&mut self, action: Action) -> Option<()> {
        let run = self.run.as_mut().filter(|run| run.view == View::Inside)?;
        let walk = &mut run.walk;
        let Some(inside) = walk.inside().cloned() else {
            let is_walking = matches!(
                action,
                Action::Across(_) | Action::Nudge(_) | Action::Open | Action::Inside(_)
            );
            return is_walking.then_some(());
        };
        let row = &inside.row;
        let index = walk.weight_index(row);
        match action {
            Action::Across(direction) => {
                let ends_the_epoch = walk.step(direction, row);
                run.playback.pause();
                match &mut run.viewport.cursor {
                    Some(epoch) if ends_the_epoch => {
                        run.viewport.cursor =
                            Some(*epoch + 1).filter(|&next| next < run.latest.status.row.epoch);
                    }
                    None if ends_the_epoch => self.send(Command::Step),
                    None if run.latest.status.phase == Phase::Training => self.send(Command::Pause),
                    _ => {}
                }
            }
            Action::Nudge(direction) => walk.step_row(direction, row),
            Action::Scroll(lines) => walk.choose_weight(index.saturating_add_signed(lines), row),
            Action::Back if walk.stage.is_some() => walk.stage = None,
            Action::Open => self.overlay = Some(Overlay::weight(row, index)),
            Action::Inside(InsideAction::AskRow) => self.overlay = Some(Overlay::training_row(row)),
            Action::Inside(InsideAction::AskUnit) => {
                self.overlay = Some(Overlay::units(row, walk.unit))
            }
            Action::Inside(InsideAction::Row(row)) => walk.row = RowChoice::Row(row),
            Action::Inside(InsideAction::Choose(index)) => walk.choose_weight(index, row),
            Action::Inside(InsideAction::Axis(axis)) => walk.choose_axis(axis, row),
            Action::Inside(InsideAction::FitPlane) => walk.pair = None,
            Action::Inside(InsideAction::Set(value)) => {
                walk.row = RowChoice::Turn(0);
                // An edit of an earlier epoch branches from there.
                if let Some(step) = run.step_at_cursor() {
                    self.send(Command::Rewind { step });
                }
                self.command(Command::Weight { index, value }, "Setting the weight…");
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes the trainer's answer, which a user who is stepping waits for.
    pub(super) fn take_inside(&mut self, answer: Result<Arc<Inside>, String>) -> Redraw {
        let Some(run) = &mut self.run else { return Redraw::Needless };
        let is_traced = answer.as_ref().is_ok_and(|inside| inside.surface.traced == 1.0);
        let is_at_rest = run.latest.status.phase != Phase::Training && !run.playback.is_playing();
        run.walk.take(answer);
        self.ask_for_more();
        Redraw::now_if(is_at_rest && is_traced)
    }
}
