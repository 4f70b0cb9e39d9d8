//! `nntop remove`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::failure::{CommandResult, Failure};
use super::output;
use crate::run::store::{self, Folder, StatusFile};
use crate::run::study::Study;
use crate::stored::FileError;

#[derive(clap::Args)]
pub struct Args {
    /// The folders or names of runs and studies
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

pub fn run(Args { runs, yes }: Args) -> CommandResult {
    let folders: Vec<Folder> =
        runs.iter().map(|run| removable(run)).collect::<CommandResult<_>>()?;
    if !yes {
        if !io::stdin().is_terminal() {
            return Err(Failure::usage(
                "there is no terminal to ask on, so nothing was removed; add --yes",
            ));
        }
        folders.iter().for_each(output::remark);
        output::remark("Remove for good, with every file inside? [y/N]");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return output::say("Nothing was removed.");
        }
    }
    for folder in &folders {
        remove(folder)?;
        output::say(format!("Removed {folder}"))?;
    }
    Ok(())
}

/// The run or study of this name, unless something is at work in it.
pub fn removable(name: &Path) -> CommandResult<Folder> {
    let (folder, has_workers) = match Study::open(&store::locate(name))? {
        Some(study) => (
            study.folder.clone(),
            study.reader().leaderboard().is_ok_and(|board| board.workers > 0),
        ),
        None => (store::find(name)?, false),
    };
    if std::env::current_dir()?.starts_with(folder.path()) {
        return Err(Failure::usage(format!(
            "{folder} holds the working directory; remove it from elsewhere"
        )));
    }
    let is_in_use = |run: &Folder| {
        run.is_locked() || StatusFile::read(run).is_ok_and(|status| status.elsewhere(run).is_some())
    };
    let mut within = store::known_runs();
    within.retain(|run| run.path().starts_with(folder.path()));
    within.push(folder.clone());
    match within.iter().find(|run| has_workers || is_in_use(run)) {
        Some(busy) => {
            Err(Failure::usage(format!("{busy} is in use; stop it, or close its dashboard, first")))
        }
        None => Ok(folder),
    }
}

pub fn remove(folder: &Folder) -> CommandResult {
    // A try has gone with the run that it lay in.
    if folder.path().exists() {
        std::fs::remove_dir_all(folder.path()).map_err(FileError::writing(folder.path()))?;
    }
    store::unregister(folder.path());
    Ok(())
}
