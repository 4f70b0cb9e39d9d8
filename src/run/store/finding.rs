//! Finding this user's runs and studies, by their names or all at once.

use std::collections::BTreeSet;

use std::path::{Path, PathBuf};

use super::{Folder, LOCK, RunError, registry};
use crate::text::suggest;

/// The registered folders that still exist, and those in `runs/` here, that hold this file.
pub fn known_folders(file: &str) -> Vec<Folder> {
    let places = registry::directory().into_iter().chain([PathBuf::from("runs")]);
    let entries = places.filter_map(|place| place.read_dir().ok()).flatten().flatten();
    let folders = entries.filter_map(|entry| Folder::holding(&entry.path(), file));
    Vec::from_iter(BTreeSet::from_iter(folders))
}

/// Those that have this name, or else this name and a number, among the nearest that have either.
fn nearest_called(name: &str, mut folders: Vec<Folder>) -> Vec<Folder> {
    folders.retain(|folder| folder.name() == name || folder.stem() == name);
    let rank = |folder: &Folder| (folder.whereabouts(), folder.name() != name);
    let best = folders.iter().map(rank).min();
    folders.retain(|folder| Some(rank(folder)) == best);
    folders
}

/// The path itself, unless it is only the name of one run or study somewhere.
pub fn locate(name: &Path) -> PathBuf {
    if name.exists() {
        return name.into();
    }
    match &nearest_called(&name.to_string_lossy(), known_folders(LOCK))[..] {
        [only] => only.path().into(),
        _ => name.into(),
    }
}

/// Most recently saved first.
pub fn known_runs() -> Vec<Folder> {
    let mut runs = known_folders(Folder::SCENARIO);
    let saved = |run: &Folder| run.file(Folder::STATUS).metadata().and_then(|m| m.modified()).ok();
    runs.sort_by_cached_key(|run| std::cmp::Reverse(saved(run)));
    runs
}

/// Finds a run by its folder, by its name, or by its name without the number.
pub fn find(run: &Path) -> Result<Folder, RunError> {
    if let Some(folder) = Folder::at(run) {
        return Ok(folder);
    }
    let name = run.to_string_lossy();
    let runs = known_runs();
    let fitting = nearest_called(&name, runs.clone());
    Err(RunError::NotFound(match &fitting[..] {
        [only] => return Ok(only.clone()),
        [] if Folder::holding(&locate(run), crate::model::FILE_NAME).is_some() => {
            format!(
                "`{name}` holds only a model, for `predict`, `evaluate` and `export`; `nntop auto` now makes a run"
            )
        }
        [] if Folder::holding(&locate(run), LOCK).is_some() => {
            format!("`{name}` is no single run: `nntop compare {name}` shows a study")
        }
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
