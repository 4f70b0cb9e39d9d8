//! From the name of a run to its folder, with a note whenever that lies elsewhere.

use std::path::{Path, PathBuf};

use super::failure::Outcome;
use super::output;
use crate::run::{self, Folder};

/// As [`run::find`].
pub fn find(name: &Path) -> Outcome<Folder> {
    let folder = run::find(name)?;
    if Folder::at(name).is_none() {
        tell(name, &folder);
    }
    Ok(folder)
}

/// As [`run::locate`].
pub fn locate(name: &Path) -> PathBuf {
    let path = run::locate(name);
    if let Some(folder) = Folder::holding(&path, run::LOCK).filter(|_| path != name) {
        tell(name, &folder);
    }
    path
}

fn tell(name: &Path, folder: &Folder) {
    if folder.whereabouts() != run::Whereabouts::Here {
        output::remark(format!("note: `{}` is {folder}.", name.display()));
    }
}
