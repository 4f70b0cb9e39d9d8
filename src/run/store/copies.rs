//! What a run or a study keeps of its data: extracts, with no names or IDs.
//!
//! Those of data that is in no file stand in for it from then on. Those of files lie in `.data`,
//! for a report once the files have changed. Only the owner may read either, and git ignores them.

use std::fmt;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Folder;
use crate::cancel::CancelToken;
use crate::data::{CopyFor, DataError, DataSpec, ReadOptions, Source, Table, Tables};
use crate::run::scenario::ScenarioError;
use crate::stored::{self, FileError};

const COPIES: &str = ".data";
const GIT_IGNORE: &str = ".gitignore";
const IGNORED: &str = "# nntop's copies of the data\n/.data/\n/input*.dat\n";
/// Larger files are not copied, lest a sweep of runs fill the disk.
const MOST_BYTES: u64 = 20_000_000;
/// An extract spends eight bytes on a number, which a file may have in two.
const MOST_EXTRACT_BYTES: usize = 50_000_000;

/// What a pipe sent, or a program handed over.
#[derive(Serialize, Deserialize)]
pub struct HeldData {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl HeldData {
    pub fn table(&self, options: &ReadOptions, token: &CancelToken) -> Result<Table, DataError> {
        Table::from_bytes(&self.name, &self.bytes, options, token)
    }
}

impl fmt::Debug for HeldData {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.name, self.bytes.len())
    }
}

/// The extracts that are to stand in for data that is in no file: `input.dat`, `input-2.dat`…
#[derive(Default)]
pub struct HeldFiles(Vec<Vec<u8>>);

impl HeldFiles {
    /// Points a spec, whose main table is in `bytes`, at extracts. A test file is among them, as it
    /// must have the same numbers for its groups.
    pub fn stand_in(&mut self, bytes: &[u8], spec: &mut DataSpec) -> Result<(), ScenarioError> {
        let token = &CancelToken::default();
        let main = Table::from_bytes("the data", bytes, &spec.reading(), token)?;
        let extracts = Tables::from_table(main, spec, token)?.extracts(spec, CopyFor::Tries)?;
        for (path, extract) in spec.paths_mut().zip(extracts) {
            let known = self.0.iter().position(|other| *other == extract);
            *path = held_name(known.unwrap_or(self.0.len())).into();
            if known.is_none() {
                self.0.push(extract);
            }
        }
        Ok(())
    }

    pub fn write(&self, folder: &Folder) -> Result<(), FileError> {
        let mut extracts = self.0.iter().enumerate();
        extracts
            .try_for_each(|(index, bytes)| write(&folder.file(&held_name(index)), bytes, folder))
    }
}

fn held_name(index: usize) -> String {
    if index == 0 { "input.dat".into() } else { format!("input-{}.dat", index + 1) }
}

/// Copies the spec's files, all or none, unless several make one table. A run can do without them.
pub fn keep(spec: &DataSpec, folder: &Folder) -> Result<(), ScenarioError> {
    let paths = Vec::from_iter(spec.clone().paths_mut().map(|path| path.clone()));
    let is_worth_it = |path: &PathBuf| {
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES);
        is_small && !path.starts_with(folder.path())
    };
    let is_joined = matches!(spec.source, Source::Files(_));
    if paths.is_empty() || is_joined || !paths.iter().all(is_worth_it) {
        return Ok(());
    }
    let extracts = Tables::read(spec, &CancelToken::default())?.extracts(spec, CopyFor::Report)?;
    if extracts.iter().all(|extract| extract.len() <= MOST_EXTRACT_BYTES) {
        DirBuilder::new().mode(0o700).create(folder.file(COPIES)).ok();
        for (index, extract) in extracts.iter().enumerate() {
            write(&path_of(index, folder), extract, folder)?;
        }
    }
    Ok(())
}

/// The copy of the spec's path with this index. In formats 1 and 2 it is the whole file.
pub fn path_of(index: usize, folder: &Folder) -> PathBuf {
    folder.file(COPIES).join(index.to_string())
}

fn write(path: &Path, extract: &[u8], folder: &Folder) -> Result<(), FileError> {
    if !folder.file(GIT_IGNORE).exists() {
        stored::write(&folder.file(GIT_IGNORE), IGNORED)?;
    }
    stored::write_private(path, extract)
}

/// Whether a file, by its path within a folder, is one that this module writes.
pub fn is_copy(name: &str, folder: &Folder) -> bool {
    let is_numbered = |before: &str, after: &str| {
        let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    };
    match name {
        GIT_IGNORE => stored::read_text(&folder.file(name)).is_ok_and(|text| text == IGNORED),
        _ => name == held_name(0) || is_numbered("input-", ".dat") || is_numbered(".data/", ""),
    }
}
