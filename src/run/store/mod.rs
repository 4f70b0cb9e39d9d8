//! Keeps a session in its folder, and brings it back.
//!
//! Files are saved in the order history, journal, checkpoint, model, results, card. Each is whole
//! at every moment, and none refers to anything that is not on the disk before it.

mod sources;

use std::path::Path;
use std::sync::Arc;

use signal_hook::low_level::signal_name;

pub(super) use self::sources::Copies;
use self::sources::Expected;
use super::checkpoint::{Checkpoint, column_names, read_journal, write_journal};
use super::folder::Lock;
use super::history::{HistoryReader, HistoryWriter};
use super::{Folder, LOCK, RunError, RunState, StatusFile, registry, results};
use crate::cancel::CancelToken;
use crate::data::Source;
use crate::model::{self, Model, StartingWeights};
use crate::protocol::{Phase, Row, Timeline};
use crate::scenario::{Plan, Scenario};
use crate::stored::{self, DRAFT_PREFIX, FileError};
use crate::train::{Conclusion, Exit, Mode, Presenter, Recorder, Session, Trainer};

/// Copies of what a run was given but could not find again.
pub const PIPED_DATA: &str = "input.dat";
const STARTING_WEIGHTS: &str = "init.json";

pub struct Store {
    folder: Folder,
    scenario: Scenario,
    history: HistoryWriter,
    /// What is on the disk, so that nothing is written twice.
    card: Option<StatusFile>,
    journal_entries: Option<usize>,
    best_step: Option<u64>,
    results_of: Option<(u64, usize)>,
    _lock: Lock,
}

/// A session and its folder, which this process alone may now write to.
pub struct Run {
    pub session: Session,
    store: Store,
    timeline: Timeline,
}

impl Run {
    /// Gives a new session its folder. `piped` is data that cannot be read a second time.
    pub fn create(
        session: Session,
        name: &str,
        out: Option<&Path>,
        piped: Option<&[u8]>,
    ) -> Result<Self, RunError> {
        let folder = Folder::claim(name, out)?;
        let lock = folder.lock()?;
        Self::fill(session, folder, piped, lock)
    }

    /// Goes on in `out` if the very same run was cut short there, as when a job is queued again.
    /// Otherwise as [`Self::create`].
    pub fn create_or_take_up(
        session: Session,
        name: &str,
        out: Option<&Path>,
        piped: Option<&[u8]>,
        token: &CancelToken,
    ) -> Result<Self, RunError> {
        let claimed = out.and_then(|out| Folder::holding(out, LOCK));
        let Some(folder) = claimed.filter(|folder| !folder.is_locked()) else {
            return Self::create(session, name, out, piped);
        };
        if holds_only_preliminaries(&folder) {
            let lock = folder.lock()?;
            // Another may have begun here while this one waited for the lock.
            if holds_only_preliminaries(&folder) {
                sweep_drafts(&folder);
                registry::enrol(&folder);
                return Self::fill(session, folder, piped, lock);
            }
        }
        let occupied = RunError::Occupied(folder.to_string());
        let scenario = stored_scenario(&session, piped.is_some())?.to_ron();
        let is_alike =
            stored::read_text(&folder.file(Folder::SCENARIO)).is_ok_and(|s| s == scenario);
        let state = StatusFile::read(&folder).map(|card| card.state(&folder));
        if !is_alike || state.is_ok_and(|state| state != RunState::Interrupted) {
            return Err(occupied);
        }
        let run = Self::open(folder, token)?;
        let [found, wanted] = [&run.session, &session].map(Session::plan);
        let is_same = found.data.fingerprint == wanted.data.fingerprint
            && found.design.init == wanted.design.init;
        if is_same { Ok(run) } else { Err(occupied) }
    }

    /// Writes a new run's first files.
    fn fill(
        session: Session,
        folder: Folder,
        piped: Option<&[u8]>,
        lock: Lock,
    ) -> Result<Self, RunError> {
        let mut scenario = stored_scenario(&session, piped.is_some())?;
        if let Some(bytes) = piped {
            stored::write(&folder.file(PIPED_DATA), bytes)?;
        }
        if let Some(net) = &session.plan().design.init {
            let rows_met = session.plan().data.sampling.rows_met.as_ref();
            StartingWeights::save(net, rows_met, &folder.file(STARTING_WEIGHTS))?;
        }
        stored::write(&folder.file(Folder::SCENARIO), scenario.to_ron())?;
        scenario.paths_mut().for_each(|path| *path = folder.path().join(&path));
        sources::keep_copies(&scenario, &folder);
        Self::begin(session, folder, scenario, lock)
    }

