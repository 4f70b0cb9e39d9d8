//! How a worker tells viewers and other workers that it is alive, and what it is doing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::shard::{DIRECTORY, Shard};
use super::trial::Trial;
use crate::run::protocol::LossCurve;
use crate::run::store::{self, Folder};
use crate::stored;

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
        let files = folder.file(DIRECTORY).read_dir().into_iter().flatten().flatten();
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
