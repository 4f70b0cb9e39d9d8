//! Where this user's runs lie: a link to each in the user's state folder.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// Every folder that is registered, and every entry of `runs/` here. They may have gone.
pub fn places() -> impl Iterator<Item = PathBuf> {
    let parents = directory().into_iter().chain([PathBuf::from("runs")]);
    let entries = parents.filter_map(|parent| parent.read_dir().ok()).flatten().flatten();
    entries.map(|entry| entry.path())
}

fn directory() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.state_dir()?.join("nntop/runs"))
}

/// A run that cannot be listed, for want of a home to write in, still trains and opens by its path.
pub fn register(folder: &Path) {
    let Some(link) = link(folder) else { return };
    link.parent().map(std::fs::create_dir_all);
    std::os::unix::fs::symlink(folder, link).ok();
}

/// Takes a folder that is gone, or about to go, off the list.
pub fn unregister(folder: &Path) {
    link(folder).map(std::fs::remove_file);
}

fn link(folder: &Path) -> Option<PathBuf> {
    let key = xxhash_rust::xxh3::xxh3_64(folder.as_os_str().as_bytes());
    Some(directory()?.join(format!("{key:016x}")))
}
