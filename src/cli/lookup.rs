//! From the name of a run to its folder, with a note whenever that lies elsewhere.

use std::path::{Path, PathBuf};

use super::failure::CommandResult;
use super::output;
use crate::run::store::{self, Folder};

/// As [`run::find`].
pub fn find(name: &Path) -> CommandResult<Folder> {
    let folder = store::find(name)?;
    if Folder::at(name).is_none() {
        tell(name, &folder);
    }
    Ok(folder)
}

/// As [`run::locate`].
pub fn locate(name: &Path) -> PathBuf {
    let path = store::locate(name);
    if let Some(folder) = Folder::holding(&path, store::LOCK).filter(|_| path != name) {
        tell(name, &folder);
    }
    path
}

fn tell(name: &Path, folder: &Folder) {
    if folder.whereabouts() != store::Whereabouts::Here {
        output::remark(format!("note: `{}` is {folder}.", name.display()));
    }
}
