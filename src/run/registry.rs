//! This user's runs, wherever they lie: a link to each in the user's state folder.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{Folder, RunError};
use crate::text::suggest;

fn directory() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.state_dir()?.join("nntop/runs"))
}

/// A run that cannot be listed, for want of a home to write in, still trains and opens by its path.
pub fn enrol(folder: &Folder) {
    let Some(directory) = directory() else { return };
    let key = xxhash_rust::xxh3::xxh3_64(folder.path().as_os_str().as_bytes());
    std::fs::create_dir_all(&directory).ok();
    std::os::unix::fs::symlink(folder.path(), directory.join(format!("{key:016x}"))).ok();
}

/// The enrolled runs that still exist and those in `runs/` here, most recently saved first.
pub fn known_runs() -> Vec<Folder> {
    let places = directory().into_iter().chain([PathBuf::from("runs")]);
    let entries = places.filter_map(|place| place.read_dir().ok()).flatten().flatten();
    let runs: BTreeSet<Folder> = entries.filter_map(|entry| Folder::at(&entry.path())).collect();
    let mut runs = Vec::from_iter(runs);
    let saved = |run: &Folder| run.file(Folder::CARD).metadata().and_then(|m| m.modified()).ok();
    runs.sort_by_cached_key(|run| std::cmp::Reverse(saved(run)));
    runs
}

/// Finds a run by its folder, by its name, or by its name without the number.
pub fn find(run: &Path) -> Result<Folder, RunError> {
    if let Some(folder) = Folder::at(run) {
        return Ok(folder);
    }
    let (name, runs) = (run.to_string_lossy(), known_runs());
    let mut fitting: Vec<_> = runs.iter().filter(|run| run.name() == name).collect();
    if fitting.is_empty() {
        fitting = runs.iter().filter(|run| run.stem() == name).collect();
    }
    Err(RunError::NotFound(match fitting[..] {
        [only] => return Ok(only.clone()),
        [] if runs.is_empty() => format!("there is no run `{name}`; `nntop train` begins one"),
        [] => {
            format!("there is no run `{name}`; {}", suggest(&name, runs.iter().map(Folder::name)))
        }
        _ => {
            let list: String = fitting.iter().map(|run| format!("\n  {run}")).collect();
            format!("`{name}` fits several runs; name one by its folder:{list}")
        }
    }))
}
