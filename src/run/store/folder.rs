//! A run's folder: claiming one, the names in it, and the lock that its trainer holds.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Lock, RunError, registry};
use crate::stored::{self, FileError};

pub const LOCK: &str = ".lock";

/// The folder of a run or a study, by its canonical path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "OsString", into = "OsString")]
pub struct Folder(PathBuf);

/// Where a folder lies, seen from the working directory. The nearest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whereabouts {
    /// In it, or in its `runs`.
    Here,
    Below,
    Elsewhere,
}

impl Folder {
    pub const SCENARIO: &str = "scenario.ron";
    pub const HISTORY: &str = "history.csv";
    pub const JOURNAL: &str = "tuning.ron";
    pub const CHECKPOINT: &str = "checkpoint.ron";
    pub const PREDICTIONS: &str = "predictions.csv";
    pub const FOLDS: &str = "folds.csv";
    pub const SUMMARY: &str = "summary.json";
    /// A copy of the weights that `--init` named.
    pub const STARTING_WEIGHTS: &str = "init.json";
    pub const STATUS: &str = "status.ron";
    pub const SOCKET: &str = ".control";
    /// Why the last trainer left before its run had ended.
    pub const EXIT: &str = ".exit";

    /// The run at `path`, if there is one.
    pub fn at(path: &Path) -> Option<Self> {
        Self::holding(path, Self::SCENARIO)
    }

    /// For a path that [`Self::path`] gave, whether or not it is still there.
    pub fn of_path(path: PathBuf) -> Self {
        Self(path)
    }

    /// The folder at `path`, if it has been claimed and has this file.
    pub fn holding(path: &Path, name: &str) -> Option<Self> {
        let folder = Self(path.canonicalize().ok()?);
        (folder.file(name).is_file() && folder.file(LOCK).is_file()).then_some(folder)
    }

    /// This user's runs and studies: those that are registered, and those in `runs/` here.
    pub fn known() -> Vec<Self> {
        let folders = registry::places().filter_map(|place| Self::holding(&place, LOCK));
        Vec::from_iter(BTreeSet::from_iter(folders))
    }

    /// Whether it holds a run. A search holds one only once it has ended.
    pub fn is_run(&self) -> bool {
        self.file(Self::SCENARIO).is_file()
    }

    /// Makes `out`, or else the first free `runs/NAME-N`.
    pub fn claim(name: &str, out: Option<&Path>) -> Result<Self, RunError> {
        let unwritable = |path: &Path| {
            let path = path.display().to_string();
            move |cause| RunError::Unwritable { path, cause }
        };
        let path = match out {
            Some(out) => fs::create_dir_all(out).map(|()| out.into()).map_err(unwritable(out))?,
            None => numbered(Path::new("runs"), name).map_err(unwritable(Path::new("runs")))?,
        };
        let occupied = || RunError::Occupied(path.display().to_string());
        if fs::read_dir(&path).map_err(unwritable(&path))?.next().is_some() {
            return Err(occupied());
        }
        let lock_file = match File::create_new(path.join(LOCK)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(occupied()),
            created => created.map_err(unwritable(&path))?,
        };
        Lock::check_support(&lock_file, &path.join(LOCK))
            .inspect_err(|_| _ = fs::remove_file(path.join(LOCK)))?;
        let path = path.canonicalize().map_err(unwritable(&path))?;
        registry::register(&path);
        Ok(Self(path))
    }

