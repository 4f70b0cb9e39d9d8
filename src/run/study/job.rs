//! Doing one job, and making a run of one of its trials.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::manifest::{Job, VERSION};
use super::resize::resized;
use super::trial::Trial;
use super::{DatasetCache, Manifest, Strategy, StudyError};
use crate::cancel::CancelToken;
use crate::learn::{Network, nth_seed};
use crate::math::net::Net;
use crate::run::protocol::{Basis, Change, JournalEntry, LossCurve, Stop};
use crate::run::train::{Session, TrainError};
use crate::stored::FileError;

/// Growth ends after this many sizes in a row that bring no gain.
const MOST_IDLE_SIZES: usize = 3;
/// A size is a gain if it leaves less than this share of the lowest error so far.
const GAIN: f64 = 0.995;

/// A finished job, as its file holds it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JobRecord {
    pub version: u32,
    pub trials: Vec<Trial>,
    /// The weights that entries took over from the one before them.
    pub starts: Vec<(usize, Net)>,
}

impl JobRecord {
    pub fn of(trials: Vec<Trial>) -> Self {
        Self { version: VERSION, trials, starts: Vec::new() }
    }

    pub fn is_of(&self, job: &Job) -> bool {
        self.trials.iter().all(|trial| job.entries.contains(&trial.entry))
    }
}

/// A job between two of its entries.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JobProgress {
    pub record: JobRecord,
    /// The net of the last trial, unless that failed.
    trained: Option<Net>,
}

/// What a job has to show before it is finished.
pub(super) enum JobUpdate<'a> {
    Curve(usize, &'a LossCurve),
    Trial(&'a Trial),
}

impl Manifest {
    /// Goes on from an `earlier` worker's progress, and gives `save` its own after each entry.
    pub(super) fn perform(
        &self,
        job: &Job,
        cache: &DatasetCache,
        token: &CancelToken,
        earlier: Option<JobProgress>,
        save: impl Fn(&JobProgress) -> Result<(), FileError>,
        mut tell: impl FnMut(JobUpdate),
    ) -> Result<JobRecord, StudyError> {
        let unbegun = JobProgress { record: JobRecord::of(Vec::new()), trained: None };
        let mut progress = earlier.unwrap_or(unbegun);
        progress.record.trials.iter().for_each(|trial| tell(JobUpdate::Trial(trial)));
        for entry in job.entries.clone().skip(progress.record.trials.len()) {
            let JobProgress { record, trained } = &mut progress;
            let mut plan = self.plan(entry, job.fold, cache, token)?;
            // The first start is the run that `nntop train` makes.
            plan.seed = nth_seed(plan.seed, job.restart);
            if let Some(trained) = trained {
                let fresh =
                    plan.learner(&plan.algorithm, plan.seed, token).map_err(TrainError::from)?;
                let fresh = fresh.network();
                let inputs = plan.data.train.inputs.as_ref();
                plan.init = fresh.as_layers().and_then(|fresh| resized(trained, fresh, inputs));
                record.starts.extend(plan.init.clone().map(|start| (entry, start)));
            }
            let mut trial = Trial::unbegun(entry, job, plan.seed);
            let observe = |curve: &LossCurve| tell(JobUpdate::Curve(entry, curve));
            let network = trial.run(plan, self, token, observe)?;
            *trained = network.as_ref().and_then(Network::as_layers).cloned();
            tell(JobUpdate::Trial(&trial));
            record.trials.push(trial);

            let is_last = entry + 1 == job.entries.end
                || (self.strategy == Strategy::Grow && is_grown(&record.trials, self.basis));
            if is_last {
                break;
            }
            save(&progress)?;
        }
        Ok(progress.record)
    }

    /// A session at epoch 0 that will repeat a trial bit for bit.
    pub(super) fn repeat(
        &self,
        trial: &Trial,
        start: Option<Net>,
        token: &CancelToken,
    ) -> Result<Session, StudyError> {
        let cache = DatasetCache::default();
        self.check_data(&cache, token)?;
        let mut plan = self.plan(trial.entry, trial.fold, &cache, token)?;
        plan.init = start.or(plan.init);
        // A scenario has one seed, which must deal the rows, so other weights come by a restart.
        let restart = JournalEntry { step: 1, change: Change::Restart { seed: trial.seed } };
        let journal = if trial.seed == plan.seed { Vec::new() } else { vec![restart] };
        let plan = Arc::new(plan);
        let untrained = Session::new(plan.clone(), token)?.progress().clone();
        Ok(Session::restore(plan, untrained, journal)?)
    }
}

fn is_grown(trials: &[Trial], basis: Basis) -> bool {
    let mut lowest = f64::INFINITY;
    let mut idle = 0;
    for error in trials.iter().map(|trial| trial.error(basis)) {
        if error < lowest * GAIN {
            lowest = error;
            idle = 0;
        } else {
            idle += 1;
        }
    }
    idle >= MOST_IDLE_SIZES || trials.last().is_some_and(|last| last.stop == Stop::Goal)
}
