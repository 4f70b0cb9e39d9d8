//! A share of a study's jobs for one of several processes, and the heartbeat by which its worker
//! tells the others that it is alive.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::manifest::Job;
use super::trial::Trial;
use crate::run::protocol::LossCurve;
use crate::run::store::{self, Folder};
use crate::stored;

/// Holds each worker's lock and heartbeat.
pub(super) const WORKERS: &str = "workers";
/// Is held by the one worker that makes a search's run.
pub(super) const ENDING_LOCK: &str = "workers/ending.lock";

/// Share `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    of: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    pub(super) fn file(self, ending: &str) -> String {
        format!("{WORKERS}/{}-of-{}.{ending}", self.index, self.of)
    }

    /// Deals the jobs out entry by entry, so that no shard gets all of a slow one.
    pub(super) fn take(self, mut jobs: Vec<Job>) -> Vec<Job> {
        jobs.sort_by_key(|job| job.entries.start);
        let mut share: Vec<_> = jobs.into_iter().skip(self.index - 1).step_by(self.of).collect();
        share.sort_by_key(|job| job.number);
        share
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

/// A worker's sign of life, which it removes when it leaves.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Heartbeat {
    pub shard: Shard,
    pub host: String,
    pub pid: u32,
    pub updated: u64,
    /// By the job's number.
    pub jobs: BTreeMap<usize, Unfinished>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Unfinished {
    pub trials: Vec<Trial>,
    /// The entry that is being trained, and its curve so far.
    pub running: Option<(usize, LossCurve)>,
}

impl Heartbeat {
    /// Of the workers that are alive.
    pub fn all(folder: &Folder) -> Vec<Self> {
        let files = folder.file(WORKERS).read_dir().into_iter().flatten().flatten();
        let files = files
            .map(|file| file.path())
            .filter(|path| path.extension().is_some_and(|e| e == "ron"));
        let is_alive = |heartbeat: &Self| {
            let heard_from =
                store::now().saturating_sub(heartbeat.updated) < store::SILENCE_SECONDS;
            folder.is_file_locked(&heartbeat.shard.file("lock"))
                || (heartbeat.host != store::host_name() && heard_from)
        };
        files.filter_map(|path| stored::read_ron(&path).ok()).filter(is_alive).collect()
    }
}
