//! A process that does a study's jobs, or its share of them, and says how it is getting on.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, bounded};
use serde::{Deserialize, Serialize};

use super::job::News;
use super::manifest::Job;
use super::trial::Trial;
use super::{DatasetCache, StudyError, StudyFolder, parallel};
use crate::cancel::CancelToken;
use crate::protocol::LossCurve;
use crate::run::{self, Folder, Lock, RunError};
use crate::stored;

const DIRECTORY: &str = "workers";
const BEAT: Duration = Duration::from_millis(150);
/// Shards are many, and their file system is shared.
const SHARD_BEAT: Duration = Duration::from_secs(2);

/// Share `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    of: usize,
}

/// A worker's sign of life, which it removes when it leaves.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Heartbeat {
    pub shard: Shard,
    pub host: String,
    pub pid: u32,
    updated: u64,
    /// By the job's number.
    pub jobs: BTreeMap<usize, Unfinished>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Unfinished {
    pub trials: Vec<Trial>,
    /// The entry that is being trained, and its curve so far.
    pub running: Option<(usize, LossCurve)>,
}

pub struct Worker<'a> {
    home: &'a StudyFolder,
    shard: Shard,
    cache: DatasetCache,
    jobs: Mutex<BTreeMap<usize, Unfinished>>,
    _lock: Lock,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    fn file(self, ending: &str) -> String {
        format!("{DIRECTORY}/{}-of-{}.{ending}", self.index, self.of)
    }

    /// Deals the jobs out entry by entry, so that no shard gets all of a slow one.
    fn take(self, mut jobs: Vec<Job>) -> Vec<Job> {
        jobs.sort_by_key(|job| job.entries.start);
        let mut own: Vec<_> = jobs.into_iter().skip(self.index - 1).step_by(self.of).collect();
        own.sort_by_key(|job| job.number);
        own
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, of): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, of: of.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse);
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.index))
            .ok_or("give K/N with K from 1 to N, such as 2/8")
    }
}

impl Heartbeat {
    /// Of the workers that are alive.
    pub fn all(folder: &Folder) -> Vec<Self> {
        let files = folder.file(DIRECTORY).read_dir().into_iter().flatten().flatten();
        let files = files
            .map(|file| file.path())
            .filter(|path| path.extension().is_some_and(|e| e == "ron"));
        let is_alive = |heartbeat: &Self| {
            let heard_from = run::now().saturating_sub(heartbeat.updated) < run::SILENCE_SECONDS;
            folder.is_file_locked(&heartbeat.shard.file("lock"))
                || (heartbeat.host != run::host_name() && heard_from)
        };
        files.filter_map(|path| stored::read_ron(&path).ok()).filter(is_alive).collect()
    }
}

impl<'a> Worker<'a> {
    /// Claims a share, and checks the data.
    pub fn join(
        home: &'a StudyFolder,
        shard: Shard,
        token: &CancelToken,
    ) -> Result<Self, StudyError> {
        home.make_directory(DIRECTORY)?;
        let lock = home.folder.lock_file(&shard.file("lock")).map_err(|error| match error {
            RunError::Busy(study) => StudyError::Refused(format!(
                "another nntop is doing these trials; `nntop compare {study}` shows them"
            )),
            other => other.into(),
        })?;
        let worker = Self {
            home,
            shard,
            cache: DatasetCache::default(),
            jobs: Mutex::default(),
            _lock: lock,
        };
        home.study.check_data(&worker.cache, token)?;
        worker.beat();
        Ok(worker)
    }

    /// Does the jobs of its share that have no record yet. A cancelled job leaves none.
    pub fn work(self, token: &CancelToken) -> Result<(), StudyError> {
        let jobs = self.shard.take(self.home.study.jobs());
        let period = if self.shard == Shard::WHOLE { BEAT } else { SHARD_BEAT };
        let (finished, ended) = bounded::<()>(0);
        let done = std::thread::scope(|scope| {
            scope.spawn(|| {
                while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                    self.beat();
                }
            });
            let _finished = finished;
            parallel::share(&jobs, |job| self.perform(job, token))
        });
        token.check()?;
        done?;
        self.home.reader().publish()
    }

    fn perform(&self, job: &Job, token: &CancelToken) -> Result<(), StudyError> {
        if self.home.has_record(job) {
            return Ok(());
        }
        let mut due = Instant::now();
        let record = self.home.study.perform(job, &self.cache, token, |news| match news {
            News::Curve(entry, curve) if Instant::now() >= due => {
                self.jobs().entry(job.number).or_default().running = Some((entry, curve.clone()));
                due = Instant::now() + BEAT / 2;
            }
            News::Curve(..) => {}
            News::Trial(trial) => {
                self.jobs().entry(job.number).or_default().trials.push(trial.clone())
            }
        })?;
        self.home.write_record(job, &record)?;
        self.jobs().remove(&job.number);
        Ok(())
    }

    fn jobs(&self) -> MutexGuard<'_, BTreeMap<usize, Unfinished>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A pulse that cannot be written costs only the live curves.
    fn beat(&self) {
        let heartbeat = Heartbeat {
            shard: self.shard,
            host: run::host_name(),
            pid: std::process::id(),
            updated: run::now(),
            jobs: self.jobs().clone(),
        };
        stored::write(
            &self.home.folder.file(&self.shard.file("ron")),
            stored::to_ron(&heartbeat, 1),
        )
        .ok();
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        std::fs::remove_file(self.home.folder.file(&self.shard.file("ron"))).ok();
    }
}
