//! Slow work, each piece on a thread of its own, so that keys are never kept waiting.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::model::explore::{Explorer, InputPoint};
use crate::show::tui::catalog::{Listing, Opened, Tries};

/// What a piece of work came to. Each says what it is of, as the user may have moved on.
pub enum WorkerResult {
    /// Of the pick with this number.
    Opened {
        pick: u64,
        outcome: Box<Result<Opened, String>>,
    },
    Listings(Vec<Listing>),
    Tries {
        folder: PathBuf,
        tries: Tries,
        took: Duration,
    },
    /// A run's model, unless it cannot be asked what if.
    Model {
        folder: PathBuf,
        explorer: Option<Arc<Explorer>>,
        took: Duration,
    },
    /// None if the locks allow no point that is like the data.
    Optimum {
        explorer: Arc<Explorer>,
        point: Option<InputPoint>,
    },
}

/// Starts threads, and gathers their results in one channel.
pub struct Workers {
    sender: Sender<WorkerResult>,
    receiver: Receiver<WorkerResult>,
}

impl Workers {
    /// With no thread yet.
    pub fn new() -> Self {
        let (sender, receiver) = unbounded();
        Self { sender, receiver }
    }

    /// Nobody waits for the thread, and its result is dropped if the dashboard has closed.
    pub fn spawn(&self, work: impl FnOnce() -> WorkerResult + Send + 'static) {
        let sender = self.sender.clone();
        thread::spawn(move || sender.send(work()).ok());
    }

    /// In the order in which the work ends.
    pub fn results(&self) -> Receiver<WorkerResult> {
        self.receiver.clone()
    }
}
