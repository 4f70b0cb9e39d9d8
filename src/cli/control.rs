//! `nntop set`, `pause` and `stop`: what the keys do, from a script.

use std::path::PathBuf;

use super::failure::{CommandResult, Failure};
use super::{lookup, output};
use crate::api::options::assignment;
use crate::run::protocol::{Command, Interest};
use crate::run::store::{Connection, Folder, Run, RunState, StatusFile};
use crate::run::train::Mode;

#[derive(clap::Args)]
pub struct RunArg {
    /// A run's folder or name
    pub run: PathBuf,
}

#[derive(clap::Args)]
pub struct SetArgs {
    #[command(flatten)]
    run: RunArg,
    /// Settings of the algorithm or the stop rules, `pace`, or `algorithm`
    #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
}

pub fn set(SetArgs { run, settings }: SetArgs) -> CommandResult {
    order(&lookup::find(&run.run)?, &Command::Set(settings))
}

pub fn pause(RunArg { run }: RunArg) -> CommandResult {
    let folder = lookup::find(&run)?;
    if let RunState::Finished(_) = StatusFile::read(&folder)?.state(&folder) {
        return Err(Failure::usage(format!("{folder} has finished, so there is nothing to pause")));
    }
    order(&folder, &Command::Pause)
}

pub fn stop(RunArg { run }: RunArg) -> CommandResult {
    let folder = lookup::find(&run)?;
    order(&folder, &Command::Stop)?;
    output::say(format!("Saved in {folder}"))
}

/// A run with no trainer is opened here, changed and saved.
fn order(folder: &Folder, command: &Command) -> CommandResult {
    if order_live(folder, command)? {
        return Ok(());
    }
    let run = open(folder)?;
    let was_paused =
        StatusFile::read(folder).is_ok_and(|status| status.state(folder) == RunState::Paused);
    let mut trainer = run.into_trainer(Mode { paused: was_paused, ..Mode::default() });
    trainer.catch_up()?;
    Ok(trainer.obey(command)?)
}

/// Sends a command to a run's trainer and waits for it to take effect. False if there is none.
pub fn order_live(folder: &Folder, command: &Command) -> CommandResult<bool> {
    if let Some(host) =
        StatusFile::read(folder).ok().as_ref().and_then(|status| status.elsewhere(folder))
    {
        return Err(Failure::usage(format!(
            "{folder} is training on {host}; give the command there"
        )));
    }
    let Some(connection) = Connection::open(folder, Interest::Replies)? else { return Ok(false) };
    let Some(reply) = connection.ask(command) else { return Ok(false) };
    reply?;
    if *command == Command::Stop {
        connection.await_close();
    }
    Ok(true)
}

pub fn open(folder: &Folder) -> CommandResult<Run> {
    Ok(output::with_progress("Loading", |token| Run::open(folder.clone(), token))?)
}
