//! A study's folder, which any number of processes on any number of hosts may share.
//!
//! Nothing in it is ever appended to or edited. A job is done when its file exists, and since a job
//! is a pure function, two workers that happen to do the same one write the same results. A job that
//! grows or prunes also has a file of its sizes so far, which is replaced after each.

use std::collections::btree_map::Entry::Vacant;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::{JobProgress, JobRecord};
use super::manifest::{Job, VERSION};
use super::search::{ENDED, MEMBERS, ROUNDS};
use super::shard::{ENDING_LOCK, Heartbeat, WORKERS};
use super::trial::Trial;
use super::{DatasetCache, Manifest, Shard, StudyError, ranking, tables};
use crate::cancel::CancelToken;
use crate::data::Source;
use crate::run::protocol::Leaderboard;
use crate::run::store::{self, Folder, HeldFiles, Run, RunError};
use crate::stored::{self, FileError};

const MANIFEST: &str = "study.ron";
const RECORDS: &str = "trials";
/// Ends the name of a job's file until the job is done.
const UNFINISHED: &str = "part";

/// A study on disk.
#[derive(Clone)]
pub struct Study {
    pub folder: Folder,
    pub manifest: Manifest,
    /// Whoever made the study has its data here already.
    pub(super) cache: Arc<DatasetCache>,
}

/// Follows a study's files, reading each only once.
pub struct ResultReader<'a> {
    study: &'a Study,
    jobs: Vec<Job>,
    /// By the job's number.
    finished: BTreeMap<usize, Vec<Trial>>,
}

impl Study {
    /// The study whose folder or manifest is at `path`, if there is one.
    pub fn open(path: &Path) -> Result<Option<Self>, FileError> {
        let path = path.parent().filter(|_| path.ends_with(MANIFEST)).unwrap_or(path);
        let Some(folder) = Folder::holding(path, MANIFEST) else { return Ok(None) };
        let file = folder.file(MANIFEST);
        let mut manifest =
            stored::read_versioned(&file, VERSION, |manifest: &Manifest| manifest.version)?;
        if manifest.version == 1 {
            manifest.migrate_from_format_1();
        }
        manifest.data.iter_mut().for_each(|shared| shared.spec.pin_earlier_rules());
        if !manifest.is_sound() {
            return Err(FileError::invalid(
                &file,
                "its parts do not fit together; the file is damaged",
            ));
        }
        let paths = manifest.data.iter_mut().flat_map(|shared| shared.spec.paths_mut());
        for path in paths {
            *path = folder.path().join(&path);
            folder.follow_move(path);
        }
        Ok(Some(Self { folder, manifest, cache: Arc::default() }))
    }

    /// Gives a study a new folder, or joins the very same study in `out`.
    pub fn create(
        mut manifest: Manifest,
        name: &str,
        out: Option<&Path>,
        cache: DatasetCache,
    ) -> Result<Self, StudyError> {
        let paths = manifest.data.iter_mut().flat_map(|shared| shared.spec.paths_mut());
        let sources = BTreeSet::from_iter(paths.map(|path| path.clone()));
        let mut held_files = HeldFiles::default();
        if let Some((Source::File(pipe), held)) = cache.held() {
            let pipe = Source::File(std::path::absolute(pipe).map_err(FileError::reading(pipe))?);
            for shared in manifest.data.iter_mut().filter(|shared| shared.spec.source == pipe) {
                held_files.stand_in(&held.bytes, &mut shared.spec)?;
            }
        }
        let kind = if manifest.search.is_some() { "auto" } else { "study" };
        let folder = match (Folder::claim(&format!("{name}-{kind}"), out), out) {
            (Err(occupied @ RunError::Occupied(_)), Some(out)) => {
                Folder::holding(out, store::LOCK).filter(is_for_a_study).ok_or(occupied)?
            }
            (claimed, _) => claimed?,
        };
        if !folder.file(MANIFEST).exists() {
            // Of the shards that begin together, the first to get the lock writes the study down.
            let _lock = folder.lock()?;
            if !folder.file(MANIFEST).exists() {
                sources.iter().for_each(|source| folder.make_as_private_as(source));
                held_files.write(&folder)?;
                stored::write(&folder.file(MANIFEST), stored::to_ron(&manifest, 3))?;
            }
        }

        let lost = || StudyError::Removed { folder: folder.to_string() };
        let found = Self::open(folder.path())?.ok_or_else(lost)?;
        let paths = manifest.data.iter_mut().flat_map(|shared| shared.spec.paths_mut());
        paths.for_each(|path| *path = folder.path().join(&path));
        if found.manifest != manifest {
            return Err(StudyError::AnotherStudy {
                folder: folder.to_string(),
                command: found.command(),
            });
        }
        Ok(Self { cache: Arc::new(cache), ..found })
    }

