//! The choice between a dashboard, plain lines and the background, for a run that is to be trained.

use super::background::{self, ServeOptions};
use super::catalog::RunOpener;
use super::failure::CommandResult;
use super::{dashboard, headless, output};
use crate::api::Scenario;
use crate::run::scenario::PACE;
use crate::run::store::{Run, Store};
use crate::run::train::{Mode, Pace, Trainer};
use crate::show::tui::Appearance;

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Running")]
pub struct LaunchFlags {
    /// At most N epochs a second; 0 for no limit
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| PACE.parse(text))]
    pub pace: Option<f64>,
    /// Start paused
    #[arg(long)]
    pub paused: bool,
    /// Print plain lines, with no dashboard
    #[arg(long)]
    pub headless: bool,
    /// Print the summary as JSON, with no dashboard
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the run's folder
    #[arg(long, conflicts_with = "headless")]
    pub detach: bool,
}

impl LaunchFlags {
    /// A trainer for this process, which has caught up with the run's journal. It ignores the pace
    /// that a scenario sets for watching.
    pub fn trainer(self, run: Run) -> CommandResult<Trainer<Store>> {
        let pace = Pace { rate: self.pace.unwrap_or(0.0), only_watched: false };
        let mut trainer = run.into_trainer(Mode { paused: self.paused, pace, ..Mode::default() });
        trainer.catch_up()?;
        Ok(trainer)
    }

    /// `reload` is what the dashboard trains when it is asked to read the source again.
    pub fn launch(
        self,
        trainer: Trainer<Store>,
        reload: Option<Scenario>,
        appearance: Appearance,
    ) -> CommandResult {
        if !self.detach && (self.headless || self.json || !dashboard::is_possible()) {
            return headless::train(trainer, self.json);
        }
        let folder = trainer.recorder().folder().clone();
        if self.detach {
            output::remark_notes(&trainer.session().plan().notes);
        }
        // The child takes over the folder's lock, and reads the data for itself.
        drop(trainer);
        let options =
            ServeOptions { paused: self.paused, pace: self.pace, for_dashboard: !self.detach };
        output::with_progress("Starting", |token| background::start(&folder, options, token))?;
        if !self.detach {
            let opener = RunOpener::default();
            opener.adopt(&folder, reload);
            dashboard::show(&folder, opener, appearance)
        } else if self.json {
            output::say_json(&serde_json::json!({ "run": folder.to_string() }))
        } else {
            output::say(&folder)
        }
    }
}
