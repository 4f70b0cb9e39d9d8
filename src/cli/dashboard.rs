//! Opening the dashboard, and the summary that it leaves in the scrollback.

use std::io::{self, IsTerminal};

use super::output::{self, CommandResult, Failure};
use crate::api::Error;
use crate::api::runs::{Dashboard, Parting, RunHandle};
use crate::cancel::CancelToken;
use crate::show::tui::{Appearance, DARK_BACKGROUND, ExitCause, LIGHT_BACKGROUND, Opened};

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

/// Begins with a model, or else with the top.
pub fn browse(first: Option<Opened>, appearance: Appearance) -> CommandResult {
    sum_up(&show(Dashboard::default(), first, appearance)?)
}

/// Begins with a run, which `open` joins the dashboard to.
pub fn show_run(
    run: &RunHandle,
    appearance: Appearance,
    open: impl FnOnce(&Dashboard, &CancelToken) -> Result<Opened, Error>,
) -> CommandResult {
    let dashboard = Dashboard::default();
    let opened = output::loading(|token| open(&dashboard, token))?;
    let parting = show(dashboard, Some(opened), appearance)?;
    if parting.exit.last.is_none() {
        output::say(run)?;
    }
    sum_up(&parting)
}

/// Ends this process if the terminal goes away: the key reader would spin on it for ever, and the
/// trainer needs nothing more from here.
pub fn show(
    dashboard: Dashboard,
    first: Option<Opened>,
    appearance: Appearance,
) -> CommandResult<Parting> {
    let leave = || std::process::exit(128 + signal_hook::consts::SIGHUP);
    let parting = dashboard.show(first, appearance, leave)?;
    parting.remarks.iter().try_for_each(output::say)?;
    Ok(parting)
}

fn sum_up(parting: &Parting) -> CommandResult {
    let Some(last) = &parting.exit.last else { return Ok(()) };
    output::remark_notes(&last.run_info.report.notes);
    parting.summary()?.iter().try_for_each(output::say)?;
    match parting.exit.cause {
        ExitCause::Signalled(signal) => Err(Failure::signalled(signal)),
        _ if parting.has_diverged() => Err(Failure::diverged("training")),
        _ => Ok(()),
    }
}
