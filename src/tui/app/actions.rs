//! What each key does: leaving, looking about in a run, and putting its results to use.

use super::{App, ExitCause, Place};
use crate::protocol::{Command, Tone};
use crate::tui::catalog::{Parting, Pick};
use crate::tui::field::neighbour;
use crate::tui::keys::{Action, View};
use crate::tui::overlay::Overlay;
use crate::tui::scene::Scene;
use crate::view::Sheet;

impl App {
    pub(super) fn perform(&mut self, action: Action) {
        let done = match (action, self.place) {
            (Action::Quit, Place::Run) if self.is_showing_an_entry() => {
                self.send(Command::Stop);
                self.close_run();
                return self.go_back();
            }
            (Action::Quit, _) => return self.leave(ExitCause::Quit),
            (Action::Detach, _) => return self.leave(ExitCause::Detached),
            (Action::Top, _) => return self.go(Place::Top),
            (Action::Help, _) => return self.overlay = Some(Overlay::help(self.view())),
            _ if let Some(done) = self.perform_in_profiler(action) => done,
            (Action::Back, Place::Model) => return self.go_back(),
            (_, Place::Model) => Ok(()),
            (_, Place::Top) => self.perform_in_top(action),
            (_, Place::Race) => self.perform_in_race(action),
            (_, Place::Run) => self.perform_in_run(action),
        };
        if let Err(why_not) = done {
            self.notify(Tone::Plain, why_not);
        }
    }

    /// Whether the run on show was opened from a race, which quitting it goes back to.
    fn is_showing_an_entry(&self) -> bool {
        let has_entries = self.race.as_ref().is_some_and(|race| !race.board.blends);
        has_entries && self.owns_run() && self.trail.last() == Some(&Place::Race)
    }

    /// An error says why the key does nothing just now.
    fn perform_in_run(&mut self, action: Action) -> Result<(), String> {
        let Some(scene) = &mut self.scene else { return Ok(()) };
        let frame = scene.latest.clone();
        let run = scene.folder.clone();
        match action {
            Action::Show(view) => show(scene, view),
            Action::NextView(direction) => {
                show(scene, neighbour(&View::ALL, &scene.view, direction).unwrap_or_default());
            }
            Action::Back if scene.chart.cursor.is_some() || scene.chart.zoom.is_some() => {
                scene.chart.reset();
            }
            Action::Back if scene.filled.is_some() => scene.filled = None,
            Action::Back => self.go_back(),
            Action::Cursor(direction) => {
                scene.playback.pause();
                scene.chart.move_cursor(direction, &frame);
            }
            Action::Play | Action::Toggle if scene.playback.is_playing() => scene.playback.pause(),
            Action::Play if frame.status.read_only.is_none() => {
                scene.chart.reset();
                scene.chart.cursor = Some(0);
                scene.playback.play(&frame);
            }
            Action::Zoom(direction) => scene.chart.zoom(direction, &frame),
            Action::Pan(direction) => scene.chart.pan(direction, &frame),
            Action::LogAxis => scene.chart.linear ^= true,
            Action::Squared => scene.chart.squared ^= true,
            Action::Fill => scene.filled = Some(scene.filled.map_or(0, |pane| pane + 1)),
            Action::Target => scene.target += 1,
            Action::MeanResponses => scene.what_if.shows_means ^= true,
            Action::WhatIf(_) => {}
            Action::Cell { down, right } => move_cell(scene, down, right),
            Action::Scroll(lines) => scene.scroll = scene.scroll.saturating_add_signed(lines),
            Action::Select(direction) => self.select(direction),
            Action::Verdict => {
                let ending =
                    frame.ending.as_ref().ok_or("The verdict comes when training ends.")?;
                self.overlay = Some(Overlay::verdict(ending));
            }
            Action::NextTry(direction) => return self.next_try(direction),
            Action::Undo => return self.undo(),
            Action::Keep if scene.own_try().is_none_or(|own| own.number == 1) => {
                return Err("This is a run of its own already.".into());
            }
            Action::Keep => self.open(Pick::Keep(run)),
            Action::Export => self.overlay = Some(Overlay::formats(&run)),
            Action::Report => self.open(Pick::Report(run)),
            Action::Predict => self.overlay = Some(Overlay::tables(&run, self.catalog.tables())),
            Action::Compare => self.overlay = Some(Overlay::comparisons(&run)),
            Action::Auto => self.open(Pick::Auto(run)),
            Action::Reload => self.open(Pick::Again(run)),
            _ if let Some(why) = &frame.status.read_only => self.notify(Tone::Warning, why),
            Action::Stop => {
                self.run.iter_mut().for_each(|run| run.parting = Parting::Stop);
                self.leave(ExitCause::Quit);
            }
            Action::Nudge(direction) => return self.step_field(direction),
            Action::Type => self.open_field(),
            Action::FollowAdvice => return self.follow_advice(),
            _ => return self.steer(action),
        }
        Ok(())
    }
}

fn show(scene: &mut Scene, view: View) {
    scene.view = view;
    scene.scroll = 0;
    scene.filled = None;
}

fn move_cell(scene: &mut Scene, down: isize, right: isize) {
    let sheets = Sheet::all(&scene.frame.snapshot.tables, &scene.intro);
    let widths: Vec<_> = sheets.iter().flat_map(|s| s.cells.iter().map(Vec::len)).collect();
    let row = scene.cell.0.saturating_add_signed(down).min(widths.len().saturating_sub(1));
    let last_column = widths.get(row).map_or(0, |width| width.saturating_sub(1));
    scene.cell = (row, scene.cell.1.saturating_add_signed(right).min(last_column));
}
