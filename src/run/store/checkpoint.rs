//! `checkpoint.ron`: all that is needed to go on, bit for bit, from one row of the history.
//!
//! Its first line is an XXH3 checksum of the other lines, without their ends, and an edited one is
//! refused. [`Checkpoint`] and [`Progress`] describe its fields.

use serde::{Deserialize, Serialize};

use super::Folder;
use crate::data::Codec;
use crate::run::protocol::{Change, JournalEntry};
use crate::run::train::{Progress, Session};
use crate::setting::canonical;
use crate::stored::{self, FileError};

const VERSION: u32 = 3;

pub struct Checkpoint {
    /// Its run's scenario needs migrating too.
    pub is_format_1: bool,
    /// Of the prepared data, to tell when it has changed.
    pub fingerprint: u64,
    /// The names of the inputs and the targets. Format 1 has none.
    pub columns: Vec<String>,
    /// The length of `history.csv` at this row. Later rows are computed again.
    pub history_bytes: u64,
    /// Why the defaults were chosen, which `scenario.ron` can no longer tell.
    pub reasons: Vec<String>,
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckpointFile {
    version: u32,
    fingerprint: u64,
    #[serde(default)]
    columns: Vec<String>,
    history_bytes: u64,
    reasons: Vec<String>,
    progress: Progress,
}

impl Checkpoint {
    pub fn read(folder: &Folder) -> Result<Self, FileError> {
        let path = folder.file(Folder::CHECKPOINT);
        let CheckpointFile { version, fingerprint, columns, history_bytes, reasons, mut progress } =
            stored::read_sealed(&path, VERSION, |file: &CheckpointFile| file.version)?;
        let is_format_1 = version == 1;
        if is_format_1 {
            progress.migrate_from_format_1();
        }
        Ok(Self { is_format_1, fingerprint, columns, history_bytes, reasons, progress })
    }

    pub fn write(session: &Session, history_bytes: u64, folder: &Folder) -> Result<(), FileError> {
        let file = CheckpointFile {
            version: VERSION,
            fingerprint: session.plan().data.fingerprint,
            columns: column_names(&session.plan().data.codec),
            history_bytes,
            reasons: session.plan().reasons.clone(),
            progress: session.progress().clone(),
        };
        stored::write(&folder.file(Folder::CHECKPOINT), stored::sealed(&stored::to_ron(&file, 3)))
    }
}

/// The inputs, and then the targets.
pub fn column_names(codec: &Codec) -> Vec<String> {
    [codec.input_columns(), codec.target_names()].concat()
}

pub fn read_journal(folder: &Folder) -> Result<Vec<JournalEntry>, FileError> {
    let mut journal: Vec<JournalEntry> = stored::read_ron(&folder.file(Folder::JOURNAL))?;
    for entry in &mut journal {
        // Format 1 has the patience under MATLAB's name.
        if let Change::Limit { setting, .. } = &mut entry.change {
            *setting = canonical(setting);
        }
    }
    Ok(journal)
}

pub fn write_journal(folder: &Folder, journal: &[JournalEntry]) -> Result<(), FileError> {
    stored::write(&folder.file(Folder::JOURNAL), stored::to_ron(&journal, 1))
}
