//! A run's life outside memory: its folder, its checkpoint, and the socket that steers it.
//!
//! A [`Run`] is a session with its [`Folder`], which it saves through a [`Store`]. Start with
//! `opening.rs`. `server.rs` and `client.rs` are the two ends of the socket.

mod checkpoint;
mod client;
mod finding;
mod folder;
mod follow;
mod held;
mod history;
mod opening;
mod registry;
mod results;
mod review;
mod server;
mod sources;
mod status;
mod store;
mod system;
mod wire;

pub use client::{Connection, link};
pub use finding::{find, known_folders, known_runs, locate};
pub use folder::{Folder, LOCK, Lock, Whereabouts};
pub use follow::follow;
pub use held::{HELD_DATA, HeldData};
pub use history::HistoryReader;
pub use opening::Run;
pub use registry::unregister;
pub use review::Review;
pub use server::Server;
pub use status::{RunState, SILENCE_SECONDS, StatusFile, now};
pub use store::Store;
pub use system::{begin_session, host_name, own_executable, usable_cores, wait_for_hang_up};

use crate::scenario::ScenarioError;
use crate::stored::FileError;
use crate::train::TrainError;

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
    #[error("{0} is in use by another nntop; `nntop attach {0}` shows it")]
    Busy(String),
    #[error(
        "the data of {run} has changed since the run began; put the earlier data back, \
         or begin anew with `nntop train {run}/scenario.ron`"
    )]
    DataChanged { run: String },
    #[error("cannot reach the trainer of {run}: {cause}")]
    Unreachable { run: String, cause: std::io::Error },
    #[error("{0}")]
    NotFound(String),
}
