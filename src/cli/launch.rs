//! The choice between a dashboard, plain lines and the background, for a run and for a study.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;

use super::dashboard;
use super::output::{self, CommandResult, Failure};
use crate::api::options::pace;
use crate::api::runs::{Audience, Dashboard, Launch, Manner, NewStudy, Ready, Share, StudyHandle};
use crate::api::{Monitor, Order, Saved};
use crate::show::tui::{Appearance, ExitCause};

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Running")]
pub struct LaunchFlags {
    /// At most N epochs a second; 0 for no limit
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = pace)]
    pub pace: Option<f64>,
    /// Start paused
    #[arg(long)]
    pub paused: bool,
    /// Print plain lines, with no dashboard
    #[arg(long, help_heading = None)]
    pub headless: bool,
    /// Print the summary as JSON, with no dashboard
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the run's folder
    #[arg(long, conflicts_with = "headless", help_heading = None)]
    pub detach: bool,
}

impl LaunchFlags {
    /// `reload` is what the dashboard trains when it is asked to read the source again.
    pub fn launch(
        self,
        launch: Launch,
        reload: Option<Order>,
        appearance: Appearance,
    ) -> CommandResult {
        let audience = if self.detach {
            Audience::Nobody
        } else if self.headless || self.json || !dashboard::is_possible() {
            Audience::Caller
        } else {
            Audience::Dashboard
        };
        let manner = Manner { paused: self.paused, pace: self.pace, audience };
        if audience == Audience::Caller {
            return train_aloud(output::loading(|token| launch.prepare(manner, token))?, self.json);
        }
        let started = output::loading(|token| launch.start(manner, token))?;
        started.remarks.iter().for_each(output::remark);
        let run = &started.run;
        if self.detach {
            output::remark_notes(&started.notes);
            return say_folder("run", run.to_string(), self.json);
        }
        dashboard::show_run(run, appearance, |dashboard, token| dashboard.adopt(run, reload, token))
    }
}

fn say_folder(kind: &str, folder: String, json: bool) -> CommandResult {
    if json { output::say_json(&json!({ kind: folder })) } else { output::say(folder) }
}

/// What Ctrl-C leaves for saving the weights, and then for scoring them.
const GRACE: Duration = Duration::from_millis(900);

/// Gives up whatever is still going on, such as the scoring of a long table. No file suffers, as each
/// is whole at every moment.
fn leave_soon_after_ctrl_c(way_on: String) -> CommandResult {
    let mut signals = Signals::new([SIGINT])?;
    std::thread::spawn(move || {
        signals.forever().next();
        std::thread::sleep(GRACE);
        output::remark(format!("Cut short; {way_on}."));
        signal_hook::low_level::exit(128 + SIGINT);
    });
    Ok(())
}

/// Trains in this process: progress lines on standard error, the result on standard output.
pub fn train_aloud(ready: Ready, json: bool) -> CommandResult {
    let monitor = Monitor::on_signals()?;
    let run = ready.run();
    leave_soon_after_ctrl_c(format!("`nntop resume {run}` goes on from the last save"))?;
    ready.remarks.iter().for_each(output::remark);
    output::remark_notes(ready.notes());
    for default in ready.defaults() {
        output::remark(format!("default: {default}"));
    }
    let token = ready.token();
    let Saved { fit, signal } =
        output::with_progress(&token, || ready.train(&monitor, output::remark))?;
    if json {
        output::say_json(fit.summary())?;
    } else {
        output::say(format!("{}\nSaved in {run}", fit.verdict()))?;
    }
    match signal {
        Some(signal) => Err(Failure::signalled(signal)),
        None if fit.has_diverged() => Err(Failure::diverged("training")),
        None => Ok(()),
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Running")]
pub struct StudyFlags {
    /// The study's folder [default: runs/NAME-study-N, or runs/NAME-auto-N]
    #[arg(long, value_name = "DIR", help_heading = None)]
    pub out: Option<PathBuf>,
    /// Print a progress line and a table, with no race
    #[arg(long, help_heading = None)]
    pub headless: bool,
    /// Print the summary as JSON, with no race
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the study's folder
    #[arg(long, group = "mode", help_heading = None)]
    pub detach: bool,
    /// Do share K of N of the trials, beside others in the same folder
    #[arg(long, value_name = "K/N", group = "mode")]
    shard: Option<Share>,
    /// Only show the study as it stands, and train nothing
    #[arg(long, group = "mode")]
    show: bool,
}

impl StudyFlags {
    /// The choices that were made for a run.
    pub fn like(LaunchFlags { headless, json, detach, .. }: LaunchFlags) -> Self {
        Self { headless, json, detach, ..Self::default() }
    }

    /// Those of `--show`.
    pub fn only_showing() -> Self {
        Self { show: true, ..Self::default() }
    }

    /// Whether only a share of the work is to be done, or none.
    pub fn is_partial(&self) -> bool {
        self.shard.is_some() || self.show
    }

    /// Makes a study in the process that is to work on it, and then launches it.
    pub fn begin(&self, new_study: NewStudy, appearance: Appearance) -> CommandResult {
        if self.shard.is_some() && self.out.is_none() {
            return Err(Failure::usage("shards share one folder: name it with --out"));
        }
        let (study, notes) = if self.detach || (self.has_a_race() && !self.show) {
            output::loading(|token| new_study.start(token))?
        } else {
            output::loading(|token| new_study.create(token))?
        };
        output::remark_notes(&notes);
        self.launch(&study, appearance)
    }

    fn has_a_race(&self) -> bool {
        !(self.headless || self.json || self.shard.is_some()) && dashboard::is_possible()
    }

    /// Does the study or shows it, in the way that the flags and the terminal call for.
    pub fn launch(&self, study: &StudyHandle, appearance: Appearance) -> CommandResult {
        if self.detach {
            study.start_worker()?;
            say_folder("study", study.to_string(), self.json)
        } else if self.has_a_race() {
            self.race(study, appearance)
        } else if self.show {
            self.say_results(study)
        } else {
            self.work_aloud(study)
        }
    }

    fn race(&self, study: &StudyHandle, appearance: Appearance) -> CommandResult {
        let dashboard = Dashboard::default();
        let race =
            if self.show { Dashboard::watch(study.clone()) } else { dashboard.race(study.clone()) };
        let parting = dashboard::show(dashboard, Some(race?), appearance)?;
        self.say_results(study)?;
        match parting.exit.cause {
            ExitCause::Signalled(signal) => Err(Failure::signalled(signal)),
            _ => Ok(()),
        }
    }

    /// Works in this process, with a line of progress.
    fn work_aloud(&self, study: &StudyHandle) -> CommandResult {
        let monitor = Monitor::on_signals()?;
        leave_soon_after_ctrl_c(format!("what is done is kept in {study}"))?;
        let worked = output::with_status(study.progress(), || study.work(self.shard, &monitor));
        if let Some(signal) = monitor.signal() {
            self.say_results(study).ok();
            return Err(Failure::signalled(signal));
        }
        worked?;
        self.say_results(study)
    }

    pub fn say_results(&self, study: &StudyHandle) -> CommandResult {
        let results = study.results()?;
        if self.json {
            output::say_json(&results.summary)?;
        } else if self.shard.is_some() && !results.is_complete {
            // One share's ranking would be taken for the study's.
            output::say(results.text)?;
        } else {
            output::say_table(results.table)?;
            output::say(format!("\n{}", results.text))?;
        }
        if results.has_diverged { Err(Failure::diverged("every trial")) } else { Ok(()) }
    }
}
