//! A share of a study's jobs, for one of several processes.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::manifest::Job;

/// Holds each worker's lock and heartbeat.
pub(super) const DIRECTORY: &str = "workers";

/// Share `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    of: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    pub(super) fn file(self, ending: &str) -> String {
        format!("{DIRECTORY}/{}-of-{}.{ending}", self.index, self.of)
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
