//! The keys that reach the trainer.

use super::App;
use crate::run::protocol::{Command, Phase, Tone};
use crate::setting::{SettingValue, StepDirection};
use crate::show::tui::action::{Action, View};
use crate::show::tui::overlay::Overlay;
use crate::show::tui::run::Comparing;

impl App {
    pub(super) fn steer(&mut self, action: Action) -> Result<(), String> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let status = &run.frame.status;
        let lacking =
            |what| format!("{} has no {what}; press a for another algorithm.", status.algorithm);
        match action {
            Action::Pause if status.phase == Phase::Training => {
                self.command(Command::Pause, "Pausing…")
            }
            Action::Pause => self.command(Command::Resume, "Going on…"),
            Action::Step => self.command(Command::Step, "Stepping…"),
            Action::Restart { new_weights } => {
                self.command(Command::Restart { new_weights }, "Restarting…")
            }
            Action::Rewind => {
                let cursor = run.viewport.cursor.ok_or("Go to an epoch with ← or p first.")?;
                let step =
                    run.frame.timeline.lineage.step_of(cursor).ok_or("That epoch has gone.")?;
                self.command(Command::Rewind { step }, "Rewinding…");
            }
            Action::Algorithm => {
                self.overlay =
                    Some(Overlay::algorithms(&run.run_info.algorithms, &status.algorithm));
            }
            Action::Rate(direction) => {
                let rate = run.rate_name().and_then(|name| run.setting(name));
                let rate = rate.ok_or_else(|| lacking("rate"))?;
                self.nudge(&rate, direction);
            }
            Action::Momentum(direction) => {
                let momentum = run.setting("momentum").ok_or_else(|| lacking("momentum"))?;
                self.nudge(&momentum, direction);
            }
            Action::RaceRates => {
                if ["lr", "mu"].iter().all(|rate| run.setting(rate).is_none()) {
                    return Err(lacking("rate"));
                }
                self.comparing = Comparing::default();
                run.show(View::Rates);
                self.send(Command::RaceRates);
            }
            Action::Open if run.view == View::Rates => {
                let lane =
                    self.comparing.comparison.contender().ok_or("The race has only just begun.")?;
                let settings = lane.settings.clone();
                run.show(View::Overview);
                self.command(Command::Adopt(settings), "Adopting…");
            }
            Action::Hold => {
                let selected = run.setting(run.field().name());
                let adapting =
                    selected.into_iter().chain(run.settings()).find(|s| s.setting.adapts);
                let SettingValue { setting, held, .. } =
                    adapting.ok_or_else(|| lacking("self-adjusting setting"))?;
                let word = if held { "Freeing…" } else { "Holding…" };
                self.command(Command::Hold { setting: setting.name.into(), held: !held }, word);
            }
            Action::Save => {
                self.overlay = Some(Overlay::file_name(format!("{}.ron", run.run_info.name)))
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends a command, and brings the cursor back to the present.
    pub(super) fn command(&mut self, command: Command, under_way: &str) {
        if let Some(run) = &mut self.run {
            run.viewport.cursor = None;
        }
        self.send_with_notice(command, Tone::Aside, under_way);
    }

    /// Moves a setting to its next round value.
    pub(super) fn nudge(
        &mut self,
        SettingValue { setting, value, .. }: &SettingValue,
        direction: StepDirection,
    ) {
        let mut next = setting.stepped(*value, direction);
        if setting.name == "pace" {
            next = next_pace(*value, next, direction);
        }
        self.set(&setting.name, next);
    }

    /// The new value shows at once, and holds from the trainer's reply.
    pub(super) fn set(&mut self, name: &str, value: f64) {
        let Some(run) = &mut self.run else { return };
        run.pending.push((name.into(), value));
        let word = run.setting(name).and_then(|now| now.setting.word(value).map(String::from));
        self.send(Command::Set(vec![(name.into(), word.unwrap_or(value.to_string()))]));
    }
}

/// No limit, which is written 0, lies above the fastest pace and not below the slowest.
fn next_pace(now: f64, stepped: f64, direction: StepDirection) -> f64 {
    const FASTEST: f64 = 1000.0;
    match direction {
        StepDirection::Up if now == 0.0 || now >= FASTEST => 0.0,
        StepDirection::Down if now == 0.0 => FASTEST / 10.0,
        _ => stepped.max(0.5),
    }
}
