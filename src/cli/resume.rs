//! `nntop resume`.

use super::control::{self, RunArg};
use super::failure::{Failure, Outcome};
use super::lookup;
use super::train::FrontFlags;
use super::{output, study};
use crate::protocol::{Command, Phase, Stop};
use crate::run::{Folder, StatusFile};
use crate::tui::Look;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    /// A new limit on the run's epochs, which also lets a finished run go on
    #[arg(long, value_name = "N")]
    epochs: Option<u64>,
    #[command(flatten)]
    front: FrontFlags,
}

pub fn run(Args { run, epochs, front }: Args, look: Look) -> Outcome {
    if let Some(home) = study::searching(Some(&run.run)) {
        return front.for_study(None).launch(&home, look);
    }
    let folder = lookup::find(&run.run)?;
    if let Ok(card) = StatusFile::read(&folder)
        && (folder.is_locked() || card.elsewhere(&folder).is_some())
    {
        let stop = if let Phase::Ended(stop) = card.phase { Some(stop) } else { None };
        let mut commands = commands(&folder, stop, card.epoch, epochs)?;
        commands.extend(stop.is_none().then_some(Command::Resume));
        // The trainer may leave at any moment; the run is then taken up here instead.
        let mut delivered = commands.iter().map(|command| control::order_live(&folder, command));
        if delivered.try_fold(true, |all, one| one.map(|one| all && one))? {
            return Ok(());
        }
    }
    let mut trainer = front.trainer(control::open(&folder)?);
    trainer.catch_up()?;
    let session = trainer.session();
    for command in commands(&folder, session.ended(), session.progress().row.epoch, epochs)? {
        trainer.obey(&command)?;
    }
    front.launch(trainer, None, look)
}

/// A run that a stop rule ended stays ended unless it is given more epochs, so that resuming
/// after a crash never goes further than the run would have gone.
fn commands(
    folder: &Folder,
    stop: Option<Stop>,
    epoch: u64,
    limit: Option<u64>,
) -> Outcome<Vec<Command>> {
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
