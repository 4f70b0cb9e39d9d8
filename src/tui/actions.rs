//! What each key does.

use super::app::{App, ExitCause};
use super::catalog::Pick;
use super::keys::{Action, View};
use super::overlay::Overlay;
use super::scene::Scene;
use crate::knob::{Direction, Setting};
use crate::protocol::{Command, Phase, Tone};
use crate::view::Sheet;

fn neighbour(at: usize, count: usize, direction: Direction) -> usize {
    (at + if direction == Direction::Up { 1 } else { count - 1 }) % count
}

impl App {
    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Quit => return self.leave(ExitCause::Quit),
            Action::Stop => {
                self.is_attached = false;
                return self.leave(ExitCause::Quit);
            }
            Action::Detach => return self.leave(ExitCause::Detached),
            _ => {}
        }
        let Some(scene) = &mut self.scene else { return };
        let frame = scene.frame.clone();
        match action {
            Action::Show(view) => (scene.view, scene.scroll) = (view, 0),
            Action::NextView(direction) => {
                let view = View::ALL[neighbour(scene.view as usize, View::ALL.len(), direction)];
                self.perform(Action::Show(view));
            }
            Action::Cursor(direction) => scene.chart.move_cursor(direction, &frame),
            Action::Zoom(direction) => scene.chart.zoom(direction, &frame),
            Action::Pan(direction) => scene.chart.pan(direction, &frame),
            Action::ResetChart => {
                scene.chart.reset();
                scene.selected = None;
            }
            Action::LogAxis => scene.chart.linear ^= true,
            Action::Enlarge => scene.chart.enlarged ^= true,
            Action::Target => scene.target += 1,
            Action::Cell { down, right } => move_cell(scene, down, right),
            Action::Scroll(lines) => scene.scroll = scene.scroll.saturating_add_signed(lines),
            Action::Select(direction) => {
                let settings = scene.settings();
                let at =
                    settings.iter().position(|s| Some(&*s.knob.name) == scene.selected.as_deref());
                let knob =
                    &settings[at.map_or(0, |at| neighbour(at, settings.len(), direction))].knob;
                scene.selected = Some(knob.name.to_string());
                let adapts = if knob.adapts { " It adjusts itself; h holds it." } else { "" };
                self.notify(
                    Tone::Plain,
                    format!("{}: {}.{adapts}", knob.name, knob.help.trim_end_matches('.')),
                );
            }
            Action::Verdict => match &frame.ending {
                Some(ending) => {
                    let lines = [&ending.reason].into_iter().chain(&ending.verdict).cloned();
                    self.overlay = Some(Overlay::text("Verdict", lines.collect()));
                }
                None => self.notify(Tone::Plain, "The verdict comes when training ends."),
            },
            Action::Help => self.overlay = Some(Overlay::Help { scroll: 0 }),
            Action::Open => self.overlay = Some(Overlay::picker(self.catalog.listings())),
            Action::Reload => self.open(Pick::Again),
            _ => match &frame.status.read_only {
                Some(why) => self.notify(Tone::Warning, why),
                None => {
                    if let Err(problem) = self.steer(action) {
                        self.notify(Tone::Plain, problem);
                    }
                }
            },
        }
    }

    /// The actions that reach the trainer. An error says why the key does nothing just now.
    fn steer(&mut self, action: Action) -> Result<(), String> {
        let Some(scene) = &mut self.scene else { return Ok(()) };
        let status = &scene.frame.status;
        let lacking =
            |what| format!("{} has no {what}; press a for another algorithm.", status.algorithm);
        let selected = scene.selected.as_deref().and_then(|name| scene.setting(name));
        let selected = selected.ok_or("Choose a setting with ↑ and ↓ first.");
        match action {
            Action::Toggle if status.phase == Phase::Training => {
                self.order(Command::Pause, "Pausing…")
            }
            Action::Toggle => self.order(Command::Resume, "Going on…"),
            Action::Step => self.order(Command::Step, "Stepping…"),
            Action::Restart { new_weights } => {
                self.order(Command::Restart { new_weights }, "Restarting…")
            }
            Action::Rewind => {
                let cursor =
                    scene.chart.cursor.take().ok_or("Put the cursor on an epoch with ← first.")?;
                let step =
                    scene.frame.timeline.lineage.step_of(cursor).ok_or("That epoch has gone.")?;
                self.order(Command::Rewind { step }, "Rewinding…");
            }
            Action::Algorithm => {
                self.overlay =
                    Some(Overlay::algorithms(&scene.intro.algorithms, &status.algorithm));
            }
            Action::Rate(direction) => {
                let rate = scene.rate_knob().and_then(|name| scene.setting(name));
                let rate = rate.ok_or_else(|| lacking("rate"))?;
                self.nudge(&rate, direction);
            }
            Action::Momentum(direction) => {
                let momentum = scene.setting("momentum").ok_or_else(|| lacking("momentum"))?;
                self.nudge(&momentum, direction);
            }
            Action::Pace(direction) => {
                let pace = scene.setting("pace").ok_or_else(|| lacking("pace"))?;
                self.nudge(&pace, direction);
            }
            Action::Nudge(direction) => self.nudge(&selected?, direction),
            Action::Type => self.overlay = Some(Overlay::value(selected?)),
            Action::Hold => {
                let adapting = selected.into_iter().chain(scene.settings()).find(|s| s.knob.adapts);
                let Setting { knob, held, .. } =
                    adapting.ok_or_else(|| lacking("self-adjusting setting"))?;
                let word = if held { "Freeing…" } else { "Holding…" };
                self.order(Command::Hold { knob: knob.name.into(), held: !held }, word);
            }
            Action::Save => {
                self.overlay = Some(Overlay::file_name(format!("{}.ron", scene.intro.name)))
            }
            _ => {}
        }
        Ok(())
    }

    /// Acknowledges the key at once, however long the trainer takes.
    fn order(&mut self, command: Command, under_way: &str) {
        self.send(command);
        self.notify(Tone::Aside, under_way);
    }

    fn nudge(&mut self, Setting { knob, value, .. }: &Setting, direction: Direction) {
        let next = if knob.name == "pace" {
            next_pace(*value, knob.stepped(*value, direction), direction)
        } else {
            knob.stepped(*value, direction)
        };
        self.set(&knob.name, next);
    }

    pub(super) fn set(&mut self, knob: &str, value: f64) {
        self.scene.iter_mut().for_each(|scene| scene.pending.push((knob.into(), value)));
        self.send(Command::Set(vec![(knob.into(), value.to_string())]));
    }
}

/// No limit, which is written 0, lies above the fastest pace and not below the slowest.
fn next_pace(now: f64, stepped: f64, direction: Direction) -> f64 {
    const FASTEST: f64 = 1000.0;
    match direction {
        Direction::Up if now == 0.0 || now >= FASTEST => 0.0,
        Direction::Down if now == 0.0 => FASTEST / 10.0,
        _ => stepped.max(0.5),
    }
}

fn move_cell(scene: &mut Scene, down: isize, right: isize) {
    let sheets = Sheet::all(&scene.frame.snapshot.tables, &scene.intro);
    let widths: Vec<_> = sheets.iter().flat_map(|s| s.cells.iter().map(Vec::len)).collect();
    let row = scene.cell.0.saturating_add_signed(down).min(widths.len().saturating_sub(1));
    let last_column = widths.get(row).map_or(0, |width| width.saturating_sub(1));
    scene.cell = (row, scene.cell.1.saturating_add_signed(right).min(last_column));
}
