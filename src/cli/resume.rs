//! `nntop resume`.

use super::control::{self, RunArg};
use super::failure::{CommandResult, Failure};
use super::launch::LaunchFlags;
use super::study::{self, StudyFlags};
use super::{lookup, output};
use crate::run::protocol::{Command, Phase, Stop};
use crate::run::store::{Folder, StatusFile};
use crate::show::tui::Appearance;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    /// A new limit on the run's epochs, which also lets a finished run go on
    #[arg(long, value_name = "N")]
    epochs: Option<u64>,
    #[command(flatten)]
    launch: LaunchFlags,
}

pub fn run(Args { run, epochs, launch }: Args, appearance: Appearance) -> CommandResult {
    if let Some(study) = study::searching(Some(&run.run)) {
        return StudyFlags::like(launch).launch(&study, appearance);
    }
    let folder = lookup::find(&run.run)?;
    if resume_live(&folder, epochs)? {
        return Ok(());
    }
    let mut trainer = launch.trainer(control::open(&folder)?)?;
    let session = trainer.session();
    for command in commands(&folder, session.ended(), session.progress().row.epoch, epochs)? {
        trainer.obey(&command)?;
    }
    launch.launch(trainer, None, appearance)
}

/// Tells the run's trainer to go on. False if it has none, which it may cease to at any moment.
fn resume_live(folder: &Folder, epochs: Option<u64>) -> CommandResult<bool> {
    let Ok(status) = StatusFile::read(folder) else { return Ok(false) };
    if !folder.is_locked() && status.elsewhere(folder).is_none() {
        return Ok(false);
    }
    let stop = if let Phase::Ended(stop) = status.phase { Some(stop) } else { None };
    let mut commands = commands(folder, stop, status.epoch, epochs)?;
    if stop.is_none() {
        commands.push(Command::Resume);
    }
    for command in &commands {
        if !control::order_live(folder, command)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A run that a stop rule ended stays ended unless it is given more epochs, so that resuming
/// after a crash never goes further than the run would have gone.
fn commands(
    folder: &Folder,
    stop: Option<Stop>,
    epoch: u64,
    limit: Option<u64>,
) -> CommandResult<Vec<Command>> {
    let mut commands = Vec::new();
    if let Some(limit) = limit {
        if limit < epoch || (limit == epoch && stop != Some(Stop::Epochs)) {
            let way_out = "--epochs counts from the run's start, so give more than that";
            return Err(Failure::usage(format!("{folder} is at epoch {epoch}; {way_out}")));
        }
        commands.push(Command::Set(vec![("epochs".into(), limit.to_string())]));
    }
    match stop {
        Some(stop) if stop == Stop::User || limit.is_some_and(|limit| limit > epoch) => {
            commands.push(Command::Resume)
        }
        Some(stop) => output::remark(format!(
            "{folder} has finished ({}); --epochs N extends it",
            stop.phrase()
        )),
        None => {}
    }
    Ok(commands)
}
