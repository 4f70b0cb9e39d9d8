//! The trainer as a process of its own, which outlives the terminal.
//!
//! The child tells its parent how loading goes, in lines on a pipe: `progress 0.4`, then `ready`,
//! or else `failed CODE` and a message.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::failure::{CommandResult, Failure};
use super::{output, program, signals};
use crate::cancel::CancelToken;
use crate::run::store::{self, Folder, Run, Server, Store};
use crate::run::train::{Exit, Mode, Pace, Trainer};

const PROGRESS_STEPS: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    run: PathBuf,
    #[command(flatten)]
    options: ServeOptions,
}

#[derive(clap::Args, Clone, Copy)]
pub struct ServeOptions {
    #[arg(long)]
    pub paused: bool,
    /// In place of the scenario's pace, which holds only while someone watches.
    #[arg(long)]
    pub pace: Option<f64>,
    #[arg(long)]
    pub for_dashboard: bool,
}

/// Returns when the trainer is listening.
pub fn start(folder: &Folder, options: ServeOptions, token: &CancelToken) -> CommandResult {
    let mut command = program::subcommand("serve", folder)?;
    if options.paused {
        command.arg("--paused");
    }
    if options.for_dashboard {
        command.arg("--for-dashboard");
    }
    if let Some(pace) = options.pace {
        command.arg(format!("--pace={pace}"));
    }
    spawn(command, &format!("nntop resume {folder} --headless"), token)
}

/// Returns when the child is ready. `in_foreground` is the command that does the same work aloud.
pub fn spawn(mut command: Command, in_foreground: &str, token: &CancelToken) -> CommandResult {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let pipe = child.stdout.take().ok_or_else(|| Failure::fault("the trainer has no pipe"))?;
    std::thread::spawn(move || child.wait());

    let mut lines = BufReader::new(pipe).lines().map_while(Result::ok);
    while let Some(line) = lines.next() {
        match line.split_once(' ') {
            Some(("progress", share)) => {
                token.begin(PROGRESS_STEPS);
                token.advance((share.parse().unwrap_or(0.0) * PROGRESS_STEPS as f64) as usize).ok();
            }
            Some(("failed", code)) => {
                let message = lines.collect::<Vec<_>>().join("\n");
                return Err(Failure::new(code.parse().unwrap_or(1), message));
            }
            _ => return Ok(()),
        }
    }
    Err(Failure::fault(format!("the trainer died as it started; `{in_foreground}` shows why")))
}

/// Tells the parent how the child's preparations ended.
pub fn announce<T>(prepared: CommandResult<T>) -> CommandResult<T> {
    // A parent that has gone is no reason not to train.
    match &prepared {
        Ok(_) => output::say("ready").ok(),
        Err(Failure { code, message }) => output::say(format!("failed {code}\n{message}")).ok(),
    };
    prepared
}

pub fn serve(Args { run, options }: Args) -> CommandResult {
    let (mut trainer, mut server) = announce(prepare(run, options))?;
    let exit = trainer.run();
    trainer.recorder().note_exit(&exit);
    server.close();
    drop(trainer);
    server.drain();
    match exit {
        Exit::Ended(_) | Exit::Abandoned => Ok(()),
        Exit::Signalled(signal, _) => Err(Failure::signalled(signal)),
        Exit::Unsaved(_) => Err(Failure::fault("")),
    }
}

fn prepare(path: PathBuf, options: ServeOptions) -> CommandResult<(Trainer<Store>, Server)> {
    store::begin_session()?;
    let folder = store::find(&path)?;
    let tell = |share: f64| _ = output::say(format!("progress {share}"));
    let run = output::reporting_progress(tell, |token| Run::open(folder.clone(), token))?;
    let for_watching = Pace { rate: run.session.plan().pace, only_watched: true };
    let pace = options.pace.map_or(for_watching, |rate| Pace { rate, only_watched: false });
    let ServeOptions { paused, for_dashboard, .. } = options;
    let mut trainer = run.into_trainer(Mode { paused, pace, for_dashboard, lingers: true });
    trainer.recorder().catch_stderr().ok();
    signals::forward_to(trainer.remote())?;
    trainer.catch_up()?;
    let server = Server::listen(&folder, trainer.remote())?;
    Ok((trainer, server))
}
