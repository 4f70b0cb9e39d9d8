//! A process that does a study's jobs, or its share of them, and says how it is getting on.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::job::{JobRecord, JobUpdate};
use super::manifest::Job;
use super::search::{Round, Search};
use super::shard::{ENDING_LOCK, Heartbeat, Shard, Unfinished, WORKERS};
use super::{Study, StudyError};
use crate::cancel::{CancelToken, with_ticks};
use crate::run::scenario::ScenarioError;
use crate::run::store::{self, Lock, RunError};
use crate::stored;

const BEAT: Duration = Duration::from_millis(150);
/// Shards are many, and their file system is shared.
const SHARD_BEAT: Duration = Duration::from_secs(2);

/// Holds the lock of one share of a study.
pub struct Worker<'a> {
    study: &'a Study,
    shard: Shard,
    jobs: Mutex<BTreeMap<usize, Unfinished>>,
    began: Instant,
    /// The most jobs at once: one for each thread, if the memory allows.
    runners: usize,
    /// What the members that it has fitted hold together.
    numbers: AtomicUsize,
    _lock: Lock,
}

impl Study {
    /// Whether there is work left, and nobody is doing it.
    pub fn needs_a_worker(&self) -> Result<bool, StudyError> {
        let board = self.reader().leaderboard()?;
        Ok(!board.is_complete() && board.workers == 0)
    }

    /// Does a shard, or else waits for any other workers and does whatever they leave.
    pub fn work(&self, shard: Option<Shard>, token: &CancelToken) -> Result<(), StudyError> {
        let mut reader = self.reader();
        while shard.is_none() && reader.leaderboard()?.workers > 0 {
            token.check()?;
            std::thread::sleep(BEAT);
        }
        if reader.leaderboard()?.is_complete() {
            return reader.publish();
        }
        Worker::join(self, shard.unwrap_or(Shard::WHOLE), token)?.work(token)
    }
}

impl<'a> Worker<'a> {
    /// Claims a share, and checks the data.
    pub fn join(study: &'a Study, shard: Shard, token: &CancelToken) -> Result<Self, StudyError> {
        study.make_directory(WORKERS)?;
        let lock = study.folder.lock_file(&shard.file("lock")).map_err(|error| match error {
            RunError::Busy(manifest) => {
                StudyError::Busy { folder: manifest, command: study.command() }
            }
            other => other.into(),
        })?;
        std::fs::remove_file(study.stop_request(shard)).ok();
        study.manifest.check_data(&study.cache, token)?;
        let mut runners = rayon::current_num_threads();
        if let Some(search) = &study.manifest.search {
            let data = study.cache.dataset(&study.manifest.scenario(0, 0), token)?;
            // A member holds its fold, and about as much again once that is encoded.
            let room = data.room_for_copies(2 * search.table_size(&data).rows);
            runners = runners.min(room.map_err(ScenarioError::from)?);
        }
        let worker = Self {
            study,
            shard,
            jobs: Mutex::default(),
            began: Instant::now(),
            runners,
            numbers: AtomicUsize::new(0),
            _lock: lock,
        };
        worker.beat();
        Ok(worker)
    }

    /// Does the jobs of its share that have no record yet.
    pub fn work(self, token: &CancelToken) -> Result<(), StudyError> {
        let period = if self.shard == Shard::WHOLE { BEAT } else { SHARD_BEAT };
        let tick = || {
            self.beat();
            if std::fs::remove_file(self.study.stop_request(self.shard)).is_ok() {
                token.cancel();
            }
        };
        let done = with_ticks(period, tick, || match &self.study.manifest.search {
            Some(search) => self.search(search, token),
            None => self.perform_all(&self.shard.take(self.study.manifest.jobs()), token),
        });
        token.check()?;
        done?;
        self.study.reader().publish()
    }

