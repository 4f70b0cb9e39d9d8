//! How nntop starts another process of itself.

use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;

use super::failure::CommandResult;
use crate::run::store::{self, Folder};

/// The words that start nntop, where it is not a binary of its own.
static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

pub fn set_launcher(words: Vec<OsString>) {
    LAUNCHER.set(words).ok();
}

/// A subcommand on a folder, with as many threads as this process has.
pub fn subcommand(name: &str, folder: &Folder) -> CommandResult<Command> {
    let mut command = match LAUNCHER.get().and_then(|words| words.split_first()) {
        Some((program, arguments)) => {
            let mut command = Command::new(program);
            command.args(arguments);
            command
        }
        None => Command::new(store::own_executable()?),
    };
    command.arg(name).arg(folder.path());
    command.arg(format!("--threads={}", rayon::current_num_threads()));
    Ok(command)
}
