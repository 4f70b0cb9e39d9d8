//! An export or a report replaces only what it wrote itself.

use std::path::{Path, PathBuf};

use super::error::Error;

/// Where to write `path`, links followed, unless that would destroy something of the user's.
pub fn writable(
    path: &Path,
    force: bool,
    is_ours: impl FnOnce(&Path) -> bool,
) -> Result<PathBuf, Error> {
    let Ok(found) = path.metadata() else { return Ok(path.into()) };
    let shown = path.display();
    if !found.is_file() {
        return Err(Error::input(format!("{shown} is not a file; give --out another name")));
    }
    if !(force || found.len() == 0 || is_ours(path)) {
        return Err(Error::input(format!(
            "{shown} exists, and this command did not write it as it now is; give --out another \
             name, or replace it with --force"
        )));
    }
    Ok(path.canonicalize()?)
}
