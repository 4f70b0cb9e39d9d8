//! Giving a new session its folder, and bringing a saved one back.

use std::path::Path;
use std::sync::Arc;

use super::checkpoint::{Checkpoint, column_names, read_journal};
use super::copies::{self, HeldFiles, is_copy};
use super::history::{HistoryReader, HistoryWriter};
use super::saving::Store;
use super::sources::{self, Copies, Expected};
use super::{Folder, LOCK, Lock, RunError, StatusFile, registry};
use crate::cancel::CancelToken;
use crate::data::{DataSpec, Dataset};
use crate::model::{Model, StartingWeights};
use crate::run::protocol::{Phase, Timeline};
use crate::run::scenario::{Plan, Scenario};
use crate::run::train::{Mode, Presenter, Recorder, Session, Trainer};
use crate::stored::{self, DRAFT_PREFIX, FileError};

/// A session and its folder, which this process alone may now write to.
pub struct Run {
    pub session: Session,
    store: Store,
    timeline: Timeline,
}

impl Run {
    /// Gives a new session its folder. `held` is data that is in no file.
    pub fn create(
        session: Session,
        name: &str,
        out: Option<&Path>,
        held: Option<&[u8]>,
    ) -> Result<Self, RunError> {
        let first_files = FirstFiles::of(&session, held)?;
        let folder = Folder::claim(name, out)?;
        let lock = folder.lock()?;
        Self::fill(session, folder, first_files, lock)
    }

    /// Opens the run in `out` if it is the very same, finished or not, as when a job is queued
    /// again. Otherwise as [`Self::create`].
    pub fn create_or_take_up(
        session: Session,
        name: &str,
        out: Option<&Path>,
        held: Option<&[u8]>,
        token: &CancelToken,
    ) -> Result<Self, RunError> {
        let claimed = out.and_then(|out| Folder::holding(out, LOCK));
        let Some(folder) = claimed.filter(|folder| !folder.is_locked()) else {
            return Self::create(session, name, out, held);
        };
        let first_files = FirstFiles::of(&session, held)?;
        if holds_only_preliminaries(&folder) {
            let lock = folder.lock()?;
            // Another may have begun here while this one waited for the lock.
            if holds_only_preliminaries(&folder) {
                remove_drafts(&folder);
                registry::register(folder.path());
                return Self::fill(session, folder, first_files, lock);
            }
        }
        let occupied = RunError::Occupied(folder.to_string());
        // The fingerprint speaks for the data, and an earlier release stored no schema.
        let as_asked = |mut scenario: Scenario| {
            scenario.data.schema = None;
            scenario.to_ron()
        };
        let wanted = as_asked(first_files.scenario);
        let found = stored::read_ron(&folder.file(Folder::SCENARIO)).map(as_asked);
        if !found.is_ok_and(|found| found == wanted) {
            return Err(occupied);
        }
        let run = Self::open(folder, token)?;
        let [found, wanted] = [&run.session, &session].map(Session::plan);
        let is_same =
            found.data.fingerprint == wanted.data.fingerprint && found.init == wanted.init;
        if is_same { Ok(run) } else { Err(occupied) }
    }

    /// Writes a new run's first files.
    fn fill(
        session: Session,
        folder: Folder,
        FirstFiles { mut scenario, held }: FirstFiles,
        lock: Lock,
    ) -> Result<Self, RunError> {
        session.plan().scenario().data.paths_mut().for_each(|path| folder.make_as_private_as(path));
        held.write(&folder)?;
        if let Some(net) = &session.plan().init {
            let rows_met = session.plan().data.sampling.rows_met.as_ref();
            StartingWeights::save(net, rows_met, &folder.file(Folder::STARTING_WEIGHTS))?;
        }
        stored::write(&folder.file(Folder::SCENARIO), scenario.to_ron())?;
        scenario.paths_mut().for_each(|path| *path = folder.path().join(&path));
        Self::begin(session, folder, scenario, lock)
    }

    fn begin(
        session: Session,
        folder: Folder,
        scenario: Scenario,
        lock: Lock,
    ) -> Result<Self, RunError> {
        let spec =
            DataSpec { source: scenario.data.source.clone(), ..session.plan().data.spec.clone() };
        copies::keep(&spec, &folder).ok();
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
        Self::open_on(folder, None, token)
    }

