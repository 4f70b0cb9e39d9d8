//! From a name that the user gave to the run, study or file that it means.

use std::path::{Path, PathBuf};

use super::error::{Error, ErrorKind};
use crate::model;
use crate::run::store::{Folder, LOCK, Whereabouts};
use crate::run::study::Study;
use crate::text::suggest;

/// A path, or the name of a run or a study somewhere, with its number or without.
pub struct Lookup {
    name: PathBuf,
    /// Is given a note when the name turns out to mean a folder that lies elsewhere.
    tell: fn(String),
}

impl Lookup {
    pub fn of(name: &Path) -> Self {
        Self::aloud(name, drop)
    }

    pub fn aloud(name: &Path, tell: fn(String)) -> Self {
        Self { name: name.into(), tell }
    }

    /// The name itself, unless nothing is there and it is that of just one run or study.
    pub fn path(&self) -> PathBuf {
        if !self.name.exists()
            && let [only] = &self.namesakes(Folder::known())[..]
        {
            return self.found(only).path().into();
        }
        self.name.clone()
    }

    pub(super) fn study(&self) -> Result<Option<Study>, Error> {
        Ok(Study::open(&self.path())?)
    }

    pub(super) fn run(&self) -> Result<Folder, Error> {
        if let Some(folder) = Folder::at(&self.name) {
            return Ok(folder);
        }
        let mut runs = Folder::known();
        runs.retain(Folder::is_run);
        let name = self.name.to_string_lossy();
        let holds = |file| Folder::holding(&Self::of(&self.name).path(), file).is_some();
        let problem = match &self.namesakes(runs.clone())[..] {
            [only] => return Ok(self.found(only)),
            [] if holds(model::FILE_NAME) => format!(
                "`{name}` holds only a model, for `predict`, `evaluate` and `export`; `nntop auto` \
                 now makes a run"
            ),
            [] if holds(LOCK) => {
                format!("`{name}` is no single run: `nntop compare {name}` shows a study")
            }
            [] if runs.is_empty() => format!("there is no run `{name}`; `nntop train` begins one"),
            [] => {
                let way_out = suggest(&name, runs.iter().map(Folder::name));
                format!("there is no run `{name}`; {way_out}")
            }
            several => {
                let list: String = several.iter().map(|run| format!("\n  {run}")).collect();
                format!("`{name}` fits several runs; name one by its folder:{list}")
            }
        };
        Err(Error::new(ErrorKind::Unreadable, problem))
    }

    /// Those that have the name, or else the name and a number, among the nearest that have either.
    fn namesakes(&self, mut folders: Vec<Folder>) -> Vec<Folder> {
        let name = self.name.to_string_lossy();
        folders.retain(|folder| folder.name() == name || folder.stem() == name);
        let rank = |folder: &Folder| (folder.whereabouts(), folder.name() != name);
        let best = folders.iter().map(rank).min();
        folders.retain(|folder| Some(rank(folder)) == best);
        folders
    }

    fn found(&self, folder: &Folder) -> Folder {
        if folder.whereabouts() != Whereabouts::Here {
            (self.tell)(format!("note: `{}` is {folder}.", self.name.display()));
        }
        folder.clone()
    }
}