    /// Round by round, and then the run.
    fn search(&self, search: &Search, token: &CancelToken) -> Result<(), StudyError> {
        let data = self.study.cache.dataset(&self.study.manifest.scenario(0, 0), token)?;
        for number in 1..=Round::COUNT {
            let round = self.study.round(search, number, &data)?;
            let mut jobs = self.study.manifest.jobs();
            jobs.retain(|job| round.jobs.contains(&job.number));
            let mut share = self.shard.take(jobs.clone());
            if search.time.is_some() {
                share.sort_by_key(|job| job.entries.start);
            }
            self.perform_all(&share, token)?;
            self.await_or_take_over(jobs, token)?;
        }
        while !self.study.has_blend() {
            token.check()?;
            match self.study.folder.lock_file(ENDING_LOCK) {
                Ok(_lock) if !self.study.has_blend() => {
                    self.study.make_run(search, &data, token)?
                }
                Ok(_) | Err(RunError::Busy(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// A shard that is still in the scheduler's queue must not hold the next round up, so its jobs
    /// are taken over, from the end.
    fn await_or_take_over(&self, jobs: Vec<Job>, token: &CancelToken) -> Result<(), StudyError> {
        loop {
            token.check()?;
            let mut left: Vec<Job> =
                jobs.iter().rev().filter(|job| !self.study.has_record(job)).cloned().collect();
            if left.is_empty() {
                return Ok(());
            }
            for other in
                Heartbeat::all(&self.study.folder).iter().filter(|other| other.shard != self.shard)
            {
                let theirs = other.shard.take(jobs.clone());
                left.retain(|job| {
                    !other.jobs.contains_key(&job.number)
                        && theirs.iter().all(|taken| taken.number != job.number)
                });
            }
            if left.is_empty() {
                std::thread::sleep(BEAT);
            }
            left.truncate(rayon::current_num_threads());
            self.perform_all(&left, token)?;
        }
    }

    fn perform_all(&self, jobs: &[Job], token: &CancelToken) -> Result<(), StudyError> {
        share_among_cores(jobs, self.runners, |job| self.perform(job, token))
    }

    fn perform(&self, job: &Job, token: &CancelToken) -> Result<(), StudyError> {
        if self.study.has_record(job) {
            return Ok(());
        }
        let mut due = Instant::now();
        let tell = |update: JobUpdate| match update {
            JobUpdate::Curve(entry, curve) if Instant::now() >= due => {
                self.jobs().entry(job.number).or_default().running = Some((entry, curve.clone()));
                due = Instant::now() + BEAT / 2;
            }
            JobUpdate::Curve(..) => {}
            JobUpdate::Trial(trial) => {
                self.jobs().entry(job.number).or_default().trials.push(trial.clone())
            }
        };
        let record = match &self.study.manifest.search {
            Some(search) => self.fit_member(search, job, token, tell)?,
            None => {
                let earlier = self.study.read_progress(job);
                let save = |progress: &_| self.study.write_progress(job, progress);
                self.study.manifest.perform(job, &self.study.cache, token, earlier, save, tell)?
            }
        };
        self.study.write_record(job, &record)?;
        self.jobs().remove(&job.number);
        Ok(())
    }

    /// A job that runs out of time has a record with no trial.
    fn fit_member(
        &self,
        search: &Search,
        job: &Job,
        token: &CancelToken,
        tell: impl FnMut(JobUpdate),
    ) -> Result<JobRecord, StudyError> {
        let data = self.study.cache.dataset(&self.study.manifest.scenario(0, 0), token)?;
        let numbers = self.numbers.load(Relaxed);
        let deadline = search.deadline(job.entries.start, &data, self.began, numbers, self.runners);
        let in_time = token.until(deadline);
        let fitted = in_time
            .check()
            .map_err(StudyError::from)
            .and_then(|()| self.study.fit_member(search, job, &data, &in_time, tell));
        for trial in fitted.iter().flat_map(|record| &record.trials) {
            self.numbers.fetch_add(trial.weights, Relaxed);
        }
        match fitted {
            Err(StudyError::Cancelled(_)) if token.check().is_ok() => Ok(JobRecord::of(Vec::new())),
            other => other,
        }
    }

    fn jobs(&self) -> MutexGuard<'_, BTreeMap<usize, Unfinished>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A heartbeat that cannot be written costs only the live curves.
    fn beat(&self) {
        let heartbeat = Heartbeat {
            shard: self.shard,
            host: store::host_name(),
            pid: std::process::id(),
            updated: store::now(),
            jobs: self.jobs().clone(),
        };
        stored::write(
            &self.study.folder.file(&self.shard.file("ron")),
            stored::to_ron(&heartbeat, 1),
        )
        .ok();
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        std::fs::remove_file(self.study.folder.file(&self.shard.file("ron"))).ok();
    }
}

/// Begins the tasks in order. After an error no more are begun.
///
/// Each runner has a pool of its own. In a shared one, a thread that waits within a trial would
/// take up another whole trial meanwhile, and both would report the seconds of the two.
fn share_among_cores<Task: Sync>(
    tasks: &[Task],
    most_runners: usize,
    work: impl Fn(&Task) -> Result<(), StudyError> + Sync,
) -> Result<(), StudyError> {
    let threads = rayon::current_num_threads();
    let runners = threads.min(most_runners).min(tasks.len());
    let next = AtomicUsize::new(0);
    let take_tasks = || {
        while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
            work(task).inspect_err(|_| next.store(tasks.len(), Relaxed))?;
        }
        Ok(())
    };
    let run = || match rayon::ThreadPoolBuilder::new().num_threads(threads / runners).build() {
        Ok(pool) => pool.install(take_tasks),
        Err(_) => take_tasks(),
    };
    std::thread::scope(|scope| {
        let runners: Vec<_> = (0..runners).map(|_| scope.spawn(run)).collect();
        runners.into_iter().try_for_each(|runner| {
            runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