    /// The same. A run that has no checkpoint yet takes its `data` as given, and does not read it.
    pub fn open_on(
        folder: Folder,
        data: Option<Arc<Dataset>>,
        token: &CancelToken,
    ) -> Result<Self, RunError> {
        let status = StatusFile::read(&folder).ok();
        if status.as_ref().is_some_and(|status| status.elsewhere(&folder).is_some()) {
            return Err(RunError::Busy(folder.to_string()));
        }
        let lock = folder.lock()?;
        remove_drafts(&folder);
        registry::register(folder.path());
        let path = folder.file(Folder::SCENARIO);
        if status.is_none() && !folder.file(Folder::CHECKPOINT).exists() {
            // It was killed before its first save.
            let scenario = Scenario::load(&path)?;
            let data = data.map_or_else(|| scenario.dataset(None, token).map(Arc::new), Ok)?;
            let plan = Plan::new(&scenario, data, &[])?;
            let session = Session::new(Arc::new(plan), token)?;
            return Self::begin(session, folder, scenario, lock);
        }
        let (session, scenario, bytes) = load(&folder, Copies::Refused, token)?;
        // The next checkpoint will be of the present format, so the scenario must be too.
        let mut as_stored: Scenario = stored::read_ron(&path)?;
        if as_stored.data.schema.is_none() {
            if Checkpoint::read(&folder)?.is_format_1 {
                as_stored.migrate_from_format_1();
            }
            as_stored.data.pin_earlier_rules();
            as_stored.data.schema.clone_from(&scenario.data.schema);
            stored::write(&path, as_stored.to_ron())?;
        }
        let mut timeline = Timeline::default();
        HistoryReader::open(&folder.file(Folder::HISTORY))?.extend(&mut timeline, bytes)?;
        let history = HistoryWriter::reopen(folder.file(Folder::HISTORY), bytes)?;
        let mut store = Store::new(folder, scenario, history, lock);
        store.take_stock(&session, status);
        Ok(Self { session, store, timeline })
    }

    /// A run's session as last saved, only to be read: its trainer may be at work.
    pub fn peek(folder: &Folder, token: &CancelToken) -> Result<Session, RunError> {
        Ok(load(folder, Copies::Refused, token)?.0)
    }

    pub fn folder(&self) -> &Folder {
        self.store.folder()
    }

    pub fn into_trainer(self, mode: Mode) -> Trainer<Store> {
        let presenter = Presenter::new(self.store.folder().name(), self.timeline);
        Trainer::new(self.session, presenter, self.store, mode)
    }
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
    scenario.data.pin_earlier_rules();
    if is_format_1 {
        scenario.migrate_from_format_1();
        columns = Model::load(folder.path()).map_or(columns, |model| column_names(&model.codec));
    }
    let expected = Expected { fingerprint, columns };
    let data = sources::find(&mut scenario, &expected, folder, copies, token)?;
    scenario.data.schema.clone_from(&data.spec.schema);
    let plan = Plan { reasons, ..Plan::new(&scenario, Arc::new(data), &[])? };
    let session = Session::restore(Arc::new(plan), progress, read_journal(folder)?);
    let session = session.map_err(|error| FileError::invalid(folder.path(), error))?;
    Ok((session, scenario, history_bytes))
}

/// What is to be written down of a new run.
struct FirstFiles {
    /// With absolute paths, but for the files in the run's folder.
    scenario: Scenario,
    held: HeldFiles,
}

impl FirstFiles {
    fn of(session: &Session, held_bytes: Option<&[u8]>) -> Result<Self, RunError> {
        let mut scenario = session.plan().scenario();
        scenario.make_paths_absolute()?;
        let mut held = HeldFiles::default();
        if let Some(bytes) = held_bytes {
            held.stand_in(bytes, &mut scenario.data)?;
        }
        if session.plan().init.is_some() {
            scenario.network.init = Some(Folder::STARTING_WEIGHTS.into());
        }
        Ok(Self { scenario, held })
    }
}

/// Whether its trainer was killed before it had written down its scenario.
fn holds_only_preliminaries(folder: &Folder) -> bool {
    let mut entries = std::fs::read_dir(folder.path()).into_iter().flatten().flatten();
    entries.all(|entry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        [LOCK, Folder::STARTING_WEIGHTS].contains(&&*name)
            || is_copy(&name, folder)
            || name.starts_with(DRAFT_PREFIX)
    })
}

/// Removes the files that a killed trainer had not finished.
fn remove_drafts(folder: &Folder) {
    let entries = std::fs::read_dir(folder.path()).into_iter().flatten().flatten();
    for draft in
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX))
    {
        std::fs::remove_file(draft.path()).ok();
    }
}
