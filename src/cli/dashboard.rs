//! Bare `nntop` and `nntop attach`: the dashboard, and the summary that it leaves in the
//! scrollback.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use super::catalog::RunOpener;
use super::failure::{CommandResult, Failure};
use super::{lookup, output};
use crate::api::Model;
use crate::api::training::unsaved;
use crate::run::protocol::{Phase, Stop};
use crate::run::store::{self, Folder, RunState, StatusFile};
use crate::show::tui::{
    self, Appearance, DARK_BACKGROUND, DashboardExit, ExitCause, LIGHT_BACKGROUND, LastRun, Opened,
    Terminal,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Screen")]
pub struct AppearanceFlags {
    /// Draw without braille or box characters
    #[arg(long, global = true)]
    ascii: bool,
    /// Redraw seldom, for a slow link
    #[arg(long, global = true)]
    low_bandwidth: bool,
    /// The terminal's background [default: ask the terminal]
    #[arg(long, global = true)]
    theme: Option<Background>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Background {
    Dark,
    Light,
}

#[derive(clap::Args)]
pub struct AttachArgs {
    /// A run's folder or name, or a model file to ask what if [default: one that is training, or
    /// else the latest; those here first]
    pub run: Option<PathBuf>,
}

impl AppearanceFlags {
    pub fn appearance(self) -> Appearance {
        let background = self.theme.map(|theme| match theme {
            Background::Dark => DARK_BACKGROUND,
            Background::Light => LIGHT_BACKGROUND,
        });
        Appearance { ascii: self.ascii, low_bandwidth: self.low_bandwidth, background }
    }
}

/// Keys come from the controlling terminal when standard input carries the data.
pub fn is_possible() -> bool {
    let has_keys = io::stdin().is_terminal() || std::fs::File::open("/dev/tty").is_ok();
    io::stdout().is_terminal()
        && has_keys
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn pick(appearance: Appearance) -> CommandResult {
    sum_up(watch(None, RunOpener::default(), appearance)?)
}

pub fn attach(AttachArgs { run }: AttachArgs, appearance: Appearance) -> CommandResult {
    if let Some(path) = run.as_ref().filter(|path| path.is_file()) {
        let model = Model::load(path)?;
        let explorer = output::with_progress("Loading", |token| model.explorer(token))?;
        require_terminal()?;
        return sum_up(watch(
            Some(Opened::Model(explorer.into())),
            RunOpener::default(),
            appearance,
        )?);
    }
    let folder = run.map_or_else(latest, |run| lookup::find(&run))?;
    require_terminal()?;
    show(&folder, RunOpener::default(), appearance)
}

fn require_terminal() -> CommandResult {
    let way_out = "attach needs a terminal; `nntop runs` shows how runs stand without one";
    if is_possible() { Ok(()) } else { Err(Failure::usage(way_out)) }
}

fn latest() -> CommandResult<Folder> {
    let mut runs = store::known_runs();
    runs.sort_by_cached_key(Folder::whereabouts);
    let training = |run: &&Folder| {
        StatusFile::read(run).is_ok_and(|status| status.state(run) == RunState::Training)
    };
    let latest = runs.iter().find(training).or(runs.first()).cloned();
    latest.ok_or_else(|| Failure::usage("there is no run to attach to; `nntop train` begins one"))
}

/// Takes over the terminal, and ends this process if the terminal goes away: the key reader would
/// spin on it for ever, and the trainer needs nothing more from here.
fn open_terminal(appearance: Appearance) -> CommandResult<Terminal> {
    std::thread::spawn(|| {
        store::wait_for_hang_up();
        std::process::exit(128 + signal_hook::consts::SIGHUP)
    });
    Ok(Terminal::open(appearance)?)
}

pub fn show(folder: &Folder, opener: RunOpener, appearance: Appearance) -> CommandResult {
    let run = output::with_progress("Opening", |token| opener.join(folder, token))?;
    let exit = watch(Some(run), opener, appearance)?;
    if exit.last.is_none() {
        output::say(folder)?;
    }
    sum_up(exit)
}

/// Shows a run, a study or the top until the user leaves. Quitting stops what the dashboard began.
pub fn watch(
    first: Option<Opened>,
    opener: RunOpener,
    appearance: Appearance,
) -> CommandResult<DashboardExit> {
    let opener = Arc::new(opener);
    let exit = tui::dashboard(&mut open_terminal(appearance)?, first, opener.clone())?;
    if matches!(exit.cause, ExitCause::Quit | ExitCause::Signalled(_)) {
        opener.stop_own(exit.last.as_ref().map(|last| last.folder.as_path()));
    }
    opener.remarks().iter().try_for_each(output::say)?;
    Ok(exit)
}

fn sum_up(DashboardExit { cause, last }: DashboardExit) -> CommandResult {
    let Some(LastRun { folder, run_info, frame }) = last else { return Ok(()) };
    let folder = &Folder::of_path(folder);
    let status = &frame.status;
    output::remark_notes(&run_info.report.notes);
    if let Some(trouble) = &status.trouble {
        return Err(unsaved(trouble, folder).into());
    }
    match (&frame.ending, cause) {
        (Some(ending), _) => {
            let (reason, verdict) = ending.of_saved_model();
            output::say_lines([reason].into_iter().chain(verdict))?;
            output::say(format!("Saved in {folder}"))?;
        }
        (None, ExitCause::Lost) => {
            return Err(Failure::fault(format!(
                "the trainer was ended; `nntop resume {folder}` goes on from its last save"
            )));
        }
        (None, _) => output::say(format!(
            "Left at epoch {}; `nntop attach {folder}` comes back.",
            status.row.epoch
        ))?,
    }
    match (cause, status.phase) {
        (ExitCause::Signalled(signal), _) => Err(Failure::signalled(signal)),
        (_, Phase::Ended(Stop::Diverged)) => Err(Failure::diverged("training")),
        _ => Ok(()),
    }
}
