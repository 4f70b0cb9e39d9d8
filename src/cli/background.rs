//! The trainer as a process of its own, which outlives the terminal.
//!
//! The child tells its parent how loading goes, in lines on a pipe: `progress 0.4`, then `ready`,
//! or else `failed CODE` and a message.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::failure::{Failure, Outcome};
use super::{headless, output};
use crate::run::{self, Folder, Run, Server, Store};
use crate::train::{Exit, Manner, Pace, Trainer};
use crate::watch::Watch;

const PROGRESS_STEPS: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    run: PathBuf,
    #[command(flatten)]
    orders: Orders,
}

#[derive(clap::Args, Clone, Copy)]
pub struct Orders {
    #[arg(long)]
    pub paused: bool,
    /// In place of the scenario's pace, which holds only while someone watches.
    #[arg(long)]
    pub pace: Option<f64>,
    #[arg(long)]
    pub for_dashboard: bool,
}

/// Returns when the trainer is listening.
pub fn start(folder: &Folder, orders: Orders, watch: &Watch) -> Outcome {
    let mut command = command("serve", folder)?;
    command
        .args(orders.paused.then_some("--paused"))
        .args(orders.for_dashboard.then_some("--for-dashboard"));
    command.args(orders.pace.map(|pace| format!("--pace={pace}")));
    spawn(command, &format!("nntop resume {folder} --headless"), watch)
}

/// A subcommand of this program on a folder, with as many threads as this process has.
pub fn command(name: &str, folder: &Folder) -> Outcome<Command> {
    let mut command = Command::new(run::own_executable()?);
    command.arg(name).arg(folder.path()).arg(format!("--threads={}", rayon::current_num_threads()));
    Ok(command)
}

/// Returns when the child is ready. `in_foreground` is the command that does the same work aloud.
pub fn spawn(mut command: Command, in_foreground: &str, watch: &Watch) -> Outcome {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let pipe = child.stdout.take().ok_or_else(|| Failure::fault("the trainer has no pipe"))?;
    std::thread::spawn(move || child.wait());

    let mut lines = BufReader::new(pipe).lines().map_while(Result::ok);
    while let Some(line) = lines.next() {
        match line.split_once(' ') {
            Some(("progress", share)) => {
                watch.begin(PROGRESS_STEPS);
                watch.advance((share.parse().unwrap_or(0.0) * PROGRESS_STEPS as f64) as usize).ok();
            }
            Some(("failed", code)) => {
                let message = lines.collect::<Vec<_>>().join("\n");
                return Err(Failure { code: code.parse().unwrap_or(1), message });
            }
            _ => return Ok(()),
        }
    }
    Err(Failure::fault(format!("the trainer died as it started; `{in_foreground}` shows why")))
}

/// Tells the parent how the child's preparations ended.
pub fn announce<T>(prepared: Outcome<T>) -> Outcome<T> {
    // A parent that has gone is no reason not to train.
    match &prepared {
        Ok(_) => output::say("ready").ok(),
        Err(Failure { code, message }) => output::say(format!("failed {code}\n{message}")).ok(),
    };
    prepared
}

pub fn serve(Args { run, orders }: Args) -> Outcome {
    let (mut trainer, server) = announce(prepare(run, orders))?;
    let exit = trainer.run();
    server.close();
    drop(trainer);
    server.drain();
    match exit {
        Exit::Ended(_) | Exit::Abandoned => Ok(()),
        Exit::Signalled(signal, _) => Err(Failure::signalled(signal)),
        Exit::Unsaved(trouble) => Err(Failure::fault(trouble)),
    }
}

fn prepare(path: PathBuf, orders: Orders) -> Outcome<(Trainer<Store>, Server)> {
    run::begin_session()?;
    let folder = run::find(&path)?;
    let tell = |share: f64| _ = output::say(format!("progress {share}"));
    let run = output::ticking(tell, |watch| Run::open(folder.clone(), watch))?;
    let for_watching = Pace { rate: run.session.plan().pace, only_watched: true };
    let pace = orders.pace.map_or(for_watching, |rate| Pace { rate, only_watched: false });
    let Orders { paused, for_dashboard, .. } = orders;
    let mut trainer = run.into_trainer(Manner { paused, pace, for_dashboard, lingers: true });
    headless::obey_signals(trainer.remote())?;
    trainer.catch_up()?;
    let server = Server::listen(&folder, trainer.remote())?;
    Ok((trainer, server))
}
