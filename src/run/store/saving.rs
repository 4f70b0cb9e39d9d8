//! Saves a session in its folder.
//!
//! Files are saved in the order history, journal, checkpoint, model, results, status. Each is whole
//! at every moment, and none refers to anything that is not on the disk before it.

use signal_hook::low_level::signal_name;

use super::checkpoint::{Checkpoint, write_journal};
use super::history::HistoryWriter;
use super::{Folder, Lock, StatusFile, results};
use crate::model::{self, Model};
use crate::run::protocol::{Phase, Row};
use crate::run::scenario::Scenario;
use crate::run::train::{Conclusion, Exit, Recorder, Session};
use crate::stored::FileError;

/// Holds a folder's lock, and writes its files.
pub struct Store {
    folder: Folder,
    scenario: Scenario,
    history: HistoryWriter,
    /// What is on the disk, so that nothing is written twice.
    status: Option<StatusFile>,
    journal_entries: Option<usize>,
    best_step: Option<u64>,
    results_of: Option<(u64, usize)>,
    _lock: Lock,
}

impl Store {
    pub(super) fn new(
        folder: Folder,
        scenario: Scenario,
        history: HistoryWriter,
        lock: Lock,
    ) -> Self {
        std::fs::remove_file(folder.file(Folder::EXIT)).ok();
        Self {
            folder,
            scenario,
            history,
            status: None,
            journal_entries: None,
            best_step: None,
            results_of: None,
            _lock: lock,
        }
    }

    /// Notes which files of a run that has just been opened are up to date. The status is written
    /// last, so one that fits the checkpoint vouches for the others, as far as they are still
    /// there.
    pub(super) fn take_stock(&mut self, session: &Session, status: Option<StatusFile>) {
        self.journal_entries = Some(session.journal().len());
        let fits =
            |status: &StatusFile| status.moment == StatusFile::of(session, status.phase).moment;
        self.status =
            status.filter(|status| fits(status) && Model::load(self.folder.path()).is_ok());
        if let Some(status) = &self.status {
            let results = [Folder::SUMMARY, Folder::PREDICTIONS];
            let has_results = results.iter().all(|name| self.folder.file(name).exists());
            self.best_step = Some(session.progress().best_epoch().step);
            self.results_of = has_results.then_some(status.moment);
        }
    }

    /// The model, and the results if the run has been concluded.
    fn save_model(&mut self, session: &Session, end: Option<&Conclusion>) -> Result<(), FileError> {
        let model_file = self.folder.file(model::FILE_NAME);
        if let Some(end) = end {
            results::remove(&self.folder);
            end.saved_model(session).save(&model_file)?;
            // Should training go on, the file must go back to the bare best weights.
            self.best_step = None;
            return results::write(&self.folder, session, end);
        }
        let best_step = session.progress().best_epoch().step;
        if self.best_step != Some(best_step) {
            session.model().save(&model_file)?;
            self.best_step = Some(best_step);
        }
        results::remove(&self.folder);
        Ok(())
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Leaves word for `nntop runs` of why the trainer goes before its run has ended.
    pub fn note_exit(&self, exit: &Exit) {
        if let Exit::Unsaved(trouble) = exit {
            self.note_cause(trouble);
        }
    }

    fn note_cause(&self, cause: &str) {
        // The folder's name may by now be another run's.
        if self.history.check_in_place().is_ok() {
            std::fs::write(self.folder.file(Folder::EXIT), cause).ok();
        }
    }

    /// Sends this process's standard error there too, so that a crash with no terminal is
    /// explained.
    pub fn catch_stderr(&self) -> std::io::Result<()> {
        Ok(rustix::stdio::dup2_stderr(std::fs::File::create(self.folder.file(Folder::EXIT))?)?)
    }
}

impl Recorder for Store {
    fn scenario(&self) -> Scenario {
        self.scenario.clone()
    }

    fn note_signal(&self, signal: i32) {
        self.note_cause(signal_name(signal).unwrap_or("a signal"));
    }

    fn row(&mut self, row: &Row) -> Result<(), FileError> {
        self.history.push(row)
    }

    fn flush(&mut self) -> Result<(), FileError> {
        self.history.flush()
    }

    fn journal(&mut self, session: &Session) -> Result<(), FileError> {
        self.history.check_in_place()?;
        // Stopping a replay shortens its journal, which may leave the count as it was.
        if self.journal_entries != Some(session.journal().len()) || session.ended().is_some() {
            write_journal(&self.folder, session.journal())?;
            self.journal_entries = Some(session.journal().len());
        }
        Ok(())
    }

    fn save(
        &mut self,
        session: &Session,
        phase: Phase,
        end: Option<&Conclusion>,
    ) -> Result<(), FileError> {
        self.history.check_in_place()?;
        let status = StatusFile::of(session, phase);
        let saved = self.status.as_ref().filter(|saved| saved.moment == status.moment);
        let has_results = end.is_none() || self.results_of == Some(status.moment);
        let is_unchanged =
            |saved: &StatusFile| saved.phase == phase && (end.is_some() || saved.pid == status.pid);
        if has_results && saved.is_some_and(is_unchanged) {
            return Ok(());
        }
        if saved.is_none() {
            let history_bytes = self.history.sync()?;
            self.journal(session)?;
            Checkpoint::write(session, history_bytes, &self.folder)?;
        }
        self.save_model(session, end)?;
        self.results_of = end.map(|_| status.moment);
        // Results are written when training ends or the process does: either way nobody trains.
        let status = StatusFile { pid: status.pid.filter(|_| end.is_none()), ..status };
        status.write(&self.folder)?;
        self.status = Some(status);
        Ok(())
    }
}
