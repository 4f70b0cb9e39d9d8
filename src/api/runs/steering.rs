//! What is done to a run from outside: changing, pausing, stopping and resuming it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::api::error::Error;
use crate::api::lookup::Lookup;
use crate::cancel::CancelToken;
use crate::run::protocol::{Command, Interest, Phase, Stop};
use crate::run::store::{Connection, Folder, Run, RunState, StatusFile};
use crate::run::train::Mode;

/// A run in its folder, whether or not a trainer is at work on it. It is shown as that folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunHandle(pub(super) Folder);

impl RunHandle {
    pub fn find(lookup: &Lookup) -> Result<Self, Error> {
        lookup.run().map(Self)
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.0.state(), RunState::Finished(_))
    }

    /// Settings by their names, with their values as typed.
    pub fn set(&self, settings: Vec<(String, String)>, token: &CancelToken) -> Result<(), Error> {
        self.command(&Command::Set(settings), token)
    }

    pub fn pause(&self, token: &CancelToken) -> Result<(), Error> {
        if let RunState::Finished(_) = StatusFile::read(&self.0)?.state(&self.0) {
            return Err(Error::input(format!("{self} has finished, so there is nothing to pause")));
        }
        self.command(&Command::Pause, token)
    }

    pub fn stop(&self, token: &CancelToken) -> Result<(), Error> {
        self.command(&Command::Stop, token)
    }

    /// Tells its trainer to go on. False if it has none, which it may cease to at any moment.
    pub fn resume_live(&self, epochs: Option<u64>, tell: fn(String)) -> Result<bool, Error> {
        let folder = &self.0;
        let Ok(status) = StatusFile::read(folder) else { return Ok(false) };
        if !folder.is_locked() && status.elsewhere(folder).is_none() {
            return Ok(false);
        }
        let stop = if let Phase::Ended(stop) = status.phase { Some(stop) } else { None };
        let mut commands = to_resume(folder, stop, status.epoch, epochs, tell)?;
        if stop.is_none() {
            commands.push(Command::Resume);
        }
        for command in &commands {
            if !command_live(folder, command)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A run with no trainer is opened here, changed and saved.
    fn command(&self, command: &Command, token: &CancelToken) -> Result<(), Error> {
        if command_live(&self.0, command)? {
            return Ok(());
        }
        let run = Run::open(self.0.clone(), token)?;
        let paused = self.0.state() == RunState::Paused;
        let mut trainer = run.into_trainer(Mode { paused, ..Mode::default() });
        trainer.catch_up()?;
        Ok(trainer.obey(command)?)
    }
}

impl fmt::Display for RunHandle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Sends a command to a run's trainer and waits for it to take effect. False if there is none.
pub(super) fn command_live(folder: &Folder, command: &Command) -> Result<bool, Error> {
    if let Some(host) = folder.other_host() {
        return Err(Error::input(format!(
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

/// A run that a stop rule ended stays ended unless it is given more epochs, so that resuming
/// after a crash never goes further than the run would have gone.
pub(super) fn to_resume(
    folder: &Folder,
    stop: Option<Stop>,
    epoch: u64,
    limit: Option<u64>,
    tell: impl FnOnce(String),
) -> Result<Vec<Command>, Error> {
    let mut commands = Vec::new();
    if let Some(limit) = limit {
        if limit < epoch || (limit == epoch && stop != Some(Stop::Epochs)) {
            let way_out = "--epochs counts from the run's start, so give more than that";
            return Err(Error::input(format!("{folder} is at epoch {epoch}; {way_out}")));
        }
        commands.push(Command::Set(vec![("epochs".into(), limit.to_string())]));
    }
    match stop {
        Some(stop) if stop == Stop::User || limit.is_some_and(|limit| limit > epoch) => {
            commands.push(Command::Resume)
        }
        Some(stop) => {
            tell(format!("{folder} has finished ({}); --epochs N extends it", stop.phrase()))
        }
        None => {}
    }
    Ok(commands)
}
