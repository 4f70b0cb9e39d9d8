//! Removing a run or a study: only one that was meant, and only what nntop wrote in it.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::tries::TRIES;
use crate::api::error::Error;
use crate::api::lookup::Lookup;
use crate::api::report;
use crate::learn::auto::Library;
use crate::model;
use crate::run::store::{self, Folder, LOCK, Whereabouts};
use crate::run::study::{Study, is_study_file};
use crate::stored::{DRAFT_PREFIX, FileError};
use crate::text::{counted, listed};

/// In the order of their removal, so that what a failure leaves is still a run.
const RUN_FILES: [&str; 14] = [
    Folder::PREDICTIONS,
    Folder::FOLDS,
    Folder::SUMMARY,
    Folder::HISTORY,
    Folder::JOURNAL,
    Folder::CHECKPOINT,
    Folder::STARTING_WEIGHTS,
    Folder::STATUS,
    Folder::SOCKET,
    Folder::EXIT,
    Library::FILE_NAME,
    model::FILE_NAME,
    Folder::SCENARIO,
    LOCK,
];

/// A run or a study in which nothing is at work. It is shown as its folder.
pub struct Removal(Folder);

impl Removal {
    /// Of a path that the user typed, or the name of something under the working folder.
    pub fn named(name: &Path) -> Result<Self, Error> {
        let folder = find(name)?;
        if name.exists() { Self::checked(folder) } else { Self::nearby(folder) }
    }

    /// Of a folder in a list, which has those of other projects too.
    pub fn of(listed: &Path) -> Result<Self, Error> {
        Self::nearby(find(listed)?)
    }

    fn nearby(folder: Folder) -> Result<Self, Error> {
        if folder.whereabouts() == Whereabouts::Elsewhere && !holds_working_folder(&folder) {
            return Err(Error::input(format!(
                "{folder} is not under the working folder; if you mean that one, give \
                 `nntop remove` its path"
            )));
        }
        Self::checked(folder)
    }

    fn checked(folder: Folder) -> Result<Self, Error> {
        if holds_working_folder(&folder) {
            return Err(Error::input(format!(
                "{folder} holds the working directory; remove it from elsewhere"
            )));
        }
        let mut within = Folder::known();
        within.retain(|inner| inner.path().starts_with(folder.path()));
        within.push(folder.clone());
        match within.into_iter().find(is_in_use) {
            Some(busy) => Err(Error::input(format!(
                "{busy} is in use; stop it, or close its dashboard, first"
            ))),
            None => Ok(Self(folder)),
        }
    }

    /// Says what it did. Only `force` also takes the files that nntop did not write.
    pub fn carry_out(&self, force: bool) -> Result<String, Error> {
        // Work may have begun while the user was being asked.
        let Self(folder) = Self::checked(self.0.clone())?;
        let path = folder.path();
        // A try has gone with the run that it lay in.
        if force && path.exists() {
            fs::remove_dir_all(path).map_err(FileError::writing(path))?;
        }
        remove_written_files(&folder)?;
        let kept = files_in(path, Path::new(""));
        if kept.is_empty() {
            return Ok(format!("Removed {self}"));
        }
        Ok(format!(
            "Removed {self}, but for {} of yours: {}",
            counted(kept.len(), "file"),
            listed(kept.iter().map(|name| name.display().to_string()), 6)
        ))
    }
}

impl fmt::Display for Removal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn find(name: &Path) -> Result<Folder, Error> {
    let lookup = Lookup::of(name);
    lookup.study()?.map_or_else(|| lookup.run(), |study| Ok(study.folder))
}

fn holds_working_folder(folder: &Folder) -> bool {
    std::env::current_dir().is_ok_and(|here| here.starts_with(folder.path()))
}

fn is_in_use(folder: &Folder) -> bool {
    let study = Study::open(folder.path()).ok().flatten();
    let board = study.as_ref().and_then(|study| study.reader().leaderboard().ok());
    folder.is_locked()
        || folder.other_host().is_some()
        || board.is_some_and(|board| board.workers > 0)
}

/// Those of its tries too, and then the folders that this has left empty.
fn remove_written_files(folder: &Folder) -> Result<(), FileError> {
    let tries = folder.file(TRIES).read_dir().into_iter().flatten().flatten();
    let tries = tries.filter_map(|entry| Folder::holding(&entry.path(), LOCK));
    // A link may lead to a run that lies elsewhere.
    for try_folder in tries.filter(|found| found.path().starts_with(folder.file(TRIES))) {
        remove_written_files(&try_folder)?;
    }
    fs::remove_dir(folder.file(TRIES)).ok();

    let is_study = Study::open(folder.path()).is_ok_and(|study| study.is_some());
    let of_report = report::unchanged_files(folder);
    let is_written = |name: &&str| {
        name.rsplit('/').next().is_some_and(|file| file.starts_with(DRAFT_PREFIX))
            || store::is_copy(name, folder)
            || (is_study && is_study_file(name))
            || of_report.contains(&folder.file(name))
    };
    let names = files_in(folder.path(), Path::new(""));
    let names = Vec::from_iter(names.iter().filter_map(|name| name.to_str()));
    let of_run = RUN_FILES.into_iter().filter(|name| names.contains(name));
    for name in names.iter().copied().filter(is_written).chain(of_run) {
        let path = folder.file(name);
        fs::remove_file(&path).map_err(FileError::writing(&path))?;
        path.parent().map(fs::remove_dir);
    }
    store::unregister(folder.path());
    Ok(())
}

/// All but folders at any depth of `root/below`, by their paths from `root`. No link is followed.
fn files_in(root: &Path, below: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in root.join(below).read_dir().into_iter().flatten().flatten() {
        let name = below.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(root, &name));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}
