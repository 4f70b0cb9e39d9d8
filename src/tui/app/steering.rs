//! The keys that reach the trainer.

use super::App;
use crate::knob::{Direction, Setting};
use crate::protocol::{Command, Phase, Tone};
use crate::tui::keys::Action;
use crate::tui::overlay::Overlay;

impl App {
    /// An error says why the key does nothing just now.
    pub(super) fn steer(&mut self, action: Action) -> Result<(), String> {
        let Some(scene) = &mut self.scene else { return Ok(()) };
        let status = &scene.frame.status;
        let lacking =
            |what| format!("{} has no {what}; press a for another algorithm.", status.algorithm);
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
                let cursor = scene.chart.cursor.ok_or("Go to an epoch with ← or p first.")?;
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
            Action::Hold => {
                let selected = scene.setting(&scene.field().name());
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

    /// Acknowledges the key at once, however long the trainer takes, and comes back to the present.
    fn order(&mut self, command: Command, under_way: &str) {
        self.scene.iter_mut().for_each(|scene| scene.chart.cursor = None);
        self.send(command);
        self.notify(Tone::Aside, under_way);
    }

    pub(super) fn nudge(&mut self, Setting { knob, value, .. }: &Setting, direction: Direction) {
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
