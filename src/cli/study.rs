//! Doing a study and showing it: as a race with a worker behind it, or in this process with lines.

use std::path::{Path, PathBuf};

use super::catalog::RunOpener;
use super::failure::{CommandResult, Failure};
use super::launch::LaunchFlags;
use super::signals::Interruption;
use super::{background, dashboard, output, standings, worker};
use crate::api::{leader_line, presets};
use crate::run::store;
use crate::run::study::{Shard, Study, Worker};
use crate::show::tui::{Appearance, ExitCause};

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct StudyFlags {
    /// The study's folder [default: runs/NAME-study-N, or runs/NAME-auto-N]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print a progress line and a table, with no race
    #[arg(long)]
    pub headless: bool,
    /// Print the summary as JSON, with no race
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the study's folder
    #[arg(long, group = "mode")]
    pub detach: bool,
    /// Do share K of N of the trials, beside others in the same folder
    #[arg(long, value_name = "K/N", group = "mode")]
    shard: Option<Shard>,
    /// Only show the study as it stands, and train nothing
    #[arg(long, group = "mode")]
    show: bool,
}

impl StudyFlags {
    /// The choices that were made for a run.
    pub fn like(LaunchFlags { headless, json, detach, .. }: LaunchFlags) -> Self {
        Self { out: None, headless, json, detach, shard: None, show: false }
    }

    /// Whether only a share of the work is to be done, or none.
    pub fn is_partial(&self) -> bool {
        self.shard.is_some() || self.show
    }

    /// Refuses what makes no sense for a study that has no folder yet.
    pub fn check_new(&self) -> CommandResult {
        if self.shard.is_some() && self.out.is_none() {
            return Err(Failure::usage("shards share one folder: name it with --out"));
        }
        Ok(())
    }

    /// Does the study or shows it, in the way that the flags and the terminal call for.
    pub fn launch(&self, study: &Study, appearance: Appearance) -> CommandResult {
        if self.detach {
            worker::start(study)?;
            if self.json {
                return output::say_json(&serde_json::json!({ "study": study.folder.to_string() }));
            }
            return output::say(&study.folder);
        }
        if !(self.headless || self.json || self.shard.is_some()) && dashboard::is_possible() {
            race(study, !self.show, appearance)
        } else if self.show {
            standings::say(study, self.json)
        } else {
            work(study, self.shard, self.json)
        }
    }
}

#[derive(clap::Args)]
pub struct ServeArgs {
    study: PathBuf,
}

/// The study that a source names, once `locate` has found it. A preset's name means the preset.
pub fn unless_preset(source: &Path, locate: fn(&Path) -> PathBuf) -> CommandResult<Option<Study>> {
    if presets::all().any(|preset| source.as_os_str() == preset.name) {
        return Ok(None);
    }
    Ok(Study::open(&locate(source))?)
}

/// The search of this name, if it has yet to become a run.
pub fn searching(name: Option<&Path>) -> Option<Study> {
    Study::open(&store::locate(name?)).ok()?.filter(Study::is_searching)
}

/// Shows a study, and leaves its workers as they are.
pub fn watch(study: &Study, appearance: Appearance) -> CommandResult {
    if dashboard::is_possible() {
        race(study, false, appearance)
    } else {
        standings::say(study, false)
    }
}

/// The worker behind a race, which outlives the terminal.
pub fn serve(ServeArgs { study: path }: ServeArgs) -> CommandResult {
    let open = || -> CommandResult<_> {
        store::begin_session()?;
        let study = Study::open(&path)?.ok_or_else(|| Failure::usage("there is no study there"))?;
        Ok((study, Interruption::listen()?))
    };
    let (study, interruption) = open().or_else(|failure| background::announce(Err(failure)))?;
    let token = &interruption.token;
    let worker =
        background::announce(Worker::join(&study, Shard::WHOLE, token).map_err(Failure::from))?;
    let worked = worker.work(token);
    interruption.check().and(worked.map_err(Failure::from))
}

/// A race that `trains` starts the work if need be, and stops it on quitting.
fn race(study: &Study, trains: bool, appearance: Appearance) -> CommandResult {
    let opener = RunOpener::default();
    if trains {
        worker::start(study)?;
        opener.adopt(&study.folder, None);
    }
    let race = opener.watch(study.clone())?;
    let exit = dashboard::watch(Some(race), opener, appearance)?;
    standings::say(study, false)?;
    match exit.cause {
        ExitCause::Signalled(signal) => Err(Failure::signalled(signal)),
        _ => Ok(()),
    }
}

/// Works in this process, with a line of progress.
fn work(study: &Study, shard: Option<Shard>, json: bool) -> CommandResult {
    let interruption = Interruption::listen()?;
    let mut reader = study.reader();
    let line = || reader.leaderboard().map_or(String::new(), |board| leader_line(&board));
    let worked = output::with_status(line, || study.work(shard, &interruption.token));
    let interrupted = interruption.check();
    if interrupted.is_ok() {
        worked?;
    }
    interrupted.and(standings::say(study, json))
}
