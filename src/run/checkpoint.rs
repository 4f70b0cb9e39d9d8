//! `checkpoint.ron`: all that is needed to go on, bit for bit, from one row of the history.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Folder;
use crate::protocol::Entry;
use crate::stored::{self, FileError};
use crate::train::{Progress, Session};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint<'a> {
    version: u32,
    /// Of the prepared data, to tell when it has changed.
    pub fingerprint: u64,
    /// The length of `history.csv` at this row. Later rows are computed again.
    pub history_bytes: u64,
    /// Why the defaults were chosen, which `scenario.ron` can no longer tell.
    pub reasons: Vec<String>,
    pub progress: Cow<'a, Progress>,
}

impl<'a> Checkpoint<'a> {
    pub fn of(session: &'a Session, history_bytes: u64) -> Self {
        let (plan, progress) = (session.plan(), Cow::Borrowed(session.progress()));
        let (fingerprint, reasons) = (plan.data.fingerprint, plan.reasons.clone());
        Self { version: VERSION, fingerprint, history_bytes, reasons, progress }
    }

    pub fn read(folder: &Folder) -> Result<Self, FileError> {
        stored::read_sealed(&folder.file(Folder::CHECKPOINT), VERSION, |own: &Self| own.version)
    }

    pub fn write(&self, folder: &Folder) -> Result<(), FileError> {
        stored::write(&folder.file(Folder::CHECKPOINT), stored::sealed(&stored::to_ron(self, 3)))
    }
}

pub fn read_journal(folder: &Folder) -> Result<Vec<Entry>, FileError> {
    stored::read_ron(&folder.file(Folder::JOURNAL))
}

pub fn write_journal(folder: &Folder, journal: &[Entry]) -> Result<(), FileError> {
    stored::write(&folder.file(Folder::JOURNAL), stored::to_ron(&journal, 1))
}