    /// Whether it is a search that has yet to become a run.
    pub fn is_searching(&self) -> bool {
        self.manifest.search.is_some() && !self.folder.file(Folder::SCENARIO).exists()
    }

    /// Whether it is a search that has ended in a run.
    pub fn has_blend(&self) -> bool {
        self.folder.file(ENDED).exists()
    }

    /// The subcommand that makes a study of its kind.
    pub fn command(&self) -> &'static str {
        if self.manifest.search.is_some() { "auto" } else { "compare" }
    }

    pub fn reader(&self) -> ResultReader<'_> {
        ResultReader { study: self, jobs: self.manifest.jobs(), finished: BTreeMap::new() }
    }

    /// Whether a process on this host is doing the whole study. Shards belong to their scheduler.
    pub fn has_local_worker(&self) -> bool {
        let is_local = |heartbeat: &Heartbeat| {
            heartbeat.shard == Shard::WHOLE && heartbeat.host == store::host_name()
        };
        Heartbeat::all(&self.folder).iter().any(is_local)
    }

    /// It is asked by a file and not by a signal, as its process may be a notebook's.
    pub fn ask_worker_to_stop(&self) -> Result<(), FileError> {
        stored::write(&self.stop_request(Shard::WHOLE), "")
    }

    pub(super) fn stop_request(&self, shard: Shard) -> PathBuf {
        self.folder.file(&shard.file("stop"))
    }

    pub(super) fn make_directory(&self, name: &str) -> Result<(), FileError> {
        let path = self.folder.file(name);
        match std::fs::create_dir(&path) {
            Err(_) if path.is_dir() => Ok(()),
            made => made.map_err(FileError::writing(&path)),
        }
    }

    fn record_path(&self, job: usize) -> PathBuf {
        self.folder.file(&format!("{RECORDS}/{job}.ron"))
    }

    pub(super) fn has_record(&self, job: &Job) -> bool {
        self.record_path(job.number).exists()
    }

    pub(super) fn write_record(&self, job: &Job, record: &JobRecord) -> Result<(), FileError> {
        self.make_directory(RECORDS)?;
        stored::write(&self.record_path(job.number), stored::to_ron(record, 3))?;
        std::fs::remove_file(self.progress_path(job)).ok();
        Ok(())
    }

    fn progress_path(&self, job: &Job) -> PathBuf {
        self.record_path(job.number).with_extension(UNFINISHED)
    }

    pub(super) fn write_progress(
        &self,
        job: &Job,
        progress: &JobProgress,
    ) -> Result<(), FileError> {
        self.make_directory(RECORDS)?;
        stored::write(&self.progress_path(job), stored::sealed(&stored::to_ron(progress, 3)))
    }

    /// How far a job had come when it was interrupted. If that cannot be told, it begins again.
    pub(super) fn read_progress(&self, job: &Job) -> Option<JobProgress> {
        let version_of = |progress: &JobProgress| progress.record.version;
        let progress = stored::read_sealed(&self.progress_path(job), VERSION, version_of).ok()?;
        progress.record.is_of(job).then_some(progress)
    }

    fn read_record(&self, job: &Job) -> Result<JobRecord, StudyError> {
        let path = self.record_path(job.number);
        match stored::read_versioned(&path, VERSION, |record: &JobRecord| record.version) {
            Ok(record) if record.is_of(job) => Ok(record),
            Ok(_) => {
                Err(StudyError::DamagedTrial(FileError::invalid(&path, "it is of another study")))
            }
            Err(error @ FileError::Syntax { .. }) => Err(StudyError::DamagedTrial(error)),
            Err(error) => Err(error.into()),
        }
    }
}

/// Whether a file, by its path within a study's folder, is one that a study writes.
pub fn is_study_file(name: &str) -> bool {
    let Some((directory, file)) = name.split_once('/') else {
        return [MANIFEST, tables::LEADERBOARD, tables::TRIALS].contains(&name);
    };
    let (stem, ending) = file.split_once('.').unwrap_or_default();
    let is_numbered = stem.split("-of-").all(|number| number.parse::<usize>().is_ok());
    match (directory, ending) {
        (RECORDS, "ron" | UNFINISHED) | (ROUNDS, "ron") | (MEMBERS, "bin") if is_numbered => true,
        (WORKERS, "ron" | "lock" | "stop") if is_numbered => true,
        _ => [ENDED, ENDING_LOCK].contains(&name),
    }
}

