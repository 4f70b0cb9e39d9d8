//! `nntop train`, and the choice between a dashboard, plain lines and the background.

use std::path::PathBuf;

use super::catalog::RunOpener;
use super::failure::Outcome;
use super::flags::{FoldFlags, ScenarioFlags};
use super::request::Request;
use super::study::RunningFlags;
use super::{auto, background, dashboard, headless, output};
use crate::knob::KnobError;
use crate::run::{Run, Store};
use crate::scenario::PACE;
use crate::train::{Mode, Pace, Trainer};
use crate::tui::Look;

#[derive(clap::Args)]
pub struct Args {
    /// A preset's name, a .ron scenario, a data file, or - for standard input
    source: PathBuf,
    #[command(flatten)]
    flags: ScenarioFlags,
    #[command(flatten)]
    folds: FoldFlags,
    #[command(flatten)]
    front: FrontFlags,
    /// The run's folder [default: runs/NAME-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Running")]
pub struct FrontFlags {
    /// At most N epochs a second; 0 for no limit
    #[arg(long, value_name = "N", value_parser = pace, allow_negative_numbers = true)]
    pace: Option<f64>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Print plain lines, with no dashboard
    #[arg(long)]
    headless: bool,
    /// Print the summary as JSON, with no dashboard
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the run's folder
    #[arg(long, conflicts_with = "headless")]
    detach: bool,
}

fn pace(text: &str) -> Result<f64, KnobError> {
    PACE.parse(text)
}

pub fn run(Args { source, mut flags, folds, front, out }: Args, look: Look) -> Outcome {
    if let Some(search) = auto::SearchFlags::continuing(&flags) {
        output::remark("note: a blend is continued as `nntop auto --init` does it");
        return auto::search(&source, &search, &flags.data, &front.for_study(out), look, launch_as);
    }
    // In the scenario, the pace holds for whoever watches the run later.
    flags.training.set.extend(front.pace.map(|pace| ("pace".into(), pace.to_string())));
    let request = Request { source, flags, folds };
    let run = output::with_progress("Loading", |token| request.create(out.as_deref(), token))?;
    let mut trainer = front.trainer(run);
    trainer.catch_up()?;
    let reached = &trainer.session().progress().row;
    if reached.step > 0 {
        output::remark(format!(
            "note: This run was cut short; it goes on from epoch {}.",
            reached.epoch
        ));
    }
    front.launch(trainer, Some(request), look)
}

/// Trains a run that was made under a study's flags.
pub fn launch_as(run: Run, running: &RunningFlags, look: Look) -> Outcome {
    let RunningFlags { headless, json, detach, .. } = *running;
    let front = FrontFlags { headless, json, detach, ..FrontFlags::default() };
    front.launch(front.trainer(run), None, look)
}

impl FrontFlags {
    /// The same choices, for a study.
    pub fn for_study(self, out: Option<PathBuf>) -> RunningFlags {
        RunningFlags::new(out, self.headless, self.json, self.detach)
    }

    /// A trainer for this process, which ignores the pace that a scenario sets for watching.
    pub fn trainer(self, run: Run) -> Trainer<Store> {
        let pace = Pace { rate: self.pace.unwrap_or(0.0), only_watched: false };
        run.into_trainer(Mode { paused: self.paused, pace, ..Mode::default() })
    }

    /// `request` is what a reload in the dashboard trains.
    pub fn launch(self, trainer: Trainer<Store>, request: Option<Request>, look: Look) -> Outcome {
        if !self.detach && (self.headless || self.json || !dashboard::is_possible()) {
            return headless::train(trainer, self.json);
        }
        let folder = trainer.recorder().folder().clone();
        if self.detach {
            output::remark_notes(&trainer.session().plan().notes);
        }
        // The child takes over the folder's lock, and reads the data for itself.
        drop(trainer);
        let options = background::ServeOptions {
            paused: self.paused,
            pace: self.pace,
            for_dashboard: !self.detach,
        };
        output::with_progress("Starting", |token| background::start(&folder, options, token))?;
        match (self.detach, self.json) {
            (true, true) => output::say_json(&serde_json::json!({ "run": folder.to_string() })),
            (true, false) => output::say(&folder),
            (false, _) => {
                let opener = RunOpener::default();
                opener.adopt(&folder, request);
                dashboard::show(&folder, opener, look)
            }
        }
    }
}
