//! Many runs as one job: compare, cross-validate, grow, prune and search.
//!
//! ```text
//! Outline ─vary─► entries ─► Manifest ─► jobs ─workers─► trials ─► Leaderboard
//! ```
//!
//! An *entry* is one combination of settings, and a *trial* one run of it: a restart on a fold. A
//! *job* is the trials that must follow one another, which in a plain comparison is just one. A
//! job is a pure function of the [`Manifest`], so any process may do any job, in any order.
//! In `auto` the jobs come in rounds, each of which follows from the one before.
//!
//! Start with `manifest.rs`, and then `worker.rs`, which does each `job.rs` and its `trial.rs`.
//! `folder.rs` keeps the results, `ranking.rs` orders them and `tables.rs` writes them out.
//! `search.rs` is what `auto` adds to a manifest, and `auto/` carries it out.

mod auto;
mod cache;
mod error;
mod folder;
mod job;
mod manifest;
mod measure;
mod outline;
mod ranking;
mod resize;
mod search;
mod shard;
mod tables;
#[cfg(test)]
mod tests;
mod trial;
mod worker;

pub use self::cache::DatasetCache;
pub use self::error::StudyError;
pub use self::folder::{Study, is_study_file};
pub use self::manifest::{Manifest, PlannedEntry};
pub use self::outline::{Combination, MOST_ENTRIES, Method, Outline, Strategy, Vary};
pub use self::search::EFFORT;
pub use self::shard::Shard;
pub use self::tables::summary;
pub use self::worker::Worker;