/// Whether it holds a study, or was claimed for one that has not been written down.
fn is_for_a_study(folder: &Folder) -> bool {
    let is_preliminary = |file: std::fs::DirEntry| {
        file.file_name().as_encoded_bytes().starts_with(b".")
            || store::is_copy(&file.file_name().to_string_lossy(), folder)
    };
    folder.path().read_dir().into_iter().flatten().flatten().all(is_preliminary)
        || folder.file(MANIFEST).exists()
}

impl ResultReader<'_> {
    fn catch_up(&mut self) -> Result<(), StudyError> {
        for file in self.study.folder.file(RECORDS).read_dir().into_iter().flatten().flatten() {
            let job = file.file_name().to_str().and_then(|name| {
                self.jobs.get(name.strip_suffix(".ron")?.parse::<usize>().ok()?.checked_sub(1)?)
            });
            if let Some(job) = job
                && let Vacant(place) = self.finished.entry(job.number)
            {
                place.insert(self.study.read_record(job)?.trials);
            }
        }
        Ok(())
    }

    /// Those of every finished job.
    pub(super) fn finished_trials(&mut self) -> Result<impl Iterator<Item = &Trial>, StudyError> {
        self.catch_up()?;
        Ok(self.trials())
    }

    fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.finished.values().flatten()
    }

    /// The study as it stands now.
    pub fn leaderboard(&mut self) -> Result<Leaderboard, StudyError> {
        // Heartbeats first: a worker that has left by then has written all its records.
        let heartbeats = Heartbeat::all(&self.study.folder);
        self.catch_up()?;
        let jobs = heartbeats.iter().flat_map(|heartbeat| &heartbeat.jobs);
        let jobs: BTreeMap<_, _> =
            jobs.filter(|(job, _)| !self.finished.contains_key(job)).collect();
        let is_left = |job: &&Job| {
            job.entries.len() > 1
                && !self.finished.contains_key(&job.number)
                && !jobs.contains_key(&job.number)
        };
        let interrupted = self.jobs.iter().filter(is_left);
        let interrupted =
            Vec::from_iter(interrupted.filter_map(|job| self.study.read_progress(job)));
        let trials = self.trials().chain(jobs.values().flat_map(|job| &job.trials));
        let trials = trials.chain(interrupted.iter().flat_map(|progress| &progress.record.trials));
        let running = jobs.values().filter_map(|job| job.running.as_ref());
        let mut board = Leaderboard {
            name: self.study.folder.name(),
            done: self.finished.len(),
            planned: self.jobs.len(),
            workers: heartbeats.len(),
            ..ranking::leaderboard(&self.study.manifest, trials, running)
        };
        if let Some(search) = &self.study.manifest.search {
            search.show_rounds(&self.study.folder, &mut board)?;
        }
        Ok(board)
    }

    /// Writes the tables and the summary, if every job is done.
    pub fn publish(&mut self) -> Result<(), StudyError> {
        let board = self.leaderboard()?;
        let folder = &self.study.folder;
        if board.is_complete() {
            tables::write_trials(folder, &board, self.trials())?;
            tables::write_leaderboard(folder, &board)?;
        }
        // The summary of a search is that of its run.
        if board.is_complete() && !board.blends {
            let summary = tables::summary(folder, &board);
            stored::write(&folder.file(Folder::SUMMARY), format!("{summary:#}\n"))?;
        }
        Ok(())
    }

    /// A new run, at epoch 0, of the best trial of the entry with this number.
    pub fn run_of(&mut self, number: usize, token: &CancelToken) -> Result<Run, StudyError> {
        self.catch_up()?;
        let Study { folder, manifest, .. } = self.study;
        if manifest.search.is_some() {
            return Err(StudyError::RecipeIsNoRun { folder: folder.to_string() });
        }
        let all = self
            .finished
            .iter()
            .flat_map(|(job, trials)| trials.iter().map(move |trial| (job, trial)));
        let of_entry = all.filter(|(_, trial)| trial.entry + 1 == number);
        let best =
            of_entry.min_by(|a, b| a.1.error(manifest.basis).total_cmp(&b.1.error(manifest.basis)));
        let (job, trial) = best.ok_or_else(|| {
            let entries = manifest.entries.len();
            if (1..=entries).contains(&number) {
                StudyError::NoFinishedTrial(number)
            } else {
                StudyError::NoSuchEntry { number, entries }
            }
        })?;
        let starts = self.study.read_record(&self.jobs[job - 1])?.starts;
        let start = starts.into_iter().find(|(entry, _)| *entry == trial.entry).map(|(_, net)| net);
        let session = manifest.repeat(trial, start, token)?;
        Ok(Run::create(session, &format!("{}-entry-{number}", folder.name()), None, None)?)
    }
}