    fn begin(
        session: Session,
        folder: Folder,
        scenario: Scenario,
        lock: Lock,
    ) -> Result<Self, RunError> {
        let first = &session.progress().row;
        let history = HistoryWriter::create(folder.file(Folder::HISTORY), first)?;
        let mut timeline = Timeline::default();
        timeline.push(first);
        let mut store = Store::new(folder, scenario, history, lock);
        store.save(&session, Phase::Training, None)?;
        Ok(Self { session, store, timeline })
    }

    /// Opens a run at its checkpoint.
    pub fn open(folder: Folder, token: &CancelToken) -> Result<Self, RunError> {
        let card = StatusFile::read(&folder).ok();
        if card.as_ref().is_some_and(|card| card.elsewhere(&folder).is_some()) {
            return Err(RunError::Busy(folder.to_string()));
        }
        let lock = folder.lock()?;
        sweep_drafts(&folder);
        registry::enrol(&folder);
        let path = folder.file(Folder::SCENARIO);
        if card.is_none() && !folder.file(Folder::CHECKPOINT).exists() {
            // It was killed before its first save.
            let scenario = Scenario::load(&path)?;
            let plan = Plan::new(&scenario, Arc::new(scenario.dataset(None, token)?), &[])?;
            let session = Session::new(Arc::new(plan), token)?;
            sources::keep_copies(&scenario, &folder);
            return Self::begin(session, folder, scenario, lock);
        }
        let (session, scenario, bytes) = load(&folder, Copies::Refused, token)?;
        // The next checkpoint will be of the present format, so the scenario must be too.
        if Checkpoint::read(&folder)?.is_format_1 {
            stored::write(&path, migrated(stored::read_ron(&path)?, &folder).to_ron())?;
        }
        let mut timeline = Timeline::default();
        HistoryReader::open(&folder.file(Folder::HISTORY))?.extend(&mut timeline, bytes)?;
        let history = HistoryWriter::reopen(folder.file(Folder::HISTORY), bytes)?;
        let mut store = Store::new(folder, scenario, history, lock);
        store.journal_entries = Some(session.journal().len());
        store.card = card.filter(|card| card.moment == StatusFile::of(&session, card.phase).moment);
        // The card is written last, so one that fits the checkpoint vouches for the other files,
        // as far as they are still there.
        store.card.take_if(|_| Model::load(store.folder.path()).is_err());
        if let Some(card) = &store.card {
            let results = [Folder::SUMMARY, Folder::PREDICTIONS];
            let has_results = results.iter().all(|name| store.folder.file(name).exists());
            store.best_step = Some(session.progress().milestone().step);
            store.results_of = has_results.then_some(card.moment);
        }
        Ok(Self { session, store, timeline })
    }

    /// A run's session as last saved, only to be read: its trainer may be at work.
    pub fn peek(folder: &Folder, token: &CancelToken) -> Result<Session, RunError> {
        Ok(load(folder, Copies::Refused, token)?.0)
    }

    pub fn folder(&self) -> &Folder {
        &self.store.folder
    }

    pub fn into_trainer(self, mode: Mode) -> Trainer<Store> {
        let presenter = Presenter::new(self.store.folder.name(), self.timeline);
        Trainer::new(self.session, presenter, self.store, mode)
    }
}

/// The scenario of a format 1 run. Its model says which columns it took, whatever today's rules
/// would choose.
fn migrated(mut scenario: Scenario, folder: &Folder) -> Scenario {
    scenario.migrate_from_format_1();
    if let Ok(Model { columns, .. }) = Model::load(folder.path()) {
        let data = &mut scenario.data;
        data.inputs = columns.input_names();
        if !data.autoencode {
            data.target = columns.target_names();
        }
    }
    scenario
}

/// The session, its scenario and the length of its history.
pub(super) fn load(
    folder: &Folder,
    copies: Copies,
    token: &CancelToken,
) -> Result<(Session, Scenario, u64), RunError> {
    let Checkpoint { is_format_1, fingerprint, mut columns, history_bytes, reasons, progress } =
        Checkpoint::read(folder)?;
    let mut scenario = Scenario::load(&folder.file(Folder::SCENARIO))?;
    if is_format_1 {
        scenario = migrated(scenario, folder);
        columns = Model::load(folder.path()).map_or(columns, |model| column_names(&model.columns));
    }
    let expected = Expected { fingerprint, columns };
    let data = sources::find(&mut scenario, &expected, folder, copies, token)?;
    let plan = Plan { reasons, ..Plan::new(&scenario, Arc::new(data), &[])? };
    let session = Session::restore(Arc::new(plan), progress, read_journal(folder)?);
    let session = session.map_err(|error| FileError::invalid(folder.path(), error))?;
    Ok((session, scenario, history_bytes))
}

