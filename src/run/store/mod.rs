//! A run's life outside memory: its folder, its checkpoint, and the socket that steers it.
//!
//! A [`Run`] is a session with its [`Folder`], which it saves through a [`Store`]. Start with
//! `opening.rs`. `server.rs` and `client.rs` are the two ends of the socket, and `follow.rs`
//! reads a run with no trainer.

mod checkpoint;
mod client;
mod copies;
mod folder;
mod follow;
mod history;
mod lock;
mod opening;
mod registry;
mod results;
mod saving;
mod server;
mod sources;
mod status;
mod system;
pub mod wire;

pub use self::checkpoint::read_journal;
pub use self::client::{Connection, link};
pub use self::copies::{HeldData, HeldFiles, is_copy};
pub use self::folder::{Folder, LOCK, Whereabouts};
pub use self::follow::{Review, follow, last_saved};
pub use self::history::HistoryReader;
pub use self::lock::{Lock, SILENCE_SECONDS, now};
pub use self::opening::Run;
pub use self::registry::unregister;
pub use self::saving::Store;
pub use self::server::Server;
pub use self::status::{RunState, StatusFile};
pub use self::system::{begin_session, host_name, own_executable, usable_cores, wait_for_hang_up};

use super::scenario::ScenarioError;
use super::train::TrainError;
use crate::stored::FileError;

/// Why a run cannot be made, opened or reached.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error(transparent)]
    Train(#[from] TrainError),
    #[error("{0} is not empty, and nntop never writes over files; name a new folder with --out")]
    Occupied(String),
    #[error("cannot make the run's folder {path}: {cause}; name another with --out")]
    Unwritable { path: String, cause: std::io::Error },
    #[error(
        "{0} lies on a file system that has no locks (flock), without which two trainers could \
         spoil one run; name a folder on another with --out, or have this one mounted with `flock`"
    )]
    NoLocks(String),
    #[error("{0} is in use by another nntop; `nntop attach {0}` shows it")]
    Busy(String),
    #[error(
        "the data of {run} has changed since the run began; put the earlier data back, \
         or begin anew with `nntop train {run}/scenario.ron`"
    )]
    DataChanged { run: String },
    #[error("cannot reach the trainer of {run}: {cause}")]
    Unreachable { run: String, cause: std::io::Error },
}