    /// Shuts out of it whoever cannot read this file.
    pub fn make_as_private_as(&self, file: &Path) {
        const GROUP: u32 = 0o070;
        const OTHERS: u32 = 0o007;
        let (Ok(folder), Ok(file)) = (self.0.metadata(), file.canonicalize()) else { return };
        let mut mode = folder.mode();
        // A folder above them both shuts the same people out of either.
        for place in file.ancestors().take_while(|place| !self.0.starts_with(place)) {
            let Ok(found) = place.metadata() else { continue };
            let admitted = found.mode() & if found.is_dir() { 0o011 } else { 0o044 };
            let admits_group = admitted & GROUP != 0 && found.gid() == folder.gid();
            if admitted & OTHERS == 0 {
                mode &= if admits_group { !OTHERS } else { !(GROUP | OTHERS) };
            }
        }
        // Some file systems have no permissions to set.
        fs::set_permissions(&self.0, Permissions::from_mode(mode)).ok();
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The content of `summary.json`, which is there once training has ended.
    pub fn summary(&self) -> Result<serde_json::Value, FileError> {
        let path = self.file(Self::SUMMARY);
        let text = stored::read_text(&path)?;
        serde_json::from_str(&text).map_err(|error| FileError::invalid(&path, error))
    }

    pub fn whereabouts(&self) -> Whereabouts {
        let [here, runs] = [".", "runs"].map(|place| Path::new(place).canonicalize().ok());
        if [&here, &runs].iter().any(|place| place.as_deref() == self.0.parent()) {
            Whereabouts::Here
        } else if here.is_some_and(|here| self.0.starts_with(here)) {
            Whereabouts::Below
        } else {
            Whereabouts::Elsewhere
        }
    }

    /// The name without its number.
    pub fn stem(&self) -> String {
        let name = self.name();
        let numbered = name.rsplit_once('-').filter(|(_, number)| number.parse::<u64>().is_ok());
        numbered.map_or(name.as_str(), |(stem, _)| stem).into()
    }

    /// Where a file now lies that has moved along with this folder, as in one project: the longest
    /// tail of its old path that is found under the nearest of the folders above.
    pub fn moved_along(&self, old: &Path) -> Option<PathBuf> {
        let parts: Vec<_> = old.components().collect();
        let tails = (1..parts.len()).map(|from| PathBuf::from_iter(&parts[from..]));
        let above = self.0.ancestors().skip(1).take(4);
        let mut places = above.flat_map(|above| tails.clone().map(|tail| above.join(tail)));
        places.find(|place| place.is_file() && !old.starts_with(&self.0))
    }

    /// Points a stored path at its file, if that is gone from there and has moved along.
    pub fn follow_move(&self, path: &mut PathBuf) {
        if !path.exists()
            && let Some(moved) = self.moved_along(path)
        {
            *path = moved;
        }
    }

    pub fn lock(&self) -> Result<Lock, RunError> {
        self.lock_file(LOCK)
    }

    /// Takes the lock of this name, which may stand for a part of the folder.
    pub fn lock_file(&self, name: &str) -> Result<Lock, RunError> {
        Lock::take(&self.file(name))?.ok_or_else(|| RunError::Busy(self.to_string()))
    }

    pub fn is_locked(&self) -> bool {
        self.is_file_locked(LOCK)
    }

    pub fn is_file_locked(&self, name: &str) -> bool {
        Lock::is_taken(&self.file(name))
    }
}

/// A path travels between processes as its bytes, which need not be UTF-8.
impl From<OsString> for Folder {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

impl From<Folder> for OsString {
    fn from(folder: Folder) -> Self {
        folder.0.into()
    }
}

/// The path from the working directory, where the folder lies below it.
impl std::fmt::Display for Folder {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let here = std::env::current_dir().unwrap_or_default();
        let below = self.0.strip_prefix(here).ok().filter(|path| !path.as_os_str().is_empty());
        below.unwrap_or(&self.0).display().fmt(f)
    }
}

fn numbered(parent: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let plain = |c: char| if c.is_alphanumeric() || "-_".contains(c) { c } else { '-' };
    let name: String = name.chars().map(plain).take(48).collect();
    let name = Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("run");
    let mut number = 0;
    loop {
        number += 1;
        let path = parent.join(format!("{name}-{number}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map(|()| path),
        }
    }
}