/// The scenario as its file has it: with absolute paths, but for the files in the run's folder.
fn stored_scenario(session: &Session, is_piped: bool) -> Result<Scenario, FileError> {
    let mut scenario = session.plan().scenario();
    for path in scenario.paths_mut() {
        *path = std::path::absolute(&path).map_err(FileError::reading(path))?;
    }
    if is_piped {
        scenario.data.source = Source::File(PIPED_DATA.into());
    }
    if session.plan().design.init.is_some() {
        scenario.network.init = Some(STARTING_WEIGHTS.into());
    }
    Ok(scenario)
}

/// Whether its trainer was killed before it had written down its scenario.
fn holds_only_preliminaries(folder: &Folder) -> bool {
    let mut entries = std::fs::read_dir(folder.path()).into_iter().flatten().flatten();
    entries.all(|entry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        [LOCK, PIPED_DATA, STARTING_WEIGHTS].contains(&&*name) || name.starts_with(DRAFT_PREFIX)
    })
}

/// Removes the files that a killed trainer had not finished.
fn sweep_drafts(folder: &Folder) {
    let entries = std::fs::read_dir(folder.path()).into_iter().flatten().flatten();
    for draft in
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX))
    {
        std::fs::remove_file(draft.path()).ok();
    }
}

impl Store {
    fn new(folder: Folder, scenario: Scenario, history: HistoryWriter, lock: Lock) -> Self {
        std::fs::remove_file(folder.file(Folder::EXIT)).ok();
        Self {
            folder,
            scenario,
            history,
            card: None,
            journal_entries: None,
            best_step: None,
            results_of: None,
            _lock: lock,
        }
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Leaves word for `nntop runs` of why the trainer goes before its run has ended.
    pub fn note_exit(&self, exit: &Exit) {
        let cause = match exit {
            Exit::Signalled(signal, _) => signal_name(*signal).unwrap_or("a signal"),
            Exit::Unsaved(trouble) => trouble,
            Exit::Ended(_) | Exit::Abandoned => return,
        };
        // The folder's name may by now be another run's.
        if self.history.check_in_place().is_ok() {
            std::fs::write(self.folder.file(Folder::EXIT), cause).ok();
        }
    }

    /// Sends this process's standard error there too, so that a crash with no terminal is explained.
    pub fn catch_stderr(&self) -> std::io::Result<()> {
        Ok(rustix::stdio::dup2_stderr(std::fs::File::create(self.folder.file(Folder::EXIT))?)?)
    }
}

impl Recorder for Store {
    fn scenario(&self) -> Scenario {
        self.scenario.clone()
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
        let card = StatusFile::of(session, phase);
        let saved = self.card.as_ref().filter(|saved| saved.moment == card.moment);
        let has_results = end.is_none() || self.results_of == Some(card.moment);
        if has_results
            && saved.is_some_and(|saved| {
                saved.phase == phase && (end.is_some() || saved.pid == card.pid)
            })
        {
            return Ok(());
        }
        if saved.is_none() {
            let history_bytes = self.history.sync()?;
            self.journal(session)?;
            Checkpoint::write(session, history_bytes, &self.folder)?;
        }
        let best_step = session.progress().milestone().step;
        let model_file = self.folder.file(model::FILE_NAME);
        match end {
            Some(end) => {
                results::withdraw(&self.folder);
                end.saved_model(session).save(&model_file)?;
                // Should training go on, the file must go back to the bare best weights.
                self.best_step = None;
                results::write(&self.folder, session, end)?;
            }
            None => {
                if self.best_step != Some(best_step) {
                    session.model().save(&model_file)?;
                    self.best_step = Some(best_step);
                }
                results::withdraw(&self.folder);
            }
        }
        self.results_of = end.map(|_| card.moment);
        // Results are written when training ends or the process does: either way nobody trains.
        let card = StatusFile { pid: card.pid.filter(|_| end.is_none()), ..card };
        card.write(&self.folder)?;
        self.card = Some(card);
        Ok(())
    }
}
